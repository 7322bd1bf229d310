#include "ps-event-choice.h"

#include "ps-query-spec.h"

void
ps_event_choice_clear (PsEventChoice *self)
{
  g_clear_pointer (&self->key, g_free);
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->label, g_free);
}

/* "cpu_atom/cycles/P" becomes "cycles:P", as it is called where all cores are alike. */
static char *
dup_name_without_core (const PsEvent *event, const char *name)
{
  const char *first = strchr (name, '/'), *last = strrchr (name, '/'), *modifiers;

  if (event->core == NULL || first == last || !g_str_has_prefix (name, event->core))
    return g_strdup (name);

  modifiers = last + 1 + (last[1] == ':');
  return g_strdup_printf ("%.*s%s%s", (int) (last - first - 1), first + 1,
                          *modifiers != '\0' ? ":" : "", modifiers);
}

char *
ps_event_name_shorten (const char *name)
{
  static const char *const sampling[] = { "freq",       "period",      "call-graph",   "stack-size",
                                          "max-stack",  "branch_type", "time",         "inherit",
                                          "no-inherit", "overwrite",   "no-overwrite", NULL };
  g_auto (GStrv) parts = g_strsplit (name, "/", 4);
  g_auto (GStrv) terms = g_strv_length (parts) == 3 ? g_strsplit (parts[1], ",", -1) : NULL;
  g_autoptr (GString) kept = g_string_new (NULL);

  if (g_str_has_prefix (name, "mem:0x0"))
    {
      const char *address = name + strlen ("mem:0x");

      while (address[0] == '0' && g_ascii_isxdigit (address[1]))
        address++;
      return g_strconcat ("mem:0x", address, NULL);
    }
  if (terms == NULL)
    return g_strdup (name);

  for (char **term = terms; *term != NULL; term++)
    {
      g_autofree char *key = g_strndup (*term, strcspn (*term, "="));

      if (!g_strv_contains (sampling, key))
        g_string_append_printf (kept, "%s%s", kept->len > 0 ? "," : "", *term);
    }

  if (kept->len > 0)
    return g_strdup_printf ("%s/%s/%s", parts[0], kept->str, parts[2]);
  return g_strconcat (parts[0], parts[2][0] != '\0' && parts[2][0] != ':' ? ":" : "", parts[2],
                      NULL);
}

static gboolean
is_later_kind (const PsProfile *profile, guint32 event)
{
  return profile->events[event].core != NULL && profile->events[event].whole < event;
}

/* @next leads from an event to the same on the next kind of core. */
static void
add_event (GArray *choices, const PsEvent *events, guint32 first, const guint32 *next)
{
  if (next[first] != PS_NONE)
    {
      PsEventChoice sum = { .name = dup_name_without_core (&events[first], events[first].name),
                            .event = first,
                            .whole = TRUE };

      for (guint32 i = first; i != PS_NONE; i = next[i])
        {
          sum.total.samples += events[i].total.samples;
          sum.total.period += events[i].total.period;
        }
      g_array_append_val (choices, sum);
    }

  for (guint32 i = first; i != PS_NONE; i = next[i])
    {
      PsEventChoice one = { .name = g_strdup (events[i].name),
                            .event = i,
                            .total = events[i].total };

      g_array_append_val (choices, one);
    }
}

/* Where the kinds of core have one name, it is their sum's. */
static void
give_keys (GArray *choices, const PsEvent *events)
{
  g_autoptr (GHashTable) owners = g_hash_table_new (g_str_hash, g_str_equal);
  PsEventChoice *first = (PsEventChoice *) (gpointer) choices->data;

  g_hash_table_insert (owners, (gpointer) PS_EVENT_ALL, NULL);
  g_hash_table_insert (owners, (gpointer) PS_EVENT_WALL_CLOCK, NULL);
  g_hash_table_insert (owners, (gpointer) PS_EVENT_CRITICAL_PATH, NULL);

  for (guint i = 0; i < choices->len; i++)
    {
      PsEventChoice *owner;

      if (!g_hash_table_lookup_extended (owners, first[i].name, NULL, (gpointer *) &owner))
        g_hash_table_insert (owners, first[i].name, &first[i]);
      else if (owner != NULL && !(owner->whole && owner->event == events[first[i].event].whole))
        g_hash_table_insert (owners, first[i].name, NULL);
    }

  for (guint i = 0; i < choices->len; i++)
    {
      PsEventChoice *choice = &first[i];
      gboolean by_name = g_hash_table_lookup (owners, choice->name) == choice &&
                         !g_ascii_isdigit (choice->name[0]);
      const char *core = choice->whole ? NULL : events[choice->event].core;

      choice->key = by_name ? g_strdup (choice->name)
                            : g_strdup_printf ("%u%s", choice->event, choice->whole ? "+" : "");
      if (by_name)
        choice->label = g_strdup (choice->name);
      else if (core != NULL && strstr (choice->name, core) == NULL)
        choice->label = g_strdup_printf ("%s (%s, %s)", choice->name, choice->key, core);
      else
        choice->label = g_strdup_printf ("%s (%s)", choice->name, choice->key);
    }
}

