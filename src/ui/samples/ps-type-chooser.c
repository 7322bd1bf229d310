#include "config.h"

#include "ps-type-chooser.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-type-file.h"

enum
{
  COLUMN_NAME,
  COLUMN_KIND,
  COLUMN_SIZE,
};

struct _PsTypeChooser
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  GtkWidget *entry, *status;
  PsTableView *table;

  GtkWidget *parent; /* weak */
  PsTypeChosenFunc func;
  PsWorker *worker;
  char *path;
  char *current; /* the type that is in use, or NULL */
  PsTypeFile *file;
  GArray *matches; /* entries of the file */
};

G_DEFINE_FINAL_TYPE (PsTypeChooser, ps_type_chooser, ADW_TYPE_BIN)

/* In place of the table, or the table again when @title is NULL. */
static void
show_status (PsTypeChooser *self, const char *icon_name, const char *title, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text != NULL ? text : "", -1);

  g_object_set (self->status, "icon-name", icon_name, "title", title != NULL ? title : "",
                "description", markup, "visible", title != NULL, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->table), title == NULL);
  gtk_widget_set_sensitive (self->entry, self->file != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "chooser.accept", title == NULL);
}

static void
get_value (gpointer entries, guint row, guint column, PsValue *value)
{
  const PsTypeEntry *entry = &g_array_index ((GArray *) entries, PsTypeEntry, row);

  if (column == COLUMN_SIZE)
    ps_value_set_count (value, entry->size);
  else
    value->text = g_strdup (column == COLUMN_NAME ? entry->name : entry->keyword);
  value->dim = column == COLUMN_KIND;
}

static void
entry_clear (gpointer entry)
{
  g_free ((char *) ((PsTypeEntry *) entry)->name);
}

/* The table has copies of the matches, since it may outlive the file. */
static void
show_table (PsTypeChooser *self)
{
  static const PsColumn columns[] = {
    { COLUMN_NAME, NULL, N_ ("Type"), PS_VALUE_FUNCTION, 24, PS_COLUMN_EXPANDS },
    { COLUMN_SIZE, NULL, N_ ("Bytes"), PS_VALUE_COUNT, 7 },
    { COLUMN_KIND, NULL, N_ ("Kind"), PS_VALUE_TEXT, 8 },
  };
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (PsTypeEntry));
  g_autoptr (PsTable) table =
      ps_table_new (self->matches->len, get_value, entries, (GDestroyNotify) g_array_unref);

  g_array_set_clear_func (entries, entry_clear);
  for (guint i = 0; i < self->matches->len; i++)
    {
      PsTypeEntry entry =
          *ps_type_file_get_entry (self->file, g_array_index (self->matches, guint, i));

      entry.name = g_strdup (entry.name);
      g_array_append_val (entries, entry);
    }
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);
  ps_table_view_set_table (self->table, table);
}

static void
show_matches (PsTypeChooser *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  guint best = 0;

  if (self->file == NULL)
    return;

  g_array_set_size (self->matches, 0);
  for (guint i = 0; i < ps_type_file_get_n_entries (self->file); i++)
    {
      const char *name = ps_type_file_get_entry (self->file, i)->name;

      if (g_strcmp0 (name, *text != '\0' ? text : self->current) == 0)
        best = self->matches->len;
      if (strcasestr (name, text) != NULL)
        g_array_append_val (self->matches, i);
    }

  show_table (self);
  show_status (self, "edit-find-symbolic", self->matches->len > 0 ? NULL : _ ("No Matching Types"),
               _ ("A compiler leaves out the types that the program does not use."));
  if (self->matches->len > 0)
    ps_table_view_select (self->table, best);
}

static void
choose_selected (PsTypeChooser *self)
{
  guint row = ps_table_view_get_selected (self->table);
  g_autoptr (PsTypeLayout) layout = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *option = NULL;
  guint index;

  if (self->file == NULL || row >= self->matches->len)
    return;

  index = g_array_index (self->matches, guint, row);
  if ((layout = ps_type_file_read_layout (self->file, index, &error)) == NULL)
    {
      ps_toast (GTK_WIDGET (self), error->message);
      return;
    }

  option = g_strconcat (self->path, ":", ps_type_file_get_entry (self->file, index)->name, NULL);
  if (self->parent != NULL)
    self->func (self->parent, layout, option);
  ps_dialog_close (GTK_WIDGET (self));
}

