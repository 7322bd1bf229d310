#include "config.h"

#include "ps-session.h"

#include "ps-answer-private.h"
#include "ps-event-names.h"
#include "ps-file-watch.h"
#include "ps-properties.h"
#include "ps-text.h"
#include "ps-worker.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* A profile with all that is worked out before it is shown. */
typedef struct
{
  PsAnswer *answer;
  GArray *health;
  char *subtitle;
  guint32 chosen_before, chosen; /* one function, in the old profile and in this one */
} Loaded;

typedef struct
{
  PsProfile *profile;
  PsQuerySpec *spec;
  guint32 chosen;
} Arrival;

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

  Loaded *loaded;
  guint32 function, chosen;
  PsFunctionInfo *function_info;
};

G_DEFINE_BOXED_TYPE (PsSelection, ps_selection, ps_selection_ref, ps_selection_unref)
G_DEFINE_FINAL_TYPE (PsSession, ps_session, G_TYPE_OBJECT)

static guint changed_signal, options_changed_signal;

static void
loaded_free (gpointer data)
{
  Loaded *loaded = data;

  ps_answer_free (loaded->answer);
  g_array_unref (loaded->health);
  g_free (loaded->subtitle);
  g_free (loaded);
}

static void
arrival_free (gpointer data)
{
  Arrival *arrival = data;

  ps_clear_later (&arrival->profile, ps_profile_unref);
  ps_query_spec_free (arrival->spec);
  g_free (arrival);
}

static void
announce (PsSession *self, PsChange changes)
{
  if (changes & PS_CHANGE_FUNCTION)
    {
      g_clear_object (&self->function_info);
      if (self->function != PS_NONE)
        self->function_info = ps_function_info_new (ps_session_get_profile (self), self->function);
    }
  g_signal_emit (self, changed_signal, 0, changes);
  ps_notify_changes (self);
}

static guint32
pick_function (PsSession *self)
{
  const PsAnswer *answer = self->loaded != NULL ? self->loaded->answer : NULL;

  if (answer == NULL)
    return PS_NONE;
  return self->chosen != PS_NONE && answer->present[self->chosen] ? self->chosen : answer->hottest;
}

static gpointer
run_query (PsSelection *before, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_answer_new (ps_selection_new_after (before, input, cancellable, error));
}

static void
apply_query (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (PsSession) self = g_object_ref (owner);
  PsAnswer *old = self->loaded->answer;
  guint32 function = self->function;

  g_clear_pointer (&self->query_error, g_free);
  if (result == NULL)
    {
      if (!ps_worker_is_busy (self->selector))
        self->query_error = g_strdup (error->message);
      ps_notify_changes (self);
      return;
    }

  self->loaded->answer = result;
  self->function = pick_function (self);
  announce (self, PS_CHANGE_SELECTION | (function != self->function ? PS_CHANGE_FUNCTION : 0));
  ps_release_later (old, ps_answer_free);
}

static void
put_query (PsSession *self)
{
  static const PsJob job = { run_query, apply_query, (GDestroyNotify) ps_query_spec_free,
                             ps_answer_free };
  PsSelection *selection = ps_session_get_selection (self);
  const PsQuerySpec *spec = ps_query_get_spec (self->query);

  if (selection != NULL && !ps_query_spec_equal (spec, selection->spec))
    ps_worker_submit (self->selector, &job, selection, ps_query_spec_copy (spec));
  else
    {
      ps_worker_cancel (self->selector);
      g_clear_pointer (&self->query_error, g_free);
    }
  ps_notify_changes (self);
}

static void
replace_loaded (PsSession *self, Loaded *loaded)
{
  Loaded *old = self->loaded;

  if (loaded == NULL)
    self->chosen = PS_NONE;
  else if (self->chosen == loaded->chosen_before)
    self->chosen = loaded->chosen;
  else
    self->chosen = ps_find_same_function (loaded->answer->selection->profile,
                                          ps_session_get_profile (self), self->chosen);

  ps_worker_cancel (self->selector);
  g_clear_pointer (&self->query_error, g_free);
  self->loaded = loaded;
  self->function = pick_function (self);
  announce (self, PS_CHANGE_ALL);

  ps_release_later (old, loaded_free);
  put_query (self);
}

static void
stop_loading (PsSession *self)
{
  g_clear_pointer (&self->load, ps_load_task_stop);
  g_clear_pointer (&self->new_watch, ps_file_watch_free);
  ps_worker_cancel (self->preparer);
}

static gpointer
prepare (PsSelection *before, gpointer input, GCancellable *cancellable, GError **error)
{
  const Arrival *arrival = input;
  PsProfile *profile = arrival->profile;
  g_autoptr (PsQuerySpec) plain = ps_query_spec_new ();
  PsSelection *selection = ps_selection_new (profile, arrival->spec, cancellable, NULL);
  Loaded *loaded;

  /* The query may name an event that the file has no longer. It is put again afterwards, and its
   * error is shown then. */
  if (selection == NULL)
    selection = ps_selection_new (profile, plain, cancellable, error);
  if (selection == NULL)
    return NULL;

  loaded = g_new (Loaded, 1);
  loaded->answer = ps_answer_new (selection);
  loaded->health = ps_health_check (profile);
  loaded->subtitle = ps_dup_subtitle (profile);
  loaded->chosen_before = arrival->chosen;
  loaded->chosen =
      before != NULL ? ps_find_same_function (profile, before->profile, arrival->chosen) : PS_NONE;
  return loaded;
}

