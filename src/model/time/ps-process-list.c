#include "config.h"

#include "ps-process-list.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-needs.h"
#include "ps-process-table.h"
#include "ps-properties.h"

struct _PsProcessList
{
  GObject parent_instance;

  PsProcesses *processes;
  guint8 *collapsed;
  GArray *rows;
  PsTable *table;
  char *command;
};

G_DEFINE_FINAL_TYPE (PsProcessList, ps_process_list, G_TYPE_OBJECT)

PsProcessList *
ps_process_list_new (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  PsProcesses *processes = ps_processes_new (selection, cancellable, error);
  PsProcessList *self;

  if (processes == NULL)
    return NULL;

  self = g_object_new (PS_TYPE_PROCESS_LIST, NULL);
  self->processes = processes;
  self->collapsed = g_new0 (guint8, processes->n + 1);
  if (!processes->knows_commands)
    self->command = ps_need_spell_command (selection->profile, PS_NEED_COMMAND_LINES);
  return self;
}

void
ps_process_list_arrange (PsProcessList *self,
                         PsProcessKey key,
                         gboolean descending,
                         const char *text)
{
  gboolean searches = text != NULL && *text != '\0';

  g_array_unref (self->rows);
  g_clear_pointer (&self->table, ps_table_unref);
  self->rows =
      ps_processes_list (self->processes, &(PsProcessOrder){ key, descending, text,
                                                             searches ? NULL : self->collapsed });
  self->table = ps_process_table_new (self->processes, self->rows, FALSE);
  ps_notify_changes (self);
}

void
ps_process_list_set_expanded (PsProcessList *self, guint row, gboolean expanded)
{
  self->collapsed[ps_process_list_get_row (self, row)->process] = !expanded;
}

void
ps_process_list_fold_like (PsProcessList *self, PsProcessList *other)
{
  memcpy (self->collapsed, other->collapsed, self->processes->n);
}

const PsProcessRow *
ps_process_list_get_row (PsProcessList *self, guint row)
{
  return row < self->rows->len ? &g_array_index (self->rows, PsProcessRow, row) : NULL;
}

const PsProcess *
ps_process_list_get_process (PsProcessList *self, guint32 process)
{
  return &self->processes->items[process];
}

guint
ps_process_list_find (PsProcessList *self, guint32 process)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (ps_process_list_get_row (self, i)->process == process)
      return i;
  return PS_NONE;
}

static PsTable *
get_table (PsProcessList *self)
{
  return self->table;
}

static gboolean
has_rows (PsProcessList *self)
{
  return self->rows->len > 0;
}

static gboolean
is_empty (PsProcessList *self)
{
  return !has_rows (self);
}

static const char *
get_command (PsProcessList *self)
{
  return self->command;
}

static gboolean
has_command (PsProcessList *self)
{
  return self->command != NULL;
}

static void
ps_process_list_finalize (GObject *object)
{
  PsProcessList *self = PS_PROCESS_LIST (object);

  g_clear_pointer (&self->table, ps_table_unref);
  g_array_unref (self->rows);
  ps_processes_unref (self->processes);
  g_free (self->collapsed);
  g_free (self->command);

  G_OBJECT_CLASS (ps_process_list_parent_class)->finalize (object);
}

static void
ps_process_list_class_init (PsProcessListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_process_list_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "empty", G_TYPE_BOOLEAN, is_empty }, { "command", G_TYPE_STRING, get_command },
      { "has-command", G_TYPE_BOOLEAN, has_command });
}

static void
ps_process_list_init (PsProcessList *self)
{
  self->rows = g_array_new (FALSE, FALSE, sizeof (PsProcessRow));
}
