#include "config.h"

#include "ps-flame-page.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-flame-text.h"
#include "ps-flame-view.h"
#include "ps-legend.h"
#include "ps-scrollbars.h"

/* A frame with less of the width is under a pixel in many windows. */
#define NARROW_SHARE 0.001

typedef struct
{
  PsTreeDirection direction;
  PsTreeGrouping grouping;
  PsFlameOrder order;
  PsFlameWidths widths;
} Shape;

struct _PsFlamePage
{
  PsPage parent_instance;

  GtkWidget *toolbar;
  PsFlameView *view;
  GtkEditable *entry;
  GtkLabel *matched, *status;
  GtkBox *legend;
  GMenuModel *frame_menu;

  GSimpleActionGroup *actions;
  PsComparison *comparison; /* NULL when it shows the selection */
  Shape shape;
  guint32 function;                   /* the session's */
  PsFlameKey keys[PS_FLAME_MAX_KEYS]; /* that the legend shows */
  guint n_keys;
  PsWorker *searcher;
  PsFlameSearch *search;
};

G_DEFINE_FINAL_TYPE (PsFlamePage, ps_flame_page, PS_TYPE_PAGE)

static const char *const groupings[] = { "none", "process", "thread", "comm", NULL };

static PsEmphasis
get_emphasis (const PsTreeNode *node, gpointer page)
{
  PsFlamePage *self = page;
  guint32 function = node->function;
  PsEmphasis emphasis = 0;

  if (function == PS_NONE || self->comparison != NULL)
    return 0;

  if (self->search != NULL)
    emphasis = self->search->functions[function] ? PS_EMPHASIS_MATCH : PS_EMPHASIS_FADED;
  return function == self->function ? emphasis | PS_EMPHASIS_SELECTED : emphasis;
}

static void
update_legend (PsFlamePage *self)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  PsFlameKey keys[PS_FLAME_MAX_KEYS];
  guint n = layout != NULL ? ps_flame_layout_list_keys (layout, layout->n_rows, NARROW_SHARE,
                                                        ps_style_is_dark (), keys)
                           : 0;
  gboolean same = n == self->n_keys;

  for (guint i = 0; same && i < n; i++)
    same = keys[i].label == self->keys[i].label && keys[i].color.red == self->keys[i].color.red;
  if (same)
    return;

  ps_legend_clear (self->legend);
  for (self->n_keys = 0; self->n_keys < n; self->n_keys++)
    {
      const PsFlameKey *key = &keys[self->n_keys];
      GdkRGBA color = ps_color_to_rgba (key->color);

      self->keys[self->n_keys] = *key;
      ps_legend_add (self->legend, key->italic ? PS_SWATCH_INLINED : PS_SWATCH_FILL, &color,
                     key->label);
    }
}

static void
set_enabled (PsFlamePage *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name)), enabled);
}

static void
on_view_changed (PsFlamePage *self)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  PsTreeNode *node = ps_flame_view_get_hovered (self->view);
  g_autofree char *text = NULL;

  if (node == NULL)
    node = ps_flame_view_get_cursor (self->view);
  if (node != NULL)
    text = ps_flame_format_summary (ps_flame_view_get_tree (self->view), node);

  gtk_label_set_text (self->status, text != NULL ? text : "");
  set_enabled (self, "zoom-back", ps_flame_view_can_zoom_back (self->view));
  set_enabled (self, "zoom-reset", layout != NULL && layout->zoom > 0);
  update_legend (self);
}

/* In the open recording, which may lack a function of a comparison. */
static guint32
get_cursor_function (PsFlamePage *self)
{
  const PsTreeNode *node = ps_flame_view_get_cursor (self->view);

  return node != NULL ? ps_tree_find_in_profile (
                            ps_flame_view_get_tree (self->view), node,
                            ps_session_get_profile (ps_page_get_session (PS_PAGE (self))))
                      : PS_NONE;
}

static void
on_frame_chosen (PsFlamePage *self)
{
  guint32 function = get_cursor_function (self);

  if (function != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
}

static void
on_frame_activated (PsFlamePage *self)
{
  on_frame_chosen (self);
  if (get_cursor_function (self) != PS_NONE)
    ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "source");
}

static void
on_menu_wanted (PsFlamePage *self, double x, double y)
{
  guint32 function = get_cursor_function (self);

  if (function != PS_NONE)
    ps_function_menu_popup (GTK_WIDGET (self->view), function, self->frame_menu, x, y);
  else
    ps_popup_menu (GTK_WIDGET (self->view), self->frame_menu, x, y);
}

