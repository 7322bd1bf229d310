#include "config.h"

#include "ps-record-dialog.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-compat.h"
#include "ps-record-form.h"
#include "ps-record-notice.h"
#include "ps-text.h"

#define WIDTH 680
#define HEIGHT 560
#define TICK_MS 200
/* How long a program may take to end, once nobody is there to kill it. */
#define GRACE_SECONDS 5

/* Data on a PsWindow. */
#define DIALOG_KEY "record-dialog"
#define RECORDER_KEY "recorder"

struct _PsRecordDialog
{
  AdwBin parent_instance;

  AdwHeaderBar *header;
  GtkWidget *cancel, *back, *start, *copy, *stop, *open, *help, *clock, *output_box;
  GtkStack *titles, *pages;
  AdwWindowTitle *title;
  GtkToggleButton *attach;
  AdwBin *host_notice, *run_notice, *footer;
  PsRecordForm *form;
  GtkLabel *elapsed, *size;
  GtkTextView *output;

  PsRecordHost host;
  PsRecorder *recorder; /* NULL while the form is shown */
  guint tick;
  gboolean has_new_output;
  gboolean follows; /* the user has not scrolled back in the output */
  double top;       /* of what is shown of it */
};

G_DEFINE_FINAL_TYPE (PsRecordDialog, ps_record_dialog, ADW_TYPE_BIN)

static gboolean
is_recording (PsRecordDialog *self)
{
  return self->recorder != NULL && ps_recorder_get_state (self->recorder) != PS_RECORDER_DONE;
}

static PsRecordPlan *
make_plan (PsRecordDialog *self, GError **error)
{
  PsRecordOptions options = ps_record_form_get_options (self->form);

  return ps_record_plan_new (&options, &self->host, error);
}

static void
show_command (PsRecordDialog *self, const PsRecordPlan *plan)
{
  g_autofree char *command = ps_record_plan_spell (plan, FALSE);

  adw_bin_set_child (self->footer, ps_command_line_new (command, _ ("Copy perf Command")));
}

static void
update_command (PsRecordDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PsRecordPlan) plan = NULL;

  if (self->recorder != NULL)
    return;

  plan = make_plan (self, &error);
  if (plan != NULL)
    show_command (self, plan);
  else
    adw_bin_set_child (self->footer,
                       g_object_new (GTK_TYPE_LABEL, "label", error->message, "xalign", 0.0, "wrap",
                                     TRUE, "height-request", 34, "css-classes",
                                     (const char *[]){ "dim-label", NULL }, NULL));

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "record.start",
                                 plan != NULL && !self->host.sandboxed);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "record.copy", plan != NULL);
}

static void
show_problem (AdwBin *place, const PsRecordProblem *problem)
{
  adw_bin_set_child (place, problem != NULL ? ps_record_notice_new (problem) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (place), problem != NULL);
}

static void
update_buttons (PsRecordDialog *self)
{
  gboolean in_form = self->recorder == NULL;
  gboolean done = !in_form && !is_recording (self);

  gtk_stack_set_visible_child_name (self->titles, in_form ? "form" : "run");
  gtk_stack_set_visible_child_name (self->pages, in_form ? "form" : "run");
  adw_header_bar_set_show_end_title_buttons (self->header, done);
  gtk_widget_set_visible (self->cancel, in_form);
  gtk_widget_set_visible (self->help, !is_recording (self));
  gtk_widget_set_visible (self->start, in_form && !self->host.sandboxed);
  gtk_widget_set_visible (self->copy, in_form && self->host.sandboxed);
  gtk_widget_set_visible (self->stop, is_recording (self));
  gtk_widget_set_visible (self->back, done);
  gtk_widget_set_visible (self->open, done && ps_recorder_has_recording (self->recorder));
}

/* The user may have installed perf, or been given permission, since the last look. */
static void
look_at_host (PsRecordDialog *self)
{
  g_autoptr (PsRecordProblem) problem = NULL;

  self->host = ps_record_host_probe ();
  problem = ps_record_problem_for_host (&self->host);
  show_problem (self->host_notice, problem);
  ps_record_form_refresh (self->form, &self->host);
  update_command (self);
}

static void
forget_recorder (PsRecordDialog *self)
{
  g_clear_handle_id (&self->tick, g_source_remove);
  if (self->recorder != NULL)
    g_signal_handlers_disconnect_by_data (self->recorder, self);
  g_clear_object (&self->recorder);
}

