/* Makes the profile's map of data, from the samples that have a data address. */

#include "ps-load-private.h"

#include <linux/hw_breakpoint.h>

#include "ps-data-images.h"

#define TAG_BITS (G_GUINT64_CONSTANT (0xff) << 56)

/* Whose numbers the addresses of a line are. */
enum
{
  IN_PROCESS,
  IN_SHARED_OBJECT,
  IN_KERNEL,
};

typedef struct
{
  guint64 position, address, physical;
  guint16 event;
  guint8 kind;
} Note;

/* What a thread saw at its last access. */
typedef struct
{
  PsContext context;
  guint32 space; /* tells apart the address spaces, those before and after an exec too */
} View;

typedef struct
{
  PsLoad *load;
  PsDataMap *map;
  PsDataImages *images;
  View *views;       /* for each thread of the profile */
  GHashTable *execs; /* pid -> GArray of PsMoment */
  PsKeyTable spaces, regions, lines;
  PsIdMap variables;   /* by the place of their symbol in memory */
  PsIdMap layouts;     /* likewise */
  PsVariables *kernel; /* NULL with no image of it */
  guint64 kernel_shift;
  gboolean asked_kernel;
} Mapper;

/* PS_N_ACCESS_KINDS when the address is not that of data. Stacks from DWARF bring the field with
 * them for any event, and a precise counter of cycles then fills it with what it last held. */
static PsAccessKind
classify (const PsEvent *event, const PsRawSample *sample)
{
  const PsAttr *attr = sample->attr;
  guint64 operation = sample->data_src >> PERF_MEM_OP_SHIFT;

  if (event->kind == PS_EVENT_KIND_BREAKPOINT)
    return attr->bp_type == HW_BREAKPOINT_W    ? PS_ACCESS_WRITE
           : attr->bp_type == HW_BREAKPOINT_R  ? PS_ACCESS_READ
           : attr->bp_type == HW_BREAKPOINT_RW ? PS_ACCESS_UNKNOWN
                                               : PS_N_ACCESS_KINDS;
  if (event->kind == PS_EVENT_KIND_SOFTWARE)
    return PS_ACCESS_FAULT;
  if (!ps_event_needs_counter (event))
    return PS_N_ACCESS_KINDS;

  if ((operation & PERF_MEM_OP_STORE) && (operation & PERF_MEM_OP_LOAD))
    return PS_ACCESS_UNKNOWN;
  if ((operation & PERF_MEM_OP_STORE) ||
      (sample->data_src >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED))
    return PS_ACCESS_WRITE;
  if (operation & PERF_MEM_OP_LOAD)
    return PS_ACCESS_READ;

  /* A trace of branches has their targets there. */
  return event->kind == PS_EVENT_KIND_HARDWARE && attr->type != PERF_TYPE_HARDWARE
             ? PS_ACCESS_UNKNOWN
             : PS_N_ACCESS_KINDS;
}

void
ps_load_note_access (PsLoad *self, PsShard *shard, const PsRawSample *sample, guint64 position)
{
  PsAccessKind kind = classify (&self->profile->events[sample->attr->index], sample);

  if (self->profile->detail < PS_DETAIL_LINES || kind == PS_N_ACCESS_KINDS ||
      sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
      sample->cpumode == PERF_RECORD_MISC_GUEST_USER)
    return;

  if (shard->accesses.n == 0)
    shard->accesses = PS_BLOCKS_OF (Note);

  /* The page that a fault finds is the one that it is about to replace. */
  *(Note *) ps_blocks_add (&shard->accesses) =
      (Note){ position, sample->addr, kind != PS_ACCESS_FAULT ? sample->phys_addr : 0,
              sample->attr->index, kind };
}

static guint32
number_space (Mapper *self, gint32 pid, PsMoment moment)
{
  GArray *execs = g_hash_table_lookup (self->execs, GINT_TO_POINTER (pid));
  guint n_before = 0;

  if (execs == NULL)
    g_hash_table_insert (self->execs, GINT_TO_POINTER (pid),
                         execs = ps_machine_list_execs (self->load->machine, pid));

  for (guint high = execs->len; n_before < high;)
    {
      guint middle = n_before + (high - n_before) / 2;

      if (ps_moment_before (moment, g_array_index (execs, PsMoment, middle)))
        high = middle;
      else
        n_before = middle + 1;
    }

  return ps_key_table_intern (
      &self->spaces, (PsKey){ (guint32) pid, n_before,
                              ps_profile_find_task (self->load->profile, pid, moment.time) });
}

