#include "ps-record-events.h"

#include <string.h>

/* One event of a list: "cycles:u", "sched:sched_switch" or "cpu/event=0x3c,umask=1/u". */
typedef struct
{
  char *name, *terms, *modifiers;
} Event;

/* Returns TRUE when it has changed the terms. */
typedef gboolean (*EventFunc) (Event *event, gpointer data);

typedef struct
{
  EventFunc func;
  gpointer data;
} Visit;

typedef struct
{
  gboolean tracepoint, scheduler, kernel_only, clock, switch_counter;
} Kinds;

static gboolean
visit_match (const GMatchInfo *match, GString *list, gpointer data)
{
  const Visit *visit = data;
  g_autofree char *whole = g_match_info_fetch (match, 0);
  Event event = { g_match_info_fetch (match, 1), g_match_info_fetch (match, 2),
                  g_match_info_fetch (match, 3) };

  if (event.name == NULL || *event.name == '\0' || !visit->func (&event, visit->data))
    g_string_append (list, whole);
  else if (*event.terms == '\0')
    g_string_append_printf (list, "%s%s%s", event.name, *event.modifiers != '\0' ? ":" : "",
                            event.modifiers);
  else
    g_string_append_printf (list, "%s/%s/%s", event.name, event.terms, event.modifiers);

  g_free (event.name);
  g_free (event.terms);
  g_free (event.modifiers);
  return FALSE;
}

/* A group's modifiers and breakpoints are passed over. */
static void
visit_events (const PsRecordLine *line, EventFunc func, gpointer data)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("\\}[^,]*+|mem:[^,{}]*+|([^,{}/\\s:]++(?::(?![ukhIGHpPSDWebR]*+(?:[,{}\\s]|$))"
                   "[^,{}/\\s:]++)?)(?:/([^/]*+)/)?:?([^,{}]*+)",
                   G_REGEX_RAW, 0, NULL);
  g_autoptr (GPtrArray) lists = ps_record_line_list (line, "event");

  for (guint i = 0; i < lists->len; i++)
    {
      char **list = lists->pdata[i];
      char *changed =
          g_regex_replace_eval (regex, *list, -1, 0, 0, visit_match, &(Visit){ func, data }, NULL);

      if (changed != NULL)
        {
          g_free (*list);
          *list = changed;
        }
    }
}

static gboolean
is_tracepoint (const Event *event)
{
  return strchr (event->name, ':') != NULL;
}

static gboolean
counts_switches (const Event *event)
{
  return g_str_equal (event->name, "context-switches") || g_str_equal (event->name, "cs");
}

static gboolean
note_kind (Event *event, gpointer data)
{
  Kinds *kinds = data;

  kinds->tracepoint |= is_tracepoint (event);
  kinds->scheduler |= g_str_has_prefix (event->name, "sched:");
  kinds->kernel_only |= counts_switches (event) || strchr (event->modifiers, 'k') != NULL;
  kinds->switch_counter |= counts_switches (event);
  kinds->clock |= g_strv_contains (
      (const char *const[]){ "cpu-clock", "task-clock", "cycles", "cpu-cycles", NULL },
      event->name);
  return FALSE;
}

static Kinds
find_kinds (const PsRecordLine *line)
{
  Kinds kinds = { 0 };

  visit_events (line, note_kind, &kinds);
  return kinds;
}

gboolean
ps_record_events_have_tracepoint (const PsRecordLine *line)
{
  return find_kinds (line).tracepoint;
}

gboolean
ps_record_events_need_kernel (const PsRecordLine *line)
{
  return find_kinds (line).kernel_only;
}

void
ps_record_events_add_clock (PsRecordLine *line)
{
  if (!find_kinds (line).clock)
    ps_record_line_add (line, "event", "cpu-clock");
}

/* @data is the place of a name, which is cleared when @event stands for it. */
static gboolean
strike_name (Event *event, gpointer data)
{
  const char **name = data;

  if (*name != NULL && g_pattern_match_simple (event->name, *name))
    *name = NULL;
  return FALSE;
}

static gboolean
has_event (const PsRecordLine *line, const char *name)
{
  visit_events (line, strike_name, &name);
  return name == NULL;
}

