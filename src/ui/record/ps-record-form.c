#include "config.h"

#include "ps-record-form.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-compat.h"
#include "ps-event-browser.h"
#include "ps-process-picker.h"
#include "ps-properties.h"
#include "ps-settings.h"
#include "ps-shell.h"
#include "ps-welcome.h"

struct _PsRecordForm
{
  AdwBin parent_instance;

  PsRecordSetup *setup;
  GtkEditable *command, *pids, *folder, *output, *events, *function, *extra;
  GtkSpinButton *frequency, *duration, *runs;
  GtkWidget *stacks, *waits, *system_wide, *runs_row;
};

static guint submitted_signal;

G_DEFINE_FINAL_TYPE (PsRecordForm, ps_record_form, ADW_TYPE_BIN)

static void
on_activated (PsRecordForm *self)
{
  g_signal_emit (self, submitted_signal, 0);
}

static GFile *
dup_folder (PsRecordForm *self)
{
  g_autofree char *path = ps_record_resolve_path (gtk_editable_get_text (self->folder), NULL);

  return g_file_new_for_path (path);
}

static void
on_folder_chosen (GtkWidget *widget, GFile *file, gpointer data)
{
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *path = ps_uri_to_display_path (uri);

  gtk_editable_set_text (PS_RECORD_FORM (widget)->folder, path);
}

static void
on_program_chosen (GtkWidget *widget, GFile *file, gpointer data)
{
  PsRecordForm *self = PS_RECORD_FORM (widget);
  g_autofree char *path = g_file_get_parse_name (file);
  g_autofree char *word = ps_shell_quote (path);

  gtk_editable_set_text (self->command, word);
  gtk_widget_grab_focus (GTK_WIDGET (self->command));
  gtk_editable_set_position (self->command, -1);
}

static void
choose_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GFile) folder = dup_folder (PS_RECORD_FORM (widget));

  ps_choose_file (widget, PS_CHOOSE_FOLDER, _ ("Choose a Folder"), folder, NULL, NULL,
                  on_folder_chosen, NULL, NULL);
}

static void
choose_program (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GFile) folder = dup_folder (PS_RECORD_FORM (widget));

  ps_choose_file (widget, PS_CHOOSE_OPEN, _ ("Choose a Program"), folder, NULL, NULL,
                  on_program_chosen, NULL, NULL);
}

static void
choose_process (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_process_picker_present (PS_RECORD_FORM (widget)->pids);
}

static void
on_events_picked (const char *const *specs, gpointer events)
{
  g_autofree char *text = g_strjoinv (",", (char **) specs);

  gtk_editable_set_text (events, text);
}

static void
choose_events (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_event_browser_pick (widget, on_events_picked, g_object_ref (PS_RECORD_FORM (widget)->events),
                         g_object_unref);
}

void
ps_record_form_focus (PsRecordForm *self)
{
  gboolean attach = ps_record_setup_get_options (self->setup)->target == PS_TARGET_PROCESSES;

  gtk_widget_grab_focus (
      GTK_WIDGET (gtk_editable_get_delegate (attach ? self->pids : self->command)));
}

void
ps_record_form_save (PsRecordForm *self)
{
  const PsRecordOptions *options = ps_record_setup_get_options (self->setup);
  GSettings *settings = ps_settings_get ();

  /* A number that is still being typed counts. */
  gtk_spin_button_update (self->frequency);
  gtk_spin_button_update (self->duration);
  gtk_spin_button_update (self->runs);

  g_settings_set_string (settings, "record-command", options->command);
  g_settings_set_string (settings, "record-folder", options->folder);
  g_settings_set_string (settings, "record-events", options->events);
  g_settings_set_int (settings, "record-frequency", (int) options->frequency);
  g_settings_set_enum (settings, "record-stacks", options->stacks);
  g_settings_set_boolean (settings, "record-waits", options->waits);
  g_settings_set_boolean (settings, "record-system-wide", options->target == PS_TARGET_SYSTEM);
  g_settings_set_int (settings, "record-duration", (int) options->duration);
  g_settings_set_int (settings, "record-runs", (int) options->runs);
  g_settings_set_string (settings, "record-function", options->function);
  g_settings_set_string (settings, "record-extra", options->extra);
}

