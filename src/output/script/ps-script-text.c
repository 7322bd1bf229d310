/* Other programs parse this text, so its widths and spaces are those that perf 6.1 prints. */

#include "ps-script-private.h"

#include "ps-data-source.h"
#include "ps-hex.h"

#define FLUSH_SIZE 65536
#define NS_PER_SECOND 1000000000
#define FRAME_FIELDS (PS_SCRIPT_IP | PS_SCRIPT_SYM | PS_SCRIPT_SYMOFF | PS_SCRIPT_DSO)
#define MEMORY_FIELDS (PS_SCRIPT_ADDR | PS_SCRIPT_DATA_SRC | PS_SCRIPT_WEIGHT)
#define BRANCH_FIELDS (PS_SCRIPT_BRSTACK | PS_SCRIPT_BRSTACKSYM)

typedef struct
{
  PsScriptFields fields;
  gboolean chains;
} Form;

typedef struct
{
  const PsSelection *selection;
  const PsProfile *profile;
  const PsScriptOptions *options;
  FILE *out;
  GString *text;
  Form *forms; /* by event */
  Form wall_clock_form;
  int event_width;
  PsSiteTexts chain_lines;
  GArray *records; /* PsScriptLine */
  guint next_record;
  guint64 origin; /* of the times that are printed */
} Writer;

static PsScriptFields
apply_options (const PsScriptOptions *options, PsScriptFields usual)
{
  return ((options->only != 0 ? options->only : usual) | options->added) & ~options->removed;
}

static Form
choose_form (const PsScriptOptions *options, const PsEvent *event)
{
  static const struct
  {
    PsContents needs;
    PsScriptFields field;
  } optional[] = {
    { PS_HAS_CPUS, PS_SCRIPT_CPU },
    { PS_HAS_TIMES, PS_SCRIPT_TIME },
    { PS_HAS_DATA_ADDRESSES, PS_SCRIPT_ADDR },
    { PS_HAS_DATA_SOURCES, PS_SCRIPT_DATA_SRC },
    { PS_HAS_WEIGHTS, PS_SCRIPT_WEIGHT },
    { PS_HAS_BRANCHES | PS_HAS_LBR_STACKS, BRANCH_FIELDS },
    { PS_HAS_REGISTERS, PS_SCRIPT_IREGS | PS_SCRIPT_UREGS },
  };
  PsScriptFields usual = PS_SCRIPT_COMM | PS_SCRIPT_TID | PS_SCRIPT_CPU | PS_SCRIPT_TIME |
                         PS_SCRIPT_EVENT | PS_SCRIPT_TRACE | PS_SCRIPT_BPF_OUTPUT;
  Form form = { .chains = event->has_chains && !options->hide_chains };

  if (event->encoding.type != PERF_TYPE_TRACEPOINT)
    usual |= PS_SCRIPT_PERIOD | FRAME_FIELDS;
  if (event->encoding.type == PERF_TYPE_RAW)
    usual |= MEMORY_FIELDS;
  if (form.chains)
    usual |= FRAME_FIELDS;

  form.fields = apply_options (options, usual);
  form.chains = form.chains && (form.fields & PS_SCRIPT_IP) != 0;
  for (guint i = 0; i < G_N_ELEMENTS (optional); i++)
    if ((event->has & optional[i].needs) == 0)
      form.fields &= ~optional[i].field;
  return form;
}

static void
append_padded (GString *text, const char *word, gsize length, gsize width, char pad)
{
  for (gsize i = length; i < width; i++)
    g_string_append_c (text, pad);
  g_string_append_len (text, word, length);
}

/* printf() would be most of the time that a sample takes. */
static inline void
append_number (GString *text, guint64 value, guint base, gsize width, char pad)
{
  char digits[20];
  char *start = digits + sizeof digits;

  do
    *--start = "0123456789abcdef"[value % base];
  while ((value /= base) != 0);
  append_padded (text, start, digits + sizeof digits - start, width, pad);
}

