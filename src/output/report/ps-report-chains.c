#include "config.h"

#include "ps-report-chains.h"

#include "ps-choice.h"
#include "ps-format.h"
#include "ps-outline.h"
#include "ps-sort.h"

#define INDENT 10
#define USUAL_LEAST_SHARE 0.005

gboolean
ps_chain_options_parse (PsChainOptions *self, const char *words, GError **error)
{
  enum
  {
    FIRST_ORDER = 5,
    FIRST_VALUE = 7,
    FUNCTION = 10
  };
  g_auto (GStrv) list = g_strsplit (words != NULL ? words : "", ",", -1);
  guint n_numbers = 0, index;

  *self = (PsChainOptions){ PS_CHAINS_GRAPH, self->order, .least_share = USUAL_LEAST_SHARE };
  for (char **word = list; *word != NULL; word++)
    {
      char *end;
      double number = g_ascii_strtod (*word, &end);

      if (end != *word && *end == '\0' && number >= 0 && number <= G_MAXINT && n_numbers < 2)
        {
          if (n_numbers++ == 0)
            self->least_share = number / 100;
          else
            self->limit = (guint) number;
        }
      else if (!ps_parse_choice (
                   "--call-graph", *word,
                   "none|graph|fractal|flat|folded|caller|callee|percent|period|count|function", 0,
                   &index, error))
        return FALSE;
      else if (index < FIRST_ORDER)
        self->style = index;
      else if (index < FIRST_VALUE)
        self->order = PS_CHAINS_CALLER_FIRST + index - FIRST_ORDER;
      else if (index < FUNCTION)
        self->value = index - FIRST_VALUE;
    }

  return TRUE;
}

typedef struct
{
  FILE *out;
  const PsSelection *selection;
  const PsChainOptions *options;
  PsStackTable chains; /* of functions, in the order of printing */
  GArray *costs;       /* PsCost, of the chains that end at each node */
  PsOutline outline;
} Writer;

/* With @total, a chain runs from the row's outermost frame to the callees or to the callers. */
static void
add_path (Writer *self, GArray *frames, guint own, gboolean total, PsCost cost)
{
  gboolean caller_first = self->options->order == PS_CHAINS_USUAL_ORDER
                              ? total
                              : self->options->order == PS_CHAINS_CALLER_FIRST;
  guint32 chain = PS_STACK_ROOT;

  if (caller_first)
    for (guint i = total && own > 0 ? own + 1 : frames->len; i-- > 0;)
      chain = ps_stack_table_push (&self->chains, chain, g_array_index (frames, guint32, i));
  else
    for (guint i = own; i < frames->len; i++)
      chain = ps_stack_table_push (&self->chains, chain, g_array_index (frames, guint32, i));

  g_array_set_size (self->costs, self->chains.n);
  ps_cost_add (&g_array_index (self->costs, PsCost, chain), cost);
}

static void
add_paths (Writer *self, PsBreakdownKeys keys, const PsBreakdownRow *row, gboolean total)
{
  const PsProfile *profile = self->selection->profile;
  const PsStackTable *paths = self->selection->paths;
  g_autofree PsCost *costs = ps_breakdown_sum_paths (self->selection, keys, row);
  g_autofree guint8 *is_own = g_new (guint8, profile->n_functions);
  g_autofree guint8 *wanted = g_new0 (guint8, paths->n);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < profile->n_functions; i++)
    is_own[i] =
        keys & PS_KEY_SYMBOL
            ? i == row->function
            : !(keys & PS_KEY_DSO) || g_str_equal (profile->dsos[profile->functions[i].dso].name,
                                                   profile->dsos[row->dso].name);

  for (guint32 path = 1; path < paths->n; path++)
    {
      guint own = 0;

      wanted[path] = is_own[PS_PATH_FUNCTION (paths->nodes[path].item)] ||
                     (total && wanted[paths->nodes[path].parent]);
      if (!wanted[path] || costs[path].samples == 0)
        continue;

      g_array_set_size (frames, 0);
      for (guint32 at = path; at != PS_STACK_ROOT; at = paths->nodes[at].parent)
        {
          guint32 function = PS_PATH_FUNCTION (paths->nodes[at].item);

          if (total && is_own[function] && (keys & (PS_KEY_SYMBOL | PS_KEY_DSO)))
            own = frames->len;
          g_array_append_val (frames, function);
        }
      add_path (self, frames, own, total, costs[path]);
    }
}

typedef struct
{
  guint32 chain, indent;
  guint64 value;
} Visit;

static int
compare_visits (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Visit *) a)->value, ((const Visit *) b)->value);
}