static void
keep_paths (PsSession *self, guint n)
{
  while (self->paths->len > n)
    g_ptr_array_remove_index (self->paths, self->paths->len - 1);
}

static void
finish_loading (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (PsSession) self = g_object_ref (owner);

  if (result != NULL)
    {
      g_clear_pointer (&self->watch, ps_file_watch_free);
      self->watch = g_steal_pointer (&self->new_watch);
      self->n_loaded = self->paths->len;
    }
  else
    {
      self->error = g_strdup (error->message);
      if (self->loaded != NULL)
        keep_paths (self, self->n_loaded);
    }

  stop_loading (self);
  if (result != NULL)
    replace_loaded (self, result);
  ps_notify_changes (self);
}

static void
on_loaded (gpointer owner, PsProfile *profile, const GError *error)
{
  static const PsJob job = { prepare, finish_loading, arrival_free, loaded_free };
  PsSession *self = owner;
  Arrival *arrival;

  if (profile == NULL)
    {
      finish_loading (self, NULL, error);
      return;
    }

  arrival = g_new (Arrival, 1);
  *arrival =
      (Arrival){ profile, ps_query_spec_copy (ps_query_get_spec (self->query)), self->chosen };
  ps_worker_submit (self->preparer, &job, ps_session_get_selection (self), arrival);
}

static void
start_loading (PsSession *self, gboolean downloads)
{
  PsSymbolOptions options = self->options;

  stop_loading (self);
  g_clear_pointer (&self->error, g_free);
  if (!downloads)
    options.debuginfod_urls = (char *) "";
  if (!self->is_stream)
    self->new_watch = ps_file_watch_new (ps_session_get_path (self), ps_notify_changes, self);
  self->load =
      ps_load_task_start (ps_session_get_paths (self), &options, self->catalogs, on_loaded, self);
}

static gboolean
is_loading (PsSession *self)
{
  return self->load != NULL;
}

static gboolean
has_profile (PsSession *self)
{
  return self->loaded != NULL;
}

static char *
dup_title (PsSession *self)
{
  const char *path = ps_session_get_path (self);
  g_autofree char *name = path != NULL ? g_path_get_basename (path) : NULL;

  if (name == NULL)
    return g_strdup (_ ("Perfscope"));
  if (self->paths->len > 1)
    return g_strdup_printf (ngettext ("%u Recording", "%u Recordings", self->paths->len),
                            self->paths->len);
  return g_str_equal (path, "-") ? g_strdup (_ ("Standard Input")) : ps_text_sanitize (name, -1);
}

static const char *
get_subtitle (PsSession *self)
{
  return self->loaded != NULL ? self->loaded->subtitle : "";
}

static void
ps_session_finalize (GObject *object)
{
  PsSession *self = PS_SESSION (object);

  stop_loading (self);
  g_clear_pointer (&self->watch, ps_file_watch_free);
  ps_worker_free (self->preparer);
  ps_worker_free (self->selector);
  g_signal_handlers_disconnect_by_data (self->query, self);
  g_object_unref (self->query);
  ps_symbol_options_clear (&self->options);
  ps_catalog_options_free (self->catalogs);
  g_clear_object (&self->function_info);
  g_free (self->error);
  g_free (self->query_error);
  g_ptr_array_unref (self->paths);

  /* This drops the properties' references, so that the last ones go on another thread. */
  G_OBJECT_CLASS (ps_session_parent_class)->finalize (object);
  ps_release_later (self->loaded, loaded_free);
}

