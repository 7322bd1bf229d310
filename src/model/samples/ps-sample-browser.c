#include "config.h"

#include "ps-sample-browser.h"

#include "ps-format.h"
#include "ps-properties.h"
#include "ps-sample-table-private.h"
#include "ps-timeline.h"
#include "ps-worker.h"

#include <glib/gi18n.h>
#include <math.h>

#define SLOW_MS 200

struct _PsSampleBrowser
{
  GObject parent_instance;

  PsSelection *selection;
  char *search;
  PsSampleKey key;
  gboolean descending;
  PsPayloadDecoder *decoder;
  PsPayloadCache *payloads;

  PsWorker *lister, *reader;
  guint slow_source;
  gboolean slow;

  PsSampleList *list;
  PsTable *table;
  char *error;
  guint32 row;     /* the sample to select, or else the next in time */
  gboolean to_top; /* the order has changed, so the next list starts at its first row */
  PsSample *sample;
};

/* The input of both kinds of work, and the result of listing. */
typedef struct
{
  PsSampleOrder order;
  char *search;
  guint32 row;

  PsSampleList *list;
  guint position; /* of `row` */
} Work;

G_DEFINE_FINAL_TYPE (PsSampleBrowser, ps_sample_browser, G_TYPE_OBJECT)

static guint moved_signal, payloads_read_signal;

static gboolean
has_payloads (PsSampleBrowser *self)
{
  return ps_selection_has_payloads (self->selection);
}

static Work *
new_work (PsSampleBrowser *self)
{
  Work *work = g_new0 (Work, 1);

  work->search = g_strdup (has_payloads (self) ? self->search : "");
  work->order = (PsSampleOrder){
    has_payloads (self) || self->key != PS_SAMPLE_KEY_PAYLOAD ? self->key : PS_SAMPLE_KEY_TIME,
    self->descending, work->search, ps_payload_decoder_ref (self->decoder)
  };
  work->row = self->row;
  return work;
}

static void
work_free (gpointer data)
{
  Work *work = data;

  ps_clear_later (&work->order.decoder, ps_payload_decoder_unref);
  ps_clear_later (&work->list, g_object_unref);
  g_free (work->search);
  g_free (work);
}

static gpointer
run_reading (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;
  PsSample *sample = ps_sample_new (work->row);

  ps_sample_read (sample, selection, work->order.decoder, cancellable);
  return sample;
}

static void
apply_reading (gpointer owner, gpointer sample, const GError *error)
{
  PsSampleBrowser *self = owner;

  g_clear_object (&self->sample);
  self->sample = sample;
  ps_notify_changes (self);
}

void
ps_sample_browser_select (PsSampleBrowser *self, guint position)
{
  static const PsJob job = { run_reading, apply_reading, work_free, g_object_unref };

  self->row = ps_sample_list_get_row (self->list, position);
  ps_worker_submit (self->reader, &job, ps_sample_list_get_selection (self->list), new_work (self));
}

static void
move_to (PsSampleBrowser *self, guint position)
{
  if (position == PS_NONE)
    {
      ps_worker_cancel (self->reader);
      apply_reading (self, NULL, NULL);
      return;
    }

  g_signal_emit (self, moved_signal, 0, position);
  ps_sample_browser_select (self, position);
}

static gpointer
run_listing (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *wanted = input;
  PsSampleList *list;
  Work *result;

  if ((list = ps_sample_list_new (selection, &wanted->order, cancellable, error)) == NULL)
    return NULL;

  result = g_new0 (Work, 1);
  result->list = list;
  result->row = wanted->row;
  result->position = ps_sample_list_find_row (list, wanted->row);
  return result;
}

static guint
count_rows (PsSampleBrowser *self)
{
  return self->table != NULL ? self->table->n_rows : 0;
}

static void
apply_listing (gpointer owner, gpointer result, const GError *error)
{
  PsSampleBrowser *self = owner;
  gboolean to_top = self->to_top;
  Work *work = result;

  ps_clear_later (&self->list, g_object_unref);
  g_clear_pointer (&self->table, ps_table_unref);
  g_free (self->error);
  self->error = error != NULL ? g_strdup (error->message) : NULL;
  if (work != NULL)
    {
      self->list = g_steal_pointer (&work->list);
      self->table = ps_sample_table_new (self->list, self->payloads);
    }
  if (!ps_worker_is_busy (self->lister))
    {
      self->to_top = self->slow = FALSE;
      g_clear_handle_id (&self->slow_source, g_source_remove);
    }
  ps_notify_changes (self);

  if (work == NULL || count_rows (self) == 0)
    move_to (self, PS_NONE);
  else if (to_top)
    move_to (self, 0);
  else
    move_to (self, work->row == self->row ? work->position
                                          : ps_sample_list_find_row (self->list, self->row));
  g_clear_pointer (&work, work_free);
}

