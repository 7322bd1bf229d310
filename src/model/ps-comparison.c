#include "ps-comparison.h"

#include "ps-loader.h"
#include "ps-worker.h"

struct _PsComparison
{
  GObject parent_instance;

  PsSession *session;
  PsSymbolOptions options;
  GArray *recordings;
  PsWorker *loader;
  guint last_id, loading_id; /* the second is zero while the loader rests */
};

typedef struct
{
  char *path;
  PsSymbolOptions options;
} Load;

G_DEFINE_FINAL_TYPE (PsComparison, ps_comparison, G_TYPE_OBJECT)

enum
{
  CHANGED,
  FAILED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

#define RECORDING(self, index) (&g_array_index ((self)->recordings, PsCompared, index))

static void
compared_clear (gpointer data)
{
  PsCompared *compared = data;

  g_free (compared->path);
  ps_clear_later (&compared->profile, ps_profile_unref);
}

static void
load_free (gpointer data)
{
  Load *load = data;

  g_free (load->path);
  ps_symbol_options_clear (&load->options);
  g_free (load);
}

static guint
find (PsComparison *self, guint id)
{
  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->id == id)
      return i;
  return PS_NONE;
}

static gpointer
run_load (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Load *load = input;

  return ps_profile_load (load->path, &load->options, PS_DETAIL_LINES, &(PsProgress){ cancellable },
                          error);
}

static void apply_load (gpointer owner, gpointer result, const GError *error);

static void
go_on (PsComparison *self)
{
  static const PsJob job = { run_load, apply_load, load_free, (GDestroyNotify) ps_profile_unref };
  const PsCompared *next = ps_comparison_get_loading (self);
  guint id = next != NULL ? next->id : 0;

  if (id != self->loading_id)
    ps_worker_cancel (self->loader);

  if (id != self->loading_id && next != NULL)
    {
      Load *load = g_new0 (Load, 1);

      load->path = g_strdup (next->path);
      ps_symbol_options_copy (&load->options, &self->options);
      ps_worker_submit (self->loader, &job, NULL, load);
    }

  self->loading_id = id;
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
apply_load (gpointer owner, gpointer result, const GError *error)
{
  PsComparison *self = owner;
  guint index = find (self, self->loading_id);

  if (result != NULL)
    RECORDING (self, index)->profile = result;
  else
    g_array_remove_index (self->recordings, index);

  go_on (self);
  if (result == NULL)
    g_signal_emit (self, signals[FAILED], 0, error->message);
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

static void
follow_options (PsComparison *self)
{
  const PsSymbolOptions *options = ps_session_get_symbol_options (self->session);

  if (find_the_same_names (&self->options, options))
    return;

  ps_symbol_options_clear (&self->options);
  ps_symbol_options_copy (&self->options, options);
  for (guint i = 0; i < self->recordings->len; i++)
    ps_clear_later (&RECORDING (self, i)->profile, ps_profile_unref);
  self->loading_id = 0;
  go_on (self);
}

static void
ps_comparison_finalize (GObject *object)
{
  PsComparison *self = PS_COMPARISON (object);

  ps_worker_free (self->loader);
  g_array_unref (self->recordings);
  ps_symbol_options_clear (&self->options);
  g_object_unref (self->session);

  G_OBJECT_CLASS (ps_comparison_parent_class)->finalize (object);
}

static void
ps_comparison_class_init (PsComparisonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_comparison_finalize;

  signals[CHANGED] = g_signal_new ("changed", PS_TYPE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[FAILED] = g_signal_new ("failed", PS_TYPE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ps_comparison_init (PsComparison *self)
{
  self->recordings = g_array_new (FALSE, FALSE, sizeof (PsCompared));
  g_array_set_clear_func (self->recordings, compared_clear);
  self->loader = ps_worker_new (self);
}

PsComparison *
ps_comparison_new (PsSession *session)
{
  PsComparison *self = g_object_new (PS_TYPE_COMPARISON, NULL);

  self->session = g_object_ref (session);
  ps_symbol_options_copy (&self->options, ps_session_get_symbol_options (session));
  g_signal_connect_object (session, "state-changed", G_CALLBACK (follow_options), self,
                           G_CONNECT_SWAPPED);
  return self;
}

void
ps_comparison_add (PsComparison *self, const char *path, gboolean with_open)
{
  PsCompared compared = { ++self->last_id, g_strdup (path), with_open };

  g_array_append_val (self->recordings, compared);
  go_on (self);
}

void
ps_comparison_remove (PsComparison *self, guint id)
{
  guint index = find (self, id);

  if (index == PS_NONE)
    return;

  g_array_remove_index (self->recordings, index);
  go_on (self);
}

void
ps_comparison_clear (PsComparison *self)
{
  g_array_set_size (self->recordings, 0);
  go_on (self);
}

const GArray *
ps_comparison_get_recordings (PsComparison *self)
{
  return self->recordings;
}

const PsCompared *
ps_comparison_get_loading (PsComparison *self)
{
  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->profile == NULL)
      return RECORDING (self, i);
  return NULL;
}

GPtrArray *
ps_comparison_dup_profiles (PsComparison *self, gboolean with_open)
{
  GPtrArray *profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_profile_unref);
  PsProfile *open = ps_session_get_profile (self->session);

  for (guint i = 0; i < self->recordings->len; i++)
    if (RECORDING (self, i)->with_open == with_open && RECORDING (self, i)->profile != NULL)
      g_ptr_array_add (profiles, ps_profile_ref (RECORDING (self, i)->profile));

  if (with_open && open != NULL)
    g_ptr_array_add (profiles, ps_profile_ref (open));
  return profiles;
}