static GArray *
list_all (const PsProfile *profile)
{
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (PsEventChoice));
  g_autofree guint32 *next = g_new (guint32, profile->n_events);

  g_array_set_clear_func (choices, (GDestroyNotify) ps_event_choice_clear);
  for (guint32 i = 0; i < profile->n_events; i++)
    next[i] = PS_NONE;

  for (guint32 i = profile->n_events; i-- > 0;)
    if (is_later_kind (profile, i))
      {
        next[i] = next[profile->events[i].whole];
        next[profile->events[i].whole] = i;
      }

  for (guint32 i = 0; i < profile->n_events; i++)
    if (!is_later_kind (profile, i))
      add_event (choices, profile->events, i, next);

  give_keys (choices, profile->events);
  return choices;
}

GArray *
ps_event_choices_list (const PsProfile *profile)
{
  g_autoptr (GArray) all = list_all (profile);
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (PsEventChoice));

  g_array_set_clear_func (choices, (GDestroyNotify) ps_event_choice_clear);
  for (guint i = 0; i < all->len; i++)
    {
      PsEventChoice *choice = &g_array_index (all, PsEventChoice, i);

      if (choice->total.samples > 0)
        {
          g_array_append_vals (choices, choice, 1);
          *choice = (PsEventChoice){ 0 };
        }
    }

  return choices;
}

typedef enum
{
  FIT_NONE,
  FIT_WITHOUT_CORE,
  FIT_START,
  FIT_NAME,
  FIT_INDEX,
} Fit;

/* "cycles" names "cycles:ppp", and "cpu-clock" names "cpu-clock/freq=99/". */
static Fit
fit_name (const char *text, const char *name)
{
  gsize length = strlen (text);

  if (length == 0 || name == NULL || strncmp (text, name, length) != 0)
    return FIT_NONE;
  if (name[length] == '\0')
    return FIT_NAME;
  return strchr (":/,", name[length]) != NULL || text[length - 1] == '/' ? FIT_START : FIT_NONE;
}

static Fit
fit_choice (const PsProfile *profile, const PsEventChoice *choice, const char *text)
{
  const PsEvent *event = &profile->events[choice->event];
  const char *recorded = event->recorded_name != NULL ? event->recorded_name : event->name;
  g_autofree char *plain = dup_name_without_core (event, recorded);
  g_autofree char *index = g_strdup_printf ("%u%s", choice->event, choice->whole ? "+" : "");
  Fit fit;

  if (text == NULL)
    return event->is_default && choice->total.samples > 0 ? FIT_INDEX : FIT_NAME;
  if (g_str_equal (text, index))
    return FIT_INDEX;

  fit = MAX (fit_name (text, choice->name), fit_name (text, choice->whole ? plain : recorded));
  return fit == FIT_NONE && fit_name (text, plain) != FIT_NONE ? FIT_WITHOUT_CORE : fit;
}

/* Names repeat, so among equals the first with samples is meant. */
gboolean
ps_event_choice_find (const PsProfile *profile, const char *text, PsEventChoice *choice)
{
  g_autoptr (GArray) all = list_all (profile);
  PsEventChoice *best = NULL;
  guint best_rank = 0;

  for (guint i = 0; i < all->len; i++)
    {
      PsEventChoice *next = &g_array_index (all, PsEventChoice, i);
      Fit fit = fit_choice (profile, next, text);
      guint rank = fit != FIT_NONE ? 2 * fit + (next->total.samples > 0) : 0;

      if (rank > best_rank)
        {
          best = next;
          best_rank = rank;
        }
    }

  if (best == NULL)
    return FALSE;

  *choice = *best;
  *best = (PsEventChoice){ 0 };
  return TRUE;
}
