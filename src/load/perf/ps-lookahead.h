#pragma once

#include "ps-stack-builder.h"

G_BEGIN_DECLS

/* A compressed recording is one stream, and most of it is stack copies. Decompressing it for the
 * mappings and again for the samples would take longer than all the rest of a load.
 *
 * So samples are unwound during the first pass, with the mappings that the file has shown until
 * then, and kept without their copies. That is a guess, since a file is not in time order. Once the
 * machine has been replayed, each frame's mapping is checked, and a chunk with a wrong one is left
 * to the second pass. The stacks are thus those that the second pass alone would give. */
typedef struct _PsLookahead PsLookahead;

/* Whether @file has stack copies. */
gboolean ps_lookahead_suits (const PsFile *file);

/* Everything is borrowed. @machine is the one that collects the side band of @file. */
PsLookahead *ps_lookahead_new (const PsFile *file,
                               const PsMachine *machine,
                               PsObjects *objects,
                               PsUnwindTables *tables);
void ps_lookahead_free (PsLookahead *self);

/* Takes each sample of chunk number @chunk, in file order. */
void ps_lookahead_add (PsLookahead *self, const PsRecord *record, guint chunk);

/* After the replay: drops the chunks that were guessed wrong. From here on any thread may call the
 * functions below, for different chunks. */
void ps_lookahead_check (PsLookahead *self);

gboolean ps_lookahead_has_chunk (const PsLookahead *self, guint chunk);

/* @sample is NULL for one that is malformed. @unwound is NULL for one that still has its copy. */
typedef void (*PsLookaheadFunc) (PsRawSample *sample,
                                 guint64 position,
                                 const PsUnwound *unwound,
                                 gpointer data);

/* Gives the samples of @chunk to @func, and frees them. */
void ps_lookahead_take_chunk (PsLookahead *self, guint chunk, PsLookaheadFunc func, gpointer data);

G_END_DECLS
