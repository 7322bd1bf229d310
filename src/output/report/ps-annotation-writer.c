#include "config.h"

#include "ps-annotation-writer.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-json.h"
#include "ps-text-table.h"
#include "ps-text.h"

#define TAB_WIDTH 8
#define NAME_CHARS 60

char *
ps_format_branch_counts (PsBranchCounts counts)
{
  g_autofree char *taken = ps_format_count (counts.taken);
  g_autofree char *all = ps_format_count (counts.taken + counts.not_taken);
  g_autofree char *mispredicted = ps_format_count (counts.mispredicted);

  if (counts.taken == 0)
    return g_strdup ("");
  if (counts.not_taken == 0)
    /* Translators: two counts for a branch instruction. */
    return g_strdup_printf (_ ("taken %s, mispredicted %s"), taken, mispredicted);
  /* Translators: how often a branch was taken, how often it was reached, and a third count. */
  return g_strdup_printf (_ ("taken %s of %s, mispredicted %s"), taken, all, mispredicted);
}

char *
ps_format_piece (const PsAnnotation *annotation, const PsInstruction *instruction)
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

char *
ps_format_source_line (PsSourceLine line)
{
  const char *slash;

  if (line.file == NULL || line.line == 0)
    return g_strdup ("");

  slash = strrchr (line.file, '/');
  return g_strdup_printf ("%s:%u", slash != NULL ? slash + 1 : line.file, line.line);
}

static const char *
get_line_text (const PsSourceFile *source, guint32 line)
{
  return line >= 1 && line <= source->lines->len ? source->lines->pdata[line - 1] : NULL;
}

static char *
expand_tabs (const char *text)
{
  GString *out = g_string_new (NULL);

  for (guint column = 0; *text != '\0'; text++)
    {
      if (*text == '\t')
        {
          do
            g_string_append_c (out, ' ');
          while (++column % TAB_WIDTH != 0);
          continue;
        }

      g_string_append_c (out, *text);
      column += (*text & 0xc0) != 0x80;
    }

  return g_string_free (out, FALSE);
}

static void
print_notes (const char *notes, FILE *out)
{
  if (notes != NULL)
    fprintf (out, "%s\n", notes);
}

static PsTextTable *
new_cost_table (void)
{
  PsTextTable *table = ps_text_table_new ();

  ps_text_table_add_column (table, _ ("Total"), TRUE);
  ps_text_table_add_column (table, _ ("Self"), TRUE);
  return table;
}

static void
add_share (PsTextTable *table, const PsSelection *selection, PsCost cost)
{
  ps_text_table_take (table, cost.samples > 0
                                 ? ps_format_share (ps_selection_share (selection, cost))
                                 : g_strdup (""));
}

static void
add_line_row (PsTextTable *table,
              const PsAnnotation *annotation,
              const PsAnnotatedFile *file,
              const PsSourceFile *source,
              guint32 number)
{
  static const PsAnnotatedLine idle = { 0 };
  const PsAnnotatedLine *line = ps_annotated_file_find_line (file, number);
  const char *text = get_line_text (source, number);

  if (line == NULL)
    line = &idle;

  add_share (table, annotation->selection, line->total);
  add_share (table, annotation->selection, line->self);
  if (annotation->has_branches)
    ps_text_table_take (table, ps_format_branch_counts (line->branches));
  ps_text_table_take (table, number > 0 ? g_strdup_printf ("%u", number) : g_strdup ("…"));
  ps_text_table_take (table, expand_tabs (text != NULL ? text : ""));
}

static void
write_file (const PsAnnotation *annotation,
            const PsAnnotatedFile *file,
            const PsSourceFile *source,
            guint context,
            FILE *out)
{
  g_autoptr (PsTextTable) table = new_cost_table ();
  g_autofree char *notes = ps_annotation_explain_lines (annotation, source);
  guint64 next = 1;

  if (annotation->has_branches)
    ps_text_table_add_column (table, _ ("Branches"), FALSE);
  ps_text_table_add_column (table, _ ("Line"), TRUE);
  ps_text_table_add_column (table, _ ("Source"), FALSE);

  for (guint i = 0; i < file->lines->len; i++)
    {
      guint64 number = g_array_index (file->lines, PsAnnotatedLine, i).line;
      gboolean present = number <= source->lines->len;
      guint64 first = present ? number - MIN (number - 1, context) : number;
      guint64 last = present ? MIN (number + context, source->lines->len) : number;

      if (first > next && i > 0 && present)
        add_line_row (table, annotation, file, source, 0);
      for (next = MAX (next, first); next <= last; next++)
        add_line_row (table, annotation, file, source, next);
    }

  fputc ('\n', out);
  if (file->inlined)
    fprintf (out, _ ("Code inlined from %s"), source->path != NULL ? source->path : file->name);
  else
    fputs (source->path != NULL ? source->path : file->name, out);
  fputc ('\n', out);
  print_notes (notes, out);
  ps_text_table_print (table, out, 2);
}

