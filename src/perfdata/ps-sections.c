/* The optional sections of the header, which perf calls features. They are parsed after the
 * records, because a pipe may send them before the events that they describe. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-file-private.h"
#include "ps-text.h"
#include "ps-tracing-data.h"

#define MAX_PMU_NAME_LENGTH 256

typedef void (*SectionParser) (PsFile *self, PsCursor *cursor);

/* A counted string, padded with NULs. NULL when it is empty or cut. */
static char *
take_string (PsCursor *cursor)
{
  guint32 size = ps_cursor_u32 (cursor);
  const char *bytes = (const char *) ps_cursor_take (cursor, size);

  return bytes != NULL && size > 0 && bytes[0] != '\0'
             ? ps_text_sanitize (bytes, strnlen (bytes, size))
             : NULL;
}

static void
parse_hostname (PsFile *self, PsCursor *cursor)
{
  g_free (self->info.hostname);
  self->info.hostname = take_string (cursor);
}

static void
parse_os_release (PsFile *self, PsCursor *cursor)
{
  g_free (self->info.os_release);
  self->info.os_release = take_string (cursor);
}

static void
parse_version (PsFile *self, PsCursor *cursor)
{
  self->info.perf_version = take_string (cursor);
}

static void
parse_machine (PsFile *self, PsCursor *cursor)
{
  g_free (self->info.machine);
  self->info.machine = take_string (cursor);
}

static void
parse_cpu_description (PsFile *self, PsCursor *cursor)
{
  self->info.cpu_description = take_string (cursor);
}

static void
parse_cpuid (PsFile *self, PsCursor *cursor)
{
  self->info.cpuid = take_string (cursor);
}

static void
parse_n_cpus (PsFile *self, PsCursor *cursor)
{
  guint32 available = ps_cursor_u32 (cursor);
  guint32 online = ps_cursor_u32 (cursor);

  /* Versions of perf disagree on the order of the two. */
  self->info.n_cpus = MIN (available, online);
}

/* Lists of the CPUs that share a package, then of those that share a core. */
static void
parse_topology (PsFile *self, PsCursor *cursor)
{
  guint32 counts[2];

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      counts[i] = ps_cursor_u32 (cursor);
      for (guint32 n = counts[i]; n > 0 && !cursor->overrun; n--)
        ps_cursor_take (cursor, ps_cursor_u32 (cursor));
    }

  self->info.n_packages = cursor->overrun ? 0 : counts[0];
  self->info.n_cores = cursor->overrun ? 0 : counts[1];
}

static void
parse_total_memory (PsFile *self, PsCursor *cursor)
{
  self->info.total_memory = ps_cursor_u64 (cursor) * 1024;
}

static void
parse_command_line (PsFile *self, PsCursor *cursor)
{
  GPtrArray *words = g_ptr_array_new ();

  for (guint32 n = ps_cursor_u32 (cursor); n > 0; n--)
    {
      char *word = take_string (cursor);

      if (cursor->overrun)
        break;
      g_ptr_array_add (words, word != NULL ? word : g_strdup (""));
    }

  g_ptr_array_add (words, NULL);
  self->info.command_line = (char **) g_ptr_array_free (words, FALSE);
}

static gboolean
add_build_id (PsFile *self, const PsRecord *record, gboolean has_pid)
{
  PsCursor body = ps_record_body (record);
  PsBuildIdEntry entry = { .cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK, .pid = -1 };
  const guint8 *id;

  if (has_pid)
    entry.pid = (gint32) ps_cursor_u32 (&body);
  id = ps_cursor_take (&body, PS_BUILD_ID_FIELD_SIZE);
  if (id == NULL)
    return FALSE;

  entry.build_id = ps_build_id_from_field (id, record->misc);
  if (ps_build_id_equal (&entry.build_id, &(PsBuildId){ 0 }))
    return TRUE;

  entry.path = g_strndup ((const char *) body.data + body.at, ps_cursor_left (&body));
  g_array_append_val (self->info.build_ids, entry);
  return TRUE;
}

gboolean
ps_file_add_build_id (PsFile *self, const PsRecord *record)
{
  return add_build_id (self, record, TRUE);
}

