#include "ps-span-list.h"

#include "ps-format.h"
#include "ps-properties.h"
#include "ps-span-output.h"
#include "ps-span-rows.h"

/* A column view has room for fewer rows than there can be system calls. */
#define MOST_ROWS 1000000

struct _PsSpanList
{
  GObject parent_instance;

  const PsProfile *profile; /* kept alive by `table` */
  PsSpans *spans;
  PsSpanStats stats;
  PsSpanHistogram histogram;
  PsTable *table;
  char *caveat;
};

G_DEFINE_FINAL_TYPE (PsSpanList, ps_span_list, G_TYPE_OBJECT)

static PsTable *
get_table (PsSpanList *self)
{
  return self->table;
}

static gboolean
has_spans (PsSpanList *self)
{
  return self->spans->n > 0;
}

static const char *
get_caveat (PsSpanList *self)
{
  return self->caveat;
}

static gboolean
has_caveat (PsSpanList *self)
{
  return self->caveat != NULL;
}

static char *
dup_count (PsSpanList *self)
{
  return ps_format_count (self->stats.count);
}

static char *
format_length (PsSpanList *self, guint64 nanoseconds)
{
  return self->stats.count > 0 ? ps_format_duration (nanoseconds) : g_strdup ("–");
}

static char *
dup_p50 (PsSpanList *self)
{
  return format_length (self, self->stats.p50);
}

static char *
dup_p90 (PsSpanList *self)
{
  return format_length (self, self->stats.p90);
}

static char *
dup_p99 (PsSpanList *self)
{
  return format_length (self, self->stats.p99);
}

static char *
dup_longest (PsSpanList *self)
{
  return format_length (self, self->stats.max);
}

static void
ps_span_list_finalize (GObject *object)
{
  PsSpanList *self = PS_SPAN_LIST (object);

  ps_table_unref (self->table);
  ps_spans_unref (self->spans);
  g_free (self->caveat);

  G_OBJECT_CLASS (ps_span_list_parent_class)->finalize (object);
}

static void
ps_span_list_class_init (PsSpanListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_span_list_finalize;
  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-spans", G_TYPE_BOOLEAN, has_spans },
      { "caveat", G_TYPE_STRING, get_caveat }, { "has-caveat", G_TYPE_BOOLEAN, has_caveat },
      { "count", G_TYPE_STRING, dup_count, .dups = TRUE },
      { "p50", G_TYPE_STRING, dup_p50, .dups = TRUE },
      { "p90", G_TYPE_STRING, dup_p90, .dups = TRUE },
      { "p99", G_TYPE_STRING, dup_p99, .dups = TRUE },
      { "longest", G_TYPE_STRING, dup_longest, .dups = TRUE });
}

static void
ps_span_list_init (PsSpanList *self)
{
}

PsSpanList *
ps_span_list_new (PsSelection *selection, const char *events, GError **error)
{
  PsSpanScope scope = { selection->profile, selection->thread_kept, selection->times };
  PsSpans *spans = selection->spans != NULL
                       ? ps_spans_ref (selection->spans)
                       : ps_spans_select (&scope, &(PsSpanQuery){ (char *) events }, error);
  PsSpanList *self;

  if (spans == NULL)
    return NULL;

  self = g_object_new (PS_TYPE_SPAN_LIST, NULL);
  self->profile = selection->profile;
  self->spans = spans;
  self->stats = ps_spans_get_stats (spans);
  ps_spans_get_histogram (spans, &self->histogram);
  self->table = ps_span_table_new (selection->profile, spans, MOST_ROWS,
                                   selection->profile->totals.first_time);
  self->caveat = ps_spans_dup_caveat (spans);
  return self;
}

const PsSpanHistogram *
ps_span_list_get_histogram (PsSpanList *self)
{
  return &self->histogram;
}

void
ps_span_list_narrow (PsSpanList *self, guint row, PsQuerySpec *spec)
{
  const PsSpan *span = ps_span_table_get_span (self->spans, row);

  spec->time_start = span->start;
  spec->time_end = span->end;
  ps_query_spec_remove_filters (spec, PS_FILTER_TID);
  ps_query_spec_add_number (spec, PS_FILTER_TID, self->profile->threads[span->thread].tid);
  if (spec->event == NULL && !spec->by_weight && !spec->elapsed &&
      (self->profile->has & PS_HAS_WAITS))
    ps_query_spec_set_event (spec, PS_EVENT_WALL_CLOCK);
}

gboolean
ps_span_list_has_rows (PsSpanList *self)
{
  return self->table->n_rows > 0;
}
