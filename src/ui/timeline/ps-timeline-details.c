#include "config.h"

#include "ps-timeline-details.h"

#include "ps-feature.h"
#include "ps-time-focus.h"
#include "ps-timeline-item-text.h"

struct _PsTimelineDetails
{
  PsBreakpoint parent_instance;

  GtkLabel *summary, *end;
  GtkWidget *waker_button;

  PsSession *session;
  PsTimeline *timeline;
  PsSelection *selection;
  PsWorker *worker;
};

G_DEFINE_FINAL_TYPE (PsTimelineDetails, ps_timeline_details, PS_TYPE_BREAKPOINT)

typedef struct
{
  PsTimeline *timeline;
  PsTimelineItem item;
} Request;

static void
request_free (gpointer data)
{
  ps_clear_later (&((Request *) data)->timeline, ps_timeline_unref);
  g_free (data);
}

static gpointer
run_summary (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  char **lines = g_new0 (char *, 3);

  lines[0] = ps_timeline_summarize_item (request->timeline, selection, request->item);
  lines[1] = ps_timeline_summarize_end (request->timeline, request->item);
  return lines;
}

static void
apply_summary (gpointer owner, gpointer result, const GError *error)
{
  PsTimelineDetails *self = owner;
  g_auto (GStrv) lines = result;

  gtk_label_set_markup (self->summary, lines[0]);
  gtk_label_set_markup (self->end, lines[1] != NULL ? lines[1] : "");
  /* A narrow window cuts the lines short. */
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), gtk_label_get_text (self->summary));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->end), gtk_label_get_text (self->end));
  gtk_widget_set_visible (GTK_WIDGET (self->end), lines[1] != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
update (PsTimelineDetails *self)
{
  static const PsJob job = { run_summary, apply_summary, request_free,
                             (GDestroyNotify) g_strfreev };
  Request request = { NULL };

  if (self->timeline != NULL)
    request.item.samples =
        ps_time_focus_get_selected (ps_time_focus_get (self->session), &request.item.row);

  if (request.item.samples == NULL)
    {
      ps_worker_cancel (self->worker);
      gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
      return;
    }

  gtk_widget_set_visible (self->waker_button,
                          ps_timeline_find_waker_track (self->timeline, request.item) != PS_NONE);
  request.timeline = ps_timeline_ref (self->timeline);
  ps_worker_submit (self->worker, &job, self->selection, g_memdup2 (&request, sizeof request));
}

static gboolean
on_link (PsTimelineDetails *self, const char *uri)
{
  ps_session_select_function (self->session, g_ascii_strtoull (uri, NULL, 10));
  gtk_widget_activate_action (GTK_WIDGET (self), "win.go-to", "s", "source");
  return TRUE;
}

void
ps_timeline_details_set_session (PsTimelineDetails *self, PsSession *session)
{
  self->session = g_object_ref (session);
  g_signal_connect_object (ps_time_focus_get (session), "selected", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
}

static void
clear_data (PsTimelineDetails *self)
{
  ps_clear_later (&self->timeline, ps_timeline_unref);
  ps_clear_later (&self->selection, ps_selection_unref);
}

void
ps_timeline_details_set_data (PsTimelineDetails *self, PsTimeline *timeline, PsSelection *selection)
{
  clear_data (self);
  if (timeline != NULL)
    {
      self->timeline = ps_timeline_ref (timeline);
      self->selection = ps_selection_ref (selection);
    }
  update (self);
}

/* In GTK 4.8 a label with links looks at the widget that it has taken the focus from. If that had
 * left the window, it is freed by then. */
static gboolean
ps_timeline_details_focus (GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *before = gtk_root_get_focus (gtk_widget_get_root (widget));

  return before != NULL && gtk_widget_get_root (before) != NULL &&
         GTK_WIDGET_CLASS (ps_timeline_details_parent_class)->focus (widget, direction);
}

static void
ps_timeline_details_dispose (GObject *object)
{
  PsTimelineDetails *self = PS_TIMELINE_DETAILS (object);

  g_clear_pointer (&self->worker, ps_worker_free);
  clear_data (self);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (ps_timeline_details_parent_class)->dispose (object);
}

static void
ps_timeline_details_class_init (PsTimelineDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_timeline_details_dispose;
  widget_class->focus = ps_timeline_details_focus;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/timeline/ps-timeline-details.ui");
  gtk_widget_class_bind_template_child (widget_class, PsTimelineDetails, summary);
  gtk_widget_class_bind_template_child (widget_class, PsTimelineDetails, end);
  gtk_widget_class_bind_template_child (widget_class, PsTimelineDetails, waker_button);
  gtk_widget_class_bind_template_callback (widget_class, on_link);
}

static void
ps_timeline_details_init (PsTimelineDetails *self)
{
  self->worker = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}
