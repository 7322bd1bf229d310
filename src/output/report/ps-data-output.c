#include "config.h"

#include "ps-data-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-data-text.h"
#include "ps-format.h"
#include "ps-table-writer.h"

#define MOST_TOUCHES 20

static void
write_rest (FILE *out, guint n_shown, guint n, guint indent)
{
  g_autofree char *count = ps_format_count (n - n_shown);

  if (n <= n_shown)
    return;
  fprintf (out, "%*s", indent, "");
  fprintf (out, ngettext ("… and %s more row\n", "… and %s more rows\n", n - n_shown), count);
}

static void
write_detail (FILE *out, PsDataCosts *costs, guint32 group)
{
  g_autoptr (PsDataDetail) detail = ps_data_detail_new (costs, group);
  g_autoptr (PsTable) layout = ps_layout_table_new (detail);
  guint n_touches;
  g_autoptr (PsTable) touches = ps_touch_table_new (detail, PS_NONE, MOST_TOUCHES, &n_touches);
  g_autofree char *title = ps_data_group_dup_title (detail->group, costs);
  g_autofree char *verdict = ps_data_group_dup_verdict (detail->group, costs);

  fprintf (out, "\n%s\n", title);
  if (verdict != NULL)
    fprintf (out, "  %s\n", verdict);
  if (layout->n_rows > 0)
    {
      putc ('\n', out);
      ps_table_write_text (layout, out, 2);
    }

  putc ('\n', out);
  ps_table_write_text (touches, out, 2);
  write_rest (out, MOST_TOUCHES, n_touches, 2);
}

void
ps_data_write_text (
    FILE *out, PsDataCosts *costs, const GArray *groups, guint n_rows, guint n_details)
{
  g_autoptr (GArray) shown = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree char *note = ps_data_costs_dup_note (costs);
  g_autoptr (PsTable) table = NULL;

  ps_cost_output_heading (out, costs->selection);
  if (groups->len == 0)
    {
      fprintf (out, "%s\n", ps_data_costs_explain_empty (costs));
      return;
    }

  g_array_append_vals (shown, groups->data, MIN (n_rows, groups->len));
  ps_table_write_text (table = ps_data_table_new (costs, shown), out, 0);
  write_rest (out, n_rows, groups->len, 0);
  if (note != NULL)
    fprintf (out, "%s\n", note);

  for (guint i = 0; i < MIN (n_details, shown->len); i++)
    write_detail (out, costs, g_array_index (shown, guint32, i));
}

static void
write_tally (PsJson *json, const PsDataTally *tally)
{
  ps_json_uint (json, "samples", tally->cost.samples);
  ps_json_uint (json, "period", tally->cost.period);
  ps_json_uint (json, "latency", tally->latency);
  ps_json_uint (json, "modified_hits", tally->modified);
  ps_json_uint (json, "reads", tally->kinds[PS_ACCESS_READ]);
  ps_json_uint (json, "writes", tally->kinds[PS_ACCESS_WRITE]);
}

