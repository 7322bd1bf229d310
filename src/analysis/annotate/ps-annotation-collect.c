/* From the tallies to the files, instructions, loops and pieces of an annotation. */

#include "ps-annotation-private.h"

#include <stdlib.h>

#include "ps-sort.h"

static gboolean
is_empty (const Tally *tally)
{
  return tally->total.samples == 0 && tally->branches.taken == 0 && tally->branches.runs == 0;
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const PsAnnotatedLine *) a)->line, ((const PsAnnotatedLine *) b)->line);
}

static int
compare_files (gconstpointer a, gconstpointer b, gpointer selection)
{
  const PsAnnotatedFile *x = a, *y = b;

  if (x->inlined != y->inlined)
    return x->inlined - y->inlined;
  return PS_COMPARE (ps_selection_value (selection, y->total),
                     ps_selection_value (selection, x->total));
}

static int
compare_instructions (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const PsInstruction *) a)->address, ((const PsInstruction *) b)->address);
}

static void
finish_file (PsAnnotatedFile *file, const PsSelection *selection)
{
  guint64 most = 0;

  g_array_sort (file->lines, compare_lines);
  for (guint i = 0; i < file->lines->len; i++)
    file->inlined &= g_array_index (file->lines, PsAnnotatedLine, i).inlined;

  for (guint i = 0; i < file->lines->len; i++)
    {
      const PsAnnotatedLine *line = &g_array_index (file->lines, PsAnnotatedLine, i);
      guint64 value = ps_selection_value (selection, line->total);

      if (line->inlined == file->inlined && (file->hottest_line == 0 || value > most))
        {
          most = value;
          file->hottest_line = line->line;
        }
    }
}

/* @most has the runs that each line's tally has got from the current piece. */
static void
add_line_runs (Builder *self, guint32 file, guint32 line, gboolean own, guint64 runs, PsIdMap *most)
{
  guint32 id = intern_tally (self, &self->lines, ps_pair (file, line), file, line);
  guint32 before = ps_id_map_intern (most, id, 0);

  intern_tally (self, &self->lines, ps_pair (file, 0), file, 0);
  get_tally (self, id)->own |= own;
  if (runs > before)
    {
      get_tally (self, id)->branches.runs += runs - before;
      ps_id_map_set (most, id, MIN (runs, PS_NONE - 1));
    }
}

/* A line ran as often as its busiest instruction, in each symbol that has a copy of it. */
static void
count_line_runs (Builder *self)
{
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsIdMap) most = { 0 };

  for (guint32 i = 0; i < self->profile->n_files; i++)
    g_hash_table_insert (files, (char *) self->profile->files[i], GUINT_TO_POINTER (i));

  for (guint32 i = 0; i < self->n_listed; i++)
    {
      const PsInstruction *it =
          &g_array_index (self->result->listing->instructions, PsInstruction, i);
      const PsSourceLine lines[] = { it->own, it->innermost };
      guint64 runs = get_tally (self, N_FIXED_TALLIES + i)->branches.runs;
      gpointer file;

      if (i > 0 && it->piece != it[-1].piece)
        {
          ps_id_map_clear (&most);
          most = (PsIdMap){ 0 };
        }

      for (guint k = 0; runs > 0 && k < (self->inlines ? 2 : 1); k++)
        if (lines[k].file != NULL && lines[k].line != 0 &&
            g_hash_table_lookup_extended (files, lines[k].file, NULL, &file))
          add_line_runs (self, GPOINTER_TO_UINT (file), lines[k].line, k == 0, runs, &most);
    }
}

static void
collect_files (Builder *self)
{
  GArray *files = self->result->files;
  g_auto (PsIdMap) indexes = { 0 };

  for (guint32 id = N_FIXED_TALLIES + self->n_listed; id < self->tallies->len; id++)
    {
      const Tally *tally = get_tally (self, id);
      PsAnnotatedLine line = { tally->line, !tally->own, tally->self, tally->total,
                               tally->branches };
      guint32 index;

      if (tally->line == 0 || is_empty (tally))
        continue;

      index = ps_id_map_intern (&indexes, tally->file, files->len);
      if (index == files->len)
        {
          PsAnnotatedFile file = {
            .name = self->profile->files[tally->file],
            .lines = g_array_new (FALSE, FALSE, sizeof (PsAnnotatedLine)),
            .total =
                get_tally (self, ps_id_map_get (&self->lines, ps_pair (tally->file, 0)))->total,
            .inlined = TRUE,
          };

          g_array_append_val (files, file);
        }
      g_array_append_val (g_array_index (files, PsAnnotatedFile, index).lines, line);
    }

  for (guint i = 0; i < files->len; i++)
    finish_file (&g_array_index (files, PsAnnotatedFile, i), self->result->selection);
  g_array_sort_with_data (files, compare_files, self->result->selection);
}

