#include "ps-query.h"

#include "ps-properties.h"

#define MAX_HISTORY 200

struct _PsQuery
{
  GObject parent_instance;

  GPtrArray *history; /* PsQuerySpec, oldest first; never empty */
  guint position;
  char *gesture;
};

G_DEFINE_FINAL_TYPE (PsQuery, ps_query, G_TYPE_OBJECT)

static guint changed_signal;

/* The index of the transform of @kind that is for all functions, or G_MAXUINT. */
static guint
find_transform (const PsQuerySpec *spec, PsTransformKind kind)
{
  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      if (transform->kind == kind && transform->target == NULL)
        return i;
    }
  return G_MAXUINT;
}

static void
switch_transform (PsQuerySpec *spec, PsTransformKind kind, gboolean on)
{
  guint index = find_transform (spec, kind);

  if (on && index == G_MAXUINT)
    ps_query_spec_add_transform (spec, kind, NULL);
  else if (!on && index != G_MAXUINT)
    g_array_remove_index (spec->transforms, index);
}

/* Defines get_NAME() and set_NAME(), where @read and @write speak of `spec` and `value`. */
#define ACCESSORS(name, type, read, write)                                                         \
  static type get_##name (PsQuery *self)                                                           \
  {                                                                                                \
    const PsQuerySpec *spec = ps_query_get_spec (self);                                            \
    return read;                                                                                   \
  }                                                                                                \
  static void set_##name (PsQuery *self, type value)                                               \
  {                                                                                                \
    g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));                  \
    write;                                                                                         \
    ps_query_set_spec (self, spec, NULL);                                                          \
  }
#define SWITCH(name) ACCESSORS (name, gboolean, spec->name, spec->name = value)
#define TRANSFORM(name, kind)                                                                      \
  ACCESSORS (name, gboolean, find_transform (spec, kind) != G_MAXUINT,                             \
             switch_transform (spec, kind, value))

SWITCH (inlines)
SWITCH (my_code)
ACCESSORS (by_weight, gboolean, spec->by_weight, (spec->by_weight = value, spec->elapsed &= !value))
ACCESSORS (elapsed, gboolean, spec->elapsed, (spec->elapsed = value, spec->by_weight &= !value))
SWITCH (idle)
SWITCH (relative)
TRANSFORM (templates, PS_TRANSFORM_MERGE_TEMPLATES)
TRANSFORM (recursion, PS_TRANSFORM_COLLAPSE_RECURSION)
/* Another event may have no weights, and no share in elapsed time. */
ACCESSORS (event,
           const char *,
           spec->event,
           (ps_query_spec_set_event (spec, value),
            spec->by_weight = spec->elapsed = FALSE,
            spec->path_of = 0))

static void
ps_query_finalize (GObject *object)
{
  PsQuery *self = PS_QUERY (object);

  g_ptr_array_unref (self->history);
  g_free (self->gesture);

  G_OBJECT_CLASS (ps_query_parent_class)->finalize (object);
}

