#include "ps-wrap-layout.h"

#define SPACING 6

static int
tallest_child (GtkWidget *widget)
{
  int tallest = 0;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkRequisition size;

      gtk_widget_get_preferred_size (child, NULL, &size);
      tallest = MAX (tallest, size.height);
    }
  return tallest;
}

/* Returns the height that the children take in @width. With @top not negative, it places them. */
static int
flow (GtkWidget *widget, int width, int top)
{
  gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  int x = 0, y = 0, line = tallest_child (widget);

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkRequisition least, size;

      if (!gtk_widget_should_layout (child))
        continue;

      gtk_widget_get_preferred_size (child, &least, &size);
      size.width = MAX (MIN (size.width, width), least.width);
      if (x > 0 && x + size.width > width)
        {
          x = 0;
          y += line + SPACING;
        }

      if (top >= 0)
        gtk_widget_size_allocate (
            child, &(GtkAllocation){ rtl ? width - x - size.width : x, top + y, size.width, line },
            -1);
      x += size.width + SPACING;
    }
  return y + line;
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
      *minimum = *natural = flow (widget, for_size >= 0 ? for_size : G_MAXINT / 2, -1);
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
