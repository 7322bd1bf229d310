#include "config.h"

#include "ps-flame-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-flame-text.h"
#include "ps-legend.h"
#include "ps-worker.h"

#define ZOOM_MILLISECONDS 180

/* A frame with less of the width is under a pixel in many windows. */
#define NARROW_SHARE 0.001

#define BASE PS_FRAME_VIEW (self)

struct _PsFlameView
{
  PsFrameView parent_instance;

  PsWorker *worker;
  PsFlameLayout *layout;
  PsFlameOrder order;
  GPtrArray *history; /* the nodes that were zoomed to before */
  guint32 spots[2];   /* boxes or PS_NONE, by PsSpot */

  /* The values at the left and right edges. They differ from the zoomed box only in motion. */
  double left, right;
  double left_before, right_before;
  AdwAnimation *animation;
};

G_DEFINE_FINAL_TYPE (PsFlameView, ps_flame_view, PS_TYPE_FRAME_VIEW)

/* Whether @box is a frame of a pixel or more. */
static gboolean
is_drawn (PsFlameView *self, guint32 box)
{
  double start, end;

  ps_flame_layout_get_extent (self->layout, box, &start, &end);
  return self->layout->boxes[box].node != NULL &&
         (end - start) * ps_frame_view_get_width (BASE) >= 1;
}

/* Whether it is not, but stands on one. Those are drawn together, in grey. */
static gboolean
is_narrow (PsFlameView *self, guint32 box)
{
  return box > self->layout->zoom && !is_drawn (self, box) &&
         is_drawn (self, self->layout->boxes[box].parent);
}

static graphene_rect_t
get_box_bounds (PsFlameView *self, guint32 index)
{
  const PsFlameBox *box = &self->layout->boxes[index];
  double width = ps_frame_view_get_width (BASE), scale = width / MAX (self->right - self->left, 1);
  double from = round (CLAMP (((double) box->start - self->left) * scale, 0, width));
  double to =
      round (CLAMP (((double) (box->start + box->frame.value) - self->left) * scale, 0, width));
  double y = PS_FRAME_MARGIN + (double) box->depth * ps_frame_view_get_row_height (BASE) -
             ps_frame_view_get_scrolled (BASE);

  if (!ps_frame_view_is_hanging (BASE))
    y = gtk_widget_get_height (GTK_WIDGET (self)) - y - ps_frame_view_get_row_height (BASE);

  /* A pixel stays free between rows, and between boxes that can spare it. */
  return GRAPHENE_RECT_INIT (PS_FRAME_MARGIN + from, y, to - from - (to - from > 2),
                             ps_frame_view_get_row_height (BASE) - 1);
}

static guint32
pick (PsFlameView *self, double x, double y)
{
  double offset =
      (ps_frame_view_is_hanging (BASE) ? y : gtk_widget_get_height (GTK_WIDGET (self)) - y) +
      ps_frame_view_get_scrolled (BASE) - PS_FRAME_MARGIN;
  double across = (x - PS_FRAME_MARGIN) / ps_frame_view_get_width (BASE);
  guint32 box;

  if (self->layout == NULL || offset < 0 || across < 0 || across >= 1)
    return PS_NONE;

  box = ps_flame_layout_find (self->layout, offset / ps_frame_view_get_row_height (BASE),
                              self->left + across * (self->right - self->left));
  return box != PS_NONE && is_drawn (self, box) ? box : PS_NONE;
}

/* The function that @box shows: the profile's, or the comparison's. */
static guint32
get_box_function (PsFlameView *self, guint32 box)
{
  const PsTreeNode *node = self->layout->boxes[box].node;

  return node != NULL ? node->function : PS_NONE;
}

static double
ps_flame_view_get_height (PsFrameView *view)
{
  PsFlameView *self = PS_FLAME_VIEW (view);

  for (guint32 i = self->layout != NULL ? self->layout->n_boxes : 0; i-- > 0;)
    if (is_drawn (self, i) || is_narrow (self, i))
      return (double) (self->layout->boxes[i].depth + 1) * ps_frame_view_get_row_height (BASE) +
             2 * PS_FRAME_MARGIN;
  return 0;
}

