#include "config.h"

#include "ps-flame-text.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-diff-format.h"
#include "ps-flame.h"
#include "ps-format.h"

#define SUMMARY_NAME_CHARS 80
#define CHANGE_NAME_CHARS 40
#define DETAILS_NAME_CHARS 300

static const char *
get_name (const PsTreeNode *node)
{
  return node->parent != NULL ? node->name : C_ ("flame graph", "All");
}

char *
ps_flame_format_amount (const PsSelection *selection, PsCost cost)
{
  g_autofree char *share = ps_format_share (ps_selection_share (selection, cost));
  g_autofree char *value = ps_format_cost (selection, cost);

  /* Translators: a share and a cost, as in "61.2 % (1.75 s)". */
  return g_strdup_printf (C_ ("share and cost", "%s (%s)"), share, value);
}

static char *
summarise_change (const PsDiff *diff, const PsTreeNode *node)
{
  const PsDelta *delta = ps_diff_node_delta (node);
  g_autofree char *change = ps_diff_format_delta (diff, delta);
  g_autofree char *name = ps_format_short_name (get_name (node), CHANGE_NAME_CHARS);

  /* Translators: a frame's name and how its cost changed. */
  return g_strdup_printf (delta == &ps_diff_node (node)->self ? C_ ("flame graph", "%s, self: %s")
                                                              : C_ ("flame graph", "%s: %s"),
                          name, change);
}

static char *
summarise_cost (const PsSelection *selection, const PsTreeNode *node)
{
  const PsProfile *profile = selection->profile;
  g_autofree char *name = ps_format_short_name (get_name (node), SUMMARY_NAME_CHARS);
  g_autofree char *amount = ps_flame_format_amount (selection, node->total);
  const char *dso;

  if (node->function == PS_NONE || profile->functions[node->function].dso == 0)
    /* Translators: a frame's name and its cost. */
    return g_strdup_printf (C_ ("flame graph", "%s: %s"), name, amount);

  dso = profile->dsos[profile->functions[node->function].dso].name;
  /* Translators: a function, its binary and its cost. */
  return g_strdup_printf (node->inlined ? _ ("%s, inlined in %s: %s") : _ ("%s in %s: %s"), name,
                          dso, amount);
}

char *
ps_flame_format_summary (const PsTree *tree, const PsTreeNode *node)
{
  return ps_tree_get_diff (tree) != NULL ? summarise_change (ps_tree_get_diff (tree), node)
                                         : summarise_cost (ps_tree_get_selection (tree), node);
}

void
ps_flame_append_place (GString *text, const PsProfile *profile, guint32 id, gboolean inlined)
{
  const PsFunction *function = &profile->functions[id];
  const char *kind = ps_flame_kind_get_label (ps_flame_kind_of_function (profile, id));

  if (function->dso == 0)
    return;

  g_string_append_c (text, '\n');
  /* Translators: a binary, and a kind of code such as "Kernel". */
  g_string_append_printf (text, inlined ? _ ("Inlined in %s · %s") : _ ("In %s · %s"),
                          profile->dsos[function->dso].name, kind);

  if (function->file != PS_NONE)
    g_string_append_printf (text, "\n%s", profile->files[function->file]);
  if (function->file != PS_NONE && function->line > 0)
    g_string_append_printf (text, ":%u", function->line);
}

static char *
detail_cost (const PsSelection *selection, const PsTreeNode *node)
{
  const char *name = node->function != PS_NONE
                         ? selection->profile->functions[node->function].signature
                         : get_name (node);
  g_autofree char *title = ps_format_short_name (name, DETAILS_NAME_CHARS);
  g_autofree char *total = ps_flame_format_amount (selection, node->total);
  g_autofree char *own = ps_flame_format_amount (selection, node->self);
  g_autofree char *samples = ps_format_value (node->total.samples, PS_UNIT_SAMPLES);
  GString *text = g_string_new (title);

  g_string_append_c (text, '\n');
  g_string_append_printf (text, _ ("Total: %s"), total);
  if (selection->unit != PS_UNIT_SAMPLES && ps_cost_has_samples (selection))
    g_string_append_printf (text, " · %s", samples);

  if (node->self.samples > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Self: %s"), own);
    }

  if (node->function != PS_NONE)
    ps_flame_append_place (text, selection->profile, node->function, node->inlined);
  if (node->inferred)
    g_string_append_printf (
        text, "\n%s", _ ("Mostly not in the recording: the calling code shows that it was there"));
  return g_string_free (text, FALSE);
}

char *
ps_flame_format_details (const PsTree *tree, const PsTreeNode *node)
{
  return ps_tree_get_diff (tree) != NULL
             ? ps_diff_format_details (ps_tree_get_diff (tree), ps_diff_node (node))
             : detail_cost (ps_tree_get_selection (tree), node);
}
