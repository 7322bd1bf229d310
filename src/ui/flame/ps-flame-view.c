#include "config.h"

#include "ps-flame-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-flame-text.h"

#define ZOOM_MILLISECONDS 180
#define ROW_PADDING 4

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PsFlameView,
                               ps_flame_view,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static void
redraw (PsFlameView *self)
{
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static double
get_graph_width (PsFlameView *self)
{
  return MAX (1, gtk_widget_get_width (GTK_WIDGET (self)) - 2 * PS_FLAME_MARGIN);
}

gboolean
ps_flame_view_is_drawn (PsFlameView *self, guint32 box)
{
  double start, end;

  ps_flame_layout_get_extent (self->layout, box, &start, &end);
  return self->layout->boxes[box].node != NULL && (end - start) * get_graph_width (self) >= 1;
}

gboolean
ps_flame_view_is_narrow (PsFlameView *self, guint32 box)
{
  return box > self->layout->zoom && !ps_flame_view_is_drawn (self, box) &&
         ps_flame_view_is_drawn (self, self->layout->boxes[box].parent);
}

graphene_rect_t
ps_flame_view_get_bounds (PsFlameView *self, guint32 index)
{
  const PsFlameBox *box = &self->layout->boxes[index];
  double width = get_graph_width (self), scale = width / MAX (self->right - self->left, 1);
  double from = round (CLAMP (((double) box->start - self->left) * scale, 0, width));
  double to =
      round (CLAMP (((double) (box->start + box->frame.value) - self->left) * scale, 0, width));
  double y = PS_FLAME_MARGIN + (double) box->depth * self->row_height - round (self->scrolled);

  if (!self->hanging)
    y = gtk_widget_get_height (GTK_WIDGET (self)) - y - self->row_height;

  /* A pixel stays free between rows, and between boxes that can spare it. */
  return GRAPHENE_RECT_INIT (PS_FLAME_MARGIN + from, y, to - from - (to - from > 2),
                             self->row_height - 1);
}

guint32
ps_flame_view_pick (PsFlameView *self, double x, double y)
{
  double offset = (self->hanging ? y : gtk_widget_get_height (GTK_WIDGET (self)) - y) +
                  round (self->scrolled) - PS_FLAME_MARGIN;
  double across = (x - PS_FLAME_MARGIN) / get_graph_width (self);
  guint32 box;

  if (self->layout == NULL || offset < 0 || across < 0 || across >= 1)
    return PS_NONE;

  box = ps_flame_layout_find (self->layout, offset / self->row_height,
                              self->left + across * (self->right - self->left));
  return box != PS_NONE && ps_flame_view_is_drawn (self, box) ? box : PS_NONE;
}

PsEmphasis
ps_flame_view_get_emphasis (PsFlameView *self, guint32 box)
{
  const PsTreeNode *node = self->layout->boxes[box].node;

  return node != NULL ? self->get_emphasis (node, self->data) : 0;
}

static double
get_content_height (PsFlameView *self)
{
  for (guint32 i = self->layout != NULL ? self->layout->n_boxes : 0; i-- > 0;)
    if (ps_flame_view_is_drawn (self, i) || ps_flame_view_is_narrow (self, i))
      return (double) (self->layout->boxes[i].depth + 1) * self->row_height + 2 * PS_FLAME_MARGIN;
  return 0;
}

/* `scrolled` is kept, rather than the adjustment's value, so that rows stay where they are when a
 * graph that stands on the bottom edge gets taller or shorter. */
static void
configure_scrolling (PsFlameView *self)
{
  double height = gtk_widget_get_height (GTK_WIDGET (self));
  double content = MAX (get_content_height (self), height);

  if (height == 0)
    return;

  if (self->wants_reveal && self->cursor != PS_NONE)
    {
      double edge = (double) self->layout->boxes[self->cursor].depth * self->row_height;
      double room = MIN (2.0 * self->row_height, height / 4);

      self->scrolled =
          MIN (MAX (self->scrolled, edge + self->row_height + PS_FLAME_MARGIN + room - height),
               edge - room);
    }

  self->wants_reveal = FALSE;
  self->scrolled = CLAMP (self->scrolled, 0, content - height);
  self->configuring = TRUE;
  if (self->adjustments[GTK_ORIENTATION_VERTICAL] != NULL)
    gtk_adjustment_configure (self->adjustments[GTK_ORIENTATION_VERTICAL],
                              self->hanging ? self->scrolled : content - height - self->scrolled, 0,
                              content, self->row_height, height * 0.9, height);
  self->configuring = FALSE;
  redraw (self);
}

static void
on_scrolled (PsFlameView *self, GtkAdjustment *adjustment)
{
  double value = gtk_adjustment_get_value (adjustment);

  if (self->configuring)
    return;

  self->scrolled = self->hanging ? value
                                 : gtk_adjustment_get_upper (adjustment) -
                                       gtk_adjustment_get_page_size (adjustment) - value;
  self->hovered = PS_NONE;
  redraw (self);
}

/* Screen readers speak the new name of the widget that has the focus. */
static void
announce_cursor (PsFlameView *self)
{
  g_autofree char *text = NULL;

  if (self->cursor != PS_NONE)
    text = ps_flame_format_summary (ps_flame_view_get_tree (self), ps_flame_view_get_cursor (self));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text != NULL ? text : _ ("Flame graph"), -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
on_animated (double progress, gpointer data)
{
  PsFlameView *self = data;
  const PsFlameBox *zoom;

  if (self->layout == NULL)
    return;

  zoom = &self->layout->boxes[self->layout->zoom];
  self->left = adw_lerp (self->left_before, (double) zoom->start, progress);
  self->right = adw_lerp (self->right_before, (double) (zoom->start + zoom->frame.value), progress);
  redraw (self);
}

static void
replace_layout (PsFlameView *self, PsFlameLayout *layout)
{
  ps_clear_later (&self->layout, ps_flame_layout_unref);
  self->layout = layout;
  self->cursor = self->hovered = PS_NONE;
  configure_scrolling (self);
}

typedef struct
{
  PsFlameSource *source;
  PsTreeNode *node;
  PsFlameOrder order;
} Zoom;

static void
zoom_free (gpointer data)
{
  ps_flame_source_unref (((Zoom *) data)->source);
  g_free (data);
}

static gpointer
run_zoom (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Zoom *zoom = input;

  return ps_flame_layout_new (zoom->source, zoom->node, PS_FLAME_VIEW_RESOLUTION, zoom->order);
}

static void
apply_zoom (gpointer owner, gpointer result, const GError *error)
{
  PsFlameView *self = owner;
  PsTreeNode *cursor = ps_flame_view_get_cursor (self);

  replace_layout (self, result);
  ps_flame_view_set_cursor (self, cursor, TRUE);

  self->left_before = self->left;
  self->right_before = self->right;
  adw_animation_play (self->animation);
}

static void
start_zoom (PsFlameView *self, PsTreeNode *node)
{
  static const PsJob job = { run_zoom, apply_zoom, zoom_free,
                             (GDestroyNotify) ps_flame_layout_unref };
  Zoom zoom = { ps_flame_source_ref (self->layout->source), node, self->order };

  ps_worker_submit (self->worker, &job, NULL, g_memdup2 (&zoom, sizeof zoom));
}

void
ps_flame_view_zoom_to (PsFlameView *self, PsTreeNode *node)
{
  PsTreeNode *current;

  if (self->layout == NULL)
    return;

  current = self->layout->boxes[self->layout->zoom].node;
  if (node == NULL)
    node = self->layout->boxes[0].node;
  if (node == current)
    return;

  g_ptr_array_add (self->history, current);
  start_zoom (self, node);
}

gboolean
ps_flame_view_can_zoom_back (PsFlameView *self)
{
  return self->layout != NULL && (self->history->len > 0 || self->layout->zoom > 0);
}

void
ps_flame_view_zoom_back (PsFlameView *self)
{
  if (ps_flame_view_can_zoom_back (self))
    start_zoom (self, self->history->len > 0
                          ? g_ptr_array_steal_index (self->history, self->history->len - 1)
                          : NULL);
}

void
ps_flame_view_setup (PsFlameView *self, PsEmphasisFunc func, gpointer data)
{
  self->get_emphasis = func;
  self->data = data;
}

void
ps_flame_view_set_layout (PsFlameView *self,
                          PsFlameLayout *layout,
                          PsFlameOrder order,
                          gboolean hanging)
{
  ps_worker_cancel (self->worker);
  adw_animation_reset (self->animation);
  g_ptr_array_set_size (self->history, 0);

  if (layout == NULL || hanging != self->hanging)
    self->scrolled = 0;
  self->order = order;
  self->hanging = hanging;

  replace_layout (self, layout != NULL ? ps_flame_layout_ref (layout) : NULL);
  self->left_before = self->right_before = 0;
  on_animated (1, self);
  announce_cursor (self);
}

PsFlameOrder
ps_flame_view_get_order (PsFlameView *self)
{
  return self->order;
}

PsFlameLayout *
ps_flame_view_get_layout (PsFlameView *self)
{
  return self->layout;
}

PsTree *
ps_flame_view_get_tree (PsFlameView *self)
{
  return self->layout != NULL ? ps_flame_source_get_tree (self->layout->source) : NULL;
}

void
ps_flame_view_refresh (PsFlameView *self)
{
  redraw (self);
  announce_cursor (self);
}

PsTreeNode *
ps_flame_view_get_cursor (PsFlameView *self)
{
  return self->cursor != PS_NONE ? self->layout->boxes[self->cursor].node : NULL;
}

PsTreeNode *
ps_flame_view_get_hovered (PsFlameView *self)
{
  return self->hovered != PS_NONE ? self->layout->boxes[self->hovered].node : NULL;
}

static void
move_cursor (PsFlameView *self, guint32 box, gboolean reveal)
{
  self->cursor = box;
  self->wants_reveal = reveal;
  if (reveal)
    configure_scrolling (self);
  announce_cursor (self);
}

void
ps_flame_view_set_cursor (PsFlameView *self, PsTreeNode *node, gboolean reveal)
{
  guint32 box;

  if (self->layout == NULL)
    return;

  box = ps_flame_layout_find_node (self->layout, node);
  move_cursor (self, box != PS_NONE ? box : self->layout->zoom, reveal);
}

void
ps_flame_view_choose (PsFlameView *self, guint32 box)
{
  graphene_rect_t bounds = ps_flame_view_get_bounds (self, box);

  self->hovered = PS_NONE;
  /* A frame that is in sight stays put, or it would move from under a click. */
  move_cursor (self, box,
               bounds.origin.y < 0 || bounds.origin.y + bounds.size.height >
                                          gtk_widget_get_height (GTK_WIDGET (self)));
  g_signal_emit_by_name (self, "frame-chosen");
}

void
ps_flame_view_go_to_match (PsFlameView *self, gboolean forward)
{
  guint32 n = self->layout != NULL ? self->layout->n_boxes : 0;
  guint32 box = self->cursor != PS_NONE ? self->cursor : 0;

  for (guint32 i = 0; i < n; i++)
    {
      box = (box + (forward ? 1 : n - 1)) % n;
      if ((ps_flame_view_get_emphasis (self, box) & PS_EMPHASIS_MATCH) &&
          ps_flame_view_is_drawn (self, box))
        {
          ps_flame_view_choose (self, box);
          return;
        }
    }

  gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
measure_font (PsFlameView *self)
{
  g_autoptr (PangoLayout) sample =
      gtk_widget_create_pango_layout (GTK_WIDGET (self), "std::read_line");
  int width, height;

  pango_layout_get_pixel_size (sample, &width, &height);
  self->char_width = MAX (1, (double) width / pango_layout_get_character_count (sample));
  self->row_height = height + ROW_PADDING;
  g_hash_table_remove_all (self->labels);
}

static void
ps_flame_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  PsFlameView *self = PS_FLAME_VIEW (widget);
  int row_height = self->row_height;

  GTK_WIDGET_CLASS (ps_flame_view_parent_class)->css_changed (widget, change);
  if (self->labels == NULL)
    return;

  measure_font (self);
  redraw (self);
  if (row_height != self->row_height)
    gtk_widget_queue_allocate (widget);
}

static void
ps_flame_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  configure_scrolling (PS_FLAME_VIEW (widget));
}

static void
ps_flame_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, PS_FLAME_VIEW (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
ps_flame_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsFlameView *self = PS_FLAME_VIEW (object);
  GtkAdjustment **adjustment;

  if (id != PROP_HADJUSTMENT && id != PROP_VADJUSTMENT)
    return;

  adjustment = &self->adjustments[id - PROP_HADJUSTMENT];
  if (*adjustment != NULL)
    g_signal_handlers_disconnect_by_data (*adjustment, self);
  g_set_object (adjustment, g_value_get_object (value));
  if (*adjustment != NULL && id == PROP_VADJUSTMENT)
    g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (on_scrolled), self,
                             G_CONNECT_SWAPPED);
}

