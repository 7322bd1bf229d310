#include "config.h"

#include "ps-session-private.h"

#include "ps-properties.h"
#include "ps-text.h"

#include <glib/gi18n.h>

G_DEFINE_BOXED_TYPE (PsSelection, ps_selection, ps_selection_ref, ps_selection_unref)
G_DEFINE_FINAL_TYPE (PsSession, ps_session, G_TYPE_OBJECT)

static guint changed_signal;

void
ps_loaded_free (gpointer data)
{
  PsLoaded *loaded = data;

  ps_answer_free (loaded->answer);
  g_array_unref (loaded->health);
  g_free (loaded->subtitle);
  g_free (loaded);
}

void
ps_session_announce (PsSession *self, PsChange changes)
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
  ps_session_announce (self,
                       PS_CHANGE_SELECTION | (function != self->function ? PS_CHANGE_FUNCTION : 0));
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

void
ps_session_replace_loaded (PsSession *self, PsLoaded *loaded)
{
  PsLoaded *old = self->loaded;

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
  ps_session_announce (self, PS_CHANGE_ALL);

  ps_release_later (old, ps_loaded_free);
  put_query (self);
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

  ps_session_stop_loading (self);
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
  ps_release_later (self->loaded, ps_loaded_free);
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
  g_signal_new ("options-changed", PS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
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
    ps_session_announce (self, PS_CHANGE_FUNCTION);
}
