#include "config.h"

#include "ps-jit.h"

#include <glib/gi18n.h>

#include "ps-jit-files.h"
#include "ps-list-names.h"
#include "ps-sort.h"

/* A key with this bit is a piece of the jitdump and an offset in it. Any other is an address. */
#define DUMP_KEY (G_GUINT64_CONSTANT (1) << 63)

/* No more pieces than this are looked at for one address. */
#define MAX_CANDIDATES 1000

struct _PsJit
{
  PsFinder *finder;
  gint32 pid;
  char *recorded_dump_path;
  gboolean same_clock;

  gsize dump_once;
  PsCodeMap *dump;
  PsBinaryStatus dump_status;

  gboolean expect_python;
  gsize python_once;
  PsCodeMap *python_map;
};

PsJit *
ps_jit_new (PsFinder *finder, gint32 pid, const char *dump_path, gboolean clock_is_monotonic)
{
  PsJit *self = g_new0 (PsJit, 1);

  self->finder = finder;
  self->pid = pid;
  self->recorded_dump_path = g_strdup (dump_path);
  self->same_clock = clock_is_monotonic;
  return self;
}

void
ps_jit_free (PsJit *self)
{
  g_clear_pointer (&self->dump, ps_code_map_free);
  g_clear_pointer (&self->python_map, ps_code_map_free);
  ps_binary_status_clear (&self->dump_status);
  g_free (self->recorded_dump_path);
  g_free (self);
}

static const PsCodeMap *
get_dump (PsJit *self)
{
  if (self->recorded_dump_path != NULL && g_once_init_enter (&self->dump_once))
    {
      gboolean cpu_clock = FALSE;

      self->dump = ps_jit_find_dump (self->finder, self->pid, self->recorded_dump_path, &cpu_clock,
                                     &self->dump_status);
      self->same_clock &= !cpu_clock;
      g_once_init_leave (&self->dump_once, 1);
    }
  return self->dump;
}

gboolean
ps_jit_keys_change (PsJit *self)
{
  return get_dump (self) != NULL && self->same_clock;
}

guint64
ps_jit_get_key (PsJit *self, guint64 address, guint64 time)
{
  const PsCodePiece *piece =
      time != 0 && ps_jit_keys_change (self) ? ps_code_map_find (self->dump, address, time) : NULL;

  if (piece == NULL)
    return address & ~DUMP_KEY;
  return DUMP_KEY |
         ps_pair (piece - (const PsCodePiece *) self->dump->pieces->data, address - piece->start);
}

void
ps_jit_expect_python (PsJit *self)
{
  self->expect_python = TRUE;
}

/* No sampled address is known yet to judge the map by. Another process's just covers nothing. */
static const PsCodeMap *
get_python_map (PsJit *self)
{
  if (self->expect_python && g_once_init_enter (&self->python_once))
    {
      PsBinaryStatus status = { .problems = g_ptr_array_new_with_free_func (g_free) };

      self->python_map = ps_jit_find_map (self->finder, self->pid, NULL, 0, &status);
      ps_binary_status_clear (&status);
      g_once_init_leave (&self->python_once, 1);
    }
  return self->python_map;
}

gboolean
ps_jit_has_cfi (PsJit *self)
{
  if (get_dump (self) != NULL)
    return g_hash_table_size (self->dump->eh_frames) > 0;
  return get_python_map (self) != NULL;
}

PsJitCfi *
ps_jit_open_cfi (PsJit *self, guint64 address)
{
  const PsFileInfo *info = self->finder->info;
  g_autoptr (GPtrArray) pieces = NULL;
  const PsCodePiece *first;

  if (!ps_jit_has_cfi (self) || info == NULL)
    return NULL;

  pieces = ps_code_map_list (self->dump != NULL ? self->dump : self->python_map, address,
                             MAX_CANDIDATES);
  if (pieces->len == 0 || pieces->len == MAX_CANDIDATES)
    return NULL;

  first = pieces->pdata[0];
  for (guint i = 1; i < pieces->len; i++)
    {
      const PsCodePiece *piece = pieces->pdata[i];

      if (piece->start != first->start || piece->size != first->size ||
          piece->eh_frame != first->eh_frame)
        return NULL;
    }
  return self->dump != NULL ? ps_jit_cfi_new (first, info->arch)
                            : ps_jit_cfi_new_for_python (first, info->arch);
}

