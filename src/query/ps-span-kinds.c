#include "config.h"

#include "ps-span-kinds.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-event-choice.h"

/* A word in the name of a begin, and one that may stand for it in the name of its end. */
static const char *const words[][2] = {
  { "enter", "exit" }, { "enter", "leave" }, { "entry", "exit" },   { "entry", "return" },
  { "begin", "end" },  { "begin", "done" },  { "begin", "finish" }, { "start", "end" },
  { "start", "done" }, { "start", "stop" },  { "start", "finish" },
};

/* These are recorded for the sake of waits, and those of a disk end in another thread. */
static const char *const unoffered[] = { "sched:", "block:", "power:" };

gboolean
ps_event_marks_spans (const PsEvent *event)
{
  const PsContents needs = PS_HAS_TIMES | PS_HAS_THREADS;

  return (event->has & needs) == needs && event->most_period <= 1 && !event->skips_switches &&
         event->kind != PS_EVENT_KIND_CPU_TIME && event->kind != PS_EVENT_KIND_OFF_CPU &&
         !ps_event_needs_counter (event);
}

static guint32
find_event (const PsProfile *profile, const char *text, gssize length)
{
  g_autofree char *name = length < 0 ? g_strdup (text) : g_strndup (text, length);
  g_auto (PsEventChoice) choice = { 0 };

  return ps_event_choice_find (profile, name, &choice) ? choice.event : PS_NONE;
}

static gboolean
refuse_unknown (const PsProfile *profile, const char *text, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_events; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", profile->events[i].name);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("Spans need one or two of the recording’s events, not “%s”. It has: %s"), text,
               names->str);
  return FALSE;
}

static gboolean
check_event (const PsEvent *event, GError **error)
{
  if (event->total.samples == 0 || ps_event_marks_spans (event))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("“%s” cannot mark spans, because not every hit of it was recorded with its time "
                  "and thread. Record a tracepoint or a probe, without “-F” and “-c”."),
               event->name);
  return FALSE;
}

/* An event's name may have commas of its own. */
gboolean
ps_span_kind_find (const PsProfile *profile, const char *text, PsSpanKind *kind, GError **error)
{
  kind->begin = kind->end = find_event (profile, text, -1);

  for (const char *comma = strchr (text, ',');
       comma != NULL && (kind->begin == PS_NONE || kind->end == PS_NONE);
       comma = strchr (comma + 1, ','))
    *kind = (PsSpanKind){ find_event (profile, text, comma - text),
                          find_event (profile, comma + 1, -1) };

  if (kind->begin == PS_NONE || kind->end == PS_NONE)
    return refuse_unknown (profile, text, error);
  return check_event (&profile->events[kind->begin], error) &&
         check_event (&profile->events[kind->end], error);
}

/* Names repeat, and then only the index tells the events apart. */
static char *
dup_key (const PsProfile *profile, guint32 event)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if (i != event && g_str_equal (profile->events[i].name, profile->events[event].name))
      return g_strdup_printf ("%u", event);
  return g_strdup (profile->events[event].name);
}

char *
ps_span_kind_dup_name (const PsProfile *profile, PsSpanKind kind)
{
  g_autofree char *begin = dup_key (profile, kind.begin);
  g_autofree char *end = dup_key (profile, kind.end);

  return g_strconcat (begin, kind.end != kind.begin ? "," : NULL, end, NULL);
}

static gboolean
is_offered (const PsEvent *event)
{
  for (guint i = 0; i < G_N_ELEMENTS (unoffered); i++)
    if (g_str_has_prefix (event->name, unoffered[i]))
      return FALSE;
  return event->total.samples > 0 && ps_event_marks_spans (event) &&
         (event->kind == PS_EVENT_KIND_TRACEPOINT || event->kind == PS_EVENT_KIND_BPF_OUTPUT);
}

/* Without terms such as "/call-graph=no/", in which a begin and its end often differ. */
static char *
dup_plain_name (const PsEvent *event)
{
  const char *terms = event->kind == PS_EVENT_KIND_TRACEPOINT ? strchr (event->name, '/') : NULL;

  return terms != NULL ? g_strndup (event->name, terms - event->name) : g_strdup (event->name);
}

/* @unpaired has a PsEvent for each plain name. */
static const PsEvent *
take_end (GHashTable *unpaired, const char *begin)
{
  g_autoptr (GString) name = g_string_new (begin);
  const PsEvent *end = g_hash_table_lookup (unpaired, g_string_append (name, "__return")->str);

  for (guint i = 0; end == NULL && i < G_N_ELEMENTS (words); i++)
    {
      gsize length = strlen (words[i][0]);

      for (const char *at = begin; end == NULL && (at = strstr (at, words[i][0])) != NULL; at++)
        if ((at == begin || !g_ascii_isalpha (at[-1])) && !g_ascii_isalpha (at[length]))
          {
            g_string_printf (name, "%.*s%s%s", (int) (at - begin), begin, words[i][1], at + length);
            end = g_hash_table_lookup (unpaired, name->str);
          }
    }

  if (end != NULL)
    g_hash_table_remove (unpaired, name->str);
  return end;
}

GArray *
ps_span_kinds_list (const PsProfile *profile)
{
  g_autoptr (GHashTable) unpaired = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *kinds = g_array_new (FALSE, FALSE, sizeof (PsSpanKind));

  for (guint32 i = profile->n_events; i-- > 0;)
    if (is_offered (&profile->events[i]))
      g_hash_table_insert (unpaired, dup_plain_name (&profile->events[i]), &profile->events[i]);

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      g_autofree char *name = dup_plain_name (&profile->events[i]);
      const PsEvent *end;

      if (g_hash_table_lookup (unpaired, name) == &profile->events[i] &&
          (end = take_end (unpaired, name)) != NULL)
        {
          g_array_append_vals (kinds, &((PsSpanKind){ i, end - profile->events }), 1);
          g_hash_table_remove (unpaired, name);
        }
    }

  if (kinds->len > 0)
    return kinds;

  /* The futex call alone is there to name locks. */
  for (guint32 i = 0; i < profile->n_events; i++)
    if (is_offered (&profile->events[i]) &&
        !g_str_has_prefix (profile->events[i].name, "syscalls:sys_enter_futex"))
      g_array_append_vals (kinds, &((PsSpanKind){ i, i }), 1);
  return kinds;
}
