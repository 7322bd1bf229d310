#include "ps-span-choices.h"

#include "ps-sort.h"
#include "ps-span-kinds.h"

static int
compare_kinds (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsEvent *events = data;

  return PS_COMPARE (events[((const PsSpanKind *) b)->begin].total.samples,
                     events[((const PsSpanKind *) a)->begin].total.samples);
}

PsSpanChoices *
ps_span_choices_new (const PsProfile *profile)
{
  PsSpanChoices *self = g_new (PsSpanChoices, 1);
  g_autoptr (GArray) kinds = ps_span_kinds_list (profile);
  g_autoptr (GStrvBuilder) marks = g_strv_builder_new ();

  self->profile = profile;
  self->kinds = g_ptr_array_new_with_free_func (g_free);
  ps_sort (kinds->data, kinds->len, sizeof (PsSpanKind), compare_kinds, profile->events);
  for (guint i = 0; i < kinds->len; i++)
    g_ptr_array_add (self->kinds,
                     ps_span_kind_dup_name (profile, g_array_index (kinds, PsSpanKind, i)));

  self->events = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0 && ps_event_marks_spans (&profile->events[i]))
      {
        g_array_append_val (self->events, i);
        g_strv_builder_add (marks, profile->events[i].name);
      }

  self->marks = g_strv_builder_end (marks);
  return self;
}

void
ps_span_choices_free (PsSpanChoices *self)
{
  g_ptr_array_unref (self->kinds);
  g_strfreev (self->marks);
  g_array_unref (self->events);
  g_free (self);
}

char *
ps_span_choices_dup_kind (const PsSpanChoices *self, guint begin, guint end)
{
  if (MAX (begin, end) >= self->events->len)
    return NULL;
  return ps_span_kind_dup_name (self->profile,
                                (PsSpanKind){ g_array_index (self->events, guint32, begin),
                                              g_array_index (self->events, guint32, end) });
}

void
ps_span_choices_find_marks (const PsSpanChoices *self, const char *kind, guint *begin, guint *end)
{
  PsSpanKind found;

  if (!ps_span_kind_find (self->profile, kind, &found, NULL))
    return;

  for (guint i = 0; i < self->events->len; i++)
    {
      *begin = g_array_index (self->events, guint32, i) == found.begin ? i : *begin;
      *end = g_array_index (self->events, guint32, i) == found.end ? i : *end;
    }
}
