#include "ps-type-layout.h"

#include "ps-text.h"

PsTypeLayout *
ps_type_layout_new (void)
{
  PsTypeLayout *self = g_atomic_rc_box_new0 (PsTypeLayout);

  self->types = g_array_new (FALSE, FALSE, sizeof (PsType));
  self->members = g_array_new (FALSE, FALSE, sizeof (PsMember));
  self->enumerators = g_array_new (FALSE, FALSE, sizeof (PsEnumerator));
  self->strings = g_string_chunk_new (1024);
  return self;
}

PsTypeLayout *
ps_type_layout_ref (PsTypeLayout *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
layout_clear (gpointer data)
{
  PsTypeLayout *self = data;

  g_array_unref (self->types);
  g_array_unref (self->members);
  g_array_unref (self->enumerators);
  g_string_chunk_free (self->strings);
}

void
ps_type_layout_unref (PsTypeLayout *self)
{
  g_atomic_rc_box_release_full (self, layout_clear);
}

guint32
ps_type_layout_add_type (PsTypeLayout *self, PsType type)
{
  g_array_append_val (self->types, type);
  return self->types->len - 1;
}

const char *
ps_type_layout_add_name (PsTypeLayout *self, const char *bytes)
{
  g_autofree char *safe = bytes != NULL ? ps_text_sanitize (bytes, -1) : NULL;

  return safe != NULL ? g_string_chunk_insert_const (self->strings, safe) : NULL;
}
