#include "config.h"

#include "ps-event-names.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <string.h>

#include "ps-enclosures.h"

#define MAX_NAMES_LISTED 8

/* The user, kernel, interrupt and enable bits of an x86 event selector. libpfm's codes have them
 * set, as in r5301a2, and the kernel ignores them. */
#define X86_CONTROL_BITS G_GUINT64_CONSTANT (0x530000)

/* The kernel's generic events that are one raw event on every CPU of a kind. */
static const struct
{
  PsCpuKind cpu;
  guint64 generic, raw;
} equivalents[] = {
  { PS_CPU_INTEL, PERF_COUNT_HW_CPU_CYCLES, 0x3c },
  { PS_CPU_INTEL, PERF_COUNT_HW_INSTRUCTIONS, 0xc0 },
  { PS_CPU_INTEL, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc4 },
  { PS_CPU_INTEL, PERF_COUNT_HW_BRANCH_MISSES, 0xc5 },
  { PS_CPU_AMD, PERF_COUNT_HW_CPU_CYCLES, 0x76 },
  { PS_CPU_AMD, PERF_COUNT_HW_INSTRUCTIONS, 0xc0 },
  { PS_CPU_AMD, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc2 },
  { PS_CPU_AMD, PERF_COUNT_HW_BRANCH_MISSES, 0xc3 },
  { PS_CPU_ARM64, PERF_COUNT_HW_CPU_CYCLES, 0x11 },
  { PS_CPU_ARM64, PERF_COUNT_HW_INSTRUCTIONS, 0x08 },
};

/* The PMU whose layout the config of @event has, or NULL. */
static const char *
get_encoding_pmu (const PsEvent *event)
{
  if (event->encoding.type == PERF_TYPE_RAW)
    return event->encoding.pmu != NULL ? event->encoding.pmu : PS_CORE_PMU;
  return event->encoding.type >= PERF_TYPE_MAX ? event->encoding.pmu : NULL;
}

/* The high half of a generic event's config chooses among the PMUs of a hybrid CPU. */
static gboolean
is_generic (const PsEvent *event, const PsPmuEvent *entry)
{
  return entry->kind == PS_PMU_EVENT_GENERIC && event->encoding.type == entry->type &&
         (guint32) event->encoding.config == entry->config[0];
}

static void
get_config (const PsEvent *event, PsCpuKind cpu, guint64 config[PS_N_CONFIGS])
{
  gboolean x86 = cpu == PS_CPU_INTEL || cpu == PS_CPU_AMD;

  config[0] = event->encoding.config;
  config[1] = event->encoding.config1;
  config[2] = event->encoding.config2;
  config[3] = 0;
  if (x86 && ps_pmu_is_core (get_encoding_pmu (event)))
    config[0] &= ~X86_CONTROL_BITS;
}

/* Splits "NAME:u" and "pmu/NAME/u". */
static char *
dup_bare_name (const char *name, const char **modifiers)
{
  const char *first = strchr (name, '/'), *last = strrchr (name, '/');
  const char *colon = strrchr (name, ':');

  if (first != last)
    {
      *modifiers = last + 1 + (last[1] == ':');
      return g_strndup (first + 1, last - first - 1);
    }

  if (colon == NULL || colon[1 + strspn (colon + 1, "ukhIGHpPSDWeR")] != '\0')
    colon = name + strlen (name);
  *modifiers = colon + (*colon != '\0');
  return g_strndup (name, colon - name);
}

/* "r01a2", "raw 0x1a2" or "event=0xa2,umask=1", as against a name that somebody chose, which may
 * have terms too: "mem-loads,ldlat=30". */
static gboolean
is_encoding (const char *name)
{
  guint64 value;

  return g_regex_match_simple ("(^|,)(event|eventid|config)=", name, G_REGEX_RAW, 0) ||
         g_str_has_prefix (name, "raw ") ||
         (*name == 'r' && (ps_parse_number (name + 1, &value) ||
                           g_ascii_string_to_unsigned (name + 1, 16, 0, G_MAXUINT64, NULL, NULL)));
}

gboolean
ps_event_is_pmu_event (const PsEvent *event)
{
  return get_encoding_pmu (event) != NULL;
}

gboolean
ps_profile_has_pmu_events (const PsProfile *self)
{
  for (guint32 i = 0; i < self->n_events; i++)
    if (self->events[i].total.samples > 0 && get_encoding_pmu (&self->events[i]) != NULL)
      return TRUE;
  return FALSE;
}

