#include "ps-frame-view-private.h"

#include <math.h>

#define ROW_PADDING 4

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_TYPE_EXTENDED (PsFrameView,
                        ps_frame_view,
                        GTK_TYPE_WIDGET,
                        G_TYPE_FLAG_ABSTRACT,
                        G_ADD_PRIVATE (PsFrameView)
                            G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL));

PsFrameViewPrivate *
ps_frame_view_get_private (PsFrameView *self)
{
  return ps_frame_view_get_instance_private (self);
}

void
ps_frame_view_redraw (PsFrameView *self)
{
  g_clear_pointer (&ps_frame_view_get_private (self)->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ps_frame_view_set_search (PsFrameView *self, PsFlameSearch *search)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);

  g_clear_pointer (&priv->search, ps_flame_search_free);
  priv->search = search;
  ps_frame_view_redraw (self);
}

const PsFlameSearch *
ps_frame_view_get_search (PsFrameView *self)
{
  return ps_frame_view_get_private (self)->search;
}

void
ps_frame_view_set_function (PsFrameView *self, guint32 function)
{
  ps_frame_view_get_private (self)->function = function;
  ps_frame_view_redraw (self);
}

void
ps_frame_view_set_hanging (PsFrameView *self, gboolean hanging)
{
  ps_frame_view_get_private (self)->hanging = hanging;
  ps_frame_view_get_private (self)->scrolled = 0;
}

gboolean
ps_frame_view_is_hanging (PsFrameView *self)
{
  return ps_frame_view_get_private (self)->hanging;
}

double
ps_frame_view_get_scrolled (PsFrameView *self)
{
  return round (ps_frame_view_get_private (self)->scrolled);
}

int
ps_frame_view_get_row_height (PsFrameView *self)
{
  return ps_frame_view_get_private (self)->row_height;
}

double
ps_frame_view_get_width (PsFrameView *self)
{
  return MAX (1, gtk_widget_get_width (GTK_WIDGET (self)) - 2 * PS_FRAME_MARGIN);
}

static void
reveal_cursor (PsFrameView *self, double height)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  double room = MIN (3.0 * priv->row_height, height / 3), edge;
  graphene_rect_t bounds;

  if (!PS_FRAME_VIEW_GET_CLASS (self)->get_bounds (self, PS_SPOT_CURSOR, &bounds))
    return;

  edge = ps_frame_view_get_scrolled (self) +
         (priv->hanging ? bounds.origin.y : height - bounds.origin.y - priv->row_height);
  priv->scrolled = MIN (MAX (priv->scrolled, edge + priv->row_height + room - height), edge - room);
}

/* `scrolled` is kept, rather than the adjustment's value, so that rows stay where they are when a
 * graph that stands on the bottom edge gets taller or shorter. */
static void
configure_scrolling (PsFrameView *self)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  double height = gtk_widget_get_height (GTK_WIDGET (self));
  double content = PS_FRAME_VIEW_GET_CLASS (self)->get_height (self);

  ps_frame_view_redraw (self);
  if (height == 0)
    return;

  if (priv->wants_reveal)
    reveal_cursor (self, height);
  priv->wants_reveal = FALSE;

  content = MAX (content, height);
  priv->scrolled = CLAMP (priv->scrolled, 0, content - height);
  priv->configuring = TRUE;
  if (priv->adjustments[GTK_ORIENTATION_VERTICAL] != NULL)
    gtk_adjustment_configure (priv->adjustments[GTK_ORIENTATION_VERTICAL],
                              priv->hanging ? priv->scrolled : content - height - priv->scrolled, 0,
                              content, priv->row_height, height * 0.9, height);
  priv->configuring = FALSE;
}

static void
on_scrolled (PsFrameView *self, GtkAdjustment *adjustment)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  double value = gtk_adjustment_get_value (adjustment);

  if (priv->configuring)
    return;

  priv->scrolled = priv->hanging ? value
                                 : gtk_adjustment_get_upper (adjustment) -
                                       gtk_adjustment_get_page_size (adjustment) - value;
  PS_FRAME_VIEW_GET_CLASS (self)->hover (self, -1, -1);
  ps_frame_view_redraw (self);
}

