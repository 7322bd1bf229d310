/* From each object's answer to the profile's dsos, functions, files and frames. */

#include "ps-load-private.h"

#include "ps-origin.h"
#include "ps-symbol-name.h"

typedef struct
{
  PsLoad *load;
  GArray *functions, *frames;
  GPtrArray *files;
  PsIdMap file_ids;    /* by the address of the kept text */
  GHashTable *aliases; /* by address, from the object's lists to the profile's */
} Tables;

void
ps_load_resolve (PsLoad *self, guint32 dso)
{
  PsProfile *profile = self->profile;
  PsHitObject *hit = &self->hits[dso];
  g_autofree guint64 *offsets = g_new (guint64, hit->n_locations + 1);

  for (guint32 i = 0; i < hit->n_locations; i++)
    offsets[i] = profile->locations[hit->first_location + i].offset;

  hit->names = ps_objects_resolve (self->objects, hit->object, offsets, hit->n_locations,
                                   profile->detail, &profile->dsos[dso].status);
}

static guint32
add_function (Tables *self, PsFunction function)
{
  function.family = self->functions->len;
  if (function.signature == NULL)
    function.signature = function.name;
  g_array_append_val (self->functions, function);
  return function.family;
}

static guint32
add_placeholder (Tables *self, const char *name, guint32 dso)
{
  return add_function (self, (PsFunction){ name, NULL, dso, PS_NONE,
                                           .origin = self->load->profile->dsos[dso].origin });
}

static guint32 *
add_files (Tables *self, const PsNames *names)
{
  guint32 *ids = ps_ids_new (names->files->len);

  for (guint i = 0; i < names->files->len; i++)
    {
      const char *path = ps_load_keep_text (self->load, names->files->pdata[i]);

      ids[i] = ps_id_map_intern (&self->file_ids, (guintptr) path, self->files->len);
      if (ids[i] == self->files->len)
        g_ptr_array_add (self->files, (gpointer) path);
    }

  return ids;
}

/* Functions that were folded together share one list, which can be long. */
static const char *
keep_aliases (Tables *self, const char *aliases)
{
  const char *kept = g_hash_table_lookup (self->aliases, aliases);
  g_auto (GStrv) lines = kept == NULL ? g_strsplit (aliases, "\n", -1) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (kept != NULL)
    return kept;

  for (guint i = 0; lines[i] != NULL; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "",
                            ps_load_keep_text (self->load, lines[i]));
  kept = g_string_chunk_insert (self->load->profile->strings, text->str);
  g_hash_table_insert (self->aliases, (gpointer) aliases, (gpointer) kept);
  return kept;
}

static void
add_named_function (Tables *self, guint32 dso_id, const PsNamedFunction *named, guint32 file)
{
  const PsDso *dso = &self->load->profile->dsos[dso_id];
  PsFunction function = {
    .dso = dso_id, .file = file, .line = named->line, .ambiguous = named->ambiguous
  };

  /* Code that only the unwind tables delimit comes as "+0xSTART". */
  function.named = !g_str_has_prefix (named->name, "+0x");
  if (function.named)
    function.name = ps_load_keep_text (self->load, named->name);
  else
    {
      g_autofree char *name = g_strconcat (dso->name, named->name, NULL);

      function.name = ps_load_keep_text (self->load, name);
    }

  if (named->signature != NULL)
    function.signature = ps_load_keep_text (self->load, named->signature);
  if (named->aliases != NULL)
    function.aliases = keep_aliases (self, named->aliases);
  function.origin = ps_origin_of_function (dso->origin, function.name,
                                           file != PS_NONE ? self->files->pdata[file] : NULL);
  add_function (self, function);
}

/* Instances of one template are often folded, and then belong to its family whichever ran. */
static char *
dup_family_name (const PsFunction *function)
{
  g_autofree char *all = NULL;
  g_auto (GStrv) names = NULL;

  if (!function->ambiguous || function->aliases == NULL)
    return ps_symbol_name_replace_arguments (function->name, "<…>");

  all = ps_symbol_name_replace_arguments (function->aliases, "<…>");
  names = all != NULL ? g_strsplit (all, "\n", -1) : NULL;
  for (guint i = 0; names != NULL && g_str_equal (names[i], names[0]); i++)
    if (names[i + 1] == NULL)
      return g_strdup (names[0]);
  return NULL;
}

/* Gives the instances of each template among the functions from @first on one function to share. */
static void
add_families (Tables *self, guint32 first)
{
  g_auto (PsIdMap) families = { 0 };

  for (guint32 i = first, end = self->functions->len; i < end; i++)
    {
      PsFunction family = g_array_index (self->functions, PsFunction, i);
      g_autofree char *name = dup_family_name (&family);
      guint32 id;

      if (name == NULL)
        continue;

      family.name = ps_load_keep_text (self->load, name);
      family.signature = family.aliases = NULL;
      family.ambiguous = FALSE;
      id = ps_id_map_intern (&families, (guintptr) family.name, self->functions->len);
      if (id == self->functions->len)
        add_function (self, family);
      g_array_index (self->functions, PsFunction, i).family = id;
    }
}

