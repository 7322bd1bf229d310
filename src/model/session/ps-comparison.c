#include "ps-comparison-private.h"

#include "ps-properties.h"

typedef struct
{
  GPtrArray *others, *with_open;
  PsDiffOptions options;
} Request;

/* Whom a load answers to. */
typedef struct
{
  PsComparison *comparison;
  guint id;
} Loader;

G_DEFINE_FINAL_TYPE (PsComparison, ps_comparison, G_TYPE_OBJECT)

static guint outdated_signal, failed_signal;

#define RECORDING(self, index) (&g_array_index ((self)->recordings, PsCompared, index))

static void
compared_clear (gpointer data)
{
  PsCompared *compared = data;

  g_clear_pointer (&compared->task, ps_load_task_stop);
  ps_clear_later (&compared->profile, ps_profile_unref);
  g_free (compared->path);
}

const PsCompared *
ps_comparison_find_loading (PsComparison *self)
{
  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->profile == NULL)
      return RECORDING (self, i);
  return NULL;
}

static void
apply_diff (gpointer owner, gpointer result, const GError *error)
{
  PsComparison *self = owner;
  PsDiff *old = self->diff;

  self->diff = result;
  g_free (self->refusal);
  self->refusal = error != NULL ? g_strdup (error->message) : NULL;
  ps_notify_changes (self);
  ps_clear_later (&old, ps_diff_unref);
}

void
ps_comparison_drop_diff (PsComparison *self)
{
  ps_worker_cancel (self->worker);
  apply_diff (self, NULL, NULL);
}

void
ps_comparison_outdate (PsComparison *self)
{
  ps_notify_changes (self);
  g_signal_emit (self, outdated_signal, 0);
}

static void
on_recordings_changed (PsComparison *self)
{
  if (self->recordings->len == 0 || ps_comparison_find_loading (self) != NULL)
    ps_comparison_drop_diff (self);
  ps_comparison_outdate (self);
}

static void
on_loaded (gpointer owner, PsProfile *profile, const GError *error)
{
  Loader loader = *(Loader *) owner;
  PsComparison *self = loader.comparison;
  g_autofree char *message = profile == NULL ? g_strdup (error->message) : NULL;

  if (profile == NULL)
    {
      ps_comparison_remove (self, loader.id);
      g_signal_emit (self, failed_signal, 0, message);
      return;
    }

  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->id == loader.id)
      {
        g_clear_pointer (&RECORDING (self, i)->task, ps_load_task_stop);
        RECORDING (self, i)->profile = profile;
      }
  on_recordings_changed (self);
}

static void
start_loading (PsComparison *self, PsCompared *compared)
{
  Loader *loader = g_memdup2 (&(Loader){ self, compared->id }, sizeof *loader);

  g_clear_pointer (&compared->task, ps_load_task_stop);
  ps_clear_later (&compared->profile, ps_profile_unref);
  compared->task =
      ps_load_task_start ((const char *const[]){ compared->path, NULL }, &self->symbols,
                          ps_session_get_catalog_options (self->session), on_loaded, loader);
  g_object_set_data_full (G_OBJECT (compared->task), "loader", loader, g_free);
  g_signal_connect_object (compared->task, "notify", G_CALLBACK (ps_notify_changes), self,
                           G_CONNECT_SWAPPED);
}

static gboolean
lists_equal (char **a, char **b)
{
  return a == NULL || b == NULL ? (a == NULL || *a == NULL) && (b == NULL || *b == NULL)
                                : g_strv_equal ((const char *const *) a, (const char *const *) b);
}

static gboolean
find_the_same_names (const PsSymbolOptions *a, const PsSymbolOptions *b)
{
  return g_strcmp0 (a->sysroot, b->sysroot) == 0 && lists_equal (a->search_dirs, b->search_dirs) &&
         g_strcmp0 (a->kallsyms, b->kallsyms) == 0 && g_strcmp0 (a->vmlinux, b->vmlinux) == 0 &&
         g_strcmp0 (a->debuginfod_urls, b->debuginfod_urls) == 0;
}

/* The binaries of a recording may have been rebuilt since it was read, so it is read again only for
 * the sake of names. */
static void
on_options_changed (PsComparison *self)
{
  const PsSymbolOptions *symbols = ps_session_get_symbol_options (self->session);

  if (find_the_same_names (&self->symbols, symbols))
    return;

  ps_symbol_options_clear (&self->symbols);
  ps_symbol_options_copy (&self->symbols, symbols);
  for (guint i = 0; i < self->recordings->len; i++)
    if (!RECORDING (self, i)->enclosed)
      start_loading (self, RECORDING (self, i));
  on_recordings_changed (self);
}

static void
ps_comparison_finalize (GObject *object)
{
  PsComparison *self = PS_COMPARISON (object);

  ps_worker_free (self->worker);
  g_array_unref (self->recordings);
  ps_clear_later (&self->diff, ps_diff_unref);
  ps_symbol_options_clear (&self->symbols);
  g_free (self->refusal);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (ps_comparison_parent_class)->finalize (object);
}

