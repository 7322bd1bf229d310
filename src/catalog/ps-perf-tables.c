#include "config.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

#include "ps-catalog-private.h"
#include "ps-catalog-text.h"
#include "ps-child.h"
#include "ps-parallel.h"

/* perf has the catalogs of its architecture built in, but lists only the events of the PMUs that it
 * finds in sysfs, for the CPU that it runs on. SYSFS_PATH and PERF_CPUID let us choose both. */

#define TIME_LIMIT 20 /* seconds; a listing takes a small part of one */
#define SOURCE "perf list"

static const char *const plain_cores[] = { PS_CORE_PMU, NULL };
static const char *const hybrid_cores[] = { "cpu_core", "cpu_atom", "cpu_lowpower", NULL };
static const char *const any_cores[] = { PS_CORE_PMU, "cpu_core", NULL };
static const char *const s390_cores[] = { "cpum_cf", NULL };

static const char *const other_pmus[PS_CPU_RISCV + 1] = {
  [PS_CPU_INTEL] = "uncore_arb uncore_b2cmi uncore_b2cxl uncore_b2hot uncore_b2upi uncore_cbox "
                   "uncore_cha uncore_chacms uncore_clock uncore_cxlcm uncore_cxldp uncore_ha "
                   "uncore_hac_arb uncore_hac_cbo uncore_iio uncore_imc uncore_irp uncore_m2hbm "
                   "uncore_m2m uncore_m2pcie uncore_m3upi uncore_mchbm uncore_mdf uncore_pcu "
                   "uncore_qpi uncore_r2pcie uncore_r3qpi uncore_sbox uncore_ubox uncore_upi",
  [PS_CPU_AMD] = "amd_df amd_l3 amd_umc",
};

/* NULL with no error when perf ran, and failed. With no @sysfs it looks at this machine. */
static char *
run_perf (const char *sysfs,
          const char *cpu,
          const char *option,
          GCancellable *cancellable,
          GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) perf = NULL;
  g_autoptr (GBytes) output = NULL;

  if (sysfs == NULL)
    perf = g_subprocess_launcher_spawn (launcher, error, "perf", "list", option, NULL);
  else
    {
      /* With no tracefs and no build-id cache, it spares us the tracepoints and SDT events. */
      g_subprocess_launcher_setenv (launcher, "SYSFS_PATH", sysfs, TRUE);
      g_subprocess_launcher_setenv (launcher, "TRACEFS_PATH", sysfs, TRUE);
      g_subprocess_launcher_setenv (launcher, "DEBUGFS_PATH", sysfs, TRUE);
      g_subprocess_launcher_setenv (launcher, "PERF_CPUID", cpu, TRUE);
      perf = g_subprocess_launcher_spawn (launcher, error, "perf", "--buildid-dir", sysfs, "list",
                                          option, NULL);
    }
  if (perf == NULL)
    return NULL;

  /* Nobody may have asked for this perf, so one that hangs must not hold up the work for ever. */
  if (!ps_child_wait (perf, TIME_LIMIT, cancellable, &output, NULL, NULL))
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error_literal (error, PS_ERROR, PS_ERROR_FAILED, _ ("“perf list” did not answer"));
      return NULL;
    }

  if (!g_subprocess_get_successful (perf) || g_bytes_get_size (output) == 0 ||
      g_bytes_get_size (output) > PS_CATALOG_MAX_FILE_SIZE)
    return NULL;
  return g_utf8_make_valid (g_bytes_get_data (output, NULL), g_bytes_get_size (output));
}

/* JSON has the scales and long descriptions, but perf before 6.2 lacks it, and some later versions
 * print it malformed. */
static const char *const list_options[] = { "-j", "--details" };

static gboolean
has_perf (void)
{
  g_autofree char *program = g_find_program_in_path ("perf");

  return program != NULL;
}

static gboolean
read_listing (PsCatalogBuilder *self, const char *text)
{
  return text != NULL &&
         ps_catalog_read_text (self, &(PsCatalogFile){ .path = SOURCE }, text, NULL);
}

