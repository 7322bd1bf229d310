#pragma once

#include "ps-binary.h"

G_BEGIN_DECLS

#define PS_SOURCE_FILE_MAX_BYTES (32 << 20)
#define PS_SOURCE_FILE_MAX_LINE 2000 /* bytes; the rest of a longer line becomes an ellipsis */

/* A source file, or the account of why it cannot be had. It is immutable. */
typedef struct
{
  char *name;       /* as the debug information has it */
  char *path;       /* where it was read, safe to show; NULL when it was not */
  char *raw_path;   /* the same, absolute and in raw bytes; NULL for an excerpt too */
  guint32 n_lines;  /* zero when not read */
  GPtrArray *tried; /* paths, safe to show */
  char *problem;    /* why it was not read, as a translated sentence; or NULL */
  gboolean newer;   /* modified after the binary was built or the recording was made */
  gboolean guessed; /* found by its base name alone, beside the recording */
  gboolean excerpt; /* from a pack, which has some of the lines only; the others are empty */

  /*< private >*/
  char *text;
  gsize size;
  GArray *starts; /* gsize: of every few lines */
} PsSourceFile;

/* Looks for @name, a sanitized path from debug information: through the source maps, under the
 * sysroot, where it was compiled, on debuginfod by the build id of @binary, which may be NULL,
 * and last beside the recording. @built is when the code was built at the latest, in seconds since
 * 1970, or zero. It blocks, and never gives NULL. */
PsSourceFile *
ps_source_file_load (PsFinder *finder, PsBinary *binary, const char *name, gint64 built);
PsSourceFile *ps_source_file_ref (PsSourceFile *self);
void ps_source_file_unref (PsSourceFile *self);

/* Makes a file that is not shared yet an excerpt of @text, which is safe to show already. */
void ps_source_file_take_excerpt (PsSourceFile *self, char *text);

/* The line with no end, and safe to show but for tabs. NULL when there is none of that @number,
 * counted from 1. */
char *ps_source_file_dup_line (const PsSourceFile *self, guint32 number);

/* The "FROM=TO" mapping that leads from @name to @path: what differs before their common end. */
char *ps_source_map_between (const char *name, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSourceFile, ps_source_file_unref)

G_END_DECLS
