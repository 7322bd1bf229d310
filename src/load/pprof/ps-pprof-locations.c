/* From pprof's mappings, functions and locations to sites. */

#include "ps-binary.h"
#include "ps-demangle.h"
#include "ps-pprof-private.h"
#include "ps-sort.h"

/* A location with no name, in a file. */
typedef struct
{
  guint32 dso;
  guint64 offset;
  const Ps__Pb__Location *location;
} Wanted;

typedef struct
{
  PsPprof *pprof;
  PsInterner *interner;
  PsIdMap mappings, functions; /* from ids to indexes into the message */
  guint32 *dsos;               /* for each mapping */
  PsIdMap frames_of;           /* by function and dso, into `known` */
  GArray *known, *frames;      /* PsFrame */
  GArray *wanted;
  PsIdMap named_dsos;
} Reader;

static guint32
to_line (gint64 number)
{
  return number > 0 && number <= G_MAXUINT32 ? number : 0;
}

/* Go's own build ids are not hex, and are of no use for a search. */
static PsBuildId
parse_build_id (const char *text)
{
  gsize length = strlen (text);
  PsBuildId id = { 0 };

  if (length % 2 != 0 || strspn (text, "0123456789abcdefABCDEF") != length)
    return id;

  for (; id.size < MIN (length / 2, PS_BUILD_ID_MAX); text += 2)
    id.bytes[id.size++] = g_ascii_xdigit_value (text[0]) << 4 | g_ascii_xdigit_value (text[1]);
  return id;
}

static guint32
find_dso (Reader *self, guint32 index)
{
  const Ps__Pb__Mapping *mapping = self->pprof->message->mappings[index];

  if (self->dsos[index] == PS_NONE)
    {
      const char *path = ps_pprof_string (self->pprof, mapping->path);
      PsBuildId id = parse_build_id (ps_pprof_string (self->pprof, mapping->build_id));
      g_autofree char *id_text = ps_build_id_to_string (&id);

      if (*path == '\0')
        path = id_text;
      self->dsos[index] = *path != '\0' ? ps_interner_dso_at (self->interner, path, &id) : 0;
    }
  return self->dsos[index];
}

/* A function's `file` is that of its lines. */
static PsFrame
find_frame (Reader *self, guint32 index, guint32 dso)
{
  guint32 known = ps_id_map_intern (&self->frames_of, ps_pair (index, dso), self->known->len);

  if (known == self->known->len)
    {
      const Ps__Pb__Function *function = self->pprof->message->functions[index];
      const char *name = ps_pprof_string (self->pprof, function->name);
      const char *system_name = ps_pprof_string (self->pprof, function->system_name);
      const char *file = ps_pprof_string (self->pprof, function->file);
      g_autofree char *demangled = NULL, *signature = NULL;
      PsFrame frame = { .file = *file != '\0' ? ps_interner_file (self->interner, file) : PS_NONE };

      if (*system_name == '\0')
        system_name = name;
      if (ps_symbol_is_mangled (system_name))
        name = demangled = ps_demangle (system_name, &signature);
      else if (*name == '\0')
        name = system_name;
      else if (!g_str_equal (name, system_name) && strchr (system_name, '(') != NULL)
        signature = g_strdup (system_name);

      frame.function = ps_interner_name (self->interner, dso, name, signature, frame.file,
                                         to_line (function->start_line));
      g_array_append_val (self->known, frame);
    }

  return g_array_index (self->known, PsFrame, known);
}

/* With the frames in `frames`, or an unknown one. */
static void
add_site (Reader *self, const Ps__Pb__Location *from, PsLocation location)
{
  PsSite site = { from->address };

  if (self->frames->len == 0)
    {
      PsFrame frame = { ps_interner_name (self->interner, location.dso, NULL, NULL, PS_NONE, 0),
                        PS_NONE };

      g_array_append_val (self->frames, frame);
    }

  location.n_frames = self->frames->len;
  site.location =
      ps_interner_location (self->interner, location, &g_array_index (self->frames, PsFrame, 0));
  ps_id_map_set (&self->pprof->sites, from->id, ps_interner_site (self->interner, site));
  g_array_set_size (self->frames, 0);
}

static gboolean
has_name (Reader *self, const Ps__Pb__Location *location)
{
  for (gsize i = 0; i < location->n_lines; i++)
    {
      guint32 index = ps_id_map_get (&self->functions, location->lines[i]->function);
      const Ps__Pb__Function *function =
          index != PS_NONE ? self->pprof->message->functions[index] : NULL;

      self->pprof->broken |= function == NULL && location->lines[i]->function != 0;
      if (function != NULL && (function->name != 0 || function->system_name != 0))
        return TRUE;
    }
  return FALSE;
}

static void
read_location (Reader *self, const Ps__Pb__Location *location)
{
  guint32 index = ps_id_map_get (&self->mappings, location->mapping), dso = 0;
  guint64 offset = location->address;

  if (index != PS_NONE)
    {
      const Ps__Pb__Mapping *mapping = self->pprof->message->mappings[index];
      const PsDso *binary = ps_interner_get_dso (self->interner, dso = find_dso (self, index));

      offset += mapping->offset - mapping->start;
      if (!has_name (self, location) && (!mapping->has_functions || binary->build_id.size > 0) &&
          *binary->name != '[' && binary->origin != PS_ORIGIN_KERNEL)
        {
          g_array_append_vals (self->wanted, &((Wanted){ dso, offset, location }), 1);
          return;
        }
    }

  self->pprof->broken |= location->n_lines > PS_MAX_INTERNED_INLINES;
  for (gsize i = 0; i < location->n_lines && !self->pprof->broken; i++)
    {
      guint32 function = ps_id_map_get (&self->functions, location->lines[i]->function);
      PsFrame frame;

      if (function == PS_NONE)
        {
          self->pprof->broken |= location->lines[i]->function != 0;
          continue;
        }

      frame = find_frame (self, function, dso);
      frame.line = frame.file != PS_NONE ? to_line (location->lines[i]->number) : 0;
      if (frame.line == 0)
        frame.file = PS_NONE;
      g_array_append_val (self->frames, frame);
    }

  ps_id_map_set (&self->named_dsos, dso, 0);
  add_site (self, location, (PsLocation){ dso, .offset = offset, .address = offset });
}

