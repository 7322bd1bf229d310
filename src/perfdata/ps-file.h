#pragma once

#include "ps-attr-table.h"
#include "ps-error.h"
#include "ps-file-info.h"
#include "ps-progress.h"
#include "ps-record.h"

G_BEGIN_DECLS

/* A recording in any container: file or pipe mode, compressed, wrapped, or a --threads folder.
 *
 * It is read in two passes. ps_file_open() makes the first: that settles the events and the header,
 * finds damage, reports the side band on the calling thread and cuts the records into chunks. After
 * that a PsFile is immutable, and any number of threads can read the chunks. Bytes are read with
 * pread() into small buffers and never mapped, so a file that shrinks gives an error. */
typedef struct _PsFile PsFile;

/* Called in file order, which is not time order. @record is valid during the call only. */
typedef void (*PsSideBandFunc) (const PsSideBand *record, gpointer data);

/* @path "-" is standard input. @side_band may be NULL. */
PsFile *ps_file_open (const char *path,
                      PsSideBandFunc side_band,
                      gpointer data,
                      const PsProgress *progress,
                      GError **error);

/* Called among the side band with each sample that comes out of compressed records, and the number
 * of its chunk. By then @file has its events, and of its info the host, the architecture and the
 * build ids. Should more of those follow, there is a last call with no @record. */
typedef void (*PsPreviewFunc) (const PsFile *file,
                               const PsRecord *record,
                               guint chunk,
                               gpointer data);

/* Whether a stream that starts with @head, and is no recording, may yet be of use. It is asked with
 * a few hundred bytes, and again with PS_HEAD_SIZE. */
#define PS_HEAD_SIZE (256 * 1024)
typedef gboolean (*PsWantFunc) (const guint8 *head, gsize size);

/* ps_file_open() in two steps, for a caller that reads other formats too. After the first, @fd is
 * the content, seekable and unwrapped, and belongs to the result. @wants and @fd may be NULL. */
PsFile *ps_file_open_input (
    const char *path, PsWantFunc wants, int *fd, const PsProgress *progress, GError **error);
gboolean ps_file_read_input (PsFile *self,
                             const char *path,
                             PsSideBandFunc side_band,
                             PsPreviewFunc preview,
                             gpointer data,
                             const PsProgress *progress,
                             GError **error);

/* The same as ps_file_open() for all of the seekable @fd, which it takes. @display_name is used in
 * messages. */
PsFile *ps_file_open_fd (int fd,
                         const char *display_name,
                         PsSideBandFunc side_band,
                         gpointer data,
                         const PsProgress *progress,
                         GError **error);
void ps_file_free (PsFile *self);

const PsFileInfo *ps_file_get_info (const PsFile *self);
guint ps_file_get_n_attrs (const PsFile *self);
const PsAttr *ps_file_get_attr (const PsFile *self, guint index);
const PsAttrTable *ps_file_get_attr_table (const PsFile *self);
const PsAttr *ps_file_find_attr (const PsFile *self, guint64 id);

/* perf sums off-CPU time in the kernel and writes it at the end, with times from here up. */
#define PS_OFF_CPU_TIME_BASE (G_MAXUINT64 << 32)

/* The times of the whole side band lie in this range, and of the samples all but a chunk's worth.
 * Both are zero when nothing has a time. */
void ps_file_get_time_range (const PsFile *self, guint64 *first, guint64 *last);

/* Cgroups are numbered from 1. Zero is one that the file does not name, and its path is NULL. A
 * path is raw bytes. */
guint32 ps_file_find_cgroup (const PsFile *self, guint64 id);
const char *ps_file_get_cgroup_path (const PsFile *self, guint32 number);

/* A run of whole records, about 256 KiB long. Every sample is in a chunk; other records may not
 * be. Each sample record has one slot, or one for each counter when it has PERF_SAMPLE_READ, so
 * that a reader can fill shared columns with no lock. */
typedef struct
{
  guint index;
  guint64 first_slot, n_slots;
  GByteArray *buffer; /* kept for the next chunk: start with a zeroed PsChunk */
  gsize at;
  guint64 position;
  gboolean swap;
} PsChunk;

guint ps_file_get_n_chunks (const PsFile *self);
guint64 ps_file_get_n_slots (const PsFile *self);
void ps_file_get_chunk_slots (const PsFile *self, guint index, guint64 *first, guint64 *n);

/* Hands out every chunk once, in file order. ps_chunk_reader_next() may be called from several
 * threads, each with its own @chunk. It returns FALSE at the end, and on error. */
typedef struct _PsChunkReader PsChunkReader;

PsChunkReader *ps_chunk_reader_new (PsFile *file);
/* Before the first chunk: leaves out number @index. A stream is decompressed only as far as needed.
 */
void ps_chunk_reader_skip (PsChunkReader *self, guint index);
gboolean ps_chunk_reader_next (PsChunkReader *self, PsChunk *chunk, GError **error);
void ps_chunk_reader_free (PsChunkReader *self);

gboolean ps_chunk_next_record (PsChunk *self, PsRecord *record);
void ps_chunk_clear (PsChunk *self);

/* FALSE for a sample that is malformed or of no known event. The caller counts those. */
gboolean ps_file_decode_sample (const PsFile *self, const PsRecord *record, PsRawSample *sample);

/* The same but quicker, for a @sample that holds an earlier decoding, or zeros. */
gboolean
ps_file_decode_next_sample (const PsFile *self, const PsRecord *record, PsRawSample *sample);

/* Writes @record to @to with no stack copy and, unless @keep_registers, no user registers. @sample
 * is its decoding, and must have a copy. Returns the new size. */
gsize ps_record_copy_without_stack (const PsRecord *record,
                                    const PsRawSample *sample,
                                    gboolean keep_registers,
                                    guint8 *to);

/* The whole record at @data, which is in the byte order of @self. It has no position. */
PsRecord ps_file_record_at (const PsFile *self, const guint8 *data);

/* Reads a record of a chunk again, from any thread. @record points into the result. A compressed
 * file is first inflated that far into an unlinked temporary file, so keep it off the main loop. */
GBytes *ps_file_read_record (
    PsFile *self, guint64 position, PsRecord *record, GCancellable *cancellable, GError **error);

/* Where a record lies. */
typedef struct
{
  const char *part;     /* which file of a --threads folder; NULL in a single file */
  guint64 offset;       /* in that file, or in the decompressed stream when `inflated` is set */
  gboolean inflated;    /* it came out of COMPRESSED records */
  guint64 payload_size; /* bytes that follow an AUXTRACE or TRACING_DATA record, beyond its size */
} PsRecordPlace;

/* Returns FALSE, with @error set, to stop. */
typedef gboolean (*PsRecordFunc) (const PsRecord *record,
                                  const PsRecordPlace *place,
                                  gpointer data,
                                  GError **error);

/* Goes through every record of every type again, in file order. */
gboolean ps_file_foreach_record (PsFile *self, PsRecordFunc func, gpointer data, GError **error);

/* FALSE for a record that is malformed or not of a PsSideBandKind. */
gboolean ps_file_decode_side_band (const PsFile *self, const PsRecord *record, PsSideBand *band);

/* The fields of any kernel record but a sample, as a cursor. Of @band, only what the sample_id
 * trailer gives is filled in. */
PsCursor ps_file_decode_trailer (const PsFile *self, const PsRecord *record, PsSideBand *band);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFile, ps_file_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsChunkReader, ps_chunk_reader_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsChunk, ps_chunk_clear)

G_END_DECLS
