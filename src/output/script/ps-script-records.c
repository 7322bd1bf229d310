/* What `perf script` prints beside the samples: the header, and the kernel's other records. */

#include "ps-script-private.h"

#include "ps-dump-private.h"
#include "ps-sort.h"
#include "ps-text.h"

static void
write_fact (FILE *out, const char *name, const char *value)
{
  if (value != NULL)
    fprintf (out, "# %s : %s\n", name, value);
}

static void
write_time (FILE *out, const char *name, guint64 time)
{
  fprintf (out, "# %s : %" PRIu64 ".%06" PRIu64 "\n", name, time / 1000000000,
           time % 1000000000 / 1000);
}

void
ps_script_write_header (const PsProfile *profile, FILE *out)
{
  const PsFileInfo *info = profile->info;
  guint64 duration = profile->totals.last_time - profile->totals.first_time;
  g_autofree char *command =
      info->command_line != NULL ? g_strjoinv (" ", info->command_line) : NULL;
  g_autoptr (GDateTime) date =
      info->modified != 0 ? g_date_time_new_from_unix_local (info->modified) : NULL;
  g_autofree char *captured = date != NULL ? g_date_time_format_iso8601 (date) : NULL;

  fputs ("# ========\n", out);
  write_fact (out, "captured on   ", captured);
  write_fact (out, "hostname", info->hostname);
  write_fact (out, "os release", info->os_release);
  write_fact (out, "perf version", info->perf_version);
  write_fact (out, "arch", info->machine);
  if (info->n_cpus > 0)
    fprintf (out, "# nrcpus online : %u\n", info->n_cpus);
  write_fact (out, "cpudesc", info->cpu_description);
  write_fact (out, "cpuid", info->cpuid);
  if (info->total_memory > 0)
    fprintf (out, "# total memory : %" PRIu64 " kB\n", info->total_memory / 1024);
  write_fact (out, "cmdline", command);

  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    fprintf (out, "# event : name = %s, type = %u, config = %#" PRIx64 ", %s = %" PRIu64 "\n",
             event->name, event->encoding.type, event->encoding.config,
             event->frequency > 0 ? "sample_freq" : "sample_period",
             event->frequency > 0 ? event->frequency : event->period);

  if (profile->has & PS_HAS_TIMES)
    {
      write_time (out, "time of first sample", profile->totals.first_time);
      write_time (out, "time of last sample", profile->totals.last_time);
      fprintf (out, "# sample duration : %6" PRIu64 ".%03" PRIu64 " ms\n", duration / 1000000,
               duration / 1000 % 1000);
    }
  fputs ("# ========\n#\n", out);
}

static PsScriptRecords
get_kind (guint32 type)
{
  switch (type)
    {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return PS_SCRIPT_MAPPINGS;
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      return PS_SCRIPT_TASKS;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return PS_SCRIPT_SWITCHES;
    case PERF_RECORD_LOST:
      return PS_SCRIPT_LOSSES;
    default:
      return 0;
    }
}

typedef struct
{
  const PsScriptOptions *options;
  GArray *lines;
  GStringChunk *strings;
  GString *scratch;
} Reader;

/* Records that name threads are needed even when they are not shown. */
static gboolean
add_record (const PsRecord *record, const PsRecordPlace *place, gpointer data, GError **error)
{
  Reader *self = data;
  PsScriptRecords kind = get_kind (record->type);
  PsSideBand band, trailer;
  PsScriptLine line;

  if ((kind & (self->options->records | PS_SCRIPT_TASKS)) == 0 ||
      !ps_file_decode_side_band (self->options->file, record, &band))
    return TRUE;

  ps_file_decode_trailer (self->options->file, record, &trailer);
  line = (PsScriptLine){ band.time, { band.pid, band.tid }, trailer.cpu, record->misc, -1 };
  if (band.kind == PS_SIDE_BAND_FORK)
    line.parent = band.other_tid;
  if (band.kind == PS_SIDE_BAND_COMM)
    {
      ps_text_append_sanitized (g_string_truncate (self->scratch, 0), band.name, -1);
      line.thread.comm = g_string_chunk_insert_const (self->strings, self->scratch->str);
    }

  if (kind & self->options->records)
    {
      g_string_printf (self->scratch, "PERF_RECORD_%s", ps_record_type_name (record->type));
      ps_dump_append_fields (self->scratch, self->options->file, record);
      line.text = g_string_chunk_insert_const (self->strings, self->scratch->str);
    }
  g_array_append_val (self->lines, line);
  return TRUE;
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsScriptLine *) a)->time, ((const PsScriptLine *) b)->time);
}

gboolean
ps_script_read_records (const PsScriptOptions *options,
                        GArray *lines,
                        GStringChunk *strings,
                        GError **error)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);
  Reader self = { options, lines, strings, scratch };

  if (!ps_file_foreach_record (options->file, add_record, &self, error))
    return FALSE;

  ps_sort (lines->data, lines->len, sizeof (PsScriptLine), compare_lines, NULL);
  g_hash_table_insert (names, GINT_TO_POINTER (0), "swapper");
  for (guint i = 0; i < lines->len; i++)
    {
      PsScriptLine *line = &g_array_index (lines, PsScriptLine, i);
      PsThread *thread = &line->thread;

      if (thread->comm == NULL)
        thread->comm = g_hash_table_lookup (
            names, GINT_TO_POINTER (line->parent >= 0 ? line->parent : thread->tid));
      if (thread->comm == NULL)
        {
          g_string_printf (scratch, ":%d", thread->tid);
          thread->comm = g_string_chunk_insert_const (strings, scratch->str);
        }
      g_hash_table_insert (names, GINT_TO_POINTER (thread->tid), (gpointer) thread->comm);
    }
  return TRUE;
}
