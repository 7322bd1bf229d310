#pragma once

#include <adwaita.h>

#include "ps-type-layout.h"

G_BEGIN_DECLS

#define PS_TYPE_TYPE_CHOOSER (ps_type_chooser_get_type ())

G_DECLARE_FINAL_TYPE (PsTypeChooser, ps_type_chooser, PS, TYPE_CHOOSER, AdwBin)

/* Both arguments are borrowed. */
typedef void (*PsTypeChosenFunc) (GtkWidget *parent,
                                  PsTypeLayout *layout,
                                  const char *file_and_type);

/* A dialog that lists the structs of an ELF file. It starts with the file at @path, or asks for one
 * when that is NULL. */
void ps_type_chooser_present (GtkWidget *parent,
                              const char *path,
                              const char *type,
                              PsTypeChosenFunc func);

G_END_DECLS