static void
load (PsRecordForm *self)
{
  GSettings *settings = ps_settings_get ();
  g_autofree char *command = g_settings_get_string (settings, "record-command");
  g_autofree char *folder = g_settings_get_string (settings, "record-folder");
  g_autofree char *events = g_settings_get_string (settings, "record-events");
  g_autofree char *function = g_settings_get_string (settings, "record-function");
  g_autofree char *extra = g_settings_get_string (settings, "record-extra");
  g_autoptr (GFile) current = g_file_new_for_path (".");

  g_object_set (self->setup, "command", command, "folder", folder, "events", events, "frequency",
                (guint) g_settings_get_int (settings, "record-frequency"), "stacks",
                (guint) g_settings_get_enum (settings, "record-stacks"), "waits",
                g_settings_get_boolean (settings, "record-waits"), "system-wide",
                g_settings_get_boolean (settings, "record-system-wide"), "duration",
                (double) g_settings_get_int (settings, "record-duration"), "extra", extra, NULL);

  /* These need perfscope-cli to run perf, and the host need not have it. */
  if (ps_record_setup_get_host (self->setup)->sandboxed)
    {
      gtk_widget_set_visible (self->runs_row, FALSE);
      gtk_widget_set_visible (GTK_WIDGET (self->function), FALSE);
    }
  else
    g_object_set (self->setup, "function", function, "runs",
                  (guint) g_settings_get_int (settings, "record-runs"), NULL);

  if (*folder == '\0')
    on_folder_chosen (GTK_WIDGET (self), current, NULL);
}

static PsRecordSetup *
get_setup (PsRecordForm *self)
{
  return self->setup;
}

void
ps_record_form_set_setup (PsRecordForm *self, PsRecordSetup *setup)
{
  static const char *const need_the_host[] = { "form.choose-program", "form.choose-process",
                                               "form.choose-folder" };
  /* A template can bind only one way. */
  const struct
  {
    const char *option;
    gpointer widget;
    const char *property;
  } fields[] = {
    { "command", self->command, "text" },
    { "pids", self->pids, "text" },
    { "folder", self->folder, "text" },
    { "output", self->output, "text" },
    { "events", self->events, "text" },
    { "frequency", self->frequency, "value" },
    { "stacks", self->stacks, "selected" },
    { "waits", self->waits, "active" },
    { "duration", self->duration, "value" },
    { "runs", self->runs, "value" },
    { "function", self->function, "text" },
    { "extra", self->extra, "text" },
    { "system-wide", self->system_wide, "active" },
  };

  g_return_if_fail (self->setup == NULL);

  self->setup = g_object_ref (setup);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    g_object_bind_property (setup, fields[i].option, fields[i].widget, fields[i].property,
                            G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  load (self);

  /* The sandbox has its own processes, and the portal gives paths that only it can use. */
  for (guint i = 0; i < G_N_ELEMENTS (need_the_host); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_the_host[i],
                                   !ps_record_setup_get_host (setup)->sandboxed);
  ps_notify_changes (self);
}

static void
ps_record_form_finalize (GObject *object)
{
  g_clear_object (&PS_RECORD_FORM (object)->setup);

  G_OBJECT_CLASS (ps_record_form_parent_class)->finalize (object);
}

static void
ps_record_form_class_init (PsRecordFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_record_form_finalize;

  PS_INSTALL_PROPERTIES (klass, { "setup", PS_TYPE_RECORD_SETUP, get_setup });
  submitted_signal = g_signal_new ("submitted", PS_TYPE_RECORD_FORM, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/record/ps-record-form.ui");
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, command);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, pids);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, folder);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, output);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, events);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, frequency);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, stacks);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, waits);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, system_wide);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, duration);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, runs);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, runs_row);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, function);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, extra);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);

  gtk_widget_class_install_action (widget_class, "form.choose-events", NULL, choose_events);
  gtk_widget_class_install_action (widget_class, "form.choose-folder", NULL, choose_folder);
  gtk_widget_class_install_action (widget_class, "form.choose-process", NULL, choose_process);
  gtk_widget_class_install_action (widget_class, "form.choose-program", NULL, choose_program);
}

static void
ps_record_form_init (PsRecordForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