static const char *
dso_text (const PsProfile *profile, const PsLocation *location)
{
  const PsDso *dso = &profile->dsos[location->dso];

  return dso->kind == PS_DSO_KERNEL || dso->kind == PS_DSO_UNKNOWN || dso->path == NULL ? dso->name
                                                                                        : dso->path;
}

static void
append_symbol (
    GString *text, const PsProfile *profile, guint32 site, const PsFrame *frame, gboolean offset)
{
  const PsLocation *location = ps_profile_site_location (profile, site);

  g_string_append (text, profile->functions[frame->function].name);
  if (offset && (location->symbol_start != 0 || location->symbol_size != 0) &&
      frame->function >= PS_N_FIXED_FUNCTIONS)
    {
      g_string_append (text, "+0x");
      append_number (text,
                     location->address + (profile->sites[site].is_return ? 1 : 0) -
                         location->symbol_start,
                     16, 0, ' ');
    }
}

static void
append_frame (GString *text,
              const PsProfile *profile,
              PsScriptFields fields,
              guint32 site,
              const PsFrame *frame,
              gboolean inlined)
{
  if ((fields & PS_SCRIPT_SYM) != 0)
    append_symbol (g_string_append_c (text, ' '), profile, site, frame,
                   (fields & PS_SCRIPT_SYMOFF) != 0);

  if (inlined)
    g_string_append (text, " (inlined)");
  else if (profile->sites[site].inferred)
    g_string_append (text, " (inferred)");
  else if ((fields & PS_SCRIPT_DSO) != 0)
    {
      g_string_append (text, " (");
      g_string_append (text, dso_text (profile, ps_profile_site_location (profile, site)));
      g_string_append_c (text, ')');
    }

  if ((fields & PS_SCRIPT_SRCLINE) != 0 && frame->file != PS_NONE)
    g_string_append_printf (text, "\n  %s:%u", profile->files[frame->file], frame->line);
}

/* In a chain perf prints offsets into files, and elsewhere run-time addresses. */
static GBytes *
make_chain_lines (const Writer *self, guint32 index)
{
  const PsProfile *profile = self->profile;
  const PsSite *site = &profile->sites[index];
  const PsLocation *location = &profile->locations[site->location];
  guint32 last = location->n_frames - 1;
  guint64 address = profile->dsos[location->dso].kind == PS_DSO_FILE
                        ? location->offset + (site->is_return ? 1 : 0)
                        : site->address;
  GString *text = g_string_new (NULL);

  for (guint32 i = self->selection->spec->inlines ? 0 : last; i <= last; i++)
    {
      append_number (g_string_append_c (text, '\t'), address, 16, 16, ' ');
      append_frame (text, profile, self->wall_clock_form.fields, index,
                    &profile->frames[location->first_frame + i], i < last);
      g_string_append_c (text, '\n');
    }

  return g_string_free_to_bytes (text);
}

static void
append_chain (Writer *self, guint32 stack)
{
  guint depth = 0;

  g_string_append_c (self->text, '\n');
  for (guint32 site; (site = ps_script_next_site (self->selection, &stack, &depth)) != PS_NONE;)
    {
      GBytes **lines = &self->chain_lines.texts[site];
      const char *data;
      gsize size;

      if (*lines == NULL)
        *lines = make_chain_lines (self, site);
      data = g_bytes_get_data (*lines, &size);
      g_string_append_len (self->text, data, size);
    }
}

static void
append_leaf (Writer *self, PsScriptFields fields, guint32 stack)
{
  const PsProfile *profile = self->profile;
  guint32 site = stack != PS_STACK_ROOT ? profile->stacks.nodes[stack].item : PS_FUNCTION_UNKNOWN;

  append_number (g_string_append_c (self->text, ' '), profile->sites[site].address, 16, 16, ' ');
  append_frame (self->text, profile, fields, site, ps_profile_site_frame (profile, site, FALSE),
                FALSE);
}

