#include "ps-objects.h"

#include "ps-jit-name.h"
#include "ps-key-table.h"
#include "ps-origin.h"

#define KERNEL_NAME "[kernel.kallsyms]"

struct _PsObjects
{
  PsFinder *finder;
  GArray *objects;
  GStringChunk *strings; /* interned, so that a string is known by its address */
  PsKeyTable identities; /* in step with `objects` */
  PsKeyTable seen_build_ids, mappings, files;
  PsIdMap object_of_mapping, first_generations;
  GHashTable *build_ids; /* recorded path -> PsBuildId, or NULL where the header has several */
  GHashTable *jit_dumps; /* pid -> path */
  PsKernelMapping image; /* its path is NULL when none was seen */
  PsKernel *kernel;
};

static const char *
intern (PsObjects *self, const char *text)
{
  return g_string_chunk_insert_const (self->strings, text);
}

static const char *
intern_take (PsObjects *self, char *text)
{
  const char *kept = intern (self, text);

  g_free (text);
  return kept;
}

static const char *
base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

static guint32
number_build_id (PsObjects *self, const PsBuildId *id)
{
  PsKey key = { .d = id->size };

  G_STATIC_ASSERT (G_STRUCT_OFFSET (PsKey, d) >= PS_BUILD_ID_MAX);
  if (id->size == 0)
    return PS_NONE;

  memcpy (&key, id->bytes, id->size);
  return ps_key_table_intern (&self->seen_build_ids, key);
}

/* Objects are the same when their path, build id and @variant are. */
static guint32
add_object (PsObjects *self, PsObject object, guint64 variant)
{
  guint32 id;

  object.path = intern (self, object.path);
  id =
      ps_key_table_intern (&self->identities, (PsKey){ (guintptr) object.path, variant, object.kind,
                                                       number_build_id (self, &object.build_id) });

  if (id == self->objects->len)
    {
      object.name = intern (self, object.name);
      object.module.path = object.path;
      if (object.kind == PS_DSO_FILE)
        object.binary = ps_binary_new (self->finder, object.path, &object.build_id, &object.mapped);
      g_array_append_val (self->objects, object);
    }

  return id;
}

PsObjects *
ps_objects_new (PsFinder *finder)
{
  PsObjects *self = g_new0 (PsObjects, 1);
  const GArray *build_ids = finder->info->build_ids;

  self->finder = finder;
  self->objects = g_array_new (FALSE, FALSE, sizeof (PsObject));
  self->strings = g_string_chunk_new (4096);
  self->build_ids = g_hash_table_new (g_str_hash, g_str_equal);
  self->jit_dumps = g_hash_table_new (NULL, NULL);

  for (guint i = 0; build_ids != NULL && i < build_ids->len; i++)
    {
      PsBuildIdEntry *entry = &g_array_index (build_ids, PsBuildIdEntry, i);
      gpointer known;

      if (entry->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
          entry->cpumode == PERF_RECORD_MISC_GUEST_USER)
        continue;

      if (!g_hash_table_lookup_extended (self->build_ids, entry->path, NULL, &known))
        g_hash_table_insert (self->build_ids, entry->path, &entry->build_id);
      else if (known != NULL && !ps_build_id_equal (known, &entry->build_id))
        g_hash_table_insert (self->build_ids, entry->path, NULL);
    }

  add_object (self, (PsObject){ PS_DSO_UNKNOWN, "[unknown]", "[unknown]" }, 0);
  return self;
}

void
ps_objects_free (PsObjects *self)
{
  for (guint i = 0; i < self->objects->len; i++)
    {
      PsObject *object = &g_array_index (self->objects, PsObject, i);

      g_clear_pointer (&object->binary, ps_binary_free);
      g_clear_pointer (&object->jit, ps_jit_free);
    }

  g_clear_pointer (&self->kernel, ps_kernel_free);
  g_array_unref (self->objects);
  g_string_chunk_free (self->strings);
  ps_key_table_clear (&self->identities);
  ps_key_table_clear (&self->seen_build_ids);
  ps_key_table_clear (&self->mappings);
  ps_key_table_clear (&self->files);
  ps_id_map_clear (&self->object_of_mapping);
  ps_id_map_clear (&self->first_generations);
  g_hash_table_unref (self->build_ids);
  g_hash_table_unref (self->jit_dumps);
  g_free (self);
}

static PsBuildId
find_build_id (PsObjects *self, const PsSideBand *record, const char *path)
{
  const PsBuildId *listed = g_hash_table_lookup (self->build_ids, path);

  return record->build_id.size == 0 && listed != NULL ? *listed : record->build_id;
}

