#pragma once

#include "ps-call-index.h"
#include "ps-go-table.h"
#include "ps-unwind-rule.h"
#include "ps-unwinder.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SITE_RULE,
  PS_SITE_NO_RULE,      /* in a binary that is at hand */
  PS_SITE_STUB,         /* the same, in a PLT stub or at the start of .init or .fini */
  PS_SITE_ENTRY,        /* the same, where the kernel starts it */
  PS_SITE_STACK_SWITCH, /* the same, in a function that has its caller on another stack */
  PS_SITE_NO_BINARY,    /* in one that is missing, or is for another machine */
  PS_SITE_GENERATED,    /* in no file */
} PsSiteKind;

PsArch ps_unwind_tables_get_arch (const PsUnwindTables *self);

/* What is known about the code at @offset. @rule lives as long as @self. */
PsSiteKind ps_unwind_tables_find (PsUnwindTables *self,
                                  PsBinary *binary,
                                  const PsUnwindAbi *abi,
                                  guint64 offset,
                                  const PsUnwindRule **rule);

/* The same for the generated code at the run-time @address. */
PsSiteKind ps_unwind_tables_find_generated (PsUnwindTables *self,
                                            PsJit *jit,
                                            const PsUnwindAbi *abi,
                                            guint64 address,
                                            const PsUnwindRule **rule);

/* A cursor over @binary's file, placed at @offset; FALSE when that cannot be had. */
gboolean
ps_unwind_tables_get_code (PsUnwindTables *self, PsBinary *binary, guint64 offset, PsCursor *code);

/* NULL unless @binary has Go code. It lives as long as @self. */
const PsGoTable *ps_unwind_tables_get_go (PsUnwindTables *self, PsBinary *binary);

/* Whether an entry of .eh_frame starts at @offset. */
gboolean ps_unwind_tables_starts_function (PsUnwindTables *self, PsBinary *binary, guint64 offset);

PsCallIndex *ps_unwind_tables_get_call_index (PsUnwindTables *self);

gboolean ps_unwind_is_stub_section (const PsElfSection *section);

G_END_DECLS
