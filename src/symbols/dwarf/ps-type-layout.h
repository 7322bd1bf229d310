#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  PS_TYPE_KIND_OPAQUE, /* bytes that we cannot read as anything */
  PS_TYPE_KIND_INTEGER,
  PS_TYPE_KIND_CHARACTER, /* an integer whose arrays may be strings */
  PS_TYPE_KIND_BOOLEAN,
  PS_TYPE_KIND_POINTER,
  PS_TYPE_KIND_FLOAT,
  PS_TYPE_KIND_ENUM,
  PS_TYPE_KIND_ARRAY,
  PS_TYPE_KIND_STRUCT, /* unions too */
} PsTypeKind;

typedef struct
{
  PsTypeKind kind;
  const char *name;
  guint64 size; /* bytes; zero for an array that takes all the room there is */
  gboolean is_signed;
  guint32 element;    /* ARRAY: a type */
  gint64 lower;       /* ARRAY: its first index */
  gboolean by_column; /* ARRAY: as in Fortran, its index is written after those of its elements */
  guint32 first, n;   /* STRUCT: members. ENUM: enumerators. */
} PsType;

/* A tracepoint keeps data of varying length at the end of its payload. The member is then a 32-bit
 * word with that data's length in the upper half, and its offset in the lower. */
typedef enum
{
  PS_MEMBER_IN_PLACE,
  PS_MEMBER_DATA_LOC, /* the offset counts from the start of the payload */
  PS_MEMBER_REL_LOC,  /* from the end of the word */
} PsMemberPlace;

typedef struct
{
  const char *name; /* NULL for an anonymous struct or union, and for a base class */
  guint32 type;
  guint64 bit_offset; /* in memory order */
  guint bit_size;     /* zero unless it is a bit-field */
  PsMemberPlace place;
} PsMember;

typedef struct
{
  const char *name;
  guint64 value;
} PsEnumerator;

/* How some bytes are laid out, from DWARF or from a tracepoint's format. Type 0 is the whole. Names
 * are safe to show. Indexes are valid, but sizes and offsets are as the file had them, and a type
 * may hold itself. Once built it is immutable, so any thread may read it. */
typedef struct
{
  GArray *types;       /* PsType */
  GArray *members;     /* PsMember */
  GArray *enumerators; /* PsEnumerator */
  GStringChunk *strings;
  gboolean big_endian; /* of the file that the DWARF was in */
} PsTypeLayout;

PsTypeLayout *ps_type_layout_new (void);
PsTypeLayout *ps_type_layout_ref (PsTypeLayout *self);
void ps_type_layout_unref (PsTypeLayout *self);

guint32 ps_type_layout_add_type (PsTypeLayout *self, PsType type);

/* A sanitized copy of @bytes that lives as long as @self. NULL stays NULL. */
const char *ps_type_layout_add_name (PsTypeLayout *self, const char *bytes);

static inline PsType *
ps_type_layout_at (const PsTypeLayout *self, guint32 index)
{
  return &g_array_index (self->types, PsType, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTypeLayout, ps_type_layout_unref)

G_END_DECLS
