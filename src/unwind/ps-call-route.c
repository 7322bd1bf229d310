#include "ps-call-route.h"

/* A search that meets one of these limits cannot rule out a second way. */
#define MAX_NODES 24
#define MAX_CALLEE_SIZE 256

typedef struct
{
  PsCodeRange function;
  guint parent, depth;
  guint64 from;        /* the address after the parent's call or jump; zero when it has several */
  gboolean was_called; /* it, or a function before it, is reached by a call */
} Node;

typedef struct
{
  PsBinaryCode *code;
  const PsRouteEnd *end;
  gboolean skips_calls;

  Node nodes[MAX_NODES];
  guint n_nodes;
  gboolean is_open; /* there may be ways that were not seen */

  guint last;      /* the first node that leads straight to the end */
  guint64 from;    /* as in a node */
  guint n_arrived; /* nodes that do */
} Search;

gboolean
ps_exit_arrives (const PsExit *exit, PsBinaryCode *code, const PsRouteEnd *end)
{
  const PsCallee *callee = &exit->callee;
  guint64 start = end->function.start;
  const GArray *versions;

  if (end->code == NULL)
    return FALSE;
  if (code == end->code && ps_binary_code_is_stub (code, start))
    return callee->stub != 0 && start - callee->stub < PS_STUB_SIZE;
  if (callee->kind != PS_CALLEE_IMPORT)
    return code == end->code && ps_binary_code_leads_to (code, callee, start);

  versions = ps_binary_code_get_exports (end->code, callee->name);
  for (guint i = 0; i < versions->len; i++)
    if (ps_binary_code_leads_to (end->code, &g_array_index (versions, PsCallee, i), start))
      return TRUE;
  return FALSE;
}

static void
arrive (Search *self, guint index, const PsExit *exit)
{
  if (self->n_arrived > 0 && self->last == index)
    self->from = 0;
  else if (self->n_arrived++ == 0)
    {
      self->last = index;
      self->from = exit->next;
    }
}

/* FALSE when it is not known where @exit goes on to. */
static gboolean
follow (Search *self, guint index, const PsExit *exit)
{
  const Node *parent = &self->nodes[index];
  Node node = { .parent = index,
                .depth = parent->depth + 1,
                .from = exit->next,
                .was_called = parent->was_called || exit->is_call };

  if (exit->callee.kind != PS_CALLEE_LOCAL || exit->callee.is_assumed ||
      !ps_binary_code_find_function (self->code, exit->callee.address, &node.function))
    return FALSE;

  for (Node *seen = self->nodes; seen < self->nodes + self->n_nodes; seen++)
    if (seen->function.start == node.function.start)
      {
        if (seen->parent == index)
          seen->from = 0;

        /* A cold part jumps back into its function. */
        return seen->parent == index || (seen == &self->nodes[parent->parent] && !exit->is_call);
      }

  if (self->n_nodes == MAX_NODES || node.depth == PS_MAX_ROUTE ||
      (exit->is_call && node.function.end - node.function.start > MAX_CALLEE_SIZE))
    return FALSE;

  self->nodes[self->n_nodes++] = node;
  return TRUE;
}

static void
visit (Search *self, guint index)
{
  const GArray *exits = ps_binary_code_get_exits (self->code, self->nodes[index].function);

  for (guint i = 0; i < exits->len; i++)
    {
      const PsExit *exit = &g_array_index (exits, PsExit, i);

      if (exit->is_call && !self->skips_calls)
        continue;

      /* A chain skips two calls in a row only in code that keeps no frame pointer. */
      if (exit->is_call && self->nodes[index].was_called)
        self->is_open = TRUE;
      else if (ps_exit_arrives (exit, self->code, self->end))
        arrive (self, index, exit);
      else
        self->is_open |= !follow (self, index, exit);
    }
}

void
ps_call_route_find (PsCallRoute *self,
                    PsBinaryCode *code,
                    PsCodeRange start,
                    const PsRouteEnd *end,
                    PsRouteFlags flags)
{
  gboolean skips_calls = (flags & PS_ROUTE_SKIPS_CALLS) != 0;
  const GArray *exits = ps_binary_code_get_exits (code, start);
  Search search = { code, end, skips_calls, { { start } }, 1 };
  guint64 next;

  *self = (PsCallRoute){ exits->len > 0, { { start.start } } };
  for (guint i = 0; i < exits->len; i++)
    {
      const PsExit *exit = &g_array_index (exits, PsExit, i);

      self->has_unknown_exit |=
          exit->callee.kind == PS_CALLEE_UNKNOWN && (skips_calls || !exit->is_call);
    }

  /* Reading more code is of no use once the answer can only be the first function. */
  for (guint i = 0; i < search.n_nodes && search.n_arrived < 2; i++)
    {
      gboolean is_settled =
          search.n_arrived > 0 && search.last == 0 ? self->has_unknown_exit : search.is_open;

      if (is_settled && (search.n_arrived > 0 || !(flags & PS_ROUTE_NEEDS_ARRIVAL)))
        break;
      visit (&search, i);
    }

  self->arrives = search.n_arrived > 0;
  if (search.n_arrived != 1 || (search.last == 0 ? self->has_unknown_exit : search.is_open))
    return;

  next = search.from;
  self->n_steps = search.nodes[search.last].depth + 1;
  for (guint i = search.last, n = self->n_steps; n > 0; i = search.nodes[i].parent)
    {
      self->steps[--n] = (PsRouteStep){ search.nodes[i].function.start, next };
      next = search.nodes[i].from;
    }
}
