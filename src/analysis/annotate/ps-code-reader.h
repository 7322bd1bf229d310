#pragma once

#include "ps-binary.h"
#include "ps-profile.h"
#include "ps-source-file.h"

G_BEGIN_DECLS

/* Keeps the last few binaries of a profile open with their debug information, so that only the
 * first function of each has to wait for that. Any thread may use it. */
typedef struct _PsCodeReader PsCodeReader;

/* @options, @objdump and @cancellable may be NULL. Once that is cancelled, the reader is of no more
 * use. */
PsCodeReader *ps_code_reader_new (PsProfile *profile,
                                  const PsSymbolOptions *options,
                                  const char *objdump,
                                  GCancellable *cancellable);
PsCodeReader *ps_code_reader_ref (PsCodeReader *self);
void ps_code_reader_unref (PsCodeReader *self);

const char *ps_code_reader_get_objdump (PsCodeReader *self);

/* Lends the binary to one thread, until it unlocks. NULL for code that is in no file. The build id
 * is checked once more: the file may have been rebuilt since the recording was read. */
PsBinary *ps_code_reader_lock (PsCodeReader *self, guint32 dso);
void ps_code_reader_unlock (PsCodeReader *self);

/* Finds and reads a source file of @function, or takes it from the pack. It blocks, needs no lock,
 * and never gives NULL. */
PsSourceFile *ps_code_reader_load_source (PsCodeReader *self,
                                          guint32 function,
                                          const char *name,
                                          GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCodeReader, ps_code_reader_unref)

G_END_DECLS
