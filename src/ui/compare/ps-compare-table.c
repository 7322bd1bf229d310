#include "config.h"

#include "ps-compare-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-cost-output.h"

struct _PsCompareTable
{
  PsPage parent_instance;

  PsTableView *table;
  PsDiff *diff;         /* that is wanted */
  PsCompareShape shape; /* the same */
  PsCompareRows *rows;  /* that are shown */
  gboolean arranged;    /* the user has opened or closed nodes, which new results should keep */
  guint32 function;     /* the session's, as last seen here */
};

/* It goes to the worker as a request, and comes back with its rows. */
typedef struct
{
  PsDiff *diff;
  PsCompareShape shape;
  PsDiffTree *old_tree; /* which these nodes are of */
  GPtrArray *expanded;  /* NULL to open the tree afresh */
  PsDiffNode *selected; /* of the new tree, on the way back */
  PsCompareRows *rows;
} Work;

G_DEFINE_FINAL_TYPE (PsCompareTable, ps_compare_table, PS_TYPE_PAGE)

static void
work_free (gpointer data)
{
  Work *work = data;

  ps_clear_later (&work->diff, ps_diff_unref);
  ps_clear_later (&work->old_tree, ps_diff_tree_unref);
  ps_clear_later (&work->rows, ps_compare_rows_free);
  g_clear_pointer (&work->expanded, g_ptr_array_unref);
  g_free (work);
}

static const PsCompareRow *
get_row (PsCompareTable *self, guint position)
{
  return self->rows != NULL && position < self->rows->rows->len
             ? &g_array_index (self->rows->rows, PsCompareRow, position)
             : NULL;
}

static PsDiffNode *
get_selected_node (PsCompareTable *self)
{
  const PsCompareRow *row = get_row (self, ps_table_view_get_selected (self->table));

  return row != NULL ? row->node : NULL;
}

/* What a row is in the open recording, which may lack it. */
static guint32
get_row_function (gpointer item, guint position, gpointer data)
{
  PsCompareTable *self = data;
  const PsCompareRow *row = get_row (self, position);

  if (row == NULL)
    return PS_NONE;
  return ps_diff_find_in_profile (self->rows->diff,
                                  ps_session_get_profile (ps_page_get_session (data)),
                                  row->function - self->rows->diff->functions);
}

/* The row of the function that the user chose. The hottest one is no place to start here. */
static guint
find_chosen (PsCompareTable *self)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));

  if (self->rows == NULL || !ps_session_is_function_chosen (session))
    return PS_NONE;
  return ps_compare_rows_find_function (
      self->rows,
      ps_diff_find_function (self->rows->diff, ps_session_get_profile (session), self->function));
}

static gpointer
run_work (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *request = input;
  Work *work = g_new0 (Work, 1);
  PsCompareRows *rows = work->rows = ps_compare_rows_new (request->diff, &request->shape);
  const PsDiff *old;

  if (request->expanded == NULL)
    return work;

  old = ps_diff_tree_get_diff (request->old_tree);
  g_hash_table_remove_all (rows->expanded);
  for (guint i = 0; i < request->expanded->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      PsDiffNode *node = ps_diff_tree_find_like (rows->tree, old, request->expanded->pdata[i]);

      if (node != NULL)
        g_hash_table_add (rows->expanded, node);
    }

  if (request->selected != NULL)
    work->selected = ps_diff_tree_find_like (rows->tree, old, request->selected);
  ps_compare_rows_lay_out (rows);
  return work;
}

static void
apply_work (gpointer owner, gpointer result, const GError *error)
{
  PsCompareTable *self = owner;
  Work *work = result;
  PsCompareRows *old = self->rows, *rows = work->rows;
  guint position = ps_compare_rows_find_node (rows, work->selected);

  self->rows = rows;
  work->rows = old;
  ps_table_view_set_n_rows (self->table, rows->rows->len);

  if (position == PS_NONE)
    position = find_chosen (self);
  if (position == PS_NONE && rows->changes != NULL && rows->changes->len > 0)
    position = ps_compare_rows_find_node (rows, rows->changes->pdata[0]);
  ps_table_view_select (self->table, position != PS_NONE ? position : 0);

  /* Who sorts a list, or starts a comparison, wants to see what comes first. */
  if (rows->tree == NULL && (old == NULL || old->shape.sort_column != rows->shape.sort_column ||
                             old->shape.descending != rows->shape.descending))
    ps_table_view_scroll_to (self->table, 0);
  work_free (work);
}

