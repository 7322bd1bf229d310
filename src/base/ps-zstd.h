#pragma once

#include <zstd.h>
#include <zstd_errors.h>

#include "ps-alloc.h"

G_BEGIN_DECLS

/* libzstd's calls, such that a want of memory is never taken for damage. */

static inline ZSTD_DCtx *
ps_zstd_new (void)
{
  ZSTD_DCtx *zstd = ZSTD_createDCtx ();

  if (zstd == NULL)
    ps_exit_for_memory ();
  return zstd;
}

static inline gsize
ps_zstd_decompress (ZSTD_DCtx *zstd, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
  gsize result = ZSTD_decompressStream (zstd, out, in);

  if (ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation)
    ps_exit_for_memory ();
  return result;
}

G_END_DECLS