static const View *
get_view (Mapper *self, guint32 row)
{
  const PsProfile *profile = self->load->profile;
  const PsThread *thread = &profile->threads[profile->samples.thread[row]];
  View *view = &self->views[profile->samples.thread[row]];
  PsMoment moment = ps_machine_moment (self->load->machine, profile->samples.time[row],
                                       profile->samples.position[row]);

  if (!ps_context_holds_at (&view->context, moment))
    *view = (View){ ps_machine_get_context (self->load->machine, thread->pid, thread->tid, moment),
                    number_space (self, thread->pid, moment) };
  return view;
}

static guint32
intern_region (Mapper *self, PsKey key, PsRegion region)
{
  guint32 id;

  key.d = region.kind;
  if ((id = ps_key_table_intern (&self->regions, key)) == self->map->regions->len)
    {
      region.name = ps_load_keep_text (self->load, region.name);
      region.path = region.path != NULL ? ps_load_keep_text (self->load, region.path) : NULL;
      g_array_append_val (self->map->regions, region);
    }
  return id;
}

static guint32
intern_file (Mapper *self, guint32 id)
{
  const PsObject *object = ps_objects_get (self->load->objects, id);

  return intern_region (self, (PsKey){ (guintptr) object->path },
                        (PsRegion){ PS_REGION_FILE, object->name, object->path });
}

/* The kernel puts a new mapping below the last, joins the two and reports the whole again. */
static guint32
intern_anonymous (Mapper *self, const View *view, const PsMapping *mapping)
{
  guint32 id = intern_region (
      self, (PsKey){ mapping->end, view->space },
      (PsRegion){ PS_REGION_ANONYMOUS, "[anonymous]", NULL, mapping->start, mapping->end });
  PsRegion *region = &g_array_index (self->map->regions, PsRegion, id);

  region->start = MIN (region->start, mapping->start);
  return id;
}

static gboolean
is_called (const Mapper *self, const PsMapping *mapping, const char *prefix)
{
  return mapping != NULL &&
         g_str_has_prefix (ps_objects_get (self->load->objects, mapping->object)->path, prefix);
}

static const PsMapping *
find_mapping_at (const Mapper *self, const PsThread *thread, PsMoment moment, guint64 address)
{
  PsContext context =
      ps_machine_get_context (self->load->machine, thread->pid, thread->tid, moment);

  return ps_machine_find_user (self->load->machine, context.code_space, context.user_space,
                               address);
}

static guint32
intern_mapping (Mapper *self, const View *view, const PsMapping *mapping, const PsAccess *access)
{
  const PsProfile *profile = self->load->profile;
  const PsThread *thread = &profile->threads[profile->samples.thread[access->row]];
  PsKey of_process = { g_str_hash (thread->process) };
  const PsObject *object;

  /* A stack grows after the fault that makes it. */
  if (is_called (self, mapping, "[stack") ||
      (mapping == NULL &&
       is_called (self, find_mapping_at (self, thread, view->context.until, access->address),
                  "[stack")))
    return intern_region (self, of_process, (PsRegion){ PS_REGION_STACK, "[stack]" });
  if (mapping == NULL)
    return intern_region (self, (PsKey){ 0 }, (PsRegion){ PS_REGION_UNKNOWN, "[unknown]" });
  if (is_called (self, mapping, "[heap]"))
    return intern_region (self, of_process, (PsRegion){ PS_REGION_HEAP, "[heap]" });

  object = ps_objects_get (self->load->objects, mapping->object);
  if (object->path[0] == '[')
    return intern_region (self, (PsKey){ (guintptr) object->path },
                          (PsRegion){ PS_REGION_OTHER, object->path });
  if (object->kind == PS_DSO_FILE)
    return intern_file (self, mapping->object);
  if (mapping->shared)
    return intern_region (self, (PsKey){ mapping->object },
                          (PsRegion){ PS_REGION_SHARED, "[shared]" });
  if (ps_data_images_is_first_heap (self->images, view->context.code_space, mapping))
    return intern_region (self, of_process, (PsRegion){ PS_REGION_HEAP, "[heap]" });
  return intern_anonymous (self, view, mapping);
}

