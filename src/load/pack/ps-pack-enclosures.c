/* The order of the fields here is the stored format: see docs/pack-format.md. */

#include "ps-pack-private.h"

#include "ps-text.h"

/* The count of @array, which reading then makes room for. It comes out of *@room. */
static guint32
transfer_count (PsCodec *codec, GArray *array, guint least_bytes, guint32 *room)
{
  guint32 n = ps_codec_count (codec, array->len, least_bytes);

  if (!ps_codec_require (codec, n <= *room))
    return 0;

  *room -= n;
  if (ps_codec_reads (codec))
    g_array_set_size (array, n);
  return n;
}

static void
transfer_words (PsCodec *codec, GStrv *words)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  guint32 n = ps_codec_count (codec, g_strv_length (*words), 2);
  gsize size = 0;

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      g_autofree char *word = ps_codec_reads (codec) ? NULL : g_strdup ((*words)[i]);

      ps_codec_string (codec, &word, TRUE);
      size += word != NULL ? strlen (word) + 1 : 0;
      if (ps_codec_require (codec, word != NULL && size <= PS_ENCLOSED_MAX_WORD_BYTES))
        g_strv_builder_add (builder, word);
    }

  if (ps_codec_reads (codec))
    {
      g_strfreev (*words);
      *words = g_strv_builder_end (builder);
    }
}

/* Made safe to show, but for tabs where it @is_line. */
static void
transfer_text (PsCodec *codec, PsEnclosedCode *code, const char **text, gboolean is_line)
{
  char *raw = ps_codec_reads (codec) ? NULL : (char *) *text;
  g_autoptr (GString) safe = NULL;

  ps_codec_string (codec, &raw, FALSE);
  if (!ps_codec_reads (codec) || raw == NULL)
    return;

  safe = g_string_new (NULL);
  ps_codec_require (codec, strlen (raw) <= PS_ENCLOSED_MAX_TEXT);
  for (const char *at = raw; *at != '\0' && !codec->failed;)
    {
      gsize length = strcspn (at, is_line ? "\t" : "");

      ps_text_append_sanitized (safe, at, (gssize) length);
      at += length;
      if (*at != '\0')
        g_string_append_c (safe, *at++);
    }

  *text = g_string_chunk_insert_const (code->strings, safe->str);
  g_free (raw);
}

/* Neighbours mostly have the same names. */
static void
transfer_repeated (PsCodec *codec, PsEnclosedCode *code, const char **text, const char *before)
{
  if (ps_codec_index (codec, g_strcmp0 (*text, before) == 0, 2))
    PS_CODEC_FIELD (codec, *text, before);
  else
    transfer_text (codec, code, text, FALSE);
}

static void
transfer_instructions (PsCodec *codec, PsEnclosedCode *code, GArray *instructions, guint32 *room)
{
  static const PsEnclosedInstruction none;
  guint32 n = transfer_count (codec, instructions, 13, room);
  guint64 address = 0, piece = 0;

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PsEnclosedInstruction *it = &g_array_index (instructions, PsEnclosedInstruction, i);
      const PsEnclosedInstruction *before = i > 0 ? it - 1 : &none;

      PS_CODEC_DELTA (codec, it->address, &address);
      PS_CODEC_DELTA (codec, it->end, &address);
      PS_CODEC_NUMBER (codec, it->target);
      PS_CODEC_DELTA (codec, it->piece, &piece);
      transfer_text (codec, code, &it->text, FALSE);
      transfer_repeated (codec, code, &it->host, before->host);
      transfer_repeated (codec, code, &it->inlined, before->inlined);
      transfer_repeated (codec, code, &it->own_file, before->own_file);
      transfer_repeated (codec, code, &it->innermost_file, before->innermost_file);
      PS_CODEC_NUMBER (codec, it->own_line);
      PS_CODEC_NUMBER (codec, it->innermost_line);
      PS_CODEC_FLAG (codec, it->after_gap);
      PS_CODEC_FLAG (codec, it->starts_block);
      PS_CODEC_NUMBER (codec, it->flow);
      PS_CODEC_NUMBER (codec, it->loop);
      transfer_text (codec, code, &it->intel, FALSE);
      ps_codec_require (codec,
                        it->text != NULL && before->end <= it->address && it->address < it->end);
    }
}

