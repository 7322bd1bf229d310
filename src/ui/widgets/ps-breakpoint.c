#include "ps-breakpoint.h"

#include "ps-properties.h"

typedef struct
{
  guint narrow_below, resize_source;
  int width, height;
  gboolean narrow, unstyled;
} PsBreakpointPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (PsBreakpoint, ps_breakpoint, GTK_TYPE_WIDGET)

static PsBreakpointPrivate *
private_of (gpointer self)
{
  return ps_breakpoint_get_instance_private (self);
}

int
ps_scale_to_text (GtkWidget *widget, int length)
{
  int dpi;

  g_object_get (gtk_widget_get_settings (widget), "gtk-xft-dpi", &dpi, NULL);
  return dpi > 0 ? (gint64) length * dpi / (96 * PANGO_SCALE) : length;
}

static int
measure_children (GtkWidget *widget, GtkOrientation orientation, int width, int *natural)
{
  int minimum = 0;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      {
        int least, wanted;

        gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, &wanted, NULL, NULL);
        if (orientation == GTK_ORIENTATION_VERTICAL)
          gtk_widget_measure (child, orientation, width < 0 ? -1 : MAX (width, least), &least,
                              &wanted, NULL, NULL);
        minimum = MAX (minimum, least);
        if (natural != NULL)
          *natural = MAX (*natural, wanted);
      }
  return minimum;
}

static GtkSizeRequestMode
ps_breakpoint_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
ps_breakpoint_measure (GtkWidget *widget,
                       GtkOrientation orientation,
                       int for_size,
                       int *minimum,
                       int *natural,
                       int *minimum_baseline,
                       int *natural_baseline)
{
  *natural = 0;
  *minimum = measure_children (widget, orientation, for_size, natural);

  /* How little the narrow form needs is known only once it is taken. */
  if (orientation == GTK_ORIENTATION_HORIZONTAL && !private_of (widget)->narrow)
    *minimum = 0;
}

static void
measure_again (gpointer self)
{
  private_of (self)->resize_source = 0;
  gtk_widget_queue_resize (self);
}

static void
set_narrow (GtkWidget *widget, gboolean narrow)
{
  PsBreakpointPrivate *priv = private_of (widget);

  if (priv->narrow == narrow)
    return;

  priv->narrow = narrow;
  if (!priv->unstyled)
    (narrow ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, "narrow");
  g_object_notify (G_OBJECT (widget), "narrow");
  g_object_notify (G_OBJECT (widget), "wide");

  /* GTK forgets a resize that is asked for during a layout. */
  if (priv->resize_source == 0)
    priv->resize_source = g_idle_add_once (measure_again, widget);
}

static void
ps_breakpoint_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PsBreakpointClass *klass = PS_BREAKPOINT_GET_CLASS (widget);
  PsBreakpointPrivate *priv = private_of (widget);
  gboolean was_narrow = priv->narrow;

  if (width != priv->width)
    set_narrow (widget, width < ps_scale_to_text (widget, priv->narrow_below));
  if (width < measure_children (widget, GTK_ORIENTATION_HORIZONTAL, -1, NULL))
    set_narrow (widget, TRUE);

  if (klass->resize != NULL &&
      (width != priv->width || height != priv->height || was_narrow != priv->narrow))
    klass->resize (PS_BREAKPOINT (widget), width, height);
  priv->width = width;
  priv->height = height;

  width = MAX (width, measure_children (widget, GTK_ORIENTATION_HORIZONTAL, -1, NULL));
  height = MAX (height, measure_children (widget, GTK_ORIENTATION_VERTICAL, width, NULL));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_should_layout (child))
      gtk_widget_allocate (child, width, height, -1, NULL);
    else if (GTK_IS_POPOVER (child) && gtk_widget_get_visible (child))
      gtk_popover_present (GTK_POPOVER (child));
}

static void
ps_breakpoint_compute_expand (GtkWidget *widget, gboolean *hexpand, gboolean *vexpand)
{
  GtkWidget *child = gtk_widget_get_first_child (widget);

  *hexpand = child != NULL && gtk_widget_compute_expand (child, GTK_ORIENTATION_HORIZONTAL);
  *vexpand = child != NULL && gtk_widget_compute_expand (child, GTK_ORIENTATION_VERTICAL);
}

static void
ps_breakpoint_dispose (GObject *object)
{
  GtkWidget *child;

  g_clear_handle_id (&private_of (object)->resize_source, g_source_remove);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);

  G_OBJECT_CLASS (ps_breakpoint_parent_class)->dispose (object);
}

gboolean
ps_breakpoint_is_narrow (PsBreakpoint *self)
{
  return private_of (self)->narrow;
}

static gboolean
is_wide (PsBreakpoint *self)
{
  return !private_of (self)->narrow;
}

static gboolean
is_unstyled (PsBreakpoint *self)
{
  return private_of (self)->unstyled;
}

static void
set_unstyled (PsBreakpoint *self, gboolean unstyled)
{
  private_of (self)->unstyled = unstyled;
}

static guint
get_narrow_below (PsBreakpoint *self)
{
  return private_of (self)->narrow_below;
}

static void
set_narrow_below (PsBreakpoint *self, guint width)
{
  private_of (self)->narrow_below = width;
  private_of (self)->width = 0;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
ps_breakpoint_class_init (PsBreakpointClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_breakpoint_dispose;
  widget_class->get_request_mode = ps_breakpoint_get_request_mode;
  widget_class->measure = ps_breakpoint_measure;
  widget_class->size_allocate = ps_breakpoint_size_allocate;
  widget_class->compute_expand = ps_breakpoint_compute_expand;

  PS_INSTALL_PROPERTIES (
      klass, { "narrow-below", G_TYPE_UINT, get_narrow_below, set_narrow_below, .by_hand = TRUE },
      { "narrow", G_TYPE_BOOLEAN, ps_breakpoint_is_narrow, .by_hand = TRUE },
      { "unstyled", G_TYPE_BOOLEAN, is_unstyled, set_unstyled, .by_hand = TRUE },
      { "wide", G_TYPE_BOOLEAN, is_wide, .by_hand = TRUE });
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ps_breakpoint_init (PsBreakpoint *self)
{
  private_of (self)->narrow_below = 600;
}
