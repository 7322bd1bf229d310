#pragma once

#include <stdio.h>

#include "ps-file.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean no_hex;
  const guint32 *types; /* the record types to write; all when there are none */
  guint n_types;
} PsDumpOptions;

/* Writes the records of @file in file order, in the form of `perf report -D`. This is machine
 * output: it is not translated, and text from the file is sanitized. */
gboolean ps_dump_write (PsFile *file, const PsDumpOptions *options, FILE *out, GError **error);

G_END_DECLS
