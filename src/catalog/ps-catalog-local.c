#include "config.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <string.h>

#include "ps-catalog-private.h"

/* What is known with no catalog file: the kernel's generic events, and the PMUs in sysfs. */

typedef struct
{
  const char *name, *alias, *brief;
} Generic;

/* An event's place in these lists is its config. */
static const Generic hardware_events[] = {
  { "cpu-cycles", "cycles", N_ ("Processor cycles, at whatever speed the clock runs") },
  { "instructions", NULL, N_ ("Instructions that were completed") },
  { "cache-references", NULL, N_ ("Cache accesses, on most processors to the last level") },
  { "cache-misses", NULL, N_ ("Cache misses, on most processors in the last level") },
  { "branch-instructions", "branches", N_ ("Branch instructions that were completed") },
  { "branch-misses", NULL, N_ ("Branches that were mispredicted") },
  { "bus-cycles", NULL, N_ ("Cycles of the bus clock") },
  { "stalled-cycles-frontend", "idle-cycles-frontend",
    N_ ("Cycles spent waiting for instructions to be fetched and decoded") },
  { "stalled-cycles-backend", "idle-cycles-backend",
    N_ ("Cycles spent waiting for data or for execution units") },
  { "ref-cycles", NULL, N_ ("Cycles of a clock whose speed does not change") },
};

static const Generic software_events[] = {
  { "cpu-clock", NULL, N_ ("Time on a processor, by its timer; works in virtual machines") },
  { "task-clock", NULL, N_ ("Time for which a task was running") },
  { "page-faults", "faults", N_ ("Page faults of any kind") },
  { "context-switches", "cs", N_ ("Switches from one task to another") },
  { "cpu-migrations", "migrations", N_ ("Moves of a task to another processor") },
  { "minor-faults", NULL, N_ ("Page faults that needed no reading from storage") },
  { "major-faults", NULL, N_ ("Page faults that had to wait for storage") },
  { "alignment-faults", NULL, N_ ("Unaligned accesses that the kernel had to complete") },
  { "emulation-faults", NULL, N_ ("Instructions that the kernel had to emulate") },
  { "dummy", NULL, N_ ("Counts nothing, and records only what happens to tasks and mappings") },
  { "bpf-output", NULL, N_ ("Data that BPF programs write") },
  { "cgroup-switches", NULL, N_ ("Switches to a task of another control group") },
};

enum
{
  LOADS = 1 << PERF_COUNT_HW_CACHE_OP_READ,
  STORES = 1 << PERF_COUNT_HW_CACHE_OP_WRITE,
  PREFETCHES = 1 << PERF_COUNT_HW_CACHE_OP_PREFETCH,
};

static const struct
{
  const char *name, *title;
  guint operations;
} caches[] = {
  { "L1-dcache", N_ ("Level 1 data cache"), LOADS | STORES | PREFETCHES },
  { "L1-icache", N_ ("Level 1 instruction cache"), LOADS | PREFETCHES },
  { "LLC", N_ ("Last-level cache"), LOADS | STORES | PREFETCHES },
  { "dTLB", N_ ("Data TLB"), LOADS | STORES | PREFETCHES },
  { "iTLB", N_ ("Instruction TLB"), LOADS },
  { "branch", N_ ("Branch predictor"), LOADS },
  { "node", N_ ("Memory of the local NUMA node"), LOADS | STORES | PREFETCHES },
};

/* For each operation, its accesses and its misses. */
static const Generic cache_results[][2] = {
  { { "loads", NULL, N_ ("reads") }, { "load-misses", NULL, N_ ("reads that missed") } },
  { { "stores", NULL, N_ ("writes") }, { "store-misses", NULL, N_ ("writes that missed") } },
  { { "prefetches", NULL, N_ ("prefetches") },
    { "prefetch-misses", NULL, N_ ("prefetches that missed") } },
};

static void
add_generic (PsCatalogBuilder *self, guint32 type, guint64 config, const Generic *generic)
{
  gboolean software = type == PERF_TYPE_SOFTWARE;
  PsPmuEvent *event =
      ps_catalog_builder_add_event (self, software ? "software" : "hardware", generic->name);

  /* perf takes "LLC-loads" in this spelling only. */
  event->entry.name = ps_catalog_builder_string (self, generic->name);
  event->entry.topic = software ? "software" : type == PERF_TYPE_HW_CACHE ? "cache" : "hardware";
  event->entry.brief = ps_catalog_builder_string (self, _ (generic->brief));
  event->entry.source = _ ("Built into the kernel");
  event->alias = ps_catalog_builder_string (self, generic->alias);
  event->kind = PS_PMU_EVENT_GENERIC;
  event->type = type;
  event->config[0] = config;
  event->has_config = TRUE;
}

static void
add_listed (PsCatalogBuilder *self, gboolean everyday)
{
  static const char *const names[] = {
    "cpu-cycles", "instructions", "cache-misses",     "branch-misses",
    "cpu-clock",  "page-faults",  "context-switches", NULL,
  };

  for (guint i = 0; i < G_N_ELEMENTS (hardware_events); i++)
    if (g_strv_contains (names, hardware_events[i].name) == everyday)
      add_generic (self, PERF_TYPE_HARDWARE, i, &hardware_events[i]);
  for (guint i = 0; i < G_N_ELEMENTS (software_events); i++)
    if (g_strv_contains (names, software_events[i].name) == everyday)
      add_generic (self, PERF_TYPE_SOFTWARE, i, &software_events[i]);
}

