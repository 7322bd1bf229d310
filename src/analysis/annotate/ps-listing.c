#include "config.h"

#include "ps-annotation.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-choices.h"
#include "ps-loops.h"
#include "ps-sort.h"
#include "ps-text.h"

/* NULL unless a pack has the code of the annotated function. */
static const PsEnclosedFunction *
find_enclosed (const PsAnnotation *annotation)
{
  const PsEnclosures *enclosures = annotation->selection->profile->enclosures;

  return enclosures != NULL
             ? ps_enclosed_code_find_function (enclosures->code, annotation->function)
             : NULL;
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

static gboolean
disassemble (PsListing *self,
             PsBinary *binary,
             const char *objdump,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (PsCodeRange));
  g_autoptr (PsDisassembly) code = NULL;
  const PsCodeRange *piece = (const PsCodeRange *) self->pieces->data;
  guint64 done = 0;

  /* Symbols can overlap, and no address is to be listed twice. */
  for (guint i = 0; i < self->pieces->len; i++)
    {
      guint64 start = MAX (piece[i].start, done), end = piece[i].start + piece[i].size;

      if (start < end)
        g_array_append_vals (ranges, &(PsCodeRange){ start, end - start }, 1);
      done = MAX (done, end);
    }

  if ((code = ps_disassemble (binary, ranges, self->syntax, objdump, cancellable, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < code->instructions->len; i++)
    {
      const PsDecoded *it = &g_array_index (code->instructions, PsDecoded, i);
      PsInstruction instruction = { it->address, g_string_chunk_insert (self->strings, it->text),
                                    it->target, .flow = it->flow };
      guint64 end = i + 1 < code->instructions->len ? it[1].address : G_MAXUINT64;

      while (it->address >= piece->start + piece->size &&
             piece < &g_array_index (self->pieces, PsCodeRange, self->pieces->len - 1))
        piece++;
      instruction.piece = piece->start;
      end = MIN (end, piece->start + piece->size);
      g_array_append_val (self->instructions, instruction);
      g_array_append_val (self->ends, end);
    }

  self->has_two_syntaxes = ps_arch_has_two_syntaxes (code->arch);
  if (ps_flow_is_known (code->arch))
    {
      g_array_unref (self->loops);
      self->loops = ps_loops_find (self->instructions);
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

/* For each loop's number, how many instructions it has. */
static guint32 *
count_in_loops (const PsListing *self)
{
  guint32 *counts = g_new0 (guint32, self->loops->len + 1);

  for (guint i = 0; i < self->instructions->len; i++)
    counts[g_array_index (self->instructions, PsInstruction, i).loop]++;
  for (guint32 number = self->loops->len; number > 0; number--)
    counts[ps_loops_get (self->loops, number)->outer] += counts[number];
  return counts;
}

/* A loop is the host's, unless more than half of the instructions that it had @before are left. */
static void
drop_host_loops (PsListing *self, const guint32 *before)
{
  g_autofree guint32 *after = count_in_loops (self);
  g_autofree guint32 *numbers = g_new0 (guint32, self->loops->len + 1);
  g_autoptr (GArray) all = self->loops;

  self->loops = g_array_new (FALSE, FALSE, sizeof (PsLoop));
  for (guint32 i = 1; i <= all->len; i++)
    {
      const PsLoop *loop = ps_loops_get (all, i);

      numbers[i] = 2 * after[i] > before[i]
                       ? ps_loops_add (self->loops, loop->head, numbers[loop->outer])
                       : numbers[loop->outer];
    }

  for (guint i = 0; i < self->instructions->len; i++)
    {
      PsInstruction *instruction = &g_array_index (self->instructions, PsInstruction, i);

      instruction->loop = numbers[instruction->loop];
    }
}

/* Gives each instruction its lines, and drops those of a host that are not the function's. */
static void
place_instructions (PsListing *self, PsBinary *binary, const PsAnnotation *annotation)
{
  PsInstruction *instructions = (PsInstruction *) self->instructions->data;
  guint n = self->instructions->len, kept = 0;
  g_autofree guint64 *addresses = g_new (guint64, n);
  g_autofree guint32 *in_loops = count_in_loops (self);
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
      instruction.starts_block |= skipped;
      skipped = FALSE;

      g_array_index (self->ends, guint64, kept) = g_array_index (self->ends, guint64, i);
      instructions[kept++] = instruction;
    }

  g_array_set_size (self->instructions, kept);
  g_array_set_size (self->ends, kept);
  drop_host_loops (self, in_loops);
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
  for (guint i = 0; i < enclosed->loops->len; i++)
    {
      const PsEnclosedLoop *loop = &g_array_index (enclosed->loops, PsEnclosedLoop, i);

      ps_loops_add (self->loops, loop->head, loop->outer <= self->loops->len ? loop->outer : 0);
    }

  for (guint i = 0; i < enclosed->instructions->len; i++)
    {
      const PsEnclosedInstruction *it =
          &g_array_index (enclosed->instructions, PsEnclosedInstruction, i);
      PsInstruction instruction = {
        .address = it->address,
        .text = self->syntax == PS_SYNTAX_INTEL && it->intel != NULL ? it->intel : it->text,
        .target = it->target,
        .piece = it->piece,
        .host = it->host,
        .own = { it->own_file, it->own_line },
        .innermost = { it->innermost_file, it->innermost_line },
        .inlined = it->inlined,
        .after_gap = it->after_gap,
        .flow = it->flow < PS_N_FLOWS ? it->flow : PS_FLOW_NEXT,
        .starts_block = it->starts_block,
        .loop = it->loop <= self->loops->len ? it->loop : 0,
      };

      self->has_two_syntaxes |= it->intel != NULL;
      g_array_append_val (self->instructions, instruction);
      g_array_append_vals (self->ends, &it->end, 1);
    }
}

PsListing *
ps_listing_new (const PsAnnotation *annotation,
                PsCodeReader *reader,
                PsSyntax syntax,
                GCancellable *cancellable)
{
  g_autoptr (PsListing) self = g_atomic_rc_box_new0 (PsListing);
  const PsProfile *profile = annotation->selection->profile;
  guint32 dso = profile->functions[annotation->function].dso;
  const PsEnclosedFunction *enclosed = find_enclosed (annotation);
  g_autoptr (GError) error = NULL;
  PsBinary *binary;

  self->syntax = syntax;
  self->loops = g_array_new (FALSE, FALSE, sizeof (PsLoop));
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

  if ((binary = ps_code_reader_lock (reader, dso)) == NULL)
    self->problem = g_strdup (explain_no_binary (&profile->dsos[dso]));
  else if (!disassemble (self, binary, ps_code_reader_get_objdump (reader), cancellable, &error))
    self->problem = g_strdup (error->message);

  if (self->instructions->len > 0 && !g_cancellable_is_cancelled (cancellable))
    place_instructions (self, binary, annotation);
  else if (enclosed != NULL && self->instructions->len == 0)
    list_enclosed (self, annotation, enclosed);
  ps_code_reader_unlock (reader);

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
  g_array_unref (self->loops);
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
