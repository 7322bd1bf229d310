#pragma once

#include "ps-addresses.h"
#include "ps-elf-file.h"

G_BEGIN_DECLS

/* A large .debug_info in zlib's format, of which only the units that are asked for take memory.
 *
 * A thread of its own goes through the stream once, and leaves a checkpoint every few units. From
 * those, any thread can inflate any unit. They are cached, so a later run needs no such pass.
 *
 * The section has its whole size in the address space, and reads as zeros but for the units that
 * are fetched or borrowed, and the head of each unit that the pass has gone by. Any thread may call
 * anything. */
typedef struct _PsUnitStream PsUnitStream;

/* Below this many inflated bytes, it costs less to have them all. */
#define PS_UNIT_STREAM_FROM (32 << 20)

/* Enough for the header of a unit, and nearly always for its first entry. */
#define PS_UNIT_HEAD_SIZE 512

/* NULL when the units of @file do not suit. @cancellable, which may be NULL, makes the pass fail.
 */
PsUnitStream *ps_unit_stream_start (PsElfFile *file, gboolean use_cache, GCancellable *cancellable);
void ps_unit_stream_free (PsUnitStream *self);

GBytes *ps_unit_stream_get_bytes (PsUnitStream *self);

/* Fills in the unit that holds @offset, for good. It may wait for the pass to get there. */
gboolean ps_unit_stream_fetch (PsUnitStream *self, guint64 offset);

/* For units that are read once. Name their @offsets first, so that the pass need not leave them to
 * be inflated again. Then borrow and return each, in any order, and its memory is given back. Only
 * one such set can be under way. */
void ps_unit_stream_expect (PsUnitStream *self, const PsAddresses *offsets);
gboolean ps_unit_stream_borrow (PsUnitStream *self, guint64 offset);
void ps_unit_stream_return (PsUnitStream *self, guint64 offset);

/* Fetches every unit, on all cores. */
gboolean ps_unit_stream_fetch_all (PsUnitStream *self, GError **error);

/* Waits for the end of the pass. If this fails, nothing that was read can be trusted. */
gboolean ps_unit_stream_wait (PsUnitStream *self, GError **error);

G_END_DECLS
