/* How rows of the two views stand for lines and instructions, and lead to each other. */

#include "config.h"

#include "ps-source-page-private.h"

#include <glib/gi18n.h>

#include "ps-annotation-writer.h"

static guint32
row_to_line (PsSourcePage *self, guint32 row)
{
  if (self->stand_in_lines == NULL)
    return row + 1;
  return row < self->stand_in_lines->len ? g_array_index (self->stand_in_lines, guint32, row) : 0;
}

static guint32
line_to_row (PsSourcePage *self, guint32 line)
{
  if (self->stand_in_lines == NULL)
    return line > 0 ? line - 1 : PS_NONE;

  for (guint row = 0; row < self->stand_in_lines->len; row++)
    if (g_array_index (self->stand_in_lines, guint32, row) == line)
      return row;
  return PS_NONE;
}

static GtkSourceLanguage *
guess_language (const char *name)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();
  g_autofree char *base = g_path_get_basename (name);

  /* The C++ library's headers have no suffix, or one that is not known; and a .h may be either. */
  if (strchr (base, '.') == NULL || g_str_has_suffix (base, ".tcc") ||
      g_str_has_suffix (base, ".h"))
    return gtk_source_language_manager_get_language (languages, "cpp");
  return gtk_source_language_manager_guess_language (languages, base, NULL);
}

/* With no text to show, each line that has cost gets a row that names it. */
static void
show_stand_ins (PsSourcePage *self, const PsAnnotatedFile *file)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  self->stand_in_lines = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint i = 0; file != NULL && i < file->lines->len; i++)
    {
      guint32 line = g_array_index (file->lines, PsAnnotatedLine, i).line;

      g_array_append_val (self->stand_in_lines, line);
      g_ptr_array_add (lines, ps_format_source_line ((PsSourceLine){ file->name, line }));
    }

  ps_code_view_set_lines (self->source_view, lines, NULL, FALSE);
}

void
ps_source_page_show_source (PsSourcePage *self)
{
  const PsSourceFile *source = self->source;
  const PsAnnotatedFile *file =
      source != NULL ? ps_annotation_find_file (self->annotation, source->name) : NULL;
  g_autofree char *notes = ps_annotation_explain_lines (self->annotation, source);
  GArray *costs = g_array_new (FALSE, FALSE, sizeof (PsRowCost));
  gboolean has_text = source != NULL && source->lines->len > 0;

  g_clear_pointer (&self->stand_in_lines, g_array_unref);
  if (has_text)
    ps_code_view_set_lines (self->source_view, source->lines, guess_language (source->name), TRUE);
  else
    show_stand_ins (self, file);

  for (guint i = 0; file != NULL && i < file->lines->len; i++)
    {
      const PsAnnotatedLine *line = &g_array_index (file->lines, PsAnnotatedLine, i);
      PsRowCost cost = { has_text ? line->line - 1 : i, line->self, line->total, line->branches };

      g_array_append_val (costs, cost);
    }

  ps_code_view_set_costs (self->source_view, self->annotation, costs);
  ps_code_view_set_note (self->source_view, notes);
  gtk_widget_set_visible (self->locate_button, source != NULL);

  if (line_to_row (self, self->place.line) != ps_code_view_get_row (self->source_view) || !has_text)
    ps_source_page_go_to_place (self);
}

void
ps_source_page_go_to_place (PsSourcePage *self)
{
  guint32 row = line_to_row (self, self->place.line);

  ps_code_view_set_linked (self->source_view, &row, row != PS_NONE);
  if (row != PS_NONE)
    ps_code_view_go_to (self->source_view, row);
}

static gboolean
is_at (PsSourceLine line, PsSourceLine place)
{
  return line.line == place.line && g_strcmp0 (line.file, place.file) == 0;
}

