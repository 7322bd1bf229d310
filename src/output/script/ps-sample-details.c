#include "config.h"

#include "ps-sample-details-private.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ps-site-text.h"
#include "ps-data-source.h"
#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-timeline.h"

#define MAX_VALUE_CHARS 2000
#define MAX_PREVIEW_FIELDS 16

static void
clear_line (gpointer data)
{
  PsLine *line = data;

  g_free (line->name);
  g_free (line->tag);
  g_free (line->value);
  g_free (line->below);
  g_free (line->below_value);
  g_free (line->tooltip);
}

PsLine *
ps_part_add (PsPart *self, PsLineKind kind, const char *name, char *value)
{
  PsLine line = { .kind = kind, .name = g_strdup (name), .value = value, .function = PS_NONE };

  g_array_append_val (self->lines, line);
  return &g_array_index (self->lines, PsLine, self->lines->len - 1);
}

char *
ps_format_word (guint64 word)
{
  return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", word);
}

const char *
ps_chain_marker_describe (guint64 entry)
{
  switch (entry)
    {
    case PERF_CONTEXT_HV:
      return _ ("Hypervisor");
    case PERF_CONTEXT_KERNEL:
      return _ ("Kernel");
    case PERF_CONTEXT_USER:
      return _ ("User space");
    case PERF_CONTEXT_GUEST:
      return _ ("Guest");
    case PERF_CONTEXT_GUEST_KERNEL:
      return _ ("Guest kernel");
    case PERF_CONTEXT_GUEST_USER:
      return _ ("Guest user space");
    default:
      return entry >= PERF_CONTEXT_MAX ? _ ("Unknown marker") : NULL;
    }
}

static void
add_stack (
    PsPart *part, const PsProfile *profile, const PsSamples *samples, guint32 row, gboolean inlines)
{
  PsStackEnd end = samples->stack_end[row];

  for (PsFrameIter it = ps_frame_iter (profile, samples->stack[row], inlines);
       ps_frame_iter_next (&it);)
    {
      guint32 site = it.site - profile->sites;
      PsLine *line =
          ps_part_add (part, PS_LINE_PLACE, profile->functions[it.frame->function].name, NULL);
      g_autofree char *file = NULL;

      line->function = it.frame->function;
      if (site < PS_N_FIXED_FUNCTIONS)
        continue;

      if (it.frame->file != PS_NONE && it.frame->line > 0)
        file = g_path_get_basename (profile->files[it.frame->file]);
      line->inlined = it.inlined;
      line->inferred = it.site->inferred;
      line->tag = g_strdup (it.inlined ? _ ("inlined") : line->inferred ? _ ("inferred") : NULL);
      line->below = file != NULL ? g_strdup_printf ("%s:%u", file, it.frame->line)
                                 : ps_site_format_offset (profile, site);
      line->below_value = g_strdup (profile->dsos[it.location->dso].name);
      line->tooltip = ps_site_describe (profile, site, it.frame);
    }

  if (end != PS_STACK_END_COMPLETE && end != PS_STACK_END_CHAIN)
    ps_part_add (part, PS_LINE_REMARK, ps_stack_end_describe (end), NULL);
}

static char *
name_branch_end (const PsProfile *profile, const char *prefix, guint32 site, gboolean inlines)
{
  g_autofree char *name = ps_format_short_name (ps_site_get_name (profile, site, inlines), 60);
  g_autofree char *place = ps_site_format_place (profile, site, inlines);

  return g_strconcat (prefix, name, " ", place, NULL);
}

static char *
join_flags (const PsRawBranch *branch)
{
  const char *flags[] = {
    ps_branch_get_type_label (branch),
    branch->mispredicted ? _ ("mispredicted")
    : branch->predicted  ? _ ("predicted")
                         : NULL,
    branch->in_transaction ? _ ("in transaction") : NULL,
    branch->abort ? _ ("abort") : NULL,
    ps_branch_get_speculation_label (branch),
  };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (flags); i++)
    if (flags[i] != NULL)
      g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", flags[i]);
  return g_string_free (text, FALSE);
}