static void
add_piece (PsListNames *names,
           const PsCodeMap *map,
           const PsCodePiece *piece,
           guint32 offset,
           PsDetail detail)
{
  PsNamedFrame frame = { PS_NONE, PS_NONE, 0 };
  const PsCodeLine *line = ps_code_map_find_line (map, piece, offset);

  if (*piece->name != '\0')
    frame.function = ps_list_names_intern_function (names, piece->name);

  if (line != NULL && frame.function != PS_NONE && detail >= PS_DETAIL_INLINES)
    {
      PsNamedFunction *function =
          &g_array_index (names->names->functions, PsNamedFunction, frame.function);
      const PsCodeLine *first = &g_array_index (map->lines, PsCodeLine, piece->first_line);

      if (function->file == PS_NONE)
        {
          function->file = ps_list_names_intern_file (names, first->file);
          function->line = first->line;
        }
    }

  if (line != NULL && detail == PS_DETAIL_LINES)
    {
      frame.file = ps_list_names_intern_file (names, line->file);
      frame.line = line->line;
    }
  ps_list_names_add_address (names, piece->start + offset, piece->start, piece->size, frame);
}

/* What can be said of a span of addresses when the time is of no help. */
typedef struct
{
  const PsCodeMap *map;
  gsize span;
  const PsCodePiece *only; /* if just one piece ever lay there */
  guint32 function;
} Untimed;

static int
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static guint32
intern_candidates (PsListNames *names, const GPtrArray *pieces)
{
  g_autofree const char **symbols = g_new (const char *, pieces->len);
  guint n = 0;

  for (guint i = 0; i < pieces->len; i++)
    symbols[i] = ((const PsCodePiece *) pieces->pdata[i])->name;
  ps_sort (symbols, pieces->len, sizeof *symbols, compare_names, NULL);

  for (guint i = 0; i < pieces->len; i++)
    if (*symbols[i] != '\0' && (n == 0 || !g_str_equal (symbols[i], symbols[n - 1])))
      symbols[n++] = symbols[i];

  if (n == 0)
    return PS_NONE;
  return n == 1 ? ps_list_names_intern_function (names, symbols[0])
                : ps_list_names_intern_candidates (names, symbols, n);
}

/* @last is the answer for the address before. Returns whether this one is ambiguous. */
static gboolean
add_untimed (
    PsListNames *names, const PsCodeMap *map, guint64 address, PsDetail detail, Untimed *last)
{
  gsize span = ps_code_map_find_span (map, address);

  if (map != last->map || span != last->span)
    {
      g_autoptr (GPtrArray) pieces = ps_code_map_list (map, address, MAX_CANDIDATES);

      *last = (Untimed){ map, span, pieces->len == 1 ? pieces->pdata[0] : NULL,
                         intern_candidates (names, pieces) };
    }

  if (last->only != NULL)
    add_piece (names, map, last->only, address - last->only->start, detail);
  else
    ps_list_names_add_address (names, address, 0, 0, (PsNamedFrame){ last->function, PS_NONE, 0 });

  return last->function != PS_NONE &&
         g_array_index (names->names->functions, PsNamedFunction, last->function).ambiguous;
}

static gboolean
covers (const PsCodeMap *map, guint64 address)
{
  return map != NULL && ps_code_map_find (map, address, 0) != NULL;
}

/* The perf map, if the dump leaves anything for it to name. */
static PsCodeMap *
find_map (PsJit *self, const guint64 *keys, guint n, PsBinaryStatus *status)
{
  g_autofree guint64 *addresses = g_new (guint64, n);
  guint n_left = 0;

  for (guint i = 0; i < n && !(keys[i] & DUMP_KEY); i++)
    if (!covers (self->dump, keys[i]))
      addresses[n_left++] = keys[i];

  if (self->dump != NULL && n_left == 0)
    return NULL;
  return ps_jit_find_map (self->finder, self->pid, addresses, n_left, status);
}

PsNames *
ps_jit_resolve (PsJit *self, const guint64 *keys, guint n, PsDetail detail, PsBinaryStatus *status)
{
  const PsCodeMap *dump = get_dump (self);
  g_autoptr (PsCodeMap) map = NULL;
  gboolean needs_clock = FALSE;
  Untimed last = { 0 };
  PsListNames names;

  ps_binary_status_copy (status, &self->dump_status);
  map = find_map (self, keys, n, status);

  ps_list_names_init (&names);
  for (guint i = 0; i < n; i++)
    {
      guint32 index = (keys[i] & ~DUMP_KEY) >> 32;

      if ((keys[i] & DUMP_KEY) && dump != NULL && index < dump->pieces->len)
        add_piece (&names, dump, &g_array_index (dump->pieces, PsCodePiece, index),
                   (guint32) keys[i], detail);
      else if (covers (dump, keys[i]))
        needs_clock |= add_untimed (&names, dump, keys[i], detail, &last);
      else if (map != NULL)
        add_untimed (&names, map, keys[i], detail, &last);
      else
        ps_names_add_unknown (names.names, keys[i]);
    }

  if (needs_clock)
    {
      status->cause = PS_CAUSE_NO_CLOCK;
      ps_binary_status_add_problem (
          status, "%s",
          _ ("The runtime reused addresses, and its clock is not the recording’s. "
             "Record with “perf record -k mono”."));
    }
  return ps_list_names_finish (&names);
}