static void
draw_box (PsFlameView *self, GtkSnapshot *snapshot, guint32 box, gboolean dark)
{
  graphene_rect_t bounds = get_box_bounds (self, box);
  guint32 function = get_box_function (self, box);
  /* The ancestors of the zoomed frame are not to scale. */
  PsColor fill =
      ps_frame_view_get_fill (BASE, function, ps_flame_layout_get_color (self->layout, box, dark),
                              box < self->layout->zoom);

  if (bounds.size.width >= 1)
    ps_frame_view_draw_frame (BASE, snapshot, &self->layout->boxes[box].frame, function, fill,
                              &bounds);
}

/* Draws the narrow boxes from @box on that touch each other as one, and returns the last of them.
 */
static guint32
draw_narrow (PsFlameView *self, GtkSnapshot *snapshot, guint32 box, gboolean dark)
{
  const PsFlameBox *boxes = self->layout->boxes;
  guint32 end = self->layout->rows[boxes[box].depth + 1];
  graphene_rect_t bounds = get_box_bounds (self, box), last;

  while (box + 1 < end && boxes[box + 1].start == boxes[box].start + boxes[box].frame.value &&
         is_narrow (self, box + 1))
    box++;

  last = get_box_bounds (self, box);
  bounds.size.width = last.origin.x + last.size.width - bounds.origin.x;
  if (bounds.size.width >= 1)
    ps_draw_rounded (snapshot, &bounds,
                     ps_color_to_rgba (ps_flame_color (PS_FLAME_NARROW, NULL, FALSE, dark)));
  return box;
}

static void
ps_flame_view_draw (PsFrameView *view, GtkSnapshot *snapshot)
{
  PsFlameView *self = PS_FLAME_VIEW (view);
  const PsFlameLayout *layout = self->layout;
  double scrolled = ps_frame_view_get_scrolled (view), row = ps_frame_view_get_row_height (view);
  double far_edge = scrolled + gtk_widget_get_height (GTK_WIDGET (self));
  guint32 first = MIN (MAX (scrolled - PS_FRAME_MARGIN, 0) / row, layout->n_rows);
  guint32 end = MIN (far_edge / row + 1, layout->n_rows);
  gboolean dark = ps_style_is_dark ();

  for (guint32 box = layout->rows[first]; box < layout->rows[end]; box++)
    if (is_drawn (self, box))
      draw_box (self, snapshot, box, dark);
    else if (is_narrow (self, box))
      box = draw_narrow (self, snapshot, box, dark);
}

static guint
ps_flame_view_list_keys (PsFrameView *view, PsFlameKey *keys)
{
  const PsFlameLayout *layout = PS_FLAME_VIEW (view)->layout;

  return layout != NULL ? ps_flame_layout_list_keys (layout, layout->n_rows, NARROW_SHARE,
                                                     ps_style_is_dark (), keys)
                        : 0;
}

static PsTreeNode *
get_node (PsFlameView *self, PsSpot spot)
{
  return self->spots[spot] != PS_NONE ? self->layout->boxes[self->spots[spot]].node : NULL;
}

static gboolean
ps_flame_view_get_bounds (PsFrameView *view, PsSpot spot, graphene_rect_t *bounds)
{
  PsFlameView *self = PS_FLAME_VIEW (view);

  if (self->spots[spot] != PS_NONE)
    *bounds = get_box_bounds (self, self->spots[spot]);
  return self->spots[spot] != PS_NONE;
}

static char *
ps_flame_view_describe (PsFrameView *view, PsSpot spot, gboolean details)
{
  const PsTree *tree = ps_flame_view_get_tree (PS_FLAME_VIEW (view));
  const PsTreeNode *node = get_node (PS_FLAME_VIEW (view), spot);

  if (node == NULL)
    return NULL;
  return details ? ps_flame_format_details (tree, node) : ps_flame_format_summary (tree, node);
}

