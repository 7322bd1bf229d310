#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The languages whose symbols could also be names in C, and so are demangled only on evidence. */
typedef enum
{
  PS_LANGUAGE_UNKNOWN,
  PS_LANGUAGE_OTHER, /* known to be none of those below */
  PS_LANGUAGE_ADA,
  PS_LANGUAGE_FORTRAN,
  PS_LANGUAGE_GCCGO,
  PS_LANGUAGE_GO, /* whose symbols are whole names, even "main.cold" */
  PS_LANGUAGE_HASKELL,
  PS_LANGUAGE_OBJC,
  PS_LANGUAGE_OCAML,
} PsLanguage;

/* What the symbols of one binary say of its languages. Start with zeros. */
typedef struct
{
  guint runtimes; /* a bit for each PsLanguage */
  GHashTable *modules;
} PsLanguageEvidence;

/* Give it every symbol, also those of data and those that are imported. If `runtimes` is not zero
 * then, give them all to ps_language_evidence_add_module() too. */
void ps_language_evidence_add_runtime (PsLanguageEvidence *self, const char *symbol);
void ps_language_evidence_add_module (PsLanguageEvidence *self, const char *symbol);

/* @name is a source file that the symbol table lists. */
void ps_language_evidence_add_file (PsLanguageEvidence *self, const char *name);
void ps_language_evidence_clear (PsLanguageEvidence *self);

PsLanguage ps_language_evidence_judge (const PsLanguageEvidence *self, const char *symbol);

G_END_DECLS
