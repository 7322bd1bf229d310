/* The filters on threads and CPUs. */

#include "config.h"

#include "ps-selection-private.h"

#include <glib/gi18n.h>

/* A filter on what was not recorded would keep nothing, which reads as an answer. */
gboolean
ps_selection_check_recorded (const PsSelection *self, GError **error)
{
  const PsQuerySpec *spec = self->spec;

  if (self->samples->n > 0 && !(self->profile->has & PS_HAS_TIMES) &&
      (spec->time_ranges->len > 0 || spec->time_start > 0 || spec->time_end < G_MAXUINT64))
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("The samples do not say when they were taken."));
      return FALSE;
    }

  for (guint i = 0; i < self->spec->filters->len && self->samples->n > 0; i++)
    {
      PsFilterKind kind = g_array_index (self->spec->filters, PsFilter, i).kind;
      const char *lack = NULL;

      if (kind == PS_FILTER_CPU && !(self->profile->has & PS_HAS_CPUS))
        lack = _ ("The samples do not say which CPU they are from. Record with “--sample-cpu”.");
      else if (kind == PS_FILTER_CGROUP && !(self->profile->has & PS_HAS_CGROUPS))
        lack =
            _ ("The samples do not say which cgroup they are from. Record with “--all-cgroups”.");
      else if (kind == PS_FILTER_FILE && !(self->profile->has & PS_HAS_FILES))
        lack = _ ("The profile is not made of several files.");
      else if (kind == PS_FILTER_LABEL && !(self->profile->has & PS_HAS_LABELS))
        lack = _ ("The samples have no labels.");
      else if ((kind == PS_FILTER_COMM || kind == PS_FILTER_PROCESS || kind == PS_FILTER_PID ||
                kind == PS_FILTER_TID) &&
               !(self->profile->has & PS_HAS_THREADS))
        lack = _ ("The samples do not say which thread they are from.");

      if (lack != NULL)
        {
          g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, lack);
          return FALSE;
        }
    }

  return TRUE;
}

/* A path may be given as perf record takes it, without the first slash. */
static char *
dup_cgroup_key (const char *path)
{
  return g_canonicalize_filename (path, "/");
}

static gboolean
is_in_cgroups (GHashTable *cgroups, const char *path)
{
  g_autofree char *key = path != NULL ? dup_cgroup_key (path) : NULL;

  for (char *slash; key != NULL && (slash = strrchr (key, '/')) != NULL; *slash = '\0')
    if (g_hash_table_contains (cgroups, key))
      return TRUE;
  return key != NULL && g_hash_table_contains (cgroups, "/");
}

static gboolean
is_in_files (GHashTable *files, const char *file)
{
  const char *slash = file != NULL ? strrchr (file, '/') : NULL;

  return file != NULL && (g_hash_table_contains (files, file) ||
                          (slash != NULL && g_hash_table_contains (files, slash + 1)));
}

static gboolean
has_labels (const PsThread *thread, const GPtrArray *wanted)
{
  g_auto (GStrv) labels =
      g_strsplit (wanted->len > 0 && thread->labels != NULL ? thread->labels : "", "\n", -1);

  for (guint i = 0; i < wanted->len; i++)
    if (!g_strv_contains ((const char *const *) labels, wanted->pdata[i]))
      return FALSE;
  return TRUE;
}

void
ps_selection_choose_threads (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_autoptr (GHashTable) comms = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) cgroups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) processes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  g_auto (PsIdMap) pids = { 0 };
  g_auto (PsIdMap) tids = { 0 };

  for (guint i = 0; i < self->spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (self->spec->filters, PsFilter, i);

      if (filter->kind == PS_FILTER_COMM)
        g_hash_table_add (comms, filter->text);
      else if (filter->kind == PS_FILTER_PROCESS || filter->kind == PS_FILTER_FILE)
        g_hash_table_add (filter->kind == PS_FILTER_FILE ? files : processes, filter->text);
      else if (filter->kind == PS_FILTER_LABEL)
        g_ptr_array_add (labels, filter->text);
      else if (filter->kind == PS_FILTER_CGROUP)
        g_hash_table_add (cgroups, dup_cgroup_key (filter->text));
      else if (filter->kind == PS_FILTER_PID || filter->kind == PS_FILTER_TID)
        ps_id_map_set (filter->kind == PS_FILTER_PID ? &pids : &tids, (guint32) filter->number, 0);
      else if (filter->kind == PS_FILTER_CPU)
        {
          if (self->cpu_kept == NULL)
            self->cpu_kept = g_new0 (guint8, G_MAXUINT16 + 1);
          self->cpu_kept[(guint16) filter->number] = TRUE;
        }
    }

  if (g_hash_table_size (comms) + g_hash_table_size (cgroups) + g_hash_table_size (processes) +
          g_hash_table_size (files) + labels->len + pids.n + tids.n ==
      0)
    return;

  self->thread_kept = g_new0 (guint8, profile->n_threads + 1);
  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];

      self->thread_kept[i] =
          (g_hash_table_size (comms) == 0 || g_hash_table_contains (comms, thread->comm)) &&
          (g_hash_table_size (cgroups) == 0 || is_in_cgroups (cgroups, thread->cgroup)) &&
          (g_hash_table_size (processes) == 0 ||
           g_hash_table_contains (processes, thread->process)) &&
          (g_hash_table_size (files) == 0 || is_in_files (files, thread->file)) &&
          has_labels (thread, labels) &&
          (pids.n == 0 || ps_id_map_get (&pids, (guint32) thread->pid) != PS_NONE) &&
          (tids.n == 0 || ps_id_map_get (&tids, (guint32) thread->tid) != PS_NONE);
    }
}
