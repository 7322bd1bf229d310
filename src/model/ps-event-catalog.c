#include "ps-event-catalog.h"

#include "ps-worker.h"

struct _PsEventItem
{
  GObject parent_instance;

  PsCatalog *catalog;
  const PsCatalogEntry *entry;
};

G_DEFINE_FINAL_TYPE (PsEventItem, ps_event_item, G_TYPE_OBJECT)

static void
ps_event_item_finalize (GObject *object)
{
  ps_catalog_unref (PS_EVENT_ITEM (object)->catalog);
  G_OBJECT_CLASS (ps_event_item_parent_class)->finalize (object);
}

static void
ps_event_item_class_init (PsEventItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_item_finalize;
}

static void
ps_event_item_init (PsEventItem *self)
{
}

const PsCatalogEntry *
ps_event_item_get_entry (PsEventItem *self)
{
  return self->entry;
}

struct _PsEventCatalog
{
  GObject parent_instance;

  PsWorker *worker;
  gboolean loading;
  PsCatalog *catalog;
  PsCatalogFilter filter;
  GPtrArray *found;
};

static guint loaded_signal;

static GType
get_item_type (GListModel *model)
{
  return PS_TYPE_EVENT_ITEM;
}

static guint
get_n_items (GListModel *model)
{
  return PS_EVENT_CATALOG (model)->found->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  PsEventCatalog *self = PS_EVENT_CATALOG (model);
  PsEventItem *item;

  if (position >= self->found->len)
    return NULL;

  item = g_object_new (PS_TYPE_EVENT_ITEM, NULL);
  item->catalog = ps_catalog_ref (self->catalog);
  item->entry = self->found->pdata[position];
  return item;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PsEventCatalog,
                               ps_event_catalog,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
clear_filter (PsCatalogFilter *filter)
{
  g_free ((char *) filter->text);
  g_free ((char *) filter->pmu);
  g_free ((char *) filter->topic);
  g_clear_pointer (&filter->among, g_hash_table_unref);
}

static void
ps_event_catalog_finalize (GObject *object)
{
  PsEventCatalog *self = PS_EVENT_CATALOG (object);

  ps_worker_free (self->worker);
  clear_filter (&self->filter);
  g_ptr_array_unref (self->found);
  ps_clear_later (&self->catalog, ps_catalog_unref);

  G_OBJECT_CLASS (ps_event_catalog_parent_class)->finalize (object);
}

static void
ps_event_catalog_class_init (PsEventCatalogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_catalog_finalize;

  loaded_signal = g_signal_new ("loaded", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_event_catalog_init (PsEventCatalog *self)
{
  self->worker = ps_worker_new (self);
  self->found = g_ptr_array_new ();
}

PsEventCatalog *
ps_event_catalog_new (void)
{
  return g_object_new (PS_TYPE_EVENT_CATALOG, NULL);
}

/* Takes @found. */
static void
set_found (PsEventCatalog *self, GPtrArray *found)
{
  g_autoptr (GPtrArray) old = self->found;

  self->found = found;
  if (old->len > 0 || found->len > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), 0, old->len, found->len);
}

static gpointer
run_load (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  PsCatalogOptions *options = input;

  options->flags |= PS_CATALOG_TOLERANT;
  return ps_catalog_load (options, cancellable, error);
}

static void
apply_load (gpointer owner, gpointer result, const GError *error)
{
  PsEventCatalog *self = owner;

  if (result == NULL)
    return;

  set_found (self, g_ptr_array_new ());
  ps_clear_later (&self->catalog, ps_catalog_unref);
  g_clear_pointer (&self->filter.among, g_hash_table_unref);
  self->catalog = result;
  self->loading = FALSE;

  g_signal_emit (self, loaded_signal, 0);
  if (self->found->len == 0)
    set_found (self, ps_catalog_search (self->catalog, &self->filter));
}

void
ps_event_catalog_load (PsEventCatalog *self, const PsCatalogOptions *options)
{
  static const PsJob job = {
    .run = run_load,
    .apply = apply_load,
    .free_input = (GDestroyNotify) ps_catalog_options_free,
    .free_result = (GDestroyNotify) ps_catalog_unref,
  };

  self->loading = TRUE;
  ps_worker_cancel (self->worker);
  ps_worker_submit (self->worker, &job, NULL, ps_catalog_options_copy (options));
}

gboolean
ps_event_catalog_is_loading (PsEventCatalog *self)
{
  return self->loading;
}

PsCatalog *
ps_event_catalog_get_catalog (PsEventCatalog *self)
{
  return self->catalog;
}

void
ps_event_catalog_set_filter (PsEventCatalog *self, const PsCatalogFilter *filter)
{
  PsCatalogFilter old = self->filter;

  self->filter = (PsCatalogFilter){
    .text = g_strdup (filter->text),
    .pmu = g_strdup (filter->pmu),
    .topic = g_strdup (filter->topic),
    .precise = filter->precise,
    .among = filter->among != NULL ? g_hash_table_ref (filter->among) : NULL,
  };
  clear_filter (&old);

  if (self->catalog != NULL)
    set_found (self, ps_catalog_search (self->catalog, &self->filter));
}

const PsCatalogEntry *
ps_event_catalog_get_entry (PsEventCatalog *self, guint position)
{
  return position < self->found->len ? self->found->pdata[position] : NULL;
}