/* Puts the cursor on the selected function, where it is widest. */
static void
follow_function (PsFlamePage *self)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  PsTreeNode *best = NULL;

  if (layout == NULL || self->comparison != NULL || get_cursor_function (self) == self->function)
    return;

  for (guint32 i = 0; i < layout->n_boxes; i++)
    {
      PsTreeNode *node = layout->boxes[i].node;

      if (node != NULL && node->function == self->function &&
          (best == NULL || node->total.samples > best->total.samples))
        best = node;
    }

  ps_flame_view_set_cursor (self->view, best,
                            ps_session_is_function_chosen (ps_page_get_session (PS_PAGE (self))));
}

typedef struct
{
  PsFlameSearch *search;
  char *summary;
} Found;

static void
found_free (gpointer data)
{
  Found *found = data;

  g_clear_pointer (&found->search, ps_flame_search_free);
  g_free (found->summary);
  g_free (found);
}

static gpointer
run_search (PsSelection *selection, gpointer text, GCancellable *cancellable, GError **error)
{
  Found *found = g_new0 (Found, 1);
  g_autofree char *amount = NULL;

  found->search = ps_flame_search_new (selection, text);
  amount = ps_flame_format_amount (selection, found->search->cost);
  found->summary = found->search->cost.samples > 0 ? g_strdup_printf (_ ("Matched: %s"), amount)
                                                   : g_strdup (_ ("No matches"));
  return found;
}

static void
show_search (PsFlamePage *self, PsFlameSearch *search, const char *summary)
{
  g_clear_pointer (&self->search, ps_flame_search_free);
  self->search = search;
  gtk_label_set_text (self->matched, summary);
  ps_flame_view_refresh (self->view);
}

static void
apply_search (gpointer owner, gpointer result, const GError *error)
{
  Found *found = result;

  show_search (owner, g_steal_pointer (&found->search), found->summary);
  found_free (found);
}

static void
start_search (PsFlamePage *self)
{
  static const PsJob job = { run_search, apply_search, g_free, found_free };
  const char *text = gtk_editable_get_text (self->entry);
  PsTree *tree = ps_flame_view_get_tree (self->view);

  if (*text != '\0' && tree != NULL)
    ps_worker_submit (self->searcher, &job, ps_tree_get_selection (tree), g_strdup (text));
  else
    {
      ps_worker_cancel (self->searcher);
      show_search (self, NULL, "");
    }
}

static void
on_next_match (PsFlamePage *self)
{
  ps_flame_view_go_to_match (self->view, TRUE);
}

static void
on_previous_match (PsFlamePage *self)
{
  ps_flame_view_go_to_match (self->view, FALSE);
}

