#pragma once

#include "ps-script.h"

G_BEGIN_DECLS

/* A record that is not a sample. */
typedef struct
{
  guint64 time;
  PsThread thread;
  gint32 cpu;
  guint16 misc;
  gint32 parent;    /* the thread that it was forked from, or -1 */
  const char *text; /* NULL when it is not to be shown */
} PsScriptLine;

/* Fills @lines in time order, with their texts in @strings. */
gboolean ps_script_read_records (const PsScriptOptions *options,
                                 GArray *lines,
                                 GStringChunk *strings,
                                 GError **error);

/* The site at *@stack or above it that the query shows next, or PS_NONE. It moves *@stack on, and
 * counts in *@depth, which starts at zero. */
static inline guint32
ps_script_next_site (const PsSelection *selection, guint32 *stack, guint *depth)
{
  const PsProfile *profile = selection->profile;
  const PsQuerySpec *spec = selection->spec;

  while (*stack != PS_STACK_ROOT && (spec->max_stack == 0 || *depth < spec->max_stack))
    {
      guint32 site = profile->stacks.nodes[*stack].item;
      gboolean is_state = site != PS_FUNCTION_UNKNOWN && site < PS_N_FIXED_FUNCTIONS;

      *stack = profile->stacks.nodes[*stack].parent;
      *depth += !is_state;
      if (!spec->hide_unresolved || is_state ||
          profile->functions[ps_profile_site_frame (profile, site, FALSE)->function].named)
        return site;
    }
  return PS_NONE;
}

/* The frames of each site as finished text, since stacks are mostly made of the same few. */
typedef struct
{
  GBytes **texts;
  guint32 n;
} PsSiteTexts;

PsSiteTexts ps_site_texts (const PsProfile *profile);
void ps_site_texts_clear (PsSiteTexts *self);

G_END_DECLS
