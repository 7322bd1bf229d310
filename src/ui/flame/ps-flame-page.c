#include "config.h"

#include "ps-flame-page.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-flame-view.h"

typedef struct
{
  PsTreeDirection direction;
  PsTreeGrouping grouping;
  PsFlameOrder order;
  PsFlameWidths widths;
} Shape;

struct _PsFlamePage
{
  PsFramePage parent_instance;

  PsFlameView *view;
  GtkWidget *tools;

  PsComparison *comparison; /* NULL when it shows the selection */
  Shape shape;
  guint32 function; /* the session's */
};

G_DEFINE_FINAL_TYPE (PsFlamePage, ps_flame_page, PS_TYPE_FRAME_PAGE)

static const char *const groupings[] = { "none", "process", "thread", "comm", NULL };

/* Puts the cursor on the selected function, where it is widest. */
static void
follow_function (PsFlamePage *self)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  PsTreeNode *best = NULL;

  if (layout == NULL || self->comparison != NULL ||
      ps_frame_page_get_cursor_function (PS_FRAME_PAGE (self)) == self->function)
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
  PsTree *tree = ps_flame_source_get_tree (graph->layout->source);
  gboolean is_first = ps_flame_view_get_layout (self->view) == NULL;

  if (self->comparison == NULL)
    ps_page_check_samples (owner, ps_tree_get_selection (tree));
  else if (graph->layout->boxes[0].frame.value > 0)
    ps_page_show_content (owner);
  else
    ps_page_show_empty (owner, "edit-find-symbolic", _ ("Nothing on This Side"),
                        _ ("Take the widths from the other side."));

  ps_flame_view_set_layout (self->view, graph->layout, graph->shape.order,
                            graph->shape.direction == PS_TREE_BOTTOM_UP);
  if (self->comparison != NULL)
    ps_frame_page_search_in_diff (owner, ps_tree_get_diff (tree));
  else
    ps_frame_page_search_in (owner, ps_tree_get_selection (tree));
  ps_flame_view_set_cursor (self->view, graph->cursor, is_first && self->comparison != NULL);
  follow_function (self);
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

  /* The session's function has no number in a comparison, so nothing is marked there. */
  if (self->comparison == NULL)
    PS_PAGE_CLASS (ps_flame_page_parent_class)->update (page, changes);
  self->function = ps_session_get_function (ps_page_get_session (page));
  if (!(changes & PS_CHANGE_SELECTION) || (self->comparison != NULL && diff == NULL))
    {
      follow_function (self);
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
  PS_PAGE_CLASS (ps_flame_page_parent_class)->reset (page);
}

static void
on_comparison_changed (PsFlamePage *self)
{
  static const PsFlameWidths widths[] = {
    [PS_BEFORE] = PS_FLAME_BY_BEFORE,
    [PS_AFTER] = PS_FLAME_BY_AFTER,
    [PS_N_SIDES] = PS_FLAME_BY_BOTH,
  };

  self->shape.widths = widths[ps_comparison_get_choices (self->comparison)->widths];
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
    self->shape.direction = g_str_equal (value, "bottom-up") ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN;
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
ps_flame_page_dispose (GObject *object)
{
  PsFlamePage *self = PS_FLAME_PAGE (object);

  gtk_widget_insert_action_group (GTK_WIDGET (self), "flame", NULL);
  g_clear_object (&self->comparison);

  G_OBJECT_CLASS (ps_flame_page_parent_class)->dispose (object);
}

static void
ps_flame_page_class_init (PsFlamePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_flame_page_dispose;
  page_class->reset = ps_flame_page_reset;
  page_class->update = ps_flame_page_update;
  page_class->add_command = ps_flame_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/flame/ps-flame-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFlamePage, tools);
}

static void
ps_flame_page_init (PsFlamePage *self)
{
  static const GActionEntry entries[] = {
    { "direction", NULL, "s", "'top-down'", change_shape },
    { "order", NULL, "s", "'cost'", change_shape },
    { "group", NULL, "s", "'none'", change_shape },
  };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "flame", G_ACTION_GROUP (actions));
  gtk_widget_init_template (GTK_WIDGET (self));

  self->function = PS_NONE;
  self->view = g_object_new (PS_TYPE_FLAME_VIEW, NULL);
  ps_frame_page_setup (PS_FRAME_PAGE (self), PS_FRAME_VIEW (self->view), self->tools, NULL);
}

PsPage *
ps_flame_page_new_comparing (PsSession *session, PsComparison *comparison)
{
  PsFlamePage *self = PS_FLAME_PAGE (ps_page_new (PS_TYPE_FLAME_PAGE, session));

  /* By name, frames keep their order when the widths go from one side to the other. */
  self->shape.order = PS_FLAME_ORDER_NAME;
  self->comparison = g_object_ref (comparison);
  gtk_widget_set_visible (self->tools, FALSE);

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
  const char *group = _ ("Flame Graph and Stack Chart");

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
