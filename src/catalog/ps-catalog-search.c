#include "ps-catalog-search.h"

#include <string.h>

typedef enum
{
  MATCH_EXACT,
  MATCH_NAME_START,
  MATCH_NAME,
  MATCH_TEXT,
  MATCH_NONE,
} Match;

typedef struct
{
  char *text;
  GPatternSpec *pattern;
  GArray *terms;
  gboolean is_config;
  guint64 config;
} Word;

static void
clear_word (gpointer data)
{
  Word *word = data;

  g_free (word->text);
  g_clear_pointer (&word->pattern, g_pattern_spec_free);
  g_clear_pointer (&word->terms, g_array_unref);
}

static GArray *
parse_words (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_auto (GStrv) parts = g_strsplit_set (valid, " \t\n", -1);
  GArray *words = g_array_new (FALSE, FALSE, sizeof (Word));

  g_array_set_clear_func (words, clear_word);

  for (char **part = parts; *part != NULL; part++)
    {
      Word word = { 0 };

      if (**part == '\0')
        continue;

      word.text = ps_catalog_fold (*part);
      if (strchr (word.text, '=') != NULL)
        {
          /* A whole spec may be pasted in. */
          g_auto (GStrv) pieces = g_strsplit (word.text, "/", 3);

          word.terms = ps_terms_parse (pieces[pieces[1] != NULL]);
        }
      else if (strpbrk (word.text, "*?") != NULL)
        word.pattern = g_pattern_spec_new (word.text);
      else if (word.text[0] == 'r')
        word.is_config =
            g_ascii_string_to_unsigned (word.text + 1, 16, 0, G_MAXUINT64, &word.config, NULL);
      else if (g_str_has_prefix (word.text, "0x"))
        word.is_config = ps_parse_number (word.text, &word.config);

      g_array_append_val (words, word);
    }

  return words;
}

/* The value of the term @name in @terms, or zero. This runs for every event at every keystroke, so
 * it allocates nothing. */
static guint64
term_value (const char *terms, const char *name)
{
  gsize length = strlen (name);

  for (const char *at = strstr (terms, name); at != NULL; at = strstr (at + 1, name))
    if ((at == terms || at[-1] == ',') && at[length] == '=')
      return g_ascii_strtoull (at + length + 1, NULL,
                               g_ascii_tolower (at[length + 1]) == '0' ? 0 : 10);
  return 0;
}

static gboolean
has_terms (const PsPmuEvent *event, const GArray *wanted)
{
  for (guint i = 0; i < wanted->len; i++)
    {
      const PsTerm *term = &g_array_index (wanted, PsTerm, i);

      if (g_str_equal (term->name, "name") && wanted->len > 1)
        continue;
      if (!term->numeric || term_value (event->terms, term->name) != term->value)
        return FALSE;
    }

  return wanted->len > 0 && *event->terms != '\0';
}

static Match
match_word (const PsCatalogEntry *entry, const Word *word)
{
  const PsPmuEvent *event = entry->is_metric ? NULL : (const PsPmuEvent *) entry;
  const char *found = strstr (entry->key, word->text);

  if (word->pattern != NULL)
    return g_pattern_spec_match_string (word->pattern, entry->key) ? MATCH_NAME : MATCH_NONE;

  if (found == entry->key)
    return entry->key[strlen (word->text)] == '\0' ? MATCH_EXACT : MATCH_NAME_START;

  if (event != NULL && (g_str_equal (event->alias, word->text) ||
                        (word->is_config && event->kind == PS_PMU_EVENT_TERMS &&
                         event->has_config && event->config[0] == word->config)))
    return MATCH_EXACT;
  if (found != NULL)
    return MATCH_NAME;

  if (event != NULL && word->terms != NULL)
    {
      const PsTerm *last =
          word->terms->len > 0 ? &g_array_index (word->terms, PsTerm, word->terms->len - 1) : NULL;

      /* Whole terms are compared by value; one that is still being typed, as text. */
      if (has_terms (event, word->terms))
        return MATCH_NAME;
      if (last != NULL && last->numeric)
        return MATCH_NONE;
    }

  return strstr (entry->haystack, word->text) != NULL ? MATCH_TEXT : MATCH_NONE;
}

