#include "config.h"

#include "ps-binary.h"

#include <glib/gi18n.h>
#include <pthread.h>
#include <stdatomic.h>

#include "ps-parallel.h"
#include "ps-resolve.h"
#include "ps-sort.h"
#include "ps-text.h"

#define DELETED " (deleted)"

/* Compressed bytes of DWARF from which it pays to start inflating before it is asked for. */
#define EARLY_FROM (256 << 10)

struct _PsBinary
{
  PsFinder *finder;
  char *path;
  PsBuildId recorded_id;
  PsMappedFile mapped;
  gboolean deleted;

  /* These do not change once `searched` is set, and need no lock after that. */
  atomic_bool searched;
  PsElfFile *code;
  PsElfFile *layout; /* `code`, or the debug file when that is all there is */
  PsBuildId id;

  pthread_mutex_t lock;
  gboolean searched_debug, asked_servers;
  PsElfFile *debug;
  PsResolver *resolver; /* for `code` and `debug`; NULL when there is none, or it is in use */
  gboolean keeps_resolver;
  PsBinaryStatus status;
};

PsBinary *
ps_binary_new (PsFinder *finder,
               const char *path,
               const PsBuildId *build_id,
               const PsMappedFile *mapped)
{
  PsBinary *self = g_new0 (PsBinary, 1);

  self->finder = finder;
  self->deleted = g_str_has_suffix (path, DELETED);
  self->path = g_strndup (path, strlen (path) - (self->deleted ? strlen (DELETED) : 0));
  if (build_id != NULL && !ps_build_id_equal (build_id, &self->recorded_id))
    self->recorded_id = *build_id;
  if (mapped != NULL)
    self->mapped = *mapped;
  pthread_mutex_init (&self->lock, NULL);
  return self;
}

void
ps_binary_free (PsBinary *self)
{
  g_clear_pointer (&self->code, ps_elf_file_unref);
  g_clear_pointer (&self->layout, ps_elf_file_unref);
  g_clear_pointer (&self->debug, ps_elf_file_unref);
  g_clear_pointer (&self->resolver, ps_resolver_free);
  ps_binary_status_clear (&self->status);
  pthread_mutex_destroy (&self->lock);
  g_free (self->path);
  g_free (self);
}

static gboolean
has_dwarf (const PsElfFile *file)
{
  return file != NULL && ps_elf_file_has_dwarf (file);
}

static gboolean
has_symbols (const PsElfFile *file)
{
  return file != NULL && (ps_elf_file_find_type (file, SHT_SYMTAB) != NULL ||
                          ps_elf_file_find (file, ".gnu_debugdata") != NULL);
}

static PsElfFile *
get_dwarf_file (PsBinary *self)
{
  return has_dwarf (self->code) ? self->code : has_dwarf (self->debug) ? self->debug : NULL;
}

static void
search_debug_locked (PsBinary *self, gboolean ask_servers)
{
  const PsElfFile *source;

  if (self->searched_debug && (!ask_servers || self->asked_servers))
    return;

  if (!self->searched_debug && !has_dwarf (self->code))
    self->debug = ps_search_debug (self->finder, self->path, &self->id, self->code, &self->status);
  self->searched_debug = TRUE;

  if (ask_servers && !self->asked_servers && get_dwarf_file (self) == NULL)
    {
      PsElfFile *file =
          ps_search_debug_on_servers (self->finder, self->path, &self->id, &self->status);

      if (file != NULL)
        {
          g_clear_pointer (&self->debug, ps_elf_file_unref);
          g_clear_pointer (&self->resolver, ps_resolver_free);
          self->debug = file;
        }
    }
  self->asked_servers |= ask_servers;

  source = get_dwarf_file (self) != NULL ? get_dwarf_file (self) : self->debug;
  g_free (self->status.debug_path);
  self->status.debug_path = source != NULL ? g_strdup (source->path) : NULL;
  self->status.has_debug_info = get_dwarf_file (self) != NULL;
  self->status.has_symbols = has_symbols (self->code) || has_symbols (self->debug) ||
                             self->status.has_debug_info ||
                             (self->code != NULL && self->path[0] == '[');
}

static void
inflate_early_locked (PsBinary *self)
{
  PsElfFile *file;
  guint64 size;

  search_debug_locked (self, FALSE);
  file = get_dwarf_file (self);
  size = file != NULL ? ps_dwarf_image_get_packed_size (file) : 0;
  if (size >= EARLY_FROM && ps_finder_reserve_early (self->finder, size))
    {
      self->resolver = ps_resolver_new (self->finder, self->code, self->debug);
      ps_resolver_get_debug_info (self->resolver);
    }
}

