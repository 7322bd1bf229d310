#include "config.h"

#include "ps-branch-list.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-properties.h"

struct _PsBranchList
{
  GObject parent_instance;

  PsBranchOrder order;
  PsBranchSums *sums; /* either this */
  PsHotLoops *loops;  /* or this */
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
  guint64 n = self->loops != NULL ? self->loops->rows->len : self->sums->total.count;
  g_autofree char *number = ps_format_count (n);

  return g_strdup_printf (self->loops != NULL ? ngettext ("%s loop", "%s loops", n)
                          : self->sums->grouping == PS_BRANCHES_BLOCKS
                              ? ngettext ("%s block run", "%s blocks run", n)
                              : ngettext ("%s branch taken", "%s branches taken", n),
                          number);
}

static char *
dup_caveat (PsBranchList *self)
{
  if (!has_rows (self))
    return NULL;
  return self->loops != NULL ? ps_loop_describe_absent (self->loops)
                             : g_strdup (ps_branch_describe_absent (self->sums));
}

static gboolean
has_caveat (PsBranchList *self)
{
  g_autofree char *caveat = dup_caveat (self);

  return caveat != NULL;
}

static const char *
get_title (PsBranchList *self)
{
  return self->loops != NULL                          ? _ ("No Loops")
         : self->sums->grouping == PS_BRANCHES_BLOCKS ? _ ("No Blocks")
                                                      : _ ("No Branches");
}

static const char *
get_reason (PsBranchList *self)
{
  return self->loops != NULL ? ps_hot_loops_explain_empty (self->loops)
                             : ps_branch_sums_explain_empty (self->sums);
}

static void
ps_branch_list_finalize (GObject *object)
{
  PsBranchList *self = PS_BRANCH_LIST (object);

  g_clear_pointer (&self->table, ps_table_unref);
  g_clear_pointer (&self->sums, ps_branch_sums_unref);
  g_clear_pointer (&self->loops, ps_hot_loops_unref);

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
      { "caveat", G_TYPE_STRING, dup_caveat, .dups = TRUE },
      { "has-caveat", G_TYPE_BOOLEAN, has_caveat }, { "title", G_TYPE_STRING, get_title },
      { "reason", G_TYPE_STRING, get_reason });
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
  g_autoptr (PsBranchList) self = g_object_new (PS_TYPE_BRANCH_LIST, NULL);

  if (order->loops)
    self->loops = ps_hot_loops_new (selection, cancellable, error);
  else
    self->sums = ps_branch_sums_new (selection, order->grouping, cancellable, error);
  if (self->loops == NULL && self->sums == NULL)
    return NULL;

  self->order = *order;
  if (order->key == PS_NONE)
    {
      self->order.key =
          order->loops ? (guint) PS_LOOP_KEY_SELF : ps_branch_sums_get_rank (self->sums);
      self->order.descending = TRUE;
    }
  else if (order->loops)
    ps_hot_loops_sort (self->loops, order->key, order->descending);
  else
    ps_branch_sums_sort (self->sums, order->key, order->descending);

  self->table = order->loops ? ps_loop_table_new_for_window (self->loops)
                             : ps_branch_table_new_for_window (self->sums);
  return g_steal_pointer (&self);
}

PsBranchOrder
ps_branch_list_get_order (PsBranchList *self)
{
  return self->order;
}

PsFrame
ps_branch_list_get_frame (PsBranchList *self, guint row)
{
  if (self->loops != NULL)
    return *g_array_index (self->loops->rows, PsHotLoop, row).frame;
  return *ps_branch_sums_get_frame (self->sums,
                                    g_array_index (self->sums->rows, PsBranchRow, row).from);
}

PsTable *
ps_branch_list_dup_trips (PsBranchList *self, guint row, char **heading)
{
  if (self->loops == NULL || row >= self->table->n_rows)
    return NULL;

  *heading = ps_loop_format_heading (self->loops, row);
  return ps_loop_table_new_for_trips (self->loops, row);
}
