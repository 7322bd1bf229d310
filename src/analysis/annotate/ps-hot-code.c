#include "config.h"

#include "ps-hot-code.h"

#include <glib/gi18n.h>

#include "ps-rewrite.h"
#include "ps-sums.h"

/* A function is hot when its total is this much of the cost that the query keeps. */
#define LEAST_SHARE 0.01

/* Lines of a function that are further apart are taken for #line directives or the like, and what
 * lies between them may be anything. */
#define LONGEST_GAP 100

typedef struct
{
  PsSourceFile *file;
  guint8 *wanted; /* for each of its lines */
} Source;

typedef struct
{
  PsEnclosedCode *code;
  PsCodeReader *reader;
  GCancellable *cancellable;
  GArray *sources;
  guint n_instructions;
} Collector;

static void
source_clear (gpointer data)
{
  ps_source_file_unref (((Source *) data)->file);
  g_free (((Source *) data)->wanted);
}

static const char *
keep_text (Collector *self, const char *text)
{
  g_autofree char *cut = NULL;

  if (text != NULL && strlen (text) > PS_ENCLOSED_MAX_TEXT)
    text = cut = g_strndup (text, g_utf8_prev_char (text + PS_ENCLOSED_MAX_TEXT) - text);
  return text != NULL ? g_string_chunk_insert_const (self->code->strings, text) : NULL;
}

/* @intel may be NULL. */
static void
add_instructions (Collector *self,
                  PsEnclosedFunction *function,
                  const PsListing *listing,
                  const PsListing *intel)
{
  GArray *kept = function->instructions;
  guint64 done = 0;

  if (listing->instructions->len > PS_ENCLOSED_MAX_INSTRUCTIONS - self->n_instructions)
    return;

  for (guint i = 0; i < listing->instructions->len; i++)
    {
      const PsInstruction *it = &g_array_index (listing->instructions, PsInstruction, i);
      PsEnclosedInstruction copy = {
        .address = it->address,
        .end = g_array_index (listing->ends, guint64, i),
        .target = it->target,
        .piece = it->piece,
        .text = keep_text (self, it->text),
        .host = keep_text (self, it->host),
        .inlined = keep_text (self, it->inlined),
        .own_file = keep_text (self, it->own.file),
        .innermost_file = keep_text (self, it->innermost.file),
        .own_line = it->own.line,
        .innermost_line = it->innermost.line,
        .after_gap = it->after_gap,
        .starts_block = it->starts_block,
        .flow = it->flow,
        .loop = it->loop,
      };
      guint32 twin =
          intel != NULL ? ps_instructions_find (intel->instructions, it->address) : PS_NONE;

      if (twin != PS_NONE)
        copy.intel =
            keep_text (self, g_array_index (intel->instructions, PsInstruction, twin).text);

      if (done <= copy.address && copy.address < copy.end)
        {
          g_array_append_val (kept, copy);
          done = copy.end;
        }
    }
  self->n_instructions += kept->len;

  for (guint32 number = 1; number <= MIN (listing->loops->len, kept->len); number++)
    {
      const PsLoop *loop = ps_loops_get (listing->loops, number);

      g_array_append_vals (function->loops, &(PsEnclosedLoop){ loop->head, loop->outer }, 1);
    }
}

static Source *
get_source (Collector *self, const PsAnnotation *annotation, const char *name)
{
  Source source;

  for (guint i = 0; i < self->sources->len; i++)
    if (g_str_equal (g_array_index (self->sources, Source, i).file->name, name))
      return &g_array_index (self->sources, Source, i);

  source.file =
      ps_code_reader_load_source (self->reader, annotation->function, name, self->cancellable);
  source.wanted = g_new0 (guint8, source.file->n_lines + 1);
  g_array_append_val (self->sources, source);
  return &g_array_index (self->sources, Source, self->sources->len - 1);
}

static void
mark_line (const Source *source, guint8 *marks, PsSourceLine place)
{
  if (place.line > 0 && place.line <= source->file->n_lines &&
      g_strcmp0 (place.file, source->file->name) == 0)
    marks[place.line - 1] = TRUE;
}

/* The function from its declaration to its last line, and single lines of what it has inlined. */
static void
mark_lines (const Source *source, const PsAnnotation *annotation, const PsAnnotatedFile *file)
{
  const PsProfile *profile = annotation->selection->profile;
  const PsFunction *function = &profile->functions[annotation->function];
  guint n = source->file->n_lines, last = PS_NONE;
  g_autofree guint8 *own = g_new0 (guint8, n + 1);

  if (function->file != PS_NONE)
    mark_line (source, own, (PsSourceLine){ profile->files[function->file], function->line });

  for (guint i = 0; i < file->lines->len; i++)
    {
      const PsAnnotatedLine *line = &g_array_index (file->lines, PsAnnotatedLine, i);

      mark_line (source, line->inlined ? source->wanted : own,
                 (PsSourceLine){ file->name, line->line });
    }

  for (guint i = 0; i < annotation->instructions->len; i++)
    {
      const PsInstruction *it = &g_array_index (annotation->instructions, PsInstruction, i);

      mark_line (source, own, it->own);
      mark_line (source, source->wanted, it->innermost);
    }

  for (guint i = 0; i < n; i++)
    if (own[i])
      {
        /* An optimiser may give an instruction a line from above the function. */
        gboolean joins = last != PS_NONE && i - last <= LONGEST_GAP && last + 1 >= function->line;
        guint first = joins ? last : i;

        memset (source->wanted + first, TRUE, i + 1 - first);
        last = i;
      }
}