static guint32
ps_flame_view_get_function (PsFrameView *view, const PsProfile *profile)
{
  PsFlameView *self = PS_FLAME_VIEW (view);
  const PsTreeNode *node = get_node (self, PS_SPOT_CURSOR);

  return node != NULL ? ps_tree_find_in_profile (ps_flame_view_get_tree (self), node, profile)
                      : PS_NONE;
}

static gboolean
set_spot (PsFlameView *self, PsSpot spot, guint32 box)
{
  gboolean is_other = self->spots[spot] != box;

  self->spots[spot] = box;
  return is_other;
}

static gboolean
ps_flame_view_hover (PsFrameView *view, double x, double y)
{
  return set_spot (PS_FLAME_VIEW (view), PS_SPOT_HOVERED, pick (PS_FLAME_VIEW (view), x, y));
}

static gboolean
ps_flame_view_choose_hovered (PsFrameView *view)
{
  return set_spot (PS_FLAME_VIEW (view), PS_SPOT_CURSOR,
                   PS_FLAME_VIEW (view)->spots[PS_SPOT_HOVERED]);
}

static guint32
find_widest_child (PsFlameView *self, guint32 parent)
{
  const PsFlameLayout *layout = self->layout;
  guint32 row = layout->boxes[parent].depth + 1, best = PS_NONE;

  if (row >= layout->n_rows)
    return PS_NONE;

  for (guint32 i = layout->rows[row]; i < layout->rows[row + 1]; i++)
    if (layout->boxes[i].parent == parent && layout->boxes[i].node != NULL &&
        (best == PS_NONE || layout->boxes[i].frame.value > layout->boxes[best].frame.value))
      best = i;

  return best != PS_NONE && is_drawn (self, best) ? best : PS_NONE;
}

static guint32
find_neighbor (PsFlameView *self, guint32 box, gboolean right)
{
  const PsFlameLayout *layout = self->layout;
  guint32 row = layout->boxes[box].depth;

  while (right ? box + 1 < layout->rows[row + 1] : box > layout->rows[row])
    {
      box = right ? box + 1 : box - 1;
      if (is_drawn (self, box))
        return box;
    }

  return PS_NONE;
}

/* Up to @steps rows away from the root, along the heaviest path, or towards it. */
static guint32
follow_path (PsFlameView *self, guint32 box, gboolean outwards, guint steps)
{
  guint32 reached = PS_NONE;

  while (steps-- > 0 && (box = outwards ? find_widest_child (self, box)
                                        : self->layout->boxes[box].parent) != PS_NONE)
    reached = box;
  return reached;
}

static guint32
find_match (PsFlameView *self, guint32 box, gboolean forward)
{
  const PsFlameSearch *search = ps_frame_view_get_search (BASE);
  guint32 n = self->layout->n_boxes;

  for (guint32 i = 0; search != NULL && i < n; i++)
    {
      box = (box + (forward ? 1 : n - 1)) % n;
      if (get_box_function (self, box) != PS_NONE &&
          search->functions[get_box_function (self, box)] && is_drawn (self, box))
        return box;
    }

  return PS_NONE;
}

static gboolean
ps_flame_view_move (PsFrameView *view, PsMove move, guint steps)
{
  PsFlameView *self = PS_FLAME_VIEW (view);
  guint32 box =
      self->spots[PS_SPOT_CURSOR] != PS_NONE ? self->spots[PS_SPOT_CURSOR] : self->layout->zoom;

  if (move == PS_MOVE_LEFT || move == PS_MOVE_RIGHT)
    box = find_neighbor (self, box, move == PS_MOVE_RIGHT);
  else if (move == PS_MOVE_TO_ROOT || move == PS_MOVE_FROM_ROOT)
    box = follow_path (self, box, move == PS_MOVE_FROM_ROOT, steps);
  else
    box = find_match (self, box, move == PS_MOVE_NEXT_MATCH);

  if (box != PS_NONE)
    set_spot (self, PS_SPOT_CURSOR, box);
  return box != PS_NONE;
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
  ps_frame_view_redraw (BASE);
}

