#include "ps-session.h"

#include "ps-event-names.h"
#include "ps-loader.h"
#include "ps-worker.h"
#include "ps-rewrite.h"

#include <glib/gstdio.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#define PROGRESS_INTERVAL_MS 80
#define TRIM_DELAY_MS 500

/* A selection, and what the selected function needs to follow it. */
typedef struct
{
  PsSelection *selection;
  guint8 *present; /* for each function, whether a kept stack has it */
  guint32 hottest;
} Answer;

typedef struct
{
  PsProfile *profile;
  GArray *health;
  Answer *answer;
  guint32 chosen_before, chosen; /* one function, in the old profile and in this one */
} Loaded;

/* What a loading thread shares with the main thread. */
typedef struct
{
  char *path;
  PsSymbolOptions options;
  PsQuerySpec *spec;
  PsCatalogOptions *catalogs;
  guint32 chosen;

  GMutex mutex;
  char *message;
  double fraction;
  int n_downloads; /* atomic */
} Load;

struct _PsSession
{
  GObject parent_instance;

  PsSessionState state;
  char *path;
  gboolean is_stream;
  GError *error, *query_error;
  PsSymbolOptions options;
  PsQuery *query;
  PsCatalogOptions *catalogs; /* may be NULL */

  PsWorker *loader, *selector;
  Load *load; /* the loader owns it */
  guint progress_source;
  char *message;
  double fraction;

  GFileMonitor *monitor;
  gboolean written;  /* since the newest load began */
  gboolean outdated; /* since the load of `loaded` began */

  Loaded *loaded;
  guint32 function, chosen;
};

G_DEFINE_FINAL_TYPE (PsSession, ps_session, G_TYPE_OBJECT)

enum
{
  STATE_CHANGED,
  PROGRESS,
  CHANGED,
  QUERY_ANSWERED,
  OUTDATED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
answer_free (gpointer data)
{
  Answer *answer = data;

  ps_selection_unref (answer->selection);
  g_free (answer->present);
  g_free (answer);
}

static void
find_hottest (Answer *answer)
{
  const PsSelection *selection = answer->selection;
  const PsStackTable *paths = selection->paths;
  guint32 n_functions = selection->profile->n_functions;
  g_autofree guint64 *costs = g_new0 (guint64, n_functions);

  answer->present = g_new0 (guint8, n_functions);
  answer->hottest = PS_NONE;

  for (guint32 path = paths->n; path-- > 1;)
    {
      guint32 function = PS_PATH_FUNCTION (paths->nodes[path].item);

      answer->present[function] |= selection->totals[path].samples > 0;
      costs[function] += ps_selection_value (selection, selection->self[path]);
    }

  /* There is nothing to see in "[unknown]", "[blocked]" or a collapsed binary, so a real function
   * goes first. */
  for (guint32 i = 0, best_rank = 0; i < n_functions; i++)
    {
      guint32 rank = 1 + (costs[i] > 0 && i >= PS_N_FIXED_FUNCTIONS &&
                          !ps_function_is_binary (selection->profile, i));

      if (answer->present[i] &&
          (rank > best_rank || (rank == best_rank && costs[i] > costs[answer->hottest])))
        {
          answer->hottest = i;
          best_rank = rank;
        }
    }
}

/* Takes @selection, which may be NULL. */
static Answer *
answer_new (PsSelection *selection)
{
  Answer *answer;

  if (selection == NULL)
    return NULL;

  answer = g_new0 (Answer, 1);
  answer->selection = selection;
  find_hottest (answer);
  return answer;
}

static void
loaded_free (gpointer data)
{
  Loaded *loaded = data;

  g_clear_pointer (&loaded->answer, answer_free);
  g_clear_pointer (&loaded->health, g_array_unref);
  g_clear_pointer (&loaded->profile, ps_profile_unref);
  g_free (loaded);
}

static void
trim_heap (gpointer unused)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

static gboolean
on_trim_due (gpointer data)
{
  ps_release_later (data, trim_heap);
  return G_SOURCE_REMOVE;
}

/* Views and workers hold their data a moment longer than the session does. */
static void
trim_heap_soon (void)
{
  g_timeout_add (TRIM_DELAY_MS, on_trim_due, GINT_TO_POINTER (TRUE));
}

static void
release_loaded (Loaded *loaded)
{
  ps_release_later (loaded, loaded_free);
  trim_heap_soon ();
}

static void
load_free (gpointer data)
{
  Load *load = data;

  g_free (load->path);
  ps_symbol_options_clear (&load->options);
  ps_catalog_options_free (load->catalogs);
  ps_query_spec_free (load->spec);
  g_mutex_clear (&load->mutex);
  g_free (load->message);
  g_free (load);
}

static void
note_progress (const char *message, double fraction, gpointer data)
{
  Load *load = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&load->mutex);

