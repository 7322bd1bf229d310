/* The parts of an annotation that come from outside the recording: instructions and source. */

#include "config.h"

#include "ps-annotation.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>

#include "ps-sort.h"
#include "ps-choices.h"
#include "ps-text.h"

static const PsDso *
get_dso (const PsAnnotation *annotation)
{
  const PsProfile *profile = annotation->selection->profile;

  return &profile->dsos[profile->functions[annotation->function].dso];
}

static PsFinder *
new_finder (const PsAnnotation *annotation,
            const PsSymbolOptions *options,
            GCancellable *cancellable)
{
  const PsProfile *profile = annotation->selection->profile;
  const PsSymbolOptions none = { 0 };
  const PsProgress progress = { .cancellable = cancellable };

  return ps_finder_new (options != NULL ? options : &none,
                        strcmp (profile->path, "-") != 0 ? profile->path : NULL, profile->info,
                        &progress);
}

/* NULL for code that is in no file. */
static PsBinary *
new_binary (PsFinder *finder, const PsDso *dso)
{
  if (dso->kind == PS_DSO_FILE)
    return ps_binary_new (finder, dso->recorded_path, &dso->build_id, 0);
  if ((dso->kind == PS_DSO_KERNEL || dso->kind == PS_DSO_MODULE) && dso->status.path != NULL)
    return ps_binary_new (finder, dso->status.path, &dso->build_id, 0);
  return NULL;
}

/* NULL unless a pack has the code of the annotated function. */
static const PsEnclosedFunction *
find_enclosed (const PsAnnotation *annotation)
{
  const PsEnclosures *enclosures = annotation->selection->profile->enclosures;

  return enclosures != NULL
             ? ps_enclosed_code_find_function (enclosures->code, annotation->function)
             : NULL;
}

static gboolean
has_lines_of (const PsSourceFile *file, const PsEnclosedSource *excerpt)
{
  for (guint i = 0; i < excerpt->lines->len; i++)
    {
      const PsEnclosedLine *line = &g_array_index (excerpt->lines, PsEnclosedLine, i);

      if (line->number > file->lines->len ||
          !g_str_equal (file->lines->pdata[line->number - 1], line->text))
        return FALSE;
    }
  return file->path != NULL;
}

/* A file at hand shows more than the pack's lines, and serves if it agrees with them. */
static PsSourceFile *
load_enclosed_source (PsFinder *finder, const PsEnclosedSource *excerpt)
{
  PsSourceFile *file = ps_source_file_load (finder, NULL, excerpt->name, 0);

  file->newer = excerpt->newer;
  file->guessed = FALSE;
  if (has_lines_of (file, excerpt))
    return file;

  file->excerpt = TRUE;
  g_clear_pointer (&file->problem, g_free);
  g_free (file->path);
  file->path = g_strdup (excerpt->name);
  g_ptr_array_set_size (file->lines, 0);

  for (guint i = 0; i < excerpt->lines->len; i++)
    {
      const PsEnclosedLine *line = &g_array_index (excerpt->lines, PsEnclosedLine, i);

      while (file->lines->len + 1 < line->number)
        g_ptr_array_add (file->lines, g_strdup (""));
      g_ptr_array_add (file->lines, g_strdup (line->text));
    }
  return file;
}

PsSourceFile *
ps_annotation_load_source (const PsAnnotation *self,
                           const char *name,
                           const PsSymbolOptions *options,
                           GCancellable *cancellable)
{
  const PsFileInfo *info = self->selection->profile->info;
  const PsDso *dso = get_dso (self);
  g_autoptr (PsFinder) finder = new_finder (self, options, cancellable);
  g_autoptr (PsBinary) binary = new_binary (finder, dso);
  gint64 built = info != NULL ? info->modified : 0;
  const PsEnclosedSource *excerpt =
      find_enclosed (self) != NULL
          ? ps_enclosed_code_find_source (self->selection->profile->enclosures->code, name)
          : NULL;
  struct stat status;

  if (excerpt != NULL)
    return load_enclosed_source (finder, excerpt);

  /* Some package stores give every file a time at the very start of 1970. */
  if (dso->status.path != NULL && stat (dso->status.path, &status) == 0 && status.st_mtime > 1 &&
      (built == 0 || status.st_mtime < built))
    built = status.st_mtime;

  return ps_source_file_load (finder, binary, name, built);
}

