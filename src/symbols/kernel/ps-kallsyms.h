#pragma once

#include "ps-variables.h"

G_BEGIN_DECLS

/* A list of kernel symbols, as in /proc/kallsyms or System.map: "ADDRESS TYPE NAME [MODULE]". It
 * has no sizes, so a symbol reaches to the next one. Immutable. */
typedef struct _PsKallsyms PsKallsyms;

/* Takes @text, which has a NUL after its @size bytes. Lines of another form are left out. */
PsKallsyms *ps_kallsyms_new (char *text, gsize size);
void ps_kallsyms_free (PsKallsyms *self);

gboolean ps_kallsyms_has_code (const PsKallsyms *self);

/* There were symbols, but the kernel gave all their addresses as zero. */
gboolean ps_kallsyms_is_hidden (const PsKallsyms *self);

/* The address of a symbol of the kernel itself. */
gboolean ps_kallsyms_find_symbol (const PsKallsyms *self, const char *name, guint64 *address);

/* The lowest address of code in @module. */
gboolean ps_kallsyms_find_module (const PsKallsyms *self, const char *module, guint64 *address);

/* For ps_kallsyms_resolve(): the kernel and all modules. */
#define PS_KALLSYMS_ANY "*"

/* Names @n rising addresses, which are @shift higher than the list's, with the symbols of @module,
 * or with the kernel's own when that is NULL. */
PsNames *ps_kallsyms_resolve (
    const PsKallsyms *self, const char *module, guint64 shift, const guint64 *addresses, guint n);

/* The symbol for data that reaches over @address. @module is as above. */
gboolean ps_kallsyms_find_variable (const PsKallsyms *self,
                                    const char *module,
                                    guint64 address,
                                    PsDataSymbol *variable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsKallsyms, ps_kallsyms_free)

G_END_DECLS
