#include "config.h"

#include "ps-rewrite.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-pattern.h"

/* One pass over a table of paths. Parents come before their children, so each rule says what a path
 * becomes given what its parent became. */
typedef struct
{
  const PsProfile *profile;
  const PsStackTable *from;
  PsStackTable to;
  guint32 *map;
  guint8 *targets; /* for each function */
} Pass;

typedef void (*Rule) (Pass *);

/* What some passes made of the profile's paths; an atomic rc box. */
typedef struct
{
  PsStackTable paths;
  guint32 *map;
} Result;

typedef struct
{
  Rule rule;
  PsTransform transform;
  Result *result; /* NULL when it is not kept */
} Step;

/* As many of the last steps keep their results, which makes it quick to take them back. */
#define KEPT_RESULTS 3

#define NODE(pass, path) (&(pass)->from->nodes[path])
#define FUNCTION(pass, path)                                                                       \
  (&(pass)->profile->functions[PS_PATH_FUNCTION (NODE (pass, path)->item)])
#define IS_TARGET(pass, item) ((pass)->targets[PS_PATH_FUNCTION (item)])

static gboolean
is_wait (guint32 item)
{
  return PS_PATH_FUNCTION (item) == PS_FUNCTION_PREEMPTED ||
         PS_PATH_FUNCTION (item) == PS_FUNCTION_BLOCKED;
}

static gboolean
has_match (const char *names, const PsFilter *filter, PsPattern *regex, GError **error)
{
  if (regex == NULL)
    return strstr (names, filter->text) != NULL;

  for (const char *end;; names = end + 1)
    {
      end = strchrnul (names, '\n');
      if (ps_pattern_match (regex, names, end - names, error))
        return TRUE;
      if (*end == '\0' || *error != NULL)
        return FALSE;
    }
}

static guint8 *
match_names (const PsProfile *profile, const PsFilter *filter, GError **error)
{
  g_autoptr (PsPattern) regex = NULL;
  GError *problem = NULL;
  guint8 *matches;

  if (filter->regex && (regex = ps_pattern_new (filter->text, FALSE, error)) == NULL)
    return NULL;

  matches = g_new (guint8, profile->n_functions);
  for (guint32 i = 0; i < profile->n_functions && problem == NULL; i++)
    {
      const PsFunction *function = &profile->functions[i];

      matches[i] = has_match (function->name, filter, regex, &problem) ||
                   (problem == NULL && function->aliases != NULL &&
                    has_match (function->aliases, filter, regex, &problem));
    }

  /* A pattern that backtracks too much has no answer, which is not the same as no match. */
  if (problem != NULL)
    {
      g_propagate_error (error, problem);
      g_clear_pointer (&matches, g_free);
    }

  return matches;
}

static gboolean
filter_by_symbol (const PsProfile *profile,
                  const PsFilter *filter,
                  gboolean inlines,
                  guint32 *map,
                  GError **error)
{
  g_autofree guint8 *matches = match_names (profile, filter, error);
  g_autofree guint8 *holds = g_new0 (guint8, profile->paths.n);

  if (matches == NULL)
    return FALSE;

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];

      holds[i] = holds[node->parent] || (matches[PS_PATH_FUNCTION (node->item)] &&
                                         (inlines || !PS_PATH_INLINED (node->item)));
      if (holds[i] != (filter->kind == PS_FILTER_KEEP))
        map[i] = PS_NONE;
    }

  return TRUE;
}

static gboolean
dso_has_name (const PsDso *dso, const char *name)
{
  return g_str_equal (dso->name, name) || g_str_equal (dso->path, name);
}

static void
filter_by_dso (const PsProfile *profile, const GArray *filters, guint32 *map)
{
  g_autofree guint8 *kept = NULL;

  for (guint i = 0; i < filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (filters, PsFilter, i);

      if (filter->kind != PS_FILTER_DSO)
        continue;

      if (kept == NULL)
        kept = g_new0 (guint8, profile->n_dsos);
      for (guint32 dso = 0; dso < profile->n_dsos; dso++)
        kept[dso] |= dso_has_name (&profile->dsos[dso], filter->text);
    }

  for (guint32 i = 1; kept != NULL && i < profile->paths.n; i++)
    {
      const PsStackNode *leaf = &profile->paths.nodes[i];

      if (is_wait (leaf->item) && leaf->parent != PS_STACK_ROOT)
        leaf = &profile->paths.nodes[leaf->parent];
      if (!kept[profile->functions[PS_PATH_FUNCTION (leaf->item)].dso])
        map[i] = PS_NONE;
    }
}

