#pragma once

#include "ps-addresses.h"
#include "ps-elf-file.h"
#include "ps-language.h"

G_BEGIN_DECLS

typedef enum
{
  PS_PIECE_NONE,
  PS_PIECE_SYMBOL,
  PS_PIECE_STUB,     /* in the PLT; `name` is what it leads to, or NULL */
  PS_PIECE_VENEER,   /* a linker's bridge to `name`, which a call could not reach */
  PS_PIECE_NAMELESS, /* known from unwind tables only */
} PsPieceKind;

/* One of several names for the same code. */
typedef struct
{
  const char *name; /* mangled */
  gboolean is_local, is_weak;
  gboolean is_minor; /* an old version, or a library's private spelling of another name */
} PsAlias;

/* The run of code that holds an address. */
typedef struct
{
  PsPieceKind kind;
  const char *name; /* mangled: the best name of the function that this is, or is a piece of */
  guint64 scope;    /* tells static functions of one name apart; zero for the others */
  guint64 start, size;
  PsLanguage language;
  gboolean has_namesake; /* another function in the binary has its name */
  const char *unit;      /* the source file of a static function, or NULL */
  const GArray *aliases; /* PsAlias, the best first; NULL when the function has one name */
} PsPiece;

/* All the symbol tables of one binary. It belongs to one thread. */
typedef struct _PsSymbolTable PsSymbolTable;

PsSymbolTable *ps_symbol_table_new (void);
void ps_symbol_table_free (PsSymbolTable *self);

/* Adds the table of @file that has @type, SHT_SYMTAB or SHT_DYNSYM. FALSE if it cannot be read. */
gboolean ps_symbol_table_add (PsSymbolTable *self, const PsElfFile *file, guint type);

/* Fills the zeroed @pieces, one for each address. They last until the next call. @code, which may
 * be NULL, gives PLT stubs and unwind tables. */
void ps_symbol_table_look_up (PsSymbolTable *self,
                              const PsElfFile *code,
                              const PsAddresses *addresses,
                              PsPiece *pieces);

/* Names the stubs among @pieces that have a resolver, as ps_plt_look_up() gives them. */
void ps_symbol_table_name_stubs (PsSymbolTable *self,
                                 PsPiece *pieces,
                                 const guint64 *resolvers,
                                 guint n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSymbolTable, ps_symbol_table_free)

G_END_DECLS
