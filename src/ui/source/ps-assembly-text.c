#include "ps-assembly-text.h"

#include <string.h>

#include "ps-annotation-writer.h"
#include "ps-format.h"
#include "ps-text.h"

#define REMARK_COLUMN 40
#define REMARK_NAME_CHARS 40
#define MAX_LABEL_CHARS 60

static void
add_row (PsAssemblyText *self, char *text, guint32 instruction)
{
  g_ptr_array_add (self->lines, text);
  g_array_append_val (self->instructions, instruction);
}

/* A jump within the listing gets an arrow, and needs no label. Other labels lose what a C++ name
 * can spare. */
static void
append_text (GString *line, const PsAnnotation *annotation, const PsInstruction *instruction)
{
  const char *label = instruction->target != 0 ? strstr (instruction->text, " <") : NULL;
  gboolean near = label != NULL && instruction->target != instruction->piece &&
                  ps_annotation_find_instruction (annotation, instruction->target) != PS_NONE;
  g_autofree char *name = NULL;
  g_autofree char *shortened = NULL;

  g_string_append (line, !near                                         ? "   "
                         : instruction->target <= instruction->address ? " ↑ "
                                                                       : " ↓ ");
  g_string_append_len (line, instruction->text, label != NULL ? label - instruction->text : -1);
  if (label == NULL || near)
    return;

  name = g_strndup (label + 2, strlen (label + 2) - g_str_has_suffix (label + 2, ">"));
  shortened = ps_format_short_name (name, MAX_LABEL_CHARS);
  g_string_append_printf (line, " <%s>", shortened);
}

static void
append_remark (GString *line, const PsInstruction *instruction)
{
  g_autofree char *place = ps_format_source_line (instruction->own);
  g_autofree char *name = NULL;

  if (*place == '\0')
    return;

  for (guint width = ps_text_width (line->str); width < REMARK_COLUMN; width++)
    g_string_append_c (line, ' ');
  g_string_append_printf (line, "  ; %s", place);

  if (instruction->inlined != NULL)
    {
      name = ps_format_short_name (instruction->inlined, REMARK_NAME_CHARS);
      g_string_append_printf (line, " › %s", name);
    }
}

static gboolean
starts_line (const PsInstruction *instruction, const PsInstruction *previous)
{
  return previous == NULL || instruction->own.line != previous->own.line ||
         g_strcmp0 (instruction->inlined, previous->inlined) != 0;
}

static gboolean
lines_equal (const GPtrArray *a, const GPtrArray *b)
{
  if (a->len != b->len)
    return FALSE;

  for (guint i = 0; i < a->len; i++)
    if (strcmp (a->pdata[i], b->pdata[i]) != 0)
      return FALSE;
  return TRUE;
}

PsAssemblyText *
ps_assembly_text_new (const PsAnnotation *annotation, GPtrArray *before)
{
  PsAssemblyText *self = g_new0 (PsAssemblyText, 1);
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;

  self->lines = g_ptr_array_new_with_free_func (g_free);
  self->instructions = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->costs = g_array_new (FALSE, FALSE, sizeof (PsRowCost));

  for (guint32 i = 0; i < annotation->instructions->len; i++)
    {
      const PsInstruction *previous =
          i > 0 && all[i - 1].piece == all[i].piece ? &all[i - 1] : NULL;
      GString *line = g_string_new (NULL);
      PsRowCost cost = { 0, all[i].self, all[i].total, all[i].branches };

      if (previous == NULL && i > 0)
        add_row (self, g_strdup (""), PS_NONE);
      if (previous == NULL)
        add_row (self, ps_format_piece (annotation, &all[i]), PS_NONE);
      if (all[i].after_gap)
        add_row (self, g_strdup (" …"), PS_NONE);

      g_string_printf (line, " %" G_GINT64_MODIFIER "x", all[i].address);
      if (all[i].text != NULL)
        append_text (line, annotation, &all[i]);
      if (starts_line (&all[i], previous))
        append_remark (line, &all[i]);

      cost.row = self->lines->len;
      g_array_append_val (self->rows, cost.row);
      if (cost.total.samples > 0 || cost.branches.taken > 0)
        g_array_append_val (self->costs, cost);
      add_row (self, g_string_free (line, FALSE), i);
    }

  if (before != NULL && lines_equal (before, self->lines))
    {
      g_ptr_array_unref (self->lines);
      self->lines = g_ptr_array_ref (before);
    }

  return self;
}

void
ps_assembly_text_free (PsAssemblyText *self)
{
  g_ptr_array_unref (self->lines);
  g_array_unref (self->instructions);
  g_array_unref (self->rows);
  g_array_unref (self->costs);
  g_free (self);
}
