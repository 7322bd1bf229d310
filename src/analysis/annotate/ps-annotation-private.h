#pragma once

#include "ps-annotation.h"

G_BEGIN_DECLS

/* Anything that cost is summed for: the function, a file, a line or an instruction. */
typedef struct
{
  PsCost self, total;
  PsBranchCounts branches;
  guint32 open; /* how many frames of the stack being walked are in it */
  guint32 file, line;
  gboolean own;
} Tally;

enum
{
  TALLY_FUNCTION,
  TALLY_PLACED, /* any of its own lines */
  N_FIXED_TALLIES,
};

/* A location that has the function among its frames. */
typedef struct
{
  guint32 location;
  guint32 first_tally, n_tallies; /* in Builder.place_tallies */
  guint32 instruction;            /* its tally, or PS_NONE */
  guint32 line;                   /* the tally of its innermost line, or PS_NONE */
  guint32 own_frame;              /* the innermost frame that is the function */
  gboolean is_self;               /* no other function is inlined at it */
  gboolean is_physical;
} Place;

typedef struct
{
  PsAnnotation *result;
  const PsProfile *profile;
  gboolean inlines;
  guint8 *wanted;    /* for each function */
  guint32 *place_of; /* for each location */
  GArray *places, *place_tallies;
  GArray *tallies;  /* after the fixed ones come those of the listing, in its order */
  PsIdMap lines;    /* (file, line) to tally; line 0 is the whole file */
  PsIdMap loops;    /* number to tally */
  PsIdMap unlisted; /* address to tally */
  guint32 n_listed;
} Builder;

static inline Tally *
get_tally (Builder *self, guint32 id)
{
  return &g_array_index (self->tallies, Tally, id);
}

static inline guint32
intern_tally (Builder *self, PsIdMap *map, guint64 key, guint32 file, guint32 line)
{
  guint32 id = ps_id_map_intern (map, key, self->tallies->len);
  Tally tally = { .file = file, .line = line };

  if (id == self->tallies->len)
    g_array_append_val (self->tallies, tally);
  return id;
}

static inline Place *
get_place (Builder *self, guint32 site)
{
  guint32 place = self->place_of[self->profile->sites[site].location];

  return place != PS_NONE ? &g_array_index (self->places, Place, place) : NULL;
}

/* Adds the selection's branch records to the tallies of their instructions and lines. */
void ps_annotation_sum_branches (Builder *self);

/* Fills the result from the tallies. */
void ps_annotation_collect (Builder *self);

G_END_DECLS