/* "/lib/modules/6.1/kernel/sound/snd-seq.ko.xz" is "[snd_seq]". */
static const char *
module_name (PsObjects *self, const char *path)
{
  const char *base = base_name (path);
  const char *suffix = g_strrstr (base, ".ko");

  if (path[0] == '[' || suffix == NULL)
    return base;

  return intern_take (
      self, g_strdelimit (g_strdup_printf ("[%.*s]", (int) (suffix - base), base), "-", '_'));
}

static guint32
add_kernel_object (PsObjects *self, const PsSideBand *record)
{
  PsKernelMapping place = { record->name, find_build_id (self, record, record->name), record->start,
                            record->length, record->page_offset };

  if (g_str_has_prefix (record->name, "[kernel.kallsyms"))
    {
      if (self->image.path == NULL)
        {
          self->image = place;
          self->image.path = intern (self, record->name);
          self->image.build_id = find_build_id (self, record, KERNEL_NAME);
        }
    }
  else if (record->name[0] == '/' || record->name[0] == '[')
    return add_object (self,
                       (PsObject){ PS_DSO_MODULE, module_name (self, record->name), record->name,
                                   place.build_id, .module = place },
                       record->start);

  /* What is left are pieces of the kernel with names of their own, such as entry trampolines. */
  return add_object (self, (PsObject){ PS_DSO_KERNEL, KERNEL_NAME, KERNEL_NAME }, 0);
}

static gboolean
has_no_file (const char *path)
{
  static const char *const prefixes[] = {
    "//anon", "/dev/zero", "/anon_hugepage", "[stack", "/SYSV", "[heap]",
  };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return TRUE;
  return FALSE;
}

/* A path can hold several files in the course of one recording, and a rebuilt one often gets the
 * old inode. The mappings that perf finds at its start have no generation, so they count as the
 * first one seen. */
static guint32
number_file (PsObjects *self, const PsSideBand *record)
{
  PsKey key = { (guintptr) record->name, record->inode };
  guint32 first = ps_key_table_intern (&self->files, key);
  guint32 generation = (guint32) record->inode_generation & G_MAXINT32;

  if (generation == 0 ||
      ps_id_map_intern (&self->first_generations, first, generation) == generation)
    return first;

  key.c = generation;
  return ps_key_table_intern (&self->files, key);
}

static guint32
add_user_object (PsObjects *self, const PsSideBand *record)
{
  const char *path = record->name;
  PsObject object = { PS_DSO_OTHER, base_name (path), path, find_build_id (self, record, path) };

  /* A runtime announces its jitdump file by mapping it. */
  if (g_str_has_prefix (object.name, "jit-") && g_str_has_suffix (object.name, ".dump"))
    {
      g_hash_table_insert (self->jit_dumps, GINT_TO_POINTER (record->pid),
                           (gpointer) intern (self, path));
      return add_object (self, object, 0);
    }

  if (record->executable && has_no_file (path))
    {
      object.name = intern_take (self, g_strdup_printf ("[JIT] tid %d", record->pid));
      object.path = intern_take (self, g_strdup_printf ("/tmp/perf-%d.map", record->pid));
      object.kind = PS_DSO_JIT;
    }
  else if (record->executable && object.build_id.size == 0 &&
           (g_str_has_prefix (path, "/memfd:") || g_str_has_prefix (path, "[anon:")))
    object.kind = PS_DSO_JIT; /* where .NET and others keep generated code */
  else if (!has_no_file (path) && (path[0] != '[' || g_str_has_prefix (path, "[vdso")))
    object.kind = PS_DSO_FILE;

  object.mapped = (PsMappedFile){ record->inode, record->inode_generation, record->pid };
  if (object.kind == PS_DSO_JIT)
    return add_object (self, object, (guint32) record->pid);

  /* Shared memory with no file has an inode all the same. */
  return add_object (self, object,
                     object.kind == PS_DSO_FILE || (record->shared && !record->executable)
                         ? number_file (self, record)
                         : 0);
}

/* Short processes map the same few files again and again. */
static guint32
add_user_mapping (PsObjects *self, const PsSideBand *record)
{
  guint32 id = ps_key_table_intern (
      &self->mappings, (PsKey){ (guintptr) record->name, record->inode,
                                (guint32) record->inode_generation << 1 | record->executable,
                                number_build_id (self, &record->build_id) });
  guint32 object = ps_id_map_get (&self->object_of_mapping, id);
  if (object != PS_NONE)
    return object;

  object = add_user_object (self, record);
  if (ps_objects_get (self, object)->kind == PS_DSO_FILE ||
      (!record->executable && has_no_file (record->name)))
    ps_id_map_set (&self->object_of_mapping, id, object);
  return object;
}

