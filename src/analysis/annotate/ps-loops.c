#include "ps-loops.h"

#include "ps-sort.h"

typedef struct
{
  guint32 from, to;
  guint32 next_out, next_in;
} Edge;

/* A basic block, or the table that leads from a symbol's switches to their cases. Which case is
 * whose is not known, so every block that no jump names is taken for a case of all of them. That
 * can hide a loop, but not make one up. */
typedef struct
{
  guint32 first, end; /* instructions; none for a table */
  guint32 first_out, first_in;
  guint32 root;  /* where the search that found it began */
  guint32 order; /* rises along every edge that closes no cycle, within one root */
  guint32 dominator;
  guint32 head;  /* of its innermost loop, which is itself for a head */
  guint32 outer; /* for a head, that of the loop around */
  guint32 loop;  /* for a head, its number */
} Node;

typedef struct
{
  PsInstruction *instructions;
  guint32 n_instructions, n_blocks;
  GArray *nodes, *edges;
  GArray *sorted; /* guint32: the nodes by `order` */
  guint n_loops;
} Graph;

#define NODE(self, id) (&g_array_index ((self)->nodes, Node, id))
#define EDGE(self, id) (&g_array_index ((self)->edges, Edge, id))
#define SORTED(self, i) g_array_index ((self)->sorted, guint32, i)

static void
graph_clear (Graph *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->edges);
  g_array_unref (self->sorted);
}

static guint32
add_node (Graph *self, guint32 first, guint32 end)
{
  Node node = { first, end, PS_NONE, PS_NONE, PS_NONE, 0, PS_NONE, PS_NONE, PS_NONE };

  g_array_append_val (self->nodes, node);
  return self->nodes->len - 1;
}

static void
add_edge (Graph *self, guint32 from, guint32 to)
{
  Edge edge = { from, to, NODE (self, from)->first_out, NODE (self, to)->first_in };

  NODE (self, from)->first_out = NODE (self, to)->first_in = self->edges->len;
  g_array_append_val (self->edges, edge);
}

static gboolean
starts_piece (const PsInstruction *all, guint32 i)
{
  return i == 0 || all[i].piece != all[i - 1].piece;
}

static guint32
find_target (const GArray *instructions, const PsInstruction *jump)
{
  return ps_flow_is_jump (jump->flow) && jump->target != 0
             ? ps_instructions_find (instructions, jump->target)
             : PS_NONE;
}

/* Padding after a jump is in no block, or it would seem to lead into the next one. */
static void
mark_blocks (GArray *instructions)
{
  PsInstruction *all = (PsInstruction *) instructions->data;
  gboolean ended = FALSE;

  for (guint32 i = 0; i < instructions->len; i++)
    {
      guint32 target = find_target (instructions, &all[i]);

      if (target != PS_NONE)
        all[target].starts_block = TRUE;
    }

  for (guint32 i = 0; i < instructions->len; i++)
    {
      all[i].starts_block |= starts_piece (all, i) || (ended && all[i].flow != PS_FLOW_PADDING) ||
                             (i > 0 && all[i - 1].flow == PS_FLOW_CONDITIONAL);
      ended = all[i].flow > PS_FLOW_CALL || (ended && !all[i].starts_block);
    }
}

static void
add_blocks (Graph *self, const GArray *instructions)
{
  const PsInstruction *all = self->instructions;
  g_autofree guint32 *block_at = g_new (guint32, self->n_instructions + 1);

  for (guint32 i = 0; i < self->n_instructions; i++)
    if (all[i].starts_block)
      {
        guint32 end = i + 1;

        while (end < self->n_instructions && !all[end].starts_block &&
               all[end - 1].flow <= PS_FLOW_CALL)
          end++;
        block_at[i] = add_node (self, i, end);
      }
  self->n_blocks = self->nodes->len;

  for (guint32 id = 0; id < self->n_blocks; id++)
    {
      guint32 end = NODE (self, id)->end;
      guint32 target = find_target (instructions, &all[end - 1]);

      if (ps_flow_goes_on (all[end - 1].flow) && end < self->n_instructions &&
          !starts_piece (all, end))
        add_edge (self, id, id + 1);
      if (target != PS_NONE)
        add_edge (self, id, block_at[target]);
    }
}

