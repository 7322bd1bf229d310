#include "config.h"

#include "ps-data-list.h"

#include "ps-data-text.h"
#include "ps-properties.h"

struct _PsDataList
{
  GObject parent_instance;

  PsDataCosts *costs;
  GArray *groups;
  PsTable *table;
  guint first_choice;
};

G_DEFINE_FINAL_TYPE (PsDataList, ps_data_list, G_TYPE_OBJECT)

static const PsDataGroup *
get_group (PsDataList *self, guint row)
{
  return ps_data_costs_get_group (self->costs, g_array_index (self->groups, guint32, row));
}

static guint
find_row (PsDataList *self, const PsAccess *access)
{
  for (guint row = 0; access != NULL && row < self->groups->len; row++)
    for (guint32 i = 0; i < get_group (self, row)->n; i++)
      if (self->costs->uses[get_group (self, row)->first + i].access == access)
        return row;
  return self->groups->len > 0 ? 0 : PS_NONE;
}

PsDataList *
ps_data_list_new (PsSelection *selection,
                  PsDataKey key,
                  PsDataOrder order,
                  const PsAccess *followed,
                  GCancellable *cancellable,
                  GError **error)
{
  PsDataCosts *costs = ps_data_costs_new (selection, key, (PsScope){ PS_NONE }, cancellable, error);
  PsDataList *self;

  if (costs == NULL)
    return NULL;

  self = g_object_new (PS_TYPE_DATA_LIST, NULL);
  self->costs = costs;
  self->groups = ps_data_list_groups (costs, order);
  self->table = ps_data_table_new (costs, self->groups);
  self->first_choice = find_row (self, followed);
  return self;
}

guint
ps_data_list_get_first_choice (PsDataList *self)
{
  return self->first_choice;
}

const PsAccess *
ps_data_list_get_access (PsDataList *self, guint row)
{
  return self->costs->uses[get_group (self, row)->examples[0]].access;
}

PsDataInfo *
ps_data_list_look_into (PsDataList *self, guint row)
{
  return ps_data_info_new (self->costs, g_array_index (self->groups, guint32, row));
}

static PsTable *
get_table (PsDataList *self)
{
  return self->table;
}

static gboolean
has_rows (PsDataList *self)
{
  return self->groups->len > 0;
}

static gboolean
is_empty (PsDataList *self)
{
  return !has_rows (self);
}

static const char *
get_reason (PsDataList *self)
{
  return ps_data_costs_explain_empty (self->costs);
}

static char *
dup_note (PsDataList *self)
{
  return ps_data_costs_dup_note (self->costs);
}

static void
ps_data_list_finalize (GObject *object)
{
  PsDataList *self = PS_DATA_LIST (object);

  ps_table_unref (self->table);
  g_array_unref (self->groups);
  ps_data_costs_unref (self->costs);

  G_OBJECT_CLASS (ps_data_list_parent_class)->finalize (object);
}

static void
ps_data_list_class_init (PsDataListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_data_list_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "empty", G_TYPE_BOOLEAN, is_empty }, { "reason", G_TYPE_STRING, get_reason },
      { "note", G_TYPE_STRING, dup_note, .dups = TRUE });
}

static void
ps_data_list_init (PsDataList *self)
{
}