static PsSourceLine
line_of_frame (const PsProfile *profile, const PsFrame *frame)
{
  return (PsSourceLine){ frame->file != PS_NONE ? profile->files[frame->file] : NULL, frame->line };
}

static void
add_instruction (Builder *self, PsInstruction instruction, const Tally *tally)
{
  instruction.self = tally->self;
  instruction.total = tally->total;
  instruction.branches = tally->branches;
  if (instruction.branches.targets != NULL)
    g_array_ref (instruction.branches.targets);
  g_array_append_val (self->result->instructions, instruction);
}

static void
collect_instructions (Builder *self)
{
  const PsProfile *profile = self->profile;

  for (guint32 i = 0; i < self->n_listed; i++)
    add_instruction (self, g_array_index (self->result->listing->instructions, PsInstruction, i),
                     get_tally (self, N_FIXED_TALLIES + i));

  for (guint i = 0; i < self->places->len; i++)
    {
      const Place *place = &g_array_index (self->places, Place, i);
      const PsLocation *location = &profile->locations[place->location];
      const PsFrame *innermost = &profile->frames[location->first_frame];
      const PsFrame *physical = innermost + location->n_frames - 1;
      Tally *tally;

      if (place->instruction == PS_NONE || place->instruction < N_FIXED_TALLIES + self->n_listed)
        continue;

      /* `open` is free by now, and marks an address that another place has already added. */
      tally = get_tally (self, place->instruction);
      if (is_empty (tally) || tally->open++ > 0)
        continue;

      add_instruction (self,
                       (PsInstruction){
                           .address = location->address,
                           .piece = location->symbol_start,
                           .host = profile->functions[physical->function].name,
                           .own = line_of_frame (profile, &profile->frames[place->own_frame]),
                           .innermost = line_of_frame (profile, innermost),
                           .inlined = self->wanted[innermost->function]
                                          ? NULL
                                          : profile->functions[innermost->function].name,
                       },
                       tally);
    }

  g_array_sort (self->result->instructions, compare_instructions);
}

typedef struct
{
  PsCodeRange range;
  guint64 weight;
} Piece;

static int
compare_pieces (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const Piece *) b)->weight, ((const Piece *) a)->weight);
}

static void
collect_pieces (Builder *self)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  g_autofree guint8 *counted = g_new0 (guint8, self->tallies->len);
  g_auto (PsIdMap) indexes = { 0 };

  for (guint i = 0; i < self->places->len; i++)
    {
      const Place *place = &g_array_index (self->places, Place, i);
      const PsLocation *location = &self->profile->locations[place->location];
      Piece piece = { { location->symbol_start, location->symbol_size } };
      guint32 index;

      if (place->instruction == PS_NONE || location->symbol_size == 0 ||
          counted[place->instruction] || is_empty (get_tally (self, place->instruction)))
        continue;

      counted[place->instruction] = TRUE;
      index = ps_id_map_intern (&indexes, location->symbol_start, pieces->len);
      if (index == pieces->len)
        g_array_append_val (pieces, piece);
      g_array_index (pieces, Piece, index).weight +=
          ps_selection_value (self->result->selection, get_tally (self, place->instruction)->total);
    }

  g_array_sort (pieces, compare_pieces);
  for (guint i = 0; i < pieces->len; i++)
    g_array_append_val (self->result->pieces, g_array_index (pieces, Piece, i).range);
}

static void
collect_loops (Builder *self)
{
  GArray *loops = self->result->loops;

  for (guint32 i = 0; i < self->n_listed; i++)
    {
      guint32 loop = g_array_index (self->result->listing->instructions, PsInstruction, i).loop;

      if (loop != 0)
        ps_cost_add (&ps_loops_get (loops, loop)->self,
                     get_tally (self, N_FIXED_TALLIES + i)->self);
    }

  for (guint32 number = loops->len; number > 0; number--)
    {
      PsLoop *loop = ps_loops_get (loops, number);
      guint32 tally = ps_id_map_get (&self->loops, number);

      if (tally != PS_NONE)
        loop->total = get_tally (self, tally)->total;
      if (loop->outer != 0)
        ps_cost_add (&ps_loops_get (loops, loop->outer)->self, loop->self);
    }
}

void
ps_annotation_collect (Builder *self)
{
  if (self->result->has_runs)
    count_line_runs (self);
  collect_files (self);
  collect_instructions (self);
  collect_loops (self);
  collect_pieces (self);
}

const PsAnnotatedLine *
ps_annotated_file_find_line (const PsAnnotatedFile *self, guint32 line)
{
  PsAnnotatedLine key = { .line = line };

  return bsearch (&key, self->lines->data, self->lines->len, sizeof key, compare_lines);
}

guint32
ps_instructions_find (const GArray *instructions, guint64 address)
{
  PsInstruction key = { .address = address };
  guint index;

  return g_array_binary_search ((GArray *) instructions, &key, compare_instructions, &index)
             ? index
             : PS_NONE;
}
