#pragma once

#include "ps-attr-table.h"
#include "ps-profile.h"

G_BEGIN_DECLS

/* The perf records behind a profile's samples: in the recording, or in a pack. Only a profile with
 * PS_HAS_RECORDS has them. Any thread may read them. A loader puts this first in a struct of its
 * own. */
struct _PsRecords
{
  const PsAttrTable *table; /* in step with the profile's events */
  GBytes *(*read) (PsRecords *self,
                   const PsProfile *profile,
                   guint32 row,
                   PsRecord *record,
                   GCancellable *cancellable,
                   GError **error);
};

/* Reads the record of @row of `samples` again. @record and @sample point into the result. It may
 * be slow the first time, as ps_file_read_record() is. */
GBytes *ps_profile_read_sample (const PsProfile *self,
                                guint32 row,
                                PsRecord *record,
                                PsRawSample *sample,
                                GCancellable *cancellable,
                                GError **error);

G_END_DECLS
