#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "ps-cursor.h"
#include "ps-pprof-private.h"
#include "ps-read.h"
#include "ps-text.h"

#define MAX_SIZE (512u << 20)
#define MAX_UNPACKED (2048u << 20)
#define BLOCK_SIZE (1u << 20)

#define LAST_FIELD 15
#define NESTED_FIELDS (0x7e | 1 << 11) /* 1 to 6, and the period's type */
#define COMMENT_FIELD 13               /* numbers, which may be packed */

/* Two bytes of a message can unpack to a hundred, so what it takes is bounded too. */
typedef struct
{
  GPtrArray *blocks;
  guint8 *next;
  gsize left, taken;
} Arena;

static gpointer
arena_take (gpointer data, size_t size)
{
  Arena *self = data;

  size = (MIN (size, MAX_UNPACKED) + 8) & ~(gsize) 7;
  if ((self->taken += size) > MAX_UNPACKED)
    return NULL;

  if (size > self->left)
    {
      self->left = MAX (size, BLOCK_SIZE);
      g_ptr_array_add (self->blocks, self->next = g_malloc (self->left));
    }

  self->left -= size;
  self->next += size;
  return self->next - size;
}

static void
arena_keep (gpointer data, gpointer memory)
{
}

static guint64
read_varint (PsCursor *cursor)
{
  guint64 value = 0;
  guint8 byte = 0x80;

  for (guint shift = 0; (byte & 0x80) && shift < 64; shift += 7)
    {
      byte = ps_cursor_u8 (cursor);
      value |= (guint64) (byte & 0x7f) << shift;
    }
  return value;
}

gboolean
ps_pprof_recognise (const guint8 *head, gsize size)
{
  PsCursor cursor = ps_cursor (head, size, FALSE);
  gboolean is_binary = FALSE;
  guint n_nested = 0;

  for (gsize i = 0; i < size && !is_binary; i++)
    is_binary = head[i] < '\t';

  /* Damage further on is for the parser to find. */
  while (ps_cursor_left (&cursor) > 0 && !cursor.overrun && n_nested < 8)
    {
      guint8 tag = ps_cursor_u8 (&cursor);
      guint field = tag >> 3;
      gboolean nested = (tag & 7) == 2;
      guint64 value = read_varint (&cursor);

      if (field == 0 || field > LAST_FIELD || (!nested && (tag & 7) != 0) ||
          (nested != (NESTED_FIELDS >> field & 1) && field != COMMENT_FIELD))
        return FALSE;

      if (nested)
        ps_cursor_take (&cursor, value);
      n_nested += nested;
    }

  return is_binary && n_nested >= 2;
}

static gboolean
fail (const PsProfile *profile, PsError code, const char *message, GError **error)
{
  /* Each message has one %s, which msgfmt checks in the translations. */
  g_autoptr (GString) text = g_string_new (message);
  g_autofree char *name = ps_text_sanitize (
      g_str_equal (profile->path, "-") ? _ ("standard input") : profile->path, -1);

  g_string_replace (text, "%s", name, 1);
  g_set_error_literal (error, PS_ERROR, code, text->str);
  return FALSE;
}

static gboolean
read_message (PsPprof *self, GError **error)
{
  const Ps__Pb__Profile *message = self->message;

  for (gsize i = 0; i < message->n_strings; i++)
    g_ptr_array_add (self->strings, message->strings[i].len > 0
                                        ? g_strndup ((const char *) message->strings[i].data,
                                                     message->strings[i].len)
                                        : g_strdup (""));

  self->broken =
      message->n_types == 0 || *ps_pprof_string (self, 0) != '\0' || message->n_strings == 0;
  if (!self->broken)
    ps_pprof_read_locations (self);
  if (ps_progress_cancelled (&self->builder->progress, error) ||
      (!self->broken && !ps_pprof_read_samples (self, error)))
    return FALSE;

  if (self->broken)
    return fail (self->builder->profile, PS_ERROR_CORRUPT,
                 _ ("“%s” is a pprof profile that is damaged or cut short: it refers to names, "
                    "locations or sample types that it does not hold"),
                 error);

  ps_interner_finish (self->interner);
  return TRUE;
}

gboolean
ps_pprof_read (PsProfileBuilder *builder, int fd, const PsSymbolOptions *symbols, GError **error)
{
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PsInterner) interner = ps_interner_new (builder);
  g_autofree guint8 *bytes = NULL;
  PsPprof self = { builder, interner, symbols, .strings = strings };
  Arena arena = { blocks };
  struct stat status;
  gsize size = fstat (fd, &status) == 0 ? status.st_size : 0;
  gboolean read;

  if (size <= MAX_SIZE && ps_read_at (fd, bytes = g_malloc (size + 1), size, 0))
    self.message = ps__pb__profile__unpack (&(ProtobufCAllocator){ arena_take, arena_keep, &arena },
                                            size, bytes);
  g_clear_pointer (&bytes, g_free);

  if (size > MAX_SIZE || arena.taken > MAX_UNPACKED)
    return fail (builder->profile, PS_ERROR_LIMIT,
                 _ ("“%s” is over the limit for a pprof profile: 512 MiB when decompressed, and "
                    "2 GiB in memory"),
                 error);
  if (self.message == NULL)
    return fail (builder->profile, PS_ERROR_CORRUPT,
                 _ ("“%s” is a pprof profile that is damaged or cut short"), error);

  read = read_message (&self, error);
  ps_id_map_clear (&self.sites);
  return read;
}