static guint
count_pieces_to_list (const PsAnnotation *annotation)
{
  guint64 room = PS_LISTING_MAX_BYTES;
  guint n = 0;

  for (; n < MIN (annotation->pieces->len, PS_LISTING_MAX_PIECES); n++)
    {
      guint64 size = g_array_index (annotation->pieces, PsCodeRange, n).size;

      if (size > room)
        break;
      room -= size;
    }

  return n;
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const PsCodeRange *) a)->start, ((const PsCodeRange *) b)->start);
}

static void
add_instruction (guint64 address, const char *text, guint64 target, gpointer data)
{
  PsListing *self = data;
  PsInstruction instruction = {
    .address = address,
    .text = g_string_chunk_insert (self->strings, text),
    .target = target,
  };

  g_array_append_val (self->instructions, instruction);
}

static gboolean
disassemble (PsListing *self,
             PsDisassembler *disassembler,
             GCancellable *cancellable,
             GError **error)
{
  guint64 done = 0;

  for (guint i = 0; i < self->pieces->len; i++)
    {
      PsCodeRange piece = g_array_index (self->pieces, PsCodeRange, i);
      guint64 end = piece.start + piece.size;
      /* Symbols can overlap, and no address is to be listed twice. */
      guint64 start = MAX (piece.start, done);

      if (start >= end)
        continue;

      if (!ps_disassembler_run (disassembler, (PsCodeRange){ start, end - start }, add_instruction,
                                self, cancellable, error))
        return FALSE;

      for (guint k = self->ends->len; k < self->instructions->len; k++)
        {
          PsInstruction *instruction = &g_array_index (self->instructions, PsInstruction, k);

          instruction->piece = piece.start;
          g_array_append_vals (self->ends,
                               k + 1 < self->instructions->len ? &instruction[1].address : &end, 1);
        }
      done = end;
    }

  return TRUE;
}

static const char *
intern_text (PsListing *self, const char *raw)
{
  g_autofree char *safe = ps_text_sanitize (raw, -1);

  return g_string_chunk_insert_const (self->strings, safe);
}

static PsSourceLine
line_of_frame (PsListing *self, const PsNames *names, const PsNamedFrame *frame)
{
  return (PsSourceLine){ frame->file != PS_NONE
                             ? intern_text (self, names->files->pdata[frame->file])
                             : NULL,
                         frame->line };
}

static const char *
name_of_frame (PsListing *self, const PsNames *names, const PsNamedFrame *frame)
{
  if (frame->function == PS_NONE)
    return NULL;
  return intern_text (self,
                      g_array_index (names->functions, PsNamedFunction, frame->function).name);
}

/* For each function of @names, whether it is the annotated one. The two tables have only their
 * texts in common. */
static guint8 *
match_functions (const PsNames *names, const PsAnnotation *annotation)
{
  const PsFunction *functions = annotation->selection->profile->functions;
  g_autoptr (GHashTable) signatures = g_hash_table_new (g_str_hash, g_str_equal);
  guint8 *matches = g_new0 (guint8, names->functions->len + 1);
  gboolean any = FALSE;

  for (guint i = 0; i < annotation->functions->len; i++)
    g_hash_table_add (
        signatures,
        (char *) functions[g_array_index (annotation->functions, guint32, i)].signature);

  for (guint i = 0; i < names->functions->len; i++)
    {
      const PsNamedFunction *function = &g_array_index (names->functions, PsNamedFunction, i);
      g_autofree char *safe =
          ps_text_sanitize (function->signature != NULL ? function->signature : function->name, -1);

      any |= matches[i] = g_hash_table_contains (signatures, safe);
    }

  /* A signature can be known from one copy of a function and not from another. */
  for (guint i = 0; !any && i < names->functions->len; i++)
    matches[i] = strcmp (g_array_index (names->functions, PsNamedFunction, i).name,
                         functions[annotation->function].name) == 0;

  return matches;
}

/* The starts of the symbols that are the function itself, rather than hosts of its inlined code. */
static void
find_own_pieces (const PsAnnotation *annotation, PsIdMap *starts)
{
  const PsProfile *profile = annotation->selection->profile;
  g_auto (PsIdMap) wanted = { 0 };

  for (guint i = 0; i < annotation->functions->len; i++)
    ps_id_map_set (&wanted, g_array_index (annotation->functions, guint32, i), 0);

  for (guint32 i = 0; i < profile->n_locations; i++)
    {
      const PsLocation *location = &profile->locations[i];
      guint32 function = profile->frames[location->first_frame + location->n_frames - 1].function;

      if (ps_id_map_get (&wanted, function) != PS_NONE)
        ps_id_map_set (starts, location->symbol_start, function);
    }
}