static void
start_work (PsCompareTable *self)
{
  static const PsJob job = { run_work, apply_work, work_free, work_free };
  const PsCompareRows *old = self->rows;
  Work *work = g_new0 (Work, 1);

  work->diff = ps_diff_ref (self->diff);
  work->shape = self->shape;
  work->shape.sort_column = ps_table_view_get_sort (self->table, &work->shape.descending);

  self->arranged &= old != NULL && old->shape.direction == self->shape.direction;
  if (old != NULL && self->arranged)
    {
      work->old_tree = ps_diff_tree_ref (old->tree);
      work->selected = get_selected_node (self);
      work->expanded = g_ptr_array_new ();
      for (guint i = 0; i < old->rows->len; i++)
        if (g_hash_table_contains (old->expanded, get_row (self, i)->node))
          g_ptr_array_add (work->expanded, get_row (self, i)->node);
    }

  ps_page_compute (PS_PAGE (self), &job, work);
}

static void
ps_compare_table_update (PsPage *page, PsChange changes)
{
  PsCompareTable *self = PS_COMPARE_TABLE (page);
  guint32 function = ps_session_get_function (ps_page_get_session (page));
  gboolean moved = function != self->function;

  self->function = function;
  if ((changes & PS_CHANGE_SELECTION) && self->diff != NULL)
    start_work (self);
  else if (moved && find_chosen (self) != PS_NONE)
    ps_table_view_select (self->table, find_chosen (self));
}

static void
fill_verdict (const PsCompareRow *row, PsCell *cell)
{
  if (row->node == NULL || ps_diff_node_delta (row->node) != row->self)
    return;

  g_free (cell->text);
  cell->text =
      g_strdup (row->self->verdict == PS_VERDICT_MORE ? C_ ("change in self cost", "▲ Self")
                                                      : C_ ("change in self cost", "▼ Self"));
  cell->dim = FALSE;
}

static void
fill_exact (const PsDiff *diff, const PsDelta *delta, PsDiffField field, PsCell *cell)
{
  const double values[] = {
    [PS_DIFF_FIELD_BEFORE] = delta->cost[PS_BEFORE],
    [PS_DIFF_FIELD_AFTER] = delta->cost[PS_AFTER],
    [PS_DIFF_FIELD_CHANGE] = ps_delta_change (delta),
    [PS_DIFF_FIELD_MARGIN] = delta->margin,
  };
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  cell->unit = diff->options.shares ? "%" : ps_unit_to_string (diff->unit);
  cell->exact = g_strdup (g_ascii_formatd (number, sizeof number, "%.15g",
                                           values[field] * (diff->options.shares ? 100 : 1)));
}

static void
fill_cell (gpointer item, guint position, guint column, PsCell *cell, gpointer data)
{
  static const GdkRGBA tints[] = {
    [PS_VERDICT_NOISE] = { 0.5f, 0.5f, 0.5f, 0.6f },
    [PS_VERDICT_UNCONFIRMED] = { 0.9f, 0.65f, 0.04f, 1.3f },
    [PS_VERDICT_MORE] = { 0.95f, 0.2f, 0.16f, 1.3f },
    [PS_VERDICT_LESS] = { 0.2f, 0.52f, 0.9f, 1.3f },
  };
  const PsCompareRows *rows = PS_COMPARE_TABLE (data)->rows;
  const PsCompareRow *row = get_row (data, position);
  const PsDelta *delta;

  if (row == NULL)
    return;

  delta = ps_compare_rows_get_delta (rows, row);
  if (cell->wants_tooltip)
    cell->tooltip = ps_compare_describe (rows->diff, row->function, row->self, row->total);

  if (column < PS_N_DIFF_FIELDS)
    {
      cell->text = ps_diff_format_field (rows->diff, delta, column);
      cell->dim = column == PS_DIFF_FIELD_MARGIN ||
                  (delta->verdict == PS_VERDICT_NOISE && column > PS_DIFF_FIELD_AFTER);
      cell->share =
          rows->largest_change > 0 ? fabs (ps_delta_change (delta)) / rows->largest_change : 0;
      cell->tint = tints[delta->verdict];
      if (cell->for_export && column <= PS_DIFF_FIELD_MARGIN)
        fill_exact (rows->diff, delta, column, cell);
      if (column == PS_DIFF_FIELD_VERDICT)
        fill_verdict (row, cell);
    }
  else if (column == PS_COMPARE_COLUMN_BINARY)
    {
      cell->text = g_strdup (row->function->dso);
      cell->dim = TRUE;
    }
  else
    {
      cell->text =
          g_strdup (row->function->overloaded ? row->function->signature : row->function->name);
      cell->inlined = row->node != NULL ? row->node->inlined : row->function->inlined;
      cell->depth = row->node != NULL ? row->node->depth - 1 : 0;
      cell->expandable = row->node != NULL && row->node->has_children;
      cell->expanded = cell->expandable && g_hash_table_contains (rows->expanded, row->node);
    }
}