static void
append_mode (GString *text, guint16 misc)
{
  static const char *const letters[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
    [PERF_RECORD_MISC_KERNEL] = "K",     [PERF_RECORD_MISC_USER] = "U",
    [PERF_RECORD_MISC_HYPERVISOR] = "H", [PERF_RECORD_MISC_GUEST_KERNEL] = "G",
    [PERF_RECORD_MISC_GUEST_USER] = "g",
  };
  const char *letter = letters[misc & PERF_RECORD_MISC_CPUMODE_MASK];

  g_string_append_printf (text, "%-6s", letter != NULL ? letter : "");
}

/* Who, where and when, which every kind of record starts with. */
static void
append_moment (
    Writer *self, Form form, const PsThread *thread, gint32 cpu, guint16 misc, guint64 time)
{
  gboolean pid = (form.fields & PS_SCRIPT_PID) != 0, tid = (form.fields & PS_SCRIPT_TID) != 0;
  GString *text = self->text;

  if ((form.fields & PS_SCRIPT_COMM) != 0)
    {
      append_padded (text, thread->comm, strlen (thread->comm), form.chains ? 0 : 16, ' ');
      g_string_append_c (text, ' ');
    }

  if (pid && tid)
    g_string_append_printf (text, "%5d/%-5d ", thread->pid, thread->tid);
  else if (pid || (tid && thread->tid < 0))
    g_string_append_printf (text, "%5d ", pid ? thread->pid : thread->tid);
  else if (tid)
    {
      append_number (text, thread->tid, 10, 5, ' ');
      g_string_append_c (text, ' ');
    }

  if ((form.fields & PS_SCRIPT_CPU) != 0 && cpu >= 0)
    {
      append_number (g_string_append_c (text, '['), cpu, 10, 3, '0');
      g_string_append (text, "] ");
    }

  if ((form.fields & PS_SCRIPT_MISC) != 0)
    append_mode (text, misc);

  if ((form.fields & PS_SCRIPT_TIME) != 0)
    {
      guint64 fraction = time % NS_PER_SECOND;
      gboolean fine = self->options->nanoseconds;

      append_number (text, time / NS_PER_SECOND, 10, 5, ' ');
      append_number (g_string_append_c (text, '.'), fine ? fraction : fraction / 1000, 10,
                     fine ? 9 : 6, '0');
      g_string_append (text, ": ");
    }
}

static void
append_records (Writer *self, guint64 until)
{
  for (; self->next_record < self->records->len; self->next_record++)
    {
      const PsScriptLine *line = &g_array_index (self->records, PsScriptLine, self->next_record);

      if (line->time > until)
        break;
      if (line->text == NULL)
        continue;

      append_moment (self, self->forms[0], &line->thread, line->cpu, line->misc,
                     line->time - MIN (self->origin, line->time));
      g_string_append_c (g_string_append (self->text, line->text), '\n');
    }
}

static void
append_heading (Writer *self, Form form, guint32 row, guint16 misc)
{
  const PsSamples *samples = self->selection->samples;
  guint64 time = samples->time[row];
  GString *text = self->text;

  append_records (self, time);
  append_moment (self, form, &self->profile->threads[samples->thread[row]], samples->cpu[row], misc,
                 time - MIN (self->origin, time));
  if (self->options->since_previous)
    self->origin = time;

  if ((form.fields & PS_SCRIPT_PERIOD) != 0)
    {
      append_number (text, ps_script_get_period (self->selection, row), 10, 10, ' ');
      g_string_append_c (text, ' ');
    }

  if ((form.fields & PS_SCRIPT_EVENT) != 0)
    {
      const char *name = ps_script_event_name (self->selection, row);

      append_padded (text, name, strlen (name), self->event_width, ' ');
      g_string_append (text, ": ");
    }
}

static void
append_memory (GString *text, PsScriptFields fields, const PsRawSample *sample)
{
  if ((fields & PS_SCRIPT_ADDR) != 0)
    append_number (text, sample->addr, 16, 16, ' ');
  if ((fields & PS_SCRIPT_DATA_SRC) != 0)
    {
      g_autofree char *words = ps_data_source_to_string (sample->data_src);

      g_string_append_printf (text, "%16" G_GINT64_MODIFIER "x |%s|", sample->data_src, words);
    }
  if ((fields & PS_SCRIPT_WEIGHT) != 0)
    append_number (text, sample->weight, 10, 16, ' ');
}