static void
show_form (PsRecordDialog *self)
{
  forget_recorder (self);
  look_at_host (self);
  update_buttons (self);
  ps_record_form_focus (self->form);
}

static void
on_output_scrolled (PsRecordDialog *self, GtkAdjustment *scroll)
{
  double top = gtk_adjustment_get_value (scroll);

  if (top + 1.5 * gtk_adjustment_get_page_size (scroll) >= gtk_adjustment_get_upper (scroll))
    self->follows = TRUE;
  else if (top < self->top)
    self->follows = FALSE;
  self->top = top;
}

static gboolean
follow_output (gpointer data)
{
  PsRecordDialog *self = data;

  if (self->follows && self->recorder != NULL)
    gtk_text_view_scroll_mark_onscreen (
        self->output, gtk_text_buffer_get_mark (gtk_text_view_get_buffer (self->output), "end"));
  return G_SOURCE_REMOVE;
}

static void
on_output_resized (PsRecordDialog *self)
{
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, follow_output, g_object_ref (self), g_object_unref);
}

/* Where the text has only grown, what is there stays, and with it the selection. */
static void
update_output (PsRecordDialog *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->output);
  g_autofree char *text = ps_recorder_dup_output (self->recorder);
  g_autofree char *shown = NULL;

  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (buffer, &start, &end);
  shown = gtk_text_buffer_get_text (buffer, &start, &end, TRUE);
  if (g_str_has_prefix (text, shown))
    gtk_text_buffer_insert (buffer, &end, text + strlen (shown), -1);
  else if (self->follows || !is_recording (self))
    gtk_text_buffer_set_text (buffer, text, -1);
  else
    return; /* The lines that the user is reading would scroll away. */

  follow_output (self);
  self->has_new_output = FALSE;
  gtk_widget_set_visible (self->output_box, *text != '\0' || is_recording (self));
}

static gboolean
update_progress (gpointer data)
{
  PsRecordDialog *self = data;
  guint seconds = (guint) ps_recorder_get_elapsed (self->recorder);
  g_autofree char *elapsed =
      seconds < 3600
          ? g_strdup_printf ("%u:%02u", seconds / 60, seconds % 60)
          : g_strdup_printf ("%u:%02u:%02u", seconds / 3600, seconds / 60 % 60, seconds % 60);
  g_autofree char *size = g_format_size (ps_recorder_get_size (self->recorder));

  gtk_label_set_text (self->elapsed, elapsed);
  gtk_label_set_text (self->size, size);
  if (self->has_new_output)
    update_output (self);
  return G_SOURCE_CONTINUE;
}

static void
on_output (PsRecordDialog *self)
{
  self->has_new_output = TRUE;
}

static void
open_recording (PsRecordDialog *self)
{
  GtkWindow *dialog = GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));
  g_autoptr (GFile) file = g_file_new_for_path (ps_recorder_get_plan (self->recorder)->output);
  GtkWindow *window =
      ps_application_open (PS_APPLICATION_DEFAULT, file, gtk_window_get_transient_for (dialog));

  /* The dialog goes, and the output with it, as soon as the program ends. */
  if (g_object_get_data (G_OBJECT (window), RECORDER_KEY) != self->recorder)
    {
      GtkWidget *overlay = adw_application_window_get_content (ADW_APPLICATION_WINDOW (window));

      g_object_set_data_full (G_OBJECT (window), RECORDER_KEY, g_object_ref (self->recorder),
                              g_object_unref);
      adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay),
                                   g_object_new (ADW_TYPE_TOAST, "title", _ ("Recording saved"),
                                                 "button-label", _ ("Show _Output"), "action-name",
                                                 "win.record-output", NULL));
    }

  gtk_window_destroy (dialog);
}

static void
show_state (PsRecordDialog *self)
{
  PsRecorderState state = ps_recorder_get_state (self->recorder);
  const PsRecordPlan *plan = ps_recorder_get_plan (self->recorder);
  const PsRecordProblem *problem = ps_recorder_get_problem (self->recorder);
  g_autofree char *name = ps_text_sanitize (strrchr (plan->output, '/') + 1, -1);
  gboolean has_recording = ps_recorder_has_recording (self->recorder);
  gboolean stopping = state == PS_RECORDER_STOPPING;

  adw_window_title_set_title (self->title, state == PS_RECORDER_RUNNING ? _ ("Recording…")
                                           : stopping                   ? _ ("Stopping…")
                                           : has_recording              ? _ ("Recorded")
                                                                        : _ ("Not Recorded"));
  adw_window_title_set_subtitle (self->title, name);
  gtk_button_set_label (GTK_BUTTON (self->stop),
                        stopping && plan->program != NULL ? _ ("_Kill Program") : _ ("_Stop"));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "record.stop",
                                 !stopping || plan->program != NULL);
  gtk_widget_set_visible (self->clock, is_recording (self) || has_recording);
  show_problem (self->run_notice, problem);
  show_command (self, plan);
  update_buttons (self);

  self->has_new_output = TRUE;
  update_progress (self);
  if (!is_recording (self))
    g_clear_handle_id (&self->tick, g_source_remove);
  gtk_widget_grab_focus (is_recording (self) ? self->stop
                         : has_recording     ? self->open
                                             : self->back);
}