/* Names code that has several names as the annotated function, if that is one of them. */
static void
choose_alias (PsNames *names, const PsFunction *function)
{
  g_autofree PsChoice **choices = g_new0 (PsChoice *, names->functions->len + 1);

  for (guint32 i = 0; i < names->functions->len && !function->ambiguous; i++)
    if ((choices[i] = ps_choices_find (names, i, function->signature)) == NULL)
      choices[i] = ps_choices_find (names, i, function->name);
  ps_choices_settle (names);

  for (guint i = 0; i < names->addresses->len; i++)
    {
      PsNamedAddress *entry = &g_array_index (names->addresses, PsNamedAddress, i);
      guint32 id =
          g_array_index (names->frames, PsNamedFrame, entry->first_frame + entry->n_frames - 1)
              .function;

      if (id != PS_NONE && choices[id] != NULL)
        *entry = ps_choices_apply (names, choices[id], *entry);
    }
}

/* Gives each instruction its lines, and drops those of a host that are not the function's. */
static void
place_instructions (PsListing *self, PsBinary *binary, const PsAnnotation *annotation)
{
  PsInstruction *instructions = (PsInstruction *) self->instructions->data;
  guint n = self->instructions->len, kept = 0;
  g_autofree guint64 *addresses = g_new (guint64, n);
  g_autofree guint8 *matches = NULL;
  g_autoptr (PsNames) names = NULL;
  g_auto (PsIdMap) own_pieces = { 0 };
  gboolean skipped = FALSE;

  for (guint i = 0; i < n; i++)
    addresses[i] = instructions[i].address;
  names = ps_binary_resolve_addresses (binary, addresses, n, PS_DETAIL_LINES);
  choose_alias (names, &annotation->selection->profile->functions[annotation->function]);
  matches = match_functions (names, annotation);
  find_own_pieces (annotation, &own_pieces);

  for (guint i = 0; i < n; i++)
    {
      const PsNamedAddress *named = &g_array_index (names->addresses, PsNamedAddress, i);
      const PsNamedFrame *frames = &g_array_index (names->frames, PsNamedFrame, named->first_frame);
      PsInstruction instruction = instructions[i];
      guint32 function = ps_id_map_get (&own_pieces, instruction.piece);
      guint32 last = named->n_frames - 1, own = 0;

      while (own <= last && (frames[own].function == PS_NONE || !matches[frames[own].function]))
        own++;

      if (own > last && function == PS_NONE)
        {
          skipped = TRUE;
          continue;
        }

      own = MIN (own, last);
      instruction.host =
          function != PS_NONE
              ? g_string_chunk_insert_const (
                    self->strings, annotation->selection->profile->functions[function].name)
              : name_of_frame (self, names, &frames[last]);
      instruction.own = line_of_frame (self, names, &frames[own]);
      instruction.innermost = line_of_frame (self, names, &frames[0]);
      instruction.inlined = own > 0 ? name_of_frame (self, names, &frames[0]) : NULL;
      instruction.after_gap =
          skipped && kept > 0 && instructions[kept - 1].piece == instruction.piece;
      skipped = FALSE;

      g_array_index (self->ends, guint64, kept) = g_array_index (self->ends, guint64, i);
      instructions[kept++] = instruction;
    }

  g_array_set_size (self->instructions, kept);
  g_array_set_size (self->ends, kept);
}

static const char *
explain_no_binary (const PsDso *dso)
{
  switch (dso->kind)
    {
    case PS_DSO_KERNEL:
      return _ ("Instructions of the kernel need its vmlinux image, which was not found.");
    case PS_DSO_MODULE:
      return _ ("Instructions of a kernel module need its file, which was not found.");
    case PS_DSO_JIT:
    case PS_DSO_BPF:
      return _ (
          "This code was generated at run time, and the recording does not hold its instructions.");
    default:
      return _ ("No file holds this code, so it cannot be disassembled.");
    }
}