static void
add_function (Collector *self, PsSelection *selection, guint32 function)
{
  g_autoptr (PsAnnotation) sums = ps_annotation_new (selection, function, NULL);
  g_autoptr (PsListing) listing =
      ps_listing_new (sums, self->reader, PS_SYNTAX_ATT, self->cancellable);
  g_autoptr (PsListing) intel = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  gboolean has_lines = FALSE;

  if (listing == NULL)
    return;

  if (listing->has_two_syntaxes)
    intel = ps_listing_new (sums, self->reader, PS_SYNTAX_INTEL, self->cancellable);

  annotation = ps_annotation_new_listed (sums, listing);
  for (guint i = 0; i < annotation->files->len && self->sources->len < PS_ENCLOSED_MAX_SOURCES; i++)
    {
      const PsAnnotatedFile *file = &g_array_index (annotation->files, PsAnnotatedFile, i);
      const Source *source = get_source (self, annotation, file->name);

      mark_lines (source, annotation, file);
      has_lines |= source->file->n_lines > 0;
    }

  if (has_lines || listing->instructions->len > 0)
    add_instructions (self, ps_enclosed_code_add_function (self->code, function), listing, intel);
}

static void
add_sources (Collector *self)
{
  guint room = PS_ENCLOSED_MAX_LINES;

  for (guint i = 0; i < self->sources->len; i++)
    {
      const Source *source = &g_array_index (self->sources, Source, i);
      PsEnclosedSource *kept = NULL;

      for (guint k = 0; k < MIN (source->file->n_lines, room); k++)
        if (source->wanted[k])
          {
            g_autofree char *text = ps_source_file_dup_line (source->file, k + 1);
            PsEnclosedLine line = { k + 1, keep_text (self, text) };

            if (kept == NULL)
              kept = ps_enclosed_code_add_source (self->code, keep_text (self, source->file->name));
            kept->newer = source->file->newer;
            g_array_append_val (kept->lines, line);
          }

      if (kept != NULL)
        room -= g_array_index (kept->lines, PsEnclosedLine, kept->lines->len - 1).number;
    }
}

static gboolean
has_code (const PsProfile *profile, guint32 function)
{
  return function != PS_NONE && profile->functions[function].dso != 0 &&
         !ps_function_is_binary (profile, function);
}

PsEnclosedCode *
ps_hot_code_collect (PsSelection *selection,
                     guint32 chosen,
                     const PsSymbolOptions *options,
                     GCancellable *cancellable)
{
  g_autoptr (PsEnclosedCode) code = ps_enclosed_code_new ();
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (Source));
  g_autoptr (PsCodeReader) reader =
      ps_code_reader_new (selection->profile, options, NULL, cancellable);
  Collector self = { code, reader, cancellable, sources };
  double kept = 0;

  g_array_set_clear_func (sources, source_clear);
  for (guint i = 0; i < sums->len; i++)
    kept += (double) ps_selection_value (selection, g_array_index (sums, PsSum, i).self);

  if (has_code (selection->profile, chosen))
    add_function (&self, selection, chosen);

  for (guint i = 0; i < sums->len && code->functions->len < PS_ENCLOSED_MAX_FUNCTIONS &&
                    !g_cancellable_is_cancelled (cancellable);
       i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);

      if (sum->id != chosen && has_code (selection->profile, sum->id) &&
          (double) ps_selection_value (selection, sum->total) >= LEAST_SHARE * kept)
        add_function (&self, selection, sum->id);
    }

  add_sources (&self);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&code);
}

GStrv
ps_hot_code_describe (const PsEnclosedCode *code, const PsProfile *profile)
{
  GPtrArray *lines = g_ptr_array_new ();

  for (guint i = 0; i < code->sources->len; i++)
    {
      const PsEnclosedSource *source = &g_array_index (code->sources, PsEnclosedSource, i);
      guint n = source->lines->len;

      /* Translators: %s is a source file */
      g_ptr_array_add (lines, g_strdup_printf (ngettext ("%u line of %s", "%u lines of %s", n), n,
                                               source->name));
    }

  for (guint i = 0; i < code->functions->len; i++)
    {
      const PsEnclosedFunction *it = &g_array_index (code->functions, PsEnclosedFunction, i);
      guint n = it->instructions->len;

      if (n > 0)
        /* Translators: %s is a function */
        g_ptr_array_add (
            lines, g_strdup_printf (ngettext ("%u instruction of %s", "%u instructions of %s", n),
                                    n, profile->functions[it->function].name));
    }

  if (lines->len == 0)
    g_ptr_array_add (lines,
                     g_strdup (_ ("No source or instructions of the hot functions were found")));
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}
