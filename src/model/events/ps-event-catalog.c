#include "config.h"

#include "ps-event-catalog.h"

#include <glib/gi18n.h>

#include "ps-event-facts.h"
#include "ps-event-names.h"
#include "ps-metric.h"
#include "ps-properties.h"
#include "ps-worker.h"

#define MAX_SUMMARY_CHARS 200 /* no row is wide enough for more, and laying text out takes time */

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

static const char *
get_name (PsEventItem *self)
{
  return self->entry->name;
}

static char *
dup_tags (PsEventItem *self)
{
  const PsCatalogEntry *entry = self->entry;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) tags = NULL;

  if (entry->obstacle != PS_OBSTACLE_NONE)
    g_strv_builder_add (builder, _ ("Unavailable"));
  if (entry->deprecated)
    g_strv_builder_add (builder, _ ("Deprecated"));
  if (entry->is_metric)
    g_strv_builder_add (builder, _ ("Metric"));
  else if (((const PsPmuEvent *) entry)->precise != PS_PRECISE_NO && !entry->deprecated)
    g_strv_builder_add (builder, _ ("Precise"));
  g_strv_builder_add (builder, entry->pmu);

  tags = g_strv_builder_end (builder);
  return g_strjoinv (" · ", tags);
}

static char *
dup_summary (PsEventItem *self)
{
  const PsCatalogEntry *entry = self->entry;

  if (*entry->brief == '\0' && !entry->is_metric)
    return g_strdup (((const PsPmuEvent *) entry)->terms);
  return g_utf8_substring (entry->brief, 0,
                           MIN (g_utf8_strlen (entry->brief, -1), MAX_SUMMARY_CHARS));
}

static void
ps_event_item_class_init (PsEventItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_item_finalize;

  PS_INSTALL_PROPERTIES (klass, { "name", G_TYPE_STRING, get_name },
                         { "tags", G_TYPE_STRING, dup_tags, .dups = TRUE },
                         { "summary", G_TYPE_STRING, dup_summary, .dups = TRUE });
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

GPtrArray *
ps_event_item_list_uses (PsEventItem *self)
{
  GPtrArray *uses = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_event_use_free);

  ps_catalog_entry_add_uses (self->entry, self->catalog, uses);
  return uses;
}

struct _PsEventCatalog
{
  GObject parent_instance;

  PsWorker *worker;
  gboolean loading;
  PsCatalog *catalog;
  PsProfile *profile;
  GHashTable *in_profile; /* the entries that are */
  PsCatalogFilter filter;
  gboolean recorded;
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
}

static void
ps_event_catalog_finalize (GObject *object)
{
  PsEventCatalog *self = PS_EVENT_CATALOG (object);

  ps_worker_free (self->worker);
  clear_filter (&self->filter);
  g_ptr_array_unref (self->found);
  g_clear_pointer (&self->in_profile, g_hash_table_unref);
  ps_clear_later (&self->catalog, ps_catalog_unref);
  ps_clear_later (&self->profile, ps_profile_unref);

  G_OBJECT_CLASS (ps_event_catalog_parent_class)->finalize (object);
}

static gboolean
is_loading (PsEventCatalog *self)
{
  return self->loading;
}

static const char *
get_cpu (PsEventCatalog *self)
{
  return self->catalog != NULL ? self->catalog->cpu : NULL;
}

static gboolean
has_problem (PsEventCatalog *self)
{
  return self->catalog != NULL && self->catalog->warnings->len > 0;
}

static char *
dup_notice (PsEventCatalog *self)
{
  char *notice = has_problem (self)      ? g_strdup (self->catalog->warnings->pdata[0])
                 : self->catalog != NULL ? ps_catalog_dup_notice (self->catalog)
                                         : NULL;

  return notice != NULL ? notice : g_strdup ("");
}

static gboolean
has_notice (PsEventCatalog *self)
{
  g_autofree char *notice = dup_notice (self);

  return *notice != '\0';
}

static const char *
get_advice (PsEventCatalog *self)
{
  const char *gap = self->catalog != NULL ? ps_catalog_explain_tracepoints (self->catalog) : NULL;

  return gap != NULL ? gap : _ ("Try other words or fewer filters");
}

static gboolean
has_profile (PsEventCatalog *self)
{
  return self->profile != NULL;
}

static void
ps_event_catalog_class_init (PsEventCatalogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_catalog_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "loading", G_TYPE_BOOLEAN, is_loading }, { "cpu", G_TYPE_STRING, get_cpu },
      { "notice", G_TYPE_STRING, dup_notice, .dups = TRUE },
      { "advice", G_TYPE_STRING, get_advice }, { "has-notice", G_TYPE_BOOLEAN, has_notice },
      { "has-problem", G_TYPE_BOOLEAN, has_problem },
      { "has-profile", G_TYPE_BOOLEAN, has_profile });

  loaded_signal = g_signal_new ("loaded", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_event_catalog_init (PsEventCatalog *self)
{
  self->worker = ps_worker_new (self);
  self->found = g_ptr_array_new ();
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

static void
search (PsEventCatalog *self)
{
  self->filter.among = self->recorded ? self->in_profile : NULL;
  set_found (self, ps_catalog_search (self->catalog, &self->filter));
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
  g_clear_pointer (&self->in_profile, g_hash_table_unref);
  self->catalog = result;
  self->loading = FALSE;
  if (self->profile != NULL)
    self->in_profile = ps_profile_find_in_catalog (self->profile, self->catalog);

  ps_notify_changes (self);
  g_signal_emit (self, loaded_signal, 0);
  if (self->found->len == 0)
    search (self);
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
  ps_notify_changes (self);
}

void
ps_event_catalog_set_profile (PsEventCatalog *self, PsProfile *profile)
{
  g_return_if_fail (self->profile == NULL);

  self->profile = ps_profile_ref (profile);
  ps_notify_changes (self);
}

PsCatalog *
ps_event_catalog_get_catalog (PsEventCatalog *self)
{
  return self->catalog;
}

void
ps_event_catalog_set_filter (PsEventCatalog *self, const PsCatalogFilter *filter, gboolean recorded)
{
  PsCatalogFilter old = self->filter;

  self->filter = (PsCatalogFilter){
    .text = g_strdup (filter->text),
    .pmu = g_strdup (filter->pmu),
    .topic = g_strdup (filter->topic),
    .precise = filter->precise,
  };
  self->recorded = recorded;
  clear_filter (&old);

  if (self->catalog != NULL)
    search (self);
}

guint
ps_event_catalog_find (PsEventCatalog *self, const char *pmu, const char *name)
{
  for (guint i = 0; i < self->found->len; i++)
    {
      const PsCatalogEntry *entry = self->found->pdata[i];

      if (g_str_equal (entry->pmu, pmu) && g_str_equal (entry->name, name))
        return i;
    }

  return G_MAXUINT;
}