static gboolean
is_target (const PsProfile *profile, const PsTransform *transform, guint32 id)
{
  const PsFunction *function = &profile->functions[id];

  if (transform->target == NULL)
    return TRUE;
  if (transform->kind == PS_TRANSFORM_COLLAPSE_DSO)
    return (id == PS_FUNCTION_UNKNOWN || id >= PS_N_FIXED_FUNCTIONS) &&
           dso_has_name (&profile->dsos[function->dso], transform->target);
  return ps_function_has_name (function, transform->target);
}

gboolean
ps_function_has_name (const PsFunction *self, const char *name)
{
  gsize length = strlen (name);

  for (const char *at = self->aliases; at != NULL; at = strchr (at, '\n'))
    {
      at += *at == '\n';
      if (strncmp (at, name, length) == 0 && (at[length] == '\n' || at[length] == '\0'))
        return TRUE;
    }
  return g_str_equal (self->name, name) || g_str_equal (self->signature, name);
}

gboolean
ps_rewrite_has_target (const PsProfile *profile, const PsTransform *transform)
{
  for (guint32 i = 0; i < profile->n_functions; i++)
    if (is_target (profile, transform, i))
      return TRUE;
  return FALSE;
}

G_ALWAYS_INLINE static inline guint32
push (Pass *self, guint32 parent, guint32 item)
{
  return ps_stack_table_push (&self->to, parent, item);
}

static void
drop_inlined (Pass *self)
{
  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = self->map[NODE (self, i)->parent], item = NODE (self, i)->item;

      self->map[i] = PS_PATH_INLINED (item) ? parent : push (self, parent, item);
    }
}

/* A stack with no frame of the user's own is charged to the binary that it was sampled in. */
static void
keep_own_code (Pass *self)
{
  g_autofree guint8 *has_own = g_new0 (guint8, self->from->n);
  g_autofree guint32 *own = g_new0 (guint32, self->from->n);

  for (guint32 i = 1; i < self->from->n; i++)
    {
      const PsFunction *function = FUNCTION (self, i);
      guint32 parent = NODE (self, i)->parent, item = NODE (self, i)->item;
      gboolean is_own = ps_function_is_own (function);

      has_own[i] = has_own[parent] || is_own;
      own[i] = is_own || PS_PATH_FUNCTION (item) == PS_FUNCTION_TRUNCATED
                   ? push (self, own[parent], item)
                   : own[parent];

      if (is_wait (item))
        self->map[i] = push (self, self->map[parent], item);
      else if (has_own[i])
        self->map[i] = own[i];
      else
        self->map[i] =
            push (self, own[i], PS_PATH_ITEM (self->profile->dsos[function->dso].function, FALSE));
    }
}

static void
focus (Pass *self)
{
  self->map[PS_STACK_ROOT] = PS_NONE;

  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = self->map[NODE (self, i)->parent], item = NODE (self, i)->item;

      /* Inlined or not, the function is one root. */
      if (parent != PS_NONE)
        self->map[i] = push (self, parent, item);
      else if (IS_TARGET (self, item))
        self->map[i] = push (self, PS_STACK_ROOT, PS_PATH_ITEM (PS_PATH_FUNCTION (item), FALSE));
      else
        self->map[i] = PS_NONE;
    }
}

/* Where the function has no caller to take its cost, it keeps it. */
static void
merge (Pass *self)
{
  g_autofree guint32 *merged = g_new0 (guint32, self->from->n);

  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = merged[NODE (self, i)->parent], item = NODE (self, i)->item;

      merged[i] = IS_TARGET (self, item) ? parent : push (self, parent, item);
      self->map[i] = merged[i] != PS_STACK_ROOT ? merged[i] : push (self, PS_STACK_ROOT, item);
    }
}

