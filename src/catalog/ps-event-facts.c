#include "config.h"

#include "ps-event-facts.h"

#include <glib/gi18n.h>

#include "ps-event-use.h"

static void
clear_fact (gpointer data)
{
  g_free (((PsFact *) data)->text);
}

static void
add (GArray *facts, const char *title, const char *text, gboolean is_code)
{
  if (*text != '\0')
    g_array_append_vals (facts, &(PsFact){ title, g_strdup (text), is_code }, 1);
}

static void
add_encoding (GArray *facts, const PsPmuEvent *event)
{
  g_autoptr (GPtrArray) fields = ps_pmu_event_list_fields (event);

  add (facts, _ ("Terms"), event->terms, TRUE);

  for (guint i = 0; event->has_config && i < PS_N_CONFIGS; i++)
    {
      g_autofree char *text = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", event->config[i]);

      if (i == 0 || event->config[i] != 0)
        add (facts, ps_config_name (i), text, TRUE);
    }

  for (guint i = 0; i < fields->len; i++)
    {
      const PsLayoutField *field = fields->pdata[i];
      g_autofree char *bits = ps_layout_field_format (field);
      g_autofree char *text =
          g_strdup_printf ("%s = 0x%" G_GINT64_MODIFIER "x (%s)", field->name,
                           ps_layout_field_extract (field, event->config), bits);

      add (facts, i == 0 ? _ ("Bit Fields") : "", text, TRUE);
    }

  if (event->incomplete)
    add (facts, _ ("Encoding"),
         _ ("Incomplete: the event needs a setting that these terms lack, so perf is given its "
            "name"),
         FALSE);
  else if (event->kind == PS_PMU_EVENT_TERMS && !event->has_config)
    add (facts, _ ("Encoding"),
         event->layout == NULL ? _ ("The bit layout of this PMU is not known")
                               : _ ("The terms do not fit the bit layout of this CPU"),
         FALSE);
}

static void
add_event (GArray *facts, const PsPmuEvent *event, const PsCatalog *catalog)
{
  g_autoptr (PsEventUse) use = ps_event_use_new (catalog, event);
  g_autofree char *spec = ps_event_use_dup_sampling_spec (use);
  g_auto (GStrv) fields = g_strsplit (event->fields, "\n", -1);

  add (facts, _ ("Event Spec"), spec, TRUE);
  add (facts, _ ("Alias"), event->alias, TRUE);
  for (guint i = 0; fields[i] != NULL; i++)
    add (facts, i == 0 ? _ ("Fields") : "", fields[i], TRUE);
  add_encoding (facts, event);

  if (event->has_config && event->kind == PS_PMU_EVENT_TERMS && !event->incomplete)
    {
      g_autoptr (GPtrArray) same =
          ps_catalog_find_encoding (catalog, event->entry.pmu, event->config);

      g_ptr_array_remove (same, (gpointer) event);
      for (guint i = 0; i < same->len; i++)
        add (facts, i == 0 ? _ ("Same Encoding") : "", ((PsCatalogEntry *) same->pdata[i])->name,
             TRUE);
    }

  if (!use->can_sample)
    add (facts, _ ("Sampling"), _ ("Not possible: count it with perf stat"), FALSE);
  else if (event->precise != PS_PRECISE_NO)
    add (facts, _ ("Sampling"),
         event->precise == PS_PRECISE_MUST ? _ ("Must be precise") : _ ("Can be precise"), FALSE);
  if (event->data_address)
    add (facts, _ ("Data Address"), _ ("In precise samples"), FALSE);

  add (facts, _ ("Counters"), event->counters, TRUE);
  add (facts, _ ("Errata"), event->errata, TRUE);
}

static void
add_metric (GArray *facts, const PsMetric *metric)
{
  g_autofree char *scale = g_strdup_printf ("%g", metric->scale);
  g_auto (GStrv) groups = g_strsplit (metric->groups, ";", -1);
  g_autofree char *list = g_strjoinv (", ", groups);

  add (facts, _ ("Formula"), metric->formula, TRUE);
  add (facts, _ ("Scale"), metric->scale != 1 ? scale : "", FALSE);
  add (facts, _ ("Unit"), metric->unit, FALSE);
  add (facts, _ ("Threshold"), metric->threshold, TRUE);
  add (facts, _ ("Groups"), list, FALSE);
}

static const char *
explain_obstacle (PsObstacle obstacle)
{
  switch (obstacle)
    {
    case PS_OBSTACLE_OTHER_CPU:
      return _ ("This computer has another CPU");
    case PS_OBSTACLE_NO_PMU:
      return _ ("This computer lacks the counters, as most virtual machines do");
    case PS_OBSTACLE_UNSUPPORTED:
      return _ ("This computer’s CPU or kernel does not support it");
    default:
      return "";
    }
}

GArray *
ps_catalog_entry_list_facts (const PsCatalogEntry *self, const PsCatalog *catalog)
{
  GArray *facts = g_array_new (FALSE, FALSE, sizeof (PsFact));

  g_array_set_clear_func (facts, clear_fact);

  if (self->deprecated)
    add (facts, _ ("Status"), _ ("Deprecated"), FALSE);
  add (facts, _ ("Unavailable"), explain_obstacle (self->obstacle), FALSE);

  if (self->is_metric)
    add_metric (facts, (const PsMetric *) self);
  else
    add_event (facts, (const PsPmuEvent *) self, catalog);

  add (facts, _ ("PMU"), self->pmu, FALSE);
  add (facts, _ ("Topic"), self->topic, FALSE);
  add (facts, C_ ("where an event is described", "Source"), self->source, FALSE);
  return facts;
}

const char *
ps_catalog_explain_tracepoints (const PsCatalog *self)
{
  return self->tracefs_denied
             ? _ ("Tracepoints are not listed, since you may not read /sys/kernel/tracing")
             : NULL;
}