static void
add_branch (PsPart *part, const PsProfile *profile, const PsBranch *branch, gboolean inlines)
{
  const PsFrame *from = ps_profile_site_frame (profile, branch->from, inlines);
  const PsFrame *to = ps_profile_site_frame (profile, branch->to, inlines);
  g_autofree char *source = ps_site_describe (profile, branch->from, from);
  g_autofree char *target = ps_site_describe (profile, branch->to, to);
  g_autofree char *flags = join_flags (&(PsRawBranch){
      .mispredicted = branch->mispredicted,
      .predicted = branch->predicted,
      .in_transaction = branch->in_transaction,
      .abort = branch->abort,
      .type = branch->type,
      .speculation = branch->speculation,
      .new_type = branch->new_type,
  });
  PsLine *line = ps_part_add (part, PS_LINE_PLACE, NULL, NULL);
  guint cycles = branch->cycles;

  line->name = name_branch_end (profile, "", branch->from, inlines);
  line->below = name_branch_end (profile, "→ ", branch->to, inlines);
  if (cycles > 0)
    line->value = g_strdup_printf (ngettext ("%u cycle", "%u cycles", cycles), cycles);
  line->tooltip = g_strconcat (source, "\n\n→ ", target, *flags != '\0' ? "\n\n" : "", flags, NULL);
  line->below_value = g_steal_pointer (&flags);
  line->alarming = branch->mispredicted;
  line->function = from->function;
}

static void
add_branches (PsPart *part, const PsProfile *profile, guint32 row, gboolean inlines)
{
  const PsSamples *samples = &profile->samples;
  guint n = samples->n_branches != NULL ? samples->n_branches[row] : 0;
  guint n_empty = 0;

  if (n == 0)
    return;

  ps_part_add (part, PS_LINE_HEADING,
               profile->events[samples->event[row]].has & PS_HAS_BRANCHES
                   ? _ ("Taken Branches, Newest First")
                   : _ ("LBR Call Stack, Innermost First"),
               NULL);

  for (guint i = 0; i < n; i++)
    {
      const PsBranch *branch = &profile->branches[samples->first_branch[row] + i];

      if (profile->sites[branch->from].address == 0 && profile->sites[branch->to].address == 0)
        n_empty++;
      else
        add_branch (part, profile, branch, inlines);
    }

  if (n_empty > 0)
    ps_part_add (part, PS_LINE_REMARK, NULL, NULL)->name = g_strdup_printf (
        ngettext ("%u entry is empty.", "%u entries are empty.", n_empty), n_empty);
}

/* Laying out 64 KiB of text would stall the window, and the bytes are there to see. */
static char *
cut (char *text)
{
  if (g_utf8_strlen (text, -1) > MAX_VALUE_CHARS + (glong) strlen ("…"))
    memcpy (g_utf8_offset_to_pointer (text, MAX_VALUE_CHARS), "…", sizeof "…");
  return text;
}

/* BPF programs often declare names as __u8 comm[16]. */
static gboolean
holds_text (const PsField *array, guint n_inside)
{
  return n_inside > 0 && array[1].size == 1 && array[1].kind <= PS_FIELD_SIGNED &&
         ps_payload_is_string ((const guint8 *) array->text, array->size) &&
         strlen (array->text) > 2;
}

static void
add_fields (PsPart *part, const PsField *fields, guint n)
{
  for (const PsField *field = fields; field < fields + n; field++)
    {
      GString *value = g_string_new (NULL);
      PsLine *line;
      guint n_inside = 0;

      while (field->kind == PS_FIELD_ARRAY && n_inside <= MAX_PREVIEW_FIELDS &&
             field + 1 + n_inside < fields + n && field[1 + n_inside].depth > field->depth)
        n_inside++;

      ps_field_append_value (field, value);
      if (holds_text (field, n_inside))
        g_string_printf (value, "\"%s\"", field->text);
      else if (n_inside > 0 && n_inside <= MAX_PREVIEW_FIELDS && field[1].kind < PS_FIELD_ARRAY)
        ps_fields_append_line (field + 1, n_inside, value);

      /* Large numbers are mostly addresses and masks. */
      if (field->kind == PS_FIELD_UNSIGNED && field->number >> 60 != 0)
        g_string_printf (value, "0x%" G_GINT64_MODIFIER "x", field->number);

      line = ps_part_add (part, PS_LINE_VALUE, field->name, cut (g_string_free (value, FALSE)));
      if (field->name == NULL)
        line->name = g_strdup_printf ("[%u]", field->index);
      else
        line->tag = g_strdup (field->type_name);
      line->depth = field->depth;
      line->offset = field->offset;
      line->size = field->size;
    }
}