static void
offer (Writer *self, GArray *visits, guint32 chain, guint indent, PsCost cost)
{
  Visit visit = { chain, indent, ps_selection_value (self->selection, cost) };

  if (cost.samples > 0 && ps_selection_share (self->selection, cost) >= self->options->least_share)
    g_array_append_val (visits, visit);
}

/* Visits are taken from the end, so the heaviest of those from @first on goes there. */
static void
rank (Writer *self, GArray *visits, guint first)
{
  guint n = visits->len - first;

  if (n > 1)
    ps_sort (&g_array_index (visits, Visit, first), n, sizeof (Visit), compare_visits, NULL);
  if (self->options->limit > 0 && n > self->options->limit)
    g_array_remove_range (visits, first, n - self->options->limit);
}

static void
write_cost (Writer *self, PsCost cost, PsCost parent)
{
  const PsSelection *selection = self->selection;
  g_autofree char *text = NULL;

  if (self->options->value != PS_CHAINS_PERCENT)
    text = g_strdup_printf ("%" G_GUINT64_FORMAT,
                            self->options->value == PS_CHAINS_COUNT ? cost.samples : cost.period);
  else if (self->options->style == PS_CHAINS_FRACTAL)
    text = ps_format_share ((double) ps_selection_value (selection, cost) /
                            (double) MAX (ps_selection_value (selection, parent), 1));
  else
    text = ps_format_share (ps_selection_share (selection, cost));
  fprintf (self->out, "%*s  ", 2 * INDENT, text);
}

static const char *
get_name (const Writer *self, guint32 chain)
{
  return self->selection->profile->functions[self->chains.nodes[chain].item].name;
}

/* Only a fork indents, so that a deep stack stays on the page. */
static void
write_tree (Writer *self, GArray *visits)
{
  const PsOutline *outline = &self->outline;

  for (g_array_set_size (visits, 1); visits->len > 0;)
    {
      guint first = visits->len - 1;
      Visit visit = g_array_index (visits, Visit, first);

      g_array_set_size (visits, first);
      if (visit.chain != PS_STACK_ROOT)
        {
          write_cost (self, outline->total[visit.chain],
                      outline->total[self->chains.nodes[visit.chain].parent]);
          fprintf (self->out, "%*s%s\n", (int) visit.indent, "", get_name (self, visit.chain));
        }

      for (guint32 child = outline->first_child[visit.chain]; child != PS_STACK_ROOT;
           child = outline->next_sibling[child])
        offer (self, visits, child,
               visit.indent +
                   (outline->total[child].samples < outline->total[visit.chain].samples ? 2 : 0),
               outline->total[child]);
      rank (self, visits, first);
    }
}

static void
write_list (Writer *self, GArray *visits)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint32 chain = 1; chain < self->chains.n; chain++)
    offer (self, visits, chain, 0, self->outline.self[chain]);
  rank (self, visits, 0);

  for (guint i = visits->len; i-- > 0;)
    {
      guint32 chain = g_array_index (visits, Visit, i).chain;

      write_cost (self, self->outline.self[chain], self->outline.self[chain]);
      for (g_ptr_array_set_size (names, 0); chain != PS_STACK_ROOT;
           chain = self->chains.nodes[chain].parent)
        g_ptr_array_add (names, (gpointer) get_name (self, chain));

      for (guint j = names->len; j-- > 0;)
        if (j > 0 && self->options->style == PS_CHAINS_FOLDED)
          fprintf (self->out, "%s;", (const char *) names->pdata[j]);
        else
          fprintf (self->out, "%s\n%*s", (const char *) names->pdata[j], j > 0 ? 2 * INDENT + 2 : 0,
                   "");
    }
}

void
ps_report_write_chains (FILE *out,
                        const PsSelection *selection,
                        PsBreakdownKeys keys,
                        const PsBreakdownRow *row,
                        gboolean total,
                        const PsChainOptions *options)
{
  PsCost cost = total ? row->total : row->self;
  Writer self = { out, selection, options };
  g_autoptr (GArray) visits = NULL;

  if (cost.samples == 0 || ps_selection_share (selection, cost) < options->least_share)
    return;

  visits = g_array_new (FALSE, TRUE, sizeof (Visit));
  self.costs = g_array_new (FALSE, TRUE, sizeof (PsCost));
  g_array_set_size (self.costs, 1);
  ps_stack_table_init (&self.chains);
  add_paths (&self, keys, row, total);
  ps_outline_init (&self.outline, &self.chains, &g_array_index (self.costs, PsCost, 0), NULL);
  ps_outline_link (&self.outline);

  (options->style >= PS_CHAINS_FLAT ? write_list : write_tree) (&self, visits);
  putc ('\n', out);

  ps_outline_clear (&self.outline);
  ps_stack_table_clear (&self.chains);
  g_array_unref (self.costs);
}
