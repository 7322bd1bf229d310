/* How lines, instructions and functions lead to each other. */

#include "ps-source-model-private.h"

#include "ps-properties.h"

void
ps_source_model_link_source (PsSourceModel *self, gboolean scroll)
{
  guint32 row = ps_code_text_find_row (ps_code_pane_get_text (self->source), self->place.line);

  ps_code_pane_set_linked (self->source, &row, row != PS_NONE);
  if (scroll || row != ps_code_pane_get_row (self->source))
    ps_code_pane_go_to (self->source, row);
}

static gboolean
is_at (PsSourceLine line, PsSourceLine place)
{
  return line.line == place.line && g_strcmp0 (line.file, place.file) == 0;
}

void
ps_source_model_link_assembly (PsSourceModel *self, gboolean scroll)
{
  const PsCodeText *text = ps_code_pane_get_text (self->assembly);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 hottest = PS_NONE;
  guint64 most = 0;

  for (guint32 row = 0; row < text->rows->len; row++)
    {
      const PsInstruction *it = ps_code_text_get_instruction (text, row);
      guint64 value;

      /* With no lines at all, every instruction is a candidate. */
      if (ps_code_text_get_row (text, row).kind != PS_CODE_ROW_INSTRUCTION ||
          (self->place.file != NULL && !is_at (it->own, self->place) &&
           !is_at (it->innermost, self->place)))
        continue;

      g_array_append_val (rows, row);
      value = ps_selection_value (text->annotation->selection, it->total);
      if (hottest == PS_NONE || value > most)
        {
          hottest = row;
          most = value;
        }
    }

  if (scroll)
    ps_code_pane_go_to (self->assembly, hottest);
  if (self->place.file == NULL)
    ps_code_pane_set_linked (self->assembly, (guint32[]){ ps_code_pane_get_row (self->assembly) },
                             1);
  else
    ps_code_pane_set_linked (self->assembly, (const guint32 *) rows->data, rows->len);
}

void
ps_source_model_follow_cursor (PsSourceModel *self, PsCodePane *pane)
{
  const PsCodeText *text = ps_code_pane_get_text (pane);
  guint32 row = ps_code_pane_get_row (pane);
  const PsInstruction *it = ps_code_text_get_instruction (text, row);

  if (ps_code_text_get_row (text, row).kind == PS_CODE_ROW_LINE)
    {
      self->place.line = ps_code_text_get_row (text, row).index;
      ps_source_model_link_source (self, FALSE);
      ps_source_model_link_assembly (self, TRUE);
    }
  else if (it != NULL)
    {
      /* Stay in the file that is shown, if the instruction has a line there. */
      gboolean inner = g_strcmp0 (it->innermost.file, self->place.file) == 0 &&
                       g_strcmp0 (it->own.file, self->place.file) != 0;
      PsSourceLine line = inner ? it->innermost : it->own;

      if (line.file != NULL && line.line > 0)
        ps_source_model_open (self, line);
      ps_source_model_link_assembly (self, FALSE);
    }

  self->active = pane;
  ps_notify_changes (self);
}

static gboolean
has_cost (const PsSelection *selection, guint32 function)
{
  for (guint32 i = 1; i < selection->paths->n; i++)
    if (PS_PATH_FUNCTION (selection->paths->nodes[i].item) == function &&
        selection->totals[i].samples > 0)
      return TRUE;
  return FALSE;
}

gboolean
ps_source_model_follow_jump (PsSourceModel *self, PsCodePane *pane)
{
  const PsCodeText *text = ps_code_pane_get_text (pane);
  PsCodeRow row = ps_code_text_get_row (text, ps_code_pane_get_row (pane));
  const PsInstruction *it = ps_code_text_get_instruction (text, ps_code_pane_get_row (pane));
  const PsFunction *functions = text->annotation->selection->profile->functions;
  PsBranchTarget target =
      row.kind == PS_CODE_ROW_TARGET
          ? g_array_index (it->branches.targets, PsBranchTarget, row.detail)
          : (PsBranchTarget){ ps_function_info_find_neighbor (self->info, it->target), it->target };
  guint32 index = ps_instructions_find (text->annotation->instructions, target.address);

  if (index != PS_NONE &&
      (target.function == PS_NONE ||
       functions[target.function].dso == functions[text->annotation->function].dso))
    {
      ps_code_pane_go_to (pane, ps_code_text_find_row (text, index));
      ps_source_model_follow_cursor (self, pane);
      return TRUE;
    }

  if (target.function == PS_NONE || !has_cost (text->annotation->selection, target.function))
    return FALSE;

  ps_session_select_function (self->session, target.function);
  return TRUE;
}

void
ps_source_model_aim (PsSourceModel *self, guint32 function, const char *file, guint32 line)
{
  self->aimed_function = function;
  self->aim = (PsSourceLine){ g_intern_string (file), line };
}

void
ps_source_model_aim_at_frame (PsSourceModel *self, const PsProfile *profile, PsFrame frame)
{
  ps_source_model_aim (self, frame.function,
                       frame.file != PS_NONE ? profile->files[frame.file] : NULL, frame.line);
}

void
ps_source_model_ensure_cost (PsSession *session, guint32 function, const char *event)
{
  g_autoptr (PsQuerySpec) spec = NULL;

  if (ps_session_is_selecting (session) || has_cost (ps_session_get_selection (session), function))
    return;

  spec = ps_query_spec_new ();
  ps_query_spec_set_event (spec, event);
  spec->idle = g_strcmp0 (event, PS_EVENT_WALL_CLOCK) == 0;
  ps_query_set_spec (ps_session_get_query (session), spec, NULL);
}
