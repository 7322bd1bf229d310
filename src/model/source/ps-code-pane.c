#include "ps-code-pane.h"

#include "ps-properties.h"
#include "ps-worker.h"

struct _PsCodePane
{
  GObject parent_instance;

  PsCodeText *text;
  guint32 row;
  GArray *linked;
};

G_DEFINE_FINAL_TYPE (PsCodePane, ps_code_pane, G_TYPE_OBJECT)

PsCodeText *
ps_code_pane_get_text (PsCodePane *self)
{
  return self->text;
}

gboolean
ps_code_pane_take_text (PsCodePane *self, PsCodeText *text)
{
  PsCodeText *old = self->text;
  gboolean differs = old == NULL || text == NULL || !g_bytes_equal (old->text, text->text);

  self->text = text;
  if (differs)
    {
      self->row = 0;
      g_array_set_size (self->linked, 0);
    }

  g_object_notify (G_OBJECT (self), "text");
  ps_notify_changes (self);
  ps_clear_later (&old, ps_code_text_unref);
  return differs;
}

guint32
ps_code_pane_get_row (PsCodePane *self)
{
  return self->row;
}

void
ps_code_pane_go_to (PsCodePane *self, guint32 row)
{
  if (row == PS_NONE)
    return;

  self->row = row;
  g_signal_emit_by_name (self, "moved");
  ps_notify_changes (self);
}

const GArray *
ps_code_pane_get_linked (PsCodePane *self)
{
  return self->linked;
}

void
ps_code_pane_set_linked (PsCodePane *self, const guint32 *rows, guint n_rows)
{
  g_array_set_size (self->linked, 0);
  g_array_append_vals (self->linked, rows, n_rows);
  g_signal_emit_by_name (self, "linked");
}

char *
ps_code_pane_dup_description (PsCodePane *self)
{
  return ps_code_text_describe (self->text, self->row);
}

void
ps_code_pane_choose_row (PsCodePane *self, guint32 row)
{
  self->row = row;
  ps_notify_changes (self);
  g_signal_emit_by_name (self, "row-chosen");
}

void
ps_code_pane_step_by_cost (PsCodePane *self, gboolean colder)
{
  ps_code_pane_go_to (self, ps_code_text_find_by_cost (self->text, self->row, colder));
  g_signal_emit_by_name (self, "row-chosen");
}

gboolean
ps_code_pane_can_activate (PsCodePane *self)
{
  PsCodeRowKind kind = ps_code_text_get_row (self->text, self->row).kind;

  return kind == PS_CODE_ROW_TARGET ||
         (kind == PS_CODE_ROW_INSTRUCTION &&
          ps_code_text_get_instruction (self->text, self->row)->target != 0);
}

gboolean
ps_code_pane_activate (PsCodePane *self)
{
  gboolean handled = FALSE;

  if (ps_code_pane_can_activate (self))
    g_signal_emit_by_name (self, "row-activated", &handled);
  return handled;
}

static const char *
get_note (PsCodePane *self)
{
  return self->text != NULL ? self->text->note : NULL;
}

static gboolean
has_note (PsCodePane *self)
{
  return get_note (self) != NULL;
}

static void
ps_code_pane_finalize (GObject *object)
{
  PsCodePane *self = PS_CODE_PANE (object);

  ps_clear_later (&self->text, ps_code_text_unref);
  g_array_unref (self->linked);

  G_OBJECT_CLASS (ps_code_pane_parent_class)->finalize (object);
}

static void
ps_code_pane_class_init (PsCodePaneClass *klass)
{
  static const char *const signals[] = { "moved", "linked", "row-chosen" };

  G_OBJECT_CLASS (klass)->finalize = ps_code_pane_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "text", PS_TYPE_CODE_TEXT, ps_code_pane_get_text, .by_hand = TRUE },
      { "note", G_TYPE_STRING, get_note }, { "has-note", G_TYPE_BOOLEAN, has_note },
      { "row", G_TYPE_UINT, ps_code_pane_get_row },
      { "description", G_TYPE_STRING, ps_code_pane_dup_description, .dups = TRUE });

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], PS_TYPE_CODE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  g_signal_new ("row-activated", PS_TYPE_CODE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_BOOLEAN, 0);
}

static void
ps_code_pane_init (PsCodePane *self)
{
  self->linked = g_array_new (FALSE, FALSE, sizeof (guint32));
}