static void
on_row_selected (PsCompareTable *self, guint position)
{
  guint32 function = get_row_function (NULL, position, self);

  if (function == PS_NONE)
    return;

  self->function = function;
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
}

static void
go_to_node (PsCompareTable *self, PsDiffNode *node)
{
  guint position;

  self->arranged = TRUE;
  ps_compare_rows_reveal (self->rows, node);
  ps_compare_rows_lay_out (self->rows);
  position = ps_compare_rows_find_node (self->rows, node);
  ps_table_view_set_n_rows (self->table, self->rows->rows->len);
  ps_table_view_select (self->table, position);
  on_row_selected (self, position);
}

static void
on_row_toggled (PsCompareTable *self, guint position)
{
  PsDiffNode *node = get_row (self, position)->node;

  if (node->has_children && !g_hash_table_remove (self->rows->expanded, node))
    g_hash_table_add (self->rows->expanded, node);
  go_to_node (self, node);
}

static void
on_row_activated (PsCompareTable *self, guint position)
{
  if (self->shape.is_tree)
    on_row_toggled (self, position);
  else if (get_row_function (NULL, position, self) != PS_NONE)
    {
      on_row_selected (self, position);
      gtk_widget_activate_action (GTK_WIDGET (self), "win.page", "s", "source");
    }
}

static void
activate_command (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsCompareTable *self = PS_COMPARE_TABLE (widget);
  guint position = ps_table_view_get_selected (self->table), index;
  PsDiffNode *node = get_selected_node (self);
  gboolean expand = g_str_equal (action, "tree.expand");
  GPtrArray *changes;

  if (node == NULL)
    return;

  changes = self->rows->changes;
  if (g_str_equal (action, "tree.next-change"))
    {
      index = g_ptr_array_find (changes, node, &index) ? index + 1 : 0;
      if (changes->len > 0)
        go_to_node (self, changes->pdata[index % changes->len]);
    }
  else if (node->has_children && expand != g_hash_table_contains (self->rows->expanded, node))
    on_row_toggled (self, position);
  else if (expand && node->has_children)
    go_to_node (self, get_row (self, position + 1)->node);
  else if (!expand && node->depth > 1)
    go_to_node (self, node->parent);
}

static void
add_keys (PsCompareTable *self)
{
  gboolean rtl = gtk_widget_get_default_direction () == GTK_TEXT_DIR_RTL;
  const char *const keys[][2] = {
    { rtl ? "Left" : "Right", "tree.expand" },
    { rtl ? "Right" : "Left", "tree.collapse" },
    { "plus|KP_Add", "tree.expand" },
    { "minus|KP_Subtract", "tree.collapse" },
    { "n", "tree.next-change" },
  };
  GtkEventController *controller = gtk_shortcut_controller_new ();

  /* The list would take the arrows for moving the focus. */
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i][0]),
                          gtk_named_action_new (keys[i][1])));
  ps_table_view_add_key_controller (self->table, controller);
}

