#include "config.h"

#include "ps-branch-list.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-properties.h"

struct _PsBranchList
{
  GObject parent_instance;

  PsBranchSums *sums;
  PsTable *table;
};

G_DEFINE_FINAL_TYPE (PsBranchList, ps_branch_list, G_TYPE_OBJECT)

static PsTable *
get_table (PsBranchList *self)
{
  return self->table;
}

static gboolean
has_rows (PsBranchList *self)
{
  return self->table->n_rows > 0;
}

static gboolean
is_empty (PsBranchList *self)
{
  return !has_rows (self);
}

static char *
dup_summary (PsBranchList *self)
{
  guint64 n = self->sums->total.count;
  g_autofree char *number = ps_format_count (n);

  return g_strdup_printf (self->sums->grouping == PS_BRANCHES_BLOCKS
                              ? ngettext ("%s block run", "%s blocks run", n)
                              : ngettext ("%s branch taken", "%s branches taken", n),
                          number);
}

static const char *
get_caveat (PsBranchList *self)
{
  return has_rows (self) ? ps_branch_describe_absent (self->sums) : NULL;
}

static const char *
get_reason (PsBranchList *self)
{
  return ps_branch_sums_explain_empty (self->sums);
}

static void
ps_branch_list_finalize (GObject *object)
{
  ps_table_unref (PS_BRANCH_LIST (object)->table);
  ps_branch_sums_unref (PS_BRANCH_LIST (object)->sums);

  G_OBJECT_CLASS (ps_branch_list_parent_class)->finalize (object);
}

static void
ps_branch_list_class_init (PsBranchListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_branch_list_finalize;
  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "empty", G_TYPE_BOOLEAN, is_empty },
      { "summary", G_TYPE_STRING, dup_summary, .dups = TRUE },
      { "caveat", G_TYPE_STRING, get_caveat }, { "reason", G_TYPE_STRING, get_reason });
}

static void
ps_branch_list_init (PsBranchList *self)
{
}

PsBranchList *
ps_branch_list_new (PsSelection *selection,
                    const PsBranchOrder *order,
                    GCancellable *cancellable,
                    GError **error)
{
  PsBranchSums *sums = ps_branch_sums_new (selection, order->grouping, cancellable, error);
  PsBranchList *self;

  if (sums == NULL)
    return NULL;

  ps_branch_sums_sort (sums, order->key, order->descending);
  self = g_object_new (PS_TYPE_BRANCH_LIST, NULL);
  self->sums = sums;
  self->table = ps_branch_table_new_for_window (sums);
  return self;
}

guint32
ps_branch_list_get_function (PsBranchList *self, guint row)
{
  return ps_branch_sums_get_frame (self->sums,
                                   g_array_index (self->sums->rows, PsBranchRow, row).from)
      ->function;
}
