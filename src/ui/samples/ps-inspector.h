#pragma once

#include <adwaita.h>

#include "ps-sample-model.h"

G_BEGIN_DECLS

#define PS_TYPE_INSPECTOR (ps_inspector_get_type ())

/* Shows one sample, with a tab for each part that it has. */
G_DECLARE_FINAL_TYPE (PsInspector, ps_inspector, PS, INSPECTOR, AdwBin)

/* The property "sample", which has been read, or is NULL. */
void ps_inspector_set_sample (PsInspector *self, PsSample *sample);

/* Whether payloads are being decoded as a type of the user's. */
void ps_inspector_set_typed (PsInspector *self, gboolean typed);

/* Shows @part now and whenever a sample has it, until the user picks another. */
void ps_inspector_prefer (PsInspector *self, PsPartKind part);

G_END_DECLS
