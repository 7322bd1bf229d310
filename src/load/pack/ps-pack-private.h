#pragma once

#include "ps-codec.h"
#include "ps-pack.h"
#include "ps-records.h"

G_BEGIN_DECLS

#define PS_PACK_MAGIC "PSCOPE\r\n"
#define PS_PACK_MAGIC_SIZE 8
#define PS_PACK_ROWS_PER_BLOCK 256

/* Tables may inflate to this many times their size, and the first ones this much more. */
#define PS_PACK_MAX_INFLATION 256
#define PS_PACK_INFLATION_ALLOWANCE (16 << 20)

/* Read or write the header, and then every table of @profile. What was read is safe to use unless
 * the codec failed: every index is in range, and every promise of ps-profile.h holds. @table is
 * empty for a profile with no records. */
void ps_pack_transfer_header (PsCodec *codec, PsFileInfo *info, PsAttrTable *table);
void ps_pack_transfer_tables (PsCodec *codec, PsProfile *profile, const PsAttrTable *table);

/* Once the samples are there. */
void ps_pack_transfer_data (PsCodec *codec, PsProfile *profile);

/* Reading leaves the profiles of the runs NULL. */
void ps_pack_transfer_enclosures (PsCodec *codec, PsEnclosures *self, const PsProfile *profile);

/* All three, for writing. @enclosures is NULL for a run that is itself enclosed. */
void ps_pack_encode (PsCodec *codec,
                     PsProfile *profile,
                     const PsEnclosures *enclosures,
                     PsPackExtras extras);

G_END_DECLS
