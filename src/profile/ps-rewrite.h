#pragma once

#include "ps-profile.h"
#include "ps-query-spec.h"

G_BEGIN_DECLS

/* Applies a query's name filters and transforms to a profile's paths. Sets @map to what each of
 * those becomes, or PS_NONE where it is dropped. When any path changes, @rewritten is initialised
 * and holds the new ones; else it is left alone, and the profile's are still the paths.
 *
 * Filters see the stack as recorded, less inlined frames when those are off. My Code comes next,
 * and then the transforms in their order. */
gboolean ps_rewrite_paths (const PsProfile *profile,
                           const PsQuerySpec *spec,
                           PsStackTable *rewritten,
                           guint32 **map,
                           GCancellable *cancellable,
                           GError **error);

/* Whether @transform's target is in @profile. One with no target always is. */
gboolean ps_rewrite_has_target (const PsProfile *profile, const PsTransform *transform);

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
