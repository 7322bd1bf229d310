/* Names for events that the file does not name, spelled as `perf record -e` takes them. */

#include "ps-file-private.h"

static const char *const hardware_names[] = {
  "cycles",
  "instructions",
  "cache-references",
  "cache-misses",
  "branches",
  "branch-misses",
  "bus-cycles",
  "stalled-cycles-frontend",
  "stalled-cycles-backend",
  "ref-cycles",
};

static const char *const software_names[] = {
  "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
  "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
  "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static gboolean
append_cache_name (GString *name, guint32 config)
{
  static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
                                        "iTLB",      "branch",    "node" };
  static const char *const outcomes[][2] = {
    { "loads", "load-misses" },
    { "stores", "store-misses" },
    { "prefetches", "prefetch-misses" },
  };
  guint cache = config & 0xff, operation = config >> 8 & 0xff, missed = config >> 16;

  if (cache >= G_N_ELEMENTS (caches) || operation >= G_N_ELEMENTS (outcomes) || missed > 1)
    return FALSE;

  g_string_append_printf (name, "%s-%s", caches[cache], outcomes[operation][missed]);
  return TRUE;
}

static void
append_base_name (GString *name, const PsAttr *attr)
{
  /* On a hybrid CPU the upper half of a generic event's config is the type of its PMU. */
  guint32 generic = attr->config;

  if (attr->type == PERF_TYPE_HARDWARE && generic < G_N_ELEMENTS (hardware_names))
    g_string_append (name, hardware_names[generic]);
  else if (attr->type == PERF_TYPE_SOFTWARE && attr->config < G_N_ELEMENTS (software_names))
    g_string_append (name, software_names[attr->config]);
  else if (attr->type == PERF_TYPE_RAW)
    g_string_append_printf (name, "r%" G_GINT64_MODIFIER "x", attr->config);
  else if (attr->type == PERF_TYPE_TRACEPOINT)
    g_string_append_printf (name, "tracepoint %" G_GUINT64_FORMAT, attr->config);
  else if (attr->type == PERF_TYPE_BREAKPOINT)
    g_string_append_printf (name, "mem:0x%" G_GINT64_MODIFIER "x:%s%s%s", attr->config1,
                            attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
                            attr->bp_type & 4 ? "x" : "");
  else if (attr->type != PERF_TYPE_HW_CACHE || !append_cache_name (name, generic))
    {
      if (attr->pmu != NULL)
        g_string_append_printf (name, "%s/config=0x%" G_GINT64_MODIFIER "x/", attr->pmu,
                                attr->config);
      else
        g_string_append_printf (name, "type %u config 0x%" G_GINT64_MODIFIER "x", attr->type,
                                attr->config);
    }
}

char *
ps_attr_make_name (const PsAttr *self)
{
  GString *name = g_string_new (NULL);
  g_autoptr (GString) modifiers = g_string_new (NULL);

  append_base_name (name, self);
  if ((self->type == PERF_TYPE_HARDWARE || self->type == PERF_TYPE_HW_CACHE) &&
      self->config >> 32 != 0 && self->pmu != NULL && !g_str_has_suffix (name->str, "/"))
    g_string_append_c (g_string_prepend (g_string_prepend_c (name, '/'), self->pmu), '/');

  if (self->exclude_kernel || self->exclude_user || self->exclude_hv)
    g_string_append_printf (modifiers, "%s%s%s", self->exclude_kernel ? "" : "k",
                            self->exclude_user ? "" : "u", self->exclude_hv ? "" : "h");
  g_string_append_len (modifiers, "ppp", self->precise_ip);

  /* Whether guests count by default depends on the version of perf, so H would only be noise. */
  if (self->exclude_host && !self->exclude_guest)
    g_string_append_c (modifiers, 'G');

  if (modifiers->len > 0)
    g_string_append_printf (name, "%s%s", g_str_has_suffix (name->str, "/") ? "" : ":",
                            modifiers->str);
  return g_string_free (name, FALSE);
}
