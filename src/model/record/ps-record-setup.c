#include "config.h"

#include "ps-record-setup.h"

#include <glib/gi18n.h>

#include "ps-properties.h"

struct _PsRecordSetup
{
  GObject parent_instance;

  PsRecordOptions options; /* which own their strings here */
  PsRecordHost host;
  gboolean output_chosen, attach, system_wide;

  PsRecordPlan *plan;
  GError *error;
};

G_DEFINE_FINAL_TYPE (PsRecordSetup, ps_record_setup, G_TYPE_OBJECT)

static void
replace_text (const char **place, const char *text)
{
  g_autofree char *old = (char *) *place;

  *place = g_strdup (text != NULL ? text : "");
}

static void
update (PsRecordSetup *self)
{
  g_clear_pointer (&self->plan, ps_record_plan_free);
  g_clear_error (&self->error);
  self->options.target = self->attach        ? PS_TARGET_PROCESSES
                         : self->system_wide ? PS_TARGET_SYSTEM
                                             : PS_TARGET_COMMAND;
  self->plan = ps_record_plan_new (&self->options, &self->host, &self->error);
  ps_notify_changes (self);
}

static void
suggest_output (PsRecordSetup *self)
{
  g_autofree char *name =
      self->output_chosen ? NULL : ps_record_suggest_output (self->options.folder);

  if (name != NULL)
    replace_text (&self->options.output, name);
}

void
ps_record_setup_refresh (PsRecordSetup *self)
{
  self->host = ps_record_host_probe ();
  suggest_output (self);
  update (self);
}

static const char *
get_command (PsRecordSetup *self)
{
  return self->options.command;
}

static void
set_command (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.command, text);
  update (self);
}

static const char *
get_pids (PsRecordSetup *self)
{
  return self->options.pids;
}

static void
set_pids (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.pids, text);
  update (self);
}

static const char *
get_folder (PsRecordSetup *self)
{
  return self->options.folder;
}

static void
set_folder (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.folder, text);
  suggest_output (self);
  update (self);
}

static const char *
get_output (PsRecordSetup *self)
{
  return self->options.output;
}

static void
set_output (PsRecordSetup *self, const char *text)
{
  self->output_chosen |= g_strcmp0 (text, self->options.output) != 0;
  replace_text (&self->options.output, text);
  update (self);
}

static const char *
get_events (PsRecordSetup *self)
{
  return self->options.events;
}

static void
set_events (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.events, text);
  update (self);
}

static const char *
get_function (PsRecordSetup *self)
{
  return self->options.function;
}

static void
set_function (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.function, text);
  update (self);
}

static const char *
get_extra (PsRecordSetup *self)
{
  return self->options.extra;
}

static void
set_extra (PsRecordSetup *self, const char *text)
{
  replace_text (&self->options.extra, text);
  update (self);
}

static guint
get_runs (PsRecordSetup *self)
{
  return self->options.runs;
}

static void
set_runs (PsRecordSetup *self, guint runs)
{
  self->options.runs = runs;
  update (self);
}

static double
get_duration (PsRecordSetup *self)
{
  return self->options.duration;
}

static void
set_duration (PsRecordSetup *self, double duration)
{
  self->options.duration = duration;
  update (self);
}

static gboolean
get_attach (PsRecordSetup *self)
{
  return self->attach;
}

static void
set_attach (PsRecordSetup *self, gboolean attach)
{
  self->attach = attach;
  update (self);
}

static gboolean
get_system_wide (PsRecordSetup *self)
{
  return self->system_wide;
}

static void
set_system_wide (PsRecordSetup *self, gboolean system_wide)
{
  self->system_wide = system_wide;
  update (self);
}

static guint
get_frequency (PsRecordSetup *self)
{
  return self->options.frequency;
}

static void
set_frequency (PsRecordSetup *self, guint frequency)
{
  self->options.frequency = frequency;
  update (self);
}

static guint
get_stacks (PsRecordSetup *self)
{
  return self->options.stacks;
}

static void
set_stacks (PsRecordSetup *self, guint stacks)
{
  self->options.stacks = stacks;
  update (self);
}