static void
transfer_loops (PsCodec *codec, GArray *loops, guint32 room)
{
  guint32 n = transfer_count (codec, loops, 2, &room);

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PS_CODEC_NUMBER (codec, g_array_index (loops, PsEnclosedLoop, i).head);
      PS_CODEC_NUMBER (codec, g_array_index (loops, PsEnclosedLoop, i).outer);
    }
}

static void
transfer_lines (PsCodec *codec, PsEnclosedCode *code, GArray *lines, guint32 *room)
{
  guint32 most = *room, n = transfer_count (codec, lines, 3, &most);
  guint64 number = 0;

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PsEnclosedLine *it = &g_array_index (lines, PsEnclosedLine, i);
      guint64 before = number;

      PS_CODEC_DELTA (codec, it->number, &number);
      transfer_text (codec, code, &it->text, TRUE);
      ps_codec_require (codec, it->text != NULL && before < number && number <= *room);
    }

  /* The lines that are left out take room too, once the file is shown. */
  *room -= MIN (number, *room);
}

static void
transfer_code (PsCodec *codec, PsEnclosedCode *code, const PsProfile *profile)
{
  guint32 instructions = PS_ENCLOSED_MAX_INSTRUCTIONS, lines = PS_ENCLOSED_MAX_LINES;
  guint32 n = ps_codec_index (codec, code->functions->len, PS_ENCLOSED_MAX_FUNCTIONS + 1);

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PsEnclosedFunction *it = ps_codec_reads (codec)
                                   ? ps_enclosed_code_add_function (code, 0)
                                   : &g_array_index (code->functions, PsEnclosedFunction, i);

      PS_CODEC_INDEX (codec, it->function, profile->n_functions);
      transfer_instructions (codec, code, it->instructions, &instructions);
      transfer_loops (codec, it->loops, it->instructions->len);
    }

  n = ps_codec_index (codec, code->sources->len, PS_ENCLOSED_MAX_SOURCES + 1);
  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PsEnclosedSource *it = ps_codec_reads (codec)
                                 ? ps_enclosed_code_add_source (code, "")
                                 : &g_array_index (code->sources, PsEnclosedSource, i);

      transfer_text (codec, code, &it->name, FALSE);
      PS_CODEC_FLAG (codec, it->newer);
      transfer_lines (codec, code, it->lines, &lines);
    }
}

static void
transfer_runs (PsCodec *codec, PsEnclosures *self)
{
  guint32 room = PS_ENCLOSED_MAX_RUNS, n = transfer_count (codec, self->runs, 3, &room);
  gboolean has_other_side = FALSE;

  for (guint32 i = 0; i < n && !codec->failed; i++)
    {
      PsEnclosedRun *it = &g_array_index (self->runs, PsEnclosedRun, i);

      ps_codec_string (codec, &it->name, TRUE);
      PS_CODEC_FLAG (codec, it->same_side);
      ps_codec_require (codec, it->name != NULL && strchr (it->name, '/') == NULL);
      has_other_side |= !it->same_side;
    }

  ps_codec_require (codec, n == 0 || has_other_side);
  PS_CODEC_FLAG (codec, self->is_before);
}

void
ps_pack_transfer_enclosures (PsCodec *codec, PsEnclosures *self, const PsProfile *profile)
{
  ps_codec_string (codec, &self->page, TRUE);
  PS_CODEC_OPTIONAL (codec, self->function, profile->n_functions);
  transfer_words (codec, &self->query);
  transfer_words (codec, &self->choices);
  transfer_runs (codec, self);

  if (!ps_codec_index (codec, self->code != NULL, 2))
    return;
  if (ps_codec_reads (codec))
    self->code = ps_enclosed_code_new ();
  transfer_code (codec, self->code, profile);
}