static void
on_state_changed (PsRecordDialog *self)
{
  if (!is_recording (self) && ps_recorder_get_problem (self->recorder) == NULL)
    open_recording (self);
  else
    show_state (self);
}

/* Takes @recorder. */
static void
show_run (PsRecordDialog *self, PsRecorder *recorder)
{
  forget_recorder (self);
  self->recorder = recorder;
  self->tick = g_timeout_add (TICK_MS, update_progress, self);
  self->follows = TRUE;
  g_signal_connect_swapped (recorder, "output", G_CALLBACK (on_output), self);
  g_signal_connect_swapped (recorder, "state-changed", G_CALLBACK (on_state_changed), self);
  show_state (self);
}

static void
run (GtkWidget *widget, gpointer replace)
{
  PsRecordDialog *self = PS_RECORD_DIALOG (widget);
  PsRecordPlan *plan = self->recorder == NULL ? make_plan (self, NULL) : NULL;

  if (plan != NULL)
    show_run (self, ps_recorder_start (plan, GPOINTER_TO_INT (replace)));
}

static void
start (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsRecordDialog *self = PS_RECORD_DIALOG (widget);
  g_autoptr (PsRecordPlan) plan = NULL;
  g_autofree char *name = NULL;
  g_autofree char *body = NULL;

  ps_record_form_save (self->form);
  look_at_host (self);
  plan = make_plan (self, NULL);
  if (plan == NULL || !g_file_test (plan->output, G_FILE_TEST_IS_REGULAR))
    {
      run (widget, GINT_TO_POINTER (FALSE));
      return;
    }

  name = ps_text_sanitize (plan->output, -1);
  body = g_strdup_printf (_ ("“%s” already exists. The new recording will take its place."), name);
  ps_confirm (widget, _ ("Replace the File?"), body, _ ("_Replace"), TRUE, run,
              GINT_TO_POINTER (TRUE), NULL);
}

static void
copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsRecordDialog *self = PS_RECORD_DIALOG (widget);
  g_autoptr (PsRecordPlan) plan = NULL;
  g_autofree char *command = NULL;

  ps_record_form_save (self->form);
  look_at_host (self);
  plan = make_plan (self, NULL);
  command = ps_record_plan_spell (plan, FALSE);
  ps_copy_text (widget, command);
}

static void
stop (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsRecorder *recorder = PS_RECORD_DIALOG (widget)->recorder;

  if (ps_recorder_get_state (recorder) == PS_RECORDER_STOPPING)
    ps_recorder_kill_program (recorder);
  else
    ps_recorder_stop (recorder);
}

static void
activate_open (GtkWidget *widget, const char *action, GVariant *parameter)
{
  open_recording (PS_RECORD_DIALOG (widget));
}

static void
activate_back (GtkWidget *widget, const char *action, GVariant *parameter)
{
  show_form (PS_RECORD_DIALOG (widget));
}

static void
on_submitted (PsRecordDialog *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self),
                              self->host.sandboxed ? "record.copy" : "record.start", NULL);
}

static void
on_mode_changed (PsRecordDialog *self)
{
  ps_record_form_set_attach (self->form, gtk_toggle_button_get_active (self->attach));
  ps_record_form_focus (self->form);
}

static void
on_stop_confirmed (GtkWidget *widget, gpointer data)
{
  if (is_recording (PS_RECORD_DIALOG (widget)))
    stop (widget, NULL, NULL);
}

static gboolean
on_close_request (PsRecordDialog *self)
{
  if (!is_recording (self))
    return GDK_EVENT_PROPAGATE;

  ps_confirm (GTK_WIDGET (self), _ ("Stop Recording?"),
              _ ("What has been recorded so far will be opened."), _ ("_Stop"), TRUE,
              on_stop_confirmed, NULL, NULL);
  return GDK_EVENT_STOP;
}

