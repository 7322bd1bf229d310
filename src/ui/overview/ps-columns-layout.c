#include "ps-columns-layout.h"

struct _PsColumnsLayout
{
  GtkLayoutManager parent_instance;

  int width, spacing;
};

G_DEFINE_FINAL_TYPE (PsColumnsLayout, ps_columns_layout, GTK_TYPE_LAYOUT_MANAGER)

/* Those that are shown. @least is the width that the widest needs. */
static GPtrArray *
list_children (GtkWidget *widget, int *least)
{
  GPtrArray *children = g_ptr_array_new ();

  *least = 0;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      {
        int width;

        gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
        *least = MAX (*least, width);
        g_ptr_array_add (children, child);
      }
  return children;
}

/* Returns the height. A @width of -1 is as much as one line takes. */
static int
arrange (PsColumnsLayout *self, GtkWidget *widget, int width, gboolean allocates)
{
  int least, y = 0;
  g_autoptr (GPtrArray) children = list_children (widget, &least);
  int n = MAX ((int) children->len, 1), step = MAX (least, self->width) + self->spacing;
  int n_columns = width < 0 ? n : CLAMP ((width + self->spacing) / step, 1, n);
  int each = width < 0 ? -1 : MAX ((width + self->spacing) / n_columns - self->spacing, least);
  g_autofree int *bottoms = g_new0 (int, n_columns);

  for (guint i = 0; i < children->len; i++)
    {
      int column = 0, height, x;

      for (int other = 1; other < n_columns; other++)
        column = bottoms[other] < bottoms[column] ? other : column;

      gtk_widget_measure (children->pdata[i], GTK_ORIENTATION_VERTICAL, each, NULL, &height, NULL,
                          NULL);
      x = column * (each + self->spacing);
      x = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL ? width - x - each : x;
      if (allocates)
        gtk_widget_size_allocate (children->pdata[i],
                                  &(GtkAllocation){ x, bottoms[column], each, height }, -1);
      bottoms[column] += height + self->spacing;
      y = MAX (y, bottoms[column]);
    }
  return MAX (y - self->spacing, 0);
}

static void
measure (GtkLayoutManager *manager,
         GtkWidget *widget,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  PsColumnsLayout *self = PS_COLUMNS_LAYOUT (manager);
  g_autoptr (GPtrArray) children = list_children (widget, minimum);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *natural = MAX (
        (MAX (*minimum, self->width) + self->spacing) * (int) children->len - self->spacing, 0);
  else
    *minimum = *natural = arrange (self, widget, for_size, FALSE);
}

static void
allocate (GtkLayoutManager *manager, GtkWidget *widget, int width, int height, int baseline)
{
  arrange (PS_COLUMNS_LAYOUT (manager), widget, width, TRUE);
}

static GtkSizeRequestMode
get_request_mode (GtkLayoutManager *manager, GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
ps_columns_layout_class_init (PsColumnsLayoutClass *klass)
{
  GTK_LAYOUT_MANAGER_CLASS (klass)->measure = measure;
  GTK_LAYOUT_MANAGER_CLASS (klass)->allocate = allocate;
  GTK_LAYOUT_MANAGER_CLASS (klass)->get_request_mode = get_request_mode;
}

static void
ps_columns_layout_init (PsColumnsLayout *self)
{
}

GtkLayoutManager *
ps_columns_layout_new (int width, int spacing)
{
  PsColumnsLayout *self = g_object_new (PS_TYPE_COLUMNS_LAYOUT, NULL);

  self->width = width;
  self->spacing = spacing;
  return GTK_LAYOUT_MANAGER (self);
}