static void
parse_build_ids (PsFile *self, PsCursor *cursor)
{
  /* Before Linux 2.6.35 there was no pid, so the first name, the kernel's, came four bytes sooner.
   */
  static const char kernel[] = "[kernel.kallsyms]";
  const gsize old_name_at = PS_RECORD_HEADER_SIZE + PS_BUILD_ID_FIELD_SIZE;
  gboolean has_pid = cursor->size < old_name_at + sizeof kernel ||
                     memcmp (cursor->data + old_name_at, kernel, sizeof kernel) != 0;

  while (ps_cursor_left (cursor) >= PS_RECORD_HEADER_SIZE)
    {
      PsRecord record = ps_record_at (cursor->data + cursor->at, cursor->swap);

      if (record.size < PS_RECORD_HEADER_SIZE || ps_cursor_take (cursor, record.size) == NULL ||
          !add_build_id (self, &record, has_pid))
        {
          cursor->overrun = TRUE;
          return;
        }
    }
}

static void
parse_pmu_mappings (PsFile *self, PsCursor *cursor)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint32 n = ps_cursor_u32 (cursor); n > 0 && !cursor->overrun; n--)
    {
      guint32 type = ps_cursor_u32 (cursor);

      g_hash_table_replace (names, GUINT_TO_POINTER (type), take_string (cursor));
    }

  for (guint i = 0; i < self->table.attrs->len; i++)
    {
      PsAttr *attr = self->table.attrs->pdata[i];
      guint32 type = attr->type;
      const char *name;

      /* Generic events run on the PMU in the top of their config, or else on the CPU's own. */
      if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
        type = attr->config >> 32 != 0 ? attr->config >> 32 : PERF_TYPE_RAW;

      name = g_hash_table_lookup (names, GUINT_TO_POINTER (type));
      if (name != NULL && strnlen (name, MAX_PMU_NAME_LENGTH) < MAX_PMU_NAME_LENGTH)
        {
          attr->pmu = g_strdup (name);
          g_free (attr->name);
          attr->name = ps_attr_make_name (attr);
        }
    }
}

/* Lines of "name,type,config". Generic events keep perf's names, which differ from simpleperf's. */
static void
name_simpleperf_events (PsFile *self, const char *lines)
{
  g_auto (GStrv) events = g_strsplit (lines, "\n", self->table.attrs->len + 1);

  for (guint i = 0; i < self->table.attrs->len && events[i] != NULL; i++)
    {
      g_auto (GStrv) fields = g_strsplit (events[i], ",", 3);
      PsAttr *attr = self->table.attrs->pdata[i];

      if (g_strv_length (fields) == 3 && g_ascii_strtoull (fields[1], NULL, 10) == attr->type &&
          attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_SOFTWARE &&
          attr->type != PERF_TYPE_HW_CACHE)
        ps_attr_set_name (attr, fields[0], -1);
    }
}

static void
parse_simpleperf_meta_info (PsFile *self, PsCursor *cursor)
{
  const char *events = NULL;

  while (ps_cursor_left (cursor) > 0 && cursor->data[cursor->at] != '\0')
    {
      const char *key = ps_cursor_string (cursor);
      const char *value = ps_cursor_string (cursor);

      if (value == NULL)
        break;

      if (g_str_equal (key, "event_type_info"))
        events = value;
      else if (g_str_equal (key, "product_props") && self->info.hostname == NULL)
        self->info.hostname = ps_text_sanitize (value, -1);
      else if (g_str_equal (key, "simpleperf_version") && self->info.perf_version == NULL)
        {
          g_autofree char *version = ps_text_sanitize (value, -1);

          self->info.perf_version = g_strconcat ("simpleperf ", version, NULL);
        }
    }

  if (events != NULL)
    name_simpleperf_events (self, events);
}

static void
name_tracepoints (PsFile *self)
{
  for (guint i = 0; i < self->table.attrs->len; i++)
    {
      PsAttr *attr = self->table.attrs->pdata[i];

      if (attr->type == PERF_TYPE_TRACEPOINT)
        ps_attr_set_name (attr, g_hash_table_lookup (self->tracepoint_names, &attr->config), -1);
    }
}