void
ps_record_events_add_waits (PsRecordLine *line, const PsRecordHost *host)
{
  static const char *const scheduler[] = { "sched:sched_switch", "sched:sched_waking",
                                           "sched:sched_wakeup_new" };

  ps_record_events_add_clock (line);

  if (ps_record_host_sees_tracepoints (host))
    {
      for (guint i = 0; i < G_N_ELEMENTS (scheduler); i++)
        if (!has_event (line, scheduler[i]))
          ps_record_line_add (line, "event", scheduler[i]);

      /* It gives a lock's address. The switch that follows has the stack. */
      if (!host->lacks_syscall_events && !has_event (line, "syscalls:sys_enter_futex"))
        ps_record_line_add (line, "event", "syscalls:sys_enter_futex/call-graph=no/");
    }
  else if (ps_record_host_sees_kernel (host) && !find_kinds (line).switch_counter &&
           !has_event (line, scheduler[0]))
    {
      /* This too gives a wait its stack, and it needs no tracefs. */
      ps_record_line_add (line, "event", "context-switches");
    }

  ps_record_line_set (line, "switch-events", NULL);
}

static gboolean
is_rate (const char *term)
{
  return g_str_has_prefix (term, "freq=") || g_str_has_prefix (term, "period=");
}

static gboolean
is_about_stacks (const char *term)
{
  return g_str_has_prefix (term, "call-graph=") || g_str_has_prefix (term, "stack-size=") ||
         g_str_has_prefix (term, "max-stack=");
}

static gboolean
shapes_stacks (const char *term)
{
  return is_about_stacks (term) && !g_str_equal (term, "call-graph=no");
}

typedef gboolean (*TermFilter) (const char *term);

/* @data points to a TermFilter. */
static gboolean
clear_terms (Event *event, gpointer data)
{
  g_auto (GStrv) terms = g_strsplit (event->terms, ",", 0);
  GString *kept = g_string_new (NULL);
  gboolean changed = FALSE;

  for (guint i = 0; terms[i] != NULL; i++)
    if ((*(TermFilter *) data) (terms[i]))
      changed = TRUE;
    else
      g_string_append_printf (kept, "%s%s", kept->len > 0 ? "," : "", terms[i]);

  g_free (event->terms);
  event->terms = g_string_free (kept, FALSE);
  return changed;
}

void
ps_record_events_clear_rates (PsRecordLine *line)
{
  ps_record_line_remove (line, "freq");
  ps_record_line_remove (line, "count");
  visit_events (line, clear_terms, &(TermFilter){ is_rate });
}

void
ps_record_events_set_stacks (PsRecordLine *line, const char *method, gboolean for_all)
{
  ps_record_line_set (line, "call-graph", method);
  visit_events (line, clear_terms, &(TermFilter){ for_all ? is_about_stacks : shapes_stacks });
}

/* @data is the term for the events that are not switches, or NULL. */
static gboolean
add_rate (Event *event, gpointer data)
{
  const char *rate = counts_switches (event) ? "period=1" : data;
  g_auto (GStrv) terms = g_strsplit (event->terms, ",", 0);
  g_autofree char *before = NULL;

  for (guint i = 0; terms[i] != NULL; i++)
    if (is_rate (terms[i]))
      return FALSE;
  if (rate == NULL || is_tracepoint (event))
    return FALSE;

  before = event->terms;
  event->terms = g_strconcat (before, *before != '\0' ? "," : "", rate, NULL);
  return TRUE;
}

void
ps_record_events_keep_every_switch (PsRecordLine *line, gboolean beside_any)
{
  Kinds kinds = find_kinds (line);
  const char *frequency = ps_record_line_get (line, "freq");
  const char *period = ps_record_line_get (line, "count");
  g_autofree char *rate = NULL;

  if ((beside_any ? kinds.tracepoint : kinds.scheduler) && g_strcmp0 (period, "1") != 0)
    {
      /* "-F max" has no term. */
      if (frequency != NULL && g_ascii_isdigit (*frequency))
        rate = g_strconcat ("freq=", frequency, NULL);
      else if (period != NULL)
        rate = g_strconcat ("period=", period, NULL);

      ps_record_line_remove (line, "freq");
      ps_record_line_remove (line, "count");
    }

  visit_events (line, add_rate, rate);
}
