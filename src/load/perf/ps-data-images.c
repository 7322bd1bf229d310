#include "ps-data-images.h"

/* No variable is further than this from its binary's code. */
#define MAX_DISTANCE G_GUINT64_CONSTANT (0x1000000000)
#define MAX_HEAP_DISTANCE (G_GUINT64_CONSTANT (1100) << 20)
#define MAX_FIRST_HEAP (512 << 10)
#define N_GAPS 256

/* Addresses between two mappings of code. Either may be NULL. */
typedef struct
{
  guint32 space;
  guint64 start, end;
  const PsMapping *below, *above;
} Gap;

struct _PsDataImages
{
  const PsMachine *machine;
  const PsObjects *objects;
  PsVariables **variables; /* for each object, once it is needed */
  Gap gaps[N_GAPS];        /* a cache */
};

PsDataImages *
ps_data_images_new (const PsMachine *machine, const PsObjects *objects)
{
  PsDataImages *self = g_new0 (PsDataImages, 1);

  self->machine = machine;
  self->objects = objects;
  self->variables = g_new0 (PsVariables *, ps_objects_get_n (objects));
  return self;
}

void
ps_data_images_free (PsDataImages *self)
{
  for (guint32 i = 0; i < ps_objects_get_n (self->objects); i++)
    g_clear_pointer (&self->variables[i], ps_variables_free);
  g_free (self->variables);
  g_free (self);
}

static const Gap *
find_gap (PsDataImages *self, guint32 space, guint64 address)
{
  Gap *gap = &self->gaps[ps_hash64 (ps_pair (space, address >> 20)) % N_GAPS];
  guint64 lowest = address - MIN (address, MAX_DISTANCE);

  if (gap->space == space && address >= gap->start && address < gap->end)
    return gap;

  *gap = (Gap){ space, address, G_MAXUINT64, NULL,
                ps_machine_next_code (self->machine, space, address) };
  if (gap->above != NULL)
    gap->end = gap->above->start > address ? gap->above->start : gap->above->end;

  /* Halving keeps this short in a process with thousands of libraries. */
  for (guint64 low = lowest, high = address; low < high;)
    {
      guint64 middle = low + (high - low) / 2;
      const PsMapping *next = ps_machine_next_code (self->machine, space, middle);

      if (next != NULL && next->end <= address)
        low = (gap->below = next)->end;
      else
        high = middle;
    }

  gap->start = gap->below != NULL ? gap->below->end : lowest;
  return gap;
}

/* Nothing is recorded when a library is unloaded, so its code may seem to be there when something
 * else has taken the place of its data. */
static gboolean
fits_mapping (const PsDataImages *self, const PsMapping *mapping, guint32 object, PsLoaded loaded)
{
  const PsObject *mapped;

  if (mapping == NULL || loaded == PS_LOADED_NOT)
    return loaded != PS_LOADED_NOT;

  /* Only a mapping of code need have the build id, which makes it another object. */
  mapped = ps_objects_get (self->objects, mapping->object);
  if (mapped->kind == PS_DSO_FILE)
    return mapped->path == ps_objects_get (self->objects, object)->path;
  return loaded == PS_LOADED_AS_ZEROS && !mapping->shared;
}

static gboolean
try_code (PsDataImages *self,
          const PsMapping *code,
          const PsMapping *mapping,
          guint64 address,
          PsDataPlace *place)
{
  PsBinary *binary = code != NULL ? ps_objects_get (self->objects, code->object)->binary : NULL;
  guint64 bias;

  if (binary == NULL)
    return FALSE;

  if (self->variables[code->object] == NULL)
    self->variables[code->object] = ps_variables_new (binary);
  *place = (PsDataPlace){ code->object, self->variables[code->object] };
  if (!ps_variables_find_bias (place->variables, code->start, code->end - code->start,
                               code->page_offset, &bias))
    return FALSE;

  place->address = address - bias;
  return fits_mapping (self, mapping, code->object,
                       ps_variables_classify (place->variables, place->address));
}

gboolean
ps_data_images_find (PsDataImages *self,
                     guint32 code_space,
                     const PsMapping *mapping,
                     guint64 address,
                     PsDataPlace *place)
{
  const Gap *gap = find_gap (self, code_space, address);

  /* Some linkers put constants before the code. */
  return try_code (self, gap->below, mapping, address, place) ||
         (mapping != NULL && ps_objects_get (self->objects, mapping->object)->kind == PS_DSO_FILE &&
          try_code (self, gap->above, mapping, address, place));
}

gboolean
ps_data_images_is_first_heap (PsDataImages *self, guint32 code_space, const PsMapping *anonymous)
{
  const Gap *gap = find_gap (self, code_space, anonymous->start);
  const PsObject *below =
      gap->below != NULL ? ps_objects_get (self->objects, gap->below->object) : NULL;
  PsDataPlace place;

  /* With the program not at hand, this may as well be its .bss. */
  return below != NULL && below->kind == PS_DSO_FILE && strstr (below->name, ".so") == NULL &&
         anonymous->end - anonymous->start <= MAX_FIRST_HEAP &&
         anonymous->start - gap->start <= MAX_HEAP_DISTANCE && gap->above != NULL &&
         gap->end - gap->start > MAX_DISTANCE &&
         !try_code (self, gap->below, anonymous, anonymous->start, &place) && place.address != 0;
}

void
ps_data_images_describe (PsDataImages *self, PsVariableFunc func, gpointer data)
{
  for (guint32 i = 0; i < ps_objects_get_n (self->objects); i++)
    if (self->variables[i] != NULL)
      ps_variables_describe (self->variables[i], func, data);
}
