#include "config.h"

#include "ps-ratio-columns.h"

#include <glib/gi18n.h>

#include "ps-extra-column.h"
#include "ps-ratios.h"

/* More than these would crowd out the names in a small window. */
#define N_SHOWN_AT_FIRST 2

#define PS_TYPE_RATIO_COLUMN (ps_ratio_column_get_type ())

G_DECLARE_FINAL_TYPE (PsRatioColumn, ps_ratio_column, PS, RATIO_COLUMN, PsExtraColumn)

struct _PsRatioColumn
{
  PsExtraColumn parent_instance;

  PsRatio *ratio;
  PsProfile *profile; /* that `ratio` was found in */
};

G_DEFINE_FINAL_TYPE (PsRatioColumn, ps_ratio_column, PS_TYPE_EXTRA_COLUMN)

static gpointer
prepare (PsExtraColumn *column,
         PsSelection *selection,
         const PsTreeShape *shape,
         GCancellable *cancellable)
{
  PsRatioColumn *self = PS_RATIO_COLUMN (column);
  g_autoptr (GPtrArray) selections = NULL;

  if (selection->profile == self->profile)
    selections = ps_ratio_select (self->ratio, selection, cancellable, NULL);
  if (selections == NULL)
    return NULL;

  return shape != NULL ? ps_ratio_sums_new_for_tree (self->ratio, selections, shape->direction,
                                                     shape->grouping)
                       : ps_ratio_sums_new_for_functions (self->ratio, selections);
}

static char *
dup_tooltip (const PsRatio *ratio, PsRatioValue own, PsRatioValue total)
{
  g_autofree char *own_text = ps_ratio_format (ratio, own);
  g_autofree char *total_text = ps_ratio_format (ratio, total);
  GString *text = g_string_new (*ratio->description != '\0' ? ratio->description : ratio->title);

  if (*ratio->unit != '\0' && *ratio->unit != '%')
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Unit: %s"), ratio->unit);
  if (*own_text != '\0')
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("In its own code: %s"), own_text);
  if (*total_text != '\0')
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("With all that it calls: %s"),
                            total_text);
  if (ps_ratio_get_caveat (ratio) != NULL)
    g_string_append_printf (text, "\n%s", ps_ratio_get_caveat (ratio));
  else if (*own_text == '~' || *total_text == '~')
    g_string_append_printf (g_string_append_c (text, '\n'),
                            _ ("~ marks a value for which some event has fewer than %d samples"),
                            PS_RATIO_MIN_SAMPLES);

  return g_string_free (text, FALSE);
}

static PsRatioValue
evaluate_in (PsRatioSums *sums, guint32 function, const PsTreeNode *node, gboolean total)
{
  return node != NULL ? ps_ratio_sums_of_node (sums, node, total)
                      : ps_ratio_sums_of_function (sums, function, total);
}

/* Functions are ranked by their own cost and call paths by their total, so the ratios follow. */
static void
get_value (
    PsExtraColumn *column, gpointer sums, guint32 function, const PsTreeNode *node, PsValue *cell)
{
  PsRatio *ratio = PS_RATIO_COLUMN (column)->ratio;
  PsRatioValue value = evaluate_in (sums, function, node, node != NULL);

  ps_value_set_real (cell, value.value);
  cell->dim = !ps_ratio_value_is_reliable (value);
  if (cell->purpose != PS_PURPOSE_DATA)
    cell->text = ps_ratio_format (ratio, value);
  if (cell->purpose == PS_PURPOSE_TOOLTIP)
    cell->tooltip = dup_tooltip (ratio, evaluate_in (sums, function, node, FALSE),
                                 evaluate_in (sums, function, node, TRUE));
}

static void
ps_ratio_column_finalize (GObject *object)
{
  PsRatioColumn *self = PS_RATIO_COLUMN (object);

  ps_ratio_unref (self->ratio);
  ps_clear_later (&self->profile, ps_profile_unref);
  G_OBJECT_CLASS (ps_ratio_column_parent_class)->finalize (object);
}

static void
ps_ratio_column_class_init (PsRatioColumnClass *klass)
{
  PsExtraColumnClass *column_class = PS_EXTRA_COLUMN_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_ratio_column_finalize;
  column_class->prepare = prepare;
  column_class->free_prepared = (GDestroyNotify) ps_ratio_sums_free;
  column_class->get_value = get_value;
}

static void
ps_ratio_column_init (PsRatioColumn *self)
{
}

/* The columns of one window. */
typedef struct
{
  PsWindow *window;
  PsWorker *worker;
  GPtrArray *columns;
  GMenu *menu;        /* empty, or one submenu */
  GHashTable *wanted; /* from a ratio's name to the user's choice, which outlasts a reload */
} Columns;

static void
free_columns (gpointer data)
{
  Columns *self = data;

  ps_worker_free (self->worker);
  g_ptr_array_unref (self->columns);
  g_object_unref (self->menu);
  g_hash_table_unref (self->wanted);
  g_free (self);
}

