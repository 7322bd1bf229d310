#include "config.h"

#include "ps-record-form.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-compat.h"
#include "ps-event-browser.h"
#include "ps-process-picker.h"
#include "ps-settings.h"
#include "ps-shell.h"
#include "ps-welcome.h"

struct _PsRecordForm
{
  AdwBin parent_instance;

  GtkEditable *command, *pids, *folder, *output, *events;
  GtkLabel *process;
  GtkSpinButton *frequency;
  AdwComboRow *stacks;
  GtkSwitch *waits;
  AdwActionRow *waits_row;

  gboolean attach, sandboxed;
  char *suggested; /* the output, until the user enters another */
};

enum
{
  CHANGED,
  SUBMITTED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PsRecordForm, ps_record_form, ADW_TYPE_BIN)

static const char *
describe_stacks (PsStackMethod method)
{
  switch (method)
    {
    case PS_STACKS_DWARF:
      return _ ("Works for any native program; makes large files");
    case PS_STACKS_DWARF_DEEP:
      return _ ("For stacks that DWARF cuts short; four times as large");
    case PS_STACKS_FRAME_POINTERS:
      return _ ("Small files; the code must keep frame pointers");
    case PS_STACKS_LBR:
      return _ ("Small files; needs an Intel processor");
    default:
      return _ ("Only the function that was running");
    }
}

static void
on_changed (PsRecordForm *self)
{
  g_autoptr (PsProcess) process = NULL;
  gint64 pid;

  if (!self->sandboxed &&
      g_ascii_string_to_signed (gtk_editable_get_text (self->pids), 10, 1, G_MAXINT, &pid, NULL))
    process = ps_process_new ((int) pid);

  gtk_label_set_text (self->process, process != NULL ? process->name : "");
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->stacks),
                               describe_stacks (adw_combo_row_get_selected (self->stacks)));
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
on_activated (PsRecordForm *self)
{
  g_signal_emit (self, signals[SUBMITTED], 0);
}

static void
suggest_output (PsRecordForm *self)
{
  if (self->suggested != NULL &&
      !g_str_equal (self->suggested, gtk_editable_get_text (self->output)))
    return;

  g_free (self->suggested);
  self->suggested = ps_record_suggest_output (gtk_editable_get_text (self->folder));
  if (!g_str_equal (self->suggested, gtk_editable_get_text (self->output)))
    gtk_editable_set_text (self->output, self->suggested);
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
ps_record_form_refresh (PsRecordForm *self, const PsRecordHost *host)
{
  static const char *const need_the_host[] = { "form.choose-program", "form.choose-process",
                                               "form.choose-folder" };

  /* The sandbox has its own processes, and the portal gives paths that only it can use. */
  self->sandboxed = host->sandboxed;
  for (guint i = 0; i < G_N_ELEMENTS (need_the_host); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_the_host[i], !host->sandboxed);

  adw_action_row_set_subtitle (
      self->waits_row,
      ps_record_host_sees_kernel (host)
          ? _ ("Also record where threads sleep or block")
          : _ ("Also record waits; their call stacks need permission to record the kernel"));
  suggest_output (self);
}

void
ps_record_form_set_attach (PsRecordForm *self, gboolean attach)
{
  self->attach = attach;
  gtk_widget_set_visible (GTK_WIDGET (self->command), !attach);
  gtk_widget_set_visible (GTK_WIDGET (self->pids), attach);
  on_changed (self);
}

void
ps_record_form_focus (PsRecordForm *self)
{
  gtk_widget_grab_focus (
      GTK_WIDGET (gtk_editable_get_delegate (self->attach ? self->pids : self->command)));
}

PsRecordOptions
ps_record_form_get_options (PsRecordForm *self)
{
  return (PsRecordOptions){
    .attach = self->attach,
    .command = gtk_editable_get_text (self->command),
    .pids = gtk_editable_get_text (self->pids),
    .folder = gtk_editable_get_text (self->folder),
    .output = gtk_editable_get_text (self->output),
    .events = gtk_editable_get_text (self->events),
    .frequency = gtk_spin_button_get_value_as_int (self->frequency),
    .stacks = adw_combo_row_get_selected (self->stacks),
    .waits = gtk_switch_get_active (self->waits),
  };
}

void
ps_record_form_save (PsRecordForm *self)
{
  GSettings *settings = ps_settings_get ();
  PsRecordOptions options;

  /* A number that is still being typed counts. */
  gtk_spin_button_update (self->frequency);
  options = ps_record_form_get_options (self);

  g_settings_set_string (settings, "record-command", options.command);
  g_settings_set_string (settings, "record-folder", options.folder);
  g_settings_set_string (settings, "record-events", options.events);
  g_settings_set_int (settings, "record-frequency", (int) options.frequency);
  g_settings_set_enum (settings, "record-stacks", options.stacks);
  g_settings_set_boolean (settings, "record-waits", options.waits);
}

static void
load (PsRecordForm *self)
{
  GSettings *settings = ps_settings_get ();
  g_autofree char *command = g_settings_get_string (settings, "record-command");
  g_autofree char *folder = g_settings_get_string (settings, "record-folder");
  g_autofree char *events = g_settings_get_string (settings, "record-events");
  g_autoptr (GFile) current = g_file_new_for_path (".");

  gtk_editable_set_text (self->command, command);
  gtk_editable_set_text (self->events, events);
  gtk_spin_button_set_value (self->frequency, g_settings_get_int (settings, "record-frequency"));
  adw_combo_row_set_selected (self->stacks, g_settings_get_enum (settings, "record-stacks"));
  gtk_switch_set_active (self->waits, g_settings_get_boolean (settings, "record-waits"));

  if (*folder != '\0')
    gtk_editable_set_text (self->folder, folder);
  else
    on_folder_chosen (GTK_WIDGET (self), current, NULL);
}

static void
ps_record_form_finalize (GObject *object)
{
  g_free (PS_RECORD_FORM (object)->suggested);

  G_OBJECT_CLASS (ps_record_form_parent_class)->finalize (object);
}

static void
ps_record_form_class_init (PsRecordFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_record_form_finalize;

  signals[CHANGED] = g_signal_new ("changed", PS_TYPE_RECORD_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[SUBMITTED] = g_signal_new ("submitted", PS_TYPE_RECORD_FORM, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/record/ps-record-form.ui");
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, command);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, pids);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, folder);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, output);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, events);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, process);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, frequency);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, stacks);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, waits);
  gtk_widget_class_bind_template_child (widget_class, PsRecordForm, waits_row);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
  gtk_widget_class_bind_template_callback (widget_class, suggest_output);

  gtk_widget_class_install_action (widget_class, "form.choose-events", NULL, choose_events);
  gtk_widget_class_install_action (widget_class, "form.choose-folder", NULL, choose_folder);
  gtk_widget_class_install_action (widget_class, "form.choose-process", NULL, choose_process);
  gtk_widget_class_install_action (widget_class, "form.choose-program", NULL, choose_program);
}

static void
ps_record_form_init (PsRecordForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  load (self);
}
