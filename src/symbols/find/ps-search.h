#pragma once

#include "ps-elf-file.h"
#include "ps-finder.h"
#include "ps-binary-status.h"

G_BEGIN_DECLS

/* One look for one file: candidates are offered in order until `found` is set, after which the
 * offers do nothing. Start with the first four members set and the rest zero. */
typedef struct _PsSearch PsSearch;

struct _PsSearch
{
  PsFinder *finder;
  PsBinaryStatus *status; /* gets the places tried and what was wrong with them */
  gboolean (*accept) (PsSearch *self, PsElfFile *file);
  gpointer data;

  PsElfFile *found;
};

/* Each takes the parts of a path, ending with NULL. */
void ps_search_try (PsSearch *self, const char *first, ...) G_GNUC_NULL_TERMINATED;
void ps_search_try_in_sysroot (PsSearch *self, const char *first, ...) G_GNUC_NULL_TERMINATED;

/* @path as process @pid sees it, if that is running in a container. */
void ps_search_try_in_container (PsSearch *self, gint32 pid, const char *path);

/* @folder joined with ever longer tails of @path: "c", "b/c", "a/b/c". */
void ps_search_try_tails (PsSearch *self, const char *folder, const char *path);

/* ".build-id/ab/cdef…" and @suffix. NULL when there is no id. */
char *ps_search_id_path (const PsBuildId *id, const char *suffix);

/* perf's build-id cache, in which the entry for @id is a folder that holds @member. @folder NULL
 * is the user's own cache. */
void
ps_search_try_cache (PsSearch *self, const char *folder, const PsBuildId *id, const char *member);

/* The files in @folder that have @id, under any name; or @folder itself, if it is such a file. */
void ps_search_try_listing (PsSearch *self, const char *folder, const PsBuildId *id);
void
ps_search_try_servers (PsSearch *self, PsDownloadKind kind, const PsBuildId *id, const char *name);

/* The user's search folders and then the recording's, ending with NULL. Free the array only. */
const char **ps_search_get_folders (PsFinder *finder);

/* The file that holds the code of a recorded binary, or NULL. Sets the state in @status. @deleted
 * says that the file had lost its name when it was recorded. */
PsElfFile *ps_search_code (PsFinder *finder,
                           const char *path,
                           const PsBuildId *id,
                           const PsMappedFile *mapped,
                           gboolean deleted,
                           PsBinaryStatus *status);

/* The separate debug file of @code, which is NULL when only @id is known. A file with symbols but
 * no DWARF is the last resort. Asks no server. */
PsElfFile *ps_search_debug (PsFinder *finder,
                            const char *path,
                            const PsBuildId *id,
                            const PsElfFile *code,
                            PsBinaryStatus *status);
PsElfFile *ps_search_debug_on_servers (PsFinder *finder,
                                       const char *path,
                                       const PsBuildId *id,
                                       PsBinaryStatus *status);

/* The file in which dwz put what @debug shares with others. NULL, with a problem in @status if
 * there should be one. */
PsElfFile *ps_search_supplement (PsFinder *finder, const PsElfFile *debug, PsBinaryStatus *status);

G_END_DECLS
