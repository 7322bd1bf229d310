#include "ps-query-spec.h"

static void
filter_clear (gpointer data)
{
  g_free (((PsFilter *) data)->text);
}

static void
transform_clear (gpointer data)
{
  g_free (((PsTransform *) data)->target);
}

PsQuerySpec *
ps_query_spec_new (void)
{
  PsQuerySpec *self = g_new0 (PsQuerySpec, 1);

  self->filters = g_array_new (FALSE, FALSE, sizeof (PsFilter));
  self->transforms = g_array_new (FALSE, FALSE, sizeof (PsTransform));
  g_array_set_clear_func (self->filters, filter_clear);
  g_array_set_clear_func (self->transforms, transform_clear);
  self->time_ranges = g_array_new (FALSE, FALSE, sizeof (PsTimeRange));
  self->time_end = G_MAXUINT64;
  self->inlines = TRUE;
  return self;
}

PsQuerySpec *
ps_query_spec_copy (const PsQuerySpec *self)
{
  PsQuerySpec *copy = ps_query_spec_new ();
  GArray *filters = copy->filters, *transforms = copy->transforms, *ranges = copy->time_ranges;

  *copy = *self;
  copy->event = g_strdup (self->event);
  copy->spans = ps_span_query_copy (&self->spans);
  copy->filters = filters;
  copy->transforms = transforms;
  copy->time_ranges = g_array_append_vals (ranges, self->time_ranges->data, self->time_ranges->len);

  for (guint i = 0; i < self->filters->len; i++)
    {
      PsFilter filter = g_array_index (self->filters, PsFilter, i);

      filter.text = g_strdup (filter.text);
      g_array_append_val (filters, filter);
    }

  for (guint i = 0; i < self->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (self->transforms, PsTransform, i);

      ps_query_spec_add_transform (copy, transform->kind, transform->target);
    }

  return copy;
}

void
ps_query_spec_free (PsQuerySpec *self)
{
  g_free (self->event);
  ps_span_query_clear (&self->spans);
  g_array_unref (self->filters);
  g_array_unref (self->transforms);
  g_array_unref (self->time_ranges);
  g_free (self);
}

gboolean
ps_query_spec_equal (const PsQuerySpec *a, const PsQuerySpec *b)
{
  if (g_strcmp0 (a->event, b->event) != 0 || a->time_start != b->time_start ||
      a->time_end != b->time_end || !a->inlines != !b->inlines || !a->my_code != !b->my_code ||
      !a->relative != !b->relative || !a->by_weight != !b->by_weight ||
      !a->elapsed != !b->elapsed || !a->idle != !b->idle || a->path_of != b->path_of ||
      !ps_span_query_equal (&a->spans, &b->spans) || a->filters->len != b->filters->len ||
      a->transforms->len != b->transforms->len || a->max_stack != b->max_stack ||
      !a->hide_unresolved != !b->hide_unresolved || !a->time_shares != !b->time_shares ||
      a->time_ranges->len != b->time_ranges->len ||
      (a->time_ranges->len > 0 && memcmp (a->time_ranges->data, b->time_ranges->data,
                                          a->time_ranges->len * sizeof (PsTimeRange)) != 0))
    return FALSE;

  for (guint i = 0; i < a->filters->len; i++)
    {
      const PsFilter *one = &g_array_index (a->filters, PsFilter, i);
      const PsFilter *other = &g_array_index (b->filters, PsFilter, i);

      if (one->kind != other->kind || g_strcmp0 (one->text, other->text) != 0 ||
          !one->regex != !other->regex || one->number != other->number)
        return FALSE;
    }

  for (guint i = 0; i < a->transforms->len; i++)
    {
      const PsTransform *one = &g_array_index (a->transforms, PsTransform, i);
      const PsTransform *other = &g_array_index (b->transforms, PsTransform, i);

      if (one->kind != other->kind || g_strcmp0 (one->target, other->target) != 0)
        return FALSE;
    }

  return TRUE;
}

/* An open end stays open. */
static void
shift (guint64 *time, guint64 from, guint64 to)
{
  if (*time == 0 || *time == G_MAXUINT64)
    return;
  if (to >= from)
    *time += MIN (to - from, G_MAXUINT64 - *time);
  else
    *time -= MIN (from - to, *time);
}

void
ps_query_spec_shift_time (PsQuerySpec *self, guint64 from, guint64 to)
{
  shift (&self->time_start, from, to);
  shift (&self->time_end, from, to);

  for (guint i = 0; !self->time_shares && i < self->time_ranges->len; i++)
    {
      shift (&g_array_index (self->time_ranges, PsTimeRange, i).start, from, to);
      shift (&g_array_index (self->time_ranges, PsTimeRange, i).end, from, to);
    }
}

void
ps_query_spec_set_event (PsQuerySpec *self, const char *event)
{
  char *copy = g_strdup (event);

  g_free (self->event);
  self->event = copy;
}

void
ps_query_spec_add_text (PsQuerySpec *self, PsFilterKind kind, const char *text, gboolean regex)
{
  PsFilter filter = { kind, g_strdup (text), regex };

  g_array_append_val (self->filters, filter);
}

void
ps_query_spec_add_number (PsQuerySpec *self, PsFilterKind kind, gint32 number)
{
  PsFilter filter = { kind, .number = number };

  g_array_append_val (self->filters, filter);
}

void
ps_query_spec_remove_filters (PsQuerySpec *self, PsFilterKind kind)
{
  for (guint i = self->filters->len; i > 0; i--)
    if (g_array_index (self->filters, PsFilter, i - 1).kind == kind)
      g_array_remove_index (self->filters, i - 1);
}

void
ps_query_spec_add_transform (PsQuerySpec *self, PsTransformKind kind, const char *target)
{
  PsTransform transform = { kind, g_strdup (target) };

  g_array_append_val (self->transforms, transform);
}