static void
add_payload (PsPart *part, const PsEvent *event, const PsSampleRecord *record)
{
  const PsRawSample *sample = &record->sample;
  g_autofree char *end = ps_sample_record_describe_end (record);
  const PsField *fields;

  if (sample->raw == NULL)
    return;

  part->bytes = g_bytes_new (sample->raw, sample->raw_size);
  if (sample->raw_size == 0)
    {
      ps_part_add (part, PS_LINE_REMARK, _ ("The payload is empty."), NULL);
      return;
    }

  if (record->string != NULL)
    ps_part_add (part, PS_LINE_TEXT, NULL, cut (g_strconcat ("\"", record->string, "\"", NULL)))
        ->size = strlen (record->string);
  else if (record->is_tracepoint && *record->line != '\0')
    ps_part_add (part, PS_LINE_TEXT, NULL, cut (g_strdup (record->line)));
  else if (record->layout == NULL)
    ps_part_add (part, PS_LINE_REMARK,
                 event->kind == PS_EVENT_KIND_TRACEPOINT
                     ? _ ("The recording has no format for this tracepoint.")
                     : _ ("The recording does not say what these bytes mean."),
                 NULL);

  if (record->layout == NULL)
    return;

  if (!record->is_tracepoint)
    ps_part_add (part, PS_LINE_HEADING, ps_type_layout_at (record->layout, 0)->name, NULL);
  if (end != NULL)
    ps_part_add (part, PS_LINE_REMARK, end, NULL)->alarming = TRUE;

  fields = (const PsField *) record->fields->data;
  add_fields (part, fields + record->n_common, record->fields->len - record->n_common);
  if (record->n_common > 0)
    ps_part_add (part, PS_LINE_HEADING, _ ("Common Fields"), NULL);
  add_fields (part, fields, record->n_common);
}

/* A register that points into the stack copy stands for the word there. */
static void
add_registers (PsPart *part, const char *title, PsArch arch, const PsRegisters *set, guint32 copied)
{
  guint word_size = set->abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;
  guint first = part->lines->len + 1, n = 0;
  guint64 stack_pointer = 0;

  if (set->values.n == 0)
    return;

  ps_part_add (part, PS_LINE_HEADING, title, NULL);
  for (guint bit = 0; bit < 64; bit++)
    if ((set->mask >> bit & 1) != 0)
      {
        const char *name = ps_arch_register_name (arch, bit);
        guint64 value = ps_words_get (&set->values, n++);
        PsLine *line = ps_part_add (
            part, PS_LINE_VALUE, name,
            g_strdup_printf ("0x%0*" G_GINT64_MODIFIER "x", (int) word_size * 2, value));

        if (name == NULL)
          line->name = g_strdup_printf (_ ("Register %u"), bit);
        else if (g_ascii_strcasecmp (name, "sp") == 0)
          stack_pointer = value;
      }

  for (guint i = 0; i < n && stack_pointer != 0; i++)
    {
      PsLine *line = &g_array_index (part->lines, PsLine, first + i);
      guint64 offset = ps_words_get (&set->values, i) - stack_pointer;

      if (offset < copied)
        {
          line->offset = offset;
          line->size = MIN (word_size, copied - offset);
          line->tag = g_strdup_printf ("sp+0x%x", line->offset);
        }
    }
}

static void
add_machine_state (PsPart *part, PsArch arch, const PsRawSample *sample)
{
  add_registers (part, _ ("User Registers"), arch, &sample->user_regs, sample->stack_size);
  add_registers (part, _ ("Registers at the Interrupt"), arch, &sample->intr_regs, 0);

  if (sample->stack_capacity > 0)
    {
      part->bytes = g_bytes_new (sample->stack, sample->stack_size);
      ps_part_add (part, PS_LINE_REMARK, NULL, NULL)->name =
          g_strdup_printf (ngettext ("The kernel copied %u byte of stack, and had room for %u.",
                                     "The kernel copied %u bytes of stack, and had room for %u.",
                                     sample->stack_size),
                           sample->stack_size, sample->stack_capacity);
    }
}

const char *
ps_sample_get_title (const PsProfile *profile, const PsSamples *samples, guint32 row)
{
  guint32 leaf = samples->stack[row] != PS_STACK_ROOT
                     ? profile->stacks.nodes[samples->stack[row]].item
                     : PS_FUNCTION_UNKNOWN;

  if (samples == &profile->samples)
    return profile->events[samples->event[row]].name;
  if (ps_timeline_is_gap (profile, samples, row))
    return _ ("Not recorded");
  return leaf == PS_FUNCTION_BLOCKED     ? _ ("Blocked")
         : leaf == PS_FUNCTION_PREEMPTED ? _ ("Waiting for a CPU")
                                         : _ ("Running");
}

char *
ps_sample_format_time (guint64 time, guint64 origin)
{
  g_autofree char *seconds = ps_format_timestamp (MAX (time, origin) - MIN (time, origin));

  return g_strconcat (time < origin ? "−" : "", seconds, NULL);
}

