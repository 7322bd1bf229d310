#pragma once

#include "ps-profile-builder.h"

G_BEGIN_DECLS

/* Fills a builder's tables an entry at a time, for a loader whose file already names its frames.
 * What is equal gets the same index. A string that is passed in a struct must be from
 * ps_interner_text(), since it is known by its address. One thread at a time. */
typedef struct _PsInterner PsInterner;

#define PS_MAX_INTERNED_ROWS 500000000
#define PS_MAX_INTERNED_STACKS 1000000000
#define PS_MAX_INTERNED_DEPTH 16384
#define PS_MAX_INTERNED_INLINES 4096

#define PS_UNKNOWN_NAME "[unknown]"

/* One row of PsSamples. */
typedef struct
{
  guint64 time, period;
  guint32 thread, stack;
  gint16 cpu;
  guint16 event;
  guint8 stack_end;
} PsRow;

/* @builder is borrowed. It gets dso 0, and the fixed functions and their sites. */
PsInterner *ps_interner_new (PsProfileBuilder *builder);
void ps_interner_free (PsInterner *self);

/* @bytes, made safe to show. @length may be -1. NULL stays NULL. */
const char *ps_interner_text (PsInterner *self, const char *bytes, gssize length);

/* The same for a string that needs no change. */
const char *ps_interner_keep (PsInterner *self, const char *string);

/* Known by name, path and build id. `function` is set here, and `status` is copied. */
guint32 ps_interner_dso (PsInterner *self, PsDso dso);

/* The dso that perf would show for @path, which is raw bytes. Its kind is PS_DSO_NAMED. */
guint32 ps_interner_dso_at (PsInterner *self, const char *path, const PsBuildId *build_id);

/* Valid until the next dso is added. */
PsDso *ps_interner_get_dso (PsInterner *self, guint32 dso);

guint32 ps_interner_file (PsInterner *self, const char *path);

/* Known by dso, name and signature, which may be NULL. `family` is set here. */
guint32 ps_interner_function (PsInterner *self, PsFunction function);

/* The same from raw bytes, with `named` and `origin` judged by the name. NULL or "" is unknown. */
guint32 ps_interner_name (PsInterner *self,
                          guint32 dso,
                          const char *name,
                          const char *signature,
                          guint32 file,
                          guint32 line);

/* Known by dso, offset and @frames, which are innermost first. `first_frame` is set here. */
guint32 ps_interner_location (PsInterner *self, PsLocation location, const PsFrame *frames);
guint32 ps_interner_site (PsInterner *self, PsSite site);

/* A `comm` or `process` of NULL is worked out from what else is known. */
guint32 ps_interner_thread (PsInterner *self, PsThread thread);

/* Fails past a limit, or when the periods no longer add up in 64 bits. */
gboolean ps_interner_add_row (PsInterner *self, PsRow row, GError **error);

/* Multiplies the periods so far. */
gboolean ps_interner_scale_rows (PsInterner *self, guint64 factor, GError **error);

/* Hands the tables to the builder, whose events must be there, and sums those. Rows are put in time
 * order. A loader that has added none may have filled `samples` itself. */
void ps_interner_finish (PsInterner *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsInterner, ps_interner_free)

G_END_DECLS