static guint32
intern_file (Reader *self, const PsNames *names, guint32 file)
{
  return file != PS_NONE ? ps_interner_file (self->interner, names->files->pdata[file]) : PS_NONE;
}

static void
add_named_frame (Reader *self, guint32 dso, const PsNames *names, const PsNamedFrame *named)
{
  PsNamedFunction function =
      named->function != PS_NONE
          ? g_array_index (names->functions, PsNamedFunction, named->function)
          : (PsNamedFunction){ "", NULL, PS_NONE };
  /* Code that only the unwind tables delimit comes as "+0xSTART". */
  g_autofree char *name = g_strconcat (g_str_has_prefix (function.name, "+0x")
                                           ? ps_interner_get_dso (self->interner, dso)->name
                                           : "",
                                       function.name, NULL);
  PsFrame frame = { ps_interner_name (self->interner, dso, name, function.signature,
                                      intern_file (self, names, function.file), function.line),
                    intern_file (self, names, named->file), named->line };

  g_array_append_val (self->frames, frame);
}

/* A caller's address is within its call already, as pprof's own tools take it to be. */
static void
resolve_binary (Reader *self, PsFinder *finder, const Wanted *wanted, guint n)
{
  PsDso *dso = ps_interner_get_dso (self->interner, wanted->dso);
  g_autoptr (PsBinary) binary = ps_binary_new (finder, dso->recorded_path, &dso->build_id, NULL);
  g_autofree guint64 *offsets = g_new (guint64, n);
  g_autoptr (PsNames) names = NULL;
  guint n_offsets = 0;

  for (guint i = 0; i < n; i++)
    if (i == 0 || wanted[i].offset != wanted[i - 1].offset)
      offsets[n_offsets++] = wanted[i].offset;

  names = ps_binary_resolve (binary, offsets, n_offsets, self->pprof->builder->profile->detail);
  if (ps_id_map_get (&self->named_dsos, wanted->dso) == PS_NONE)
    {
      dso->kind = PS_DSO_FILE;
      ps_binary_status_clear (&dso->status);
      ps_binary_status_copy (&dso->status, ps_binary_get_status (binary));
    }

  for (guint i = 0, at = 0; i < n; i++)
    {
      const PsNamedAddress *address;

      at += offsets[at] != wanted[i].offset;
      address = &g_array_index (names->addresses, PsNamedAddress, at);
      for (guint k = 0; k < address->n_frames; k++)
        add_named_frame (self, wanted->dso, names,
                         &g_array_index (names->frames, PsNamedFrame, address->first_frame + k));
      add_site (self, wanted[i].location,
                (PsLocation){ wanted->dso, 0, 0, offsets[at], address->address,
                              address->symbol_start, address->symbol_size });
    }
}

static int
compare_wanted (gconstpointer a, gconstpointer b, gpointer data)
{
  const Wanted *first = a, *second = b;

  return first->dso != second->dso ? PS_COMPARE (first->dso, second->dso)
                                   : PS_COMPARE (first->offset, second->offset);
}

static void
resolve_wanted (Reader *self)
{
  PsProfileBuilder *builder = self->pprof->builder;
  const char *path = builder->profile->path;
  g_autoptr (PsFinder) finder =
      ps_finder_new (self->pprof->symbols, g_str_equal (path, "-") ? NULL : path,
                     builder->profile->info, &builder->progress);
  Wanted *wanted = &g_array_index (self->wanted, Wanted, 0);
  guint n = self->wanted->len;

  ps_sort (wanted, n, sizeof *wanted, compare_wanted, NULL);
  for (guint first = 0, end = 0; first < n && !ps_progress_cancelled (&builder->progress, NULL);
       first = end)
    {
      while (end < n && wanted[end].dso == wanted[first].dso)
        end++;
      resolve_binary (self, finder, &wanted[first], end - first);
    }
}

void
ps_pprof_read_locations (PsPprof *pprof)
{
  const Ps__Pb__Profile *message = pprof->message;
  g_autofree guint32 *dsos = g_new (guint32, message->n_mappings);
  g_autoptr (GArray) known = g_array_new (FALSE, FALSE, sizeof (PsFrame));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (PsFrame));
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (Wanted));
  Reader self = {
    pprof, pprof->interner, .dsos = dsos, .known = known, .frames = frames, .wanted = wanted,
  };

  for (gsize i = 0; i < message->n_mappings; i++)
    {
      dsos[i] = PS_NONE;
      ps_id_map_set (&self.mappings, message->mappings[i]->id, i);
    }
  for (gsize i = 0; i < message->n_functions; i++)
    ps_id_map_set (&self.functions, message->functions[i]->id, i);
  for (gsize i = 0; i < message->n_locations && !pprof->broken; i++)
    read_location (&self, message->locations[i]);

  if (wanted->len > 0 && !pprof->broken)
    resolve_wanted (&self);

  ps_id_map_clear (&self.mappings);
  ps_id_map_clear (&self.functions);
  ps_id_map_clear (&self.frames_of);
  ps_id_map_clear (&self.named_dsos);
}