  if (message != NULL)
    {
      g_free (load->message);
      load->message = g_strdup (message);
    }
  load->fraction = fraction;
}

static gboolean
poll_progress (gpointer data)
{
  PsSession *self = data;

  g_free (self->message);
  g_mutex_lock (&self->load->mutex);
  self->message = g_strdup (self->load->message);
  self->fraction = self->load->fraction;
  g_mutex_unlock (&self->load->mutex);

  g_signal_emit (self, signals[PROGRESS], 0);
  return G_SOURCE_CONTINUE;
}

static gboolean
stands_for_binary (const PsProfile *profile, guint32 function)
{
  return profile->dsos[profile->functions[function].dso].function == function;
}

static guint32
find_same_function (const PsProfile *profile, const PsProfile *before, guint32 function)
{
  const PsFunction *wanted = &before->functions[function];

  for (guint32 i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].signature, wanted->signature) &&
        stands_for_binary (profile, i) == stands_for_binary (before, function) &&
        g_str_equal (profile->dsos[profile->functions[i].dso].name, before->dsos[wanted->dso].name))
      return i;
  return PS_NONE;
}

static gpointer
run_load (PsSelection *before, gpointer input, GCancellable *cancellable, GError **error)
{
  Load *load = input;
  PsProgress progress = { cancellable, note_progress, load, &load->n_downloads };
  Loaded *loaded = g_new0 (Loaded, 1);

  loaded->profile = ps_profile_load (load->path, &load->options, PS_DETAIL_LINES, &progress, error);
  if (loaded->profile != NULL)
    {
      g_autoptr (PsQuerySpec) plain = ps_query_spec_new ();

      ps_profile_apply_catalog (loaded->profile, load->catalogs, cancellable, NULL);

      /* The query may name an event that the file has no longer. It is put again afterwards, and
       * its error is shown then. */
      loaded->answer =
          answer_new (ps_selection_new (loaded->profile, load->spec, cancellable, NULL));
      if (loaded->answer == NULL)
        loaded->answer = answer_new (ps_selection_new (loaded->profile, plain, cancellable, error));
    }

  if (loaded->answer == NULL)
    {
      loaded_free (loaded);
      return NULL;
    }

  loaded->health = ps_health_check (loaded->profile);
  loaded->chosen_before = load->chosen;
  loaded->chosen = load->chosen != PS_NONE
                       ? find_same_function (loaded->profile, before->profile, load->chosen)
                       : PS_NONE;
  return loaded;
}

static void
set_state (PsSession *self, PsSessionState state)
{
  self->state = state;
  g_signal_emit (self, signals[STATE_CHANGED], 0);
}

static void
stop_loading (PsSession *self)
{
  ps_worker_cancel (self->loader);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_pointer (&self->message, g_free);
  self->fraction = -1;
  self->load = NULL;
}

static void
on_file_changed (PsSession *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event != G_FILE_MONITOR_EVENT_CHANGED && event != G_FILE_MONITOR_EVENT_CREATED &&
      event != G_FILE_MONITOR_EVENT_DELETED)
    return;

  self->written = TRUE;
  if (self->loaded != NULL && !self->outdated)
    {
      self->outdated = TRUE;
      g_signal_emit (self, signals[OUTDATED], 0);
    }
}

