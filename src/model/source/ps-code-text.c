#include "config.h"

#include "ps-code-text.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-format.h"
#include "ps-sort.h"
#include "ps-text.h"

#define REMARK_COLUMN 40
#define REMARK_NAME_CHARS 40
#define MAX_LABEL_CHARS 60

/* A text view takes hundreds of bytes for a line, and highlights from the top. So a longer file is
 * shown only near its costs, in stretches that seldom change with the query. */
#define MAX_WHOLE_LINES 5000
#define NEAR_LINES 250

G_DEFINE_BOXED_TYPE (PsCodeText, ps_code_text, ps_code_text_ref, ps_code_text_unref)

static gboolean
is_code (PsCodeRow row)
{
  return row.kind == PS_CODE_ROW_LINE || row.kind == PS_CODE_ROW_INSTRUCTION;
}

static guint64
get_total (const PsCodeText *self, guint32 index)
{
  PsCodeRow row = ps_code_text_get_row (self, index);

  return is_code (row) ? ps_selection_value (
                             self->annotation->selection,
                             ps_code_row_get_figures (row, self->annotation, self->file).total)
                       : 0;
}

static void
finish (PsCodeText *self, void (*append_row) (GString *, const PsCodeText *, PsCodeRow))
{
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < self->rows->len; i++)
    {
      if (i > 0)
        g_string_append_c (text, '\n');
      append_row (text, self, ps_code_text_get_row (self, i));
      self->heaviest = MAX (self->heaviest, get_total (self, i));
    }
  self->text = g_string_free_to_bytes (text);
}

/* With no text to show, a line's row names it. */
static void
append_line (GString *text, const PsCodeText *self, PsCodeRow row)
{
  g_autofree char *line = NULL;

  if (row.kind != PS_CODE_ROW_LINE)
    line = ps_format_row_label (row, self->annotation);
  else if (self->source->n_lines == 0)
    line = ps_format_source_line ((PsSourceLine){ self->source->name, row.index });
  else
    line = ps_source_file_dup_line (self->source, row.index);
  g_string_append (text, line != NULL ? line : "");
}

static GArray *
list_all_lines (const PsSourceFile *source)
{
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (PsCodeRow), source->n_lines);

  for (guint32 i = 1; i <= source->n_lines; i++)
    g_array_append_vals (rows, &(PsCodeRow){ i, PS_CODE_ROW_LINE }, 1);
  return rows;
}

PsCodeText *
ps_code_text_new_source (PsAnnotation *annotation, PsSourceFile *source)
{
  PsCodeText *self = g_atomic_rc_box_new0 (PsCodeText);
  guint32 n_lines = source != NULL ? source->n_lines : 0;

  self->annotation = ps_annotation_ref (annotation);
  self->source = source != NULL ? ps_source_file_ref (source) : NULL;
  self->file = source != NULL ? ps_annotation_find_file (annotation, source->name) : NULL;
  self->note = ps_annotation_explain_lines (annotation, source);
  self->rows = n_lines > 0 && n_lines <= MAX_WHOLE_LINES
                   ? list_all_lines (source)
                   : ps_code_rows_of_lines (self->file, n_lines, NEAR_LINES, NEAR_LINES);
  self->is_partial = n_lines > MAX_WHOLE_LINES;
  finish (self, append_line);
  return self;
}

/* A jump that has a line beside it needs no label. Other labels lose what a C++ name can spare. */
static void
append_operation (GString *text, const PsCodeText *self, const PsInstruction *it, guint32 index)
{
  const char *label = strstr (it->text, " <");
  g_autofree char *name = NULL;
  g_autofree char *shortened = NULL;

  g_string_append (text, "  ");
  g_string_append_len (text, it->text, label != NULL ? label - it->text : -1);
  if (label == NULL || ps_jumps_get_line (self->jumps, index) != NULL)
    return;

  name = g_strndup (label + 2, strlen (label + 2) - g_str_has_suffix (label + 2, ">"));
  shortened = ps_format_short_name (name, MAX_LABEL_CHARS);
  g_string_append_printf (text, " <%s>", shortened);
}

static void
append_remark (GString *text, gsize line_start, const PsInstruction *it)
{
  g_autofree char *place = ps_format_source_line (it->own);
  g_autofree char *name = NULL;

  if (*place == '\0')
    return;

  for (guint width = ps_text_width (text->str + line_start); width < REMARK_COLUMN; width++)
    g_string_append_c (text, ' ');
  g_string_append_printf (text, "  ; %s", place);

  if (it->inlined != NULL)
    {
      name = ps_format_short_name (it->inlined, REMARK_NAME_CHARS);
      g_string_append_printf (text, " › %s", name);
    }
}

