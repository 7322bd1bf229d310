#include "config.h"

#include "ps-table-view-private.h"

#include "ps-compat.h"
#include "ps-page-host.h"
#include "ps-table-writer.h"
#include "ps-toast.h"

#include <glib/gi18n.h>

#define MAX_COPIED_ROWS 10000

static PsTableCell *
cell_at (PsTableView *self, double x, double y)
{
  GtkWidget *widget = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);

  return PS_IS_TABLE_CELL (widget) ? PS_TABLE_CELL (widget) : NULL;
}

static void
show_menu (PsTableView *self, guint row, double x, double y)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  guint32 function = PS_NONE;

  if (row >= ps_table_view_get_n_rows (self))
    return;
  if (self->get_function != NULL)
    function = self->get_function (self->function_data, row);

  if (function != PS_NONE)
    {
      ps_function_menu_popup (GTK_WIDGET (self), function, self->menu, x, y);
      return;
    }

  if (self->menu != NULL)
    g_menu_append_section (menu, NULL, self->menu);
  g_menu_append (menu, _ ("_Copy Row"), "table.copy-row");
  g_menu_append (menu, _ ("Copy _Table"), "table.copy");
  ps_popup_menu (GTK_WIDGET (self), G_MENU_MODEL (menu), x, y);
}

static void
choose_row (PsTableView *self, guint row)
{
  gtk_single_selection_set_selected (self->selection, row);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_pressed (GtkGesture *gesture, int n_press, double x, double y, PsTableView *self)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  PsTableCell *cell = cell_at (self, x, y);
  graphene_point_t point;
  guint row;

  if (cell == NULL || event == NULL)
    return;

  row = cell->position;
  if (gdk_event_triggers_context_menu (event))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      choose_row (self, row);
      show_menu (self, row, x, y);
    }
  else if (gtk_widget_compute_point (GTK_WIDGET (self), GTK_WIDGET (cell),
                                     &GRAPHENE_POINT_INIT (x, y), &point) &&
           ps_table_cell_is_on_expander (cell, point.x))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      choose_row (self, row);
      g_signal_emit_by_name (self, "row-toggled", row);
    }
}

static void
on_long_press (GtkGesture *gesture, double x, double y, PsTableView *self)
{
  PsTableCell *cell = cell_at (self, x, y);
  guint row = cell != NULL ? cell->position : GTK_INVALID_LIST_POSITION;

  choose_row (self, row);
  show_menu (self, row, x, y);
}

static gboolean
on_query_tooltip (PsTableView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  PsTableCell *cell = cell_at (self, x, y);
  g_auto (PsValue) content = { 0 };
  graphene_rect_t box;
  const char *text;
  gboolean shown;

  if (cell == NULL || !gtk_widget_compute_bounds (GTK_WIDGET (cell), GTK_WIDGET (self), &box))
    return FALSE;

  ps_table_row_get_value (cell->row, cell->column.id, PS_PURPOSE_TOOLTIP, &content);
  if (content.inferred)
    {
      g_autofree char *rest = content.tooltip;

      content.tooltip = g_strjoin (
          "\n\n", _ ("Mostly not in the recording: the calling code shows that it was there"), rest,
          NULL);
    }
  text = content.tooltip != NULL ? content.tooltip : cell->cut ? content.text : NULL;
  shown = text != NULL;
  if (shown)
    {
      g_autofree char *start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), 1500));

      gtk_tooltip_set_text (tooltip, start);
      gtk_tooltip_set_tip_area (
          tooltip, &(GdkRectangle){ box.origin.x, box.origin.y, box.size.width, box.size.height });
    }
  return shown;
}

/* Values may have to be read from the file, so a worker makes the text. */
typedef struct
{
  PsTable *table;
  gboolean titles;
  guint first, n_rows;
} Excerpt;

static void
excerpt_free (gpointer excerpt)
{
  ps_clear_later (&((Excerpt *) excerpt)->table, ps_table_unref);
  g_free (excerpt);
}

static gpointer
make_text (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Excerpt *excerpt = input;
  g_autofree char *text =
      ps_table_to_text (excerpt->table, excerpt->titles, excerpt->first, excerpt->n_rows);

  return g_variant_ref_sink (
      g_variant_new ("(sb)", text, excerpt->titles && excerpt->n_rows < excerpt->table->n_rows));
}

