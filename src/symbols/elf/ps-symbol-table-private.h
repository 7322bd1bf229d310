#pragma once

#include "ps-symbol-table.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 start, size;
  guint64 section_end;
  const char *name;
  guint32 scope; /* counts the source files of a table; zero for what all of them can see */
  guint8 binding, type;
} PsSymbol;

struct _PsSymbolTable
{
  GArray *symbols;    /* PsSymbol */
  GPtrArray *handles; /* Elf, which own the names */
  GPtrArray *units;   /* the source file of each scope */
  GPtrArray *aliases; /* the lists that pieces point to */
  GStringChunk *strings;
  PsLanguageEvidence languages;
  guint machine;
};

/* Positive when @a is the better of two names for the same code. */
int ps_symbol_compare (const PsSymbol *a, const PsSymbol *b);

/* Names the @pieces for which a symbol was @found. @hit has every PsSymbol with a size that holds
 * one of their addresses. */
void ps_symbol_table_identify (
    PsSymbolTable *self, const GPtrArray *hit, const PsSymbol **found, PsPiece *pieces, guint n);

G_END_DECLS