static void
add_tables (Graph *self)
{
  const PsInstruction *all = self->instructions;

  for (guint32 first = 0, end; first < self->n_blocks; first = end)
    {
      guint32 table = PS_NONE;

      for (end = first;
           end < self->n_blocks && (end == first || !starts_piece (all, NODE (self, end)->first));
           end++)
        if (all[NODE (self, end)->end - 1].flow == PS_FLOW_SWITCH)
          {
            if (table == PS_NONE)
              table = add_node (self, 0, 0);
            add_edge (self, end, table);
          }

      for (guint32 id = first + 1; table != PS_NONE && id < end; id++)
        if (NODE (self, id)->first_in == PS_NONE)
          add_edge (self, table, id);
    }
}

/* Adds what @root leads to, in reverse postorder. */
static void
search_from (Graph *self, guint32 root)
{
  g_autoptr (GArray) path = NULL; /* Edge: `from` is a node, and `next_out` its next edge to try */
  guint32 first = self->sorted->len;

  if (NODE (self, root)->root != PS_NONE)
    return;

  path = g_array_new (FALSE, FALSE, sizeof (Edge));
  NODE (self, root)->root = root;
  g_array_append_vals (path, &(Edge){ root, .next_out = NODE (self, root)->first_out }, 1);
  while (path->len > 0)
    {
      Edge *top = &g_array_index (path, Edge, path->len - 1);
      guint32 to;

      if (top->next_out == PS_NONE)
        {
          g_array_append_val (self->sorted, top->from);
          g_array_set_size (path, path->len - 1);
          continue;
        }

      to = EDGE (self, top->next_out)->to;
      top->next_out = EDGE (self, top->next_out)->next_out;
      if (NODE (self, to)->root == PS_NONE)
        {
          NODE (self, to)->root = root;
          g_array_append_vals (path, &(Edge){ to, .next_out = NODE (self, to)->first_out }, 1);
        }
    }

  for (guint32 i = first; i < self->sorted->len; i++)
    NODE (self, SORTED (self, i))->order = first + self->sorted->len - 1 - i;
  for (guint32 low = first, high = self->sorted->len - 1; low < high; low++, high--)
    {
      guint32 id = SORTED (self, low);

      SORTED (self, low) = SORTED (self, high);
      SORTED (self, high) = id;
    }
}

/* A cold piece jumps back into the middle of its function, so larger symbols go first. Code that
 * none of them leads to, such as an exception's handler, comes last. */
static void
sort_nodes (Graph *self)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (PsKeyed));

  for (guint32 id = self->n_blocks, end = self->n_instructions; id-- > 0;)
    if (starts_piece (self->instructions, NODE (self, id)->first))
      {
        PsKeyed entry = { G_MAXUINT32 - (end - NODE (self, id)->first), id };

        g_array_append_val (entries, entry);
        end = NODE (self, id)->first;
      }

  ps_sort_keyed ((PsKeyed *) entries->data, entries->len);
  for (guint i = 0; i < entries->len; i++)
    search_from (self, g_array_index (entries, PsKeyed, i).id);
  for (guint32 id = 0; id < self->n_blocks; id++)
    search_from (self, id);
}

static guint32
find_common_dominator (Graph *self, guint32 a, guint32 b)
{
  while (a != b)
    if (NODE (self, a)->order > NODE (self, b)->order)
      a = NODE (self, a)->dominator;
    else
      b = NODE (self, b)->dominator;
  return a;
}

static gboolean
is_within_root (Graph *self, const Edge *edge)
{
  return NODE (self, edge->from)->root == NODE (self, edge->to)->root;
}

/* The iterative method of Cooper, Harvey and Kennedy. */
static void
find_dominators (Graph *self)
{
  for (gboolean changed = TRUE; changed;)
    {
      changed = FALSE;
      for (guint32 i = 0; i < self->sorted->len; i++)
        {
          Node *node = NODE (self, SORTED (self, i));
          guint32 best = node->root == SORTED (self, i) ? node->root : PS_NONE;

          for (guint32 e = node->first_in; e != PS_NONE; e = EDGE (self, e)->next_in)
            {
              guint32 from = EDGE (self, e)->from;

              if (best != node->root && is_within_root (self, EDGE (self, e)) &&
                  NODE (self, from)->dominator != PS_NONE)
                best = best == PS_NONE ? from : find_common_dominator (self, best, from);
            }

          changed |= best != node->dominator;
          node->dominator = best;
        }
    }
}

