#include "ps-timeline-bar-layout.h"

#include "ps-sort.h"

typedef struct
{
  GtkWidget *widget;
  guint index, rank;
  int least, width; /* the width is negative when it is left out */
} Child;

static int
get_spacing (GtkWidget *bar)
{
  return GPOINTER_TO_INT (
      g_object_get_data (G_OBJECT (gtk_widget_get_layout_manager (bar)), "spacing"));
}

static void
measure (GtkWidget *bar,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  *natural = 0;
  for (GtkWidget *child = gtk_widget_get_first_child (bar); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      {
        int size;

        gtk_widget_measure (child, orientation, -1, NULL, &size, NULL, NULL);
        *natural = orientation == GTK_ORIENTATION_VERTICAL
                       ? MAX (*natural, size)
                       : *natural + (*natural > 0 ? get_spacing (bar) : 0) + size;
      }

  *minimum = orientation == GTK_ORIENTATION_VERTICAL ? *natural : 0;
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const Child *) a)->rank, ((const Child *) b)->rank);
}

static int
compare_indexes (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const Child *) a)->index, ((const Child *) b)->index);
}

static void
allocate (GtkWidget *bar, int width, int height, int baseline)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (Child));
  gboolean mirrored = gtk_widget_get_direction (bar) == GTK_TEXT_DIR_RTL;
  int spacing = get_spacing (bar), room = width + spacing, x = 0;

  for (GtkWidget *widget = gtk_widget_get_first_child (bar); widget != NULL;
       widget = gtk_widget_get_next_sibling (widget))
    if (gtk_widget_should_layout (widget))
      {
        Child child = { widget, children->len,
                        GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (widget), "bar-rank")) };

        gtk_widget_measure (widget, GTK_ORIENTATION_HORIZONTAL, -1, &child.least, &child.width,
                            NULL, NULL);
        g_array_append_val (children, child);
      }

  g_array_sort (children, compare_ranks);
  for (guint i = 0; i < children->len; i++)
    {
      Child *child = &g_array_index (children, Child, i);

      if (child->width + spacing > room)
        child->width = (gtk_widget_get_hexpand (child->widget) ? room : 0) - spacing;
      room -= child->width + spacing;
    }

  g_array_sort (children, compare_indexes);
  for (guint i = 0; i < children->len; i++)
    {
      const Child *child = &g_array_index (children, Child, i);
      int size = child->width + (gtk_widget_get_hexpand (child->widget) ? room : 0);

      gtk_widget_set_child_visible (child->widget, size >= child->least);
      if (size >= child->least)
        gtk_widget_size_allocate (
            child->widget, &(GtkAllocation){ mirrored ? width - x - size : x, 0, size, height },
            -1);
      x += size + spacing;
    }
}

GtkLayoutManager *
ps_timeline_bar_layout_new (int spacing)
{
  GtkLayoutManager *layout = gtk_custom_layout_new (NULL, measure, allocate);

  g_object_set_data (G_OBJECT (layout), "spacing", GINT_TO_POINTER (spacing));
  return layout;
}

void
ps_timeline_bar_set_rank (GtkWidget *child, guint rank)
{
  g_object_set_data (G_OBJECT (child), "bar-rank", GUINT_TO_POINTER (rank));
}
