#include "ps-flow-private.h"

#include <string.h>

#include "ps-perf-abi.h"
#include "ps-sort.h"

/* The longest call of x86; those of other architectures have four bytes or two. */
#define MAX_CALL_SIZE 8

/* With no symbols, a call is expected to go to an aligned address, or further than most jumps. */
#define FUNCTION_ALIGNMENT 16
#define FAR 4096

/* A gap that goes unnoticed looks like a block, which may seem to pass a call or a return. */
#define MOST_TAKEN_PER_PASS 64

static int
compare_places (const PsLocation *a, guint32 dso, guint64 address)
{
  return a->dso != dso ? PS_COMPARE (a->dso, dso) : PS_COMPARE (a->address, address);
}

static int
compare_points (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsLocation *other = ((const PsPoint *) b)->location;

  return compare_places (((const PsPoint *) a)->location, other->dso, other->address);
}

static void
list_points (PsFlow *self)
{
  const PsProfile *profile = self->profile;
  g_autofree guint32 *site_of = g_new (guint32, profile->n_locations);
  guint32 n = 0;

  memset (site_of, 0xff, profile->n_locations * sizeof (guint32));
  for (const PsBranch *it = profile->branches; it < profile->branches + profile->n_branches; it++)
    {
      site_of[profile->sites[it->from].location] = it->from;
      site_of[profile->sites[it->to].location] = it->to;
    }

  self->point_of = g_new (guint32, profile->n_locations);
  self->points = g_new (PsPoint, profile->n_locations);
  for (guint32 i = 0; i < profile->n_locations; i++)
    {
      self->point_of[i] = PS_NONE;
      /* The addresses of "[unknown]" are of many binaries. */
      if (site_of[i] != PS_NONE && profile->locations[i].dso != 0)
        self->points[n++] = (PsPoint){ &profile->locations[i], site_of[i], PS_NONE };
    }
  ps_sort (self->points, n, sizeof (PsPoint), compare_points, NULL);

  for (guint32 i = 0; i < n; i++)
    {
      PsPoint point = self->points[i];

      if (i == 0 || compare_points (&self->points[self->n_points - 1], &point, NULL) != 0)
        self->points[self->n_points++] = point;
      self->point_of[point.location - profile->locations] = self->n_points - 1;
    }
}

/* Until all are added, `onward` holds the difference from the point before. */
static void
add_history (PsFlow *self, const PsHistory *history)
{
  self->depth = MAX (self->depth, history->n);
  for (guint i = 0; i < history->n; i++)
    {
      const PsBranch *branch = &history->entries[i];
      PsEdge edge = { ps_flow_get_point (self, branch->from), ps_flow_get_point (self, branch->to),
                      .type = branch->type };
      guint32 start, index;

      if (edge.from == PS_NONE)
        continue;

      if (ps_history_has_block (history, i) &&
          (start = ps_flow_get_point (self, branch[1].to)) < edge.from)
        {
          self->points[start].onward++;
          self->points[edge.from].onward--;
        }

      if (edge.to == PS_NONE || !ps_branch_is_ordinary (branch, self->profile))
        continue;

      index = ps_id_map_intern (&self->edge_of, ps_pair (edge.from, edge.to), self->edges->len);
      if (index == self->edges->len)
        g_array_append_val (self->edges, edge);
      g_array_index (self->edges, PsEdge, index).count++;
      self->points[edge.from].taken++;
    }
}

static gboolean
is_conditional (const PsPoint *point)
{
  return point->onward * MOST_TAKEN_PER_PASS > point->taken;
}

/* Whether the next point can be the instruction after a call at @point. */
static gboolean
is_followed (const PsFlow *self, guint32 point)
{
  const PsPoint *at = &self->points[point];

  return point + 1 < self->n_points && at[1].location->dso == at->location->dso &&
         at[1].location->address - at->location->address <= MAX_CALL_SIZE;
}

static gboolean
is_named (const PsPoint *point)
{
  return point->location->symbol_size > 0;
}

/* Compilers move a function's rare paths to a symbol of their own, "NAME.cold", which debug
 * information counts to the function. */
