#include "config.h"

#include "ps-annotation-writer.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-jumps.h"
#include "ps-table-writer.h"

#define TAB_WIDTH 8

enum
{
  COLUMN_NUMBER = PS_N_MEASURES,
  COLUMN_PLACE,
  COLUMN_ADDRESS,
  COLUMN_CODE,
};

/* The rows of one table: those of a file, or of one piece. */
typedef struct
{
  const PsAnnotation *annotation;
  const PsCodeRow *rows;
  const PsAnnotatedFile *file;
  const PsSourceFile *source;
  const PsJumps *jumps;
} Part;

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

static gboolean
same_line (PsSourceLine a, PsSourceLine b)
{
  return a.line == b.line && g_strcmp0 (a.file, b.file) == 0;
}

/* Only where it differs from that of the instruction before. */
static char *
format_place (const PsInstruction *it, gboolean is_first)
{
  g_autofree char *line = NULL, *inner = NULL;

  if (!is_first && it->piece == it[-1].piece && same_line (it->own, it[-1].own) &&
      same_line (it->innermost, it[-1].innermost))
    return NULL;

  line = ps_format_source_line (it->own);
  inner = ps_format_source_line (it->innermost);
  return it->inlined != NULL && *inner != '\0' ? g_strconcat (line, " > ", inner, NULL)
                                               : g_steal_pointer (&line);
}

/* A loop's way back is drawn heavy. */
static void
append_jumps (GString *text, const PsJumps *jumps, PsCodeRow row)
{
  static const char *const shapes[][2] = { { "│", "┃" }, { "┌", "┏" }, { "└", "┗" }, { "├", "┣" } };
  gboolean joined = FALSE, arrives = FALSE;

  for (guint lane = jumps->n_lanes; lane-- > 0;)
    {
      PsJumpCell cell = ps_jumps_get_cell (jumps, row, lane);

      if (cell.line == NULL)
        g_string_append (text, joined ? "─" : " ");
      else
        g_string_append (
            text, shapes[cell.joins ? MAX (cell.down + 2 * cell.up, 1) : 0][cell.line->repeats]);
      joined |= cell.joins;
      arrives |= cell.joins && cell.line->target == row.index;
    }

  if (jumps->n_lanes > 0)
    g_string_append (text, arrives ? "> " : joined ? "─ " : "  ");
}

static char *
format_code (const Part *self, PsCodeRow row)
{
  const PsInstruction *it =
      &g_array_index (self->annotation->instructions, PsInstruction, row.index);
  g_autofree char *label = row.kind == PS_CODE_ROW_INSTRUCTION
                               ? g_strdup (it->text)
                               : ps_format_row_label (row, self->annotation);
  GString *text = g_string_new (NULL);

  append_jumps (text, self->jumps, row);
  g_string_append (text, label != NULL ? label : "");
  return g_strchomp (g_string_free (text, FALSE));
}

static char *
format_cell (const Part *self, PsCodeRow row, guint column)
{
  const PsInstruction *all = (const PsInstruction *) self->annotation->instructions->data;
  gboolean is_instruction = row.kind == PS_CODE_ROW_INSTRUCTION;
  g_autofree char *line = NULL;

  switch (column)
    {
    case COLUMN_NUMBER:
      return row.kind == PS_CODE_ROW_LINE ? g_strdup_printf ("%u", row.index) : g_strdup ("…");
    case COLUMN_PLACE:
      return is_instruction ? format_place (&all[row.index], row.index == 0) : NULL;
    case COLUMN_ADDRESS:
      return is_instruction ? g_strdup_printf ("%" G_GINT64_MODIFIER "x", all[row.index].address)
                            : NULL;
    case COLUMN_CODE:
      if (self->source == NULL)
        return format_code (self, row);
      if (row.kind == PS_CODE_ROW_LINE)
        line = ps_source_file_dup_line (self->source, row.index);
      return line != NULL ? expand_tabs (line) : NULL;
    default:
      return ps_format_measure (column, row, self->annotation, self->file);
    }
}

static void
get_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Part *self = data;
  char *text = format_cell (self, self->rows[row], column);

  value->text = text != NULL ? text : g_strdup ("");
}

static void
add_column (PsTable *table, guint id, const char *title, PsValueType type)
{
  ps_table_add_column (table, &(PsColumn){ id, NULL, title, type });
}

static void
write_part (Part *self, guint n_rows, FILE *out)
{
  g_autoptr (PsTable) table = ps_table_new (n_rows, get_value, self, NULL);
  gboolean has_lines = self->source != NULL;

  for (PsMeasure i = 0; i < PS_N_MEASURES; i++)
    if (ps_measure_applies (i, self->annotation, has_lines))
      add_column (table, i, ps_measure_get_title (i), PS_VALUE_COUNT);

  if (has_lines)
    add_column (table, COLUMN_NUMBER, N_ ("Line"), PS_VALUE_COUNT);
  else
    {
      add_column (table, COLUMN_PLACE, N_ ("Line"), PS_VALUE_TEXT);
      add_column (table, COLUMN_ADDRESS, N_ ("Address"), PS_VALUE_COUNT);
    }
  add_column (table, COLUMN_CODE, has_lines ? N_ ("Source") : N_ ("Instruction"), PS_VALUE_CODE);
  ps_table_write_text (table, out, 2);
}

static void
write_file (const PsAnnotation *annotation,
            const PsAnnotatedFile *file,
            const PsSourceFile *source,
            guint context,
            FILE *out)
{
  g_autofree char *notes = ps_annotation_explain_lines (annotation, source);
  g_autoptr (GArray) rows = ps_code_rows_of_lines (file, source->n_lines, context, 1);

  fputc ('\n', out);
  if (file->inlined)
    fprintf (out, _ ("Code inlined from %s"), source->path != NULL ? source->path : file->name);
  else
    fputs (source->path != NULL ? source->path : file->name, out);
  fputc ('\n', out);
  print_notes (notes, out);
  write_part (&(Part){ annotation, (const PsCodeRow *) rows->data, file, source }, rows->len, out);
}

static void
write_instructions (const PsAnnotation *annotation, FILE *out)
{
  g_autofree char *notes = ps_annotation_explain_instructions (annotation);
  g_autoptr (GArray) array = ps_code_rows_of_instructions (annotation);
  g_autoptr (PsJumps) jumps = ps_jumps_new (annotation);
  const PsCodeRow *rows = (const PsCodeRow *) array->data;

  if (notes != NULL)
    fprintf (out, "\n%s\n", notes);

  /* Each piece starts with its title, and a blank row parts it from the next. */
  for (guint first = 0, end = 0; first < array->len; first = ++end)
    {
      g_autofree char *title = ps_format_row_label (rows[first], annotation);

      while (end < array->len && rows[end].kind != PS_CODE_ROW_BLANK)
        end++;
      fprintf (out, "\n%s\n", title);
      write_part (&(Part){ annotation, rows + first + 1, .jumps = jumps }, end - first - 1, out);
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
