#include "ps-enclosures.h"

#include "ps-text.h"

static void
run_clear (gpointer run)
{
  g_free (((PsEnclosedRun *) run)->name);
  g_clear_pointer (&((PsEnclosedRun *) run)->profile, ps_profile_unref);
}

PsEnclosures *
ps_enclosures_new (void)
{
  PsEnclosures *self = g_new0 (PsEnclosures, 1);

  self->function = PS_NONE;
  self->query = g_new0 (char *, 1);
  self->choices = g_new0 (char *, 1);
  self->runs = g_array_new (FALSE, TRUE, sizeof (PsEnclosedRun));
  g_array_set_clear_func (self->runs, run_clear);
  return self;
}

void
ps_enclosures_free (PsEnclosures *self)
{
  g_free (self->page);
  g_strfreev (self->query);
  g_strfreev (self->choices);
  g_array_unref (self->runs);
  g_clear_pointer (&self->code, ps_enclosed_code_unref);
  g_free (self);
}

void
ps_enclosures_add_run (PsEnclosures *self, PsProfile *profile, gboolean same_side)
{
  g_autofree char *name = g_path_get_basename (profile->path);
  PsEnclosedRun run = { ps_text_sanitize (name, -1), ps_profile_ref (profile), same_side };

  g_array_append_val (self->runs, run);
}

PsEnclosedCode *
ps_enclosed_code_new (void)
{
  PsEnclosedCode *self = g_atomic_rc_box_new0 (PsEnclosedCode);

  self->functions = g_array_new (FALSE, FALSE, sizeof (PsEnclosedFunction));
  self->sources = g_array_new (FALSE, FALSE, sizeof (PsEnclosedSource));
  self->strings = g_string_chunk_new (4096);
  return self;
}

PsEnclosedCode *
ps_enclosed_code_ref (PsEnclosedCode *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
code_clear (gpointer data)
{
  PsEnclosedCode *self = data;

  for (guint i = 0; i < self->functions->len; i++)
    {
      g_array_unref (g_array_index (self->functions, PsEnclosedFunction, i).instructions);
      g_array_unref (g_array_index (self->functions, PsEnclosedFunction, i).loops);
    }
  for (guint i = 0; i < self->sources->len; i++)
    g_array_unref (g_array_index (self->sources, PsEnclosedSource, i).lines);
  g_array_unref (self->functions);
  g_array_unref (self->sources);
  g_string_chunk_free (self->strings);
}

void
ps_enclosed_code_unref (PsEnclosedCode *self)
{
  g_atomic_rc_box_release_full (self, code_clear);
}

PsEnclosedFunction *
ps_enclosed_code_add_function (PsEnclosedCode *self, guint32 function)
{
  PsEnclosedFunction entry = { function, g_array_new (FALSE, TRUE, sizeof (PsEnclosedInstruction)),
                               g_array_new (FALSE, TRUE, sizeof (PsEnclosedLoop)) };

  g_array_append_val (self->functions, entry);
  return &g_array_index (self->functions, PsEnclosedFunction, self->functions->len - 1);
}

PsEnclosedSource *
ps_enclosed_code_add_source (PsEnclosedCode *self, const char *name)
{
  PsEnclosedSource entry = { g_string_chunk_insert_const (self->strings, name), FALSE,
                             g_array_new (FALSE, TRUE, sizeof (PsEnclosedLine)) };

  g_array_append_val (self->sources, entry);
  return &g_array_index (self->sources, PsEnclosedSource, self->sources->len - 1);
}

const PsEnclosedFunction *
ps_enclosed_code_find_function (const PsEnclosedCode *self, guint32 function)
{
  for (guint i = 0; self != NULL && i < self->functions->len; i++)
    if (g_array_index (self->functions, PsEnclosedFunction, i).function == function)
      return &g_array_index (self->functions, PsEnclosedFunction, i);
  return NULL;
}

const PsEnclosedSource *
ps_enclosed_code_find_source (const PsEnclosedCode *self, const char *name)
{
  for (guint i = 0; self != NULL && i < self->sources->len; i++)
    if (g_str_equal (g_array_index (self->sources, PsEnclosedSource, i).name, name))
      return &g_array_index (self->sources, PsEnclosedSource, i);
  return NULL;
}
