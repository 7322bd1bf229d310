#pragma once

#include "ps-delta.h"
#include "ps-profile.h"

G_BEGIN_DECLS

/* sRGB, from 0 to 1. */
typedef struct
{
  float red, green, blue;
} PsColor;

/* What the colour of a frame says. */
typedef enum
{
  PS_FLAME_OWN,
  PS_FLAME_LIBRARY,
  PS_FLAME_KERNEL,
  PS_FLAME_JIT,
  PS_FLAME_PREEMPTED,
  PS_FLAME_BLOCKED,
  PS_FLAME_UNKNOWN,
  PS_FLAME_NARROW, /* callees that are each too narrow to draw */
  PS_FLAME_GROUP,  /* the root, a process or a thread */
  PS_FLAME_MATCH,  /* found by a search */
  PS_N_FLAME_KINDS,
} PsFlameKind;

/* @function may be PS_NONE. */
PsFlameKind ps_flame_kind_of_function (const PsProfile *profile, guint32 function);

/* Translated, for a legend. */
const char *ps_flame_kind_get_label (PsFlameKind kind);

/* @name shifts the shade a little, so that neighbours differ and a function keeps its colour; it
 * may be NULL. Inlined frames are paler. */
PsColor ps_flame_color (PsFlameKind kind, const char *name, gboolean inlined, gboolean dark);

/* What frames are drawn on. */
PsColor ps_flame_background (gboolean dark);

/* For a cell of a heat map with @share of the highest cost, and for what is unusual. */
PsColor ps_heat_color (float share, gboolean dark);
PsColor ps_unusual_color (gboolean preempted, gboolean dark);

/* For a comparison. @strength runs from 0 to 1. */
PsColor ps_diff_color (PsVerdict verdict, float strength, gboolean dark);

/* Near black or white, whichever reads better on @fill. */
PsColor ps_flame_text_color (PsColor fill);

/* @share of the way from @from to @to. */
PsColor ps_color_mix (PsColor from, PsColor to, float share);

/* The WCAG contrast ratio, from 1 to 21. */
double ps_color_contrast (PsColor a, PsColor b);

G_END_DECLS