static void
on_sort_changed (PsPage *page)
{
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

static void
add_field (
    PsCompareTable *self, PsDiffField field, PsColumnKind kind, guint width, PsColumnFlags flags)
{
  ps_table_view_add_column (self->table, field, ps_diff_field_get_title (field), kind, width,
                            flags);
}

static void
add_columns (PsCompareTable *self)
{
  gboolean is_tree = self->shape.is_tree;
  PsColumnFlags spare = is_tree ? PS_COLUMN_OPTIONAL : 0;

  add_field (self, PS_DIFF_FIELD_BEFORE, PS_COLUMN_NUMBER, 8, PS_COLUMN_SORTS);
  add_field (self, PS_DIFF_FIELD_AFTER, PS_COLUMN_NUMBER, 8, PS_COLUMN_SORTS);
  add_field (self, PS_DIFF_FIELD_CHANGE, PS_COLUMN_COST, 11, PS_COLUMN_SORTS);
  add_field (self, PS_DIFF_FIELD_MARGIN, PS_COLUMN_NUMBER, 9, spare);
  add_field (self, PS_DIFF_FIELD_RELATIVE, PS_COLUMN_NUMBER, 9, PS_COLUMN_SORTS);
  add_field (self, PS_DIFF_FIELD_VERDICT, PS_COLUMN_TEXT, 13, PS_COLUMN_SORTS);
  ps_table_view_add_column (self->table, PS_COMPARE_COLUMN_FUNCTION, _ ("Function"),
                            is_tree ? PS_COLUMN_TREE : PS_COLUMN_FUNCTION, is_tree ? 32 : 22,
                            PS_COLUMN_SORTS | PS_COLUMN_EXPANDS);
  ps_table_view_add_column (self->table, PS_COMPARE_COLUMN_BINARY, _ ("Binary"), PS_COLUMN_TEXT, 15,
                            PS_COLUMN_SORTS | PS_COLUMN_OPTIONAL);
  ps_table_view_set_sort (self->table, is_tree ? PS_DIFF_FIELD_AFTER : PS_DIFF_FIELD_VERDICT,
                          is_tree);
}

static void
ps_compare_table_finalize (GObject *object)
{
  PsCompareTable *self = PS_COMPARE_TABLE (object);

  ps_clear_later (&self->rows, ps_compare_rows_free);
  ps_clear_later (&self->diff, ps_diff_unref);

  G_OBJECT_CLASS (ps_compare_table_parent_class)->finalize (object);
}

static void
ps_compare_table_class_init (PsCompareTableClass *klass)
{
  static const char *const commands[] = { "tree.expand", "tree.collapse", "tree.next-change" };

  G_OBJECT_CLASS (klass)->finalize = ps_compare_table_finalize;
  PS_PAGE_CLASS (klass)->update = ps_compare_table_update;
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), commands[i], NULL, activate_command);
}

static void
ps_compare_table_init (PsCompareTable *self)
{
  self->function = PS_NONE;
  self->table = PS_TABLE_VIEW (ps_table_view_new ());
  ps_page_set_child (PS_PAGE (self), GTK_WIDGET (self->table));
  ps_page_set_table (PS_PAGE (self), self->table);

  g_signal_connect_swapped (self->table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (self->table, "row-toggled", G_CALLBACK (on_row_toggled), self);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect_swapped (self->table, "sort-changed", G_CALLBACK (on_sort_changed), self);
}

PsCompareTable *
ps_compare_table_new (PsSession *session, gboolean is_tree)
{
  PsCompareTable *self = PS_COMPARE_TABLE (ps_page_new (PS_TYPE_COMPARE_TABLE, session));

  self->shape.is_tree = is_tree;
  ps_table_view_setup (self->table, is_tree ? _ ("Compared Call Graph") : _ ("Compared Functions"),
                       fill_cell, self);
  ps_table_view_set_function_func (self->table, get_row_function, NULL);
  add_columns (self);
  if (is_tree)
    add_keys (self);
  return self;
}

void
ps_compare_table_show (PsCompareTable *self,
                       PsDiff *diff,
                       gboolean total,
                       PsTreeDirection direction)
{
  if (diff == self->diff &&
      (self->shape.is_tree ? direction == self->shape.direction : total == self->shape.total))
    return;

  self->shape.total = total;
  self->shape.direction = direction;
  ps_release_later (self->diff, (GDestroyNotify) ps_diff_unref);
  self->diff = diff != NULL ? ps_diff_ref (diff) : NULL;

  if (diff == NULL)
    {
      ps_page_cancel (PS_PAGE (self));
      ps_table_view_set_n_rows (self->table, 0);
      ps_clear_later (&self->rows, ps_compare_rows_free);
    }
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}