static gboolean
get_waits (PsRecordSetup *self)
{
  return self->options.waits;
}

static void
set_waits (PsRecordSetup *self, gboolean waits)
{
  self->options.waits = waits;
  update (self);
}

const PsRecordOptions *
ps_record_setup_get_options (PsRecordSetup *self)
{
  return &self->options;
}

const PsRecordHost *
ps_record_setup_get_host (PsRecordSetup *self)
{
  return &self->host;
}

const PsRecordPlan *
ps_record_setup_get_plan (PsRecordSetup *self)
{
  return self->plan;
}

const char *
ps_record_setup_get_hint (PsRecordSetup *self)
{
  return self->error != NULL ? self->error->message : NULL;
}

static char *
dup_process_name (PsRecordSetup *self)
{
  g_autoptr (PsProcess) process = NULL;
  gint64 pid;

  /* A sandbox has its own processes. */
  if (!self->host.sandboxed &&
      g_ascii_string_to_signed (self->options.pids, 10, 1, G_MAXINT, &pid, NULL))
    process = ps_process_new ((int) pid);
  return g_strdup (process != NULL ? process->name : "");
}

static const char *
describe_stacks (PsRecordSetup *self)
{
  switch (self->options.stacks)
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

static const char *
describe_waits (PsRecordSetup *self)
{
  if (ps_record_host_sees_tracepoints (&self->host))
    return _ ("Also record waits and wake-ups, for the critical path");
  return ps_record_host_sees_kernel (&self->host)
             ? _ ("Also record where threads sleep or block")
             : _ ("Also record waits; their call stacks need permission to record the kernel");
}

static void
ps_record_setup_finalize (GObject *object)
{
  PsRecordSetup *self = PS_RECORD_SETUP (object);

  g_free ((char *) self->options.command);
  g_free ((char *) self->options.pids);
  g_free ((char *) self->options.folder);
  g_free ((char *) self->options.output);
  g_free ((char *) self->options.events);
  g_free ((char *) self->options.function);
  g_free ((char *) self->options.extra);
  g_clear_pointer (&self->plan, ps_record_plan_free);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (ps_record_setup_parent_class)->finalize (object);
}

static void
ps_record_setup_class_init (PsRecordSetupClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_record_setup_finalize;

  PS_INSTALL_PROPERTIES (klass, { "command", G_TYPE_STRING, get_command, set_command },
                         { "pids", G_TYPE_STRING, get_pids, set_pids },
                         { "folder", G_TYPE_STRING, get_folder, set_folder },
                         { "output", G_TYPE_STRING, get_output, set_output },
                         { "events", G_TYPE_STRING, get_events, set_events },
                         { "function", G_TYPE_STRING, get_function, set_function },
                         { "extra", G_TYPE_STRING, get_extra, set_extra },
                         { "runs", G_TYPE_UINT, get_runs, set_runs },
                         { "duration", G_TYPE_DOUBLE, get_duration, set_duration },
                         { "system-wide", G_TYPE_BOOLEAN, get_system_wide, set_system_wide },
                         { "attach", G_TYPE_BOOLEAN, get_attach, set_attach },
                         { "frequency", G_TYPE_UINT, get_frequency, set_frequency },
                         { "stacks", G_TYPE_UINT, get_stacks, set_stacks },
                         { "waits", G_TYPE_BOOLEAN, get_waits, set_waits },
                         { "hint", G_TYPE_STRING, ps_record_setup_get_hint },
                         { "process-name", G_TYPE_STRING, dup_process_name, .dups = TRUE },
                         { "stacks-description", G_TYPE_STRING, describe_stacks },
                         { "waits-description", G_TYPE_STRING, describe_waits });
}

static void
ps_record_setup_init (PsRecordSetup *self)
{
  self->options = (PsRecordOptions){ .command = g_strdup (""),
                                     .pids = g_strdup (""),
                                     .folder = g_strdup (""),
                                     .events = g_strdup (""),
                                     .function = g_strdup (""),
                                     .extra = g_strdup (""),
                                     .runs = 1,
                                     .frequency = 1 };
  ps_record_setup_refresh (self);
}
