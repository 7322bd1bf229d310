#include "config.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-flame-view.h"
#include "ps-format.h"
#include "ps-legend.h"
#include "ps-scrollbars.h"

#define STATUS_NAME_CHARS 80
#define TOOLTIP_NAME_CHARS 300

#define PS_TYPE_FLAME_PAGE (ps_flame_page_get_type ())
G_DECLARE_FINAL_TYPE (PsFlamePage, ps_flame_page, PS, FLAME_PAGE, PsPage)

typedef struct
{
  PsTreeDirection direction;
  PsTreeGrouping grouping;
  PsFlameOrder order;
} Shape;

struct _PsFlamePage
{
  PsPage parent_instance;

  PsFlameView *view;
  GtkEditable *entry;
  GtkLabel *matched, *status;
  GtkBox *legend;
  GMenuModel *frame_menu;

  GSimpleActionGroup *actions;
  Shape shape;       /* that is wanted */
  Shape tree_shape;  /* that is shown */
  PsTree *tree;      /* of the view's layout */
  guint32 function;  /* the session's */
  guint legend_bits; /* what the legend shows */
  PsWorker *searcher;
  PsFlameSearch *search;
};

G_DEFINE_FINAL_TYPE (PsFlamePage, ps_flame_page, PS_TYPE_PAGE)

static const char *const groupings[] = { "none", "process", "thread", "comm", NULL };

/* The view has the tree's names, and the tree itself may be busy in the view's worker. */
static const char *
get_name (PsFlamePage *self, const PsTreeNode *node)
{
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);

  return layout->boxes[ps_flame_layout_find_node (layout, node)].frame.name;
}

static char *
format_amount (const PsSelection *selection, PsCost cost)
{
  g_autofree char *share = ps_format_share (ps_selection_share (selection, cost));
  g_autofree char *value = ps_format_cost (selection, cost);

  /* Translators: a share and a cost, as in "61.2 % (1.75 s)". */
  return g_strdup_printf (C_ ("share and cost", "%s (%s)"), share, value);
}

static char *
describe_node (gpointer data, gpointer page)
{
  PsFlamePage *self = page;
  const PsTreeNode *node = data;
  const PsSelection *selection = ps_tree_get_selection (self->tree);
  const PsProfile *profile = selection->profile;
  g_autofree char *name = ps_format_short_name (get_name (self, node), STATUS_NAME_CHARS);
  g_autofree char *amount = format_amount (selection, node->total);
  const char *dso;

  if (node->function == PS_NONE || profile->functions[node->function].dso == 0)
    /* Translators: a frame's name and its cost. */
    return g_strdup_printf (C_ ("flame graph", "%s: %s"), name, amount);

  dso = profile->dsos[profile->functions[node->function].dso].name;
  /* Translators: a function, its binary and its cost. */
  return g_strdup_printf (node->inlined ? _ ("%s, inlined in %s: %s") : _ ("%s in %s: %s"), name,
                          dso, amount);
}

static void
append_function_details (GString *text, const PsProfile *profile, const PsTreeNode *node)
{
  const PsFunction *function = &profile->functions[node->function];
  const char *kind = ps_flame_kind_get_label (ps_flame_kind_of_function (profile, node->function));

  if (function->dso == 0)
    return;

  g_string_append_c (text, '\n');
  /* Translators: a binary, and a kind of code such as "Kernel". */
  g_string_append_printf (text, node->inlined ? _ ("Inlined in %s · %s") : _ ("In %s · %s"),
                          profile->dsos[function->dso].name, kind);

  if (function->file != PS_NONE)
    g_string_append_printf (text, "\n%s", profile->files[function->file]);
  if (function->file != PS_NONE && function->line > 0)
    g_string_append_printf (text, ":%u", function->line);
}

static char *
get_tooltip (gpointer data, gpointer page)
{
  PsFlamePage *self = page;
  const PsTreeNode *node = data;
  const PsSelection *selection = ps_tree_get_selection (self->tree);
  const char *name = node->function != PS_NONE
                         ? selection->profile->functions[node->function].signature
                         : get_name (self, node);
  g_autofree char *title = ps_format_short_name (name, TOOLTIP_NAME_CHARS);
  g_autofree char *total = format_amount (selection, node->total);
  g_autofree char *own = format_amount (selection, node->self);
  g_autofree char *samples = ps_format_value (node->total.samples, PS_UNIT_SAMPLES);
  GString *text = g_string_new (title);

  g_string_append_c (text, '\n');
  g_string_append_printf (text, _ ("Total: %s"), total);
  if (selection->unit != PS_UNIT_SAMPLES)
    g_string_append_printf (text, " · %s", samples);

  if (node->self.samples > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Self: %s"), own);
    }

  if (node->function != PS_NONE)
    append_function_details (text, selection->profile, node);
  return g_string_free (text, FALSE);
}

static PsEmphasis
get_emphasis (gpointer data, gpointer page)
{
  PsFlamePage *self = page;
  guint32 function = ((const PsTreeNode *) data)->function;
  PsEmphasis emphasis = 0;

  if (function == PS_NONE)
    return 0;

  if (self->search != NULL)
    emphasis = self->search->functions[function] ? PS_EMPHASIS_MATCH : PS_EMPHASIS_FADED;
  return function == self->function ? emphasis | PS_EMPHASIS_SELECTED : emphasis;
}

