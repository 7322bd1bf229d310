#pragma once

#include "ps-naming.h"

G_BEGIN_DECLS

/* Its strings belong to the PsNames. */
typedef struct
{
  const char *name, *signature;
  const char *symbol; /* with no version or clone suffix; NULL when there is none */
} PsSpelling;

typedef struct
{
  PsNames *names;
  const PsInlinesQuery *query;
  PsNamingFlags flags;
  GHashTable *spellings; /* symbol to PsSpelling */
  GHashTable *functions; /* key to id */
  GHashTable *bodies;    /* the key that inlined copies come with, to the id of their body */
  GHashTable *files;     /* path to id */
  GArray *namesakes;     /* for each function, what is known to tell it from others of its name */
  PsIdMap by_origin, by_start;
  GString *key;
} PsNaming;

typedef struct
{
  const char *unit;    /* its source file in the symbol table, or NULL */
  gboolean is_certain; /* the binary has another, even if no address is in that */
} PsNamesake;

const char *ps_naming_keep (PsNaming *self, const char *text);
guint32 ps_naming_intern_file (PsNaming *self, const char *path);
PsSpelling ps_naming_spell (PsNaming *self, const char *symbol, PsLanguage language);

/* What is shown for @spelling, at no known place. */
PsNamedFunction ps_naming_show (const PsNaming *self, PsSpelling spelling);

/* Whether @origin can be the function that has @spelling. */
gboolean ps_naming_describes (PsNaming *self, const PsSubprogram *origin, PsSpelling spelling);

/* The function with the key in `key`, which is made from the rest if it is new. */
guint32 ps_naming_intern (PsNaming *self, PsSpelling spelling, const PsSubprogram *origin);

/* The function of @piece, taking no notice of its aliases. @origin may be NULL. */
guint32 ps_naming_name_symbol (PsNaming *self, const PsPiece *piece, const PsSubprogram *origin);

/* The function of a @piece that has aliases. */
guint32 ps_naming_name_aliases (PsNaming *self, const PsPiece *piece, const PsSubprogram *origin);

/* Adds their places to the signatures of functions that nothing else tells apart. */
void ps_naming_mark_namesakes (PsNaming *self);

G_END_DECLS