static void
on_stop_search (PsFlamePage *self)
{
  gtk_editable_set_text (self->entry, "");
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

/* The input has the graph from before, and the result the new one with the same place in it. */
typedef struct
{
  Shape shape;
  PsDiff *diff;
  PsTreeNode *zoom, *cursor;
  PsFlameLayout *layout;
} Graph;

static void
graph_free (gpointer data)
{
  Graph *graph = data;

  ps_clear_later (&graph->diff, ps_diff_unref);
  ps_clear_later (&graph->layout, ps_flame_layout_unref);
  g_free (graph);
}

/* The drawn frame whose own cost changed most, or NULL. */
static PsTreeNode *
find_largest_change (const PsFlameLayout *layout)
{
  PsTreeNode *best = NULL;

  for (const PsFlameBox *box = layout->boxes; box < layout->boxes + layout->n_boxes; box++)
    if (box->node != NULL && ps_diff_node (box->node)->self.verdict != PS_VERDICT_NOISE &&
        (best == NULL ||
         ps_delta_compare (&ps_diff_node (box->node)->self, &ps_diff_node (best)->self) < 0))
      best = box->node;
  return best;
}

static gpointer
run_graph (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Graph *before = input;
  const Shape *shape = &before->shape;
  g_autoptr (PsTree) tree = before->diff != NULL
                                ? ps_diff_tree_new (before->diff, shape->direction)
                                : ps_tree_new (selection, shape->direction, shape->grouping);
  g_autoptr (PsFlameSource) source = ps_flame_source_new (tree, shape->widths);
  Graph *graph = g_new0 (Graph, 1);

  graph->shape = *shape;
  for (const PsTreeNode *node = before->zoom; node != NULL && graph->zoom == NULL;
       node = node->parent)
    graph->zoom = ps_tree_find_like (tree, node);
  if (before->cursor != NULL)
    graph->cursor = ps_tree_find_like (tree, before->cursor);

  graph->layout = ps_flame_layout_new (source, graph->zoom, PS_FLAME_VIEW_RESOLUTION, shape->order);
  if (before->diff != NULL && graph->cursor == NULL)
    graph->cursor = find_largest_change (graph->layout);
  return graph;
}

static void
apply_graph (gpointer owner, gpointer result, const GError *error)
{
  PsFlamePage *self = owner;
  Graph *graph = result;
  gboolean is_first = ps_flame_view_get_layout (self->view) == NULL;

  if (self->comparison == NULL)
    ps_page_check_samples (
        owner, ps_tree_get_selection (ps_flame_source_get_tree (graph->layout->source)));
  else if (graph->layout->boxes[0].frame.value > 0)
    ps_page_show_content (owner);
  else
    ps_page_show_empty (owner, "edit-find-symbolic", _ ("Nothing on This Side"),
                        _ ("Take the widths from the other side."));

  ps_flame_view_set_layout (self->view, graph->layout, graph->shape.order,
                            graph->shape.direction == PS_TREE_BOTTOM_UP);
  ps_flame_view_set_cursor (self->view, graph->cursor, is_first && self->comparison != NULL);
  follow_function (self);
  start_search (self);
  graph_free (graph);
}

static void
ps_flame_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_graph, apply_graph, graph_free, graph_free };
  PsFlamePage *self = PS_FLAME_PAGE (page);
  PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  PsTree *tree = ps_flame_view_get_tree (self->view);
  PsDiff *diff = self->comparison != NULL ? ps_comparison_get_diff (self->comparison) : NULL;
  Graph *before;

  self->function = ps_session_get_function (ps_page_get_session (page));
  if (!(changes & PS_CHANGE_SELECTION) || (self->comparison != NULL && diff == NULL))
    {
      follow_function (self);
      ps_flame_view_refresh (self->view);
      return;
    }

  before = g_new0 (Graph, 1);
  before->shape = self->shape;
  before->diff = diff != NULL ? ps_diff_ref (diff) : NULL;
  if (tree != NULL && (diff != NULL || (self->shape.direction == ps_tree_get_direction (tree) &&
                                        self->shape.grouping == ps_tree_get_grouping (tree))))
    {
      before->layout = ps_flame_layout_ref (layout);
      before->zoom = layout->boxes[layout->zoom].node;
      before->cursor = ps_flame_view_get_cursor (self->view);
    }

  ps_page_compute (page, &job, before);
}

static void
ps_flame_page_reset (PsPage *page)
{
  PsFlamePage *self = PS_FLAME_PAGE (page);

  ps_flame_view_set_layout (self->view, NULL, self->shape.order, FALSE);
  start_search (self);
}

static void
on_comparison_changed (PsFlamePage *self)
{
  self->shape.widths = ps_comparison_get_choices (self->comparison)->widths == PS_BEFORE
                           ? PS_FLAME_BY_BEFORE
                           : PS_FLAME_BY_AFTER;
  if (ps_comparison_get_diff (self->comparison) == NULL)
    {
      ps_page_cancel (PS_PAGE (self));
      ps_flame_page_reset (PS_PAGE (self));
    }
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
ps_flame_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsFlamePage *self = PS_FLAME_PAGE (page);

  g_ptr_array_add (arguments, g_strdup ("tree"));
  if (self->shape.direction == PS_TREE_BOTTOM_UP)
    g_ptr_array_add (arguments, g_strdup ("--bottom-up"));
  if (self->shape.grouping != PS_TREE_UNGROUPED)
    g_ptr_array_add (arguments, g_strconcat ("--group-by=", groupings[self->shape.grouping], NULL));
}

static void
change_shape (GSimpleAction *action, GVariant *state, gpointer data)
{
  PsFlamePage *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  const char *value = g_variant_get_string (state, NULL);

  if (g_str_equal (name, "direction"))
    self->shape.direction = g_str_equal (value, "inverted") ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN;
  else if (g_str_equal (name, "order"))
    self->shape.order = g_str_equal (value, "name") ? PS_FLAME_ORDER_NAME : PS_FLAME_ORDER_SOURCE;
  else
    for (guint i = 0; groupings[i] != NULL; i++)
      if (g_str_equal (value, groupings[i]))
        self->shape.grouping = i;

  g_simple_action_set_state (action, state);
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
zoom_in (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsFlameView *view = PS_FLAME_PAGE (data)->view;

  ps_flame_view_zoom_to (view, ps_flame_view_get_cursor (view));
}

static void
zoom_back (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_flame_view_zoom_back (PS_FLAME_PAGE (data)->view);
}

static void
zoom_reset (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_flame_view_zoom_to (PS_FLAME_PAGE (data)->view, NULL);
}

static void
focus_search (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  gtk_widget_grab_focus (GTK_WIDGET (PS_FLAME_PAGE (data)->entry));
}

static gboolean
ps_flame_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_FLAME_PAGE (widget)->view));
}