gboolean
ps_catalog_run_perf_list (PsCatalogBuilder *self, GError **error)
{
  if (!has_perf ())
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           _ ("perf cannot be asked for its events, because it is not installed"));
      return FALSE;
    }

  for (guint i = 0; i < G_N_ELEMENTS (list_options); i++)
    {
      g_autoptr (GError) problem = NULL;
      g_autofree char *text = run_perf (NULL, NULL, list_options[i], self->cancellable, &problem);

      if (problem != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&problem));
          return FALSE;
        }
      if (read_listing (self, text))
        return TRUE;
    }

  g_set_error_literal (error, PS_ERROR, PS_ERROR_FAILED,
                       _ ("“perf list” failed or listed nothing"));
  return FALSE;
}

static void
write_line (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *line = g_strconcat (text, "\n", NULL);

  g_file_set_contents_full (path, line, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* @layout is NULL for a PMU outside the cores. */
static void
add_device (const char *sysfs, const char *name, guint type, const GArray *layout)
{
  g_autofree char *device = g_build_filename (sysfs, "bus/event_source/devices", name, NULL);
  g_autofree char *formats = g_build_filename (device, "format", NULL);
  g_autofree char *number = g_strdup_printf ("%u", type);

  g_mkdir_with_parents (formats, 0700);
  write_line (device, "type", number);
  if (layout == NULL || g_str_has_prefix (name, "cpu_"))
    write_line (device, layout == NULL ? "cpumask" : "cpus", "0");

  for (guint i = 0; layout != NULL && i < layout->len; i++)
    {
      const PsLayoutField *field = &g_array_index (layout, PsLayoutField, i);
      g_autofree char *format = ps_layout_field_format (field);

      write_line (formats, field->name, format);
    }
}

typedef char Sysfs;

static Sysfs *
sysfs_new (PsCpuKind kind, const char *const *cores, const char *others, GError **error)
{
  char *sysfs = g_dir_make_tmp ("perfscope-sysfs-XXXXXX", error);
  g_autoptr (GArray) layout = ps_layout_new_for_cpu (kind);
  g_auto (GStrv) names = g_strsplit (others != NULL ? others : "", " ", -1);
  guint type = 32; /* clear of the kernel's fixed ones */

  for (cores = kind == PS_CPU_S390 ? s390_cores : cores; sysfs != NULL && *cores != NULL; cores++)
    add_device (sysfs, *cores, type++, layout);
  for (char **name = names; sysfs != NULL && *name != NULL; name++)
    add_device (sysfs, *name, type++, NULL);
  return sysfs;
}

static void
sysfs_free (Sysfs *self)
{
  ps_catalog_remove_folder (self);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sysfs, sysfs_free)

/* Every perf lists the kernel's events, with a table or without. */
static gboolean
has_core_events (const char *text)
{
  return text != NULL &&
         g_regex_match_simple ("\\bcpu(_core|m_cf)?/(event|config)=", text, G_REGEX_RAW, 0);
}

static gboolean
is_for_perf_here (PsCpuKind kind)
{
  g_autofree char *host = ps_cpu_id_of_host ();
  const char *arch = ps_cpu_kind_get_arch (ps_cpu_id_get_kind (host));

  return kind != PS_CPU_UNKNOWN &&
         (arch == NULL || g_str_equal (arch, ps_cpu_kind_get_arch (kind)));
}

/* Whether @text, the listing for @model, is just that of the model before it. */
static gboolean
is_stand_in (const PsCpuModel *model,
             const char *sysfs,
             const char *option,
             const char *text,
             GCancellable *cancellable)
{
  const PsCpuModel *older = ps_cpu_model_get_stand_in (model);
  g_autofree char *id = older != NULL ? ps_cpu_model_dup_id (older) : NULL;
  g_autofree char *other = id != NULL ? run_perf (sysfs, id, option, cancellable, NULL) : NULL;

  return g_strcmp0 (text, other) == 0;
}

/* The kernel's events have better entries of our own, and depend on no table. */
static void
drop_kernel_events (PsCatalog *catalog, guint first)
{
  static const char *const pmus[] = { "hardware", "software", "tracepoint", "sdt", "tool", NULL };

  for (guint i = catalog->events->len; i-- > first;)
    {
      const PsPmuEvent *event = catalog->events->pdata[i];

      if (g_strv_contains (pmus, event->entry.pmu) || g_str_has_prefix (event->terms, "legacy-"))
        g_ptr_array_remove_index (catalog->events, i);
    }
}

static gboolean
read_table_of_cores (PsCatalogBuilder *self, const char *const *cores, GError **error)
{
  PsCatalog *catalog = self->catalog;
  g_autoptr (Sysfs) sysfs = sysfs_new (catalog->kind, cores, other_pmus[catalog->kind], error);
  guint first = catalog->events->len;

  for (guint i = 0; sysfs != NULL && i < G_N_ELEMENTS (list_options); i++)
    {
      g_autoptr (GError) problem = NULL;
      g_autofree char *text =
          run_perf (sysfs, catalog->cpu, list_options[i], self->cancellable, &problem);
      gboolean older;

      if (problem != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&problem));
          return FALSE;
        }
      if (text == NULL)
        continue;
      if (!has_core_events (text))
        return TRUE;

      /* Another CPU's names must not be put on a recording's encodings. */
      older = is_stand_in (catalog->model, sysfs, list_options[i], text, self->cancellable);
      if (older && self->strict)
        return TRUE;
      if (!read_listing (self, text))
        continue;

      drop_kernel_events (catalog, first);
      self->has_cpu = TRUE;
      self->implied_kind = catalog->kind;
      if (older)
        catalog->stand_in = ps_cpu_model_get_stand_in (catalog->model);
      else if (catalog->model != NULL)
        ps_catalog_builder_add_model (self, catalog->model->name, "perf");
      break;
    }

  return sysfs != NULL;
}