/* @identity tells @symbol from all others. */
static void
set_variable (Mapper *self,
              PsAccess *access,
              gconstpointer identity,
              const PsDataSymbol *symbol,
              guint64 address)
{
  GArray *variables = self->map->variables;

  access->variable = ps_id_map_intern (&self->variables, (guintptr) identity, variables->len);
  access->offset = address - symbol->start;
  if (access->offset + access->watched <= symbol->room)
    access->watched = MIN (access->watched, symbol->size - access->offset);

  if (access->variable == variables->len)
    {
      g_autofree char *name = ps_data_symbol_dup_name (symbol);
      PsVariable variable = { ps_load_keep_text (self->load, name), NULL, symbol->size, PS_NONE };

      g_array_append_val (variables, variable);
    }
}

static void
find_variable (Mapper *self, PsAccess *access, PsVariables *variables, guint64 address)
{
  const PsDataSymbol *symbol = ps_variables_find (variables, address);

  if (symbol != NULL)
    set_variable (self, access, symbol, symbol, address);
}

static void
place_in_kernel (Mapper *self, PsAccess *access)
{
  PsKernel *kernel = ps_objects_get_kernel (self->load->objects);
  PsDataSymbol symbol;
  PsBinary *image;

  if (!self->asked_kernel && (image = ps_kernel_get_image (kernel, &self->kernel_shift)) != NULL)
    self->kernel = ps_variables_new (image);
  self->asked_kernel = TRUE;

  access->region = intern_region (self, (PsKey){ 0 }, (PsRegion){ PS_REGION_KERNEL, "[kernel]" });
  if (self->kernel != NULL)
    find_variable (self, access, self->kernel, access->address - self->kernel_shift);
  else if (ps_kernel_find_listed_variable (kernel, access->address, &symbol))
    set_variable (self, access, symbol.symbol, &symbol, access->address);
}

/* Sets the region and the variable, and returns where the access is in virtual memory. */
static PsKey
place (Mapper *self, PsAccess *access)
{
  const PsMapping *mapping;
  PsDataPlace in_binary;
  const View *view;

  if (access->address >> 63)
    {
      place_in_kernel (self, access);
      return (PsKey){ access->address, .d = IN_KERNEL };
    }

  view = get_view (self, access->row);
  mapping = ps_machine_find_user (self->load->machine, view->context.code_space,
                                  view->context.user_space, access->address);
  if (ps_data_images_find (self->images, view->context.code_space, mapping, access->address,
                           &in_binary))
    {
      access->region = intern_file (self, in_binary.object);
      find_variable (self, access, in_binary.variables, in_binary.address);
    }
  else
    access->region = intern_mapping (self, view, mapping, access);

  if (mapping != NULL && mapping->shared)
    return (PsKey){ access->address - mapping->start + mapping->page_offset, mapping->object,
                    .d = IN_SHARED_OBJECT };

  /* Another file may be mapped there later. */
  return (PsKey){ access->address, view->space,
                  ps_data_map_get_region (self->map, access->region)->kind == PS_REGION_FILE
                      ? access->region
                      : PS_NONE,
                  IN_PROCESS };
}

static void
add_access (Mapper *self, guint32 row, const Note *note)
{
  PsEvent *event = &self->load->profile->events[note->event];
  PsAccess access = { note->address, .row = row, .variable = PS_NONE, .kind = note->kind };
  PsKey key;

  /* Arm ignores the top byte, and allocators keep tags there. */
  if (self->load->profile->info->arch == PS_ARCH_AARCH64)
    access.address =
        access.address >> 55 & 1 ? access.address | TAG_BITS : access.address & ~TAG_BITS;
  if (event->kind == PS_EVENT_KIND_BREAKPOINT)
    access.watched = CLAMP (event->encoding.config2, 1, G_MAXUINT16);

  event->has |= PS_HAS_ACCESSES;
  key = place (self, &access);
  key.a /= self->map->line_size;
  access.line = ps_key_table_intern (&self->lines, key);
  g_array_append_val (self->map->accesses, access);
}

/* Physical addresses have the last word. An access with none is to the memory that its virtual
 * line was last seen in, or else first. */
