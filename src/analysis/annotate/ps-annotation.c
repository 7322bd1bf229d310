#include "ps-annotation-private.h"

#include <stdlib.h>
#include <string.h>

#include "ps-calls.h"
#include "ps-rewrite.h"
#include "ps-sort.h"

static guint32
intern_tally (Builder *self, PsIdMap *map, guint64 key, guint32 file, guint32 line)
{
  guint32 id = ps_id_map_intern (map, key, self->tallies->len);
  Tally tally = { .file = file, .line = line };

  if (id == self->tallies->len)
    g_array_append_val (self->tallies, tally);
  return id;
}

static void
choose_functions (Builder *self)
{
  const GArray *transforms = self->result->selection->spec->transforms;
  const PsFunction *functions = self->profile->functions;
  guint32 function = self->result->function;
  gboolean merged = FALSE;

  for (guint i = 0; i < transforms->len; i++)
    merged |= g_array_index (transforms, PsTransform, i).kind == PS_TRANSFORM_MERGE_TEMPLATES;

  for (guint32 i = 0; i < self->profile->n_functions; i++)
    if (i == function || (merged && functions[i].family == function))
      {
        self->wanted[i] = TRUE;
        g_array_append_val (self->result->functions, i);
      }
}

static guint32
find_instruction_tally (Builder *self, const PsLocation *location)
{
  const PsListing *listing = self->result->listing;
  guint32 listed;

  /* The addresses of "[unknown]" are of many binaries, and mean nothing side by side. */
  if (location->dso == 0 || location->dso != self->profile->functions[self->result->function].dso)
    return PS_NONE;

  listed = listing != NULL ? ps_listing_find (listing, location->address) : PS_NONE;
  if (listed != PS_NONE)
    return N_FIXED_TALLIES + listed;

  return intern_tally (self, &self->unlisted, location->address, PS_NONE, 0);
}

/* With My Code, the innermost frame of the user's own at @location; otherwise PS_NONE. */
static guint32
find_charged_frame (Builder *self, const PsLocation *location)
{
  guint32 end = location->first_frame + location->n_frames;

  for (guint32 i = self->inlines ? location->first_frame : end - 1;
       self->result->selection->spec->my_code && i < end; i++)
    if (ps_function_is_own (&self->profile->functions[self->profile->frames[i].function]))
      return i;
  return PS_NONE;
}

static void
add_place (Builder *self, guint32 id, guint32 innermost, guint32 outermost)
{
  const PsLocation *location = &self->profile->locations[id];
  const PsFrame *frames = self->profile->frames;
  guint32 charged = find_charged_frame (self, location);
  guint32 leaf = charged != PS_NONE ? charged : innermost;
  Place place = {
    .location = id,
    .first_tally = self->place_tallies->len,
    .instruction = find_instruction_tally (self, location),
    .line = PS_NONE,
    .is_self = self->wanted[frames[leaf].function],
    .is_physical = outermost == location->first_frame + location->n_frames - 1,
  };
  guint32 tally = TALLY_FUNCTION;

  g_array_append_val (self->place_tallies, tally);
  if (place.instruction != PS_NONE)
    g_array_append_val (self->place_tallies, place.instruction);

  for (guint32 i = outermost + 1; i-- > innermost;)
    {
      const PsFrame *frame = &frames[i];
      gboolean own = self->wanted[frame->function];
      guint32 ids[3];

      if (own)
        place.own_frame = i;
      if (frame->file == PS_NONE || frame->line == 0)
        continue;

      ids[0] = intern_tally (self, &self->lines, ps_pair (frame->file, 0), frame->file, 0);
      ids[1] = intern_tally (self, &self->lines, ps_pair (frame->file, frame->line), frame->file,
                             frame->line);
      ids[2] = TALLY_PLACED;
      get_tally (self, ids[0])->own |= own;
      get_tally (self, ids[1])->own |= own;
      g_array_append_vals (self->place_tallies, ids, own ? 3 : 2);
      if (i == leaf)
        place.line = ids[1];
    }

  place.n_tallies = self->place_tallies->len - place.first_tally;
  self->place_of[id] = self->places->len;
  g_array_append_val (self->places, place);
}

static void
find_places (Builder *self)
{
  const PsProfile *profile = self->profile;

  for (guint32 id = 0; id < profile->n_locations; id++)
    {
      const PsLocation *location = &profile->locations[id];
      guint32 end = location->first_frame + location->n_frames;
      guint32 innermost = self->inlines ? location->first_frame : end - 1;

      self->place_of[id] = PS_NONE;
      for (guint32 i = end; i-- > innermost;)
        if (self->wanted[profile->frames[i].function])
          {
            add_place (self, id, innermost, i);
            break;
          }
    }
}

/* My Code makes a sample self cost of the nearest frame of the user's own, if its stack has one. */
static guint8 *
find_owners (Builder *self)
{
  const PsProfile *profile = self->profile;
  guint8 *owners = g_new (guint8, profile->n_locations);

  for (guint32 i = 0; i < profile->n_locations; i++)
    owners[i] = find_charged_frame (self, &profile->locations[i]) != PS_NONE;
  return owners;
}

static void
charge_self (Builder *self, const PsCall *call)
{
  const Place *place = &g_array_index (self->places, Place, call->place);

  if (place->is_self)
    ps_cost_add (&get_tally (self, TALLY_FUNCTION)->self, call->self);
  if (place->line != PS_NONE)
    ps_cost_add (&get_tally (self, place->line)->self, call->self);
  if (place->instruction != PS_NONE)
    ps_cost_add (&get_tally (self, place->instruction)->self, call->self);
}

