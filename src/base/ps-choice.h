#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Sets @index to @first plus the place of @value in @choices, which are written as "cost|name". A
 * NULL @value leaves it alone. Fails with a G_OPTION_ERROR that names @option and the choices. */
gboolean ps_parse_choice (const char *option,
                          const char *value,
                          const char *choices,
                          guint first,
                          guint *index,
                          GError **error);

G_END_DECLS
