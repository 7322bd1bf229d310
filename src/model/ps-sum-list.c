#include "ps-sum-list.h"

#include "ps-worker.h"

struct _PsSumList
{
  GObject parent_instance;

  PsSelection *selection;
  GArray *sums;
};

G_DEFINE_FINAL_TYPE (PsSumRow, ps_sum_row, G_TYPE_OBJECT)

static void
ps_sum_row_class_init (PsSumRowClass *klass)
{
}

static void
ps_sum_row_init (PsSumRow *self)
{
}

static GType
get_item_type (GListModel *model)
{
  return PS_TYPE_SUM_ROW;
}

static guint
get_n_items (GListModel *model)
{
  return PS_SUM_LIST (model)->sums->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  const PsSum *sum = ps_sum_list_get (PS_SUM_LIST (model), position);
  PsSumRow *row;

  if (sum == NULL)
    return NULL;

  row = g_object_new (PS_TYPE_SUM_ROW, NULL);
  row->selection = PS_SUM_LIST (model)->selection;
  row->sum = *sum;
  return row;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PsSumList,
                               ps_sum_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
ps_sum_list_finalize (GObject *object)
{
  g_array_unref (PS_SUM_LIST (object)->sums);
  ps_clear_later (&PS_SUM_LIST (object)->selection, ps_selection_unref);

  G_OBJECT_CLASS (ps_sum_list_parent_class)->finalize (object);
}

static void
ps_sum_list_class_init (PsSumListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sum_list_finalize;
}

static void
ps_sum_list_init (PsSumList *self)
{
}

PsSumList *
ps_sum_list_new (PsSelection *selection, GArray *sums)
{
  PsSumList *self = g_object_new (PS_TYPE_SUM_LIST, NULL);

  self->selection = ps_selection_ref (selection);
  self->sums = sums;
  return self;
}

PsSelection *
ps_sum_list_get_selection (PsSumList *self)
{
  return self->selection;
}

const PsSum *
ps_sum_list_get (PsSumList *self, guint position)
{
  return position < self->sums->len ? &g_array_index (self->sums, PsSum, position) : NULL;
}

guint
ps_sum_list_find (PsSumList *self, guint32 id)
{
  for (guint i = 0; i < self->sums->len; i++)
    if (g_array_index (self->sums, PsSum, i).id == id)
      return i;
  return PS_NONE;
}
