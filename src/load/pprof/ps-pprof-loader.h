#pragma once

#include "ps-profile-builder.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* The format has no magic number, so this asks whether @head is a run of its fields. */
gboolean ps_pprof_recognise (const guint8 *head, gsize size);

/* @fd is not compressed. @symbols, which may be NULL, are for addresses that have no names. */
gboolean
ps_pprof_read (PsProfileBuilder *builder, int fd, const PsSymbolOptions *symbols, GError **error);

G_END_DECLS