static void
search_code_locked (PsBinary *self)
{
  self->code = ps_search_code (self->finder, self->path, &self->recorded_id, &self->mapped,
                               self->deleted, &self->status);
  self->id = self->code != NULL ? self->code->build_id : self->recorded_id;
  if (self->code != NULL)
    {
      self->layout = ps_elf_file_ref (self->code);
      if (self->finder->expect_inlines && ps_n_workers () > 1)
        inflate_early_locked (self);
      return;
    }

  search_debug_locked (self, TRUE);
  if (self->debug != NULL)
    {
      self->layout = ps_elf_file_ref (self->debug);
      self->status.state = PS_BINARY_VERIFIED;
      ps_binary_status_add_problem (&self->status, "%s",
                                    _ ("Only the debug file was found. It gives names, but stacks "
                                       "cannot be unwound and code cannot be shown without the "
                                       "binary itself."));
    }
}

static void
search (PsBinary *self)
{
  if (atomic_load_explicit (&self->searched, memory_order_acquire))
    return;

  pthread_mutex_lock (&self->lock);
  if (!atomic_load (&self->searched))
    search_code_locked (self);
  atomic_store (&self->searched, TRUE);
  pthread_mutex_unlock (&self->lock);
}

gboolean
ps_binary_search_again (PsBinary *self)
{
  g_autoptr (PsElfFile) code = NULL;
  PsBinaryStatus status = { 0 };

  if (self->code == NULL || self->recorded_id.size > 0)
    return TRUE;

  code = ps_search_code (self->finder, self->path, &self->recorded_id, &self->mapped, self->deleted,
                         &status);
  if (status.state != self->status.state)
    self->status.cause = status.cause;
  self->status.state = status.state;
  self->status.newer = status.newer;
  ps_binary_status_clear (&status);
  return code != NULL && g_str_equal (code->path, self->code->path);
}

gboolean
ps_binary_offset_to_address (PsBinary *self, guint64 offset, guint64 *address)
{
  search (self);
  return self->layout != NULL && ps_elf_file_offset_to_address (self->layout, offset, address);
}

Elf *
ps_binary_open_elf (PsBinary *self, PsElfRole role)
{
  Elf *elf;

  search (self);
  if (role == PS_ELF_CODE)
    return self->code != NULL ? ps_elf_file_begin (self->code) : NULL;

  pthread_mutex_lock (&self->lock);
  search_debug_locked (self, TRUE);
  elf = self->debug != NULL ? ps_elf_file_begin (self->debug) : NULL;
  pthread_mutex_unlock (&self->lock);
  return elf;
}

PsElfFile *
ps_binary_ref_file (PsBinary *self, PsElfRole role)
{
  PsElfFile *file;

  search (self);
  if (role == PS_ELF_CODE)
    return self->code != NULL ? ps_elf_file_ref (self->code) : NULL;

  pthread_mutex_lock (&self->lock);
  search_debug_locked (self, FALSE);
  file = self->debug != NULL ? ps_elf_file_ref (self->debug) : NULL;
  pthread_mutex_unlock (&self->lock);
  return file;
}

static gboolean
note_if_changed (const PsElfFile *file, PsBinaryStatus *notes)
{
  g_autofree char *name = NULL;

  if (file == NULL || !ps_elf_file_has_changed (file))
    return FALSE;

  name = ps_text_sanitize (file->path, -1);
  ps_binary_status_add_problem (
      notes, _ ("“%s” changed while it was in use, so its names are not shown."), name);
  return TRUE;
}

static PsNames *
name_nothing (const guint64 *addresses, guint n)
{
  PsNames *names = ps_names_new ();

  for (guint i = 0; i < n; i++)
    ps_names_add_unknown (names, addresses[i]);
  return names;
}

/* A resolver for the caller alone. @debug is what `debug` was when the caller last looked. */
static PsResolver *
take_resolver (PsBinary *self, PsElfFile *debug)
{
  PsResolver *resolver;

  pthread_mutex_lock (&self->lock);
  resolver = debug == self->debug ? g_steal_pointer (&self->resolver) : NULL;
  pthread_mutex_unlock (&self->lock);
  return resolver != NULL ? resolver : ps_resolver_new (self->finder, self->code, debug);
}

static void
return_resolver (PsBinary *self, PsElfFile *debug, PsResolver *resolver)
{
  pthread_mutex_lock (&self->lock);
  if (self->keeps_resolver && self->resolver == NULL && debug == self->debug)
    self->resolver = g_steal_pointer (&resolver);
  pthread_mutex_unlock (&self->lock);
  g_clear_pointer (&resolver, ps_resolver_free);
}