static void
parse_tracing_data (PsFile *self, PsCursor *cursor)
{
  g_autoptr (GArray) tracepoints = ps_tracing_data_list (self->sections[PS_HEADER_TRACING_DATA]);

  self->info.tracing_data = g_bytes_ref (self->sections[PS_HEADER_TRACING_DATA]);
  for (guint i = 0; i < tracepoints->len; i++)
    {
      const PsTracepoint *tracepoint = &g_array_index (tracepoints, PsTracepoint, i);

      g_hash_table_replace (self->tracepoint_names,
                            g_memdup2 (&tracepoint->id, sizeof tracepoint->id),
                            g_strconcat (tracepoint->system, ":", tracepoint->name, NULL));
    }
}

static void
parse_event_descriptions (PsFile *self, PsCursor *cursor)
{
  guint32 n = ps_cursor_u32 (cursor);
  guint32 attr_size = ps_cursor_u32 (cursor);

  for (guint32 i = 0; i < n && !cursor->overrun; i++)
    {
      g_autofree char *name = NULL;
      guint32 n_ids, index = PS_NONE;
      PsWords ids;

      ps_cursor_take (cursor, attr_size);
      n_ids = ps_cursor_u32 (cursor);
      name = take_string (cursor);
      ids = ps_cursor_words (cursor, n_ids);

      if (ids.n > 0)
        index = ps_id_map_get (&self->table.attr_of_id, ps_words_get (&ids, 0));
      if (index == PS_NONE && n <= self->table.attrs->len)
        index = i;
      if (index != PS_NONE)
        ps_attr_set_name (self->table.attrs->pdata[index], name, -1);
    }
}

static void
parse_groups (PsFile *self, PsCursor *cursor)
{
  guint64 next = 0;

  for (guint32 n = ps_cursor_u32 (cursor); n > 0 && !cursor->overrun; n--)
    {
      guint32 leader, n_members;
      guint64 counters = 0;

      g_free (take_string (cursor));
      leader = ps_cursor_u32 (cursor);
      n_members = ps_cursor_u32 (cursor);

      /* Groups come in order and do not overlap. */
      if (leader < next || (guint64) leader + n_members > self->table.attrs->len)
        continue;

      /* When one member asks for branch counters, the branch stacks of all have them. */
      for (guint32 i = leader; i < leader + n_members; i++)
        counters |= ps_file_get_attr (self, i)->branch_sample_type & PS_BRANCH_COUNTERS;

      for (next = leader; next < leader + n_members; next++)
        {
          PsAttr *member = self->table.attrs->pdata[next];

          member->leader = leader;
          if (member->sample_type & PERF_SAMPLE_BRANCH_STACK)
            member->branch_sample_type |= counters;
        }
    }
}

static void
parse_capabilities (PsFile *self, PsCursor *cursor)
{
  for (guint32 n = ps_cursor_u32 (cursor); n > 0 && !cursor->overrun; n--)
    {
      g_autofree char *key = take_string (cursor);
      g_autofree char *value = take_string (cursor);
      guint64 depth;

      if (g_strcmp0 (key, "branches") == 0 && value != NULL &&
          g_ascii_string_to_unsigned (value, 10, 1, G_MAXUINT16, &depth, NULL))
        self->info.lbr_depth = MAX (self->info.lbr_depth, depth);
    }
}

/* The same for each PMU of a hybrid CPU. */
static void
parse_pmu_capabilities (PsFile *self, PsCursor *cursor)
{
  for (guint32 n = ps_cursor_u32 (cursor); n > 0 && !cursor->overrun; n--)
    {
      parse_capabilities (self, cursor);
      g_free (take_string (cursor));
    }
}

static void
parse_stat (PsFile *self, PsCursor *cursor)
{
  if (self->n_slots == 0)
    ps_file_warn (self, FALSE,
                  _ ("This file is from “perf stat record”: it holds totals, not samples. Read it "
                     "with “perf stat report”, or take samples with “perf record -g”."));
}

