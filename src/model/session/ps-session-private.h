#pragma once

#include "ps-answer-private.h"
#include "ps-file-watch.h"
#include "ps-session.h"
#include "ps-worker.h"

G_BEGIN_DECLS

/* A profile with all that is worked out before it is shown. */
typedef struct
{
  PsAnswer *answer;
  GArray *health;
  char *subtitle;
  guint32 chosen_before, chosen; /* one function, in the old profile and in this one */
} PsLoaded;

struct _PsSession
{
  GObject parent_instance;

  GPtrArray *paths; /* with a NULL after them */
  guint n_loaded;   /* how many of them are in `loaded` */
  gboolean is_stream;
  PsSymbolOptions options;
  PsCatalogOptions *catalogs;
  PsQuery *query;
  char *error, *query_error;

  PsLoadTask *load;
  PsWorker *preparer, *selector;
  /* Of the newest load, and of the one that gave `loaded`. NULL for a stream. */
  PsFileWatch *new_watch, *watch;

  PsLoaded *loaded;
  guint32 function, chosen;
  PsFunctionInfo *function_info;
};

void ps_loaded_free (gpointer data);

/* Takes @loaded, which may be NULL, and puts the query to it. */
void ps_session_replace_loaded (PsSession *self, PsLoaded *loaded);
void ps_session_announce (PsSession *self, PsChange changes);
void ps_session_stop_loading (PsSession *self);

G_END_DECLS
