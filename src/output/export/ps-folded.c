#include "ps-folded.h"

#include "ps-cost-output.h"
#include "ps-outline.h"
#include "ps-sort.h"
#include "ps-tree.h"

/* Overloads, and the inlined and called copies of a function, read the same in this format, so the
 * tree is merged again by name. */
typedef struct
{
  GHashTable *ids;
  GPtrArray *names;
  PsStackTable stacks;
  GArray *costs;
} Folded;

static guint32
name_id (Folded *self, const char *name)
{
  char *text = g_strdelimit (g_strdup (*name != '\0' ? name : "[unnamed]"), ";", ':');
  gpointer id;

  if (g_hash_table_lookup_extended (self->ids, text, NULL, &id))
    {
      g_free (text);
      return GPOINTER_TO_UINT (id);
    }

  g_hash_table_insert (self->ids, text, GUINT_TO_POINTER (self->names->len));
  g_ptr_array_add (self->names, text);
  return self->names->len - 1;
}

static void
merge_by_name (Folded *self, PsSelection *selection)
{
  g_autoptr (PsTree) tree =
      ps_tree_new (selection, PS_TREE_TOP_DOWN,
                   selection->profile->has & PS_HAS_THREADS ? PS_TREE_BY_COMM : PS_TREE_UNGROUPED);
  g_autoptr (GArray) open = g_array_new (FALSE, TRUE, sizeof (guint32));
  PsTreeNode *root = ps_tree_get_root (tree);

  for (PsTreeNode *node = root; (node = ps_tree_next (tree, root, node, TRUE)) != NULL;)
    {
      guint32 stack;

      g_array_set_size (open, node->depth + 1);
      stack = ps_stack_table_push (&self->stacks, g_array_index (open, guint32, node->depth - 1),
                                   name_id (self, ps_tree_get_name (tree, node)));
      g_array_index (open, guint32, node->depth) = stack;
      g_array_set_size (self->costs, self->stacks.n);
      ps_cost_add (&g_array_index (self->costs, PsCost, stack), node->self);
    }
}

typedef struct
{
  guint32 stack;
  gsize prefix_length;
} Visit;

/* The last in order comes first, since visits are taken from the end. */
static int
compare_visits (gconstpointer a, gconstpointer b, gpointer data)
{
  Folded *self = data;

  return strcmp (self->names->pdata[self->stacks.nodes[((const Visit *) b)->stack].item],
                 self->names->pdata[self->stacks.nodes[((const Visit *) a)->stack].item]);
}

static void
write_lines (Folded *self, FILE *out, PsUnit unit)
{
  g_autoptr (GArray) visits = g_array_new (FALSE, TRUE, sizeof (Visit));
  g_autoptr (GString) line = g_string_new (NULL);
  g_auto (PsOutline) outline = { 0 };

  ps_outline_init (&outline, &self->stacks, &g_array_index (self->costs, PsCost, 0), NULL);
  ps_outline_link (&outline);
  g_array_set_size (visits, 1);

  while (visits->len > 0)
    {
      guint first = visits->len - 1;
      Visit visit = g_array_index (visits, Visit, first);
      PsCost cost = outline.self[visit.stack];

      g_array_set_size (visits, first);
      g_string_truncate (line, visit.prefix_length);

      if (visit.stack != PS_STACK_ROOT)
        {
          g_string_append (line, self->names->pdata[self->stacks.nodes[visit.stack].item]);
          if (cost.samples > 0 && unit == PS_UNIT_MILLIONTHS)
            fprintf (out, "%s %" G_GUINT64_FORMAT ".%06u\n", line->str, cost.period / 1000000,
                     (guint) (cost.period % 1000000));
          else if (cost.samples > 0)
            fprintf (out, "%s %" G_GUINT64_FORMAT "\n", line->str,
                     unit != PS_UNIT_SAMPLES ? cost.period : cost.samples);
          g_string_append_c (line, ';');
        }

      for (Visit child = { outline.first_child[visit.stack], line->len };
           child.stack != PS_STACK_ROOT; child.stack = outline.next_sibling[child.stack])
        g_array_append_val (visits, child);
      ps_sort (&g_array_index (visits, Visit, first), visits->len - first, sizeof (Visit),
               compare_visits, self);
    }
}

void
ps_folded_write (FILE *out, PsSelection *selection, gboolean by_period)
{
  Folded self = { g_hash_table_new (g_str_hash, g_str_equal),
                  g_ptr_array_new_with_free_func (g_free),
                  .costs = g_array_new (FALSE, TRUE, sizeof (PsCost)) };

  ps_stack_table_init (&self.stacks);
  g_array_set_size (self.costs, 1);
  merge_by_name (&self, selection);
  write_lines (&self, out,
               by_period || !ps_cost_has_samples (selection) ? selection->unit : PS_UNIT_SAMPLES);

  g_hash_table_unref (self.ids);
  g_ptr_array_unref (self.names);
  ps_stack_table_clear (&self.stacks);
  g_array_unref (self.costs);
}