static void
on_slow (gpointer data)
{
  PsSampleBrowser *self = data;

  self->slow_source = 0;
  self->slow = TRUE;
  ps_notify_changes (self);
}

static void
list_again (PsSampleBrowser *self)
{
  static const PsJob job = { run_listing, apply_listing, work_free, work_free };

  /* Reading payloads can take seconds, so it does not get to finish when it is out of date. */
  if (*self->search != '\0' || self->key == PS_SAMPLE_KEY_PAYLOAD)
    ps_worker_cancel (self->lister);
  ps_worker_submit (self->lister, &job, self->selection, new_work (self));
  if (self->slow_source == 0)
    self->slow_source = g_timeout_add_once (SLOW_MS, on_slow, self);
  ps_notify_changes (self);
}

static void
on_payloads_read (gpointer self)
{
  g_signal_emit (self, payloads_read_signal, 0);
}

static void
drop_decoder (PsSampleBrowser *self)
{
  ps_worker_cancel (self->lister);
  ps_worker_cancel (self->reader);
  g_clear_pointer (&self->payloads, ps_payload_cache_close);
  ps_clear_later (&self->decoder, ps_payload_decoder_unref);
}

static const char *
get_search (PsSampleBrowser *self)
{
  return self->search;
}

static void
set_search (PsSampleBrowser *self, const char *search)
{
  if (g_str_equal (search, self->search))
    return;

  g_free (self->search);
  self->search = g_strdup (search);
  if (has_payloads (self))
    list_again (self);
}

static gboolean
is_slow (PsSampleBrowser *self)
{
  return self->slow;
}

static PsTable *
get_table (PsSampleBrowser *self)
{
  return self->table;
}

static char *
dup_count (PsSampleBrowser *self)
{
  g_autofree char *number = ps_format_count (count_rows (self));

  if (self->table == NULL)
    return g_strdup ("");
  if (self->selection->samples != &self->selection->profile->samples)
    return g_strdup_printf (
        ngettext ("%s sample or wait", "%s samples and waits", count_rows (self)), number);
  return g_strdup_printf (ngettext ("%s sample", "%s samples", count_rows (self)), number);
}

static gboolean
is_empty (PsSampleBrowser *self)
{
  return self->error != NULL || (self->table != NULL && count_rows (self) == 0);
}

static const char *
get_problem (PsSampleBrowser *self)
{
  return self->error != NULL ? _ ("Could Not List the Samples") : _ ("No Matching Samples");
}

static const char *
get_advice (PsSampleBrowser *self)
{
  return self->error != NULL     ? self->error
         : *self->search != '\0' ? _ ("No payload among the selected samples has this text.")
                                 : _ ("Remove a filter, or undo the last change.");
}

static PsSample *
get_sample (PsSampleBrowser *self)
{
  return self->sample;
}

static void
ps_sample_browser_finalize (GObject *object)
{
  PsSampleBrowser *self = PS_SAMPLE_BROWSER (object);

  drop_decoder (self);
  ps_worker_free (self->lister);
  ps_worker_free (self->reader);
  g_clear_handle_id (&self->slow_source, g_source_remove);
  ps_clear_later (&self->selection, ps_selection_unref);
  ps_clear_later (&self->list, g_object_unref);
  g_clear_pointer (&self->table, ps_table_unref);
  g_clear_object (&self->sample);
  g_free (self->search);
  g_free (self->error);

  G_OBJECT_CLASS (ps_sample_browser_parent_class)->finalize (object);
}