static void
replace_layout (PsFlameView *self, PsFlameLayout *layout)
{
  ps_clear_later (&self->layout, ps_flame_layout_unref);
  self->layout = layout;
  self->spots[PS_SPOT_CURSOR] = self->spots[PS_SPOT_HOVERED] = PS_NONE;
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

static gboolean
ps_flame_view_can_zoom (PsFrameView *view, PsZoom zoom)
{
  PsFlameView *self = PS_FLAME_VIEW (view);

  if (self->layout == NULL)
    return FALSE;
  if (zoom == PS_ZOOM_TO_CURSOR)
    return self->spots[PS_SPOT_CURSOR] != PS_NONE &&
           self->spots[PS_SPOT_CURSOR] != self->layout->zoom;
  return self->layout->zoom > 0 || (zoom == PS_ZOOM_BACK && self->history->len > 0);
}

static void
ps_flame_view_zoom (PsFrameView *view, PsZoom zoom)
{
  PsFlameView *self = PS_FLAME_VIEW (view);
  PsTreeNode *node = zoom == PS_ZOOM_TO_CURSOR ? get_node (self, PS_SPOT_CURSOR) : NULL;

  if (zoom != PS_ZOOM_BACK)
    g_ptr_array_add (self->history, self->layout->boxes[self->layout->zoom].node);
  else if (self->history->len > 0)
    node = g_ptr_array_steal_index (self->history, self->history->len - 1);
  start_zoom (self, node);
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

  if (layout == NULL || hanging != ps_frame_view_is_hanging (BASE))
    ps_frame_view_set_hanging (BASE, hanging);
  self->order = order;

  replace_layout (self, layout != NULL ? ps_flame_layout_ref (layout) : NULL);
  self->left_before = self->right_before = 0;
  on_animated (1, self);
  ps_frame_view_update (BASE, FALSE);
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

PsTreeNode *
ps_flame_view_get_cursor (PsFlameView *self)
{
  return get_node (self, PS_SPOT_CURSOR);
}

void
ps_flame_view_set_cursor (PsFlameView *self, PsTreeNode *node, gboolean reveal)
{
  guint32 box;

  if (self->layout == NULL)
    return;

  box = ps_flame_layout_find_node (self->layout, node);
  set_spot (self, PS_SPOT_CURSOR, box != PS_NONE ? box : self->layout->zoom);
  ps_frame_view_update (BASE, reveal);
}

static void
ps_flame_view_dispose (GObject *object)
{
  PsFlameView *self = PS_FLAME_VIEW (object);

  replace_layout (self, NULL);
  g_clear_pointer (&self->worker, ps_worker_free);
  g_clear_object (&self->animation);
  g_clear_pointer (&self->history, g_ptr_array_unref);

  G_OBJECT_CLASS (ps_flame_view_parent_class)->dispose (object);
}

static void
ps_flame_view_class_init (PsFlameViewClass *klass)
{
  PsFrameViewClass *view_class = PS_FRAME_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_flame_view_dispose;
  view_class->title = _ ("Flame graph");
  view_class->click_zooms = TRUE;
  view_class->get_height = ps_flame_view_get_height;
  view_class->draw = ps_flame_view_draw;
  view_class->list_keys = ps_flame_view_list_keys;
  view_class->get_bounds = ps_flame_view_get_bounds;
  view_class->describe = ps_flame_view_describe;
  view_class->get_function = ps_flame_view_get_function;
  view_class->hover = ps_flame_view_hover;
  view_class->choose_hovered = ps_flame_view_choose_hovered;
  view_class->move = ps_flame_view_move;
  view_class->can_zoom = ps_flame_view_can_zoom;
  view_class->zoom = ps_flame_view_zoom;
}

static void
ps_flame_view_init (PsFlameView *self)
{
  replace_layout (self, NULL);
  self->worker = ps_worker_new (self);
  self->history = g_ptr_array_new ();
  self->animation =
      adw_timed_animation_new (GTK_WIDGET (self), 0, 1, ZOOM_MILLISECONDS,
                               adw_callback_animation_target_new (on_animated, self, NULL));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  _ ("Flame graph. The arrow keys move between frames, Enter zooms "
                                     "in and Backspace goes back."),
                                  -1);
}
