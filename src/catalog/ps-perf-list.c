#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-catalog-private.h"

/* What `perf list` prints. Before perf 6.2 it has no JSON, only this:
 *
 *     page-faults OR faults          [Software event]
 *   cache:
 *     l1d.replacement
 *          [A description, which may take
 *           several lines]
 *           cpu/event=0x51,umask=0x1/
 *
 * After the line "Metric Groups:" a heading is a group, and a second bracket holds a formula. */

static const struct
{
  const char *type, *pmu, *topic;
} types[] = {
  { "Hardware event", "hardware", "hardware" },
  { "Hardware cache event", "hardware", "cache" },
  { "Software event", "software", "software" },
  { "Tracepoint event", "tracepoint", "tracepoint" },
  { "Tool event", "tool", "tool" },
  { "SDT event", "sdt", "tracepoint" },
};

PsPmuEvent *
ps_catalog_add_listed (PsCatalogBuilder *self,
                       const char *name,
                       const char *pmu,
                       const char *type,
                       const char *encoding)
{
  g_auto (GStrv) encoded = g_strsplit (encoding != NULL ? encoding : "", "/", 3);
  g_auto (GStrv) qualified = g_strsplit (name, "/", 3);
  gboolean has_terms = g_strv_length (encoded) == 3 && ps_terms_are_plain (encoded[1]);
  const char *topic = "kernel PMU";
  PsPmuEvent *event;

  if (g_strv_length (qualified) == 3)
    {
      pmu = qualified[0];
      name = qualified[1];
    }
  if (pmu == NULL && has_terms)
    pmu = encoded[0];
  if (g_strcmp0 (pmu, "default_core") == 0)
    pmu = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_strcmp0 (type, types[i].type) == 0)
      {
        pmu = types[i].pmu;
        topic = types[i].topic;
        has_terms = FALSE;
      }

  event = ps_catalog_builder_add_event (self, pmu, name);
  event->entry.topic = topic;
  if (has_terms)
    {
      self->has_listed_terms = TRUE;
      event->terms = ps_catalog_builder_string (self, encoded[1]);
      event->incomplete = strchr (event->terms, '?') != NULL;
    }
  else
    {
      event->kind = PS_PMU_EVENT_NAMED;
      event->entry.name = ps_catalog_builder_string (self, name);
    }

  return event;
}

static const char *
cut_notes (PsCatalogBuilder *self, PsPmuEvent *event, const char *description)
{
  g_autofree char *text = g_strdup (description);
  char *note;

  if ((note = strstr (text, ". Unit: ")) != NULL)
    *note = '\0';

  if (g_str_has_suffix (text, "(Must be precise)") || g_str_has_suffix (text, "(Precise event)"))
    {
      note = strrchr (text, '(');
      event->precise = note[1] == 'M' ? PS_PRECISE_MUST : PS_PRECISE_CAN;
      *note = '\0';
    }
  else if (strstr (text, "(Precise Event)") != NULL)
    event->precise = PS_PRECISE_CAN;

  if ((note = strstr (text, "Spec update: ")) != NULL)
    {
      event->errata = ps_catalog_builder_string (self, note + strlen ("Spec update: "));
      *note = '\0';
    }

  if ((note = strstr (text, "Supports address when precise")) != NULL)
    {
      event->data_address = TRUE;
      *note = '\0';
    }

  return ps_catalog_builder_string (self, text);
}

void
ps_catalog_take_notes (PsCatalogBuilder *self, PsPmuEvent *event)
{
  event->entry.brief = cut_notes (self, event, event->entry.brief);
  event->entry.details = cut_notes (self, event, event->entry.details);
}

/* Older versions of perf say only there which kind of core a formula is for. */
void
ps_catalog_take_metric_notes (PsCatalogBuilder *self, PsMetric *metric)
{
  g_autofree char *text = g_strdup (metric->entry.brief);
  char *note = strstr (text, "Unit: cpu_");

  if (note == NULL)
    return;

  metric->entry.pmu = ps_catalog_builder_string (self, note + strlen ("Unit: "));
  *note = '\0';
  if (g_str_has_suffix (text, ". "))
    note[-2] = '\0';
  metric->entry.brief = ps_catalog_builder_string (self, text);
}

static gboolean
can_be_wide (const PsTerm *term, const PsPmuEvent *event, PsCpuKind kind)
{
  if (g_str_equal (term->name, "umask"))
    return term->value > 0xff && !ps_pmu_is_core (event->entry.pmu);
  if (g_str_equal (term->name, "event"))
    return kind == PS_CPU_POWER;
  return g_str_equal (term->name, "offcore_rsp") ||
         (g_str_has_prefix (term->name, "config") && !g_str_equal (event->entry.pmu, "software"));
}

/* perf 6.1 and 6.3 print only the low 32 bits of a term, which makes another event of most offcore
 * ones. A listing does not tell its version, but one longer value shows that it is sound. */
void
ps_catalog_doubt_wide_terms (PsCatalogBuilder *self, guint first)
{
  g_autoptr (GPtrArray) doubtful = g_ptr_array_new ();

  for (guint i = first; i < self->catalog->events->len; i++)
    {
      PsPmuEvent *event = self->catalog->events->pdata[i];
      g_autoptr (GArray) terms = ps_terms_parse (event->terms);

      for (guint j = 0; j < terms->len; j++)
        {
          const PsTerm *term = &g_array_index (terms, PsTerm, j);

          if (term->numeric && term->value > G_MAXUINT32)
            return;
          if (can_be_wide (term, event, self->catalog->kind))
            g_ptr_array_add (doubtful, event);
        }
    }

  for (guint i = 0; i < doubtful->len; i++)
    ((PsPmuEvent *) doubtful->pdata[i])->cut = ((PsPmuEvent *) doubtful->pdata[i])->incomplete =
        TRUE;
}

