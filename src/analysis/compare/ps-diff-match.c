/* Which functions of different recordings are the same one. */

#include "ps-diff-private.h"

#include <string.h>

#include "ps-origin.h"

#define UNKNOWN_NAME "[unknown]"

typedef struct
{
  PsDiff *diff;
  GHashTable *texts;  /* numbers each distinct text, from 1 */
  GHashTable *builds; /* from a binary's name to its PsDso, or to NULL when it has several builds */
  PsIdMap overloaded; /* keys of names that one recording has with several signatures */
} Matcher;

/* What identifies a function. */
typedef struct
{
  const char *name, *signature, *dso;
  guint64 key; /* of the name and the binary */
} Identity;

static guint32
number_text (Matcher *self, const char *text)
{
  guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (self->texts, text));

  if (number == 0)
    {
      number = g_hash_table_size (self->texts) + 1;
      g_hash_table_insert (self->texts, (gpointer) text, GUINT_TO_POINTER (number));
    }
  return number;
}

static void
note_builds (Matcher *self, const PsProfile *profile)
{
  for (const PsDso *dso = profile->dsos; dso < profile->dsos + profile->n_dsos; dso++)
    {
      gpointer known;

      if (!g_hash_table_lookup_extended (self->builds, dso->name, NULL, &known))
        g_hash_table_insert (self->builds, (gpointer) dso->name, (gpointer) dso);
      else if (known != NULL && !ps_dso_is_same_build (known, dso))
        g_hash_table_insert (self->builds, (gpointer) dso->name, NULL);
    }
}

static Identity
identify (Matcher *self, const PsProfile *profile, guint32 id)
{
  const PsFunction *function = &profile->functions[id];
  const PsDso *dso = &profile->dsos[function->dso];
  Identity identity = { function->name, function->signature, ps_dso_get_lasting_name (dso) };
  gboolean by_name = self->diff->options.ignore_binaries && function->named;

  /* An offset means nothing in another build, so there code with no name is taken together. */
  if (function->dso != 0 && id == dso->function)
    identity.name = identity.signature = identity.dso;
  else if (function->dso != 0 && !function->named &&
           g_hash_table_lookup (self->builds, dso->name) == NULL)
    identity.name = identity.signature = UNKNOWN_NAME;

  identity.key =
      ps_pair (by_name ? 0 : number_text (self, identity.dso), number_text (self, identity.name));
  return identity;
}

enum
{
  SAMPLED = 1 << 0,
  CALLED = 1 << 1, /* and not only inlined */
};

static guint8 *
find_uses (const PsDiff *diff, const PsDiffRun *run)
{
  const PsStackTable *paths = run->selection->paths;
  const PsCost *costs = diff->flat ? run->outline.self : run->outline.total;
  guint8 *uses = g_new0 (guint8, run->selection->profile->n_functions);

  for (guint32 i = 1; i < paths->n; i++)
    if (costs[i].samples > 0)
      uses[PS_PATH_FUNCTION (paths->nodes[i].item)] |=
          PS_PATH_INLINED (paths->nodes[i].item) ? SAMPLED : SAMPLED | CALLED;
  return uses;
}

static void
note_overloads (Matcher *self, const PsProfile *profile)
{
  g_auto (PsIdMap) signatures = { 0 };

  /* A frame whose parameters are not known is no overload. */
  for (guint32 i = 0; i < profile->n_functions; i++)
    if (!g_str_equal (profile->functions[i].name, profile->functions[i].signature))
      {
        Identity identity = identify (self, profile, i);
        guint32 signature = number_text (self, identity.signature);

        if (ps_id_map_intern (&signatures, identity.key, signature) != signature)
          ps_id_map_set (&self->overloaded, identity.key, 0);
      }
}

static void
match_run (Matcher *self, PsDiffRun *run, PsIdMap *known, GArray *functions)
{
  const PsProfile *profile = run->selection->profile;
  g_autofree guint8 *uses = find_uses (self->diff, run);

  run->functions = g_new (guint32, profile->n_functions);
  for (guint32 i = 0; i < profile->n_functions; i++)
    {
      Identity identity;
      gboolean overloaded;

      run->functions[i] = PS_NONE;
      if (uses[i] == 0)
        continue;

      /* Parameters tell overloads apart. Otherwise a function may change them, and stay itself. */
      identity = identify (self, profile, i);
      overloaded = ps_id_map_get (&self->overloaded, identity.key) != PS_NONE;
      if (overloaded)
        identity.key = ps_pair (identity.key >> 32, number_text (self, identity.signature));

      run->functions[i] = ps_id_map_intern (known, identity.key, functions->len);
      if (run->functions[i] == functions->len)
        g_array_append_vals (
            functions,
            &(PsDiffFunction){ identity.name, identity.signature, identity.dso, TRUE, overloaded },
            1);
      if (uses[i] & CALLED)
        g_array_index (functions, PsDiffFunction, run->functions[i]).inlined = FALSE;
    }
}

void
ps_diff_match (PsDiff *diff)
{
  g_autoptr (GHashTable) texts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) builds = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsIdMap) known = { 0 };
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (PsDiffFunction));
  Matcher self = { diff, texts, builds };

  for (guint i = 0; i < diff->n_all_runs; i++)
    note_builds (&self, diff->runs[i].selection->profile);
  for (guint i = 0; i < diff->n_all_runs; i++)
    note_overloads (&self, diff->runs[i].selection->profile);

  /* The side after goes first, so that a function is shown as it is now. */
  for (guint i = diff->n_all_runs; i-- > 0;)
    match_run (&self, &diff->runs[i], &known, functions);

  diff->n_functions = functions->len;
  diff->functions = (PsDiffFunction *) (gpointer) g_array_free (functions, FALSE);
  ps_id_map_clear (&self.overloaded);
}
