#pragma once

#include "ps-data-map.h"

G_BEGIN_DECLS

typedef enum
{
  PS_FIELD_ONE,     /* a number or a pointer */
  PS_FIELD_SEVERAL, /* members of a union, bit-fields, or all that a watchpoint covers */
  PS_FIELD_PADDING,
  PS_FIELD_UNKNOWN, /* with no debug information */
} PsFieldKind;

/* The smallest part of a variable that holds some bytes. Offsets are in the variable. */
typedef struct
{
  PsFieldKind kind;
  guint32 variable, n_bytes; /* as asked */
  const char *name;          /* "workers[3].count" */
  const char *folded;        /* the same for every element of an array: "workers[].count" */
  const char *type;          /* may be NULL */
  guint64 start, end;
  guint64 folded_offset; /* of the bytes, had they been in the first of every array of structs */

  /* For going through a type with each array's element once: where to go on. With `repeats`, it is
   * in an array of structs and not in the first, and `folded_array` names that array. */
  guint64 next;
  gboolean repeats;
  const char *folded_array;
} PsDataField;

/* The field with the @n_bytes from @offset of @variable. Its names are interned in @strings. */
PsDataField ps_data_field_find (
    const PsDataMap *map, guint32 variable, guint64 offset, guint n_bytes, GStringChunk *strings);

G_END_DECLS
