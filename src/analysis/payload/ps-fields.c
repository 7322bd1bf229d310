#include "ps-fields.h"

#include <string.h>

#include "ps-text.h"

/* An array or struct that is being read. */
typedef struct
{
  const PsType *type;
  guint64 offset;
  guint64 next, n;
  guint depth; /* of its fields */
} Level;

typedef struct
{
  GArray *fields;
  const PsTypeLayout *layout;
  const guint8 *data;
  guint32 size;
  gboolean big_endian;
  PsFieldsEnd end;
  Level levels[PS_MAX_FIELD_DEPTH];
  guint n_levels;
} Decoder;

guint64
ps_read_number (const guint8 *data, guint size, gboolean big_endian)
{
  guint64 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | data[big_endian ? i : size - 1 - i];
  return value;
}

double
ps_read_float (const guint8 *data, guint size, gboolean big_endian)
{
  guint64 bits = ps_read_number (data, size, big_endian);
  guint32 low = (guint32) bits;
  double wide;
  float narrow;

  memcpy (&wide, &bits, sizeof wide);
  memcpy (&narrow, &low, sizeof narrow);
  return size == sizeof narrow ? narrow : wide;
}

char *
ps_real_to_string (char buffer[G_ASCII_DTOSTR_BUF_SIZE], double real, guint size)
{
  for (guint digits = size == 4 ? 6 : 15; digits <= 17; digits++)
    {
      char format[8];
      double again;

      g_snprintf (format, sizeof format, "%%.%ug", digits);
      again =
          g_ascii_strtod (g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, format, real), NULL);
      if ((size == 4 ? (float) again : again) == real)
        break;
    }

  return buffer;
}

static guint64
read_bits (const Decoder *self, guint64 bit_offset, guint n_bits)
{
  guint64 value = 0;

  if (bit_offset % 8 == 0 && n_bits % 8 == 0)
    return ps_read_number (self->data + bit_offset / 8, n_bits / 8, self->big_endian);

  for (guint i = 0; i < n_bits; i++)
    {
      guint64 bit = bit_offset + (self->big_endian ? i : n_bits - 1 - i);

      value = value << 1 | (self->data[bit / 8] >> (self->big_endian ? 7 - bit % 8 : bit % 8) & 1);
    }

  return value;
}

static void
read_scalar (
    const Decoder *self, const PsType *type, guint64 bit_offset, guint n_bits, PsField *field)
{
  guint64 mask = G_MAXUINT64 >> (64 - n_bits);
  guint64 bits = read_bits (self, bit_offset, n_bits);

  field->number = type->is_signed && bits >> (n_bits - 1) != 0 ? bits | ~mask : bits;
  field->kind = type->kind == PS_TYPE_KIND_POINTER                ? PS_FIELD_POINTER
                : type->kind == PS_TYPE_KIND_BOOLEAN && bits <= 1 ? PS_FIELD_BOOLEAN
                : type->is_signed                                 ? PS_FIELD_SIGNED
                                                                  : PS_FIELD_UNSIGNED;

  for (guint32 i = 0; type->kind == PS_TYPE_KIND_ENUM && i < type->n; i++)
    {
      const PsEnumerator *enumerator =
          &g_array_index (self->layout->enumerators, PsEnumerator, type->first + i);

      if (enumerator->value == field->number || enumerator->value == bits)
        {
          field->kind = PS_FIELD_ENUMERATOR;
          field->text = enumerator->name;
          field->text_length = strlen (enumerator->name);
          break;
        }
    }
}

static void
enter (Decoder *self, const PsType *type, guint64 offset, guint64 n, guint depth)
{
  if (self->n_levels < PS_MAX_FIELD_DEPTH)
    self->levels[self->n_levels++] = (Level){ type, offset, 0, n, depth };
  else
    self->end = PS_FIELDS_TOO_MANY;
}

static void
note_short (Decoder *self)
{
  self->end = MAX (self->end, PS_FIELDS_SHORT);
}

