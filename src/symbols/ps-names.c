#include "ps-names.h"

PsNames *
ps_names_new (void)
{
  PsNames *self = g_new0 (PsNames, 1);

  self->addresses = g_array_new (FALSE, FALSE, sizeof (PsNamedAddress));
  self->frames = g_array_new (FALSE, FALSE, sizeof (PsNamedFrame));
  self->functions = g_array_new (FALSE, FALSE, sizeof (PsNamedFunction));
  self->files = g_ptr_array_new ();
  self->strings = g_string_chunk_new (4096);
  return self;
}

void
ps_names_free (PsNames *self)
{
  g_array_unref (self->addresses);
  g_array_unref (self->frames);
  g_array_unref (self->functions);
  g_ptr_array_unref (self->files);
  g_clear_pointer (&self->choices, g_hash_table_unref);
  g_string_chunk_free (self->strings);
  g_free (self);
}

void
ps_names_add_unknown (PsNames *self, guint64 address)
{
  PsNamedAddress entry = { .first_frame = self->frames->len, .n_frames = 1, .address = address };
  PsNamedFrame frame = { PS_NONE, PS_NONE, 0 };

  g_array_append_val (self->addresses, entry);
  g_array_append_val (self->frames, frame);
}
