#pragma once

#include <time.h>

#include "ps-file.h"
#include "ps-id-map.h"
#include "ps-perf-abi.h"

G_BEGIN_DECLS

/* The limits that docs/file-support.md states. */
#define PS_MAX_SLOTS G_GUINT64_CONSTANT (4000000000)
#define PS_MAX_SECTION_SIZE (256u << 20)
#define PS_MAX_INFLATION 4096
#define PS_INFLATION_ALLOWANCE (256u << 20)
#define PS_MAX_RECORDS_PER_BYTE 16
#define PS_RECORD_ALLOWANCE (4u << 20)

/* One file on disk. Only a --threads folder has several. */
typedef struct
{
  int fd;
  char *name; /* within the folder, or NULL */
  guint64 size;
  guint64 start, end;  /* of the records */
  gboolean open_ended; /* nothing says that a record ends at `end` */
  struct timespec modified;
  guint32 fingerprint;
} PsPart;

/* The payload of one COMPRESSED record. */
typedef struct
{
  guint64 offset;
  guint32 size;
} PsSegment;

/* Segments that decompress as one, and only from the first. */
typedef struct
{
  guint part;
  guint first_segment, n_segments;
} PsStream;

/* Where the bytes of a chunk are. */
typedef struct
{
  guint64 position;
  guint64 offset; /* in the part, or in the decompressed stream */
  guint64 first_slot;
  guint64 spill_offset;
  guint32 size, n_slots;
  guint32 part;
  guint32 stream; /* PS_NONE for bytes that are in the part as they are */
} PsExtent;

struct _PsFile
{
  PsWantFunc wants; /* may be NULL */
  char *display_name;
  char *command_path; /* how a suggested command names the recording */
  PsFileInfo info;
  gboolean swap;
  gboolean wants_siblings; /* the header says that it heads a --threads folder */

  PsAttrTable table;
  gboolean any_reads;
  GHashTable *tracepoint_names; /* config to name, from the EVENT_TYPE table of old files */
  GHashTable *updated_names;    /* PsAttr to name, from EVENT_UPDATE records */
  GPtrArray *cgroups;           /* their paths */
  PsIdMap cgroup_of_id;
  GBytes *sections[PS_HEADER_N_SECTIONS];

  GArray *parts, *segments, *streams, *extents;
  guint64 n_slots;
  guint64 first_time, last_time;

  GMutex spill_lock;
  PsChunkReader *spill_reader;
  int spill_fd;
  guint n_spilled; /* extents below this index are ready; read atomically */
};

static inline PsPart *
ps_file_part (const PsFile *self, guint index)
{
  return &g_array_index (self->parts, PsPart, index);
}

static inline PsCursor
ps_record_body (const PsRecord *record)
{
  return ps_cursor (record->data + PS_RECORD_HEADER_SIZE, record->size - PS_RECORD_HEADER_SIZE,
                    record->swap);
}

/* Reads the header at @data, which must hold one. The size is not checked. */
G_ALWAYS_INLINE static inline PsRecord
ps_record_at (const guint8 *data, gboolean swap)
{
  PsCursor cursor = ps_cursor (data, PS_RECORD_HEADER_SIZE, swap);
  PsRecord record = { .data = data, .swap = swap };

  record.type = ps_cursor_u32 (&cursor);
  record.misc = ps_cursor_u16 (&cursor);
  record.size = ps_cursor_u16 (&cursor);
  return record;
}

static inline PsCursor
ps_bytes_cursor (GBytes *bytes, gboolean swap)
{
  return ps_cursor (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), swap);
}

/* An offset as `dump` prints it. gettext cannot extract a message with a 64-bit format macro. */
typedef struct
{
  char text[24];
} PsOffsetText;

static inline PsOffsetText
ps_offset_text (guint64 offset)
{
  PsOffsetText result;

  g_snprintf (result.text, sizeof result.text, "0x%" G_GINT64_MODIFIER "x", offset);
  return result;
}

/* ps-file.c */
PsFile *ps_file_new (const char *name);
void ps_file_warn (PsFile *self, gboolean damaged, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* ps-part.c */
gboolean ps_part_init (PsPart *self, int fd, const char *name, GError **error);
void ps_part_clear (PsPart *self);
void ps_part_take_fingerprint (PsPart *self);
gboolean ps_file_check_part (const PsFile *self, const PsPart *part, GError **error);
gboolean ps_file_read_at (
    const PsFile *self, int fd, void *buffer, gsize size, guint64 offset, GError **error);
gboolean ps_file_fail_changed (const PsFile *self, GError **error);
int ps_open_temporary (GError **error);
gboolean ps_write_at (int fd, const void *buffer, gsize size, guint64 offset, GError **error);

/* ps-input.c */
gboolean
ps_file_open_path (PsFile *self, const char *path, const PsProgress *progress, GError **error);
gboolean ps_file_add_input (PsFile *self, int fd, const PsProgress *progress, GError **error);
gboolean ps_file_add_siblings (PsFile *self, const char *path, GError **error);
gboolean
ps_file_check_inflation (const PsFile *self, guint64 packed, guint64 unpacked, GError **error);

/* ps-foreign.c */
#define PS_SNIFF_SIZE 512
gboolean ps_has_perf_magic (const guint8 *head, gsize size);
gboolean ps_file_fail_foreign (const PsFile *self, const guint8 *head, gsize size, GError **error);

/* ps-header.c */
gboolean ps_file_read_header (PsFile *self, GError **error);

/* ps-sections.c */
gboolean ps_file_wants_section (guint64 section);
void ps_file_set_section (PsFile *self, guint section, GBytes *bytes);
gboolean ps_file_add_build_id (PsFile *self, const PsRecord *record);
void ps_file_parse_host_sections (PsFile *self);
void ps_file_parse_sections (PsFile *self);

/* ps-attr.c */
PsAttr *ps_file_add_attr (PsFile *self, PsCursor bytes, GError **error);
gboolean ps_file_add_id (PsFile *self, const PsAttr *attr, guint64 id, GError **error);
void ps_file_add_event_type (PsFile *self, PsCursor entry);
void ps_attr_set_name (PsAttr *self, const char *bytes, gssize length);
void ps_attr_free (PsAttr *self);

/* ps-attr-name.c */
char *ps_attr_make_name (const PsAttr *self);

/* ps-sample.c. No more than PS_SAMPLE_HEAD_SIZE bytes are needed to count a sample's slots. */
#define PS_SAMPLE_HEAD_SIZE 96
guint32 ps_file_count_slots (const PsFile *self, const PsRecord *record);

/* A sample's time, from its head alone; zero when it has none. */
guint64 ps_file_peek_time (const PsFile *self, const PsRecord *record);
gboolean ps_file_sample_is_exact (const PsFile *self, const PsRecord *record);

/* ps-side-band.c */
gboolean ps_record_is_side_band (const PsRecord *record);

/* ps-index.c */
gboolean ps_file_index (PsFile *self,
                        PsSideBandFunc side_band,
                        PsPreviewFunc preview,
                        gpointer data,
                        const PsProgress *progress,
                        GError **error);

/* ps-chunk-reader.c */
gboolean ps_file_recount_slots (PsFile *self, GError **error);

G_END_DECLS
