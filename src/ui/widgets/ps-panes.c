#include "ps-panes.h"

#include "ps-properties.h"

struct _PsPanes
{
  PsBreakpoint parent_instance;

  GtkPaned *paned;
  double shares[2]; /* by GtkOrientation */
  guint end_width;
  gboolean start_small, allocating;
};

G_DEFINE_FINAL_TYPE (PsPanes, ps_panes, PS_TYPE_BREAKPOINT)

static GtkOrientation
get_orientation (PsPanes *self)
{
  return gtk_orientable_get_orientation (GTK_ORIENTABLE (self->paned));
}

static void
on_narrow (PsPanes *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self->paned),
                                  ps_breakpoint_is_narrow (PS_BREAKPOINT (self))
                                      ? GTK_ORIENTATION_VERTICAL
                                      : GTK_ORIENTATION_HORIZONTAL);
}

static void
on_moved (PsPanes *self)
{
  GtkOrientation orientation = get_orientation (self);
  int room = gtk_widget_get_size (GTK_WIDGET (self), orientation);
  int end = room - gtk_paned_get_position (self->paned);

  if (self->allocating || room <= 0)
    return;

  self->start_small = FALSE;
  self->shares[orientation] = (double) end / room;
  if (orientation == GTK_ORIENTATION_HORIZONTAL && self->end_width > 0)
    self->end_width = MAX (end, 1);
}

static void
ps_panes_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PS_PANES (widget)->allocating = TRUE;
  GTK_WIDGET_CLASS (ps_panes_parent_class)->size_allocate (widget, width, height, baseline);
  PS_PANES (widget)->allocating = FALSE;
}

static void
ps_panes_resize (PsBreakpoint *breakpoint, int width, int height)
{
  PsPanes *self = PS_PANES (breakpoint);
  GtkOrientation orientation = get_orientation (self);
  int room = orientation == GTK_ORIENTATION_HORIZONTAL ? width : height;
  int end = orientation == GTK_ORIENTATION_HORIZONTAL && self->end_width > 0
                ? (int) self->end_width
                : (int) (room * self->shares[orientation]);

  gtk_paned_set_position (self->paned, self->start_small ? 0 : MAX (room - end, 0));
}

static GtkWidget *
get_start_child (PsPanes *self)
{
  return gtk_paned_get_start_child (self->paned);
}

static void
set_start_child (PsPanes *self, GtkWidget *child)
{
  gtk_paned_set_start_child (self->paned, child);
}

static GtkWidget *
get_end_child (PsPanes *self)
{
  return gtk_paned_get_end_child (self->paned);
}

static void
set_end_child (PsPanes *self, GtkWidget *child)
{
  gtk_paned_set_end_child (self->paned, child);
}

static double
get_share (PsPanes *self)
{
  return self->shares[get_orientation (self)];
}

static void
set_share (PsPanes *self, double share)
{
  self->shares[GTK_ORIENTATION_HORIZONTAL] = self->shares[GTK_ORIENTATION_VERTICAL] = share;
}

static guint
get_end_width (PsPanes *self)
{
  return self->end_width;
}

static void
set_end_width (PsPanes *self, guint width)
{
  self->end_width = ps_scale_to_text (GTK_WIDGET (self), width);
}

static gboolean
get_start_small (PsPanes *self)
{
  return self->start_small;
}

static void
set_start_small (PsPanes *self, gboolean small)
{
  self->start_small = small;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
ps_panes_class_init (PsPanesClass *klass)
{
  GTK_WIDGET_CLASS (klass)->size_allocate = ps_panes_size_allocate;
  PS_BREAKPOINT_CLASS (klass)->resize = ps_panes_resize;

  PS_INSTALL_PROPERTIES (
      klass, { "start-child", GTK_TYPE_WIDGET, get_start_child, set_start_child, .by_hand = TRUE },
      { "end-child", GTK_TYPE_WIDGET, get_end_child, set_end_child, .by_hand = TRUE },
      { "share", G_TYPE_DOUBLE, get_share, set_share, .by_hand = TRUE },
      { "start-small", G_TYPE_BOOLEAN, get_start_small, set_start_small, .by_hand = TRUE },
      { "end-width", G_TYPE_UINT, get_end_width, set_end_width, .by_hand = TRUE });
}

static void
ps_panes_init (PsPanes *self)
{
  /* With this choice of which child resizes, GtkPaned leaves the position as it was set. */
  self->paned = g_object_new (GTK_TYPE_PANED, "shrink-start-child", FALSE, "shrink-end-child",
                              FALSE, "resize-start-child", FALSE, NULL);
  gtk_widget_set_parent (GTK_WIDGET (self->paned), GTK_WIDGET (self));
  set_share (self, 0.4);

  g_signal_connect (self, "notify::narrow", G_CALLBACK (on_narrow), NULL);
  g_signal_connect_swapped (self->paned, "notify::position", G_CALLBACK (on_moved), self);
}
