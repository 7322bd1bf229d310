#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-branch-text.h"
#include "ps-format.h"

/* The other columns are PsBranchKeys. */
enum
{
  COLUMN_FROM_PLACE = PS_BRANCH_KEY_SIZE + 1,
  COLUMN_TO_PLACE,
  COLUMN_SHARE,
};

/* In the order of PsBranchGrouping. */
static const char *const grouping_names[] = { "address", "function", "blocks" };

#define PS_TYPE_BRANCHES_PAGE (ps_branches_page_get_type ())
G_DECLARE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS, BRANCHES_PAGE, PsPage)

struct _PsBranchesPage
{
  PsPage parent_instance;

  GtkLabel *absent, *count;
  PsTableView *table;
  GtkWidget *status;

  PsBranchGrouping grouping;
  PsBranchSums *sums;
};

G_DEFINE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS_TYPE_PAGE)

typedef struct
{
  PsBranchGrouping grouping;
  PsBranchKey key;
  gboolean descending;
} Request;

static const PsBranchRow *
get_row (PsBranchesPage *self, guint row)
{
  return &g_array_index (self->sums->rows, PsBranchRow, row);
}

static void
fill_end (const PsBranchSums *sums, guint32 site, gboolean place, PsCell *cell)
{
  const PsProfile *profile = sums->selection->profile;
  const PsLocation *location = ps_profile_site_location (profile, site);
  const PsFrame *frame = ps_branch_sums_get_frame (sums, site);
  const PsFunction *function = &profile->functions[frame->function];
  const char *dso = profile->dsos[location->dso].name;
  gboolean exact = sums->grouping != PS_BRANCHES_BY_FUNCTION;
  gboolean inlines = sums->selection->spec->inlines;

  if (place)
    cell->text = exact ? ps_site_format_place (profile, site, inlines) : g_strdup (dso);
  else
    cell->text = g_strdup (exact ? ps_site_get_name (profile, site, inlines) : function->name);

  cell->dim = place;
  cell->inlined = !place && exact && inlines && location->n_frames > 1;
  if (cell->wants_tooltip && exact)
    cell->tooltip = ps_site_describe (profile, site, frame);
}

static void
fill_cell (gpointer item, guint index, guint column, PsCell *cell, gpointer data)
{
  PsBranchesPage *self = data;
  const PsBranchRow *row;

  if (self->sums == NULL || index >= self->sums->rows->len)
    return;

  row = get_row (self, index);
  if (column == PS_BRANCH_KEY_FROM || column == COLUMN_FROM_PLACE)
    fill_end (self->sums, row->from, column == COLUMN_FROM_PLACE, cell);
  else if (column == PS_BRANCH_KEY_TO || column == COLUMN_TO_PLACE)
    fill_end (self->sums, row->to, column == COLUMN_TO_PLACE, cell);
  else if (column == COLUMN_SHARE)
    {
      cell->share = (double) row->count / self->sums->total.count;
      cell->text = ps_format_share (cell->share);
    }
  else
    {
      cell->text = ps_branch_format_value (self->sums, row, column);
      cell->dim = g_str_equal (cell->text, PS_ABSENT);
      if (cell->dim && cell->wants_tooltip)
        cell->tooltip = g_strdup (_ ("The hardware did not report this"));
    }
}

static guint32
get_function (gpointer item, guint index, gpointer data)
{
  PsBranchesPage *self = data;

  return ps_branch_sums_get_frame (self->sums, get_row (self, index)->from)->function;
}

static void
on_row_selected (PsBranchesPage *self, guint index)
{
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)),
                              get_function (NULL, index, self));
}

static void
on_row_activated (PsBranchesPage *self, guint index)
{
  on_row_selected (self, index);
  ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "source");
}

