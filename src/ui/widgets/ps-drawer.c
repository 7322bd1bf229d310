#include "ps-drawer.h"

#include "ps-properties.h"

#include <adwaita.h>

struct _PsDrawer
{
  GtkWidget parent_instance;

  gboolean folded, open;
  double progress; /* how far a folded sidebar is out */
  AdwAnimation *slide;
  GWeakRef last_focus;
};

G_DEFINE_FINAL_TYPE (PsDrawer, ps_drawer, GTK_TYPE_WIDGET)

static GtkWidget *
get_sidebar (gpointer self)
{
  return gtk_widget_get_first_child (self);
}

static GtkWidget *
get_content (gpointer self)
{
  return gtk_widget_get_last_child (self);
}

static int
measure_sidebar (gpointer self)
{
  int width;

  gtk_widget_measure (get_sidebar (self), GTK_ORIENTATION_HORIZONTAL, -1, NULL, &width, NULL, NULL);
  return width;
}

static GtkSizeRequestMode
ps_drawer_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
ps_drawer_measure (GtkWidget *widget,
                   GtkOrientation orientation,
                   int for_size,
                   int *minimum,
                   int *natural,
                   int *minimum_baseline,
                   int *natural_baseline)
{
  int taken = PS_DRAWER (widget)->folded ? 0 : measure_sidebar (widget);

  if (orientation == GTK_ORIENTATION_VERTICAL)
    gtk_widget_measure (get_content (widget), orientation, for_size < 0 ? -1 : for_size - taken,
                        minimum, natural, NULL, NULL);
  else
    {
      gtk_widget_measure (get_content (widget), orientation, -1, minimum, natural, NULL, NULL);
      *minimum += taken;
      *natural += taken;
    }
}

static void
ps_drawer_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PsDrawer *self = PS_DRAWER (widget);
  gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  int side = measure_sidebar (self), taken = self->folded ? 0 : side;
  int out = self->folded ? (int) (side * self->progress) : side;

  if (gtk_widget_get_child_visible (get_sidebar (self)))
    gtk_widget_size_allocate (get_sidebar (self),
                              &(GtkAllocation){ rtl ? width - out : out - side, 0, side, height },
                              -1);
  gtk_widget_size_allocate (get_content (self),
                            &(GtkAllocation){ rtl ? 0 : taken, 0, width - taken, height }, -1);
}

static void
ps_drawer_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsDrawer *self = PS_DRAWER (widget);

  gtk_widget_snapshot_child (widget, get_content (self), snapshot);
  if (self->progress > 0)
    gtk_snapshot_append_color (
        snapshot, &(GdkRGBA){ 0, 0, 0, 0.3 * self->progress },
        &GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget)));
  gtk_widget_snapshot_child (widget, get_sidebar (self), snapshot);
}

/* The focus stays in an open sidebar. */
static gboolean
ps_drawer_focus (GtkWidget *widget, GtkDirectionType direction)
{
  if (!PS_DRAWER (widget)->open)
    return GTK_WIDGET_CLASS (ps_drawer_parent_class)->focus (widget, direction);
  return gtk_widget_child_focus (get_sidebar (widget), direction);
}

static void
set_progress (double progress, gpointer data)
{
  PsDrawer *self = data;

  self->progress = progress;
  gtk_widget_set_child_visible (get_sidebar (self), !self->folded || self->open || progress > 0);
  gtk_widget_queue_allocate (data);
}

static gboolean
is_open (PsDrawer *self)
{
  return self->open;
}

void
ps_drawer_set_open (PsDrawer *self, gboolean open)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GtkWidget) last_focus = g_weak_ref_get (&self->last_focus);

  if (self->open == (open && self->folded))
    return;

  self->open = !self->open;
  if (self->open)
    g_weak_ref_set (&self->last_focus, gtk_root_get_focus (gtk_widget_get_root (widget)));
  else if (last_focus != NULL && gtk_widget_get_mapped (last_focus))
    gtk_widget_grab_focus (last_focus);

  gtk_widget_set_can_target (get_content (self), !self->open);
  set_progress (self->progress, self);
  g_object_set (self->slide, "value-from", self->progress, "value-to", (double) self->open, NULL);
  adw_animation_play (self->slide);
  g_object_notify (G_OBJECT (self), "open");
}

gboolean
ps_drawer_is_folded (PsDrawer *self)
{
  return self->folded;
}

static void
set_folded (PsDrawer *self, gboolean folded)
{
  if (self->folded == folded)
    return;

  ps_drawer_set_open (self, FALSE);
  adw_animation_skip (self->slide);
  self->folded = folded;
  set_progress (0, self);
  gtk_widget_queue_resize (GTK_WIDGET (self));
  g_object_notify (G_OBJECT (self), "folded");
}

static void
on_released (PsDrawer *self, int n_press, double x, double y)
{
  if (gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) == GTK_WIDGET (self))
    ps_drawer_set_open (self, FALSE);
}

static gboolean
on_escape (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  gboolean was_open = PS_DRAWER (widget)->open;

  ps_drawer_set_open (PS_DRAWER (widget), FALSE);
  return was_open;
}

static void
ps_drawer_dispose (GObject *object)
{
  PsDrawer *self = PS_DRAWER (object);

  g_clear_object (&self->slide);
  g_weak_ref_set (&self->last_focus, NULL);
  while (get_sidebar (self) != NULL)
    gtk_widget_unparent (get_sidebar (self));

  G_OBJECT_CLASS (ps_drawer_parent_class)->dispose (object);
}

static void
ps_drawer_class_init (PsDrawerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_drawer_dispose;
  widget_class->get_request_mode = ps_drawer_get_request_mode;
  widget_class->measure = ps_drawer_measure;
  widget_class->size_allocate = ps_drawer_size_allocate;
  widget_class->snapshot = ps_drawer_snapshot;
  widget_class->focus = ps_drawer_focus;

  PS_INSTALL_PROPERTIES (
      klass, { "folded", G_TYPE_BOOLEAN, ps_drawer_is_folded, set_folded, .by_hand = TRUE },
      { "open", G_TYPE_BOOLEAN, is_open, ps_drawer_set_open, .by_hand = TRUE });
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, on_escape, NULL);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ps_drawer_init (PsDrawer *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  self->slide = adw_timed_animation_new (
      GTK_WIDGET (self), 0, 1, 200, adw_callback_animation_target_new (set_progress, self, NULL));
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}
