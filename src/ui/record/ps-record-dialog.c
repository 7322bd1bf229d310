#include "config.h"

#include "ps-record-dialog.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-command-line.h"
#include "ps-compat.h"
#include "ps-record-form.h"
#include "ps-record-result.h"
#include "ps-record-task.h"
#include "ps-text.h"

#define WIDTH 680
#define HEIGHT 640
#define MAX_COMMAND_LINES 4
/* How long a program may take to end, once nobody is there to kill it. */
#define GRACE_SECONDS 5

/* Data on its window. */
#define DIALOG_KEY "record-dialog"

struct _PsRecordDialog
{
  AdwBin parent_instance;

  PsRecordTask *task;
  PsRecordForm *form;
  GtkToggleButton *attach;
  GtkWidget *back, *stop, *open, *notice, *output_box, *no_output;
  GtkScrolledWindow *output_scroller;
  GtkTextView *output;
  PsCommandLine *command;

  gboolean follows; /* the user has not scrolled back in the output */
  double top;       /* of what is shown of it */
};

G_DEFINE_FINAL_TYPE (PsRecordDialog, ps_record_dialog, ADW_TYPE_BIN)

static PsRecordSetup *
get_setup (PsRecordDialog *self)
{
  return ps_record_task_get_setup (self->task);
}

static PsRecorder *
get_recorder (PsRecordDialog *self)
{
  return ps_record_task_get_recorder (self->task);
}

static gboolean
has_text (PsRecordDialog *self, const char *text)
{
  return text != NULL;
}

static gboolean
offers_start (PsRecordDialog *self, gboolean editing)
{
  return editing && !ps_record_host_is_sandboxed ();
}

static gboolean
offers_copy (PsRecordDialog *self, gboolean editing)
{
  return editing && ps_record_host_is_sandboxed ();
}

static char *
name_page (PsRecordDialog *self, gboolean editing)
{
  return g_strdup (editing ? "form" : "run");
}

static char *
name_stop (PsRecordDialog *self, gboolean kills)
{
  return g_strdup (kills ? _ ("_Kill Program") : _ ("_Stop"));
}

static void
update_actions (PsRecordDialog *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_action_set_enabled (widget, "record.start", ps_record_task_can_start (self->task));
  gtk_widget_action_set_enabled (widget, "record.stop", ps_record_task_can_stop (self->task));
  gtk_widget_action_set_enabled (widget, "record.copy",
                                 ps_record_setup_get_plan (get_setup (self)) != NULL);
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

  if (self->follows && get_recorder (self) != NULL)
    {
      GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->output));

      gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll));
    }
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
  g_autofree char *text = ps_recorder_dup_output (get_recorder (self));
  g_autofree char *shown = NULL;
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (buffer, &start, &end);
  shown = gtk_text_buffer_get_text (buffer, &start, &end, TRUE);
  if (g_str_has_prefix (text, shown))
    gtk_text_buffer_insert (buffer, &end, text + strlen (shown), -1);
  else if (self->follows || !ps_record_task_is_running (self->task))
    gtk_text_buffer_set_text (buffer, text, -1);
  else
    return; /* The lines that the user is reading would scroll away. */

  gtk_scrolled_window_set_policy (self->output_scroller, GTK_POLICY_NEVER,
                                  *text != '\0' ? GTK_POLICY_AUTOMATIC : GTK_POLICY_EXTERNAL);
  gtk_widget_set_visible (self->no_output, *text == '\0');
  gtk_widget_set_visible (self->output_box,
                          *text != '\0' || ps_record_task_is_running (self->task));
}

static void
open_recording (PsRecordDialog *self)
{
  GtkWindow *dialog = GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));

  ps_record_result_open (get_recorder (self), gtk_window_get_transient_for (dialog));
  gtk_window_destroy (dialog);
}

static void
on_stage_changed (PsRecordDialog *self)
{
  if (get_recorder (self) == NULL)
    {
      self->follows = TRUE;
      ps_record_form_focus (self->form);
      return;
    }

  update_output (self);
  gtk_widget_grab_focus (ps_record_task_is_running (self->task)      ? self->stop
                         : ps_record_task_has_recording (self->task) ? self->open
                                                                     : self->back);
}

static void
on_finished (PsRecordDialog *self)
{
  if (ps_recorder_get_problem (get_recorder (self)) == NULL)
    open_recording (self);
}

static void
run (GtkWidget *widget, gpointer replace)
{
  ps_record_task_start (PS_RECORD_DIALOG (widget)->task, GPOINTER_TO_INT (replace));
}