static void
append_instruction (GString *text, const PsCodeText *self, PsCodeRow row)
{
  const PsInstruction *it =
      &g_array_index (self->annotation->instructions, PsInstruction, row.index);
  gsize start = text->len;

  if (row.kind != PS_CODE_ROW_INSTRUCTION)
    {
      g_autofree char *label = ps_format_row_label (row, self->annotation);

      g_string_append (text, row.kind == PS_CODE_ROW_TARGET ? "     " : "");
      g_string_append (text, row.kind == PS_CODE_ROW_GAP ? " " : "");
      g_string_append (text, label);
      return;
    }

  g_string_append_printf (text, " %" G_GINT64_MODIFIER "x", it->address);
  if (it->text != NULL)
    append_operation (text, self, it, row.index);
  if (row.index == 0 || it[-1].piece != it->piece || it[-1].own.line != it->own.line ||
      g_strcmp0 (it[-1].inlined, it->inlined) != 0)
    append_remark (text, start, it);
}

PsCodeText *
ps_code_text_new_assembly (PsAnnotation *annotation)
{
  PsCodeText *self = g_atomic_rc_box_new0 (PsCodeText);

  self->annotation = ps_annotation_ref (annotation);
  self->rows = ps_code_rows_of_instructions (annotation);
  self->jumps = ps_jumps_new (annotation);
  self->note = ps_annotation_explain_instructions (annotation);
  finish (self, append_instruction);
  return self;
}

PsCodeText *
ps_code_text_ref (PsCodeText *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
text_clear (gpointer data)
{
  PsCodeText *self = data;

  g_clear_pointer (&self->jumps, ps_jumps_free);
  g_clear_pointer (&self->source, ps_source_file_unref);
  g_free (self->note);
  g_bytes_unref (self->text);
  g_array_unref (self->rows);
  ps_annotation_unref (self->annotation);
}

void
ps_code_text_unref (PsCodeText *self)
{
  g_atomic_rc_box_release_full (self, text_clear);
}

PsCodeRow
ps_code_text_get_row (const PsCodeText *self, guint32 row)
{
  return self != NULL && row < self->rows->len ? g_array_index (self->rows, PsCodeRow, row)
                                               : (PsCodeRow){ PS_NONE, PS_CODE_ROW_BLANK };
}

guint32
ps_code_text_find_row (const PsCodeText *self, guint32 index)
{
  guint32 n = self != NULL ? self->rows->len : 0, low = 0, high = n;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (ps_code_text_get_row (self, middle).index < index)
        low = middle + 1;
      else
        high = middle;
    }

  for (; low < n && ps_code_text_get_row (self, low).index == index; low++)
    if (is_code (ps_code_text_get_row (self, low)))
      return low;
  return PS_NONE;
}

const PsInstruction *
ps_code_text_get_instruction (const PsCodeText *self, guint32 row)
{
  PsCodeRow it = ps_code_text_get_row (self, row);

  return it.kind == PS_CODE_ROW_INSTRUCTION || it.kind == PS_CODE_ROW_TARGET ||
                 it.kind == PS_CODE_ROW_LOOP
             ? &g_array_index (self->annotation->instructions, PsInstruction, it.index)
             : NULL;
}

guint32
ps_code_text_find_by_cost (const PsCodeText *self, guint32 row, gboolean colder)
{
  g_autoptr (GArray) ranked = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  guint rank = 0;

  for (guint32 i = 0; self != NULL && i < self->rows->len; i++)
    if (get_total (self, i) > 0)
      g_array_append_vals (ranked, &(PsKeyed){ G_MAXUINT64 - get_total (self, i), i }, 1);
  if (ranked->len == 0)
    return PS_NONE;

  ps_sort_keyed ((PsKeyed *) ranked->data, ranked->len);
  for (guint i = 0; i < ranked->len; i++)
    if (g_array_index (ranked, PsKeyed, i).id == row)
      rank = colder ? MIN (i + 1, ranked->len - 1) : MAX (i, 1) - 1;
  return g_array_index (ranked, PsKeyed, rank).id;
}

char *
ps_code_text_describe (const PsCodeText *self, guint32 row)
{
  PsCodeRow it = ps_code_text_get_row (self, row);
  const PsInstruction *instruction = ps_code_text_get_instruction (self, row);
  g_autofree char *where = NULL, *figures = NULL, *loop = NULL;

  if (it.kind == PS_CODE_ROW_LINE)
    where = ps_format_source_line ((PsSourceLine){ self->source->name, it.index });
  else if (it.kind == PS_CODE_ROW_INSTRUCTION)
    where = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", instruction->address);
  else if (instruction != NULL)
    where = ps_format_row_label (it, self->annotation);
  else
    return NULL;

  /* The lines that show a loop are lost on a screen reader. */
  if (it.kind == PS_CODE_ROW_INSTRUCTION && instruction->loop != 0)
    loop = ps_format_row_label ((PsCodeRow){ it.index, PS_CODE_ROW_LOOP, instruction->loop },
                                self->annotation);

  figures = ps_format_figures (it, self->annotation, self->file);
  return g_strjoin (" · ", where, figures != NULL ? figures : _ ("No samples"), loop, NULL);
}