GPtrArray *
ps_event_find_in_catalog (const PsEvent *event, const PsCatalog *catalog)
{
  const char *pmu = get_encoding_pmu (event), *modifiers;
  g_autofree char *name = dup_bare_name (event->recorded_name, &modifiers);
  const PsPmuEvent *named = ps_catalog_find_event (catalog, pmu, name);
  guint64 config[PS_N_CONFIGS];
  GPtrArray *found;

  if (pmu == NULL)
    {
      found = g_ptr_array_new ();
      for (guint i = 0; i < catalog->events->len; i++)
        if (is_generic (event, catalog->events->pdata[i]))
          g_ptr_array_add (found, catalog->events->pdata[i]);
    }
  else
    {
      get_config (event, catalog->kind, config);
      found = ps_catalog_find_encoding (catalog, pmu, config);
    }

  /* The name that it was recorded under comes first, unless the encoding says otherwise. */
  if (named != NULL && (g_ptr_array_remove (found, (gpointer) named) || !named->has_config))
    g_ptr_array_insert (found, 0, (gpointer) named);
  return found;
}

GHashTable *
ps_profile_find_in_catalog (const PsProfile *self, const PsCatalog *catalog)
{
  GHashTable *entries = g_hash_table_new (NULL, NULL);

  for (guint32 i = 0; i < self->n_events; i++)
    {
      g_autoptr (GPtrArray) found = ps_event_find_in_catalog (&self->events[i], catalog);

      for (guint j = 0; j < found->len; j++)
        g_hash_table_add (entries, found->pdata[j]);
    }

  return entries;
}

static gboolean
are_equivalent (PsCpuKind cpu, guint64 generic, const guint64 config[PS_N_CONFIGS])
{
  for (guint i = 0; i < G_N_ELEMENTS (equivalents); i++)
    if (equivalents[i].cpu == cpu && equivalents[i].generic == generic)
      return equivalents[i].raw == config[0] && config[1] == 0;
  return FALSE;
}

gboolean
ps_event_counts (const PsEvent *event, const PsEventUse *use, PsCpuKind cpu)
{
  const char *pmu = get_encoding_pmu (event), *modifiers;
  guint64 config[PS_N_CONFIGS];
  g_autofree char *name = NULL;
  g_autofree char *wanted = NULL;

  if (pmu != NULL)
    get_config (event, cpu, config);

  if (use->event != NULL && use->event->kind == PS_PMU_EVENT_GENERIC)
    return is_generic (event, use->event) ||
           (use->event->type == PERF_TYPE_HARDWARE && pmu != NULL && ps_pmu_is_core (pmu) &&
            are_equivalent (cpu, use->event->config[0], config));

  if (use->has_config && pmu != NULL)
    return ps_pmu_matches (use->pmu, pmu) && memcmp (config, use->config, sizeof config) == 0;

  if (use->has_config)
    return event->encoding.type == PERF_TYPE_HARDWARE && ps_pmu_is_core (use->pmu) &&
           ps_pmu_matches (use->pmu,
                           event->encoding.pmu != NULL ? event->encoding.pmu : PS_CORE_PMU) &&
           are_equivalent (cpu, (guint32) event->encoding.config, use->config);

  name = dup_bare_name (event->recorded_name, &modifiers);
  wanted = dup_bare_name (use->name, &modifiers);
  return g_ascii_strcasecmp (name, wanted) == 0 &&
         (use->pmu == NULL || pmu == NULL || ps_pmu_matches (use->pmu, pmu));
}

static void
rename_event (PsProfile *self, PsEvent *event)
{
  const char *modifiers;
  g_autofree char *old = dup_bare_name (event->recorded_name, &modifiers);
  g_autoptr (GPtrArray) found = NULL;
  g_autofree char *name = NULL;
  const PsCatalogEntry *entry;

  if (get_encoding_pmu (event) == NULL || !is_encoding (old))
    return;

  found = ps_event_find_in_catalog (event, self->catalog);
  if (found->len == 0)
    return;

  /* The kinds of core in a hybrid CPU share names. */
  entry = found->pdata[0];
  if (g_str_has_prefix (get_encoding_pmu (event), "cpu_"))
    name = g_strdup_printf ("%s/%s/%s", event->encoding.pmu, entry->name, modifiers);
  else
    name = g_strconcat (entry->name, *modifiers != '\0' ? ":" : "", modifiers, NULL);
  event->name = g_string_chunk_insert (self->strings, name);
}

