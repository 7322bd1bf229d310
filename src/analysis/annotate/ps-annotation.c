#include "ps-annotation-private.h"

#include "ps-calls.h"
#include "ps-rewrite.h"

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
add_loop_tallies (Builder *self, guint32 instruction)
{
  const PsListing *listing = self->result->listing;

  if (instruction >= N_FIXED_TALLIES + self->n_listed)
    return;

  for (guint32 loop =
           g_array_index (listing->instructions, PsInstruction, instruction - N_FIXED_TALLIES).loop;
       loop != 0; loop = ps_loops_get (listing->loops, loop)->outer)
    {
      guint32 tally = intern_tally (self, &self->loops, loop, PS_NONE, 0);

      g_array_append_val (self->place_tallies, tally);
    }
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
  add_loop_tallies (self, place.instruction);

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

/* A wait is self cost of the frame that waited, as in the list of functions. */
static void
charge_wait (Builder *self, const PsCall *call)
{
  const PsFrame *frame = &self->profile->frames[call->waiter];
  guint32 line = ps_id_map_get (&self->lines, ps_pair (frame->file, frame->line));

  if (self->wanted[frame->function])
    ps_cost_add (&get_tally (self, TALLY_FUNCTION)->self, call->self);
  if (line != PS_NONE && frame->line != 0)
    ps_cost_add (&get_tally (self, line)->self, call->self);
}

static void
charge_self (Builder *self, const PsCall *call)
{
  const Place *place = &g_array_index (self->places, Place, call->place);

  if (place->instruction != PS_NONE)
    ps_cost_add (&get_tally (self, place->instruction)->self, call->self);

  if (call->waiter != PS_NONE)
    {
      charge_wait (self, call);
      return;
    }

  if (place->is_self)
    ps_cost_add (&get_tally (self, TALLY_FUNCTION)->self, call->self);
  if (place->line != PS_NONE)
    ps_cost_add (&get_tally (self, place->line)->self, call->self);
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

static GArray *
find_calls (Builder *self)
{
  const PsSelection *selection = self->result->selection;
  g_autofree guint8 *owners = selection->spec->my_code ? find_owners (self) : NULL;

  return ps_calls_new (selection, self->place_of, self->wanted, owners);
}

/* Only the outermost frame in a tally adds to it, so that recursion counts a sample once. */
static void
sum_costs (Builder *self)
{
  const PsCall *calls = (const PsCall *) self->result->calls->data;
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

/* @calls may be NULL. They and the places do not depend on the listing. */
static PsAnnotation *
build (PsSelection *selection, guint32 function, PsListing *listing, GArray *calls)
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
    .loops = listing != NULL ? g_array_copy (listing->loops)
                             : g_array_new (FALSE, FALSE, sizeof (PsLoop)),
    .pieces = g_array_new (FALSE, FALSE, sizeof (PsCodeRange)),
  };

  g_array_set_size (tallies, N_FIXED_TALLIES + builder.n_listed);
  choose_functions (&builder);
  find_places (&builder);
  self->calls = calls != NULL ? g_array_ref (calls) : find_calls (&builder);
  sum_costs (&builder);
  ps_annotation_sum_branches (&builder);
  ps_annotation_collect (&builder);

  self->self = get_tally (&builder, TALLY_FUNCTION)->self;
  self->total = get_tally (&builder, TALLY_FUNCTION)->total;
  self->only_inlined &= self->total.samples > 0;
  placed = get_tally (&builder, TALLY_PLACED)->total;
  self->unplaced =
      (PsCost){ self->total.samples - placed.samples, self->total.period - placed.period };

  for (guint i = 0; i < tallies->len; i++)
    g_clear_pointer (&get_tally (&builder, i)->branches.targets, g_array_unref);
  ps_id_map_clear (&builder.lines);
  ps_id_map_clear (&builder.loops);
  ps_id_map_clear (&builder.unlisted);
  return self;
}

PsAnnotation *
ps_annotation_new (PsSelection *selection, guint32 function, PsListing *listing)
{
  return build (selection, function, listing, NULL);
}

PsAnnotation *
ps_annotation_new_listed (const PsAnnotation *before, PsListing *listing)
{
  return build (before->selection, before->function, listing, before->calls);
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
  g_array_unref (self->calls);
  g_array_unref (self->loops);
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

guint32
ps_annotation_find_jump_target (const PsAnnotation *self, const PsInstruction *jump)
{
  /* Where the flow is not known, a jump is what leads to the middle of a symbol. */
  gboolean is_jump =
      ps_flow_is_jump (jump->flow) || (jump->flow == PS_FLOW_NEXT && jump->target != jump->piece);

  return is_jump && jump->target != 0 ? ps_instructions_find (self->instructions, jump->target)
                                      : PS_NONE;
}