gboolean
ps_catalog_read_perf_table (PsCatalogBuilder *self, GError **error)
{
  if (!is_for_perf_here (self->catalog->kind) || !has_perf ())
    return TRUE;

  /* With both kinds of PMU at once, perf would list a plain CPU's events for each of them. */
  return read_table_of_cores (self, plain_cores, error) &&
         (self->has_cpu || self->catalog->kind != PS_CPU_INTEL ||
          read_table_of_cores (self, hybrid_cores, error));
}

typedef struct
{
  const PsCpuModel *models;
  gboolean *known;
  GCancellable *cancellable;
} Probe;

static void
probe_model (guint index, guint worker, gpointer data)
{
  Probe *probe = data;
  const PsCpuModel *model = &probe->models[index];
  g_autofree char *id = ps_cpu_model_dup_id (model);
  PsCpuKind kind = ps_cpu_id_get_kind (id);
  g_autoptr (Sysfs) sysfs = NULL;
  g_autofree char *text = NULL;

  if (is_for_perf_here (kind))
    sysfs = sysfs_new (kind, kind == PS_CPU_INTEL ? any_cores : plain_cores, NULL, NULL);
  if (sysfs != NULL)
    text = run_perf (sysfs, id, "--details", probe->cancellable, NULL);
  probe->known[index] =
      has_core_events (text) && !is_stand_in (model, sysfs, "--details", text, probe->cancellable);
}

void
ps_catalog_add_perf_models (PsCatalogBuilder *self)
{
  guint n;
  const PsCpuModel *models = ps_cpu_model_list (&n);
  g_autofree gboolean *known = g_new0 (gboolean, n);

  if (has_perf ())
    ps_parallel_for (n, probe_model, &(Probe){ models, known, self->cancellable });

  for (guint i = 0; i < n; i++)
    if (known[i])
      ps_catalog_builder_add_model (self, models[i].name, "perf");
}