static void
ps_flame_view_dispose (GObject *object)
{
  PsFlameView *self = PS_FLAME_VIEW (object);

  self->cursor = self->hovered = PS_NONE;
  g_clear_pointer (&self->worker, ps_worker_free);
  ps_clear_later (&self->layout, ps_flame_layout_unref);
  g_clear_object (&self->animation);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_clear_pointer (&self->history, g_ptr_array_unref);
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  g_clear_pointer (&self->labels, g_hash_table_unref);

  G_OBJECT_CLASS (ps_flame_view_parent_class)->dispose (object);
}

static void
ps_flame_view_class_init (PsFlameViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const char *const signals[] = { "changed", "frame-chosen", "frame-activated" };

  object_class->get_property = ps_flame_view_get_property;
  object_class->set_property = ps_flame_view_set_property;
  object_class->dispose = ps_flame_view_dispose;
  widget_class->css_changed = ps_flame_view_css_changed;
  widget_class->size_allocate = ps_flame_view_size_allocate;
  widget_class->snapshot = ps_flame_view_snapshot;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], PS_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  g_signal_new ("menu-wanted", PS_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);

  gtk_widget_class_set_css_name (widget_class, "flameview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TREE);
}

static void
ps_flame_view_init (PsFlameView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->cursor = self->hovered = PS_NONE;
  self->worker = ps_worker_new (self);
  self->history = g_ptr_array_new ();
  self->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->animation = adw_timed_animation_new (
      widget, 0, 1, ZOOM_MILLISECONDS, adw_callback_animation_target_new (on_animated, self, NULL));

  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_direction (widget, GTK_TEXT_DIR_LTR);
  gtk_widget_add_css_class (widget, "view");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  _ ("Flame graph. The arrow keys move between frames, Enter zooms "
                                     "in and Backspace goes back."),
                                  -1);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (redraw),
                           self, G_CONNECT_SWAPPED);

  measure_font (self);
  ps_flame_view_init_input (self);
}
