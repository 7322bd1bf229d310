/* A loop is a set of points that all lead to each other. Without its head, what still does so is
 * the loops inside it. Unlike a test for backward jumps, this takes in code that the compiler moved
 * out of line, joins several back edges, and leaves out a rare path that merely jumps back. */

#include "ps-flow-private.h"

#include <string.h>

/* Each level takes a pass over the points. Loops below it count as part of the one around them. */
#define MAX_DEPTH 32

typedef struct
{
  guint32 next_edge; /* of its jumps, the one to follow next */
  guint32 order, low;
  gboolean went_onward, pending, has_cycle;
} Visit;

typedef struct
{
  PsFlow *flow;
  const PsEdge *edges;
  guint32 *first_jump, *next_jump; /* lists of edges, for each point */
  Visit *visits;
  guint32 *path, *pending;
  guint32 n_path, n_pending, n_visited;
} Search;

static gboolean
is_open (const Search *self, guint32 point, guint32 outer)
{
  return self->flow->points[point].loop == outer &&
         (outer == PS_NONE || ps_flow_get_loop (self->flow, outer)->head != point);
}

static guint32
next_successor (Search *self, guint32 point)
{
  Visit *visit = &self->visits[point];
  guint32 edge = visit->next_edge;

  if (!visit->went_onward)
    {
      visit->went_onward = TRUE;
      if (self->flow->points[point].onward > 0)
        return point + 1;
    }
  if (edge == PS_NONE)
    return PS_NONE;

  visit->next_edge = self->next_jump[edge];
  return self->edges[edge].to;
}

static void
enter (Search *self, guint32 point)
{
  self->n_visited++;
  self->visits[point] =
      (Visit){ self->first_jump[point], self->n_visited, self->n_visited, .pending = TRUE };
  self->path[self->n_path++] = self->pending[self->n_pending++] = point;
}

static void
take_component (Search *self, guint32 root, guint32 outer, guint32 depth)
{
  PsFlow *flow = self->flow;
  gboolean is_loop = self->pending[self->n_pending - 1] != root || self->visits[root].has_cycle;
  PsFlowLoop loop = { PS_NONE, PS_NONE, outer, depth };
  guint32 point;

  do
    {
      point = self->pending[--self->n_pending];
      self->visits[point].pending = FALSE;
      if (is_loop)
        flow->points[point].loop = flow->loops->len;
    }
  while (point != root);

  if (is_loop)
    g_array_append_val (flow->loops, loop);
}

/* Tarjan's search for strongly connected components, within the loop that @start is in. */
static void
search_from (Search *self, guint32 start, guint32 depth)
{
  guint32 outer = self->flow->points[start].loop;

  enter (self, start);
  while (self->n_path > 0)
    {
      guint32 point = self->path[self->n_path - 1], next = next_successor (self, point);
      Visit *visit = &self->visits[point];

      if (next == PS_NONE)
        {
          if (visit->low == visit->order)
            take_component (self, point, outer, depth);
          if (--self->n_path > 0)
            {
              Visit *caller = &self->visits[self->path[self->n_path - 1]];

              caller->low = MIN (caller->low, visit->low);
            }
        }
      else if (!is_open (self, next, outer))
        continue;
      else if (self->visits[next].order == 0)
        enter (self, next);
      else if (self->visits[next].pending)
        {
          visit->low = MIN (visit->low, self->visits[next].order);
          visit->has_cycle = TRUE;
        }
    }
}

/* For a loop that was never seen to be entered, and whose `head` is its lowest point. That is the
 * head, unless the code goes on past the last jump to it: then a side path was put in front, and
 * the jump that ends the loop's code leads to the head. */
static guint32
guess_head (const Search *self, guint32 id, guint32 highest)
{
  const PsPoint *points = self->flow->points;
  guint32 lowest = ps_flow_get_loop (self->flow, id)->head, head = lowest;

  for (guint32 i = highest + 1; i-- > lowest;)
    for (guint32 edge = self->first_jump[i]; edge != PS_NONE && points[i].loop == id;
         edge = self->next_jump[edge])
      {
        guint32 to = self->edges[edge].to;

        if (to <= i && points[to].loop == id && (points[i].onward == 0 || points[i + 1].loop != id))
          head = to;
        if (to == lowest)
          return head;
      }
  return lowest;
}

