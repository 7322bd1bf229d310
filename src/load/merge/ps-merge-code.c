/* Binaries are the same by name, and so are the functions in them. Parameters tell overloads apart;
 * otherwise a function may change them, and stay itself. */

#include "ps-key-table.h"
#include "ps-merge-private.h"
#include "ps-origin.h"

/* The binaries of one name. */
typedef struct
{
  const PsDso *best; /* the one that most is known of */
  gboolean builds_differ, names_differ;
  guint32 merged; /* PS_NONE until it is added */
} Binary;

typedef struct
{
  const char *signature; /* the last that had parameters */
  guint profile;         /* where that was */
  gboolean overloaded;
} Name;

struct _PsMergedCode
{
  PsInterner *interner;
  GHashTable *binaries; /* by lasting name */
  PsKeyTable name_keys;
  GArray *names; /* in step with those */
};

static const char *
keep (PsMergedCode *self, const char *text)
{
  return ps_interner_keep (self->interner, text);
}

static Binary *
binary_of (PsMergedCode *self, const PsDso *dso)
{
  return g_hash_table_lookup (self->binaries, ps_dso_get_lasting_name (dso));
}

static Name *
name_of (PsMergedCode *self, const PsProfile *profile, const PsFunction *function)
{
  guint32 index = ps_key_table_intern (
      &self->name_keys, (PsKey){ (guintptr) keep (self, function->name),
                                 (guintptr) binary_of (self, &profile->dsos[function->dso]) });

  g_array_set_size (self->names, self->name_keys.n);
  return &g_array_index (self->names, Name, index);
}

static void
note_binary (PsMergedCode *self, const PsDso *dso)
{
  Binary *binary = binary_of (self, dso);

  if (binary == NULL)
    {
      binary = g_memdup2 (&(Binary){ dso, .merged = PS_NONE }, sizeof (Binary));
      g_hash_table_insert (self->binaries, (gpointer) ps_dso_get_lasting_name (dso), binary);
    }

  binary->builds_differ |= !ps_dso_is_same_build (binary->best, dso) ||
                           (dso->kind == PS_DSO_NAMED) != (binary->best->kind == PS_DSO_NAMED);
  binary->names_differ |= !g_str_equal (binary->best->name, dso->name);
  if (dso->status.has_symbols && !binary->best->status.has_symbols)
    binary->best = dso;
}

PsMergedCode *
ps_merged_code_new (PsInterner *interner, PsProfile *const *profiles, guint n)
{
  PsMergedCode *self = g_new0 (PsMergedCode, 1);

  self->interner = interner;
  self->binaries = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  self->names = g_array_new (FALSE, TRUE, sizeof (Name));

  for (guint i = 0; i < n; i++)
    {
      const PsProfile *profile = profiles[i];

      for (guint32 dso = 0; dso < profile->n_dsos; dso++)
        note_binary (self, &profile->dsos[dso]);
      binary_of (self, &profile->dsos[0])->merged = 0;

      for (const PsFunction *it = profile->functions;
           it < profile->functions + profile->n_functions; it++)
        if (!g_str_equal (it->name, it->signature))
          {
            Name *name = name_of (self, profile, it);

            name->overloaded |= name->signature != NULL && name->profile == i &&
                                !g_str_equal (name->signature, it->signature);
            name->signature = it->signature;
            name->profile = i;
          }
    }

  return self;
}

void
ps_merged_code_free (PsMergedCode *self)
{
  g_hash_table_unref (self->binaries);
  ps_key_table_clear (&self->name_keys);
  g_array_unref (self->names);
  g_free (self);
}

/* The offsets of several builds fit no one file, so then there is none to disassemble. */
static guint32
add_binary (PsMergedCode *self, Binary *binary)
{
  PsDso dso = *binary->best;

  if (binary->merged != PS_NONE)
    return binary->merged;

  dso.name = keep (self, binary->names_differ ? ps_dso_get_lasting_name (&dso) : dso.name);
  dso.path = binary->names_differ ? dso.name : keep (self, dso.path);
  dso.recorded_path = keep (self, dso.recorded_path);
  if (binary->builds_differ)
    {
      dso.build_id = (PsBuildId){ 0 };
      if (dso.kind == PS_DSO_FILE && dso.status.has_symbols)
        dso.kind = PS_DSO_NAMED;
    }

  return binary->merged = ps_interner_dso (self->interner, dso);
}

static guint32
add_function (PsMergedCode *self, const PsProfile *profile, guint32 index, const guint32 *files)
{
  PsFunction function = profile->functions[index];
  Binary *binary = binary_of (self, &profile->dsos[function.dso]);
  const Name *name = name_of (self, profile, &function);

  /* An offset means nothing in another build, so there code with no name is taken together. */
  if (!function.named && function.dso != 0 && binary->builds_differ)
    function.name = function.signature = PS_UNKNOWN_NAME;
  else if (!name->overloaded && name->signature != NULL)
    function.signature = name->signature;

  function.name = keep (self, function.name);
  function.signature = keep (self, function.signature);
  function.aliases = keep (self, function.aliases);
  function.dso = add_binary (self, binary);
  function.file = function.file != PS_NONE ? files[function.file] : PS_NONE;
  return ps_interner_function (self->interner, function);
}

guint32 *
ps_merged_code_add (PsMergedCode *self, const PsProfile *profile)
{
  g_autofree guint32 *files = g_new (guint32, profile->n_files);
  g_autofree guint32 *functions = g_new (guint32, profile->n_functions);
  g_autofree guint32 *locations = g_new (guint32, profile->n_locations);
  g_autofree PsFrame *frames = g_new (PsFrame, profile->n_frames);
  guint32 *sites = g_new (guint32, profile->n_sites);

  for (guint32 i = 0; i < profile->n_files; i++)
    files[i] = ps_interner_file (self->interner, profile->files[i]);
  for (guint32 i = 0; i < profile->n_functions; i++)
    functions[i] = PS_NONE;

  for (guint32 i = 0; i < profile->n_frames; i++)
    {
      PsFrame frame = profile->frames[i];

      if (functions[frame.function] == PS_NONE)
        functions[frame.function] = add_function (self, profile, frame.function, files);
      frames[i] = (PsFrame){ functions[frame.function],
                             frame.file != PS_NONE ? files[frame.file] : PS_NONE, frame.line };
    }

  for (guint32 i = 0; i < profile->n_locations; i++)
    {
      PsLocation location = profile->locations[i];

      location.dso = add_binary (self, binary_of (self, &profile->dsos[location.dso]));
      locations[i] = ps_interner_location (self->interner, location, &frames[location.first_frame]);
    }

  for (guint32 i = 0; i < profile->n_sites; i++)
    {
      PsSite site = profile->sites[i];

      site.location = locations[site.location];
      sites[i] = ps_interner_site (self->interner, site);
    }

  return sites;
}
