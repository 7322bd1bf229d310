#include "config.h"

#include "ps-record-task.h"

#include <glib/gi18n.h>

#include "ps-properties.h"
#include "ps-text.h"

#define TICK_MS 200

struct _PsRecordTask
{
  GObject parent_instance;

  PsRecordSetup *setup;
  PsRecordProblem *host_problem;
  PsRecorder *recorder;
  guint tick;
};

enum
{
  TICK,
  FINISHED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PsRecordTask, ps_record_task, G_TYPE_OBJECT)

PsRecordSetup *
ps_record_task_get_setup (PsRecordTask *self)
{
  return self->setup;
}

PsRecorder *
ps_record_task_get_recorder (PsRecordTask *self)
{
  return self->recorder;
}

static gboolean
is_in_state (PsRecordTask *self, PsRecorderState state)
{
  return self->recorder != NULL && ps_recorder_get_state (self->recorder) == state;
}

static gboolean
is_editing (PsRecordTask *self)
{
  return self->recorder == NULL;
}

static gboolean
is_done (PsRecordTask *self)
{
  return is_in_state (self, PS_RECORDER_DONE);
}

gboolean
ps_record_task_is_running (PsRecordTask *self)
{
  return !is_editing (self) && !is_done (self);
}

gboolean
ps_record_task_has_recording (PsRecordTask *self)
{
  return is_done (self) && ps_recorder_has_recording (self->recorder);
}

static gboolean
has_progress (PsRecordTask *self)
{
  return ps_record_task_is_running (self) || ps_record_task_has_recording (self);
}

static const PsRecordPlan *
get_plan (PsRecordTask *self)
{
  return is_editing (self) ? ps_record_setup_get_plan (self->setup)
                           : ps_recorder_get_plan (self->recorder);
}

gboolean
ps_record_task_can_start (PsRecordTask *self)
{
  return is_editing (self) && get_plan (self) != NULL && !get_plan (self)->host.sandboxed;
}

static gboolean
stop_kills (PsRecordTask *self)
{
  return is_in_state (self, PS_RECORDER_STOPPING) && get_plan (self)->program != NULL;
}

gboolean
ps_record_task_can_stop (PsRecordTask *self)
{
  return is_in_state (self, PS_RECORDER_RUNNING) || stop_kills (self);
}

static char *
dup_title (PsRecordTask *self)
{
  if (is_in_state (self, PS_RECORDER_RUNNING) && get_plan (self)->outputs[1] != NULL)
    return g_strdup_printf (_ ("Run %u of %u…"), ps_recorder_get_run (self->recorder) + 1,
                            g_strv_length (get_plan (self)->outputs));
  return g_strdup (is_in_state (self, PS_RECORDER_RUNNING)    ? _ ("Recording…")
                   : is_in_state (self, PS_RECORDER_STOPPING) ? _ ("Stopping…")
                   : ps_record_task_has_recording (self)      ? _ ("Recorded")
                                                              : _ ("Not Recorded"));
}

static const char *
get_output (PsRecordTask *self)
{
  return get_plan (self)->outputs[ps_recorder_get_run (self->recorder)];
}

static char *
dup_file_name (PsRecordTask *self)
{
  return ps_text_sanitize (is_editing (self) ? "" : strrchr (get_output (self), '/') + 1, -1);
}

