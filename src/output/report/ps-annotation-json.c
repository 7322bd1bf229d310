#include "ps-annotation-writer.h"

#include <math.h>

#include "ps-cost-output.h"
#include "ps-json.h"

static void
json_taken (PsJson *json, const PsBranchCounts *counts)
{
  ps_json_uint (json, "taken", counts->taken);
  ps_json_uint (json, "judged", counts->judged);
  ps_json_uint (json, "mispredicted", counts->mispredicted);
}

static void
json_targets (PsJson *json, const PsProfile *profile, const GArray *targets)
{
  ps_json_begin_array (json, "targets");
  for (guint i = 0; i < targets->len; i++)
    {
      const PsBranchTarget *target = &g_array_index (targets, PsBranchTarget, i);
      const PsFunction *function = &profile->functions[target->function];

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "symbol", function->name);
      ps_json_string (json, "dso", profile->dsos[function->dso].name);
      ps_json_address (json, "address", target->address);
      ps_json_uint (json, "count", target->count);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
json_branches (PsJson *json, const PsAnnotation *annotation, guint32 index)
{
  const PsInstruction *it = &g_array_index (annotation->instructions, PsInstruction, index);
  PsRowFigures figures =
      ps_code_row_get_figures ((PsCodeRow){ index, PS_CODE_ROW_INSTRUCTION }, annotation, NULL);

  if (figures.has_runs)
    ps_json_uint (json, "runs", figures.runs);
  if (!isnan (figures.taken_share))
    ps_json_double (json, "taken_share", figures.taken_share);
  if (it->branches.taken == 0 && isnan (figures.taken_share))
    return;

  json_taken (json, &it->branches);
  if (it->text != NULL)
    ps_json_uint (json, "not_taken", it->branches.not_taken);
  if (!isnan (figures.cycles))
    ps_json_double (json, "cycles", figures.cycles);
  if (ps_instruction_get_targets (it) != NULL)
    json_targets (json, annotation->selection->profile, it->branches.targets);
}

static void
json_loop (PsJson *json, const PsAnnotation *annotation, guint32 number)
{
  const PsLoop *loop = ps_loops_get (annotation->loops, number);

  ps_json_begin_object (json, NULL);
  ps_json_uint (json, "loop", number);
  ps_json_address (json, "head", loop->head);
  ps_json_uint (json, "depth", loop->depth);
  if (loop->outer != 0)
    ps_json_uint (json, "outer", loop->outer);
  ps_cost_output_json (json, annotation->selection, loop->self, loop->total);
  ps_json_end_object (json);
}

static void
json_notes (PsJson *json, char *notes)
{
  g_auto (GStrv) lines = g_strsplit (notes != NULL ? notes : "", "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    ps_json_string (json, NULL, *line);
  g_free (notes);
}

static void
json_file (PsJson *json,
           const PsSelection *selection,
           const PsAnnotatedFile *file,
           const PsSourceFile *source)
{
  ps_json_begin_object (json, NULL);
  ps_json_string (json, "file", file->name);
  ps_json_string (json, "path", source->path);
  ps_json_bool (json, "newer", source->newer);
  ps_json_uint (json, "hottest_line", file->hottest_line);
  ps_json_begin_array (json, "lines");
  for (guint i = 0; i < file->lines->len; i++)
    {
      const PsAnnotatedLine *line = &g_array_index (file->lines, PsAnnotatedLine, i);
      g_autofree char *text = ps_source_file_dup_line (source, line->line);

      ps_json_begin_object (json, NULL);
      ps_json_uint (json, "line", line->line);
      ps_json_string (json, "text", text);
      ps_json_bool (json, "inlined", line->inlined);
      ps_cost_output_json (json, selection, line->self, line->total);
      if (line->branches.runs > 0)
        ps_json_uint (json, "runs", line->branches.runs);
      if (line->branches.taken > 0)
        json_taken (json, &line->branches);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
  ps_json_end_object (json);
}

static void
json_instruction (PsJson *json, const PsAnnotation *annotation, guint32 index)
{
  static const char *const flows[PS_N_FLOWS] = {
    [PS_FLOW_CALL] = "call", [PS_FLOW_CONDITIONAL] = "conditional",
    [PS_FLOW_JUMP] = "jump", [PS_FLOW_SWITCH] = "switch",
    [PS_FLOW_END] = "end",
  };
  const PsInstruction *instruction =
      &g_array_index (annotation->instructions, PsInstruction, index);

  ps_json_begin_object (json, NULL);
  ps_json_address (json, "address", instruction->address);
  ps_json_string (json, "text", instruction->text);
  if (instruction->target != 0)
    ps_json_address (json, "target", instruction->target);
  if (flows[instruction->flow] != NULL)
    ps_json_string (json, "flow", flows[instruction->flow]);
  if (instruction->starts_block)
    ps_json_bool (json, "starts_block", TRUE);
  if (instruction->loop != 0)
    ps_json_uint (json, "loop", instruction->loop);
  ps_json_address (json, "piece", instruction->piece);
  ps_json_string (json, "host", instruction->host);
  ps_json_string (json, "file", instruction->own.file);
  ps_json_uint (json, "line", instruction->own.line);
  if (instruction->inlined != NULL)
    {
      ps_json_begin_object (json, "inlined");
      ps_json_string (json, "symbol", instruction->inlined);
      ps_json_string (json, "file", instruction->innermost.file);
      ps_json_uint (json, "line", instruction->innermost.line);
      ps_json_end_object (json);
    }
  ps_cost_output_json (json, annotation->selection, instruction->self, instruction->total);
  json_branches (json, annotation, index);
  ps_json_end_object (json);
}

void
ps_annotation_write_json (const PsAnnotation *annotation,
                          GPtrArray *sources,
                          gboolean instructions,
                          FILE *out)
{
  const PsSelection *selection = annotation->selection;
  const PsFunction *function = &selection->profile->functions[annotation->function];
  guint n_files = sources != NULL ? sources->len : 0;
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "symbol", function->name);
  ps_json_string (&json, "signature", function->signature);
  ps_cost_output_json_names (&json, function);
  ps_json_string (&json, "dso", selection->profile->dsos[function->dso].name);
  ps_json_bool (&json, "inlined", annotation->only_inlined);
  ps_cost_output_json (&json, selection, annotation->self, annotation->total);
  ps_cost_output_json_samples (&json, "unplaced_samples", selection, annotation->unplaced.samples);
  ps_cost_output_json_samples (&json, "event_samples", selection, selection->total.samples);
  ps_json_uint (&json, "event_period", selection->total.period);
  ps_cost_output_json_heading (&json, selection);
  ps_json_string (&json, "skid", ps_annotation_explain_skid (annotation));

  ps_json_begin_array (&json, "notes");
  if (sources != NULL && n_files == 0)
    json_notes (&json, ps_annotation_explain_lines (annotation, NULL));
  for (guint i = 0; i < n_files; i++)
    json_notes (&json, ps_annotation_explain_lines (annotation, sources->pdata[i]));
  json_notes (&json, ps_annotation_explain_instructions (annotation));
  ps_json_end_array (&json);

  ps_json_begin_array (&json, "files");
  for (guint i = 0; i < n_files; i++)
    json_file (&json, selection, &g_array_index (annotation->files, PsAnnotatedFile, i),
               sources->pdata[i]);
  ps_json_end_array (&json);

  ps_json_begin_array (&json, "instructions");
  for (guint i = 0; instructions && i < annotation->instructions->len; i++)
    json_instruction (&json, annotation, i);
  ps_json_end_array (&json);

  ps_json_begin_array (&json, "loops");
  for (guint32 number = 1; instructions && number <= annotation->loops->len; number++)
    json_loop (&json, annotation, number);
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
