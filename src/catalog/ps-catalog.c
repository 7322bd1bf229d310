#include "config.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <string.h>

#include "ps-catalog-private.h"
#include "ps-text.h"

static void
free_metric (gpointer data)
{
  PsMetric *metric = data;

  ps_expr_free (metric->expr);
  g_free (metric);
}

PsCatalog *
ps_catalog_new (void)
{
  PsCatalog *self = g_atomic_rc_box_new0 (PsCatalog);

  self->events = g_ptr_array_new_with_free_func (g_free);
  self->metrics = g_ptr_array_new_with_free_func (free_metric);
  self->metrics_by_rank = g_ptr_array_new ();
  self->models = g_ptr_array_new ();
  self->origins = g_hash_table_new (g_str_hash, g_str_equal);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->strings = g_string_chunk_new (1 << 16);
  self->events_by_key =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  self->layouts =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

static void
clear_catalog (gpointer data)
{
  PsCatalog *self = data;

  g_free (self->cpu);
  g_ptr_array_unref (self->events);
  g_ptr_array_unref (self->metrics);
  g_ptr_array_unref (self->metrics_by_rank);
  g_ptr_array_unref (self->models);
  g_hash_table_unref (self->origins);
  g_ptr_array_unref (self->warnings);
  g_hash_table_unref (self->events_by_key);
  g_hash_table_unref (self->layouts);
  g_string_chunk_free (self->strings);
}

PsCatalog *
ps_catalog_ref (PsCatalog *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ps_catalog_unref (PsCatalog *self)
{
  g_atomic_rc_box_release_full (self, clear_catalog);
}

const char *
ps_catalog_get_cpu_title (const PsCatalog *self)
{
  return self->model != NULL ? self->model->title : self->cpu;
}

char *
ps_catalog_dup_notice (const PsCatalog *self)
{
  if (self->stand_in != NULL)
    return g_strdup_printf (_ ("No catalog for %s. These events are for %s, and may differ"),
                            self->model->title, self->stand_in->title);
  if (self->n_files > 0)
    return NULL;
  if (self->model == NULL)
    return g_strdup (
        _ ("There is no catalog for this CPU, so only the kernel’s own events are listed"));
  return g_strdup_printf (_ ("No catalog for %s. Only the kernel’s events are listed"),
                          self->model->title);
}

char *
ps_catalog_fold (const char *text)
{
  char *folded = g_str_is_ascii (text) ? g_ascii_strdown (text, -1) : g_utf8_strdown (text, -1);

  for (char *dot = strchr (folded, '.'); dot != NULL; dot = strchr (dot, '.'))
    *dot = '_';
  return folded;
}

const char *
ps_catalog_builder_string (PsCatalogBuilder *self, const char *text)
{
  g_autofree char *line = NULL;
  g_autofree char *safe = NULL;

  if (text == NULL)
    return "";

  line = g_strstrip (g_strdup (text));
  for (char *at = strpbrk (line, "\n\r\t"); at != NULL; at = strpbrk (at, "\n\r\t"))
    *at = ' ';
  safe = ps_text_sanitize (line, -1);
  return g_string_chunk_insert_const (self->catalog->strings, safe);
}

static const char *
add_folded (PsCatalog *self, const char *text)
{
  g_autofree char *folded = ps_catalog_fold (text);

  return g_string_chunk_insert (self->strings, folded);
}

static void
init_entry (PsCatalogBuilder *self, PsCatalogEntry *entry, const char *pmu, const char *name)
{
  entry->name = ps_catalog_builder_string (self, name);
  entry->key = add_folded (self->catalog, entry->name);
  entry->pmu = ps_catalog_builder_string (self, pmu != NULL ? pmu : PS_CORE_PMU);
  entry->topic = entry->brief = entry->details = entry->source = "";
  entry->root = self->root;
}

PsPmuEvent *
ps_catalog_builder_add_event (PsCatalogBuilder *self, const char *pmu, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  PsPmuEvent *event = g_new0 (PsPmuEvent, 1);

  init_entry (self, &event->entry, pmu, lower);
  event->alias = event->terms = event->counters = event->errata = event->fields = "";
  g_ptr_array_add (self->catalog->events, event);
  return event;
}

PsMetric *
ps_catalog_builder_add_metric (
    PsCatalogBuilder *self, const char *pmu, const char *name, const char *formula, GError **error)
{
  PsExpr *expr = ps_expr_parse (formula, error);
  PsMetric *metric;

  if (expr == NULL)
    return NULL;

  metric = g_new0 (PsMetric, 1);
  init_entry (self, &metric->entry, pmu, name);
  metric->entry.is_metric = TRUE;
  metric->entry.topic = "metrics";
  metric->formula = ps_catalog_builder_string (self, formula);
  metric->groups = metric->threshold = metric->unit = "";
  metric->scale = 1;
  metric->expr = expr;
  g_ptr_array_add (self->catalog->metrics, metric);
  return metric;
}

void
ps_catalog_builder_warn (PsCatalogBuilder *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_ptr_array_add (self->catalog->warnings, ps_text_sanitize (message, -1));
}

void
ps_catalog_builder_add_model (PsCatalogBuilder *self, const char *name, const char *origin)
{
  char *own = (char *) ps_catalog_builder_string (self, name);

  if (g_hash_table_contains (self->catalog->origins, own))
    return;

  g_hash_table_insert (self->catalog->origins, own,
                       (char *) ps_catalog_builder_string (self, origin));
  g_ptr_array_add (self->catalog->models, own);
}

gboolean
ps_pmu_is_core (const char *pmu)
{
  return g_str_equal (pmu, PS_CORE_PMU) || g_str_has_prefix (pmu, "cpu_") ||
         g_str_has_prefix (pmu, "armv") || g_str_has_prefix (pmu, "apple_") ||
         g_str_equal (pmu, "cpum_cf");
}

const GArray *
ps_catalog_get_layout (const PsCatalog *self, const char *pmu)
{
  const GArray *layout = g_hash_table_lookup (self->layouts, pmu);

  if (layout == NULL && ps_pmu_is_core (pmu))
    layout = g_hash_table_lookup (self->layouts, PS_CORE_PMU);
  return layout;
}

/* Keeps the first of the entries that have one name and PMU. Within one source, those that are
 * defined in different ways all stay, since nothing says which is right. */
static gboolean
is_repeat (GHashTable *seen, const PsCatalogEntry *entry, const char *definition)
{
  g_autofree char *lower = g_ascii_strdown (entry->name, -1);
  char *name = g_strconcat (entry->pmu, "\n", lower, NULL);
  char *whole = g_strconcat (name, "\n", definition, NULL);
  const PsCatalogEntry *first = g_hash_table_lookup (seen, name);

  if (first == NULL)
    g_hash_table_insert (seen, name, (gpointer) entry);
  else
    g_free (name);

  return !g_hash_table_add (seen, whole) || (first != NULL && first->root != entry->root);
}

static void
index_event (PsCatalog *self, const char *key, PsPmuEvent *event)
{
  GPtrArray *same = g_hash_table_lookup (self->events_by_key, key);

  if (same == NULL)
    {
      same = g_ptr_array_new ();
      g_hash_table_insert (self->events_by_key, (gpointer) key, same);
    }
  g_ptr_array_add (same, event);
}

static void
set_haystack (PsCatalog *self, PsCatalogEntry *entry, const char *one, const char *two)
{
  g_autofree char *text = g_strjoin ("\n", entry->brief, entry->details, one, two, NULL);

  entry->haystack = add_folded (self, text);
}

/* Newer catalogs have the kernel's own events too, with terms that no PMU's layout
 * has: they stand for a type and a config. */
static void
recognize_kernel_event (PsPmuEvent *event)
{
  static const struct
  {
    const char *start;
    guint32 type;
  } spellings[] = {
    { "legacy-hardware-config=", PERF_TYPE_HARDWARE },
    { "legacy-cache-config=", PERF_TYPE_HW_CACHE },
    { "config=", PERF_TYPE_SOFTWARE },
  };

  if (g_str_equal (event->entry.pmu, "tool"))
    event->kind = PS_PMU_EVENT_NAMED;

  for (guint i = 0; event->kind == PS_PMU_EVENT_TERMS && i < G_N_ELEMENTS (spellings); i++)
    {
      gboolean software = spellings[i].type == PERF_TYPE_SOFTWARE;

      if (!g_str_has_prefix (event->terms, spellings[i].start) ||
          software != g_str_equal (event->entry.pmu, "software") ||
          !ps_parse_number (event->terms + strlen (spellings[i].start), &event->config[0]))
        continue;

      event->kind = PS_PMU_EVENT_GENERIC;
      event->type = spellings[i].type;
      event->has_config = TRUE;
      if (!software)
        event->entry.pmu = "hardware";
    }
}

void
ps_catalog_builder_finish_events (PsCatalogBuilder *self)
{
  PsCatalog *catalog = self->catalog;
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gsize n;
  g_autofree PsPmuEvent **all = (PsPmuEvent **) g_ptr_array_steal (catalog->events, &n);

  for (gsize i = 0; i < n; i++)
    {
      PsPmuEvent *event = all[i];

      recognize_kernel_event (event);
      if (is_repeat (seen, &event->entry, event->terms))
        {
          g_free (event);
          continue;
        }

      if (event->kind == PS_PMU_EVENT_TERMS)
        event->layout = ps_catalog_get_layout (catalog, event->entry.pmu);
      if (event->layout != NULL && !event->cut)
        event->has_config = ps_layout_encode (event->layout, event->terms, event->config);

      set_haystack (catalog, &event->entry, event->terms, event->alias);
      index_event (catalog, event->entry.key, event);
      if (*event->alias != '\0')
        index_event (catalog, add_folded (catalog, event->alias), event);
      g_ptr_array_add (catalog->events, event);
    }

  for (guint i = 0; i < catalog->metrics->len; i++)
    {
      PsMetric *metric = catalog->metrics->pdata[i];

      set_haystack (catalog, &metric->entry, metric->groups, "");
    }
}

/* A formula says "cha" or "imc_0" for the catalog's "uncore_cha" and "uncore_imc", and a recording
 * says "armv8_pmuv3_0" for its "cpu". */
gboolean
ps_pmu_matches (const char *known, const char *wanted)
{
  if (g_str_equal (known, wanted))
    return TRUE;
  if (ps_pmu_is_core (wanted))
    return g_str_equal (known, PS_CORE_PMU) ||
           (g_str_equal (wanted, PS_CORE_PMU) && g_str_equal (known, "cpum_cf"));

  known += g_str_has_prefix (known, "uncore_") ? strlen ("uncore_") : 0;
  wanted += g_str_has_prefix (wanted, "uncore_") ? strlen ("uncore_") : 0;
  if (!g_str_has_prefix (wanted, known))
    return FALSE;

  wanted += strlen (known);
  return wanted[strspn (wanted, "_" G_CSET_DIGITS)] == '\0';
}

const PsPmuEvent *
ps_catalog_find_event (const PsCatalog *self, const char *pmu, const char *name)
{
  g_autofree char *key = ps_catalog_fold (name);
  const GPtrArray *same = g_hash_table_lookup (self->events_by_key, key);

  const PsPmuEvent *first = NULL;

  /* Intel has both RS.EMPTY_COUNT and RS_EMPTY.COUNT. */
  for (guint i = 0; same != NULL && i < same->len; i++)
    {
      const PsPmuEvent *event = same->pdata[i];

      if (pmu != NULL && !ps_pmu_matches (event->entry.pmu, pmu))
        continue;
      if (g_ascii_strcasecmp (event->entry.name, name) == 0)
        return event;
      if (first == NULL)
        first = event;
    }

  return first;
}

/* A current name before a deprecated one, then the plainest. */
static int
compare_names (gconstpointer a, gconstpointer b)
{
  const PsCatalogEntry *first = *(PsCatalogEntry *const *) a;
  const PsCatalogEntry *second = *(PsCatalogEntry *const *) b;
  int order = first->deprecated - second->deprecated;

  if (order == 0)
    order = (int) first->root - (int) second->root;
  if (order == 0)
    order = (int) strlen (first->name) - (int) strlen (second->name);
  return order != 0 ? order : strcmp (first->name, second->name);
}

GPtrArray *
ps_catalog_find_encoding (const PsCatalog *self,
                          const char *pmu,
                          const guint64 config[PS_N_CONFIGS])
{
  GPtrArray *found = g_ptr_array_new ();

  for (guint i = 0; i < self->events->len; i++)
    {
      PsPmuEvent *event = self->events->pdata[i];

      if (event->kind == PS_PMU_EVENT_TERMS && event->has_config && !event->incomplete &&
          memcmp (event->config, config, sizeof event->config) == 0 &&
          ps_pmu_matches (event->entry.pmu, pmu))
        g_ptr_array_add (found, event);
    }

  g_ptr_array_sort (found, compare_names);
  return found;
}

char *
ps_pmu_event_describe (const PsPmuEvent *self, gboolean full)
{
  const PsCatalogEntry *entry = &self->entry;
  GString *out = g_string_new (full && *entry->details != '\0' ? entry->details : entry->brief);

  /* The notes are in English, as the descriptions that they continue are. */
  if (self->data_address)
    g_string_append (out, "  Supports address when precise");
  if (*self->errata != '\0')
    g_string_append_printf (out, "  Spec update: %s", self->errata);
  if (self->precise != PS_PRECISE_NO && strstr (entry->brief, "(Precise Event)") == NULL)
    g_string_append (out,
                     self->precise == PS_PRECISE_MUST ? " (Must be precise)" : " (Precise event)");

  return g_strchug (g_string_free (out, FALSE));
}

GPtrArray *
ps_pmu_event_list_fields (const PsPmuEvent *self)
{
  g_autoptr (GArray) terms = ps_terms_parse (self->terms);
  GPtrArray *fields = g_ptr_array_new ();

  for (guint i = 0; self->has_config && self->layout != NULL && i < self->layout->len; i++)
    {
      PsLayoutField *field = &g_array_index (self->layout, PsLayoutField, i);

      if (ps_terms_find (terms, field->name) != NULL)
        g_ptr_array_add (fields, field);
    }

  return fields;
}