static gboolean
encloses_all_pieces (const PsListing *self, const PsEnclosedFunction *enclosed)
{
  g_auto (PsIdMap) starts = { 0 };

  for (guint i = 0; i < enclosed->instructions->len; i++)
    ps_id_map_set (&starts, g_array_index (enclosed->instructions, PsEnclosedInstruction, i).piece,
                   0);

  for (guint i = 0; i < self->pieces->len; i++)
    if (ps_id_map_get (&starts, g_array_index (self->pieces, PsCodeRange, i).start) == PS_NONE)
      return FALSE;
  return TRUE;
}

static void
list_enclosed (PsListing *self, const PsAnnotation *annotation, const PsEnclosedFunction *enclosed)
{
  self->enclosed = ps_enclosed_code_ref (annotation->selection->profile->enclosures->code);
  for (guint i = 0; i < enclosed->instructions->len; i++)
    {
      const PsEnclosedInstruction *it =
          &g_array_index (enclosed->instructions, PsEnclosedInstruction, i);
      PsInstruction instruction = {
        .address = it->address,
        .text = it->text,
        .target = it->target,
        .piece = it->piece,
        .host = it->host,
        .own = { it->own_file, it->own_line },
        .innermost = { it->innermost_file, it->innermost_line },
        .inlined = it->inlined,
        .after_gap = it->after_gap,
      };

      g_array_append_val (self->instructions, instruction);
      g_array_append_vals (self->ends, &it->end, 1);
    }
}

PsListing *
ps_listing_new (const PsAnnotation *annotation,
                const PsSymbolOptions *options,
                const char *objdump,
                GCancellable *cancellable)
{
  g_autoptr (PsListing) self = g_atomic_rc_box_new0 (PsListing);
  const PsDso *dso = get_dso (annotation);
  g_autoptr (PsFinder) finder = new_finder (annotation, options, cancellable);
  g_autoptr (PsBinary) binary = new_binary (finder, dso);
  g_autoptr (PsDisassembler) disassembler = NULL;
  g_autoptr (GError) error = NULL;
  const PsEnclosedFunction *enclosed = find_enclosed (annotation);

  self->instructions = g_array_new (FALSE, FALSE, sizeof (PsInstruction));
  self->ends = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->pieces = g_array_new (FALSE, FALSE, sizeof (PsCodeRange));
  self->strings = g_string_chunk_new (16384);
  g_array_append_vals (self->pieces, annotation->pieces->data, count_pieces_to_list (annotation));
  g_array_sort (self->pieces, compare_ranges);

  if (enclosed != NULL && enclosed->instructions->len == 0)
    enclosed = NULL;
  if (enclosed != NULL && encloses_all_pieces (self, enclosed))
    {
      list_enclosed (self, annotation, enclosed);
      return g_steal_pointer (&self);
    }

  /* The debug information is then inflated while objdump runs. */
  finder->expect_inlines = self->pieces->len > 0;

  if (binary == NULL)
    self->problem = g_strdup (explain_no_binary (dso));
  else if ((disassembler = ps_disassembler_new (binary, objdump, &error)) == NULL ||
           !disassemble (self, disassembler, cancellable, &error))
    self->problem = g_strdup (error->message);

  if (self->instructions->len > 0 && !g_cancellable_is_cancelled (cancellable))
    place_instructions (self, binary, annotation);
  else if (enclosed != NULL && self->instructions->len == 0)
    list_enclosed (self, annotation, enclosed);

  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

PsListing *
ps_listing_ref (PsListing *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
listing_clear (gpointer data)
{
  PsListing *self = data;

  g_array_unref (self->instructions);
  g_array_unref (self->ends);
  g_array_unref (self->pieces);
  g_string_chunk_free (self->strings);
  g_clear_pointer (&self->enclosed, ps_enclosed_code_unref);
  g_free (self->problem);
}

void
ps_listing_unref (PsListing *self)
{
  g_atomic_rc_box_release_full (self, listing_clear);
}

gboolean
ps_listing_covers (const PsListing *self, const PsAnnotation *annotation)
{
  guint n = count_pieces_to_list (annotation);

  for (guint i = 0; i < n; i++)
    if (!g_array_binary_search (self->pieces, &g_array_index (annotation->pieces, PsCodeRange, i),
                                compare_ranges, NULL))
      return FALSE;
  return TRUE;
}

guint32
ps_listing_find (const PsListing *self, guint64 address)
{
  guint low = 0, high = self->ends->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->ends, guint64, middle) <= address)
        low = middle + 1;
      else
        high = middle;
    }

  if (low < self->ends->len &&
      g_array_index (self->instructions, PsInstruction, low).address <= address)
    return low;
  return PS_NONE;
}