static Columns *
get_columns (PsWindow *window)
{
  return g_object_get_data (G_OBJECT (window), "ratio-columns");
}

static void
set_shown (PsWindow *window, gpointer column, gboolean shown)
{
  GListStore *store = ps_window_get_extra_columns (window);
  guint position;
  gboolean has = g_list_store_find (store, column, &position);

  if (shown && !has)
    g_list_store_append (store, column);
  else if (has && !shown)
    g_list_store_remove (store, position);
}

static void
on_toggled (GSimpleAction *action, GVariant *state, PsWindow *window)
{
  PsRatioColumn *column = g_object_get_data (G_OBJECT (action), "column");
  gboolean shown = g_variant_get_boolean (state);

  g_simple_action_set_state (action, state);
  g_hash_table_insert (get_columns (window)->wanted, g_strdup (column->ratio->name),
                       GINT_TO_POINTER (shown));
  set_shown (window, column, shown);
}

static void
add_column (Columns *self, PsRatio *ratio, gboolean at_first, GMenu *menu)
{
  g_autofree char *name = g_strdup_printf ("win.metric-%u", self->columns->len);
  g_autoptr (GString) label = g_string_new (ratio->title);
  PsRatioColumn *column = g_object_new (PS_TYPE_RATIO_COLUMN, "title", ratio->title, NULL);
  gpointer shown = GINT_TO_POINTER (at_first);
  g_autoptr (GSimpleAction) action = NULL;

  column->ratio = ps_ratio_ref (ratio);
  column->profile = ps_profile_ref (ps_session_get_profile (ps_window_get_session (self->window)));
  g_ptr_array_add (self->columns, column);

  if (g_hash_table_contains (self->wanted, ratio->name))
    shown = g_hash_table_lookup (self->wanted, ratio->name);
  set_shown (self->window, column, shown != NULL);

  action = g_simple_action_new_stateful (name + strlen ("win."), NULL,
                                         g_variant_new_boolean (shown != NULL));
  g_object_set_data (G_OBJECT (action), "column", column);
  g_signal_connect (action, "change-state", G_CALLBACK (on_toggled), self->window);
  g_action_map_add_action (G_ACTION_MAP (self->window), G_ACTION (action));

  /* An underscore would be taken for a mnemonic. */
  g_string_replace (label, "_", "__", 0);
  g_menu_append (menu, label->str, name);
}

static gpointer
find_ratios (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_profile_list_ratios (selection->profile);
}

static void
add_columns (gpointer owner, gpointer result, const GError *error)
{
  Columns *self = owner;
  g_autoptr (GPtrArray) ratios = result;
  g_autoptr (GMenu) menu = g_menu_new ();
  const PsSelection *selection = ps_session_get_selection (ps_window_get_session (self->window));

  for (guint i = 0, n = 0; i < ratios->len; i++)
    add_column (self, ratios->pdata[i],
                ps_ratio_suits (ratios->pdata[i], selection) && n++ < N_SHOWN_AT_FIRST, menu);
  if (ratios->len > 0)
    g_menu_append_submenu (self->menu, _ ("Metric _Columns"), G_MENU_MODEL (menu));
}

static void
on_session_changed (PsWindow *window, guint changes)
{
  static const PsJob job = { find_ratios, add_columns, NULL, (GDestroyNotify) g_ptr_array_unref };
  Columns *self = get_columns (window);
  PsSelection *selection = ps_session_get_selection (ps_window_get_session (window));

  if ((changes & PS_CHANGE_PROFILE) == 0)
    return;

  ps_worker_cancel (self->worker);
  g_menu_remove_all (self->menu);
  for (guint i = 0; i < self->columns->len; i++)
    {
      g_autofree char *name = g_strdup_printf ("metric-%u", i);

      g_action_map_remove_action (G_ACTION_MAP (window), name);
      set_shown (window, self->columns->pdata[i], FALSE);
    }
  g_ptr_array_set_size (self->columns, 0);

  if (selection != NULL && selection->profile->n_events > 1)
    ps_worker_submit (self->worker, &job, selection, NULL);
}

static void
on_window_destroyed (PsWindow *window)
{
  ps_worker_cancel (get_columns (window)->worker);
}

void
ps_ratio_columns_attach (PsWindow *window)
{
  Columns *self = g_new0 (Columns, 1);

  self->window = window;
  self->worker = ps_worker_new (self);
  self->columns = g_ptr_array_new_with_free_func (g_object_unref);
  self->menu = g_menu_new ();
  self->wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_object_set_data_full (G_OBJECT (window), "ratio-columns", self, free_columns);

  g_menu_append_section (ps_window_get_menu (window, PS_MENU_VIEW), NULL,
                         G_MENU_MODEL (self->menu));
  g_signal_connect_object (ps_window_get_session (window), "changed",
                           G_CALLBACK (on_session_changed), window, G_CONNECT_SWAPPED);
  g_signal_connect (window, "destroy", G_CALLBACK (on_window_destroyed), NULL);
}
