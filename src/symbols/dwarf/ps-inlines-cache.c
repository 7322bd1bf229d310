#include "ps-inlines-cache.h"

#include <elfutils/libdwfl.h>

#include "ps-cache.h"
#include "ps-codec.h"

/* A string or an origin is spelled out where it first appears, and known by its number after. */
typedef struct
{
  PsCodec codec;
  PsInlines *inlines; /* when reading */
  GPtrArray *strings, *origins;
  PsIdMap string_numbers, origin_numbers; /* when writing, by address and by id */
} Coder;

static void
coder_clear (Coder *self)
{
  g_ptr_array_unref (self->strings);
  g_ptr_array_unref (self->origins);
  ps_id_map_clear (&self->string_numbers);
  ps_id_map_clear (&self->origin_numbers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Coder, coder_clear)

/* The number of the item with @key, which is the length of @known for a new one; PS_NONE for 0. */
static guint32
code_number (Coder *self, PsIdMap *numbers, const GPtrArray *known, guint64 key)
{
  guint32 number = key != 0 ? ps_id_map_intern (numbers, key, known->len) : PS_NONE;

  return ps_codec_optional (&self->codec, number, known->len + 1);
}

static const char *
code_string (Coder *self, const char *text)
{
  guint32 number = code_number (self, &self->string_numbers, self->strings, (guintptr) text);

  if (number == self->strings->len)
    {
      gsize size = text != NULL ? strlen (text) : 0;
      const guint8 *bytes = ps_codec_bytes (&self->codec, (const guint8 *) text, &size);

      if (ps_codec_reads (&self->codec))
        text = g_string_chunk_insert_len (self->inlines->strings[0],
                                          size > 0 ? (const char *) bytes : "", size);
      g_ptr_array_add (self->strings, (gpointer) text);
    }
  return number != PS_NONE ? self->strings->pdata[number] : NULL;
}

#define CODE_STRING(self, field) PS_CODEC_FIELD (&(self)->codec, field, code_string (self, field))

static gpointer
allocate (Coder *self, gsize n, gsize size)
{
  gpointer block = g_malloc0_n (n, size);

  g_ptr_array_add (self->inlines->memory, block);
  return block;
}

static const PsSubprogram *
code_origin (Coder *self, const PsSubprogram *written)
{
  PsCodec *codec = &self->codec;
  guint32 number =
      code_number (self, &self->origin_numbers, self->origins, written != NULL ? written->id : 0);

  if (number == self->origins->len)
    {
      PsSubprogram *origin =
          written != NULL ? (PsSubprogram *) written : allocate (self, 1, sizeof *origin);

      g_ptr_array_add (self->origins, origin);
      PS_CODEC_FIELD (codec, origin->id, (guintptr) origin * 2 + 1);
      PS_CODEC_NUMBER (codec, origin->declaration);
      CODE_STRING (self, origin->mangled);
      CODE_STRING (self, origin->name);
      CODE_STRING (self, origin->own_name);
      CODE_STRING (self, origin->file);
      PS_CODEC_NUMBER (codec, origin->line);
      PS_CODEC_NUMBER (codec, origin->column);
      PS_CODEC_NUMBER (codec, origin->language);
      PS_CODEC_FLAG (codec, origin->is_external);
      PS_CODEC_FLAG (codec, origin->is_generic);
      ps_codec_require (codec, origin->name != NULL && origin->own_name != NULL);
    }
  return number != PS_NONE ? self->origins->pdata[number] : NULL;
}

static void
code_stack (Coder *self, PsSourceStack *stack)
{
  PsCodec *codec = &self->codec;

  CODE_STRING (self, stack->callee);
  PS_CODEC_FIELD (codec, stack->n_frames, ps_codec_count (codec, stack->n_frames, 3));
  if (ps_codec_reads (codec))
    stack->frames = allocate (self, stack->n_frames, sizeof (PsSourceFrame));

  for (guint i = 0; i < stack->n_frames && !codec->failed; i++)
    {
      PsSourceFrame *frame = (PsSourceFrame *) &stack->frames[i];

      PS_CODEC_FIELD (codec, frame->origin, code_origin (self, frame->origin));
      CODE_STRING (self, frame->file);
      PS_CODEC_NUMBER (codec, frame->line);
      ps_codec_require (codec, frame->origin != NULL || i + 1 == stack->n_frames);
    }
}

/* Any change to the program or to libdw may change the answers, whatever their versions say. */
static char *
complete_stamp (const char *stamp)
{
  struct stat status = { 0 };
  g_autofree char *program = NULL;

  stat ("/proc/self/exe", &status);
  program = ps_cache_stamp_file (&status);
  return g_strjoin (" ", stamp, program, dwfl_version (NULL), NULL);
}

static char *
name_entry (const PsInlinesQuery *query)
{
  g_autofree char *addresses =
      g_compute_checksum_for_data (G_CHECKSUM_SHA1, (const guint8 *) query->addresses->values,
                                   query->addresses->n * sizeof (guint64));

  return g_strdup_printf ("%s-%d%d", addresses, query->with_lines, query->with_callees);
}

PsInlines *
ps_inlines_load (const PsBuildId *id, const char *stamp, const PsInlinesQuery *query)
{
  g_autofree char *name = name_entry (query);
  g_autofree char *whole_stamp = complete_stamp (stamp);
  g_autoptr (GBytes) entry = ps_cache_load (id, name, whole_stamp);
  g_autoptr (PsInlines) inlines = ps_inlines_new (query->addresses->n);
  g_auto (Coder) coder = { { 0 }, inlines, g_ptr_array_new (), g_ptr_array_new () };

  if (entry == NULL)
    return NULL;

  coder.codec.in = ps_cursor (g_bytes_get_data (entry, NULL), g_bytes_get_size (entry), FALSE);
  inlines->strings[0] = g_string_chunk_new (65536);
  for (guint i = 0; i < query->addresses->n && !coder.codec.failed; i++)
    code_stack (&coder, &inlines->stacks[i]);
  return coder.codec.failed ? NULL : g_steal_pointer (&inlines);
}

void
ps_inlines_store (const PsInlines *self,
                  const PsBuildId *id,
                  const char *stamp,
                  const PsInlinesQuery *query)
{
  g_autofree char *name = name_entry (query);
  g_autofree char *whole_stamp = complete_stamp (stamp);
  g_autoptr (GPtrArray) pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_auto (Coder) coder = { { g_byte_array_new () }, NULL, g_ptr_array_new (), g_ptr_array_new () };

  for (guint i = 0; i < query->addresses->n; i++)
    code_stack (&coder, &self->stacks[i]);

  g_ptr_array_add (pieces, g_byte_array_free_to_bytes (coder.codec.out));
  if (!coder.codec.failed)
    ps_cache_store (id, name, whole_stamp, pieces);
}