/* The lines of one entry. */
typedef struct
{
  PsCatalogBuilder *builder;
  const char *source;
  GString *heading, *title, *body;
  gboolean in_metrics;
  guint n_sure; /* entries that nothing but perf list would have */
} Lines;

/* "name OR alias   [Type]" */
static void
add_one_line_event (Lines *self, char *title)
{
  char *type = strrchr (title, '[');
  char *alias = strstr (title, " OR ");
  PsPmuEvent *event;

  *type++ = '\0';
  type[strlen (type) - 1] = '\0';
  if (!g_str_has_suffix (type, " event") || *g_strchomp (title) == '\0')
    return;

  if (alias != NULL)
    {
      *alias = '\0';
      alias += strlen (" OR ");
    }

  /* For an event of a PMU, the alias is "pmu/name/". */
  if (alias != NULL && strchr (alias, '/') != NULL)
    title = g_steal_pointer (&alias);

  event = ps_catalog_add_listed (self->builder, title, NULL, type, NULL);
  event->alias = ps_catalog_builder_string (self->builder, alias);
  event->entry.source = self->source;
  self->n_sure++;
}

static void
add_described_event (Lines *self, const char *name, char *body)
{
  char *end = strrchr (body, ']');
  char *encoding = g_strstrip (end != NULL ? end + 1 : body);
  PsPmuEvent *event = ps_catalog_add_listed (self->builder, name, NULL, NULL, encoding);

  if (end != NULL)
    {
      *end = '\0';
      event->entry.brief = ps_catalog_builder_string (self->builder, body + (*body == '['));
    }

  ps_catalog_take_notes (self->builder, event);
  event->entry.topic = ps_catalog_builder_string (self->builder, self->heading->str);
  event->entry.source = self->source;
  self->n_sure += event->kind == PS_PMU_EVENT_TERMS || *body == '[';
}

static void
add_metric (Lines *self, const char *name, char *body)
{
  char *formula = g_strrstr (body, "] [");
  PsMetric *metric;

  if (formula == NULL || *body != '[' || !g_str_has_suffix (body, "]"))
    return;

  *formula = '\0';
  formula += strlen ("] [");
  formula[strlen (formula) - 1] = '\0';

  metric = ps_catalog_builder_add_metric (self->builder, NULL, name, formula, NULL);
  if (metric == NULL)
    {
      self->builder->catalog->n_skipped++;
      ps_catalog_builder_warn (self->builder,
                               _ ("%s: Skipped the metric “%s”, whose formula is bad"),
                               self->source, name);
      return;
    }

  metric->entry.brief = ps_catalog_builder_string (self->builder, body + 1);
  metric->entry.source = self->source;
  ps_catalog_take_metric_notes (self->builder, metric);
  metric->groups = ps_catalog_builder_string (self->builder, self->heading->str);
  self->n_sure++;
}

static void
end_entry (Lines *self)
{
  char *title = self->title->str;

  if (g_str_has_suffix (title, "]") && strchr (title, '[') != NULL)
    add_one_line_event (self, title);
  else if (*title != '\0' && strchr (title, ' ') == NULL && self->in_metrics)
    add_metric (self, title, self->body->str);
  else if (g_ascii_isalnum (*title) && strpbrk (title, " \"{}") == NULL && self->body->len > 0)
    add_described_event (self, title, self->body->str);

  g_string_truncate (self->title, 0);
  g_string_truncate (self->body, 0);
}

gboolean
ps_catalog_read_perf_list (PsCatalogBuilder *self, const char *text, const char *source)
{
  g_autoptr (GString) heading = g_string_new (NULL);
  g_autoptr (GString) title = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  Lines lines = { self, source, heading, title, body };
  PsCatalog *catalog = self->catalog;
  guint n_events = catalog->events->len;

  while (*text != '\0' && catalog->events->len <= PS_CATALOG_MAX_EVENTS &&
         catalog->metrics->len <= PS_CATALOG_MAX_METRICS)
    {
      gsize length = strcspn (text, "\n");
      gsize indent = strspn (text, " ");
      g_autofree char *line = g_strstrip (g_strndup (text, length));

      text += length + (text[length] != '\0');

      if (indent > 2)
        {
          g_string_append_printf (body, "%s%s", body->len > 0 ? " " : "", line);
          continue;
        }

      end_entry (&lines);
      if (indent > 0)
        g_string_assign (title, line);
      else if (g_str_has_prefix (line, "Metric Groups:") || g_str_equal (line, "Metrics:"))
        lines.in_metrics = TRUE;
      else if (*line != '\0')
        g_string_truncate (g_string_assign (heading, line), strcspn (line, ":"));
    }
  end_entry (&lines);

  if (lines.n_sure == 0)
    g_ptr_array_set_size (catalog->events, n_events);
  else if (*text != '\0')
    ps_catalog_builder_warn (self, _ ("“%s” has too many entries, so its end was not read"),
                             source);
  return lines.n_sure > 0;
}