static void
on_sort_changed (PsBranchesPage *self)
{
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

/* A NULL @title hides it. */
static void
show_column (PsBranchesPage *self, guint id, const char *title)
{
  GtkColumnViewColumn *column = ps_table_view_get_column (self->table, id);

  gtk_column_view_column_set_visible (column, title != NULL);
  if (title != NULL)
    gtk_column_view_column_set_title (column, title);
}

/* A column that would hold only dashes gives way to the sentence that says why. */
static void
show_columns (PsBranchesPage *self)
{
  const PsBranchSums *sums = self->sums;
  gboolean blocks = sums->grouping == PS_BRANCHES_BLOCKS;
  gboolean judged = !blocks && sums->total.n_judged > 0, timed = sums->total.n_timed > 0;
  const char *place = sums->grouping == PS_BRANCHES_BY_FUNCTION ? _ ("Binary") : _ ("At");

  show_column (self, PS_BRANCH_KEY_FROM, blocks ? _ ("Start") : _ ("From"));
  show_column (self, PS_BRANCH_KEY_TO, blocks ? _ ("End") : _ ("To"));
  show_column (self, COLUMN_FROM_PLACE, place);
  show_column (self, COLUMN_TO_PLACE, place);
  show_column (self, PS_BRANCH_KEY_MISPREDICTED, judged ? _ ("Mispredicted") : NULL);
  show_column (self, PS_BRANCH_KEY_RATE, judged ? _ ("Rate") : NULL);
  show_column (self, PS_BRANCH_KEY_CYCLES, timed && blocks ? _ ("Cycles") : NULL);
  show_column (self, PS_BRANCH_KEY_MEAN_CYCLES, timed ? _ ("Mean Cycles") : NULL);
  show_column (self, PS_BRANCH_KEY_SIZE, blocks ? _ ("Bytes") : NULL);
  show_column (self, PS_BRANCH_KEY_TYPE, sums->has_types && !blocks ? _ ("Type") : NULL);
}

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  PsBranchSums *sums = ps_branch_sums_new (selection, request->grouping, cancellable, error);

  if (sums != NULL)
    ps_branch_sums_sort (sums, request->key, request->descending);
  return sums;
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsBranchesPage *self = owner;
  PsBranchSums *sums = result;
  g_autofree char *number = NULL;
  g_autofree char *count = NULL;
  g_autofree char *reason = NULL;
  const char *absent;
  guint n;

  if (sums == NULL)
    return;

  ps_clear_later (&self->sums, ps_branch_sums_free);
  self->sums = sums;
  n = sums->rows->len;
  ps_table_view_set_n_rows (self->table, n);
  ps_table_view_scroll_to (self->table, 0);
  show_columns (self);

  number = ps_format_count (sums->total.count);
  count =
      g_strdup_printf (sums->grouping == PS_BRANCHES_BLOCKS
                           ? ngettext ("%s block run", "%s blocks run", sums->total.count)
                           : ngettext ("%s branch taken", "%s branches taken", sums->total.count),
                       number);
  absent = n > 0 ? ps_branch_describe_absent (sums) : NULL;
  gtk_label_set_text (self->count, n > 0 ? count : "");
  gtk_label_set_text (self->absent, absent != NULL ? absent : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->absent), absent);

  reason = g_markup_escape_text (ps_branch_sums_explain_empty (sums), -1);
  g_object_set (self->status, "visible", n == 0, "description", reason, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->table), n > 0);
}

static Request
get_request (PsBranchesPage *self)
{
  Request request = { self->grouping };
  guint column = ps_table_view_get_sort (self->table, &request.descending);

  if (column == PS_NONE ||
      !gtk_column_view_column_get_visible (ps_table_view_get_column (self->table, column)))
    return (Request){ self->grouping, PS_BRANCH_KEY_COUNT, TRUE };

  request.key = column;
  return request;
}

static void
ps_branches_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, g_free, (GDestroyNotify) ps_branch_sums_free };
  Request request = get_request (PS_BRANCHES_PAGE (page));

  if ((changes & PS_CHANGE_SELECTION) != 0 &&
      ps_page_check_samples (page, ps_session_get_selection (ps_page_get_session (page))))
    ps_page_compute (page, &job, g_memdup2 (&request, sizeof request));
}

static void
ps_branches_page_reset (PsPage *page)
{
  PsBranchesPage *self = PS_BRANCHES_PAGE (page);

  ps_table_view_set_n_rows (self->table, 0);
  ps_clear_later (&self->sums, ps_branch_sums_free);
}