static void
on_abandoned_run_changed (PsRecorder *recorder)
{
  if (ps_recorder_get_state (recorder) == PS_RECORDER_DONE)
    g_application_release (g_application_get_default ());
}

static gboolean
kill_abandoned_program (gpointer recorder)
{
  ps_recorder_kill_program (recorder);
  return G_SOURCE_REMOVE;
}

/* The window has been closed under the dialog. The application stays until the file is whole. */
static void
abandon (PsRecorder *recorder)
{
  g_application_hold (g_application_get_default ());
  g_signal_connect (recorder, "state-changed", G_CALLBACK (on_abandoned_run_changed), NULL);
  ps_recorder_stop (recorder);
  g_timeout_add_seconds_full (G_PRIORITY_DEFAULT, GRACE_SECONDS, kill_abandoned_program,
                              g_object_ref (recorder), g_object_unref);
}

static void
ps_record_dialog_unroot (GtkWidget *widget)
{
  PsRecordDialog *self = PS_RECORD_DIALOG (widget);
  g_autoptr (PsRecorder) running = is_recording (self) ? g_object_ref (self->recorder) : NULL;

  forget_recorder (self);
  if (running != NULL)
    abandon (running);

  GTK_WIDGET_CLASS (ps_record_dialog_parent_class)->unroot (widget);
}

static void
ps_record_dialog_class_init (PsRecordDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unroot = ps_record_dialog_unroot;

  g_type_ensure (PS_TYPE_RECORD_FORM);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/record/ps-record-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, header);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, cancel);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, back);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, start);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, copy);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, stop);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, open);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, help);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, clock);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, output_box);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, titles);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, pages);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, title);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, attach);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, host_notice);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, run_notice);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, footer);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, form);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, elapsed);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, size);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, output);
  gtk_widget_class_bind_template_callback (widget_class, on_mode_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_submitted);
  gtk_widget_class_bind_template_callback (widget_class, update_command);

  gtk_widget_class_install_action (widget_class, "record.back", NULL, activate_back);
  gtk_widget_class_install_action (widget_class, "record.copy", NULL, copy);
  gtk_widget_class_install_action (widget_class, "record.open", NULL, activate_open);
  gtk_widget_class_install_action (widget_class, "record.start", NULL, start);
  gtk_widget_class_install_action (widget_class, "record.stop", NULL, stop);
}

static void
ps_record_dialog_init (PsRecordDialog *self)
{
  GtkAdjustment *scroll;
  GtkTextIter end;

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_direction (GTK_WIDGET (self->output), GTK_TEXT_DIR_LTR);

  scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->output));
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (on_output_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (scroll, "notify::page-size", G_CALLBACK (on_output_resized), self,
                           G_CONNECT_SWAPPED);
  gtk_text_buffer_get_end_iter (gtk_text_view_get_buffer (self->output), &end);
  gtk_text_buffer_create_mark (gtk_text_view_get_buffer (self->output), "end", &end, FALSE);
  update_buttons (self);
}

static PsRecordDialog *
find_dialog (PsWindow *window)
{
  for (GList *link = gtk_application_get_windows (GTK_APPLICATION (PS_APPLICATION_DEFAULT));
       link != NULL; link = link->next)
    if (gtk_window_get_transient_for (link->data) == GTK_WINDOW (window) &&
        g_object_get_data (link->data, DIALOG_KEY) != NULL)
      return g_object_get_data (link->data, DIALOG_KEY);
  return NULL;
}

void
ps_record_dialog_present (PsWindow *window, gboolean show_output)
{
  PsRecordDialog *self = find_dialog (window);
  PsRecorder *last = g_object_get_data (G_OBJECT (window), RECORDER_KEY);
  GtkRoot *root;

  if (self != NULL)
    {
      gtk_window_present (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))));
      return;
    }

  /* Not modal: a recording can take long, and the window stays of use meanwhile. */
  self = g_object_new (PS_TYPE_RECORD_DIALOG, NULL);
  ps_dialog_present (GTK_WIDGET (window), GTK_WIDGET (self), C_ ("title", "Record"), WIDTH, HEIGHT,
                     FALSE);
  root = gtk_widget_get_root (GTK_WIDGET (self));
  g_object_set_data (G_OBJECT (root), DIALOG_KEY, self);
  g_signal_connect_object (root, "close-request", G_CALLBACK (on_close_request), self,
                           G_CONNECT_SWAPPED);

  if (show_output && last != NULL)
    show_run (self, g_object_ref (last));
  else
    show_form (self);
}