/* The same raw code can be another event on another kind of core. */
static void
part_unlike_kinds (PsProfile *self, guint32 index)
{
  PsEvent *event = &self->events[index];
  const PsEvent *first = &self->events[event->whole];
  const char *modifiers;
  g_autofree char *name = dup_bare_name (event->name, &modifiers);
  g_autofree char *first_name = dup_bare_name (first->name, &modifiers);

  if (event->core != NULL && event->kind == PS_EVENT_KIND_HARDWARE &&
      !g_str_equal (event->name, event->recorded_name) &&
      !g_str_equal (first->name, first->recorded_name) &&
      g_ascii_strcasecmp (name, first_name) != 0)
    event->whole = index;
}

gboolean
ps_profile_wants_catalog (const PsProfile *self, const PsCatalogOptions *options)
{
  return ps_profile_has_pmu_events (self) || (options->paths != NULL && options->paths[0] != NULL);
}

static gboolean
apply_catalog (PsProfile *self,
               const PsCatalogOptions *options,
               GCancellable *cancellable,
               GError **error)
{
  PsCatalogOptions own = *options;

  if (!ps_profile_wants_catalog (self, options))
    return TRUE;

  /* A recording that does not name its CPU is not to be taken for one of this machine. */
  if (own.cpu == NULL)
    own.cpu = self->info->cpuid != NULL ? self->info->cpuid : "unknown";
  own.flags |= PS_CATALOG_GENERIC | PS_CATALOG_STRICT;
  if (ps_profile_has_pmu_events (self))
    own.flags |= PS_CATALOG_INSTALLED | PS_CATALOG_SYSFS;

  self->catalog = ps_catalog_load (&own, cancellable, error);
  if (self->catalog == NULL)
    return FALSE;

  for (guint i = 0; i < self->catalog->warnings->len; i++)
    g_ptr_array_add (self->warnings, g_strdup (self->catalog->warnings->pdata[i]));
  for (guint32 i = 0; i < self->n_events; i++)
    {
      rename_event (self, &self->events[i]);
      part_unlike_kinds (self, i);
    }
  return TRUE;
}

gboolean
ps_profile_apply_catalog (PsProfile *self,
                          const PsCatalogOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  for (guint i = 0; self->enclosures != NULL && i < self->enclosures->runs->len; i++)
    if (!apply_catalog (g_array_index (self->enclosures->runs, PsEnclosedRun, i).profile, options,
                        cancellable, error))
      return FALSE;
  return apply_catalog (self, options, cancellable, error);
}

const PsPmuEvent *
ps_profile_get_catalog_event (const PsProfile *self, guint32 event)
{
  g_autoptr (GPtrArray) found = NULL;

  if (self->catalog == NULL || !ps_event_is_pmu_event (&self->events[event]))
    return NULL;

  found = ps_event_find_in_catalog (&self->events[event], self->catalog);
  return found->len > 0 ? found->pdata[0] : NULL;
}

char *
ps_profile_explain_event_name (const PsProfile *self, guint32 index)
{
  const PsEvent *event = &self->events[index];
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) others = g_string_new (NULL);
  g_autoptr (GPtrArray) found = NULL;

  if (self->catalog == NULL || get_encoding_pmu (event) == NULL)
    return NULL;

  if (!g_str_equal (event->name, event->recorded_name))
    g_string_printf (text, _ ("Recorded as %s."), event->recorded_name);

  found = ps_event_find_in_catalog (event, self->catalog);
  for (guint i = 1; i < found->len && i <= MAX_NAMES_LISTED + 1; i++)
    g_string_append_printf (others, "%s%s", i > 1 ? ", " : "",
                            i > MAX_NAMES_LISTED ? "…"
                                                 : ((PsCatalogEntry *) found->pdata[i])->name);

  if (found->len > 1)
    g_string_append_printf (g_string_append_c (text, ' '),
                            ngettext ("%u other name has the same encoding: %s.",
                                      "%u other names have the same encoding: %s.", found->len - 1),
                            found->len - 1, others->str);

  return text->len > 0 ? g_strchug (g_strdup (text->str)) : NULL;
}