PsSampleDetails *
ps_sample_details_outline (const PsProfile *profile,
                           const PsSamples *samples,
                           guint32 row,
                           gboolean inlines)
{
  PsSampleDetails *self = g_new0 (PsSampleDetails, 1);
  const PsThread *thread = &profile->threads[samples->thread[row]];
  g_autofree char *time =
      ps_sample_format_time (samples->time[row], ps_timeline_find_origin (profile));
  g_autofree char *length = ps_format_duration (samples->period[row]);
  const char *title = ps_sample_get_title (profile, samples, row);

  for (guint i = 0; i < PS_N_PARTS; i++)
    {
      self->parts[i].lines = g_array_new (FALSE, FALSE, sizeof (PsLine));
      g_array_set_clear_func (self->parts[i].lines, clear_line);
    }

  self->title = samples == &profile->samples ? ps_event_name_shorten (title)
                                             : g_strconcat (title, " · ", length, NULL);
  if (thread->tid < 0)
    self->subtitle = g_strdup (thread->comm);
  else if (samples->time[row] != 0)
    /* Translators: a thread's name and id, and a time in seconds. */
    self->subtitle = g_strdup_printf (_ ("%s (%d) at %s s"), thread->comm, thread->tid, time);
  else
    self->subtitle = g_strdup_printf ("%s (%d)", thread->comm, thread->tid);
  self->big_endian = profile->info->big_endian;
  add_stack (&self->parts[PS_PART_STACK], profile, samples, row, inlines);
  return self;
}

PsSampleDetails *
ps_sample_details_new (const PsProfile *profile,
                       PsPayloadDecoder *decoder,
                       guint32 row,
                       gboolean inlines,
                       GCancellable *cancellable)
{
  PsSampleDetails *self = ps_sample_details_outline (profile, &profile->samples, row, inlines);
  g_auto (PsSampleRecord) record = { 0 };
  g_autoptr (GError) error = NULL;

  add_branches (&self->parts[PS_PART_BRANCHES], profile, row, inlines);
  if (!(profile->has & PS_HAS_RECORDS))
    return self;

  if (!ps_payload_decoder_read (decoder, &row, 1, PS_READ_ALL | PS_READ_LINE, &record, cancellable,
                                &error))
    {
      ps_part_add (&self->parts[PS_PART_RECORD], PS_LINE_REMARK, error->message, NULL)->alarming =
          TRUE;
      return self;
    }

  self->takes_type = record.takes_type;
  add_payload (&self->parts[PS_PART_PAYLOAD], &profile->events[profile->samples.event[row]],
               &record);
  add_machine_state (&self->parts[PS_PART_REGISTERS], profile->info->arch, &record.sample);
  if (profile->info->registers_left_out &&
      (profile->events[profile->samples.event[row]].has & PS_HAS_REGISTERS))
    ps_part_add (&self->parts[PS_PART_REGISTERS], PS_LINE_REMARK,
                 _ ("Registers can hold secrets, and were left out of this pack."), NULL);
  ps_part_describe_record (&self->parts[PS_PART_RECORD], profile, &record);
  return self;
}

void
ps_sample_details_free (PsSampleDetails *self)
{
  for (guint i = 0; i < PS_N_PARTS; i++)
    {
      g_array_unref (self->parts[i].lines);
      g_clear_pointer (&self->parts[i].bytes, g_bytes_unref);
    }
  g_free (self->title);
  g_free (self->subtitle);
  g_free (self);
}

guint
ps_part_find_bytes (const PsPart *self, gsize offset, gsize size)
{
  guint32 least = G_MAXUINT32;
  guint found = PS_NONE;

  for (guint i = 0; i < self->lines->len && size > 0; i++)
    {
      const PsLine *line = &g_array_index (self->lines, PsLine, i);

      if (offset >= line->offset && offset + size <= (gsize) line->offset + line->size &&
          line->size < least)
        {
          least = line->size;
          found = i;
        }
    }

  return found;
}

char *
ps_part_to_text (const PsPart *self, guint first, guint n)
{
  GString *text = g_string_new (NULL);

  for (guint i = first; i < first + n; i++)
    {
      const PsLine *line = &g_array_index (self->lines, PsLine, i);
      const char *cells[] = { line->name, line->tag, line->below, line->value, line->below_value };
      const char *separator = "";

      g_string_append_printf (text, "%s%*s", i > first ? "\n" : "", (int) line->depth * 2, "");
      for (guint c = 0; c < G_N_ELEMENTS (cells); c++)
        if (cells[c] != NULL && *cells[c] != '\0')
          {
            g_string_append_printf (text, "%s%s", separator, cells[c]);
            separator = "\t";
          }
    }

  return g_string_free (text, FALSE);
}