/* For the loops from @first on, which have none inside them yet. */
static void
choose_heads (const Search *search, guint32 first)
{
  PsFlow *self = search->flow;
  const PsEdge *edges = (PsEdge *) self->edges->data, *end = edges + self->edges->len;
  const PsPoint *points = self->points;
  g_autofree guint64 *entries = g_new0 (guint64, self->n_points);

  for (const PsEdge *it = edges; it < end; it++)
    if (it->kind == PS_EDGE_CALL ||
        (it->kind == PS_EDGE_JUMP && points[it->from].loop != points[it->to].loop))
      entries[it->to] += it->count;

  for (guint32 i = 0; i < self->n_points; i++)
    if (points[i].loop != PS_NONE && points[i].loop >= first)
      {
        PsFlowLoop *loop = ps_flow_get_loop (self, points[i].loop);

        if (i > 0 && points[i - 1].loop != points[i].loop)
          entries[i] += points[i - 1].onward;
        if (loop->head == PS_NONE || entries[i] > entries[loop->head])
          loop->head = i;
        loop->latch = i;
      }

  for (guint32 id = first; id < self->loops->len; id++)
    {
      PsFlowLoop *loop = ps_flow_get_loop (self, id);

      if (entries[loop->head] == 0)
        loop->head = guess_head (search, id, loop->latch);
    }
}

/* A jump to the head ranks above one that only rejoins the loop's main path. */
static void
choose_latches (PsFlow *self)
{
  const PsEdge *edges = (PsEdge *) self->edges->data, *end = edges + self->edges->len;
  g_autofree guint64 *ranks = g_new0 (guint64, self->loops->len + 1);

  for (const PsEdge *it = edges; it < end; it++)
    {
      guint32 id =
          ps_flow_join_loops (self, self->points[it->from].loop, self->points[it->to].loop);
      guint64 rank;

      if (id == PS_NONE || it->kind != PS_EDGE_JUMP || it->to > it->from)
        continue;

      rank = it->count | (guint64) (it->to == ps_flow_get_loop (self, id)->head) << 63;
      if (rank > ranks[id])
        {
          ranks[id] = rank;
          ps_flow_get_loop (self, id)->latch = it->from;
        }
    }
}

void
ps_flow_find_loops (PsFlow *self)
{
  guint32 n = self->n_points;
  g_autofree guint32 *first_jump = g_new (guint32, n + 1);
  g_autofree guint32 *next_jump = g_new (guint32, self->edges->len + 1);
  g_autofree guint32 *path = g_new (guint32, n + 1), *pending = g_new (guint32, n + 1);
  g_autofree Visit *visits = g_new (Visit, n + 1);
  Search search = {
    self, (PsEdge *) self->edges->data, first_jump, next_jump, visits, path, pending
  };

  memset (first_jump, 0xff, n * sizeof (guint32));
  for (guint32 i = 0; i < self->edges->len; i++)
    if (search.edges[i].kind == PS_EDGE_JUMP)
      {
        next_jump[i] = first_jump[search.edges[i].from];
        first_jump[search.edges[i].from] = i;
      }

  for (guint32 depth = 0; depth < MAX_DEPTH; depth++)
    {
      guint32 first = self->loops->len;

      memset (visits, 0, n * sizeof (Visit));
      search.n_visited = 0;
      for (guint32 i = 0; i < n; i++)
        {
          guint32 outer = self->points[i].loop;

          if (visits[i].order == 0 && is_open (&search, i, outer) &&
              depth == (outer != PS_NONE ? ps_flow_get_loop (self, outer)->depth + 1 : 0))
            search_from (&search, i, depth);
        }

      if (self->loops->len == first)
        break;
      choose_heads (&search, first);
    }

  choose_latches (self);
}
