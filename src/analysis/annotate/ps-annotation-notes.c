#include "config.h"

#include "ps-annotation.h"

#include <glib/gi18n.h>

static void G_GNUC_PRINTF (2, 3) add_note (GString *notes, const char *format, ...)
{
  va_list arguments;

  if (notes->len > 0)
    g_string_append_c (notes, '\n');

  va_start (arguments, format);
  g_string_append_vprintf (notes, format, arguments);
  va_end (arguments);
}

static char *
finish_notes (GString *notes)
{
  return g_string_free (notes, notes->len == 0);
}

static gboolean
in_same_folder (const char *a, const char *b)
{
  g_autofree char *first = g_path_get_dirname (a);
  g_autofree char *second = g_path_get_dirname (b);

  return g_str_equal (first, second);
}

static void
explain_source (GString *notes,
                const PsDso *dso,
                const PsAnnotatedFile *file,
                const PsSourceFile *source)
{
  g_autofree char *name = g_path_get_basename (source->name);

  if (source->problem != NULL)
    {
      add_note (notes, "%s", source->problem);
      return;
    }

  if (source->excerpt)
    add_note (notes, _ ("The pack has only the hot functions’ lines of “%s”."), name);

  if (file != NULL && !source->excerpt &&
      g_array_index (file->lines, PsAnnotatedLine, file->lines->len - 1).line > source->n_lines)
    add_note (notes,
              _ ("“%s” is shorter than the file that was compiled, so costs may be beside the "
                 "wrong lines."),
              name);
  else if (source->newer)
    add_note (notes,
              _ ("“%s” is newer than the recorded binary, so costs may be beside the wrong lines."),
              name);

  /* A binary and its sources that travelled together need no warning. */
  if (source->guessed &&
      (dso->status.path == NULL || !in_same_folder (dso->status.path, source->path)))
    add_note (notes,
              _ ("“%s” was not found. This is the file of the same name beside the recording."),
              source->name);
}

gboolean
ps_annotation_doubts_source (const PsAnnotation *self, const PsSourceFile *source)
{
  const PsProfile *profile = self->selection->profile;
  g_autoptr (GString) notes = g_string_new (NULL);

  explain_source (notes, &profile->dsos[profile->functions[self->function].dso],
                  ps_annotation_find_file (self, source->name), source);
  return notes->len > 0;
}

/* Whether its code has lines under another name. */
static gboolean
is_folded (const PsAnnotation *self)
{
  const PsProfile *profile = self->selection->profile;

  for (guint32 i = 0; self->pieces->len > 0 && i < profile->n_locations; i++)
    {
      const PsLocation *location = &profile->locations[i];
      const PsFrame *frame = &profile->frames[location->first_frame + location->n_frames - 1];

      if (location->dso == profile->functions[self->function].dso &&
          location->symbol_start == g_array_index (self->pieces, PsCodeRange, 0).start &&
          frame->function != self->function && frame->line != 0)
        return TRUE;
    }
  return FALSE;
}

char *
ps_annotation_explain_lines (const PsAnnotation *self, const PsSourceFile *source)
{
  const PsProfile *profile = self->selection->profile;
  const PsFunction *function = &profile->functions[self->function];
  const PsDso *dso = &profile->dsos[function->dso];
  GString *notes = g_string_new (NULL);

  if (source != NULL)
    explain_source (notes, dso, ps_annotation_find_file (self, source->name), source);

  if (function->ambiguous && dso->kind == PS_DSO_FILE && self->files->len > 0)
    add_note (notes, "%s",
              _ ("Several functions share this code, and nothing tells which one was called. These "
                 "are the lines of one of them."));

  if (self->files->len > 0 || self->total.samples == 0)
    return finish_notes (notes);

  if (dso->kind == PS_DSO_KERNEL || dso->kind == PS_DSO_MODULE)
    add_note (notes, "%s", _ ("Source lines of the kernel need its image with debug information."));
  else if (dso->kind != PS_DSO_FILE)
    add_note (notes, "%s",
              _ ("The recording does not say which source lines this code came from."));
  else if (dso->status.state == PS_BINARY_MISSING || dso->status.state == PS_BINARY_MISMATCHED)
    add_note (notes,
              _ ("The recorded build of “%s” was not found, so its source lines are unknown."),
              dso->name);
  else if (dso->status.has_debug_info && is_folded (self))
    add_note (notes, "%s",
              _ ("This function was merged with another that has the same code, and the debug "
                 "information has only the lines of the other."));
  else
    add_note (notes,
              _ ("“%s” has no line information for this function. Build it with -g, or install its "
                 "debug package."),
              dso->name);

  return finish_notes (notes);
}

char *
ps_annotation_explain_instructions (const PsAnnotation *self)
{
  const PsProfile *profile = self->selection->profile;
  const PsDso *dso = &profile->dsos[profile->functions[self->function].dso];
  GString *notes = g_string_new (NULL);
  guint bare = 0;

  if (self->listing == NULL)
    return finish_notes (notes);

  for (guint i = 0; i < self->instructions->len; i++)
    bare += g_array_index (self->instructions, PsInstruction, i).text == NULL;

  if (self->listing->problem != NULL)
    add_note (notes, "%s", self->listing->problem);
  else if (bare > 0)
    add_note (notes,
              ngettext ("%u sampled address is not disassembled: its symbol has no size, or is "
                        "beyond the limit for one function.",
                        "%u sampled addresses are not disassembled: their symbols have no size, or "
                        "are beyond the limit for one function.",
                        bare),
              bare);

  if (self->listing->instructions->len > 0 && dso->status.state == PS_BINARY_UNVERIFIED &&
      dso->status.newer)
    add_note (notes,
              _ ("“%s” is newer than the recording and has no recorded build id, so these may not "
                 "be the instructions that ran."),
              dso->name);

  return finish_notes (notes);
}

static const char *
explain_event_skid (const PsEvent *event)
{
  if (event->kind == PS_EVENT_KIND_CPU_TIME)
    return _ (
        "Samples come from a timer, whose interrupt waits for the current instruction to end. "
        "The cost of a slow instruction therefore shows on the one after it, and so at times "
        "on the next line. For exact places, record a precise hardware event such as cycles:pp.");

  if (event->skid == PS_SKID_NONE || event->skid == PS_SKID_UNKNOWN)
    return NULL;

  if (event->skid == PS_SKID_CONSTANT)
    return _ ("This event has a constant skid: cost usually shows one instruction after the one "
              "that caused it. For exact places, add :pp to the event when recording.");

  return _ ("This event is not precise: the processor runs on for a while before it takes the "
            "sample, so cost can skid several instructions or lines past its cause. For exact "
            "places, add :pp to the event when recording.");
}

const char *
ps_annotation_explain_skid (const PsAnnotation *self)
{
  const PsProfile *profile = self->selection->profile;
  const char *text = NULL;

  for (guint32 i = 0; i < profile->n_events && text == NULL; i++)
    if (ps_selection_has_event (self->selection, i) && profile->events[i].total.samples > 0)
      text = explain_event_skid (&profile->events[i]);

  return text;
}