static void
ps_branches_page_add_command (PsPage *page, GPtrArray *arguments)
{
  Request request = get_request (PS_BRANCHES_PAGE (page));

  g_ptr_array_add (arguments, g_strdup ("branches"));
  if (request.grouping != PS_BRANCHES_BY_ADDRESS)
    g_ptr_array_add (
        arguments,
        g_strdup (request.grouping == PS_BRANCHES_BLOCKS ? "--blocks" : "--group-by=function"));
  if (request.key != PS_BRANCH_KEY_COUNT)
    g_ptr_array_add (arguments, g_strconcat ("--sort=", ps_branch_key_names[request.key], NULL));
}

static void
ps_branches_page_dispose (GObject *object)
{
  ps_clear_later (&PS_BRANCHES_PAGE (object)->sums, ps_branch_sums_free);

  G_OBJECT_CLASS (ps_branches_page_parent_class)->dispose (object);
}

static void
ps_branches_page_class_init (PsBranchesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_branches_page_dispose;
  page_class->applies = ps_profile_has_branch_history;
  page_class->reset = ps_branches_page_reset;
  page_class->update = ps_branches_page_update;
  page_class->add_command = ps_branches_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/branches/ps-branches-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, absent);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, count);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, status);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_branches_page_init (PsBranchesPage *self)
{
  static const struct
  {
    guint id;
    const char *title;
    PsColumnKind kind;
    guint width;
    PsColumnFlags flags;
  } columns[] = {
    { COLUMN_SHARE, N_ ("Share"), PS_COLUMN_COST, 7, PS_COLUMN_OPTIONAL },
    { PS_BRANCH_KEY_COUNT, N_ ("Count"), PS_COLUMN_NUMBER, 6, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_FROM, N_ ("From"), PS_COLUMN_FUNCTION, 12,
      PS_COLUMN_SORTS | PS_COLUMN_EXPANDS },
    { COLUMN_FROM_PLACE, N_ ("At"), PS_COLUMN_TEXT, 7, PS_COLUMN_EXPANDS },
    { PS_BRANCH_KEY_TO, N_ ("To"), PS_COLUMN_FUNCTION, 12, PS_COLUMN_SORTS | PS_COLUMN_EXPANDS },
    { COLUMN_TO_PLACE, N_ ("At"), PS_COLUMN_TEXT, 7, PS_COLUMN_EXPANDS },
    { PS_BRANCH_KEY_MISPREDICTED, N_ ("Mispredicted"), PS_COLUMN_NUMBER, 7, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_RATE, N_ ("Rate"), PS_COLUMN_NUMBER, 6, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_CYCLES, N_ ("Cycles"), PS_COLUMN_NUMBER, 9, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_MEAN_CYCLES, N_ ("Mean Cycles"), PS_COLUMN_NUMBER, 7, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_SIZE, N_ ("Bytes"), PS_COLUMN_NUMBER, 5, PS_COLUMN_SORTS },
    { PS_BRANCH_KEY_TYPE, N_ ("Type"), PS_COLUMN_TEXT, 6, PS_COLUMN_SORTS },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_setup (self->table, _ ("Branches"), fill_cell, self);
  ps_table_view_set_function_func (self->table, get_function, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_view_add_column (self->table, columns[i].id, _ (columns[i].title), columns[i].kind,
                              columns[i].width, columns[i].flags);
  ps_table_view_set_sort (self->table, PS_BRANCH_KEY_COUNT, TRUE);
  ps_page_set_table (PS_PAGE (self), self->table);
}

static void
change_grouping (GSimpleAction *action, GVariant *name, gpointer window)
{
  PsBranchesPage *self = PS_BRANCHES_PAGE (ps_window_get_page (window, "branches"));

  for (PsBranchGrouping i = 0; i < G_N_ELEMENTS (grouping_names); i++)
    if (g_str_equal (grouping_names[i], g_variant_get_string (name, NULL)))
      {
        self->grouping = i;
        g_simple_action_set_state (action, name);
        ps_table_view_set_sort (self->table, PS_BRANCH_KEY_COUNT, TRUE);
        ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
      }
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "branch-grouping", NULL, "s", "'address'", change_grouping },
  };

  ps_window_add_page (window, "branches", PS_TYPE_BRANCHES_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
}

const PsFeature ps_feature_branches = { .window_added = window_added };