static gboolean
dominates (Graph *self, guint32 head, guint32 id)
{
  while (NODE (self, id)->order > NODE (self, head)->order)
    id = NODE (self, id)->dominator;
  return id == head;
}

/* Goes backwards from the jumps that return to @head. Inner loops are known by then, and each
 * stands for all of its blocks. */
static void
gather_loop (Graph *self, guint32 head, GArray *pending)
{
  for (guint32 e = NODE (self, head)->first_in; e != PS_NONE; e = EDGE (self, e)->next_in)
    if (is_within_root (self, EDGE (self, e)) && dominates (self, head, EDGE (self, e)->from))
      g_array_append_val (pending, EDGE (self, e)->from);

  if (pending->len == 0)
    return;

  self->n_loops++;
  NODE (self, head)->head = head;
  while (pending->len > 0)
    {
      guint32 id = g_array_index (pending, guint32, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      if (NODE (self, id)->head == PS_NONE)
        NODE (self, id)->head = head;
      else
        {
          for (id = NODE (self, id)->head; NODE (self, id)->outer != PS_NONE;)
            id = NODE (self, id)->outer;
          if (id == head)
            continue;
          NODE (self, id)->outer = head;
        }

      for (guint32 e = NODE (self, id)->first_in; e != PS_NONE; e = EDGE (self, e)->next_in)
        if (is_within_root (self, EDGE (self, e)))
          g_array_append_val (pending, EDGE (self, e)->from);
    }
}

static Graph
analyze (GArray *instructions, gboolean with_tables)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  Graph self = {
    .instructions = (PsInstruction *) instructions->data,
    .n_instructions = instructions->len,
    .nodes = g_array_new (FALSE, FALSE, sizeof (Node)),
    .edges = g_array_new (FALSE, FALSE, sizeof (Edge)),
    .sorted = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };

  add_blocks (&self, instructions);
  if (with_tables)
    add_tables (&self);
  sort_nodes (&self);
  find_dominators (&self);

  for (guint32 i = self.sorted->len; i-- > 0;)
    if (SORTED (&self, i) < self.n_blocks)
      gather_loop (&self, SORTED (&self, i), pending);
  return self;
}

static GArray *
number_loops (Graph *self)
{
  GArray *loops = g_array_new (FALSE, FALSE, sizeof (PsLoop));

  for (guint32 i = 0; i < self->sorted->len; i++)
    {
      Node *node = NODE (self, SORTED (self, i));

      if (node->head == SORTED (self, i))
        node->loop = ps_loops_add (loops, self->instructions[node->first].address,
                                   node->outer != PS_NONE ? NODE (self, node->outer)->loop : 0);
      for (guint32 k = node->first; node->head != PS_NONE && k < node->end; k++)
        self->instructions[k].loop = NODE (self, node->head)->loop;
    }
  return loops;
}

GArray *
ps_loops_find (GArray *instructions)
{
  Graph graph;
  GArray *loops;

  mark_blocks (instructions);
  graph = analyze (instructions, TRUE);

  /* The guessed edges may have hidden more loops than they closed. */
  if (graph.nodes->len > graph.n_blocks)
    {
      Graph plain = analyze (instructions, FALSE);
      gboolean is_better = plain.n_loops > graph.n_loops;

      graph_clear (is_better ? &graph : &plain);
      if (is_better)
        graph = plain;
    }

  loops = number_loops (&graph);
  graph_clear (&graph);
  return loops;
}

guint32
ps_loops_add (GArray *loops, guint64 head, guint32 outer)
{
  PsLoop loop = { head, outer, outer != 0 ? ps_loops_get (loops, outer)->depth + 1 : 1 };

  if (loop.depth > PS_LOOP_MAX_DEPTH)
    return outer;

  g_array_append_val (loops, loop);
  return loops->len;
}
