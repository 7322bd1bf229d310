#pragma once

#include "ps-interner.h"
#include "ps-merge.h"

G_BEGIN_DECLS

/* Gives @interner the code of several profiles, with what they share only once. */
typedef struct _PsMergedCode PsMergedCode;

PsMergedCode *ps_merged_code_new (PsInterner *interner, PsProfile *const *profiles, guint n);
void ps_merged_code_free (PsMergedCode *self);

/* What each site of @profile, which is one of those, has become. Free with g_free(). */
guint32 *ps_merged_code_add (PsMergedCode *self, const PsProfile *profile);

/* @rows has the new row of each sample, one profile after the other. NULL when none has a map. */
PsDataMap *
ps_merge_data (PsInterner *interner, PsProfile *const *profiles, guint n, const guint32 *rows);

/* Keeps of the machine what all @profiles agree on, and all their warnings and totals. */
void ps_merge_facts (PsProfile *merged, PsProfile *const *profiles, guint n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsMergedCode, ps_merged_code_free)

G_END_DECLS