static void
append_registers (GString *text, PsArch arch, const PsRegisters *set)
{
  gboolean x86 = arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386;
  guint n = 0;

  if (set->values.n == 0)
    return;

  g_string_append_printf (text, " ABI:%u ", (guint) set->abi);
  for (guint bit = 0; bit < 64; bit++)
    if ((set->mask >> bit & 1) != 0)
      {
        const char *name = ps_arch_register_name (arch, bit);
        g_autofree char *upper = name != NULL && x86 ? g_ascii_strup (name, -1) : NULL;

        g_string_append_printf (text, "%5s:0x%" G_GINT64_MODIFIER "x ",
                                upper != NULL  ? upper
                                : name != NULL ? name
                                               : "unknown",
                                ps_words_get (&set->values, n++));
      }
}

static void
append_branch_end (Writer *self, PsScriptFields fields, gboolean named, guint32 site)
{
  const PsProfile *profile = self->profile;

  if (named)
    append_symbol (self->text, profile, site, ps_profile_site_frame (profile, site, FALSE), TRUE);
  else
    append_number (g_string_append (self->text, "0x"), profile->sites[site].address, 16, 0, ' ');

  if ((fields & PS_SCRIPT_DSO) != 0)
    g_string_append_printf (self->text, "(%s)",
                            dso_text (profile, ps_profile_site_location (profile, site)));
  g_string_append_c (self->text, '/');
}

static void
append_branches (Writer *self, PsScriptFields fields, guint32 row)
{
  const PsSamples *samples = self->selection->samples;
  gboolean named = (fields & PS_SCRIPT_BRSTACK) == 0;

  for (guint i = 0; samples->n_branches != NULL && i < samples->n_branches[row]; i++)
    {
      const PsBranch *branch = &self->profile->branches[samples->first_branch[row] + i];
      const char *type = ps_branch_get_type_name (
          &(PsRawBranch){ .type = branch->type, .new_type = branch->new_type });

      if (!named)
        g_string_append_c (self->text, ' ');
      append_branch_end (self, fields, named, branch->from);
      append_branch_end (self, fields, named, branch->to);
      g_string_append_printf (self->text, "%c/%c/%c/%u/%s ",
                              branch->predicted      ? 'P'
                              : branch->mispredicted ? 'M'
                                                     : '-',
                              branch->in_transaction ? 'X' : '-', branch->abort ? 'A' : '-',
                              branch->cycles, type != NULL ? type : "");
    }
}

static void
append_hex (GString *text, const char *label, const PsRawSample *sample)
{
  PsHexLayout layout = ps_hex_layout (sample->raw_size, 8);

  for (gsize offset = 0; offset < sample->raw_size; offset += layout.bytes_per_line)
    {
      gsize end;

      append_padded (text, label, offset == 0 ? strlen (label) : 0, 18, ' ');
      end = text->len + ps_hex_layout_text_column (&layout, layout.bytes_per_line);
      ps_hex_layout_append_line (&layout, text, sample->raw, sample->raw_size, offset);
      append_padded (text, "\n", 1, end - text->len + 1, ' ');
    }
}

static void
append_payload (GString *text,
                PsScriptFields fields,
                const PsEvent *event,
                const PsSampleRecord *record)
{
  gboolean bpf = event->kind == PS_EVENT_KIND_BPF_OUTPUT;
  gboolean unformatted = event->encoding.type == PERF_TYPE_TRACEPOINT;

  if (record->is_tracepoint || !(bpf || unformatted || record->layout != NULL) ||
      (fields & (unformatted ? PS_SCRIPT_TRACE : PS_SCRIPT_BPF_OUTPUT)) == 0)
    return;

  append_hex (g_string_append_c (text, '\n'),
              bpf ? "BPF output: " : "Raw output: ", &record->sample);
  if (record->string != NULL)
    g_string_append_printf (text, "      BPF string: \"%s\"\n", record->string);
  if (record->layout != NULL)
    g_string_append_printf (text, "      %s fields: %s%s\n", bpf ? "BPF" : "Raw", record->line,
                            record->end != PS_FIELDS_COMPLETE ? " [incomplete]" : "");
}

