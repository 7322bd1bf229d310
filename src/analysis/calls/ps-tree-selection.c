/* The call tree of one selection. */

#include "ps-groups.h"
#include "ps-tree-source.h"

typedef struct
{
  PsSelection *selection;
  PsTreeGrouping grouping;
  PsOutline outline;
  PsTreeSource source;
  PsStackTable grouped_paths;
  PsCost *costs; /* unless they are the selection's */
  GStringChunk *group_names;
} Calls;

static const char *
name_group (Calls *self, const PsThread *thread)
{
  g_autofree char *name = NULL;

  if (self->grouping == PS_TREE_BY_FILE)
    return thread->file != NULL ? thread->file : "[unknown]";
  if (self->grouping == PS_TREE_BY_COMM || (self->grouping == PS_TREE_BY_THREAD && thread->tid < 0))
    return thread->comm;
  if (self->grouping == PS_TREE_BY_PROCESS && thread->pid < 0)
    return thread->process;

  name = self->grouping == PS_TREE_BY_THREAD
             ? g_strdup_printf ("%s (%d)", thread->comm, thread->tid)
             : g_strdup_printf ("%s (%d)", thread->process, thread->pid);
  return g_string_chunk_insert (self->group_names, name);
}

static void
describe (gpointer data, PsTreeNode *node, const PsTreeMember *members, guint32 n)
{
  Calls *self = data;
  const PsProfile *profile = self->selection->profile;

  if (node->parent == NULL)
    node->total = self->selection->matched;
  else if (node->function == PS_NONE)
    node->name = name_group (self, &profile->threads[node->thread]);
  else
    node->name = profile->functions[node->function].name;
  node->weight = (double) ps_selection_value (self->selection, node->total);
}

static void
calls_free (gpointer data)
{
  Calls *self = data;

  ps_outline_clear (&self->outline);
  ps_stack_table_clear (&self->grouped_paths);
  g_free (self->costs);
  g_string_chunk_free (self->group_names);
  ps_selection_unref (self->selection);
  g_free (self);
}

static const PsTreeKind kind = { describe, calls_free };

PsTree *
ps_tree_new (PsSelection *selection, PsTreeDirection direction, PsTreeGrouping grouping)
{
  Calls *self = g_new0 (Calls, 1);
  gboolean bottom_up = direction == PS_TREE_BOTTOM_UP;

  self->selection = ps_selection_ref (selection);
  self->grouping = grouping;
  self->group_names = g_string_chunk_new (256);
  self->source.outline = &self->outline;

  if (grouping == PS_TREE_UNGROUPED)
    {
      self->costs = bottom_up ? ps_charge_waits (selection) : NULL;
      ps_outline_init (&self->outline, selection->paths,
                       self->costs != NULL ? self->costs : selection->self, selection->totals);
    }
  else
    {
      self->costs = ps_group_paths (selection, grouping, bottom_up, &self->grouped_paths);
      ps_outline_init (&self->outline, &self->grouped_paths, self->costs, NULL);
    }

  if (!bottom_up)
    ps_outline_link (&self->outline);
  return ps_tree_new_from (&(PsTreeRecipe){ &kind, self, &self->source, 1,
                                            selection->profile->n_functions,
                                            selection->profile->n_threads, direction });
}

PsSelection *
ps_tree_get_selection (const PsTree *self)
{
  const Calls *calls = ps_tree_get_data (self, &kind);

  return calls != NULL ? calls->selection : NULL;
}

PsTreeGrouping
ps_tree_get_grouping (const PsTree *self)
{
  const Calls *calls = ps_tree_get_data (self, &kind);

  return calls != NULL ? calls->grouping : PS_TREE_UNGROUPED;
}
