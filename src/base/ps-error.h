#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* What can be wrong with an input. Cancellation and system errors use G_IO_ERROR, and wrong usage
 * uses G_OPTION_ERROR. Messages are whole, translated sentences that name the cause. */
#define PS_ERROR (ps_error_quark ())

typedef enum
{
  PS_ERROR_EMPTY,
  PS_ERROR_FOREIGN, /* some other kind of file */
  PS_ERROR_TRUNCATED,
  PS_ERROR_CORRUPT,
  PS_ERROR_UNSUPPORTED,
  PS_ERROR_LIMIT,   /* beyond a documented limit */
  PS_ERROR_CHANGED, /* the file changed while it was open */
  PS_ERROR_NOT_FOUND,
  PS_ERROR_FAILED,
} PsError;

GQuark ps_error_quark (void);

G_END_DECLS
