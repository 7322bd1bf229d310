#include "config.h"

#include "ps-process-picker.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-application.h"
#include "ps-compat.h"
#include "ps-record-host.h"

/* An item of the list is a string with a line for each of these. */
enum
{
  FIELD_PID,
  FIELD_NAME,
  FIELD_COMMAND,
  N_FIELDS,
};

struct _PsProcessPicker
{
  AdwBin parent_instance;

  GtkEditable *search;
  GtkStack *stack;
  GtkListView *list;

  GtkStringFilter *filter;
  GtkEditable *target;
};

G_DEFINE_FINAL_TYPE (PsProcessPicker, ps_process_picker, ADW_TYPE_BIN)

static GListModel *
get_model (PsProcessPicker *self)
{
  return G_LIST_MODEL (gtk_list_view_get_model (self->list));
}

static GStrv
split_item (gpointer item)
{
  return g_strsplit (gtk_string_object_get_string (item), "\n", N_FIELDS);
}

static void
pick (PsProcessPicker *self, guint position)
{
  g_autoptr (GObject) item = g_list_model_get_item (get_model (self), position);
  g_auto (GStrv) fields = NULL;

  if (item == NULL)
    return;

  fields = split_item (item);
  gtk_editable_set_text (self->target, fields[FIELD_PID]);
  ps_dialog_close (GTK_WIDGET (self));
}

static void
pick_first (PsProcessPicker *self)
{
  pick (self, 0);
}

static void
on_search (PsProcessPicker *self)
{
  gtk_string_filter_set_search (self->filter, gtk_editable_get_text (self->search));
  gtk_stack_set_visible_child_name (
      self->stack, g_list_model_get_n_items (get_model (self)) > 0 ? "list" : "empty");
}

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *grid =
      g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "margin-top", 6, "margin-bottom", 6, NULL);
  GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                  PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *command =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                    (const char *[]){ "caption", "dim-label", NULL }, NULL);
  GtkWidget *pid = g_object_new (GTK_TYPE_LABEL, "css-classes",
                                 (const char *[]){ "numeric", "dim-label", NULL }, NULL);

  /* In the order of the fields. */
  gtk_grid_attach (GTK_GRID (grid), pid, 1, 0, 1, 2);
  gtk_grid_attach (GTK_GRID (grid), name, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), command, 0, 1, 1, 1);
  gtk_list_item_set_child (item, grid);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  g_auto (GStrv) fields = split_item (gtk_list_item_get_item (item));
  GtkWidget *label = gtk_widget_get_first_child (gtk_list_item_get_child (item));

  for (guint i = 0; i < N_FIELDS; i++, label = gtk_widget_get_next_sibling (label))
    gtk_label_set_text (GTK_LABEL (label), fields[i]);
}

/* The user's own come first. */
static GListModel *
list_processes (void)
{
  g_autoptr (GPtrArray) processes = ps_process_list ();
  GtkStringList *items = gtk_string_list_new (NULL);

  for (int own = TRUE; own >= FALSE; own--)
    for (guint i = 0; i < processes->len; i++)
      {
        const PsProcess *process = processes->pdata[i];

        if ((process->uid == getuid ()) == own)
          gtk_string_list_take (
              items, g_strdup_printf ("%d\n%s\n%s", process->pid, process->name, process->command));
      }

  return G_LIST_MODEL (items);
}

static void
ps_process_picker_finalize (GObject *object)
{
  g_clear_object (&PS_PROCESS_PICKER (object)->target);
  g_clear_object (&PS_PROCESS_PICKER (object)->filter);

  G_OBJECT_CLASS (ps_process_picker_parent_class)->finalize (object);
}

static void
ps_process_picker_class_init (PsProcessPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_process_picker_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/record/ps-process-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, PsProcessPicker, search);
  gtk_widget_class_bind_template_child (widget_class, PsProcessPicker, stack);
  gtk_widget_class_bind_template_child (widget_class, PsProcessPicker, list);
  gtk_widget_class_bind_template_callback (widget_class, on_search);
  gtk_widget_class_bind_template_callback (widget_class, pick);
  gtk_widget_class_bind_template_callback (widget_class, pick_first);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
}

static void
ps_process_picker_init (PsProcessPicker *self)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkNoSelection) selection = NULL;

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (self->search),
                                           GTK_WIDGET (self->list));

  self->filter =
      gtk_string_filter_new (gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string"));
  selection = gtk_no_selection_new (G_LIST_MODEL (
      gtk_filter_list_model_new (list_processes (), GTK_FILTER (g_object_ref (self->filter)))));

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  gtk_list_view_set_factory (self->list, factory);
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (selection));
  on_search (self);
}

void
ps_process_picker_present (GtkEditable *target)
{
  PsProcessPicker *self = g_object_new (PS_TYPE_PROCESS_PICKER, NULL);

  self->target = g_object_ref (target);
  ps_dialog_present (GTK_WIDGET (target), GTK_WIDGET (self), _ ("Choose a Process"), 520, 480,
                     TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
