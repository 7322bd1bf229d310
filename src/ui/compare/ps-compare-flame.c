#include "config.h"

#include "ps-compare-flame.h"

#include <glib/gi18n.h>

#include "ps-compare-rows.h"
#include "ps-diff-flame.h"
#include "ps-feature.h"
#include "ps-flame-view.h"
#include "ps-format.h"
#include "ps-legend.h"
#include "ps-scrollbars.h"

#define STATUS_NAME_CHARS 40

struct _PsCompareFlame
{
  PsPage parent_instance;

  PsFlameView *view;
  GtkLabel *status;
  GtkBox *legend;

  PsDiff *diff; /* that is wanted */
  PsSide widths;
  PsDiffTree *tree; /* of the view's layout */
};

/* The input has the graph from before, and the result the new one with the same place in it. */
typedef struct
{
  PsDiff *diff;
  PsSide widths;
  PsDiffTree *tree;
  PsDiffNode *zoom, *cursor;
  PsFlameLayout *layout;
} Graph;

G_DEFINE_FINAL_TYPE (PsCompareFlame, ps_compare_flame, PS_TYPE_PAGE)

static void
graph_free (gpointer data)
{
  Graph *graph = data;

  ps_clear_later (&graph->diff, ps_diff_unref);
  ps_clear_later (&graph->tree, ps_diff_tree_unref);
  g_clear_pointer (&graph->layout, ps_flame_layout_unref);
  g_free (graph);
}

static const PsDiffFunction *
get_function (PsCompareFlame *self, const PsDiffNode *node)
{
  return node->parent != NULL ? &ps_diff_tree_get_diff (self->tree)->functions[node->function]
                              : NULL;
}

static char *
describe_node (gpointer item, gpointer data)
{
  PsCompareFlame *self = data;
  const PsDiffNode *node = item;
  const PsDiffFunction *function = get_function (self, node);
  const PsDelta *delta = ps_diff_node_delta (node);
  g_autofree char *change = ps_diff_format_delta (ps_diff_tree_get_diff (self->tree), delta);
  g_autofree char *name = ps_format_short_name (
      function != NULL ? function->name : C_ ("flame graph", "All"), STATUS_NAME_CHARS);

  /* Translators: a frame's name and how its cost changed. */
  return g_strdup_printf (delta == &node->self ? C_ ("flame graph", "%s, self: %s")
                                               : C_ ("flame graph", "%s: %s"),
                          name, change);
}

static char *
get_tooltip (gpointer item, gpointer data)
{
  PsCompareFlame *self = data;
  const PsDiffNode *node = item;

  return ps_compare_describe (ps_diff_tree_get_diff (self->tree), get_function (self, node),
                              &node->self, &node->total);
}

static void
update_legend (PsCompareFlame *self)
{
  static const PsVerdict verdicts[] = { PS_VERDICT_MORE, PS_VERDICT_LESS, PS_VERDICT_UNCONFIRMED,
                                        PS_VERDICT_NOISE };

  ps_legend_clear (self->legend);
  for (guint i = 0; i < G_N_ELEMENTS (verdicts); i++)
    {
      GdkRGBA color = ps_color_to_rgba (ps_diff_color (verdicts[i], 0.5f, ps_style_is_dark ()));

      ps_legend_add (self->legend, PS_SWATCH_FILL, &color, ps_verdict_get_label (verdicts[i]));
    }
}

static void
on_view_changed (PsCompareFlame *self)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  gpointer node = ps_flame_view_get_hovered (self->view);
  g_autofree char *text = NULL;

  if (node == NULL)
    node = ps_flame_view_get_cursor (self->view);
  if (node != NULL)
    text = describe_node (node, self);

  gtk_label_set_text (self->status, text != NULL ? text : "");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "flame.zoom-reset",
                                 layout != NULL && layout->zoom > 0);
}

/* What the frame at the cursor is in the open recording, which may lack it. */
static guint32
get_cursor_function (PsCompareFlame *self)
{
  const PsDiffNode *node = ps_flame_view_get_cursor (self->view);

  if (node == NULL)
    return PS_NONE;
  return ps_diff_find_in_profile (ps_diff_tree_get_diff (self->tree),
                                  ps_session_get_profile (ps_page_get_session (PS_PAGE (self))),
                                  node->function);
}

