#pragma once

#include "ps-addresses.h"
#include "ps-elf-file.h"

G_BEGIN_DECLS

typedef enum
{
  PS_PIECE_NONE,
  PS_PIECE_SYMBOL,
  PS_PIECE_STUB,     /* in the PLT; `name` is what it leads to */
  PS_PIECE_NAMELESS, /* known from unwind tables only */
} PsPieceKind;

/* The run of code that holds an address. */
typedef struct
{
  PsPieceKind kind;
  const char *name; /* mangled: the best name of the function that this is, or is a piece of */
  guint32 scope;    /* tells static functions of one name apart; zero for the others */
  guint64 start, size;
} PsPiece;

/* All the symbol tables of one binary. It belongs to one thread. */
typedef struct _PsSymbolTable PsSymbolTable;

PsSymbolTable *ps_symbol_table_new (void);
void ps_symbol_table_free (PsSymbolTable *self);

/* Adds the table of @file that has @type, SHT_SYMTAB or SHT_DYNSYM. FALSE if it cannot be read. */
gboolean ps_symbol_table_add (PsSymbolTable *self, const PsElfFile *file, guint type);

/* Fills the zeroed @pieces, one for each address. Names last as long as @self. @code, which may be
 * NULL, gives PLT stubs and unwind tables. */
void ps_symbol_table_look_up (PsSymbolTable *self,
                              const PsElfFile *code,
                              const PsAddresses *addresses,
                              PsPiece *pieces);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSymbolTable, ps_symbol_table_free)

G_END_DECLS