static char *
dup_cache_name (guint cache, guint op, guint miss)
{
  return g_strconcat (caches[cache].name, "-", cache_results[op][miss].name, NULL);
}

char *
ps_generic_event_dup_name (guint32 type, guint64 config)
{
  guint64 cache = config & 0xff, op = config >> 8 & 0xff, miss = config >> 16;

  if (type == PERF_TYPE_HARDWARE && config < G_N_ELEMENTS (hardware_events))
    return g_strdup (hardware_events[config].name);
  if (type == PERF_TYPE_SOFTWARE && config < G_N_ELEMENTS (software_events))
    return g_strdup (software_events[config].name);
  if (type == PERF_TYPE_HW_CACHE && cache < G_N_ELEMENTS (caches) &&
      op < G_N_ELEMENTS (cache_results) && miss < 2)
    return dup_cache_name (cache, op, miss);
  return NULL;
}

void
ps_catalog_add_generic (PsCatalogBuilder *self)
{
  /* The everyday events lead, so that the first screen has some that work with no counters too. */
  add_listed (self, TRUE);
  add_listed (self, FALSE);

  for (guint cache = 0; cache < G_N_ELEMENTS (caches); cache++)
    for (guint op = 0; op < G_N_ELEMENTS (cache_results); op++)
      for (guint miss = 0; miss < 2 && (caches[cache].operations >> op & 1) != 0; miss++)
        {
          const Generic *result = &cache_results[op][miss];
          g_autofree char *name = dup_cache_name (cache, op, miss);
          /* Translators: a cache and what is counted in it, as in "Data TLB: reads that missed" */
          g_autofree char *brief = g_strdup_printf (C_ ("cache event", "%s: %s"),
                                                    _ (caches[cache].title), _ (result->brief));

          add_generic (self, PERF_TYPE_HW_CACHE, cache | op << 8 | miss << 16,
                       &(Generic){ name, NULL, brief });
        }
}

static GPtrArray *
list_sysfs (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GPtrArray *paths = ps_catalog_list_folder (path, NULL);

  return paths != NULL ? paths : g_ptr_array_new ();
}

char *
ps_sysfs_path (const char *name)
{
  const char *sysfs = g_getenv ("SYSFS_PATH");

  return g_build_filename (sysfs != NULL ? sysfs : "/sys", name, NULL);
}

static GPtrArray *
list_devices (void)
{
  g_autofree char *bus = ps_sysfs_path ("bus/event_source");

  return list_sysfs (bus, "devices");
}

static char *
read_line (const char *path)
{
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_strstrip (text) : NULL;
}

/* The name that catalogs have for a device: "uncore_cha" for "uncore_cha_12". Its events are listed
 * once under that name, which perf takes to mean all such devices. */
static char *
dup_pmu_name (const char *device)
{
  char *name = g_path_get_basename (device);
  char *suffix = strrchr (name, '_');

  if (g_str_has_prefix (name, "uncore_") && g_ascii_isdigit (suffix[1]))
    *suffix = '\0';
  return name;
}

GPtrArray *
ps_sysfs_list_pmus (void)
{
  g_autoptr (GPtrArray) devices = list_devices ();
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < devices->len; i++)
    g_ptr_array_add (names, dup_pmu_name (devices->pdata[i]));
  return names;
}

void
ps_catalog_read_sysfs_layouts (PsCatalogBuilder *self)
{
  g_autoptr (GPtrArray) devices = list_devices ();

  for (guint i = 0; i < devices->len; i++)
    {
      g_autoptr (GPtrArray) formats = list_sysfs (devices->pdata[i], "format");
      g_autofree char *identifier_path = g_build_filename (devices->pdata[i], "identifier", NULL);
      char *identifier = read_line (identifier_path);
      GArray *layout;

      if (identifier != NULL)
        g_ptr_array_add (self->identifiers, identifier);
      if (formats->len == 0)
        continue;

      layout = ps_layout_new ();
      for (guint j = 0; j < formats->len; j++)
        {
          g_autofree char *name = g_filename_display_basename (formats->pdata[j]);
          g_autofree char *format = read_line (formats->pdata[j]);

          if (format != NULL)
            ps_layout_add (layout, name, format);
        }
      g_hash_table_insert (self->catalog->layouts, dup_pmu_name (devices->pdata[i]), layout);
    }
}

void
ps_catalog_add_sysfs_events (PsCatalogBuilder *self)
{
  g_autoptr (GPtrArray) devices = list_devices ();

  for (guint i = 0; i < devices->len; i++)
    {
      g_autoptr (GPtrArray) paths = list_sysfs (devices->pdata[i], "events");
      g_autofree char *pmu = dup_pmu_name (devices->pdata[i]);

      for (guint j = 0; j < paths->len; j++)
        {
          g_autofree char *name = g_path_get_basename (paths->pdata[j]);
          g_autofree char *terms = NULL;
          PsPmuEvent *event;

          /* NAME.scale, NAME.unit and their kin are about the event NAME. */
          if (strchr (name, '.') == NULL)
            terms = read_line (paths->pdata[j]);
          if (terms == NULL || !ps_terms_are_plain (terms))
            continue;

          event = ps_catalog_builder_add_event (self, pmu, name);
          event->terms = ps_catalog_builder_string (self, terms);
          event->incomplete = strchr (terms, '?') != NULL;
          event->entry.topic = "kernel PMU";
          event->entry.source = ps_catalog_builder_string (self, devices->pdata[i]);
        }
    }
}