static void
stop_watching (PsSession *self)
{
  if (self->monitor != NULL)
    g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_clear_object (&self->monitor);
}

/* Each load has a new monitor, since an old one may still report writes from before. */
static void
watch_file (PsSession *self)
{
  g_autoptr (GFile) file = g_file_new_for_path (self->path);

  stop_watching (self);
  self->written = FALSE;
  if (!ps_session_can_reload (self))
    return;

  self->monitor = g_file_monitor (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor != NULL)
    g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (on_file_changed), self);
}

static guint32
pick_function (PsSession *self)
{
  const Answer *answer = self->loaded != NULL ? self->loaded->answer : NULL;

  if (answer == NULL)
    return PS_NONE;
  return self->chosen != PS_NONE && answer->present[self->chosen] ? self->chosen : answer->hottest;
}

static gpointer
run_query (PsSelection *before, gpointer input, GCancellable *cancellable, GError **error)
{
  return answer_new (ps_selection_new_after (before, input, cancellable, error));
}

static void
apply_query (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (PsSession) self = g_object_ref (owner);

  g_clear_error (&self->query_error);
  if (result != NULL)
    {
      Answer *old = self->loaded->answer;
      guint32 function = self->function;

      self->loaded->answer = result;
      self->function = pick_function (self);
      g_signal_emit (self, signals[CHANGED], 0,
                     PS_CHANGE_SELECTION | (function != self->function ? PS_CHANGE_FUNCTION : 0));
      ps_release_later (old, answer_free);
    }

  if (!ps_worker_is_busy (self->selector))
    {
      self->query_error = error != NULL ? g_error_copy (error) : NULL;
      g_signal_emit (self, signals[QUERY_ANSWERED], 0);
    }
}

static const PsJob query_job = { run_query, apply_query, (GDestroyNotify) ps_query_spec_free,
                                 answer_free };

static void
put_query (PsSession *self)
{
  PsSelection *selection = ps_session_get_selection (self);
  const PsQuerySpec *spec = ps_query_get_spec (self->query);

  if (selection == NULL)
    return;

  if (!ps_query_spec_equal (spec, selection->spec))
    ps_worker_submit (self->selector, &query_job, selection, ps_query_spec_copy (spec));
  else
    {
      ps_worker_cancel (self->selector);
      g_clear_error (&self->query_error);
      g_signal_emit (self, signals[QUERY_ANSWERED], 0);
    }
}

static void
replace_loaded (PsSession *self, Loaded *loaded)
{
  Loaded *old = self->loaded;

  if (loaded == NULL || self->chosen == PS_NONE)
    self->chosen = PS_NONE;
  else if (self->chosen == loaded->chosen_before)
    self->chosen = loaded->chosen;
  else
    self->chosen = find_same_function (loaded->profile, old->profile, self->chosen);

  ps_worker_cancel (self->selector);
  g_clear_error (&self->query_error);
  self->loaded = loaded;
  self->outdated = loaded != NULL && self->written;
  self->function = pick_function (self);
  g_signal_emit (self, signals[CHANGED], 0, PS_CHANGE_ALL);

  release_loaded (old);
  put_query (self);
}

static void
apply_load (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (PsSession) self = g_object_ref (owner);

  stop_loading (self);
  if (result != NULL)
    replace_loaded (self, result);
  else
    self->error = g_error_copy (error);
  set_state (self, self->loaded != NULL ? PS_SESSION_READY : PS_SESSION_FAILED);
}

static const PsJob load_job = { run_load, apply_load, load_free, loaded_free };

static void
ps_session_finalize (GObject *object)
{
  PsSession *self = PS_SESSION (object);

  stop_loading (self);
  stop_watching (self);
  ps_worker_free (self->loader);
  ps_worker_free (self->selector);
  release_loaded (self->loaded);
  g_signal_handlers_disconnect_by_data (self->query, self);
  g_object_unref (self->query);
  ps_symbol_options_clear (&self->options);
  g_clear_pointer (&self->catalogs, ps_catalog_options_free);
  g_clear_error (&self->error);
  g_clear_error (&self->query_error);
  g_free (self->path);

  G_OBJECT_CLASS (ps_session_parent_class)->finalize (object);
}