static gboolean
flush (Writer *self)
{
  gboolean ok = fwrite (self->text->str, 1, self->text->len, self->out) == self->text->len;

  g_string_truncate (self->text, 0);
  return ok;
}

static gboolean
write_sample (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Writer *self = data;
  const PsSamples *samples = self->selection->samples;
  Form form =
      samples == &self->profile->samples ? self->forms[samples->event[row]] : self->wall_clock_form;

  append_heading (self, form, row, record->record.misc);

  if ((form.fields & PS_SCRIPT_TRACE) != 0 && record->is_tracepoint)
    {
      g_string_append (self->text, record->line);
      if (record->end != PS_FIELDS_COMPLETE)
        g_string_append (self->text, " [incomplete]");
    }
  if (record->bytes != NULL)
    append_memory (self->text, form.fields, &record->sample);

  if (form.chains)
    append_chain (self, samples->stack[row]);
  else if ((form.fields & PS_SCRIPT_IP) != 0)
    append_leaf (self, form.fields, samples->stack[row]);

  if ((form.fields & PS_SCRIPT_IREGS) != 0)
    append_registers (self->text, self->profile->info->arch, &record->sample.intr_regs);
  if ((form.fields & PS_SCRIPT_UREGS) != 0)
    append_registers (self->text, self->profile->info->arch, &record->sample.user_regs);
  if ((form.fields & BRANCH_FIELDS) != 0)
    append_branches (self, form.fields, row);
  if (record->bytes != NULL)
    append_payload (self->text, form.fields, &self->profile->events[samples->event[row]], record);

  g_string_append_c (self->text, '\n');
  return self->text->len < FLUSH_SIZE || flush (self);
}

gboolean
ps_script_write_text (const PsSelection *selection,
                      const PsScriptOptions *options,
                      FILE *out,
                      GError **error)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GString) text = g_string_sized_new (2 * FLUSH_SIZE);
  g_autofree Form *forms = g_new0 (Form, profile->n_events + 1);
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (PsScriptLine));
  g_autoptr (GStringChunk) strings = g_string_chunk_new (FLUSH_SIZE);
  Writer self = { selection, profile, options, out, text, forms, .records = records };
  PsReadFlags flags = PS_READ_LINE;
  gboolean ok;

  if (options->records != 0 && !ps_script_read_records (options, records, strings, error))
    return FALSE;

  for (guint32 row = selection->first_row; (options->since_first || options->since_previous) &&
                                           self.origin == 0 && row < selection->end_row;
       row++)
    if (ps_selection_keeps (selection, row))
      self.origin = selection->samples->time[row];

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      forms[i] = choose_form (options, &profile->events[i]);
      self.event_width = MAX (self.event_width, (int) strlen (profile->events[i].name));
      if ((forms[i].fields &
           (MEMORY_FIELDS | PS_SCRIPT_MISC | PS_SCRIPT_IREGS | PS_SCRIPT_UREGS)) != 0)
        flags |= PS_READ_ALL;
    }

  /* The frames of every event with chains have the same parts as these. */
  self.wall_clock_form.fields =
      apply_options (options, PS_SCRIPT_COMM | PS_SCRIPT_TID | PS_SCRIPT_TIME | PS_SCRIPT_PERIOD |
                                  PS_SCRIPT_EVENT | FRAME_FIELDS);
  self.wall_clock_form.chains =
      !options->hide_chains && (self.wall_clock_form.fields & PS_SCRIPT_IP) != 0;
  self.chain_lines = ps_site_texts (profile);

  ok = ps_script_foreach (selection, options->payload_type, flags, write_sample, &self, error);
  append_records (&self, G_MAXUINT64);
  flush (&self);
  ps_site_texts_clear (&self.chain_lines);
  return ok;
}