/* What fits of an array, or of a struct. */
static void
add_container (Decoder *self, const PsType *type, guint64 size, gboolean is_member, PsField field)
{
  field.size = MIN (size, self->size - field.offset);
  if (field.size < size)
    note_short (self);
  if (field.size == 0 && size > 0)
    return;

  if (type->kind == PS_TYPE_KIND_STRUCT)
    {
      /* As in C, the members of an anonymous member belong to the struct around it. */
      gboolean anonymous = is_member && field.name == NULL;

      enter (self, type, field.offset, type->n, field.depth + !anonymous);
      if (anonymous)
        return;
      field.kind = PS_FIELD_STRUCT;
    }
  else
    {
      const PsType *element = ps_type_layout_at (self->layout, type->element);

      if (element->kind == PS_TYPE_KIND_CHARACTER)
        {
          field.kind = PS_FIELD_STRING;
          field.text_length = strnlen (field.text, field.size);

          /* Half a string would pass for a whole one. */
          if (field.size < size && field.text_length == field.size)
            return;
        }
      else
        {
          field.kind = PS_FIELD_ARRAY;
          enter (self, type, field.offset, element->size > 0 ? field.size / element->size : 0,
                 field.depth + 1);
        }
    }

  g_array_append_val (self->fields, field);
}

/* An array of no length takes the rest of the bytes at the end of a struct, and none elsewhere. */
static gboolean
is_at_end (const Decoder *self)
{
  const Level *level = &self->levels[self->n_levels - 1];

  return level->next == level->n;
}

static void
add_value (Decoder *self, const PsMember *member, guint64 base, gboolean is_member, PsField field)
{
  const PsType *type = ps_type_layout_at (self->layout, member->type);
  guint64 offset = base + member->bit_offset / 8;
  guint64 size =
      member->bit_size > 0 ? (member->bit_offset % 8 + member->bit_size + 7) / 8 : type->size;
  guint64 n_bits = member->bit_size > 0 ? member->bit_size : MIN (size, G_MAXUINT32) * 8;

  if (member->place != PS_MEMBER_IN_PLACE && offset + 4 <= self->size)
    {
      guint32 word = ps_read_number (self->data + offset, 4, self->big_endian);

      offset = (word & 0xffff) + (member->place == PS_MEMBER_REL_LOC ? offset + 4 : 0);
      size = word >> 16;
    }
  else if (member->place != PS_MEMBER_IN_PLACE)
    offset = G_MAXUINT64;
  else if (type->kind == PS_TYPE_KIND_ARRAY && size == 0 && offset <= self->size &&
           is_at_end (self))
    size = self->size - offset;

  if (offset > self->size)
    {
      note_short (self);
      return;
    }

  field.type_name = type->name;
  field.offset = offset;
  field.text = (const char *) self->data + offset;

  if (type->kind == PS_TYPE_KIND_ARRAY || type->kind == PS_TYPE_KIND_STRUCT)
    {
      add_container (self, type, size, is_member, field);
      return;
    }

  if (size > self->size - offset)
    {
      note_short (self);
      return;
    }

  /* A bit-field with no name is padding. */
  if (is_member && field.name == NULL)
    return;

  field.size = field.text_length = size;
  field.kind = PS_FIELD_BYTES;

  if (type->kind == PS_TYPE_KIND_FLOAT && (size == 4 || size == 8))
    {
      field.kind = PS_FIELD_FLOAT;
      field.real = ps_read_float (self->data + offset, size, self->big_endian);
    }
  else if (type->kind != PS_TYPE_KIND_FLOAT && type->kind != PS_TYPE_KIND_OPAQUE && n_bits > 0 &&
           n_bits <= 64 && member->place == PS_MEMBER_IN_PLACE)
    read_scalar (self, type, offset * 8 + (member->bit_size > 0 ? member->bit_offset % 8 : 0),
                 n_bits, &field);

  g_array_append_val (self->fields, field);
}

