#include "ps-build-id.h"

#include <string.h>

PsBuildId
ps_build_id (const guint8 *bytes, gsize size)
{
  PsBuildId id = { .size = MIN (size, PS_BUILD_ID_MAX) };

  if (id.size > 0)
    memcpy (id.bytes, bytes, id.size);
  return id;
}

gboolean
ps_build_id_equal (const PsBuildId *a, const PsBuildId *b)
{
  for (guint i = 0; i < PS_BUILD_ID_MAX; i++)
    if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
      return FALSE;

  return TRUE;
}

char *
ps_build_id_to_string (const PsBuildId *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->size; i++)
    g_string_append_printf (text, "%02x", self->bytes[i]);
  return g_string_free (text, FALSE);
}