void
ps_binary_keep_debug_info (PsBinary *self)
{
  pthread_mutex_lock (&self->lock);
  self->keeps_resolver = TRUE;
  pthread_mutex_unlock (&self->lock);
}

void
ps_binary_foreach_unit (PsBinary *self, PsUnitFunc func, gpointer data)
{
  g_autoptr (PsElfFile) debug = ps_binary_ref_file (self, PS_ELF_DEBUG);
  PsDebugInfo *debug_info;
  PsResolver *resolver;

  if (self->layout == NULL)
    return;

  resolver = take_resolver (self, debug);
  debug_info = ps_resolver_get_debug_info (resolver);
  if (debug_info != NULL)
    ps_debug_info_foreach_unit (debug_info, self->layout->path, func, data);
  return_resolver (self, debug, resolver);
}

PsNames *
ps_binary_resolve_addresses (PsBinary *self, const guint64 *addresses, guint n, PsDetail detail)
{
  g_autoptr (PsElfFile) debug = NULL;
  PsBinaryStatus notes = { 0 };
  PsNames *names = NULL;
  gboolean changed;

  search (self);
  pthread_mutex_lock (&self->lock);
  search_debug_locked (self, n > 0 && detail >= PS_DETAIL_INLINES);
  if (n > 0 && detail == PS_DETAIL_SYMBOLS && !self->status.has_symbols)
    search_debug_locked (self, TRUE);
  debug = self->debug != NULL ? ps_elf_file_ref (self->debug) : NULL;
  pthread_mutex_unlock (&self->lock);

  if (self->layout != NULL && n > 0 && detail > PS_DETAIL_NONE &&
      !ps_progress_cancelled (&self->finder->progress, NULL))
    {
      PsResolver *resolver = take_resolver (self, debug);

      names = ps_resolver_resolve (resolver, &(PsAddresses){ addresses, n }, detail, &notes);
      return_resolver (self, debug, resolver);
    }

  changed = note_if_changed (self->code, &notes) || note_if_changed (debug, &notes);
  if (changed)
    g_clear_pointer (&names, ps_names_free);

  pthread_mutex_lock (&self->lock);
  if (changed)
    self->status.state = PS_BINARY_MISMATCHED;
  self->status.has_symbols |= notes.has_symbols;
  self->status.has_debug_info |= notes.has_debug_info;
  for (guint i = 0; notes.problems != NULL && i < notes.problems->len; i++)
    ps_binary_status_add_problem (&self->status, "%s", (char *) notes.problems->pdata[i]);
  pthread_mutex_unlock (&self->lock);

  ps_binary_status_clear (&notes);
  return names != NULL ? names : name_nothing (addresses, n);
}

static int
compare_addresses (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

PsNames *
ps_binary_resolve (PsBinary *self, const guint64 *offsets, guint n, PsDetail detail)
{
  g_autofree guint64 *addresses = g_new (guint64, n);
  g_autofree guint64 *sorted = g_new (guint64, n);
  g_autofree gboolean *loaded = g_new (gboolean, n);
  g_autoptr (GArray) answers = NULL;
  PsAddresses asked = { sorted, 0 };
  gboolean rising = TRUE;
  PsNames *names;

  for (guint i = 0; i < n; i++)
    if ((loaded[i] = ps_binary_offset_to_address (self, offsets[i], &addresses[i])))
      {
        rising &= asked.n == 0 || sorted[asked.n - 1] < addresses[i];
        sorted[asked.n++] = addresses[i];
      }

  /* Segments need not have the same order in the file as in memory. */
  if (!rising)
    ps_sort (sorted, asked.n, sizeof (guint64), compare_addresses, NULL);

  names = ps_binary_resolve_addresses (self, sorted, asked.n, detail);
  if (rising && asked.n == n)
    return names;

  answers = g_steal_pointer (&names->addresses);
  names->addresses = g_array_sized_new (FALSE, FALSE, sizeof (PsNamedAddress), n);
  for (guint i = 0; i < n; i++)
    if (loaded[i])
      g_array_append_vals (
          names->addresses,
          &g_array_index (answers, PsNamedAddress, ps_addresses_from (&asked, addresses[i])), 1);
    else
      ps_names_add_unknown (names, offsets[i]);
  return names;
}

const PsBinaryStatus *
ps_binary_get_status (PsBinary *self)
{
  return &self->status;
}

char *
ps_binary_fetch_source (PsBinary *self, const char *path, GError **error)
{
  search (self);
  if (ps_finder_get_urls (self->finder) == NULL)
    return NULL;
  return ps_finder_fetch_source (&self->finder->options, &self->id, path, &self->finder->progress,
                                 error);
}
