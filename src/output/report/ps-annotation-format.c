#include "config.h"

#include "ps-annotation-format.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "ps-cost-output.h"
#include "ps-format.h"

#define NAME_CHARS 60

const char *
ps_measure_get_title (PsMeasure self)
{
  const char *titles[] = {
    _ ("Total"),
    _ ("Self"),
    /* Translators: narrow columns beside code. How often it ran; how many of a branch's runs took
     * it; how many of those were mispredicted; and the processor's cycles. */
    C_ ("code column", "Runs"),
    _ ("Taken"),
    _ ("Missed"),
    _ ("Cycles"),
  };

  return titles[self];
}

gboolean
ps_measure_applies (PsMeasure self, const PsAnnotation *annotation, gboolean to_lines)
{
  switch (self)
    {
    case PS_MEASURE_RUNS:
      return annotation->has_runs;
    case PS_MEASURE_TAKEN:
      return annotation->has_branches && !(to_lines && annotation->has_runs);
    case PS_MEASURE_MISSED:
      return annotation->has_branches;
    case PS_MEASURE_CYCLES:
      return annotation->has_cycles && !to_lines;
    default:
      return TRUE;
    }
}

static char *
format_cost_share (const PsAnnotation *annotation, PsCost cost)
{
  return cost.samples > 0 ? ps_format_share (ps_selection_share (annotation->selection, cost))
                          : NULL;
}

static char *
format_cycles (double cycles)
{
  return g_strdup_printf (cycles < 100 ? "%.1f" : "%.0f", cycles);
}

char *
ps_format_measure (PsMeasure measure,
                   PsCodeRow row,
                   const PsAnnotation *annotation,
                   const PsAnnotatedFile *file)
{
  PsRowFigures it = ps_code_row_get_figures (row, annotation, file);

  switch (measure)
    {
    case PS_MEASURE_TOTAL:
      return format_cost_share (annotation, it.total);
    case PS_MEASURE_SELF:
      return format_cost_share (annotation, it.self);
    case PS_MEASURE_RUNS:
      if (row.kind == PS_CODE_ROW_INSTRUCTION &&
          !g_array_index (annotation->instructions, PsInstruction, row.index).starts_block)
        return NULL;
      return it.runs > 0 ? ps_format_amount (it.runs) : NULL;
    case PS_MEASURE_TAKEN:
      if (!isnan (it.taken_share))
        return ps_format_share (it.taken_share);
      return it.taken > 0 && !annotation->has_runs ? ps_format_amount (it.taken) : NULL;
    case PS_MEASURE_MISSED:
      return it.mispredicted > 0 ? ps_format_share (it.mispredicted) : NULL;
    default:
      return isnan (it.cycles) ? NULL : format_cycles (it.cycles);
    }
}

static void G_GNUC_PRINTF (2, 3) add_figure (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append (text, " · ");

  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

static void
add_costs (GString *text, const PsSelection *selection, const PsRowFigures *it)
{
  g_autofree char *total = ps_format_cost (selection, it->total);
  g_autofree char *total_share = ps_format_share (ps_selection_share (selection, it->total));
  g_autofree char *own = ps_format_cost (selection, it->self);
  g_autofree char *own_share = ps_format_share (ps_selection_share (selection, it->self));
  g_autofree char *samples = ps_format_value (it->total.samples, PS_UNIT_SAMPLES);

  g_string_printf (text, _ ("Total %s (%s), self %s (%s)"), total_share, total, own_share, own);
  if (selection->unit != PS_UNIT_SAMPLES && ps_cost_has_samples (selection))
    add_figure (text, "%s", samples);
}

char *
ps_format_figures (PsCodeRow row, const PsAnnotation *annotation, const PsAnnotatedFile *file)
{
  PsRowFigures it = ps_code_row_get_figures (row, annotation, file);
  g_autofree char *runs = ps_format_count (it.runs);
  g_autofree char *taken =
      isnan (it.taken_share) ? ps_format_count (it.taken) : ps_format_share (it.taken_share);
  g_autofree char *missed = isnan (it.mispredicted) ? NULL : ps_format_share (it.mispredicted);
  g_autofree char *cycles = isnan (it.cycles) ? NULL : format_cycles (it.cycles);
  GString *text = g_string_new (NULL);

  if (it.total.samples > 0)
    add_costs (text, annotation->selection, &it);
  if (it.has_runs)
    /* Translators: how often some code ran, in the branch records. */
    add_figure (text, _ ("runs: %s"), runs);
  if (!isnan (it.taken_share) || (it.taken > 0 && !annotation->has_runs))
    /* Translators: how often a branch was taken, as a share or a count. */
    add_figure (text, _ ("taken: %s"), taken);
  if (missed != NULL)
    /* Translators: %s is a share. */
    add_figure (text, _ ("mispredicted when taken: %s"), missed);
  if (cycles != NULL)
    add_figure (text, _ ("cycles since the last taken branch: %s"), cycles);
  return g_string_free (text, text->len == 0);
}

static char *
format_piece (const PsAnnotation *annotation, const PsInstruction *instruction)
{
  const PsFunction *functions = annotation->selection->profile->functions;
  g_autofree char *address = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", instruction->piece);
  g_autofree char *host = NULL;

  if (instruction->host == NULL)
    return g_steal_pointer (&address);

  host = ps_format_short_name (instruction->host, NAME_CHARS);

  /* Text and pprof need not say where a function starts. */
  if (instruction->piece == 0 && annotation->selection->profile->info->format != PS_FILE_PERF_DATA)
    return g_steal_pointer (&host);

  for (guint i = 0; i < annotation->functions->len; i++)
    if (strcmp (functions[g_array_index (annotation->functions, guint32, i)].name,
                instruction->host) == 0)
      /* Translators: a function and its address. */
      return g_strdup_printf (_ ("%s at %s"), host, address);

  /* Translators: a function and its address. */
  return g_strdup_printf (_ ("Inlined into %s at %s"), host, address);
}

static char *
format_target (const PsAnnotation *annotation, const PsInstruction *jump, guint index)
{
  const PsBranchTarget *target = &g_array_index (jump->branches.targets, PsBranchTarget, index);
  g_autofree char *name = ps_format_short_name (
      annotation->selection->profile->functions[target->function].name, NAME_CHARS);

  if (jump->flow == PS_FLOW_CALL)
    return g_strdup_printf ("→ %s", name);
  return g_strdup_printf ("→ %" G_GINT64_MODIFIER "x <%s>", target->address, name);
}

char *
ps_format_row_label (PsCodeRow row, const PsAnnotation *annotation)
{
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;
  guint32 outer;

  switch (row.kind)
    {
    case PS_CODE_ROW_PIECE:
      return format_piece (annotation, &all[row.index]);
    case PS_CODE_ROW_TARGET:
      return format_target (annotation, &all[row.index], row.detail);
    case PS_CODE_ROW_LOOP:
      outer = ps_loops_get (annotation->loops, row.detail)->outer;
      return outer != 0 ? g_strdup_printf (_ ("Loop %u, in loop %u"), (guint) row.detail, outer)
                        : g_strdup_printf (_ ("Loop %u"), (guint) row.detail);
    case PS_CODE_ROW_BLANK:
      return g_strdup ("");
    default:
      return g_strdup ("…");
    }
}

char *
ps_format_source_line (PsSourceLine line)
{
  const char *slash;

  if (line.file == NULL || line.line == 0)
    return g_strdup ("");

  slash = strrchr (line.file, '/');
  return g_strdup_printf ("%s:%u", slash != NULL ? slash + 1 : line.file, line.line);
}
