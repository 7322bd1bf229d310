#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* An event as the text shows it. */
typedef struct
{
  const char *name; /* safe to show; empty when the text has none */
  gboolean has_period;
  PsContents has;
} PsScriptEvent;

/* Gives @profile its events, as far as their names tell what they count. */
void ps_script_describe_events (PsProfile *profile, const PsScriptEvent *events, guint32 n);

G_END_DECLS