void
ps_source_page_link_assembly (PsSourcePage *self, gboolean scroll)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 hottest = PS_NONE;
  guint64 most = 0;

  for (guint i = 0; i < self->annotation->instructions->len; i++)
    {
      const PsInstruction *instruction =
          &g_array_index (self->annotation->instructions, PsInstruction, i);
      guint64 value = ps_selection_value (self->annotation->selection, instruction->total);
      guint32 row = g_array_index (self->assembly->rows, guint32, i);

      /* With no lines at all, every instruction is a candidate. */
      if (self->place.file != NULL && !is_at (instruction->own, self->place) &&
          !is_at (instruction->innermost, self->place))
        continue;

      if (self->place.file != NULL)
        g_array_append_val (rows, row);
      if (hottest == PS_NONE || value > most)
        {
          hottest = row;
          most = value;
        }
    }

  if (self->place.file == NULL && hottest != PS_NONE)
    g_array_append_vals (
        rows, (guint32[]){ scroll ? hottest : ps_code_view_get_row (self->assembly_view) }, 1);

  ps_code_view_set_linked (self->assembly_view, (const guint32 *) rows->data, rows->len);
  if (scroll && hottest != PS_NONE)
    ps_code_view_go_to (self->assembly_view, hottest);
}

static const PsInstruction *
get_current_instruction (PsSourcePage *self)
{
  guint32 row = ps_code_view_get_row (self->assembly_view);
  guint32 index = row < self->assembly->instructions->len
                      ? g_array_index (self->assembly->instructions, guint32, row)
                      : PS_NONE;

  return index != PS_NONE ? &g_array_index (self->annotation->instructions, PsInstruction, index)
                          : NULL;
}

void
ps_source_page_update_status (PsSourcePage *self, PsCodeView *view)
{
  const PsInstruction *instruction = get_current_instruction (self);
  g_autofree char *cost = ps_code_view_describe_row (view);
  g_autofree char *where = NULL;
  g_autofree char *text = NULL;

  if (view == self->source_view)
    where = ps_format_source_line (self->place);
  else if (instruction != NULL)
    where = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", instruction->address);

  if (where != NULL && *where != '\0')
    text = g_strdup_printf ("%s · %s", where, cost != NULL ? cost : _ ("No samples"));

  gtk_label_set_text (self->status, text != NULL ? text : "");
  if (gtk_widget_get_focus_child (GTK_WIDGET (view)) != NULL)
    gtk_accessible_update_property (
        GTK_ACCESSIBLE (gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (view)))),
        GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text != NULL ? text : "", -1);
}

void
ps_source_page_follow_cursor (PsSourcePage *self, PsCodeView *view)
{
  guint32 row = ps_code_view_get_row (view);
  const PsInstruction *instruction;

  if (self->annotation == NULL)
    return;

  if (view == self->source_view)
    {
      self->place.line = row_to_line (self, row);
      ps_code_view_set_linked (view, &row, 1);
      ps_source_page_link_assembly (self, TRUE);
    }
  else if ((instruction = get_current_instruction (self)) != NULL)
    {
      /* Stay in the file that is shown, if the instruction has a line there. */
      gboolean inner = g_strcmp0 (instruction->innermost.file, self->place.file) == 0 &&
                       g_strcmp0 (instruction->own.file, self->place.file) != 0;
      PsSourceLine line = inner ? instruction->innermost : instruction->own;

      if (line.file != NULL && line.line > 0)
        ps_source_page_open (self, line);
      ps_source_page_link_assembly (self, FALSE);
    }

  ps_source_page_update_status (self, view);
}

/* Follows a jump within the listing, or a call to its function. */
void
ps_source_page_activate_row (PsSourcePage *self, PsCodeView *view)
{
  const PsInstruction *instruction =
      self->annotation != NULL ? get_current_instruction (self) : NULL;
  guint32 found;

  if (view != self->assembly_view || instruction == NULL || instruction->target == 0)
    return;

  if ((found = ps_annotation_find_instruction (self->annotation, instruction->target)) != PS_NONE)
    {
      ps_code_view_go_to (view, g_array_index (self->assembly->rows, guint32, found));
      ps_source_page_follow_cursor (self, view);
    }
  else if ((found = ps_function_info_find_neighbor (ps_page_get_result (PS_PAGE (self)),
                                                    instruction->target)) != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), found);
  else
    gtk_widget_error_bell (GTK_WIDGET (view));
}
