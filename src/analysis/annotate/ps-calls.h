#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A frame of a stack at one of some chosen places. Its parent is the next such frame outwards. */
typedef struct
{
  guint32 place;
  guint32 parent, first_child, next_sibling;
  guint32
      waiter; /* PS_NONE, or one of the profile's frames at the place: `self` is then its waits */
  PsCost self, total;
} PsCall;

/* The stacks of @selection as recorded, reduced to PsCall; number 0 is the root, with no cost.
 *
 * @place_of has a place or PS_NONE for each location, and every place has a frame of one of
 * @functions, which is a flag for each function. Transforms count only by the samples that they
 * drop.
 *
 * @owners may be NULL. Else it flags locations, and
 * a sample is self cost of the nearest of those on its stack, if there is one. */
GArray *ps_calls_new (const PsSelection *selection,
                      const guint32 *place_of,
                      const guint8 *functions,
                      const guint8 *owners);

G_END_DECLS
