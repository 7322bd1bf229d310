#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

G_BEGIN_DECLS

#define PS_TYPE_CODE_SEARCH (ps_code_search_get_type ())

/* A bar that finds plain text in its "view", a GtkSourceView, whatever the case. Each match that it
 * goes to becomes the selection, and it then emits "found". */
G_DECLARE_FINAL_TYPE (PsCodeSearch, ps_code_search, PS, CODE_SEARCH, AdwBin)

void ps_code_search_open (PsCodeSearch *self);

/* Call it when the view has another buffer. */
void ps_code_search_attach (PsCodeSearch *self);

G_END_DECLS
