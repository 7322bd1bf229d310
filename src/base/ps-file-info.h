#pragma once

#include "ps-arch.h"
#include "ps-build-id.h"

G_BEGIN_DECLS

typedef struct
{
  char *path; /* raw bytes */
  PsBuildId build_id;
  gint32 pid;
  guint8 cpumode;
} PsBuildIdEntry;

/* What a profile was first read from. Packs store these values. */
typedef enum
{
  PS_FILE_PERF_DATA,
  PS_FILE_PERF_SCRIPT,
  PS_FILE_FOLDED,
  PS_FILE_PPROF,
  PS_FILE_MIXED, /* several files, in more than one of these */
  PS_N_FILE_FORMATS,
} PsFileFormat;

/* What a file of any format says of itself and of the machine. Strings are safe to show, and NULL
 * when the file has none. */
typedef struct
{
  PsFileFormat format;
  char *hostname, *os_release, *perf_version, *machine, *cpu_description, *cpuid;
  char **command_line;
  gboolean registers_left_out; /* of the samples' records, when they were packed */
  gboolean arguments_left_out; /* `command_line` ends with the recorded program's name */
  PsArch arch;                 /* a guess when `machine` is NULL */
  guint n_cpus;
  guint n_cores, n_packages; /* zero when not recorded */
  guint64 total_memory;      /* bytes */
  guint lbr_depth;           /* entries that the hardware holds; zero when not recorded */
  gint64 modified;           /* of the file, in seconds since 1970; zero for standard input */
  guint64 size;              /* bytes on disk */
  guint64 filtered_samples;  /* that `perf record --filter` dropped */
  gboolean big_endian, pipe_mode, compressed, directory;
  GArray *build_ids;    /* PsBuildIdEntry */
  GBytes *tracing_data; /* tracepoint formats, or NULL */
  GPtrArray *warnings;  /* translated sentences: damage, with offsets; what is not decoded */
  gboolean damaged;     /* some warning is about lost data */
} PsFileInfo;

void ps_file_info_init (PsFileInfo *self);
void ps_file_info_clear (PsFileInfo *self);

/* Replaces what @self has. The lists are shared, so neither side may add to them afterwards. */
void ps_file_info_assign (PsFileInfo *self, const PsFileInfo *from);

G_END_DECLS