static void
apply_text (gpointer self, gpointer result, const GError *error)
{
  g_autoptr (GVariant) copied = result;
  const char *text;
  gboolean cut;

  if (gtk_widget_get_root (self) == NULL)
    return;

  g_variant_get (copied, "(&sb)", &text, &cut);
  ps_copy_text (self, text);
  if (cut)
    ps_toast (self, _ ("Only the first 10,000 rows were copied"));
}

static void
copy (PsTableView *self, gboolean titles, guint first, guint n_rows)
{
  static const PsJob job = { make_text, apply_text, excerpt_free,
                             (GDestroyNotify) g_variant_unref };
  Excerpt excerpt = { ps_table_ref (ps_table_view_get_table (self)), titles, first, n_rows };

  ps_worker_submit (self->copier, &job, NULL, g_memdup2 (&excerpt, sizeof excerpt));
}

static void
copy_row (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  guint row = ps_table_view_get_selected (self);

  if (row < ps_table_view_get_n_rows (self))
    copy (self, FALSE, row, 1);
}

static void
copy_table (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (ps_table_view_get_table (self) != NULL)
    copy (self, TRUE, 0, MIN (ps_table_view_get_n_rows (self), MAX_COPIED_ROWS));
}

static void
popup_menu (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsTableView *self = data;
  PsTableCell *cell = ps_table_view_find_cell (self, ps_table_view_get_selected (self));
  graphene_rect_t box;

  if (cell != NULL && gtk_widget_compute_bounds (GTK_WIDGET (cell), GTK_WIDGET (self), &box))
    show_menu (
        self, cell->position, gtk_widget_get_width (GTK_WIDGET (self)) / 2.0,
        CLAMP (box.origin.y + box.size.height, 0, gtk_widget_get_height (GTK_WIDGET (self))));
}

/* Column titles take no keyboard focus, so keys go through the columns that sort, also those
 * that have given way. */
static void
sort_next (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsTableView *self = data;
  guint n = self->columns->len, current = n - 1;

  for (guint i = 0; i < n; i++)
    if (((PsTableColumn *) self->columns->pdata[i])->spec.id == self->sort_column)
      current = i;

  for (guint i = 1; i <= n; i++)
    {
      PsTableColumn *column = self->columns->pdata[(current + i) % n];

      if (gtk_column_view_column_get_sorter (column->view_column) != NULL)
        {
          gtk_column_view_sort_by_column (self->view, column->view_column, GTK_SORT_ASCENDING);
          return;
        }
    }
}

static void
sort_reverse (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsTableView *self = data;

  if (self->sort_column != PS_NONE)
    {
      ps_table_view_set_sort (self, self->sort_column, !self->sort_descending);
      g_signal_emit_by_name (self, "sort-changed");
    }
}

void
ps_table_view_add_input (PsTableView *self)
{
  static const GActionEntry entries[] = {
    { "copy-row", copy_row },   { "copy", copy_table },           { "menu", popup_menu },
    { "sort-next", sort_next }, { "sort-reverse", sort_reverse },
  };
  static const char *const keys[][2] = {
    { "<Control>c", "table.copy-row" },
    { "Menu|<Shift>F10", "table.menu" },
    { "<Alt>s", "table.sort-next" },
    { "<Alt><Shift>s", "table.sort-reverse" },
  };
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();
  GtkGesture *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, "propagation-phase",
                                    GTK_PHASE_CAPTURE, NULL);
  GtkGesture *press = g_object_new (GTK_TYPE_GESTURE_LONG_PRESS, "touch-only", TRUE, NULL);

  self->copier = ps_worker_new (self);
  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (widget, "table", G_ACTION_GROUP (actions));

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (shortcuts),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i][0]),
                          gtk_named_action_new (keys[i][1])));
  gtk_widget_add_controller (widget, shortcuts);

  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
  g_signal_connect (press, "pressed", G_CALLBACK (on_long_press), self);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (press));

  gtk_widget_set_has_tooltip (widget, TRUE);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
}

void
ps_table_view_add_key_controller (PsTableView *self, GtkEventController *controller)
{
  gtk_widget_add_controller (self->scroller, controller);
}

void
ps_table_view_set_function_menu (PsTableView *self,
                                 PsRowFunctionFunc func,
                                 gpointer data,
                                 GMenuModel *first)
{
  self->get_function = func;
  self->function_data = data;
  g_set_object (&self->menu, first);
}