static void
ps_comparison_class_init (PsComparisonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_comparison_finalize;
  ps_comparison_install_properties (klass);

  outdated_signal = g_signal_new ("outdated", PS_TYPE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  failed_signal = g_signal_new ("failed", PS_TYPE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ps_comparison_init (PsComparison *self)
{
  self->recordings = g_array_new (FALSE, FALSE, sizeof (PsCompared));
  g_array_set_clear_func (self->recordings, compared_clear);
  self->worker = ps_worker_new (self);
  self->choices = (PsCompareChoices){ .widths = PS_N_SIDES, .noise = PS_DIFF_DEFAULT_NOISE * 100 };
}

void
ps_comparison_set_session (PsComparison *self, PsSession *session)
{
  self->session = g_object_ref (session);
  ps_symbol_options_copy (&self->symbols, ps_session_get_symbol_options (session));
  g_signal_connect_object (session, "options-changed", G_CALLBACK (on_options_changed), self,
                           G_CONNECT_SWAPPED);
  ps_notify_changes (self);
}

void
ps_comparison_add (PsComparison *self, const char *path, gboolean with_open)
{
  PsCompared compared = { ++self->last_id, g_strdup (path), with_open };

  start_loading (self, &compared);
  g_array_append_val (self->recordings, compared);
  on_recordings_changed (self);
}

void
ps_comparison_add_enclosed (PsComparison *self, const PsEnclosures *enclosures)
{
  for (guint i = 0; i < enclosures->runs->len; i++)
    {
      const PsEnclosedRun *run = &g_array_index (enclosures->runs, PsEnclosedRun, i);
      PsCompared compared = { ++self->last_id, g_strdup (run->profile->path), run->same_side,
                              ps_profile_ref (run->profile), TRUE };

      g_array_append_val (self->recordings, compared);
    }
  on_recordings_changed (self);
}

void
ps_comparison_remove (PsComparison *self, guint id)
{
  for (guint i = self->recordings->len; i-- > 0;)
    if (RECORDING (self, i)->id == id)
      g_array_remove_index (self->recordings, i);
  on_recordings_changed (self);
}

void
ps_comparison_clear (PsComparison *self, gboolean only_loading)
{
  for (guint i = self->recordings->len; i-- > 0;)
    if (!only_loading || RECORDING (self, i)->profile == NULL)
      g_array_remove_index (self->recordings, i);
  on_recordings_changed (self);
}

gboolean
ps_comparison_is_of_sides (PsComparison *self)
{
  const PsProfile *profile = self->session != NULL ? ps_session_get_profile (self->session) : NULL;

  return self->recordings->len == 0 && profile != NULL && (profile->has & PS_HAS_SIDES);
}

const GArray *
ps_comparison_get_recordings (PsComparison *self)
{
  return self->recordings;
}

const PsCompareChoices *
ps_comparison_get_choices (PsComparison *self)
{
  return &self->choices;
}

PsDiff *
ps_comparison_get_diff (PsComparison *self)
{
  return self->diff;
}

static void
request_free (gpointer data)
{
  Request *request = data;

  ps_clear_later (&request->others, g_ptr_array_unref);
  ps_clear_later (&request->with_open, g_ptr_array_unref);
  g_free (request);
}

static gpointer
run_diff (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);

  /* The event is the one that the header bar shows, whatever the other recordings have. */
  ps_query_spec_set_event (spec, selection->event_key);
  return ps_diff_new (request->others, request->with_open, spec, &request->options, cancellable,
                      error);
}

static GPtrArray *
dup_profiles (PsComparison *self, gboolean with_open)
{
  GPtrArray *profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_profile_unref);

  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->with_open == with_open)
      g_ptr_array_add (profiles, ps_profile_ref (RECORDING (self, i)->profile));
  if (with_open || ps_comparison_is_of_sides (self))
    g_ptr_array_add (profiles, ps_profile_ref (ps_session_get_profile (self->session)));
  return profiles;
}

void
ps_comparison_update (PsComparison *self)
{
  static const PsJob job = { run_diff, apply_diff, request_free, (GDestroyNotify) ps_diff_unref };
  const PsCompareChoices *choices = &self->choices;
  PsSelection *selection = ps_session_get_selection (self->session);
  Request *request;

  if (selection == NULL || ps_comparison_find_loading (self) != NULL)
    return;

  request = g_new (Request, 1);
  *request = (Request){
    dup_profiles (self, FALSE),
    dup_profiles (self, TRUE),
    { choices->shares, choices->ignore_binaries, choices->noise / 100.0, choices->reverse },
  };

  if (request->others->len > 0)
    ps_worker_submit (self->worker, &job, selection, request);
  else
    {
      request_free (request);
      ps_comparison_drop_diff (self);
    }
}