static void
add_instruction_row (PsTextTable *table,
                     const PsAnnotation *annotation,
                     const PsInstruction *instruction,
                     gboolean with_line)
{
  g_autofree char *line = ps_format_source_line (instruction->own);
  g_autofree char *inner = ps_format_source_line (instruction->innermost);

  add_share (table, annotation->selection, instruction->total);
  add_share (table, annotation->selection, instruction->self);
  if (annotation->has_branches)
    ps_text_table_take (table, ps_format_branch_counts (instruction->branches));

  if (!with_line)
    ps_text_table_add (table, "");
  else if (instruction->inlined != NULL && *inner != '\0')
    ps_text_table_take (table, g_strconcat (line, " > ", inner, NULL));
  else
    ps_text_table_add (table, line);

  ps_text_table_take (table, instruction->host != NULL || instruction->address != 0
                                 ? g_strdup_printf ("%" G_GINT64_MODIFIER "x", instruction->address)
                                 : g_strdup ("…"));
  ps_text_table_add (table, instruction->text != NULL ? instruction->text : "");
}

static gboolean
same_line (PsSourceLine a, PsSourceLine b)
{
  return a.line == b.line && g_strcmp0 (a.file, b.file) == 0;
}

static void
write_instructions (const PsAnnotation *annotation, FILE *out)
{
  static const PsInstruction gap = { 0 };
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;
  g_autofree char *notes = ps_annotation_explain_instructions (annotation);

  if (notes != NULL)
    fprintf (out, "\n%s\n", notes);

  for (guint first = 0, i = 0; first < annotation->instructions->len; first = i)
    {
      g_autoptr (PsTextTable) table = new_cost_table ();
      g_autofree char *title = ps_format_piece (annotation, &all[first]);

      if (annotation->has_branches)
        ps_text_table_add_column (table, _ ("Branches"), FALSE);
      ps_text_table_add_column (table, _ ("Line"), FALSE);
      ps_text_table_add_column (table, _ ("Address"), TRUE);
      ps_text_table_add_column (table, _ ("Instruction"), FALSE);

      for (; i < annotation->instructions->len && all[i].piece == all[first].piece; i++)
        {
          if (all[i].after_gap)
            add_instruction_row (table, annotation, &gap, FALSE);
          add_instruction_row (table, annotation, &all[i],
                               i == first || !same_line (all[i].own, all[i - 1].own) ||
                                   !same_line (all[i].innermost, all[i - 1].innermost));
        }

      fprintf (out, "\n%s\n", title);
      ps_text_table_print (table, out, 2);
    }
}

static void
write_heading (const PsAnnotation *annotation, FILE *out)
{
  const PsSelection *selection = annotation->selection;
  const PsFunction *function = &selection->profile->functions[annotation->function];
  g_autofree char *total = ps_format_share (ps_selection_share (selection, annotation->total));
  g_autofree char *self = ps_format_share (ps_selection_share (selection, annotation->self));
  g_autofree char *total_cost = ps_format_cost (selection, annotation->total);
  g_autofree char *self_cost = ps_format_cost (selection, annotation->self);

  /* Translators: a function and its binary. */
  fprintf (out, annotation->only_inlined ? _ ("%s, inlined in %s") : _ ("%s in %s"),
           function->signature, selection->profile->dsos[function->dso].name);
  fputc ('\n', out);
  fprintf (out, _ ("Total %s (%s), self %s (%s)"), total, total_cost, self, self_cost);
  fputc ('\n', out);

  if (annotation->unplaced.samples > 0 && annotation->files->len > 0)
    {
      g_autofree char *share =
          ps_format_share (ps_selection_share (selection, annotation->unplaced));

      fprintf (out, _ ("On no known line: %s"), share);
      fputc ('\n', out);
    }
}

void
ps_annotation_write_text (const PsAnnotation *annotation,
                          GPtrArray *sources,
                          gboolean instructions,
                          guint context,
                          FILE *out)
{
  const char *skid = ps_annotation_explain_skid (annotation);

  ps_cost_output_heading (out, annotation->selection);
  write_heading (annotation, out);

  if (sources != NULL && sources->len == 0)
    {
      g_autofree char *notes = ps_annotation_explain_lines (annotation, NULL);

      print_notes (notes, out);
    }

  for (guint i = 0; sources != NULL && i < sources->len; i++)
    write_file (annotation, &g_array_index (annotation->files, PsAnnotatedFile, i),
                sources->pdata[i], context, out);

  if (instructions)
    write_instructions (annotation, out);
  if (skid != NULL)
    fprintf (out, "\n%s\n", skid);
}

static void
json_branches (PsJson *json, PsBranchCounts counts, gboolean with_passes)
{
  if (counts.taken == 0)
    return;

  ps_json_uint (json, "taken", counts.taken);
  if (with_passes)
    ps_json_uint (json, "not_taken", counts.not_taken);
  ps_json_uint (json, "mispredicted", counts.mispredicted);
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

      ps_json_begin_object (json, NULL);
      ps_json_uint (json, "line", line->line);
      ps_json_string (json, "text", get_line_text (source, line->line));
      ps_json_bool (json, "inlined", line->inlined);
      ps_cost_output_json (json, selection, line->self, line->total);
      json_branches (json, line->branches, FALSE);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
  ps_json_end_object (json);
}

static void
json_instruction (PsJson *json, const PsSelection *selection, const PsInstruction *instruction)
{
  ps_json_begin_object (json, NULL);
  ps_json_address (json, "address", instruction->address);
  ps_json_string (json, "text", instruction->text);
  if (instruction->target != 0)
    ps_json_address (json, "target", instruction->target);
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
  ps_cost_output_json (json, selection, instruction->self, instruction->total);
  json_branches (json, instruction->branches, instruction->text != NULL);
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
    json_instruction (&json, selection,
                      &g_array_index (annotation->instructions, PsInstruction, i));
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