static guint
new_signal (const char *name)
{
  return g_signal_new (name, PS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       0);
}

static void
ps_session_class_init (PsSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_session_finalize;

#ifdef __GLIBC__
  /* Otherwise each worker's arena keeps up to 64 MB, which malloc_trim() does not reach. */
  mallopt (M_MMAP_THRESHOLD, 16 << 20);
  mallopt (M_TRIM_THRESHOLD, 4 << 20);
#endif

  signals[STATE_CHANGED] = new_signal ("state-changed");
  signals[PROGRESS] = new_signal ("progress");
  signals[OUTDATED] = new_signal ("outdated");
  signals[QUERY_ANSWERED] = new_signal ("query-answered");
  signals[CHANGED] = g_signal_new ("changed", PS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
ps_session_init (PsSession *self)
{
  self->query = ps_query_new ();
  self->loader = ps_worker_new (self);
  self->selector = ps_worker_new (self);
  self->function = self->chosen = PS_NONE;
  g_signal_connect_swapped (self->query, "changed", G_CALLBACK (put_query), self);
}

PsSession *
ps_session_new (void)
{
  return g_object_new (PS_TYPE_SESSION, NULL);
}

static void
start_loading (PsSession *self, gboolean downloads)
{
  Load *load;

  stop_loading (self);
  g_clear_error (&self->error);
  watch_file (self);

  /* A load that is stuck, say on a dead network mount, must not hold up the next. */
  ps_worker_free (self->loader);
  self->loader = ps_worker_new (self);

  self->load = load = g_new0 (Load, 1);
  load->path = g_strdup (self->path);
  ps_symbol_options_copy (&load->options, &self->options);
  if (!downloads)
    {
      g_free (load->options.debuginfod_urls);
      load->options.debuginfod_urls = g_strdup ("");
    }
  load->catalogs =
      ps_catalog_options_copy (self->catalogs != NULL ? self->catalogs : &(PsCatalogOptions){ 0 });
  load->spec = ps_query_spec_copy (ps_query_get_spec (self->query));
  load->chosen = self->chosen;
  load->fraction = -1;
  g_mutex_init (&load->mutex);

  self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, poll_progress, self);
  ps_worker_submit (self->loader, &load_job, ps_session_get_selection (self), load);
  set_state (self, PS_SESSION_LOADING);
}

static gboolean
is_stream (const char *path)
{
  GStatBuf status;

  return g_str_equal (path, "-") || (g_stat (path, &status) == 0 && S_ISFIFO (status.st_mode));
}

void
ps_session_load (PsSession *self, const char *path)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autofree char *old_path = self->path;

  self->path = g_strdup (path);
  self->is_stream = is_stream (path);
  if (self->loaded != NULL)
    replace_loaded (self, NULL);
  if (old_path != NULL)
    {
      ps_query_set_spec (self->query, spec, NULL);
      ps_query_forget_history (self->query);
    }
  start_loading (self, TRUE);
}

gboolean
ps_session_can_reload (PsSession *self)
{
  return self->path != NULL && !self->is_stream;
}

void
ps_session_reload (PsSession *self)
{
  if (ps_session_can_reload (self))
    start_loading (self, TRUE);
}

gboolean
ps_session_is_downloading (PsSession *self)
{
  return self->load != NULL && g_atomic_int_get (&self->load->n_downloads) > 0;
}

void
ps_session_skip_downloads (PsSession *self)
{
  if (self->state == PS_SESSION_LOADING && ps_session_can_reload (self))
    start_loading (self, FALSE);
}

gboolean
ps_session_is_outdated (PsSession *self)
{
  return self->outdated;
}