static void
ps_session_class_init (PsSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_session_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "state", G_TYPE_UINT, ps_session_get_state },
      { "path", G_TYPE_STRING, ps_session_get_path },
      { "title", G_TYPE_STRING, dup_title, .dups = TRUE },
      { "subtitle", G_TYPE_STRING, get_subtitle },
      { "load", PS_TYPE_LOAD_TASK, ps_session_get_load }, { "loading", G_TYPE_BOOLEAN, is_loading },
      { "error", G_TYPE_STRING, ps_session_get_error },
      { "can-reload", G_TYPE_BOOLEAN, ps_session_can_reload },
      { "outdated", G_TYPE_BOOLEAN, ps_session_is_outdated },
      { "has-profile", G_TYPE_BOOLEAN, has_profile },
      { "profile", PS_TYPE_PROFILE, ps_session_get_profile },
      { "query", PS_TYPE_QUERY, ps_session_get_query },
      { "query-error", G_TYPE_STRING, ps_session_get_query_error },
      { "selecting", G_TYPE_BOOLEAN, ps_session_is_selecting },
      { "selection", PS_TYPE_SELECTION, ps_session_get_selection },
      { "function", G_TYPE_UINT, ps_session_get_function, ps_session_select_function },
      { "function-info", PS_TYPE_FUNCTION_INFO, ps_session_get_function_info },
      { "function-chosen", G_TYPE_BOOLEAN, ps_session_is_function_chosen });

  changed_signal = g_signal_new ("changed", PS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_UINT);
  options_changed_signal = g_signal_new ("options-changed", PS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_session_init (PsSession *self)
{
  self->catalogs = ps_catalog_options_copy (&(PsCatalogOptions){ 0 });
  self->paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->query = ps_query_new ();
  self->preparer = ps_worker_new (self);
  self->selector = ps_worker_new (self);
  self->function = self->chosen = PS_NONE;
  g_signal_connect_swapped (self->query, "changed", G_CALLBACK (put_query), self);
}

PsSession *
ps_session_new (void)
{
  return g_object_new (PS_TYPE_SESSION, NULL);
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
  gboolean had_path = self->paths->len > 0;
  char *copy = g_strdup (path);

  keep_paths (self, 0);
  g_ptr_array_add (self->paths, copy);
  self->is_stream = is_stream (copy);
  g_clear_pointer (&self->watch, ps_file_watch_free);
  start_loading (self, TRUE);
  if (self->loaded != NULL)
    replace_loaded (self, NULL);
  if (had_path)
    {
      ps_query_set_spec (self->query, spec, NULL);
      ps_query_forget_history (self->query);
    }
  ps_notify_changes (self);
}

void
ps_session_add (PsSession *self, const char *path)
{
  g_return_if_fail (ps_session_can_reload (self));

  if (g_strv_contains (ps_session_get_paths (self), path))
    return;

  g_ptr_array_add (self->paths, g_strdup (path));
  ps_session_reload (self);
}

gboolean
ps_session_can_reload (PsSession *self)
{
  return self->paths->len > 0 && !self->is_stream;
}

void
ps_session_reload (PsSession *self)
{
  if (ps_session_can_reload (self))
    start_loading (self, TRUE);
  ps_notify_changes (self);
}

void
ps_session_skip_downloads (PsSession *self)
{
  if (is_loading (self) && ps_session_can_reload (self))
    start_loading (self, FALSE);
  ps_notify_changes (self);
}

gboolean
ps_session_is_outdated (PsSession *self)
{
  return !is_loading (self) && self->watch != NULL && ps_file_watch_has_changed (self->watch);
}

void
ps_session_cancel (PsSession *self)
{
  if (!is_loading (self))
    return;

  stop_loading (self);
  keep_paths (self, self->loaded != NULL ? self->n_loaded : 0);
  ps_notify_changes (self);
}

PsSessionState
ps_session_get_state (PsSession *self)
{
  if (is_loading (self))
    return PS_SESSION_LOADING;
  if (self->loaded != NULL)
    return PS_SESSION_READY;
  return self->error != NULL ? PS_SESSION_FAILED : PS_SESSION_EMPTY;
}

const char *
ps_session_get_path (PsSession *self)
{
  return self->paths->len > 0 ? self->paths->pdata[0] : NULL;
}

const char *const *
ps_session_get_paths (PsSession *self)
{
  return (const char *const *) self->paths->pdata;
}

const char *
ps_session_get_error (PsSession *self)
{
  return self->error;
}

PsLoadTask *
ps_session_get_load (PsSession *self)
{
  return self->load;
}

PsProfile *
ps_session_get_profile (PsSession *self)
{
  return self->loaded != NULL ? self->loaded->answer->selection->profile : NULL;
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

const char *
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

PsFunctionInfo *
ps_session_get_function_info (PsSession *self)
{
  return self->function_info;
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
  g_return_if_fail (function == PS_NONE || function < ps_session_get_profile (self)->n_functions);

  self->chosen = function;
  self->function = function != PS_NONE ? function : pick_function (self);
  if (self->function != old || ps_session_is_function_chosen (self) != was_chosen)
    announce (self, PS_CHANGE_FUNCTION);
}

const PsSymbolOptions *
ps_session_get_symbol_options (PsSession *self)
{
  return &self->options;
}

const PsCatalogOptions *
ps_session_get_catalog_options (PsSession *self)
{
  return self->catalogs;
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

  ps_catalog_options_free (self->catalogs);
  self->catalogs = ps_catalog_options_copy (options);
  self->catalogs->flags |= PS_CATALOG_TOLERANT;

  /* Events get their names when the recording is read. */
  if (is_loading (self) ? !ps_load_task_set_catalogs (self->load, self->catalogs)
                        : profile != NULL && (profile->catalog != NULL ||
                                              ps_profile_wants_catalog (profile, options)))
    ps_session_reload (self);
  g_signal_emit (self, options_changed_signal, 0);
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
    {
      ps_session_reload (self);
      g_signal_emit (self, options_changed_signal, 0);
    }
  else if (!strv_equal (old.source_maps, options->source_maps) && self->loaded != NULL)
    announce (self, PS_CHANGE_ALL);
}
