#pragma once

#include "ps-binary.h"
#include "ps-type-layout.h"

G_BEGIN_DECLS

/* The variables that a binary has symbols for. Addresses are those of link time. It belongs to one
 * thread, and reads no more of the binary than it is asked about. */
typedef struct _PsVariables PsVariables;

typedef struct
{
  guint64 start, size;
  const char *symbol; /* mangled */
  guint64 room;       /* up to the next variable; zero when not known */
} PsDataSymbol;

/* @binary is borrowed. */
PsVariables *ps_variables_new (PsBinary *binary);
void ps_variables_free (PsVariables *self);

/* What to take off a run-time address, given that @length bytes of code from @offset of the file
 * are mapped at @start. */
gboolean ps_variables_find_bias (
    PsVariables *self, guint64 start, guint64 length, guint64 offset, guint64 *bias);

typedef enum
{
  PS_LOADED_NOT,
  PS_LOADED_FROM_FILE,
  PS_LOADED_AS_ZEROS, /* .bss */
} PsLoaded;

PsLoaded ps_variables_classify (PsVariables *self, guint64 address);

/* The one that holds @address, or NULL. It lasts as long as @self. */
const PsDataSymbol *ps_variables_find (PsVariables *self, guint64 address);

/* Raw bytes. */
char *ps_data_symbol_dup_name (const PsDataSymbol *self);

/* What the debug information says of a variable. @name and @place are raw bytes, and may be NULL.
 * @layout is borrowed, and often the same for variables of one type. */
typedef void (*PsVariableFunc) (const PsDataSymbol *symbol,
                                const char *name,
                                const char *place,
                                PsTypeLayout *layout,
                                gpointer data);

/* Calls @func for each of those that ps_variables_find() has returned, if it is described. */
void ps_variables_describe (PsVariables *self, PsVariableFunc func, gpointer data);

G_END_DECLS