/* Where several name an event, the later one wins. */
static const struct
{
  PsHeaderSection section;
  const char *name;
  SectionParser parse;
} parsers[] = {
  { PS_HEADER_HOSTNAME, "HOSTNAME", parse_hostname },
  { PS_HEADER_OS_RELEASE, "OSRELEASE", parse_os_release },
  { PS_HEADER_VERSION, "VERSION", parse_version },
  { PS_HEADER_ARCH, "ARCH", parse_machine },
  { PS_HEADER_N_CPUS, "NRCPUS", parse_n_cpus },
  { PS_HEADER_CPU_DESCRIPTION, "CPUDESC", parse_cpu_description },
  { PS_HEADER_CPU_TOPOLOGY, "CPU_TOPOLOGY", parse_topology },
  { PS_HEADER_CPUID, "CPUID", parse_cpuid },
  { PS_HEADER_TOTAL_MEMORY, "TOTAL_MEM", parse_total_memory },
  { PS_HEADER_COMMAND_LINE, "CMDLINE", parse_command_line },
  { PS_HEADER_BUILD_ID, "BUILD_ID", parse_build_ids },
  { PS_HEADER_GROUP_DESC, "GROUP_DESC", parse_groups },
  { PS_HEADER_CPU_PMU_CAPS, "CPU_PMU_CAPS", parse_capabilities },
  { PS_HEADER_PMU_CAPS, "PMU_CAPS", parse_pmu_capabilities },
  { PS_HEADER_STAT, "STAT", parse_stat },
  { PS_HEADER_PMU_MAPPINGS, "PMU_MAPPINGS", parse_pmu_mappings },
  { PS_HEADER_SIMPLEPERF_META_INFO, "META_INFO", parse_simpleperf_meta_info },
  { PS_HEADER_TRACING_DATA, "TRACING_DATA", parse_tracing_data },
  { PS_HEADER_EVENT_DESC, "EVENT_DESC", parse_event_descriptions },
};

gboolean
ps_file_wants_section (guint64 section)
{
  for (guint i = 0; i < G_N_ELEMENTS (parsers); i++)
    if (parsers[i].section == section)
      return TRUE;

  return FALSE;
}

/* Takes @bytes. */
void
ps_file_set_section (PsFile *self, guint section, GBytes *bytes)
{
  g_bytes_unref (self->sections[section]);
  self->sections[section] = bytes;
}

static void
parse_section (PsFile *self, guint index)
{
  GBytes *bytes = self->sections[parsers[index].section];
  PsCursor cursor;

  if (bytes == NULL)
    return;

  /* perf leaves a section empty when it has nothing to say. */
  cursor = ps_bytes_cursor (bytes, self->swap);
  parsers[index].parse (self, &cursor);
  if (cursor.overrun && cursor.size > 0)
    ps_file_warn (self, TRUE,
                  _ ("The %s section of the header is damaged, and some of it was ignored."),
                  parsers[index].name);
  ps_file_set_section (self, parsers[index].section, NULL);
}

/* A killed recorder names no machine. Such a file is mostly read where it was made. */
static PsArch
find_arch (const PsFile *self)
{
  if (self->info.machine != NULL)
    return ps_arch_from_name (self->info.machine);

  for (guint i = 0; i < self->table.attrs->len; i++)
    {
      PsArch arch = ps_arch_from_register_mask (ps_file_get_attr (self, i)->sample_regs_user);

      if (arch != PS_ARCH_UNKNOWN)
        return arch;
    }

  return self->swap ? PS_ARCH_UNKNOWN : ps_arch_of_host ();
}

/* Those that say where binaries are. They describe no event, so they need not wait. */
void
ps_file_parse_host_sections (PsFile *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (parsers); i++)
    if (parsers[i].section == PS_HEADER_HOSTNAME || parsers[i].section == PS_HEADER_OS_RELEASE ||
        parsers[i].section == PS_HEADER_ARCH || parsers[i].section == PS_HEADER_BUILD_ID)
      parse_section (self, i);
  self->info.arch = find_arch (self);
}

void
ps_file_parse_sections (PsFile *self)
{
  GHashTableIter iter;
  gpointer attr, name;

  for (guint i = 0; i < G_N_ELEMENTS (parsers); i++)
    {
      parse_section (self, i);
      if (parsers[i].section == PS_HEADER_TRACING_DATA)
        name_tracepoints (self);
    }
  self->info.arch = find_arch (self);

  g_hash_table_iter_init (&iter, self->updated_names);
  while (g_hash_table_iter_next (&iter, &attr, &name))
    ps_attr_set_name (attr, name, -1);
}