PsFieldsEnd
ps_fields_decode (GArray *fields,
                  const PsTypeLayout *layout,
                  const guint8 *data,
                  guint32 size,
                  gboolean big_endian)
{
  Decoder self = { fields, layout, data != NULL ? data : (const guint8 *) "", size, big_endian };
  const PsType *whole = ps_type_layout_at (layout, 0);

  if (whole->kind == PS_TYPE_KIND_STRUCT)
    enter (&self, whole, 0, whole->n, 0);

  /* Steps are counted, not fields, since nested anonymous unions take time and add none. */
  for (guint steps = 0; self.n_levels > 0;)
    {
      Level *level = &self.levels[self.n_levels - 1];
      PsField field = { .depth = level->depth, .index = level->next };

      if (level->next++ == level->n)
        self.n_levels--;
      else if (steps++ == PS_MAX_FIELDS)
        return PS_FIELDS_TOO_MANY;
      else if (level->type->kind == PS_TYPE_KIND_STRUCT)
        {
          const PsMember *member =
              &g_array_index (layout->members, PsMember, level->type->first + field.index);

          field.name = member->name;
          add_value (&self, member, level->offset, TRUE, field);
        }
      else
        {
          PsMember element = { .type = level->type->element };
          guint64 stride = ps_type_layout_at (layout, element.type)->size;

          add_value (&self, &element, level->offset + field.index * stride, FALSE, field);
        }
    }

  return self.end;
}

void
ps_field_append_value (const PsField *self, GString *out)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  switch (self->kind)
    {
    case PS_FIELD_UNSIGNED:
      g_string_append_printf (out, "%" G_GUINT64_FORMAT, self->number);
      break;
    case PS_FIELD_SIGNED:
      g_string_append_printf (out, "%" G_GINT64_FORMAT, (gint64) self->number);
      break;
    case PS_FIELD_BOOLEAN:
      g_string_append (out, self->number != 0 ? "true" : "false");
      break;
    case PS_FIELD_POINTER:
      g_string_append_printf (out, "0x%" G_GINT64_MODIFIER "x", self->number);
      break;
    case PS_FIELD_FLOAT:
      g_string_append (out, ps_real_to_string (buffer, self->real, self->size));
      break;
    case PS_FIELD_ENUMERATOR:
      g_string_append (out, self->text);
      break;
    case PS_FIELD_STRING:
      g_string_append_c (out, '"');
      ps_text_append_sanitized (out, self->text, self->text_length);
      g_string_append_c (out, '"');
      break;
    case PS_FIELD_BYTES:
      for (guint32 i = 0; i < self->text_length; i++)
        g_string_append_printf (out, "%02x", (guint8) self->text[i]);
      break;
    case PS_FIELD_ARRAY:
    case PS_FIELD_STRUCT:
    default:
      break;
    }
}

void
ps_fields_append_line (const PsField *fields, guint n, GString *out)
{
  char closers[PS_MAX_FIELD_DEPTH + 1];
  guint n_open = 0;

  for (guint i = 0; i < n; i++)
    {
      const PsField *field = &fields[i];
      guint next_depth = (i + 1 < n ? fields[i + 1].depth : fields[0].depth) - fields[0].depth;

      if (i > 0 && field->depth <= fields[i - 1].depth)
        g_string_append_c (out, ' ');
      if (field->name != NULL)
        g_string_append_c (g_string_append (out, field->name), '=');

      if (field->kind == PS_FIELD_ARRAY || field->kind == PS_FIELD_STRUCT)
        {
          g_string_append_c (out, field->kind == PS_FIELD_ARRAY ? '[' : '{');
          closers[n_open++] = field->kind == PS_FIELD_ARRAY ? ']' : '}';
        }
      else
        ps_field_append_value (field, out);

      while (n_open > next_depth)
        g_string_append_c (out, closers[--n_open]);
    }
}