static void
write_slots (PsJson *json, const char *key, const PsDataDetail *detail, gboolean all)
{
  static const char *const kinds[] = { "field", "padding", "repeats", "other" };

  ps_json_begin_array (json, key);
  for (guint i = 0; i < detail->slots->len; i++)
    {
      const PsSlot *slot = ps_data_detail_get_slot (detail, i);

      if (!all && slot->tally.cost.samples == 0)
        continue;

      ps_json_begin_object (json, NULL);
      if (all)
        ps_json_string (json, "kind", kinds[slot->kind]);
      ps_json_string (json, "name", slot->name);
      ps_json_string (json, "type", slot->type);
      ps_json_uint (json, "offset", slot->start);
      ps_json_uint (json, "size", slot->end - slot->start);
      ps_json_uint (json, "threads", slot->n_threads);
      write_tally (json, &slot->tally);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
write_touch (PsJson *json, const PsDataDetail *detail, const PsTouch *touch)
{
  const PsProfile *profile = detail->costs->selection->profile;
  const PsThread *thread = &profile->threads[touch->thread];

  ps_json_begin_object (json, NULL);
  if (touch->slot != PS_NONE)
    {
      ps_json_string (json, "name", ps_data_detail_get_slot (detail, touch->slot)->name);
      ps_json_uint (json, "offset", ps_data_detail_get_slot (detail, touch->slot)->start);
    }
  ps_json_string (json, "comm", thread->comm);
  ps_json_int (json, "pid", thread->pid);
  ps_json_int (json, "tid", thread->tid);
  ps_json_string (json, "symbol", profile->functions[touch->frame->function].name);
  ps_json_string (json, "file",
                  touch->frame->file != PS_NONE ? profile->files[touch->frame->file] : NULL);
  ps_json_uint (json, "line", touch->frame->line);
  write_tally (json, &touch->tally);
  ps_json_end_object (json);
}

static void
write_verdict (PsJson *json, PsVerdict verdict, gboolean of_line)
{
  static const char *const words[] = {
    "false", "true",        "one-thread",     "read-only",
    "apart", "page-faults", "unknown-access", "wide-watchpoint"
  };
  gboolean proven = ps_sharing_is_proven (verdict.sharing);

  ps_json_string (json, "sharing", proven ? words[verdict.sharing] : "none");
  if (!of_line)
    return;

  ps_json_string (json, "reason", proven ? NULL : words[verdict.sharing]);
  ps_json_bool (json, "took_turns", verdict.took_turns);
  ps_json_uint (json, "false_transfers", verdict.n_false);
  ps_json_uint (json, "true_transfers", verdict.n_true);
}

static void
write_names (PsJson *json, const PsDataCosts *costs, const PsDataGroup *group)
{
  static const char *const kinds[PS_N_REGION_KINDS] = { "unknown",   "file",   "heap",   "stack",
                                                        "anonymous", "shared", "kernel", "other" };
  const PsVariable *variable = ps_data_group_get_variable (group, costs);
  const PsRegion *region = ps_data_group_get_region (group, costs);
  const PsDataField *field = ps_data_costs_get_field (costs, &costs->uses[group->first]);

  if (costs->key == PS_DATA_BY_LINE)
    ps_json_address (json, "address", ps_data_group_get_address (group, costs));
  else
    ps_json_string (json, "name",
                    variable == NULL                 ? region->name
                    : costs->key == PS_DATA_BY_FIELD ? field->folded
                                                     : variable->name);

  if (variable != NULL)
    {
      ps_json_string (json, "variable", variable->name);
      ps_json_string (json, "defined_at", variable->place);
      ps_json_string (json, "type", ps_data_group_get_type_name (group, costs));
    }

  ps_json_begin_object (json, "mapping");
  ps_json_string (json, "kind", kinds[region->kind]);
  ps_json_string (json, "name", region->name);
  ps_json_string (json, "path", region->path);
  if (region->kind == PS_REGION_ANONYMOUS)
    {
      ps_json_address (json, "start", region->start);
      ps_json_uint (json, "size", region->end - region->start);
    }
  ps_json_end_object (json);
}

static void
write_group (PsJson *json, PsDataCosts *costs, guint32 id, gboolean in_detail)
{
  const PsDataGroup *group = ps_data_costs_get_group (costs, id);
  gboolean is_line = costs->key == PS_DATA_BY_LINE;
  g_autoptr (PsDataDetail) detail = is_line || in_detail ? ps_data_detail_new (costs, id) : NULL;

  ps_json_begin_object (json, NULL);
  write_names (json, costs, group);
  write_tally (json, &group->tally);
  ps_json_double (json, "percent", 100 * ps_selection_share (costs->selection, group->tally.cost));
  ps_json_uint (json, "threads", group->n_threads);
  ps_json_uint (json, "processes", group->n_processes);
  write_verdict (json, group->verdict, is_line);
  if (is_line)
    write_slots (json, "places", detail, FALSE);

  if (in_detail)
    {
      write_slots (json, "layout", detail, TRUE);
      ps_json_begin_array (json, "code");
      for (guint i = 0; i < detail->touches->len; i++)
        if (!ps_data_detail_get_touch (detail, i)->is_beside)
          write_touch (json, detail, ps_data_detail_get_touch (detail, i));
      ps_json_end_array (json);
    }
  ps_json_end_object (json);
}

void
ps_data_write_json (
    FILE *out, PsDataCosts *costs, const GArray *groups, guint n_rows, guint n_details)
{
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  ps_cost_output_json_heading (&json, costs->selection);
  ps_json_uint (&json, "line_size", costs->map->line_size);
  ps_json_uint (&json, "samples", costs->total.cost.samples);
  ps_json_begin_array (&json, "rows");
  for (guint i = 0; i < MIN (n_rows, groups->len) && !ferror (out); i++)
    write_group (&json, costs, g_array_index (groups, guint32, i), i < n_details);
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