void
ps_session_cancel (PsSession *self)
{
  if (self->state != PS_SESSION_LOADING)
    return;

  stop_loading (self);
  trim_heap_soon ();
  if (self->loaded == NULL)
    g_clear_pointer (&self->path, g_free);
  set_state (self, self->loaded != NULL ? PS_SESSION_READY : PS_SESSION_EMPTY);
}

PsSessionState
ps_session_get_state (PsSession *self)
{
  return self->state;
}

const char *
ps_session_get_path (PsSession *self)
{
  return self->path;
}

const GError *
ps_session_get_error (PsSession *self)
{
  return self->error;
}

double
ps_session_get_progress (PsSession *self, const char **message)
{
  if (message != NULL)
    *message = self->message;
  return self->fraction;
}

PsProfile *
ps_session_get_profile (PsSession *self)
{
  return self->loaded != NULL ? self->loaded->profile : NULL;
}

PsSelection *
ps_session_get_selection (PsSession *self)
{
  return self->loaded != NULL ? self->loaded->answer->selection : NULL;
}

GArray *
ps_session_get_health (PsSession *self)
{
  return self->loaded != NULL ? self->loaded->health : NULL;
}

PsQuery *
ps_session_get_query (PsSession *self)
{
  return self->query;
}

const GError *
ps_session_get_query_error (PsSession *self)
{
  return self->query_error;
}

gboolean
ps_session_is_selecting (PsSession *self)
{
  return ps_worker_is_busy (self->selector);
}

guint32
ps_session_get_function (PsSession *self)
{
  return self->function;
}

gboolean
ps_session_is_function_chosen (PsSession *self)
{
  return self->chosen != PS_NONE && self->chosen == self->function;
}

void
ps_session_select_function (PsSession *self, guint32 function)
{
  guint32 old = self->function;
  gboolean was_chosen = ps_session_is_function_chosen (self);

  if (self->loaded == NULL)
    return;
  g_return_if_fail (function == PS_NONE || function < self->loaded->profile->n_functions);

  self->chosen = function;
  self->function = function != PS_NONE ? function : pick_function (self);
  if (self->function != old || ps_session_is_function_chosen (self) != was_chosen)
    g_signal_emit (self, signals[CHANGED], 0, PS_CHANGE_FUNCTION);
}

const PsSymbolOptions *
ps_session_get_symbol_options (PsSession *self)
{
  return &self->options;
}

static gboolean
strv_equal (char **a, char **b)
{
  static const char *const empty[] = { NULL };

  return g_strv_equal (a != NULL ? (const char *const *) a : empty,
                       b != NULL ? (const char *const *) b : empty);
}

void
ps_session_set_catalog_options (PsSession *self, const PsCatalogOptions *options)
{
  const PsProfile *profile = ps_session_get_profile (self);

  g_clear_pointer (&self->catalogs, ps_catalog_options_free);
  self->catalogs = ps_catalog_options_copy (options);
  self->catalogs->flags |= PS_CATALOG_TOLERANT;

  /* Events get their names when the recording is read. */
  if (profile != NULL && ps_profile_wants_catalog (profile, options))
    ps_session_reload (self);
}

void
ps_session_set_symbol_options (PsSession *self, const PsSymbolOptions *options)
{
  g_auto (PsSymbolOptions) old = self->options;

  self->options = (PsSymbolOptions){ 0 };
  ps_symbol_options_copy (&self->options, options == &self->options ? &old : options);
  options = &self->options;

  /* Source maps change no name, so the views only need to look again. */
  if (g_strcmp0 (old.sysroot, options->sysroot) != 0 ||
      g_strcmp0 (old.kallsyms, options->kallsyms) != 0 ||
      g_strcmp0 (old.vmlinux, options->vmlinux) != 0 ||
      g_strcmp0 (old.debuginfod_urls, options->debuginfod_urls) != 0 ||
      !strv_equal (old.search_dirs, options->search_dirs))
    ps_session_reload (self);
  else if (!strv_equal (old.source_maps, options->source_maps) && self->loaded != NULL)
    g_signal_emit (self, signals[CHANGED], 0, PS_CHANGE_ALL);
}