static void
collapse (Pass *self)
{
  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = self->map[NODE (self, i)->parent];

      /* A wait stays apart from running time. */
      if (parent != PS_STACK_ROOT && IS_TARGET (self, self->to.nodes[parent].item) &&
          !is_wait (NODE (self, i)->item))
        self->map[i] = parent;
      else
        self->map[i] = push (self, parent, NODE (self, i)->item);
    }
}

static void
collapse_dso (Pass *self)
{
  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = self->map[NODE (self, i)->parent], item = NODE (self, i)->item;
      gboolean inside = IS_TARGET (self, item);

      if (inside)
        item = PS_PATH_ITEM (self->profile->dsos[FUNCTION (self, i)->dso].function, FALSE);
      self->map[i] =
          inside && self->to.nodes[parent].item == item ? parent : push (self, parent, item);
    }
}

/* One of the new paths, with its frames at hand. The next path is mostly close by. */
typedef struct
{
  guint32 path;
  guint8 *above;   /* for each new path, whether it leads to `path` */
  guint32 *frames; /* for each target function, the path that ends in its one frame; or the root */
} Trail;

static inline void
move_trail (Trail *self, const PsStackNode *nodes, guint32 path)
{
  guint32 fork = path;

  while (!self->above[fork])
    fork = nodes[fork].parent;

  for (guint32 left = self->path; left != fork; left = nodes[left].parent)
    {
      self->above[left] = FALSE;
      self->frames[PS_PATH_FUNCTION (nodes[left].item)] = PS_STACK_ROOT;
    }

  for (self->path = path; path != fork; path = nodes[path].parent)
    {
      self->above[path] = TRUE;
      self->frames[PS_PATH_FUNCTION (nodes[path].item)] = path;
    }
}

/* A call to a function that is already on the stack goes back to that frame, which folds indirect
 * recursion too. */
static void
collapse_recursion (Pass *self)
{
  g_autofree guint8 *above = ps_new_zeroed (self->from->n, sizeof *above);
  g_autofree guint32 *frames = g_new0 (guint32, self->profile->n_functions);
  Trail trail = { PS_STACK_ROOT, above, frames };

  above[PS_STACK_ROOT] = TRUE;

  /* All nameless code of a binary is one function, but it does not call itself. */
  for (guint32 i = 0; i < self->profile->n_functions; i++)
    if (!self->profile->functions[i].named &&
        g_str_equal (self->profile->functions[i].name, "[unknown]"))
      self->targets[i] = FALSE;

  for (guint32 i = 1; i < self->from->n; i++)
    {
      guint32 parent = self->map[NODE (self, i)->parent], item = NODE (self, i)->item;
      guint32 outer = PS_STACK_ROOT;

      if (IS_TARGET (self, item))
        {
          move_trail (&trail, self->to.nodes, parent);
          outer = frames[PS_PATH_FUNCTION (item)];
        }
      self->map[i] = outer != PS_STACK_ROOT ? outer : push (self, parent, item);
    }
}

static void
merge_templates (Pass *self)
{
  for (guint32 i = 1; i < self->from->n; i++)
    self->map[i] =
        push (self, self->map[NODE (self, i)->parent],
              PS_PATH_ITEM (FUNCTION (self, i)->family, PS_PATH_INLINED (NODE (self, i)->item)) |
                  (NODE (self, i)->item & PS_PATH_INFERRED_BIT));
}

static void
result_clear (gpointer data)
{
  Result *self = data;

  ps_stack_table_clear (&self->paths);
  g_free (self->map);
}

static void
drop_result (Step *step)
{
  if (step->result != NULL)
    g_atomic_rc_box_release_full (g_steal_pointer (&step->result), result_clear);
}

static void
step_clear (gpointer data)
{
  drop_result (data);
  g_free (((Step *) data)->transform.target);
}

