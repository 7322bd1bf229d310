#pragma once

#include "ps-codec.h"
#include "ps-file.h"

G_BEGIN_DECLS

/* Saves the header and the events of a recording, as a part of a pack. */
void ps_file_encode (PsFile *self, PsCodec *codec);

/* A PsFile that has them again and so can decode samples, but has no records. Never NULL: check the
 * codec. */
PsFile *ps_file_decode (PsCodec *codec, const char *display_name);

/* Appends @record, which decodes as @sample, with its copy of the stack left out. */
void
ps_sample_append_without_stack (const PsRawSample *sample, const PsRecord *record, GByteArray *out);

G_END_DECLS