static void
on_frame_chosen (PsCompareFlame *self)
{
  guint32 function = get_cursor_function (self);

  if (function != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
}

static void
on_frame_activated (PsCompareFlame *self)
{
  on_frame_chosen (self);
  if (get_cursor_function (self) != PS_NONE)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.page", "s", "source");
}

static void
on_menu_wanted (PsCompareFlame *self, double x, double y)
{
  guint32 function = get_cursor_function (self);

  if (function != PS_NONE)
    ps_function_menu_popup (GTK_WIDGET (self->view), function, NULL, x, y);
}

/* The drawn frame whose own cost changed most, or NULL. */
static PsDiffNode *
find_largest_change (const PsFlameLayout *layout)
{
  PsDiffNode *best = NULL;

  for (guint32 i = 0; i < layout->n_boxes; i++)
    {
      PsDiffNode *node = layout->boxes[i].node;

      if (node->self.verdict != PS_VERDICT_NOISE &&
          (best == NULL || ps_delta_compare (&node->self, &best->self) < 0))
        best = node;
    }

  return best;
}

static gpointer
run_graph (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Graph *old = input;
  const PsDiff *old_diff = old->tree != NULL ? ps_diff_tree_get_diff (old->tree) : NULL;
  Graph *graph = g_new0 (Graph, 1);
  g_autoptr (PsFlameSource) source = NULL;

  graph->tree = ps_diff_tree_new (old->diff, PS_TREE_TOP_DOWN);
  if (old->zoom != NULL)
    graph->zoom = ps_diff_tree_find_like (graph->tree, old_diff, old->zoom);
  while (graph->zoom != NULL && graph->zoom->total.cost[old->widths] == 0)
    graph->zoom = graph->zoom->parent;
  if (old->cursor != NULL)
    graph->cursor = ps_diff_tree_find_like (graph->tree, old_diff, old->cursor);

  /* By name, frames keep their order when the widths go from one side to the other. */
  source = ps_flame_source_new_for_diff (graph->tree, old->widths);
  graph->layout =
      ps_flame_layout_new (source, graph->zoom, PS_FLAME_VIEW_RESOLUTION, PS_FLAME_ORDER_NAME);
  if (graph->cursor == NULL)
    graph->cursor = find_largest_change (graph->layout);
  return graph;
}

static void
apply_graph (gpointer owner, gpointer result, const GError *error)
{
  PsCompareFlame *self = owner;
  Graph *graph = result;
  PsDiffTree *old = self->tree;

  self->tree = graph->tree;
  graph->tree = old;
  ps_flame_view_set_layout (self->view, graph->layout, PS_FLAME_ORDER_NAME, FALSE);
  ps_flame_view_set_cursor (self->view, graph->cursor, old == NULL);

  if (graph->layout->boxes[0].frame.value > 0)
    ps_page_show_content (PS_PAGE (self));
  else
    ps_page_show_empty (PS_PAGE (self), "edit-find-symbolic", _ ("Nothing on This Side"),
                        _ ("Take the widths from the other side."));
  graph_free (graph);
}

static void
ps_compare_flame_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_graph, apply_graph, graph_free, graph_free };
  PsCompareFlame *self = PS_COMPARE_FLAME (page);
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  Graph *old;

  if (!(changes & PS_CHANGE_SELECTION) || self->diff == NULL)
    return;

  old = g_new0 (Graph, 1);
  old->diff = ps_diff_ref (self->diff);
  old->widths = self->widths;
  if (layout != NULL)
    {
      old->tree = ps_diff_tree_ref (self->tree);
      old->zoom = layout->boxes[layout->zoom].node;
      old->cursor = ps_flame_view_get_cursor (self->view);
    }

  ps_page_compute (page, &job, old);
}

static void
activate_zoom_reset (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_flame_view_zoom_to (PS_COMPARE_FLAME (widget)->view, NULL);
}

static gboolean
ps_compare_flame_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_COMPARE_FLAME (widget)->view));
}

static void
ps_compare_flame_dispose (GObject *object)
{
  PsCompareFlame *self = PS_COMPARE_FLAME (object);

  if (self->view != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->view, self);
      g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
      ps_flame_view_set_layout (self->view, NULL, PS_FLAME_ORDER_NAME, FALSE);
      self->view = NULL;
    }

  ps_clear_later (&self->tree, ps_diff_tree_unref);
  ps_clear_later (&self->diff, ps_diff_unref);

  G_OBJECT_CLASS (ps_compare_flame_parent_class)->dispose (object);
}

static void
ps_compare_flame_class_init (PsCompareFlameClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_compare_flame_dispose;
  widget_class->grab_focus = ps_compare_flame_grab_focus;
  PS_PAGE_CLASS (klass)->update = ps_compare_flame_update;
  gtk_widget_class_install_action (widget_class, "flame.zoom-reset", NULL, activate_zoom_reset);

  g_type_ensure (PS_TYPE_FLAME_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/compare/ps-compare-flame.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCompareFlame, view);
  gtk_widget_class_bind_template_child (widget_class, PsCompareFlame, status);
  gtk_widget_class_bind_template_child (widget_class, PsCompareFlame, legend);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_frame_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_frame_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_menu_wanted);
}

static void
ps_compare_flame_init (PsCompareFlame *self)
{
  static const PsFlameViewFuncs funcs = { describe_node, get_tooltip };

  gtk_widget_init_template (GTK_WIDGET (self));
  ps_scroller_keep_scrollbar (GTK_SCROLLED_WINDOW (gtk_widget_get_parent (GTK_WIDGET (self->view))),
                              GTK_ORIENTATION_VERTICAL);
  ps_flame_view_setup (self->view, &funcs, self);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_legend), self);
  update_legend (self);
  on_view_changed (self);
}

void
ps_compare_flame_show (PsCompareFlame *self, PsDiff *diff, PsSide widths)
{
  if (diff == self->diff && widths == self->widths)
    return;

  self->widths = widths;
  ps_release_later (self->diff, (GDestroyNotify) ps_diff_unref);
  self->diff = diff != NULL ? ps_diff_ref (diff) : NULL;

  if (diff == NULL)
    {
      ps_page_cancel (PS_PAGE (self));
      ps_flame_view_set_layout (self->view, NULL, PS_FLAME_ORDER_NAME, FALSE);
      ps_clear_later (&self->tree, ps_diff_tree_unref);
    }
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}
