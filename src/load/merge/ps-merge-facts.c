#include "ps-merge-private.h"
#include "ps-text.h"

static void
agree_on_text (char **text, const char *other)
{
  if (g_strcmp0 (*text, other) != 0)
    g_clear_pointer (text, g_free);
}

#define AGREE(field) (info->field = info->field == other->field ? info->field : 0)

static void
agree (PsFileInfo *info, const PsFileInfo *other)
{
  agree_on_text (&info->hostname, other->hostname);
  agree_on_text (&info->os_release, other->os_release);
  agree_on_text (&info->perf_version, other->perf_version);
  agree_on_text (&info->machine, other->machine);
  agree_on_text (&info->cpu_description, other->cpu_description);
  agree_on_text (&info->cpuid, other->cpuid);
  if (info->command_line != NULL &&
      (other->command_line == NULL || !g_strv_equal ((const char *const *) info->command_line,
                                                     (const char *const *) other->command_line)))
    g_clear_pointer (&info->command_line, g_strfreev);

  AGREE (arch);
  AGREE (n_cpus);
  AGREE (n_cores);
  AGREE (n_packages);
  AGREE (total_memory);
  AGREE (lbr_depth);
  AGREE (compressed);
  AGREE (pipe_mode);
  AGREE (directory);
  if (info->format != other->format)
    info->format = PS_FILE_MIXED;

  info->modified = MAX (info->modified, other->modified);
  info->size += other->size;
  info->filtered_samples += other->filtered_samples;
  info->damaged |= other->damaged;
}

static void
add_warnings (GPtrArray *to, const GPtrArray *from, const char *file)
{
  for (guint i = 0; i < from->len; i++)
    g_ptr_array_add (to, g_strdup_printf ("%s: %s", file, (const char *) from->pdata[i]));
}

void
ps_merge_facts (PsProfile *merged, PsProfile *const *profiles, guint n)
{
  PsFileInfo *info = merged->info;
  PsTotals *totals = &merged->totals;

  ps_file_info_assign (info, profiles[0]->info);
  g_clear_pointer (&info->tracing_data, g_bytes_unref);
  g_ptr_array_unref (info->warnings);
  info->warnings = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < n; i++)
    {
      const PsProfile *profile = profiles[i];
      g_autofree char *file = ps_text_sanitize (profile->path, -1);

      if (i > 0)
        agree (info, profile->info);
      add_warnings (info->warnings, profile->info->warnings, file);
      add_warnings (merged->warnings, profile->warnings, file);

      totals->callchain_entries += profile->totals.callchain_entries;
      totals->branch_entries += profile->totals.branch_entries;
      totals->branch_mispredicted += profile->totals.branch_mispredicted;
      totals->lost_samples += profile->totals.lost_samples;
      totals->lost_events += profile->totals.lost_events;
      totals->throttles += profile->totals.throttles;
    }
}
