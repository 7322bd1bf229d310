#include "ps-wrap-layout.h"

#define SPACING 6

typedef struct
{
  GtkWidget *widget;
  int width;
  gboolean expands;
} Item;

/* Takes the children that fit one line from @child on, and returns the first that does not. */
static GtkWidget *
fill_line (GArray *line, GtkWidget *child, int width)
{
  int left = width + SPACING, n_expanding = 0;

  g_array_set_size (line, 0);
  for (; child != NULL; child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      {
        Item item = { child, 0, gtk_widget_compute_expand (child, GTK_ORIENTATION_HORIZONTAL) };
        int least, wanted;

        gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, &wanted, NULL, NULL);
        item.width = item.expands ? least : MAX (MIN (wanted, width), least);
        if (line->len > 0 && item.width + SPACING > left)
          break;
        left -= item.width + SPACING;
        n_expanding += item.expands;
        g_array_append_val (line, item);
      }

  for (guint i = 0; i < line->len && left > 0 && n_expanding > 0; i++)
    if (g_array_index (line, Item, i).expands)
      g_array_index (line, Item, i).width += left / n_expanding;
  return child;
}

/* Returns the height that the children take in @width. With @top not negative, it places them. */
static int
flow (GtkWidget *widget, int width, int top)
{
  gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (Item));
  int y = 0;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;)
    {
      int x = 0, height = 0;

      child = fill_line (line, child, width);
      for (guint i = 0; i < line->len; i++)
        {
          const Item *item = &g_array_index (line, Item, i);
          int wanted;

          gtk_widget_measure (item->widget, GTK_ORIENTATION_VERTICAL, item->width, NULL, &wanted,
                              NULL, NULL);
          height = MAX (height, wanted);
        }

      for (guint i = 0; i < line->len && top >= 0; i++)
        {
          const Item *item = &g_array_index (line, Item, i);

          gtk_widget_size_allocate (
              item->widget,
              &(GtkAllocation){ rtl ? width - x - item->width : x, top + y, item->width, height },
              -1);
          x += item->width + SPACING;
        }
      y += height + SPACING;
    }
  return MAX (y - SPACING, 0);
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *widget,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    {
      *minimum = *natural = flow (widget, for_size >= 0 ? for_size : G_MAXINT16, -1);
      return;
    }

  *minimum = *natural = 0;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      {
        int least, wanted;

        gtk_widget_measure (child, orientation, -1, &least, &wanted, NULL, NULL);
        *minimum = MAX (*minimum, least);
        *natural += wanted + (*natural > 0 ? SPACING : 0);
      }
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  flow (widget, width, MAX (height - flow (widget, width, -1), 0) / 2);
}

GtkLayoutManager *
ps_wrap_layout_new (void)
{
  return gtk_custom_layout_new (get_request_mode, measure, allocate);
}

struct _PsWrapBox
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (PsWrapBox, ps_wrap_box, GTK_TYPE_BOX)

static void
ps_wrap_box_class_init (PsWrapBoxClass *klass)
{
}

static void
ps_wrap_box_init (PsWrapBox *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self), ps_wrap_layout_new ());
}