static gpointer
run_open (PsSelection *selection, gpointer path, GCancellable *cancellable, GError **error)
{
  return ps_type_file_open (path, cancellable, error);
}

static void
apply_open (gpointer owner, gpointer file, const GError *error)
{
  PsTypeChooser *self = owner;

  self->file = file;
  if (file == NULL)
    {
      show_status (self, "dialog-warning-symbolic", _ ("No Types to Choose From"), error->message);
      return;
    }

  show_matches (self);
  gtk_widget_grab_focus (self->entry);
}

static void
open_path (PsTypeChooser *self, const char *path)
{
  static const PsJob job = { run_open, apply_open, g_free, (GDestroyNotify) ps_type_file_free };
  g_autofree char *name = g_filename_display_basename (path);

  ps_table_view_set_table (self->table, NULL);
  ps_clear_later (&self->file, ps_type_file_free);
  g_free (self->path);
  self->path = g_strdup (path);

  adw_window_title_set_subtitle (self->title, name);
  show_status (self, "content-loading-symbolic", _ ("Reading Types…"), NULL);
  ps_worker_cancel (self->worker);
  ps_worker_submit (self->worker, &job, NULL, g_strdup (path));
}

static void
on_file_chosen (GtkWidget *widget, GFile *file, gpointer data)
{
  if (g_file_peek_path (file) != NULL)
    open_path (PS_TYPE_CHOOSER (widget), g_file_peek_path (file));
  else
    ps_toast (widget, _ ("Choose a file on this computer"));
}

static void
activate_open (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_choose_file (widget, PS_CHOOSE_OPEN, _ ("Open a Program or BPF Object"), NULL, NULL, NULL,
                  on_file_chosen, NULL, NULL);
}

static void
activate_accept (GtkWidget *widget, const char *action, GVariant *parameter)
{
  choose_selected (PS_TYPE_CHOOSER (widget));
}

static void
ps_type_chooser_dispose (GObject *object)
{
  ps_worker_cancel (PS_TYPE_CHOOSER (object)->worker);

  G_OBJECT_CLASS (ps_type_chooser_parent_class)->dispose (object);
}

static void
ps_type_chooser_finalize (GObject *object)
{
  PsTypeChooser *self = PS_TYPE_CHOOSER (object);

  g_clear_weak_pointer (&self->parent);
  ps_worker_free (self->worker);
  ps_clear_later (&self->file, ps_type_file_free);
  g_array_unref (self->matches);
  g_free (self->current);
  g_free (self->path);

  G_OBJECT_CLASS (ps_type_chooser_parent_class)->finalize (object);
}

static void
ps_type_chooser_class_init (PsTypeChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_type_chooser_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_type_chooser_finalize;

  g_type_ensure (PS_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-type-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, PsTypeChooser, title);
  gtk_widget_class_bind_template_child (widget_class, PsTypeChooser, entry);
  gtk_widget_class_bind_template_child (widget_class, PsTypeChooser, status);
  gtk_widget_class_bind_template_child (widget_class, PsTypeChooser, table);
  gtk_widget_class_bind_template_callback (widget_class, show_matches);
  gtk_widget_class_bind_template_callback (widget_class, choose_selected);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
  gtk_widget_class_install_action (widget_class, "chooser.open", NULL, activate_open);
  gtk_widget_class_install_action (widget_class, "chooser.accept", NULL, activate_accept);
}

static void
ps_type_chooser_init (PsTypeChooser *self)
{
  self->worker = ps_worker_new (self);
  self->matches = g_array_new (FALSE, FALSE, sizeof (guint));
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
ps_type_chooser_present (GtkWidget *parent,
                         const char *path,
                         const char *type,
                         PsTypeChosenFunc func)
{
  PsTypeChooser *self = g_object_new (PS_TYPE_TYPE_CHOOSER, NULL);

  g_set_weak_pointer (&self->parent, parent);
  self->func = func;
  self->current = g_strdup (type);

  if (path != NULL)
    open_path (self, path);
  else
    show_status (self, "document-open-symbolic", _ ("Open the File That Defines the Struct"),
                 _ ("A BPF object, program or library will do, if it was built with -g."));
  ps_dialog_present (parent, GTK_WIDGET (self), _ ("Decode as Struct"), 520, 480, TRUE);
}
