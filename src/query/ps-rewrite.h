#pragma once

#include "ps-profile.h"
#include "ps-query-spec.h"

G_BEGIN_DECLS

/* A profile's paths after a query's name filters and transforms.
 *
 * Filters see the stack as recorded, less inlined frames when those are off. My Code comes next,
 * and then the transforms in their order. */
typedef struct
{
  const PsStackTable *paths; /* the profile's own when none changes */
  guint32 *map; /* what each of the profile's becomes, or PS_NONE where it is dropped */

  /*< private >*/
  GArray *steps;
} PsRewrite;

/* @before may be NULL. Else it is of the same profile, and the steps that both begin with are not
 * done again. Clear @self after a failure too. */
gboolean ps_rewrite_init (PsRewrite *self,
                          const PsProfile *profile,
                          const PsQuerySpec *spec,
                          const PsRewrite *before,
                          GCancellable *cancellable,
                          GError **error);
void ps_rewrite_clear (PsRewrite *self);

/* Whether @transform's target is in @profile. One with no target always is. */
gboolean ps_rewrite_has_target (const PsProfile *profile, const PsTransform *transform);

/* Whether @name is its name, its signature or one of its aliases. */
gboolean ps_function_has_name (const PsFunction *self, const char *name);

/* Whether My Code keeps it. */
static inline gboolean
ps_function_is_own (const PsFunction *self)
{
  return self->origin == PS_ORIGIN_OWN || self->origin == PS_ORIGIN_JIT;
}

/* Whether @function is the frame that a whole binary was collapsed into, which has no code. */
static inline gboolean
ps_function_is_binary (const PsProfile *profile, guint32 function)
{
  guint32 dso = profile->functions[function].dso;

  return dso != 0 && profile->dsos[dso].function == function;
}

G_END_DECLS
