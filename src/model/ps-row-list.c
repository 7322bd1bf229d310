#include "ps-row-list.h"

struct _PsRowList
{
  GObject parent_instance;

  guint length;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return PS_ROW_LIST (model)->length;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < PS_ROW_LIST (model)->length ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PsRowList,
                               ps_row_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
ps_row_list_class_init (PsRowListClass *klass)
{
}

static void
ps_row_list_init (PsRowList *self)
{
}

PsRowList *
ps_row_list_new (void)
{
  return g_object_new (PS_TYPE_ROW_LIST, NULL);
}

void
ps_row_list_set_length (PsRowList *self, guint length)
{
  guint old = self->length, common = MIN (old, length);

  self->length = length;
  if (length != old)
    g_list_model_items_changed (G_LIST_MODEL (self), common, old - common, length - common);
}