/* NULL when the options make none. */
static const PsRecordPlan *
settle_plan (PsRecordDialog *self)
{
  ps_record_form_save (self->form);
  ps_record_setup_refresh (get_setup (self));
  return ps_record_setup_get_plan (get_setup (self));
}

static void
start (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const PsRecordPlan *plan = settle_plan (PS_RECORD_DIALOG (widget));
  g_autofree char *name = NULL;
  g_autofree char *body = NULL;

  if (plan == NULL || ps_record_plan_find_existing (plan) == NULL)
    {
      run (widget, GINT_TO_POINTER (FALSE));
      return;
    }

  name = ps_text_sanitize (ps_record_plan_find_existing (plan), -1);
  body = g_strdup_printf (_ ("“%s” already exists. The new recording will take its place."), name);
  ps_confirm (widget, _ ("Replace the File?"), body, _ ("_Replace"), TRUE, run,
              GINT_TO_POINTER (TRUE), NULL);
}

static void
copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *command = ps_record_plan_spell (settle_plan (PS_RECORD_DIALOG (widget)), FALSE);

  ps_copy_text (widget, command);
}

static void
stop (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_record_task_stop (PS_RECORD_DIALOG (widget)->task);
}

static void
activate_open (GtkWidget *widget, const char *action, GVariant *parameter)
{
  open_recording (PS_RECORD_DIALOG (widget));
}

static void
activate_back (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_record_task_set_recorder (PS_RECORD_DIALOG (widget)->task, NULL);
}

static void
on_submitted (PsRecordDialog *self)
{
  gtk_widget_activate_action (
      GTK_WIDGET (self), ps_record_host_is_sandboxed () ? "record.copy" : "record.start", NULL);
}

static void
on_mode_changed (PsRecordDialog *self)
{
  g_object_set (get_setup (self), "attach", gtk_toggle_button_get_active (self->attach), NULL);
  ps_record_form_focus (self->form);
}

static void
on_stop_confirmed (GtkWidget *widget, gpointer data)
{
  stop (widget, NULL, NULL);
}

static gboolean
on_close_request (PsRecordDialog *self)
{
  if (!ps_record_task_is_running (self->task))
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
  g_autoptr (PsRecorder) running =
      ps_record_task_is_running (self->task) ? g_object_ref (get_recorder (self)) : NULL;

  g_signal_handlers_disconnect_by_data (self->task, self);
  ps_record_task_set_recorder (self->task, NULL);
  if (running != NULL)
    abandon (running);

  GTK_WIDGET_CLASS (ps_record_dialog_parent_class)->unroot (widget);
}

static void
ps_record_dialog_class_init (PsRecordDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unroot = ps_record_dialog_unroot;

  g_type_ensure (PS_TYPE_COMMAND_LINE);
  g_type_ensure (PS_TYPE_RECORD_FORM);
  g_type_ensure (PS_TYPE_RECORD_TASK);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/record/ps-record-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, task);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, form);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, attach);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, back);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, stop);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, open);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, notice);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, output_box);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, output_scroller);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, no_output);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, output);
  gtk_widget_class_bind_template_child (widget_class, PsRecordDialog, command);
  gtk_widget_class_bind_template_callback (widget_class, has_text);
  gtk_widget_class_bind_template_callback (widget_class, name_page);
  gtk_widget_class_bind_template_callback (widget_class, name_stop);
  gtk_widget_class_bind_template_callback (widget_class, offers_copy);
  gtk_widget_class_bind_template_callback (widget_class, offers_start);
  gtk_widget_class_bind_template_callback (widget_class, on_finished);
  gtk_widget_class_bind_template_callback (widget_class, on_mode_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stage_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_submitted);
  gtk_widget_class_bind_template_callback (widget_class, update_actions);
  gtk_widget_class_bind_template_callback (widget_class, update_output);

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

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_direction (GTK_WIDGET (self->output), GTK_TEXT_DIR_LTR);

  scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->output));
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (on_output_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (scroll, "changed", G_CALLBACK (on_output_resized), self,
                           G_CONNECT_SWAPPED);
  self->follows = TRUE;

  if (ps_record_host_is_sandboxed ())
    gtk_widget_add_css_class (self->notice, "hint");
  ps_command_line_limit_lines (self->command, MAX_COMMAND_LINES);
  ps_record_form_set_setup (self->form, get_setup (self));
  update_actions (self);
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
  PsRecorder *last = ps_record_result_get_recorder (window);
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
    ps_record_task_set_recorder (self->task, last);
  else
    ps_record_form_focus (self->form);
}