static void
ps_sample_browser_class_init (PsSampleBrowserClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sample_browser_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "has-payloads", G_TYPE_BOOLEAN, has_payloads },
      { "search", G_TYPE_STRING, get_search, set_search }, { "slow", G_TYPE_BOOLEAN, is_slow },
      { "table", PS_TYPE_TABLE, get_table }, { "count", G_TYPE_STRING, dup_count, .dups = TRUE },
      { "empty", G_TYPE_BOOLEAN, is_empty }, { "problem", G_TYPE_STRING, get_problem },
      { "advice", G_TYPE_STRING, get_advice }, { "sample", PS_TYPE_SAMPLE, get_sample });

  moved_signal = g_signal_new ("moved", PS_TYPE_SAMPLE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  payloads_read_signal = g_signal_new ("payloads-read", PS_TYPE_SAMPLE_BROWSER, G_SIGNAL_RUN_LAST,
                                       0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_sample_browser_init (PsSampleBrowser *self)
{
  self->lister = ps_worker_new (self);
  self->reader = ps_worker_new (self);
  self->search = g_strdup ("");
}

PsSampleBrowser *
ps_sample_browser_new (PsSelection *selection, PsTypeLayout *type)
{
  PsSampleBrowser *self = g_object_new (PS_TYPE_SAMPLE_BROWSER, NULL);

  self->selection = ps_selection_ref (selection);
  ps_sample_browser_set_type (self, type);
  return self;
}

void
ps_sample_browser_set_selection (PsSampleBrowser *self, PsSelection *selection)
{
  const PsSamples *before = self->selection->samples;

  /* Rows of another table must not be shown, read or selected as these. */
  if (selection->samples != before)
    {
      guint32 same = self->row < before->n ? ps_timeline_match_row (selection->profile, before,
                                                                    self->row, selection->samples)
                                           : PS_NONE;

      self->row = same != PS_NONE || self->row >= before->n
                      ? same
                      : ps_samples_find_time (selection->samples, before->time[self->row]);
      ps_worker_cancel (self->lister);
      ps_worker_cancel (self->reader);
      ps_clear_later (&self->list, g_object_unref);
      g_clear_pointer (&self->table, ps_table_unref);
    }

  ps_release_later (self->selection, (GDestroyNotify) ps_selection_unref);
  self->selection = ps_selection_ref (selection);
  list_again (self);
}

void
ps_sample_browser_set_type (PsSampleBrowser *self, PsTypeLayout *type)
{
  drop_decoder (self);
  self->decoder = ps_payload_decoder_new (self->selection->profile, type);
  self->payloads = ps_payload_cache_new (self->decoder, on_payloads_read, self);
  list_again (self);
}

void
ps_sample_browser_sort (PsSampleBrowser *self, PsSampleKey key, gboolean descending)
{
  self->key = key;
  self->descending = descending;
  self->to_top = TRUE;
  list_again (self);
}

guint32
ps_sample_browser_get_function (PsSampleBrowser *self, guint position)
{
  return ps_sample_list_get_function (self->list, position);
}

void
ps_sample_browser_share (PsSampleBrowser *self, PsTimeFocus *focus)
{
  if (self->row < self->selection->samples->n)
    ps_time_focus_select (focus, self->selection->samples, self->row);
}

void
ps_sample_browser_follow (PsSampleBrowser *self, PsTimeFocus *focus)
{
  guint32 row = ps_time_focus_find_selected (focus, self->selection->samples);

  if (row == PS_NONE || row == self->row || !ps_selection_keeps (self->selection, row))
    return;

  self->row = row;
  self->to_top = FALSE;
  if (self->list != NULL)
    move_to (self, ps_sample_list_find_row (self->list, row));
}

gboolean
ps_sample_browser_go_to_time (PsSampleBrowser *self, const char *text)
{
  const PsProfile *profile = self->selection->profile;
  guint64 origin = ps_timeline_find_origin (profile);
  g_autofree char *number = g_strstrip (g_strdelimit (g_strdup (text), ",", '.'));
  const char *digits = number + (*number == '+');
  char *end = (char *) digits;
  guint64 seconds = g_ascii_isdigit (*digits) ? g_ascii_strtoull (digits, &end, 10) : 0;
  double fraction = *end == '.' ? g_ascii_strtod (end, &end) : 0;
  guint64 time = seconds * 1000000000 + (guint64) llround (MIN (fraction, 1) * 1e9);

  if (end == digits || *end != '\0' || seconds > G_MAXUINT32)
    return FALSE;

  /* What is too late for the list's clock is a stamp of the recording's, as perf prints them. */
  if (digits != number || time < origin || time + origin <= profile->totals.last_time)
    time += origin;

  self->row = ps_samples_find_time (self->selection->samples, time);
  self->to_top = FALSE;
  if (self->list != NULL)
    move_to (self, ps_sample_list_find_row (self->list, self->row));
  return TRUE;
}
