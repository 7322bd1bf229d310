/* Which files a session has, and when they are read again. */

#include "ps-session-private.h"

#include "ps-event-names.h"
#include "ps-sharing.h"
#include "ps-properties.h"

#include <glib/gstdio.h>

typedef struct
{
  PsProfile *profile;
  PsQuerySpec *spec;
  guint32 chosen;
} Arrival;

static void
arrival_free (gpointer data)
{
  Arrival *arrival = data;

  ps_clear_later (&arrival->profile, ps_profile_unref);
  ps_query_spec_free (arrival->spec);
  g_free (arrival);
}

void
ps_session_stop_loading (PsSession *self)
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
  PsLoaded *loaded;

  /* The query may name an event that the file has no longer. It is put again afterwards, and its
   * error is shown then. */
  if (selection == NULL)
    selection = ps_selection_new (profile, plain, cancellable, error);
  if (selection == NULL)
    return NULL;

  loaded = g_new (PsLoaded, 1);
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

  ps_session_stop_loading (self);
  if (result != NULL)
    ps_session_replace_loaded (self, result);
  ps_notify_changes (self);
}

static void
on_loaded (gpointer owner, PsProfile *profile, const GError *error)
{
  static const PsJob job = { prepare, finish_loading, arrival_free, ps_loaded_free };
  PsSession *self = owner;
  const PsQuerySpec *spec = ps_query_get_spec (self->query);
  Arrival *arrival;

  if (profile == NULL)
    {
      finish_loading (self, NULL, error);
      return;
    }

  if (self->loaded == NULL && spec->event == NULL && !spec->by_weight &&
      ps_profile_splits_accesses (profile))
    {
      g_object_set (self->query, "event", PS_EVENT_ALL, NULL);
      ps_query_forget_history (self->query);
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

  ps_session_stop_loading (self);
  g_clear_pointer (&self->error, g_free);
  if (!downloads)
    options.debuginfod_urls = (char *) "";
  if (!self->is_stream)
    self->new_watch = ps_file_watch_new (ps_session_get_path (self), ps_notify_changes, self);
  self->load =
      ps_load_task_start (ps_session_get_paths (self), &options, self->catalogs, on_loaded, self);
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
    ps_session_replace_loaded (self, NULL);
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
  if (self->load != NULL && ps_session_can_reload (self))
    start_loading (self, FALSE);
  ps_notify_changes (self);
}

gboolean
ps_session_is_outdated (PsSession *self)
{
  return self->load == NULL && self->watch != NULL && ps_file_watch_has_changed (self->watch);
}

void
ps_session_cancel (PsSession *self)
{
  if (self->load == NULL)
    return;

  ps_session_stop_loading (self);
  keep_paths (self, self->loaded != NULL ? self->n_loaded : 0);
  ps_notify_changes (self);
}

PsSessionState
ps_session_get_state (PsSession *self)
{
  if (self->load != NULL)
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
  if (self->load != NULL ? !ps_load_task_set_catalogs (self->load, self->catalogs)
                         : profile != NULL && (profile->catalog != NULL ||
                                               ps_profile_wants_catalog (profile, options)))
    ps_session_reload (self);
  g_signal_emit_by_name (self, "options-changed");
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
      g_signal_emit_by_name (self, "options-changed");
    }
  else if (!strv_equal (old.source_maps, options->source_maps) && self->loaded != NULL)
    ps_session_announce (self, PS_CHANGE_ALL);
}