static void
update_legend (PsFlamePage *self)
{
  enum
  {
    INLINED = 1 << PS_N_FLAME_KINDS,
    DARK = INLINED << 1,
  };
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  gboolean dark = ps_style_is_dark ();
  guint bits = dark ? DARK : 0;
  GdkRGBA color;

  for (guint32 i = 0; layout != NULL && i < layout->n_boxes; i++)
    bits |= 1u << layout->boxes[i].frame.kind | (layout->boxes[i].frame.inlined ? INLINED : 0);

  if (bits == self->legend_bits)
    return;

  self->legend_bits = bits;
  ps_legend_clear (self->legend);
  for (PsFlameKind kind = 0; kind < PS_FLAME_GROUP; kind++)
    if (bits & 1u << kind)
      {
        color = ps_color_to_rgba (ps_flame_color (kind, NULL, FALSE, dark));
        ps_legend_add (self->legend, PS_SWATCH_FILL, &color, ps_flame_kind_get_label (kind));
      }

  color = ps_color_to_rgba (ps_flame_color (
      bits & 1u << PS_FLAME_OWN ? PS_FLAME_OWN : PS_FLAME_LIBRARY, NULL, TRUE, dark));
  if (bits & INLINED)
    ps_legend_add (self->legend, PS_SWATCH_INLINED, &color, _ ("Inlined"));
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
  gpointer node = ps_flame_view_get_hovered (self->view);
  g_autofree char *text = NULL;

  if (node == NULL)
    node = ps_flame_view_get_cursor (self->view);
  if (node != NULL)
    text = describe_node (node, self);

  gtk_label_set_text (self->status, text != NULL ? text : "");
  set_enabled (self, "zoom-back", ps_flame_view_can_zoom_back (self->view));
  set_enabled (self, "zoom-reset", layout != NULL && layout->zoom > 0);
  update_legend (self);
}

static guint32
get_cursor_function (PsFlamePage *self)
{
  const PsTreeNode *node = ps_flame_view_get_cursor (self->view);

  return node != NULL ? node->function : PS_NONE;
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
  const PsTreeNode *best = NULL;

  if (layout == NULL || get_cursor_function (self) == self->function)
    return;

  for (guint32 i = 0; i < layout->n_boxes; i++)
    {
      const PsTreeNode *node = layout->boxes[i].node;

      if (node->function == self->function &&
          (best == NULL || node->total.samples > best->total.samples))
        best = node;
    }

  ps_flame_view_set_cursor (self->view, (gpointer) best,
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
  amount = format_amount (selection, found->search->cost);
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

  if (*text != '\0' && self->tree != NULL)
    ps_worker_submit (self->searcher, &job, ps_tree_get_selection (self->tree), g_strdup (text));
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
  PsTree *tree;
  PsTreeNode *zoom, *cursor;
  PsFlameLayout *layout;
} Graph;

static void
graph_free (gpointer data)
{
  Graph *graph = data;

  ps_clear_later (&graph->tree, ps_tree_unref);
  g_clear_pointer (&graph->layout, ps_flame_layout_unref);
  g_free (graph);
}

static gpointer
run_graph (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Graph *before = input;
  Graph *graph = g_new0 (Graph, 1);
  g_autoptr (PsFlameSource) source = NULL;

  graph->shape = before->shape;
  graph->tree = ps_tree_new (selection, graph->shape.direction, graph->shape.grouping);

  for (const PsTreeNode *node = before->zoom; node != NULL && graph->zoom == NULL;
       node = node->parent)
    graph->zoom = ps_tree_find_like (graph->tree, node);
  if (before->cursor != NULL)
    graph->cursor = ps_tree_find_like (graph->tree, before->cursor);

  source = ps_flame_source_new_for_tree (graph->tree);
  graph->layout =
      ps_flame_layout_new (source, graph->zoom, PS_FLAME_VIEW_RESOLUTION, graph->shape.order);
  return graph;
}

static void
apply_graph (gpointer owner, gpointer result, const GError *error)
{
  PsFlamePage *self = owner;
  Graph *graph = result;

  ps_clear_later (&self->tree, ps_tree_unref);
  self->tree = g_steal_pointer (&graph->tree);
  self->tree_shape = graph->shape;

  ps_page_check_samples (PS_PAGE (self), ps_tree_get_selection (self->tree));
  ps_flame_view_set_layout (self->view, graph->layout, graph->shape.order,
                            graph->shape.direction == PS_TREE_BOTTOM_UP);
  ps_flame_view_set_cursor (self->view, graph->cursor, FALSE);
  follow_function (self);
  start_search (self);
  graph_free (graph);
}

static void
ps_flame_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_graph, apply_graph, graph_free, graph_free };
  PsFlamePage *self = PS_FLAME_PAGE (page);
  const PsFlameLayout *layout = ps_flame_view_get_layout (self->view);
  Graph *before;

  self->function = ps_session_get_function (ps_page_get_session (page));
  if (!(changes & PS_CHANGE_SELECTION))
    {
      follow_function (self);
      ps_flame_view_refresh (self->view);
      return;
    }

  before = g_new0 (Graph, 1);
  before->shape = self->shape;
  if (layout != NULL && self->shape.direction == self->tree_shape.direction &&
      self->shape.grouping == self->tree_shape.grouping)
    {
      before->tree = ps_tree_ref (self->tree);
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
  ps_clear_later (&self->tree, ps_tree_unref);
  start_search (self);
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
  ps_clear_later (&self->tree, ps_tree_unref);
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
  static const PsFlameViewFuncs funcs = { describe_node, get_tooltip, get_emphasis };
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
  ps_flame_view_setup (self->view, &funcs, self);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_legend), self);
  on_view_changed (self);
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