static void
ps_query_class_init (PsQueryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_query_finalize;

  PS_INSTALL_PROPERTIES (klass, { "event", G_TYPE_STRING, get_event, set_event },
                         { "inlines", G_TYPE_BOOLEAN, get_inlines, set_inlines },
                         { "my-code", G_TYPE_BOOLEAN, get_my_code, set_my_code },
                         { "by-weight", G_TYPE_BOOLEAN, get_by_weight, set_by_weight },
                         { "elapsed", G_TYPE_BOOLEAN, get_elapsed, set_elapsed },
                         { "idle", G_TYPE_BOOLEAN, get_idle, set_idle },
                         { "relative", G_TYPE_BOOLEAN, get_relative, set_relative },
                         { "merge-templates", G_TYPE_BOOLEAN, get_templates, set_templates },
                         { "collapse-all-recursion", G_TYPE_BOOLEAN, get_recursion, set_recursion },
                         { "can-undo", G_TYPE_BOOLEAN, ps_query_can_undo },
                         { "can-redo", G_TYPE_BOOLEAN, ps_query_can_redo });

  changed_signal = g_signal_new ("changed", PS_TYPE_QUERY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
ps_query_init (PsQuery *self)
{
  self->history = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_query_spec_free);
  g_ptr_array_add (self->history, ps_query_spec_new ());
}

PsQuery *
ps_query_new (void)
{
  return g_object_new (PS_TYPE_QUERY, NULL);
}

const PsQuerySpec *
ps_query_get_spec (PsQuery *self)
{
  return g_ptr_array_index (self->history, self->position);
}

void
ps_query_set_spec (PsQuery *self, const PsQuerySpec *spec, const char *gesture)
{
  gboolean continues = gesture != NULL && g_strcmp0 (gesture, self->gesture) == 0;
  PsQuerySpec *copy;

  if (ps_query_spec_equal (spec, ps_query_get_spec (self)))
    return;

  copy = ps_query_spec_copy (spec);
  g_ptr_array_set_size (self->history, continues ? self->position : self->position + 1);
  ps_query_end_gesture (self);

  if (continues && ps_query_spec_equal (copy, self->history->pdata[self->history->len - 1]))
    {
      /* The gesture is back where it began, so there is nothing to undo. */
      ps_query_spec_free (copy);
    }
  else
    {
      g_ptr_array_add (self->history, copy);
      self->gesture = g_strdup (gesture);
    }

  if (self->history->len > MAX_HISTORY)
    g_ptr_array_remove_index (self->history, 0);
  self->position = self->history->len - 1;
  g_signal_emit (self, changed_signal, 0);
  ps_notify_changes (self);
}

void
ps_query_end_gesture (PsQuery *self)
{
  g_clear_pointer (&self->gesture, g_free);
}

void
ps_query_set_time_range (PsQuery *self, guint64 start, guint64 end, const char *gesture)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));

  spec->time_start = MIN (start, end);
  spec->time_end = MAX (start, end);
  ps_query_set_spec (self, spec, gesture);
}

void
ps_query_set_numbers (PsQuery *self, PsFilterKind kind, const gint32 *numbers, guint n)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));

  ps_query_spec_remove_filters (spec, kind);
  for (guint i = 0; i < n; i++)
    ps_query_spec_add_number (spec, kind, numbers[i]);
  ps_query_set_spec (self, spec, NULL);
}

void
ps_query_add_filter (PsQuery *self, PsFilterKind kind, const char *text, gboolean regex)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));

  for (guint i = 0; i < spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      if (filter->kind == kind && filter->regex == regex && g_strcmp0 (filter->text, text) == 0)
        return;
    }

  ps_query_spec_add_text (spec, kind, text, regex);
  ps_query_set_spec (self, spec, NULL);
}

void
ps_query_add_transform (PsQuery *self, PsTransformKind kind, const char *target)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));
  guint n = spec->transforms->len;

  if (n > 0)
    {
      const PsTransform *last = &g_array_index (spec->transforms, PsTransform, n - 1);

      if (last->kind == kind && g_strcmp0 (last->target, target) == 0)
        return;
    }

  ps_query_spec_add_transform (spec, kind, target);
  ps_query_set_spec (self, spec, NULL);
}

void
ps_query_clear (PsQuery *self)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self));

  g_array_set_size (spec->filters, 0);
  g_array_set_size (spec->transforms, 0);
  spec->time_start = 0;
  spec->time_end = G_MAXUINT64;
  ps_span_query_clear (&spec->spans);
  ps_query_set_spec (self, spec, NULL);
}

gboolean
ps_query_can_undo (PsQuery *self)
{
  return self->position > 0;
}

gboolean
ps_query_can_redo (PsQuery *self)
{
  return self->position + 1 < self->history->len;
}

static void
go_to (PsQuery *self, guint position)
{
  ps_query_end_gesture (self);
  self->position = position;
  g_signal_emit (self, changed_signal, 0);
  ps_notify_changes (self);
}

void
ps_query_undo (PsQuery *self)
{
  if (ps_query_can_undo (self))
    go_to (self, self->position - 1);
}

void
ps_query_redo (PsQuery *self)
{
  if (ps_query_can_redo (self))
    go_to (self, self->position + 1);
}

void
ps_query_forget_history (PsQuery *self)
{
  g_ptr_array_set_size (self->history, self->position + 1);
  g_ptr_array_remove_range (self->history, 0, self->position);
  go_to (self, 0);
}