/* @from is NULL for the first step. */
static Result *
run_step (const PsProfile *profile, const Step *step, const Result *from)
{
  Pass pass = { profile, from != NULL ? &from->paths : &profile->paths };
  g_autofree guint32 *map = pass.map = ps_new_zeroed (pass.from->n, sizeof *map);
  g_autofree guint8 *targets = pass.targets = g_new (guint8, profile->n_functions);
  Result *result = g_atomic_rc_box_new0 (Result);

  for (guint32 i = 0; i < profile->n_functions; i++)
    targets[i] = is_target (profile, &step->transform, i);

  ps_stack_table_init (&pass.to);
  ps_stack_table_reserve (&pass.to, pass.from->n);
  step->rule (&pass);
  ps_stack_table_freeze (&pass.to);

  result->paths = pass.to;
  result->map = from != NULL ? g_new (guint32, profile->paths.n) : g_steal_pointer (&map);
  for (guint32 i = 0; from != NULL && i < profile->paths.n; i++)
    result->map[i] = from->map[i] != PS_NONE ? map[from->map[i]] : PS_NONE;
  return result;
}

static GArray *
list_steps (const PsProfile *profile, const PsQuerySpec *spec)
{
  static const Rule rules[] = {
    [PS_TRANSFORM_FOCUS] = focus,
    [PS_TRANSFORM_MERGE] = merge,
    [PS_TRANSFORM_COLLAPSE] = collapse,
    [PS_TRANSFORM_COLLAPSE_DSO] = collapse_dso,
    [PS_TRANSFORM_COLLAPSE_RECURSION] = collapse_recursion,
    [PS_TRANSFORM_MERGE_TEMPLATES] = merge_templates,
  };
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (Step));

  g_array_set_clear_func (steps, step_clear);
  if (!spec->inlines && profile->detail >= PS_DETAIL_INLINES)
    g_array_append_vals (steps, &(Step){ drop_inlined }, 1);
  if (spec->my_code)
    g_array_append_vals (steps, &(Step){ keep_own_code }, 1);

  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);
      Step step = { rules[transform->kind], { transform->kind, g_strdup (transform->target) } };

      g_array_append_val (steps, step);
    }
  return steps;
}

/* Returns how many of @steps need not be run. */
static guint
share_results (GArray *steps, const GArray *before)
{
  guint n_done = 0;

  for (guint i = 0; i < MIN (steps->len, before->len); i++)
    {
      Step *step = &g_array_index (steps, Step, i);
      const Step *old = &g_array_index (before, Step, i);

      if (step->rule != old->rule || g_strcmp0 (step->transform.target, old->transform.target) != 0)
        break;
      if (old->result != NULL)
        {
          step->result = g_atomic_rc_box_acquire (old->result);
          n_done = i + 1;
        }
    }
  return n_done;
}

static gboolean
run_steps (PsRewrite *self,
           const PsProfile *profile,
           guint n_done,
           GCancellable *cancellable,
           GError **error)
{
  Step *steps = (Step *) (gpointer) self->steps->data;
  guint n = self->steps->len;

  for (guint i = n_done; i < n; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      steps[i].result = run_step (profile, &steps[i], i > 0 ? steps[i - 1].result : NULL);
      if (i >= KEPT_RESULTS)
        drop_result (&steps[i - KEPT_RESULTS]);
    }

  self->paths = n > 0 ? &steps[n - 1].result->paths : &profile->paths;
  for (guint32 i = 0; n > 0 && i < profile->paths.n; i++)
    self->map[i] = self->map[i] != PS_NONE ? steps[n - 1].result->map[i] : PS_NONE;
  return TRUE;
}

gboolean
ps_rewrite_init (PsRewrite *self,
                 const PsProfile *profile,
                 const PsQuerySpec *spec,
                 const PsRewrite *before,
                 GCancellable *cancellable,
                 GError **error)
{
  *self =
      (PsRewrite){ .map = g_new (guint32, profile->paths.n), .steps = list_steps (profile, spec) };

  for (guint32 i = 0; i < profile->paths.n; i++)
    self->map[i] = i;

  filter_by_dso (profile, spec->filters, self->map);
  for (guint i = 0; i < spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      if ((filter->kind == PS_FILTER_KEEP || filter->kind == PS_FILTER_EXCLUDE) &&
          !filter_by_symbol (profile, filter, spec->inlines, self->map, error))
        return FALSE;
    }

  return run_steps (self, profile, before != NULL ? share_results (self->steps, before->steps) : 0,
                    cancellable, error);
}

void
ps_rewrite_clear (PsRewrite *self)
{
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_pointer (&self->map, g_free);
}