static void
place_location (PsLocation *location, const PsNamedAddress *named, guint32 first_frame)
{
  location->first_frame = first_frame + named->first_frame;
  location->n_frames = named->n_frames;
  location->address = named->address;
  location->symbol_start = named->symbol_start;
  location->symbol_size = named->symbol_size;
}

static void
add_dso (Tables *self, guint32 id)
{
  PsLoad *load = self->load;
  const PsHitObject *hit = &load->hits[id];
  const PsObject *object = ps_objects_get (load->objects, hit->object);
  const PsNames *names = hit->names;
  PsDso *dso = &load->profile->dsos[id];
  g_autofree guint32 *files = add_files (self, names);
  guint32 unknown = PS_FUNCTION_UNKNOWN, first_function, first_frame = self->frames->len;

  dso->name = ps_load_keep_text (load, object->name);
  dso->path = ps_load_keep_text (load, object->path);
  dso->recorded_path = g_string_chunk_insert_const (load->profile->strings, object->path);
  dso->build_id = object->build_id;
  dso->kind = object->kind;
  dso->origin = ps_origin_of_dso (object->kind, object->path);

  if (id != 0)
    {
      dso->function = add_placeholder (self, dso->name, id);
      unknown = add_placeholder (self, "[unknown]", id);
    }

  first_function = self->functions->len;
  for (guint i = 0; i < names->functions->len; i++)
    {
      const PsNamedFunction *named = &g_array_index (names->functions, PsNamedFunction, i);

      add_named_function (self, id, named, named->file != PS_NONE ? files[named->file] : PS_NONE);
    }
  add_families (self, first_function);

  for (guint i = 0; i < names->frames->len; i++)
    {
      const PsNamedFrame *named = &g_array_index (names->frames, PsNamedFrame, i);
      PsFrame frame = { named->function != PS_NONE ? first_function + named->function : unknown,
                        named->file != PS_NONE ? files[named->file] : PS_NONE, named->line };

      g_array_append_val (self->frames, frame);
    }

  for (guint32 i = 0; i < hit->n_locations; i++)
    place_location (&load->profile->locations[hit->first_location + i],
                    &g_array_index (names->addresses, PsNamedAddress, i), first_frame);
}

void
ps_load_build_functions (PsLoad *self)
{
  static const char *const fixed_names[PS_N_FIXED_FUNCTIONS] = {
    [PS_FUNCTION_UNKNOWN] = "[unknown]",
    [PS_FUNCTION_TRUNCATED] = "[truncated]",
    [PS_FUNCTION_PREEMPTED] = "[preempted]",
    [PS_FUNCTION_BLOCKED] = "[blocked]",
  };
  PsProfile *profile = self->profile;
  const PsHitObject *last = &self->hits[profile->n_dsos - 1];
  g_autofree guint32 *first_frames = g_new (guint32, profile->n_dsos);
  Tables tables = { self, g_array_new (FALSE, FALSE, sizeof (PsFunction)),
                    g_array_new (FALSE, FALSE, sizeof (PsFrame)), g_ptr_array_new (),
                    .aliases = g_hash_table_new (NULL, NULL) };

  for (guint32 i = 0; i < PS_N_FIXED_FUNCTIONS; i++)
    {
      PsFrame frame = { add_placeholder (&tables, fixed_names[i], 0), PS_NONE, 0 };

      g_array_append_val (tables.frames, frame);
      profile->locations[i] = (PsLocation){ .first_frame = i, .n_frames = 1 };
    }

  for (guint32 dso = 0; dso < profile->n_dsos; dso++)
    {
      first_frames[dso] = tables.frames->len;
      add_dso (&tables, dso);
      g_hash_table_remove_all (tables.aliases);
    }

  for (guint32 i = last->first_location + last->n_locations; i < profile->n_locations; i++)
    {
      PsLocation *location = &profile->locations[i];
      const GArray *addresses = self->hits[location->dso].names->addresses;

      place_location (location, &g_array_index (addresses, PsNamedAddress, location->first_frame),
                      first_frames[location->dso]);
    }

  for (guint32 dso = 0; dso < profile->n_dsos; dso++)
    g_clear_pointer (&self->hits[dso].names, ps_names_free);

  profile->n_functions = tables.functions->len;
  profile->functions = (PsFunction *) (gpointer) g_array_free (tables.functions, FALSE);
  profile->n_frames = tables.frames->len;
  profile->frames = (PsFrame *) (gpointer) g_array_free (tables.frames, FALSE);
  profile->n_files = tables.files->len;
  profile->files = (const char **) g_ptr_array_free (tables.files, FALSE);
  ps_id_map_clear (&tables.file_ids);
  g_hash_table_unref (tables.aliases);
  ps_origin_mark_runtimes (profile);
}
