#pragma once

#include "ps-names.h"

G_BEGIN_DECLS

/* Builds a PsNames from a list of symbols, which knows no inlined frames. */
typedef struct
{
  PsNames *names;
  GHashTable *functions, *files; /* from strings to indexes plus one */
} PsListNames;

void ps_list_names_init (PsListNames *self);
PsNames *ps_list_names_finish (PsListNames *self);

/* The function that @symbol names; it is demangled here. Equal symbols are one function. */
guint32 ps_list_names_intern_function (PsListNames *self, const char *symbol);

/* The one function that stands for all of @n different @symbols, when nothing tells which ran. */
guint32 ps_list_names_intern_candidates (PsListNames *self, const char *const *symbols, guint n);

/* A function of its own, for a second static function of the same name. */
guint32 ps_list_names_add_function (PsListNames *self, const char *symbol);

guint32 ps_list_names_intern_file (PsListNames *self, const char *path);

void ps_list_names_add_address (PsListNames *self,
                                guint64 address,
                                guint64 symbol_start,
                                guint64 symbol_size,
                                PsNamedFrame frame);

G_END_DECLS