guint32
ps_objects_add (PsObjects *self, const PsSideBand *record)
{
  guint cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

  if (record->kind == PS_SIDE_BAND_KSYMBOL)
    return add_object (self,
                       (PsObject){ PS_DSO_BPF, record->name, record->name,
                                   .module = { .start = record->start, .length = record->length } },
                       record->start);

  if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
    {
      const char *name = g_str_has_prefix (record->name, "[guest.kernel")
                             ? "[guest.kernel.kallsyms]"
                             : module_name (self, record->name);

      return add_object (self, (PsObject){ PS_DSO_OTHER, name, record->name }, 0);
    }

  return cpumode == PERF_RECORD_MISC_KERNEL ? add_kernel_object (self, record)
                                            : add_user_mapping (self, record);
}

gboolean
ps_objects_search_again (PsObjects *self)
{
  for (guint i = 0; i < self->objects->len; i++)
    {
      PsBinary *binary = ps_objects_get (self, i)->binary;

      if (binary != NULL && !ps_binary_search_again (binary))
        return FALSE;
    }
  return TRUE;
}

void
ps_objects_finish (PsObjects *self, gboolean clock_is_monotonic)
{
  gboolean has_python = FALSE;

  for (guint i = 0; i < self->objects->len && !has_python; i++)
    has_python = ps_runtime_of_dso (ps_objects_get (self, i)->path) == PS_RUNTIME_PYTHON;

  self->kernel = ps_kernel_new (self->finder, self->image.path != NULL ? &self->image : NULL);

  for (guint i = 0; i < self->objects->len; i++)
    {
      PsObject *object = &g_array_index (self->objects, PsObject, i);

      if (object->kind == PS_DSO_KERNEL)
        object->build_id = self->image.build_id;
      else if (object->kind == PS_DSO_JIT)
        object->jit =
            ps_jit_new (self->finder, object->mapped.pid,
                        g_hash_table_lookup (self->jit_dumps, GINT_TO_POINTER (object->mapped.pid)),
                        clock_is_monotonic);

      if (object->jit != NULL && has_python)
        ps_jit_expect_python (object->jit);
    }
}

guint32
ps_objects_get_n (const PsObjects *self)
{
  return self->objects->len;
}

PsKernel *
ps_objects_get_kernel (const PsObjects *self)
{
  return self->kernel;
}

const PsObject *
ps_objects_get (const PsObjects *self, guint32 id)
{
  return &g_array_index (self->objects, PsObject, id);
}

/* `perf inject --jit` writes a file for each piece of generated code, named as the runtime did. */
static void
drop_tiers (PsNames *names)
{
  for (guint i = 0; i < names->functions->len; i++)
    {
      PsNamedFunction *function = &g_array_index (names->functions, PsNamedFunction, i);
      g_autofree char *name = ps_jit_name_drop_tier (function->name);

      if (name != NULL)
        function->name = g_string_chunk_insert (names->strings, name);
    }
}

PsNames *
ps_objects_resolve (const PsObjects *self,
                    guint32 id,
                    const guint64 *offsets,
                    guint n,
                    PsDetail detail,
                    PsBinaryStatus *status)
{
  const PsObject *object = ps_objects_get (self, id);
  PsNames *names;

  if (object->kind == PS_DSO_JIT)
    return ps_jit_resolve (object->jit, offsets, n, detail, status);

  if (object->kind == PS_DSO_KERNEL || object->kind == PS_DSO_MODULE)
    return ps_kernel_resolve (self->kernel, object->kind == PS_DSO_MODULE ? &object->module : NULL,
                              offsets, n, detail, status);

  if (object->kind == PS_DSO_FILE)
    {
      names = ps_binary_resolve (object->binary, offsets, n, detail);
      if (g_str_has_prefix (object->name, "jitted-"))
        drop_tiers (names);
      ps_binary_status_copy (status, ps_binary_get_status (object->binary));
      return names;
    }

  names = ps_names_new ();
  for (guint i = 0; i < n; i++)
    ps_names_add_unknown (names, offsets[i]);

  /* The record that announced it is all there is to know of a BPF program or a trampoline. */
  if (object->kind == PS_DSO_BPF)
    {
      PsNamedFunction function = { object->name, NULL, PS_NONE, 0 };

      g_array_append_val (names->functions, function);
      for (guint i = 0; i < n; i++)
        {
          g_array_index (names->frames, PsNamedFrame, i).function = 0;
          g_array_index (names->addresses, PsNamedAddress, i).symbol_start = object->module.start;
          g_array_index (names->addresses, PsNamedAddress, i).symbol_size = object->module.length;
        }
      *status = (PsBinaryStatus){ PS_BINARY_VERIFIED, .has_symbols = TRUE };
    }

  return names;
}
