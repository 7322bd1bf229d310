#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-command-line.h"
#include "ps-process-list.h"
#include "ps-record-hint.h"

#define PS_TYPE_PROCESSES_PAGE (ps_processes_page_get_type ())
G_DECLARE_FINAL_TYPE (PsProcessesPage, ps_processes_page, PS, PROCESSES_PAGE, PsPage)

struct _PsProcessesPage
{
  PsPage parent_instance;

  PsTableView *table;
  GtkEditable *search;
  GtkWidget *command_pane;
  PsCommandLine *command;
  guint32 selected; /* a process, or PS_NONE */
};

G_DEFINE_FINAL_TYPE (PsProcessesPage, ps_processes_page, PS_TYPE_PAGE)

#define LIST(self) ((PsProcessList *) ps_page_get_result (PS_PAGE (self)))

static PsProcessKey
get_key (PsProcessesPage *self, gboolean *descending)
{
  guint column = ps_table_view_get_sort (self->table, descending);

  return column != PS_NONE ? column : PS_PROCESS_KEY_TREE;
}

/* A column has no room for a compiler's command line. */
static void
select_process (PsProcessesPage *self, guint32 process)
{
  const char *command = process != PS_NONE
                            ? ps_process_list_get_process (LIST (self), process)->task->command_line
                            : NULL;

  self->selected = process;
  g_object_set (self->command, "command", command, NULL);
  gtk_widget_set_visible (self->command_pane, command != NULL);
}

static void
arrange (PsProcessesPage *self)
{
  gboolean descending = FALSE;
  PsProcessKey key = get_key (self, &descending);

  if (LIST (self) == NULL)
    return;

  ps_process_list_arrange (LIST (self), key, descending, gtk_editable_get_text (self->search));
  ps_table_view_select (self->table, ps_process_list_find (LIST (self), self->selected));
}

static void
on_order_changed (PsProcessesPage *self)
{
  select_process (self, PS_NONE);
  arrange (self);
  ps_table_view_scroll_to (self->table, 0);
}

static void
on_row_selected (PsProcessesPage *self, guint row)
{
  select_process (self, ps_process_list_get_row (LIST (self), row)->process);
}

static void
on_row_toggled (PsProcessesPage *self, guint row)
{
  on_row_selected (self, row);
  ps_process_list_set_expanded (LIST (self), row,
                                !ps_process_list_get_row (LIST (self), row)->expanded);
  arrange (self);
}

static void
on_row_activated (PsProcessesPage *self, guint row)
{
  on_row_selected (self, row);
  ps_query_set_numbers (ps_session_get_query (ps_page_get_session (PS_PAGE (self))), PS_FILTER_PID,
                        &ps_process_list_get_process (LIST (self), self->selected)->task->pid, 1);
  ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "call-graph");
}

static gboolean
on_key (PsProcessesPage *self, guint key, guint code, GdkModifierType state)
{
  gboolean rtl = gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;
  gboolean opens =
      key == (rtl ? GDK_KEY_Left : GDK_KEY_Right) || key == GDK_KEY_plus || key == GDK_KEY_KP_Add;
  gboolean closes = key == (rtl ? GDK_KEY_Right : GDK_KEY_Left) || key == GDK_KEY_minus ||
                    key == GDK_KEY_KP_Subtract;
  guint index = ps_table_view_get_selected (self->table);
  const PsProcessRow *row =
      LIST (self) != NULL ? ps_process_list_get_row (LIST (self), index) : NULL;

  if (row == NULL || !(opens || closes) || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;

  if (row->has_children && row->expanded != opens)
    on_row_toggled (self, index);
  else if (closes && row->depth > 0)
    {
      select_process (self, ps_process_list_get_process (LIST (self), row->process)->parent);
      ps_table_view_select (self->table, ps_process_list_find (LIST (self), self->selected));
    }
  return TRUE;
}

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_process_list_new (selection, cancellable, error);
}

static void
apply (gpointer page, gpointer list, const GError *error)
{
  if (list != NULL && LIST (page) != NULL)
    ps_process_list_fold_like (list, LIST (page));
  if (list != NULL)
    ps_page_show_content (page);
  else
    ps_page_show_empty (page, "ps-processes-symbolic", _ ("No Processes"), error->message);
  ps_page_apply_result (page, list, error);
  arrange (page);
}

static void
ps_processes_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, NULL, g_object_unref };

  if (changes & PS_CHANGE_SELECTION)
    ps_page_compute (page, &job, NULL);
}

static void
ps_processes_page_reset (PsPage *page)
{
  select_process (PS_PROCESSES_PAGE (page), PS_NONE);
  ps_table_view_set_table (PS_PROCESSES_PAGE (page)->table, NULL);
}

static void
ps_processes_page_add_command (PsPage *page, GPtrArray *arguments)
{
  const char *text = gtk_editable_get_text (PS_PROCESSES_PAGE (page)->search);
  g_auto (GStrv) keys = g_strsplit (PS_PROCESS_KEYS, "|", -1);
  gboolean descending;
  PsProcessKey key = get_key (PS_PROCESSES_PAGE (page), &descending);

  g_ptr_array_add (arguments, g_strdup ("processes"));
  if (key != PS_PROCESS_KEY_TREE)
    g_ptr_array_add (arguments, g_strconcat ("--sort=", keys[key], NULL));
  if (*text != '\0')
    g_ptr_array_add (arguments, g_strconcat ("--name=", text, NULL));
}

static void
ps_processes_page_class_init (PsProcessesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  page_class->applies = ps_profile_has_processes;
  page_class->reset = ps_processes_page_reset;
  page_class->update = ps_processes_page_update;
  page_class->add_command = ps_processes_page_add_command;

  g_type_ensure (PS_TYPE_COMMAND_LINE);
  g_type_ensure (PS_TYPE_PROCESS_LIST);
  g_type_ensure (PS_TYPE_RECORD_HINT);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/processes/ps-processes-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsProcessesPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsProcessesPage, search);
  gtk_widget_class_bind_template_child (widget_class, PsProcessesPage, command_pane);
  gtk_widget_class_bind_template_child (widget_class, PsProcessesPage, command);
  gtk_widget_class_bind_template_callback (widget_class, on_order_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_toggled);
}

static void
ps_processes_page_init (PsProcessesPage *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->selected = PS_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_sort (self->table, PS_PROCESS_KEY_TREE, FALSE);
  ps_page_set_table (PS_PAGE (self), self->table);

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  ps_table_view_add_key_controller (self->table, keys);
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "processes", PS_TYPE_PROCESSES_PAGE);
}

const PsFeature ps_feature_processes = { .window_added = window_added };
