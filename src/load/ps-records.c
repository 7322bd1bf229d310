#include "config.h"

#include "ps-records.h"

#include <glib/gi18n.h>

#include "ps-error.h"

GBytes *
ps_profile_read_sample (const PsProfile *self,
                        guint32 row,
                        PsRecord *record,
                        PsRawSample *sample,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  g_return_val_if_fail (self->records != NULL && row < self->samples.n, NULL);

  if ((bytes = self->records->read (self->records, self, row, record, cancellable, error)) == NULL)
    return NULL;

  record->position = self->samples.position[row];
  if (!ps_attr_table_decode_sample (self->records->table, record, sample))
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_CHANGED,
                           _ ("The recording has changed since it was opened"));
      return NULL;
    }

  return g_steal_pointer (&bytes);
}