static void
ps_flame_page_dispose (GObject *object)
{
  PsFlamePage *self = PS_FLAME_PAGE (object);

  if (self->searcher != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->view, self);
      g_signal_handlers_disconnect_by_data (self->entry, self);
      g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
      ps_flame_view_set_layout (self->view, NULL, self->shape.order, FALSE);
      gtk_widget_insert_action_group (GTK_WIDGET (self), "flame", NULL);
    }

  g_clear_pointer (&self->searcher, ps_worker_free);
  g_clear_pointer (&self->search, ps_flame_search_free);
  g_clear_object (&self->comparison);
  g_clear_object (&self->actions);

  G_OBJECT_CLASS (ps_flame_page_parent_class)->dispose (object);
}

static void
ps_flame_page_class_init (PsFlamePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_flame_page_dispose;
  widget_class->grab_focus = ps_flame_page_grab_focus;
  page_class->reset = ps_flame_page_reset;
  page_class->update = ps_flame_page_update;
  page_class->add_command = ps_flame_page_add_command;

  g_type_ensure (PS_TYPE_FLAME_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/flame/ps-flame-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, toolbar);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, view);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, entry);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, matched);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, status);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, legend);
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, frame_menu);
  gtk_widget_class_bind_template_callback (widget_class, start_search);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_frame_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_frame_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_menu_wanted);

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "flame.search", NULL);
}

static void
ps_flame_page_init (PsFlamePage *self)
{
  static const GActionEntry entries[] = {
    { "direction", NULL, "s", "'top-down'", change_shape },
    { "order", NULL, "s", "'cost'", change_shape },
    { "group", NULL, "s", "'none'", change_shape },
    { "zoom-in", zoom_in },
    { "zoom-back", zoom_back },
    { "zoom-reset", zoom_reset },
    { "search", focus_search },
  };

  self->function = PS_NONE;
  self->searcher = ps_worker_new (self);
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "flame", G_ACTION_GROUP (self->actions));

  gtk_widget_init_template (GTK_WIDGET (self));
  ps_scroller_keep_scrollbar (GTK_SCROLLED_WINDOW (gtk_widget_get_parent (GTK_WIDGET (self->view))),
                              GTK_ORIENTATION_VERTICAL);
  ps_flame_view_setup (self->view, get_emphasis, self);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_legend), self);
  on_view_changed (self);
}

PsPage *
ps_flame_page_new_comparing (PsSession *session, PsComparison *comparison)
{
  PsFlamePage *self = PS_FLAME_PAGE (ps_page_new (PS_TYPE_FLAME_PAGE, session));

  /* By name, frames keep their order when the widths go from one side to the other. */
  self->shape.order = PS_FLAME_ORDER_NAME;
  self->comparison = g_object_ref (comparison);
  gtk_widget_set_visible (self->toolbar, FALSE);
  set_enabled (self, "search", FALSE);

  g_signal_connect_object (comparison, "notify::diff", G_CALLBACK (on_comparison_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (comparison, "notify::widths", G_CALLBACK (on_comparison_changed), self,
                           G_CONNECT_SWAPPED);
  on_comparison_changed (self);
  return PS_PAGE (self);
}

static void
on_startup (PsApplication *application)
{
  const char *group = _ ("Flame Graph");

  ps_application_add_shortcut (application, group, _ ("Move between frames"), "Left Right Up Down",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Follow the heaviest path"), "End", NULL);
  ps_application_add_shortcut (application, group, _ ("Zoom to the frame"), "Return", NULL);
  ps_application_add_shortcut (application, group, _ ("Previous zoom"), "BackSpace", NULL);
  ps_application_add_shortcut (application, group, _ ("Show the whole graph"), "Escape", NULL);
  ps_application_add_shortcut (application, group, _ ("Highlight functions"), "slash", NULL);
  ps_application_add_shortcut (application, group, _ ("Show the source"), "<Control>Return", NULL);
}

static void
on_window_added (PsWindow *window)
{
  ps_window_add_page (window, "flame-graph", PS_TYPE_FLAME_PAGE);
}

const PsFeature ps_feature_flame = { on_startup, on_window_added };