static gboolean
share_function (const PsFlow *self, const PsPoint *a, const PsPoint *b)
{
  const PsProfile *profile = self->profile;
  const char *x =
      profile->functions[ps_profile_site_frame (profile, a->site, FALSE)->function].name;
  const char *y =
      profile->functions[ps_profile_site_frame (profile, b->site, FALSE)->function].name;
  gsize n = MIN (strlen (x), strlen (y));

  if (a->location->dso != b->location->dso)
    return FALSE;
  if (a->location->symbol_start == b->location->symbol_start)
    return TRUE;
  return x == y || (strncmp (x, y, n) == 0 &&
                    (strstr (x + n, ".cold") != NULL || strstr (y + n, ".cold") != NULL));
}

/* PS_EDGE_GAP when neither the record nor the symbols tell. */
static PsEdgeKind
classify (const PsFlow *self, const PsEdge *edge)
{
  const PsPoint *from = &self->points[edge->from], *to = &self->points[edge->to];
  gboolean named = is_named (from) && is_named (to);
  gboolean local =
      named ? share_function (self, from, to) : from->location->dso == to->location->dso;

  if (edge->type == PERF_BR_RET || edge->type == PERF_BR_COND_RET)
    return PS_EDGE_RETURN;
  if (edge->type == PERF_BR_CALL || edge->type == PERF_BR_IND_CALL ||
      edge->type == PERF_BR_COND_CALL)
    return PS_EDGE_CALL;
  if (edge->type != PERF_BR_UNKNOWN || is_conditional (from))
    return local ? PS_EDGE_JUMP : PS_EDGE_CALL;
  if (named && !local)
    return to->location->address == to->location->symbol_start ? PS_EDGE_CALL : PS_EDGE_RETURN;
  return PS_EDGE_GAP;
}

static gboolean
can_be_call (const PsFlow *self, const PsEdge *edge)
{
  const PsPoint *from = &self->points[edge->from], *to = &self->points[edge->to];
  guint64 here = from->location->address, there = to->location->address;

  if (!is_followed (self, edge->from))
    return FALSE;
  if (is_named (to))
    return there == to->location->symbol_start;

  /* No code runs on into the start of a function. */
  if (edge->to > 0 && to[-1].onward > 0)
    return FALSE;
  if (there % FUNCTION_ALIGNMENT == 0)
    return TRUE;

  /* What lands just after another branch is more likely a return. */
  return (from->location->dso != to->location->dso ||
          MAX (here, there) - MIN (here, there) > FAR) &&
         !(edge->to > 0 && to[-1].taken > 0 && is_followed (self, edge->to - 1));
}

/* Most processors do not say what kind a branch is, and symbols do not tell for recursion or for
 * code that has none. There, a call is a branch that is always taken, and just after which another
 * such lands: its return. */
static void
find_calls (PsFlow *self)
{
  PsEdge *edges = (PsEdge *) self->edges->data, *end = edges + self->edges->len;
  g_autofree guint8 *landed = g_new0 (guint8, self->n_points + 1);

  for (PsEdge *it = edges; it < end; it++)
    {
      it->kind = classify (self, it);
      landed[it->to] |=
          it->kind == PS_EDGE_RETURN || (it->kind == PS_EDGE_GAP && it->to != it->from + 1);
    }

  for (PsEdge *it = edges; it < end; it++)
    {
      if (it->kind == PS_EDGE_GAP && landed[it->from + 1] && can_be_call (self, it))
        it->kind = PS_EDGE_CALL;
      self->points[it->from].calls |= it->kind == PS_EDGE_CALL && is_followed (self, it->from);
    }
}