void
ps_frame_view_update (PsFrameView *self, gboolean reveal)
{
  PsFrameViewClass *klass = PS_FRAME_VIEW_GET_CLASS (self);
  g_autofree char *text = klass->describe (self, PS_SPOT_CURSOR, FALSE);

  ps_frame_view_get_private (self)->wants_reveal |= reveal;
  configure_scrolling (self);

  /* Screen readers speak the new name of the widget that has the focus. */
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text != NULL ? text : klass->title, -1);
  g_signal_emit_by_name (self, "changed");
}

static void
measure_font (PsFrameView *self)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  g_autoptr (PangoLayout) sample =
      gtk_widget_create_pango_layout (GTK_WIDGET (self), "std::read_line");
  int width, height;

  pango_layout_get_pixel_size (sample, &width, &height);
  priv->char_width = MAX (1, (double) width / pango_layout_get_character_count (sample));
  priv->row_height = height + ROW_PADDING;
  g_hash_table_remove_all (priv->labels);
}

static void
ps_frame_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  PsFrameView *self = PS_FRAME_VIEW (widget);
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  int row_height = priv->row_height;

  GTK_WIDGET_CLASS (ps_frame_view_parent_class)->css_changed (widget, change);
  if (priv->labels == NULL)
    return;

  measure_font (self);
  ps_frame_view_redraw (self);
  if (row_height != priv->row_height)
    gtk_widget_queue_allocate (widget);
}

static void
ps_frame_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  configure_scrolling (PS_FRAME_VIEW (widget));
}

static void
ps_frame_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (
        value,
        ps_frame_view_get_private (PS_FRAME_VIEW (object))->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
ps_frame_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsFrameView *self = PS_FRAME_VIEW (object);
  GtkAdjustment **adjustment;

  if (id != PROP_HADJUSTMENT && id != PROP_VADJUSTMENT)
    return;

  adjustment = &ps_frame_view_get_private (self)->adjustments[id - PROP_HADJUSTMENT];
  if (*adjustment != NULL)
    g_signal_handlers_disconnect_by_data (*adjustment, self);
  g_set_object (adjustment, g_value_get_object (value));
  if (*adjustment != NULL && id == PROP_VADJUSTMENT)
    g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (on_scrolled), self,
                             G_CONNECT_SWAPPED);
}

static void
ps_frame_view_dispose (GObject *object)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (PS_FRAME_VIEW (object));

  g_clear_pointer (&priv->search, ps_flame_search_free);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_clear_pointer (&priv->picture, gsk_render_node_unref);
  g_clear_pointer (&priv->labels, g_hash_table_unref);

  G_OBJECT_CLASS (ps_frame_view_parent_class)->dispose (object);
}

static void
ps_frame_view_class_init (PsFrameViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const char *const signals[] = { "changed", "frame-chosen", "frame-activated" };

  object_class->get_property = ps_frame_view_get_property;
  object_class->set_property = ps_frame_view_set_property;
  object_class->dispose = ps_frame_view_dispose;
  widget_class->css_changed = ps_frame_view_css_changed;
  widget_class->size_allocate = ps_frame_view_size_allocate;
  widget_class->snapshot = ps_frame_view_snapshot;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], PS_TYPE_FRAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  g_signal_new ("menu-wanted", PS_TYPE_FRAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);

  gtk_widget_class_set_css_name (widget_class, "frameview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TREE);
}

static void
ps_frame_view_init (PsFrameView *self)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  GtkWidget *widget = GTK_WIDGET (self);

  priv->function = PS_NONE;
  priv->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);

  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_direction (widget, GTK_TEXT_DIR_LTR);
  gtk_widget_add_css_class (widget, "view");
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (ps_frame_view_redraw), self, G_CONNECT_SWAPPED);

  measure_font (self);
  ps_frame_view_init_input (self);
}
