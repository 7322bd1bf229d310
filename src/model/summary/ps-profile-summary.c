#include "config.h"

#include "ps-profile-summary.h"

#include <glib/gi18n.h>

#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-properties.h"
#include "ps-shell.h"
#include "ps-text.h"

#define MOST_EVENTS 24
/* A command line can be megabytes long. */
#define MAX_COMMAND_LENGTH 1000

struct _PsProfileSummary
{
  GObject parent_instance;

  PsProfile *profile; /* kept alive by `health` */
  PsHealthList *health;
  GListStore *events, *facts;
};

G_DEFINE_FINAL_TYPE (PsProfileSummary, ps_profile_summary, G_TYPE_OBJECT)

static char *
dup_command (PsProfileSummary *self)
{
  const PsFileInfo *info = self->profile->info;
  g_autoptr (GString) command = NULL;
  g_autofree char *program = NULL;

  if (info->command_line == NULL || info->command_line[0] == NULL)
    return NULL;

  program = g_path_get_basename (info->command_line[0]);
  command = g_string_new (program);
  for (char **word = info->command_line + 1; *word != NULL && command->len < MAX_COMMAND_LENGTH;
       word++)
    {
      g_autofree char *quoted = ps_shell_quote (*word);

      g_string_append_printf (command, " %s", quoted);
    }

  if (info->arguments_left_out)
    g_string_append (command, " …");
  return g_utf8_substring (command->str, 0,
                           MIN (g_utf8_strlen (command->str, -1), MAX_COMMAND_LENGTH));
}

static char *
dup_machine (PsProfileSummary *self)
{
  const PsFileInfo *info = self->profile->info;
  g_autofree char *cpus =
      g_strdup_printf (ngettext ("%u CPU", "%u CPUs", info->n_cpus), info->n_cpus);
  const char *parts[] = { info->hostname, info->cpu_description, info->n_cpus > 0 ? cpus : NULL };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL && parts[i][0] != '\0')
      g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", parts[i]);
  return g_string_free (text, text->len == 0);
}

static char *
dup_duration (PsProfileSummary *self)
{
  if (!(self->profile->has & PS_HAS_TIMES))
    return NULL;
  return ps_format_duration (self->profile->totals.last_time - self->profile->totals.first_time);
}

static char *
dup_threads (PsProfileSummary *self)
{
  return self->profile->has & PS_HAS_THREADS ? ps_format_count (self->profile->totals.n_tids)
                                             : NULL;
}

/* Newer kernels report one loss in both ways. */
static char *
dup_lost (PsProfileSummary *self)
{
  if (self->profile->info->format != PS_FILE_PERF_DATA)
    return NULL;
  return ps_format_count (
      MAX (self->profile->totals.lost_samples, self->profile->totals.lost_events));
}

static GListStore *
get_events (PsProfileSummary *self)
{
  return self->events;
}

static GListStore *
get_facts (PsProfileSummary *self)
{
  return self->facts;
}

static PsHealthList *
get_health (PsProfileSummary *self)
{
  return self->health;
}

/* Takes @value, which may be NULL. */
static void
add_fact (PsProfileSummary *self, const char *name, char *value)
{
  if (value != NULL)
    ps_summary_row_append (self->facts, &(PsSummaryLine){ .name = name, .value = value });
  g_free (value);
}

static void
list_facts (PsProfileSummary *self)
{
  const PsFileInfo *info = self->profile->info;
  g_autoptr (GDateTime) date =
      info->modified > 0 ? g_date_time_new_from_unix_local (info->modified) : NULL;

  add_fact (self, _ ("File"), ps_text_sanitize (self->profile->path, -1));
  add_fact (self, _ ("Size"), g_format_size (info->size));
  add_fact (self, _ ("Modified"), date != NULL ? g_date_time_format (date, "%x %X") : NULL);
  add_fact (self, _ ("Machine"), dup_machine (self));
  add_fact (self, _ ("Kernel"), g_strdup (info->os_release));
  add_fact (self, _ ("Architecture"), g_strdup (info->machine));
  add_fact (self, _ ("Memory"), info->total_memory > 0 ? g_format_size (info->total_memory) : NULL);
  add_fact (self, _ ("perf Version"), g_strdup (info->perf_version));
}

static void
add_event (PsProfileSummary *self, const char *name, const char *key, PsCost total, PsUnit unit)
{
  g_autofree char *samples = ps_format_value (total.samples, PS_UNIT_SAMPLES);
  g_autofree char *cost = unit != PS_UNIT_SAMPLES ? ps_format_value (total.period, unit) : NULL;
  g_autofree char *brief = ps_event_name_shorten (name);
  gboolean sums = (self->profile->has & PS_HAS_SUMS) && cost != NULL;

  if (g_list_model_get_n_items (G_LIST_MODEL (self->events)) < MOST_EVENTS)
    ps_summary_row_append (
        self->events,
        &(PsSummaryLine){ PS_SUBJECT_EVENT, .key = key, .name = brief,
                          .detail = sums || total.period == total.samples ? NULL : cost,
                          .value = sums ? cost : samples, .tooltip = name });
}

static void
list_events (PsProfileSummary *self)
{
  const PsProfile *profile = self->profile;
  g_autoptr (GArray) choices = ps_event_choices_list (profile);

  for (guint i = 0; i < choices->len; i++)
    {
      const PsEventChoice *choice = &g_array_index (choices, PsEventChoice, i);

      add_event (self, choice->label, choice->key, choice->total,
                 profile->events[choice->event].unit);
    }

  /* perf adds its dummy event unasked, to carry the other records. */
  for (guint32 i = 0; i < profile->n_events && profile->n_events <= MOST_EVENTS; i++)
    if (profile->events[i].total.samples == 0 &&
        !g_str_has_prefix (profile->events[i].name, "dummy"))
      {
        g_autofree char *key = g_strdup_printf ("%u", i);

        add_event (self, profile->events[i].name, key, (PsCost){ 0 }, PS_UNIT_SAMPLES);
      }
}

PsProfileSummary *
ps_profile_summary_new (PsProfile *profile, GArray *health)
{
  PsProfileSummary *self = g_object_new (PS_TYPE_PROFILE_SUMMARY, NULL);

  self->profile = profile;
  self->health = ps_health_list_new (profile, health);
  list_facts (self);
  list_events (self);
  return self;
}

static void
ps_profile_summary_finalize (GObject *object)
{
  PsProfileSummary *self = PS_PROFILE_SUMMARY (object);

  g_clear_object (&self->health);
  g_object_unref (self->events);
  g_object_unref (self->facts);

  G_OBJECT_CLASS (ps_profile_summary_parent_class)->finalize (object);
}

static void
ps_profile_summary_class_init (PsProfileSummaryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_profile_summary_finalize;

  PS_INSTALL_PROPERTIES (klass, { "command", G_TYPE_STRING, dup_command, .dups = TRUE },
                         { "duration", G_TYPE_STRING, dup_duration, .dups = TRUE },

                         { "threads", G_TYPE_STRING, dup_threads, .dups = TRUE },
                         { "lost", G_TYPE_STRING, dup_lost, .dups = TRUE },
                         { "events", G_TYPE_LIST_MODEL, get_events },
                         { "facts", G_TYPE_LIST_MODEL, get_facts },
                         { "health", G_TYPE_LIST_MODEL, get_health });
}

static void
ps_profile_summary_init (PsProfileSummary *self)
{
  self->events = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->facts = g_list_store_new (PS_TYPE_SUMMARY_ROW);
}