static gboolean
has_topic (const PsCatalogEntry *entry, const char *topic)
{
  gsize length = strlen (topic);

  if (g_ascii_strcasecmp (entry->topic, topic) == 0)
    return TRUE;

  for (const char *group = entry->is_metric ? ((const PsMetric *) entry)->groups : "";
       *group != '\0';)
    {
      gsize size = strcspn (group, ";");

      if (size == length && g_ascii_strncasecmp (group, topic, length) == 0)
        return TRUE;
      group += size + (group[size] != '\0');
    }

  return FALSE;
}

static Match
match_entry (const PsCatalogEntry *entry, const PsCatalogFilter *filter, const GArray *words)
{
  Match worst = MATCH_EXACT, best = MATCH_NONE;

  if ((filter->pmu != NULL && g_ascii_strcasecmp (entry->pmu, filter->pmu) != 0) ||
      (filter->topic != NULL && !has_topic (entry, filter->topic)) ||
      (filter->among != NULL && !g_hash_table_contains (filter->among, entry)) ||
      (filter->precise &&
       (entry->is_metric || ((const PsPmuEvent *) entry)->precise == PS_PRECISE_NO)))
    return MATCH_NONE;

  for (guint i = 0; i < words->len && worst != MATCH_NONE; i++)
    {
      Match match = match_word (entry, &g_array_index (words, Word, i));

      worst = MAX (worst, match);
      best = MIN (best, match);
    }

  /* Only one word can start a name. */
  return worst == MATCH_NAME && best == MATCH_NAME_START ? best : worst;
}

static PsCatalogEntry *
get_entry (const PsCatalog *self, guint index)
{
  return index < self->events->len ? self->events->pdata[index]
                                   : self->metrics->pdata[index - self->events->len];
}

GPtrArray *
ps_catalog_search (const PsCatalog *self, const PsCatalogFilter *filter)
{
  g_autoptr (GArray) words = parse_words (filter->text);
  guint n = self->events->len + self->metrics->len;
  g_autofree guint8 *ranks = g_new (guint8, n);
  GPtrArray *found = g_ptr_array_new ();

  for (guint i = 0; i < n; i++)
    {
      const PsCatalogEntry *entry = get_entry (self, i);
      Match match = match_entry (entry, filter, words);

      /* Whoever gives a whole name, or chooses another CPU, is after those very events. */
      gboolean last = self->is_host && entry->obstacle != PS_OBSTACLE_NONE &&
                      (match != MATCH_EXACT || words->len == 0);

      ranks[i] = match == MATCH_NONE ? G_MAXUINT8 : match + (last ? MATCH_NONE : 0);
    }

  for (guint rank = 0; rank < 2 * MATCH_NONE; rank++)
    for (guint i = 0; i < n; i++)
      if (ranks[i] == rank)
        g_ptr_array_add (found, get_entry (self, i));

  return found;
}

static int
compare_words (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (*(char *const *) a, *(char *const *) b);
}

static GPtrArray *
list_distinct (const PsCatalog *self, gboolean topics)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *values = g_ptr_array_new ();

  for (guint i = 0; i < self->events->len + self->metrics->len; i++)
    {
      char *value = (char *) (topics ? get_entry (self, i)->topic : get_entry (self, i)->pmu);

      if (*value != '\0' && g_hash_table_add (seen, value))
        g_ptr_array_add (values, value);
    }

  g_ptr_array_sort (values, compare_words);
  return values;
}

GPtrArray *
ps_catalog_list_pmus (const PsCatalog *self)
{
  return list_distinct (self, FALSE);
}

GPtrArray *
ps_catalog_list_topics (const PsCatalog *self)
{
  return list_distinct (self, TRUE);
}