/* Where symbols are missing, a function reaches from the target of one call to the next. */
static void
classify_others (PsFlow *self)
{
  PsEdge *edges = (PsEdge *) self->edges->data, *end = edges + self->edges->len;
  const PsPoint *points = self->points;
  g_autofree guint32 *start_of = g_new0 (guint32, self->n_points + 1);
  g_autofree guint8 *recurses = g_new0 (guint8, self->n_points + 1);

  for (const PsEdge *it = edges; it < end; it++)
    if (it->kind == PS_EDGE_CALL && points[it->from].calls)
      start_of[it->to] = it->to;
  for (guint32 i = 1; i < self->n_points; i++)
    if (points[i].location->dso != points[i - 1].location->dso ||
        points[i].location->symbol_start != points[i - 1].location->symbol_start)
      start_of[i] = i;
    else if (start_of[i] != i)
      start_of[i] = start_of[i - 1];

  for (const PsEdge *it = edges; it < end; it++)
    if (it->kind == PS_EDGE_CALL && points[it->from].calls)
      recurses[it->from + 1] |= is_named (&points[it->to])
                                    ? share_function (self, &points[it->from], &points[it->to])
                                    : start_of[it->from] == it->to;

  for (PsEdge *it = edges; it < end; it++)
    if (it->kind != PS_EDGE_GAP)
      continue;
    else if (start_of[it->from] == start_of[it->to] ||
             (is_named (&points[it->from]) && is_named (&points[it->to])))
      it->kind = recurses[it->to] ? PS_EDGE_RETURN : PS_EDGE_JUMP;
    else if (it->to > 0 && points[it->to - 1].calls)
      it->kind = PS_EDGE_RETURN;
    else
      it->kind = start_of[it->to] == it->to ||
                         points[it->from].location->dso != points[it->to].location->dso
                     ? PS_EDGE_CALL
                     : PS_EDGE_JUMP;
}

/* Within its function, a call leads to the instruction after it. */
static void
step_over_calls (PsFlow *self)
{
  const PsEdge *edges = (PsEdge *) self->edges->data, *end = edges + self->edges->len;

  for (const PsEdge *it = edges; it < end; it++)
    if (it->kind != PS_EDGE_JUMP && !is_conditional (&self->points[it->from]))
      self->points[it->from].onward = 0;

  for (const PsEdge *it = edges; it < end; it++)
    if (it->kind == PS_EDGE_RETURN && it->to > 0 && self->points[it->to - 1].calls)
      self->points[it->to - 1].onward += it->count;
}

PsFlow *
ps_flow_new (const PsProfile *profile, GCancellable *cancellable)
{
  PsFlow *self = g_new0 (PsFlow, 1);

  self->profile = profile;
  self->edges = g_array_new (FALSE, FALSE, sizeof (PsEdge));
  self->loops = g_array_new (FALSE, FALSE, sizeof (PsFlowLoop));
  list_points (self);

  for (PsHistory it = ps_history_iter_all (profile, PS_HAS_EVERY_BRANCH, cancellable);
       ps_history_next (&it);)
    add_history (self, &it);
  for (guint32 i = 1; i < self->n_points; i++)
    self->points[i].onward += self->points[i - 1].onward;

  find_calls (self);
  classify_others (self);
  step_over_calls (self);
  ps_flow_find_loops (self);
  return self;
}

void
ps_flow_free (PsFlow *self)
{
  g_free (self->points);
  g_free (self->point_of);
  g_array_unref (self->edges);
  ps_id_map_clear (&self->edge_of);
  g_array_unref (self->loops);
  g_free (self);
}

PsEdgeKind
ps_flow_get_kind (const PsFlow *self, const PsBranch *branch)
{
  guint32 index = ps_id_map_get (&self->edge_of, ps_pair (ps_flow_get_point (self, branch->from),
                                                          ps_flow_get_point (self, branch->to)));

  return index != PS_NONE && ps_branch_is_ordinary (branch, self->profile)
             ? g_array_index (self->edges, PsEdge, index).kind
             : PS_EDGE_GAP;
}

guint32
ps_flow_join_loops (const PsFlow *self, guint32 a, guint32 b)
{
  while (a != b && a != PS_NONE && b != PS_NONE)
    if (a > b)
      a = ps_flow_get_loop (self, a)->parent;
    else
      b = ps_flow_get_loop (self, b)->parent;
  return a == b ? a : PS_NONE;
}

guint32
ps_flow_find_loop (const PsFlow *self, guint32 site)
{
  const PsLocation *location = ps_profile_site_location (self->profile, site);
  guint32 low = 0, high = self->n_points;
  const PsPoint *before;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (compare_places (self->points[middle].location, location->dso, location->address) <= 0)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return PS_NONE;

  before = &self->points[low - 1];
  if (compare_places (before->location, location->dso, location->address) == 0)
    return before->loop;
  return before->onward > 0 ? ps_flow_join_loops (self, before->loop, before[1].loop) : PS_NONE;
}