static void
renumber_lines (PsDataMap *map, const guint64 *physical)
{
  g_autofree guint64 *current = g_new0 (guint64, map->n_lines);
  g_auto (PsKeyTable) lines = { 0 };
  PsAccess *accesses = &g_array_index (map->accesses, PsAccess, 0);

  for (guint i = map->accesses->len; i-- > 0;)
    if (physical[i] != 0)
      current[accesses[i].line] = physical[i];

  for (guint i = 0; i < map->accesses->len; i++)
    {
      guint64 *known = &current[accesses[i].line];

      if (physical[i] != 0)
        *known = physical[i];
      accesses[i].line =
          ps_key_table_intern (&lines, *known != 0 ? (PsKey){ *known / map->line_size }
                                                   : (PsKey){ accesses[i].line, 1 });
    }
  map->n_lines = lines.n;
}

/* A PsVariableFunc. */
static void
describe_variable (const PsDataSymbol *symbol,
                   const char *name,
                   const char *place,
                   PsTypeLayout *layout,
                   gpointer data)
{
  Mapper *self = data;
  GPtrArray *layouts = self->map->layouts;
  PsVariable *variable = &g_array_index (self->map->variables, PsVariable,
                                         ps_id_map_get (&self->variables, (guintptr) symbol));

  if (name != NULL)
    variable->name = ps_load_keep_text (self->load, name);
  if (place != NULL)
    variable->place = ps_load_keep_text (self->load, place);
  variable->layout = ps_id_map_intern (&self->layouts, (guintptr) layout, layouts->len);
  if (variable->layout == layouts->len)
    g_ptr_array_add (layouts, ps_type_layout_ref (layout));
}

static void
add_accesses (Mapper *self, const GPtrArray *notes)
{
  const PsSamples *samples = &self->load->profile->samples;
  g_autofree guint64 *physical = NULL;
  g_auto (PsIdMap) by_position = { 0 };

  ps_id_map_reserve (&by_position, notes->len);
  for (guint i = 0; i < notes->len; i++)
    ps_id_map_set (&by_position, ((const Note *) notes->pdata[i])->position, i);

  for (guint32 row = 0; row < samples->n && self->map->accesses->len < notes->len; row++)
    {
      guint32 index = ps_id_map_get (&by_position, samples->position[row]);
      const Note *note = index != PS_NONE ? notes->pdata[index] : NULL;

      if (row % 4096 == 0 && ps_progress_cancelled (&self->load->progress, NULL))
        return;

      /* The other counters that a sample reads have rows too. */
      if (note == NULL || note->event != samples->event[row])
        continue;

      if (note->physical != 0 && physical == NULL)
        physical = g_new0 (guint64, notes->len);
      if (note->physical != 0)
        physical[self->map->accesses->len] = note->physical;
      add_access (self, row, note);
    }

  self->map->n_lines = self->lines.n;
  if (physical != NULL)
    renumber_lines (self->map, physical);

  ps_data_images_describe (self->images, describe_variable, self);
  if (self->kernel != NULL)
    ps_variables_describe (self->kernel, describe_variable, self);
}

static void
mapper_clear (Mapper *self)
{
  g_clear_pointer (&self->kernel, ps_variables_free);
  ps_data_images_free (self->images);
  g_free (self->views);
  g_hash_table_unref (self->execs);
  ps_key_table_clear (&self->spaces);
  ps_key_table_clear (&self->regions);
  ps_key_table_clear (&self->lines);
  ps_id_map_clear (&self->variables);
  ps_id_map_clear (&self->layouts);
}

void
ps_load_map_data (PsLoad *self)
{
  PsProfile *profile = self->profile;
  PsArch arch = profile->info->arch;
  g_autoptr (GPtrArray) notes = g_ptr_array_new ();
  Mapper mapper = { self };

  for (const PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    for (guint32 i = 0; i < shard->accesses.n; i++)
      g_ptr_array_add (notes, ps_blocks_get (&shard->accesses, i));
  if (notes->len == 0)
    return;

  mapper.map = profile->data = ps_data_map_new (arch == PS_ARCH_S390      ? 256
                                                : arch == PS_ARCH_POWERPC ? 128
                                                                          : 64);
  mapper.images = ps_data_images_new (self->machine, self->objects);
  mapper.views = g_new0 (View, profile->n_threads);
  mapper.execs = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  add_accesses (&mapper, notes);
  mapper_clear (&mapper);

  if (profile->data->accesses->len > 0)
    profile->has |= PS_HAS_ACCESSES;
  else
    g_clear_pointer (&profile->data, ps_data_map_free);
}