static char *
dup_elapsed (PsRecordTask *self)
{
  guint seconds = is_editing (self) ? 0 : (guint) ps_recorder_get_elapsed (self->recorder);

  return seconds < 3600
             ? g_strdup_printf ("%u:%02u", seconds / 60, seconds % 60)
             : g_strdup_printf ("%u:%02u:%02u", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static char *
dup_size (PsRecordTask *self)
{
  return g_format_size (is_editing (self) ? 0 : ps_recorder_get_size (self->recorder));
}

static char *
dup_command_line (PsRecordTask *self)
{
  return get_plan (self) != NULL ? ps_record_plan_spell (get_plan (self), FALSE) : NULL;
}

static const char *
get_hint (PsRecordTask *self)
{
  return is_editing (self) ? ps_record_setup_get_hint (self->setup) : NULL;
}

static const PsRecordProblem *
get_problem (PsRecordTask *self)
{
  return is_editing (self) ? self->host_problem : ps_recorder_get_problem (self->recorder);
}

static const char *
get_problem_title (PsRecordTask *self)
{
  return get_problem (self) != NULL ? get_problem (self)->title : NULL;
}

static const char *
get_problem_advice (PsRecordTask *self)
{
  return get_problem (self) != NULL ? get_problem (self)->advice : NULL;
}

static const char *
get_problem_command (PsRecordTask *self)
{
  return get_problem (self) != NULL ? get_problem (self)->command : NULL;
}

static void
on_setup_changed (PsRecordTask *self)
{
  g_clear_pointer (&self->host_problem, ps_record_problem_free);
  self->host_problem = ps_record_problem_for_host (ps_record_setup_get_host (self->setup));
  ps_notify_changes (self);
}

static gboolean
on_tick (gpointer data)
{
  PsRecordTask *self = data;

  ps_notify_changes (self);
  g_signal_emit (self, signals[TICK], 0);
  return G_SOURCE_CONTINUE;
}

static void
on_state_changed (PsRecordTask *self)
{
  ps_notify_changes (self);
  if (!is_done (self))
    return;

  g_clear_handle_id (&self->tick, g_source_remove);
  g_signal_emit (self, signals[FINISHED], 0);
}

static void
forget_recorder (PsRecordTask *self)
{
  g_clear_handle_id (&self->tick, g_source_remove);
  if (self->recorder != NULL)
    g_signal_handlers_disconnect_by_data (self->recorder, self);
  g_clear_object (&self->recorder);
}

void
ps_record_task_set_recorder (PsRecordTask *self, PsRecorder *recorder)
{
  forget_recorder (self);
  g_set_object (&self->recorder, recorder);
  if (ps_record_task_is_running (self))
    {
      self->tick = g_timeout_add (TICK_MS, on_tick, self);
      g_signal_connect_swapped (recorder, "state-changed", G_CALLBACK (on_state_changed), self);
    }
  else if (recorder == NULL)
    ps_record_setup_refresh (self->setup);

  on_setup_changed (self);
}

void
ps_record_task_start (PsRecordTask *self, gboolean replace)
{
  g_autoptr (PsRecorder) recorder = NULL;

  if (!ps_record_task_can_start (self))
    return;

  recorder = ps_recorder_start (ps_record_plan_new (ps_record_setup_get_options (self->setup),
                                                    ps_record_setup_get_host (self->setup), NULL),
                                replace ? PS_RECORDER_REPLACE : 0);
  ps_record_task_set_recorder (self, recorder);
}

void
ps_record_task_stop (PsRecordTask *self)
{
  if (stop_kills (self))
    ps_recorder_kill_program (self->recorder);
  else if (ps_record_task_is_running (self))
    ps_recorder_stop (self->recorder);
}

static void
ps_record_task_finalize (GObject *object)
{
  PsRecordTask *self = PS_RECORD_TASK (object);

  forget_recorder (self);
  g_object_unref (self->setup);
  g_clear_pointer (&self->host_problem, ps_record_problem_free);

  G_OBJECT_CLASS (ps_record_task_parent_class)->finalize (object);
}

static void
ps_record_task_class_init (PsRecordTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_record_task_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "setup", PS_TYPE_RECORD_SETUP, ps_record_task_get_setup },
      { "editing", G_TYPE_BOOLEAN, is_editing },
      { "running", G_TYPE_BOOLEAN, ps_record_task_is_running }, { "done", G_TYPE_BOOLEAN, is_done },
      { "has-recording", G_TYPE_BOOLEAN, ps_record_task_has_recording },
      { "has-progress", G_TYPE_BOOLEAN, has_progress },
      { "can-start", G_TYPE_BOOLEAN, ps_record_task_can_start },
      { "can-stop", G_TYPE_BOOLEAN, ps_record_task_can_stop },
      { "stop-kills", G_TYPE_BOOLEAN, stop_kills },
      { "file-name", G_TYPE_STRING, dup_file_name, .dups = TRUE },
      { "elapsed", G_TYPE_STRING, dup_elapsed, .dups = TRUE },
      { "size", G_TYPE_STRING, dup_size, .dups = TRUE },
      { "command-line", G_TYPE_STRING, dup_command_line, .dups = TRUE },
      { "title", G_TYPE_STRING, dup_title, .dups = TRUE }, { "hint", G_TYPE_STRING, get_hint },
      { "problem-title", G_TYPE_STRING, get_problem_title },
      { "problem-advice", G_TYPE_STRING, get_problem_advice },
      { "problem-command", G_TYPE_STRING, get_problem_command });

  signals[TICK] = g_signal_new ("tick", PS_TYPE_RECORD_TASK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
  signals[FINISHED] = g_signal_new ("finished", PS_TYPE_RECORD_TASK, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_record_task_init (PsRecordTask *self)
{
  self->setup = g_object_new (PS_TYPE_RECORD_SETUP, NULL);
  g_signal_connect_object (self->setup, "notify", G_CALLBACK (on_setup_changed), self,
                           G_CONNECT_SWAPPED);
  on_setup_changed (self);
}