static void
visit (Builder *self, const PsCall *call, gboolean entering)
{
  const Place *place = &g_array_index (self->places, Place, call->place);

  if (place->is_physical && call->total.samples > 0)
    self->result->only_inlined = FALSE;

  for (guint32 i = 0; i < place->n_tallies; i++)
    {
      Tally *tally =
          get_tally (self, g_array_index (self->place_tallies, guint32, place->first_tally + i));

      if (!entering)
        tally->open--;
      else if (tally->open++ == 0)
        ps_cost_add (&tally->total, call->total);
    }
}

/* Only the outermost frame in a tally adds to it, so that recursion counts a sample once. */
static void
sum_costs (Builder *self)
{
  const PsSelection *selection = self->result->selection;
  g_autofree guint8 *owners = selection->spec->my_code ? find_owners (self) : NULL;
  g_autoptr (GArray) array = ps_calls_new (selection, self->place_of, self->wanted, owners);
  const PsCall *calls = (const PsCall *) array->data;
  guint32 at = calls[0].first_child;

  while (at != 0)
    {
      charge_self (self, &calls[at]);
      visit (self, &calls[at], TRUE);
      if (calls[at].first_child != 0)
        {
          at = calls[at].first_child;
          continue;
        }

      for (; at != 0; at = calls[at].parent)
        {
          visit (self, &calls[at], FALSE);
          if (calls[at].next_sibling != 0)
            {
              at = calls[at].next_sibling;
              break;
            }
        }
    }
}

static gboolean
is_empty (const Tally *tally)
{
  return tally->total.samples == 0 && tally->branches.taken == 0;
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

PsAnnotation *
ps_annotation_new (PsSelection *selection, guint32 function, PsListing *listing)
{
  PsAnnotation *self = g_atomic_rc_box_new0 (PsAnnotation);
  const PsProfile *profile = selection->profile;
  g_autofree guint8 *wanted = g_new0 (guint8, profile->n_functions);
  g_autofree guint32 *place_of = g_new (guint32, profile->n_locations);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));
  g_autoptr (GArray) place_tallies = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) tallies = g_array_new (FALSE, TRUE, sizeof (Tally));
  Builder builder = {
    .result = self,
    .profile = profile,
    .inlines = selection->spec->inlines,
    .wanted = wanted,
    .place_of = place_of,
    .places = places,
    .place_tallies = place_tallies,
    .tallies = tallies,
    .n_listed = listing != NULL ? listing->instructions->len : 0,
  };
  PsCost placed;

  *self = (PsAnnotation){
    .selection = ps_selection_ref (selection),
    .listing = listing != NULL ? ps_listing_ref (listing) : NULL,
    .function = function,
    .functions = g_array_new (FALSE, FALSE, sizeof (guint32)),
    .only_inlined = TRUE,
    .files = g_array_new (FALSE, FALSE, sizeof (PsAnnotatedFile)),
    .instructions = g_array_new (FALSE, FALSE, sizeof (PsInstruction)),
    .pieces = g_array_new (FALSE, FALSE, sizeof (PsCodeRange)),
  };

  g_array_set_size (tallies, N_FIXED_TALLIES + builder.n_listed);
  choose_functions (&builder);
  find_places (&builder);
  sum_costs (&builder);
  ps_annotation_sum_branches (&builder);
  collect_files (&builder);
  collect_instructions (&builder);
  collect_pieces (&builder);

  self->self = get_tally (&builder, TALLY_FUNCTION)->self;
  self->total = get_tally (&builder, TALLY_FUNCTION)->total;
  self->only_inlined &= self->total.samples > 0;
  placed = get_tally (&builder, TALLY_PLACED)->total;
  self->unplaced =
      (PsCost){ self->total.samples - placed.samples, self->total.period - placed.period };

  for (guint i = 0; i < tallies->len; i++)
    g_clear_pointer (&get_tally (&builder, i)->branches.targets, g_array_unref);
  ps_id_map_clear (&builder.lines);
  ps_id_map_clear (&builder.unlisted);
  return self;
}

PsAnnotation *
ps_annotation_ref (PsAnnotation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
annotation_clear (gpointer data)
{
  PsAnnotation *self = data;

  for (guint i = 0; i < self->files->len; i++)
    g_array_unref (g_array_index (self->files, PsAnnotatedFile, i).lines);
  for (guint i = 0; i < self->instructions->len; i++)
    g_clear_pointer (&g_array_index (self->instructions, PsInstruction, i).branches.targets,
                     g_array_unref);
  g_array_unref (self->files);
  g_array_unref (self->functions);
  g_array_unref (self->instructions);
  g_array_unref (self->pieces);
  g_clear_pointer (&self->listing, ps_listing_unref);
  ps_selection_unref (self->selection);
}

void
ps_annotation_unref (PsAnnotation *self)
{
  g_atomic_rc_box_release_full (self, annotation_clear);
}

const PsAnnotatedFile *
ps_annotation_find_file (const PsAnnotation *self, const char *name)
{
  for (guint i = 0; i < self->files->len; i++)
    if (g_strcmp0 (g_array_index (self->files, PsAnnotatedFile, i).name, name) == 0)
      return &g_array_index (self->files, PsAnnotatedFile, i);
  return NULL;
}

const PsAnnotatedLine *
ps_annotated_file_find_line (const PsAnnotatedFile *self, guint32 line)
{
  PsAnnotatedLine key = { .line = line };

  return bsearch (&key, self->lines->data, self->lines->len, sizeof key, compare_lines);
}

guint32
ps_annotation_find_instruction (const PsAnnotation *self, guint64 address)
{
  PsInstruction key = { .address = address };
  guint index;

  return g_array_binary_search (self->instructions, &key, compare_instructions, &index) ? index
                                                                                        : PS_NONE;
}
