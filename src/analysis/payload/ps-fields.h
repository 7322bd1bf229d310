#pragma once

#include "ps-type-layout.h"

G_BEGIN_DECLS

typedef enum
{
  PS_FIELD_UNSIGNED,
  PS_FIELD_SIGNED,
  PS_FIELD_BOOLEAN,
  PS_FIELD_POINTER,
  PS_FIELD_FLOAT,
  PS_FIELD_ENUMERATOR,
  PS_FIELD_STRING,
  PS_FIELD_BYTES,
  PS_FIELD_ARRAY,
  PS_FIELD_STRUCT,
} PsFieldKind;

/* One value in some bytes. It borrows from them and from their layout. A list of fields is in
 * reading order: an array or struct is followed by what it holds, one level deeper. */
typedef struct
{
  PsFieldKind kind;
  const char *name; /* NULL in an array */
  guint32 index;    /* in an array */
  const char *type_name;
  guint depth;
  guint32 offset, size; /* the bytes that it touches */
  guint64 number;       /* SIGNED: two's complement */
  double real;
  const char *text; /* ENUMERATOR: its name. STRING, BYTES: raw bytes, not terminated. */
  guint32 text_length;
} PsField;

typedef enum
{
  PS_FIELDS_COMPLETE,
  PS_FIELDS_SHORT,    /* the bytes end before the layout does */
  PS_FIELDS_TOO_MANY, /* the list ends at PS_MAX_FIELDS, or leaves out what is nested too deep */
} PsFieldsEnd;

#define PS_MAX_FIELDS 70000
#define PS_MAX_FIELD_DEPTH 32

/* Appends to @fields the members of @layout that fit in @data. */
PsFieldsEnd ps_fields_decode (GArray *fields,
                              const PsTypeLayout *layout,
                              const guint8 *data,
                              guint32 size,
                              gboolean big_endian);

/* An unsigned number of up to eight bytes. */
guint64 ps_read_number (const guint8 *data, guint size, gboolean big_endian);

/* A float of four or eight bytes. */
double ps_read_float (const guint8 *data, guint size, gboolean big_endian);

/* The fewest digits that give the same float of @size bytes back. Returns @buffer. */
char *ps_real_to_string (char buffer[G_ASCII_DTOSTR_BUF_SIZE], double real, guint size);

/* Text that is safe to show, and the same in every locale. An array or struct has no value. */
void ps_field_append_value (const PsField *self, GString *out);

/* As in `id=42 path="GET /" at={x=1 y=2} ports=[80 443]`. */
void ps_fields_append_line (const PsField *fields, guint n, GString *out);

G_END_DECLS
