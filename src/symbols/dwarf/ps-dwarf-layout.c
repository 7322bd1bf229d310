#include "config.h"

#include "ps-dwarf-layout.h"

#include <dwarf.h>
#include <glib/gi18n.h>

#include "ps-error.h"
#include "ps-id-map.h"

#define MAX_ENTRIES 200000
#define MAX_DIMENSIONS 16
#define MAX_QUALIFIERS 16

typedef struct
{
  Dwarf_Die die;
  guint32 type;
} Pending;

typedef struct
{
  PsTypeLayout *layout;
  gboolean big_endian;
  PsIdMap known;   /* from a DIE's place in memory to its type */
  GArray *pending; /* types that have an index, and are still to be read */
} Reader;

static gboolean
follow (Dwarf_Die *die, guint name, Dwarf_Die *result)
{
  Dwarf_Attribute attribute;

  return dwarf_formref_die (dwarf_attr (die, name, &attribute), result) != NULL;
}

static gboolean
read_number (Dwarf_Die *die, guint name, guint64 *value)
{
  Dwarf_Attribute attribute;
  Dwarf_Word word;

  if (dwarf_formudata (dwarf_attr (die, name, &attribute), &word) != 0)
    return FALSE;

  *value = word;
  return TRUE;
}

gboolean
ps_dwarf_peel_type (Dwarf_Die *die, Dwarf_Die *result)
{
  Dwarf_Die definition;

  if (dwarf_peel_type (die, result) != 0)
    return FALSE;

  if (follow (result, DW_AT_signature, &definition))
    *result = definition;
  return TRUE;
}

/* Without qualifiers, and with an array named by its elements. */
static const char *
name_type (Reader *self, Dwarf_Die die)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint i = 0; i < MAX_QUALIFIERS; i++)
    {
      int tag = dwarf_tag (&die);
      const char *own = dwarf_diename (&die);
      const char *keyword = tag == DW_TAG_structure_type     ? "struct "
                            : tag == DW_TAG_class_type       ? "class "
                            : tag == DW_TAG_union_type       ? "union "
                            : tag == DW_TAG_enumeration_type ? "enum "
                                                             : "";

      if (own != NULL || *keyword != '\0')
        {
          g_string_prepend (name, own != NULL ? own : "{…}");
          g_string_prepend (name, keyword);
          break;
        }

      if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type)
        g_string_prepend (name, " *");

      if (!follow (&die, DW_AT_type, &die))
        {
          g_string_prepend (name, "void");
          break;
        }
    }

  return ps_type_layout_add_name (self->layout, name->str);
}

static guint32
intern_type (Reader *self, Dwarf_Die *die)
{
  guint32 fresh = self->layout->types->len;
  Pending pending = { *die, ps_id_map_intern (&self->known, GPOINTER_TO_SIZE (die->addr), fresh) };

  if (pending.type == fresh)
    {
      ps_type_layout_add_type (self->layout, (PsType){ .name = "" });
      g_array_append_val (self->pending, pending);
    }

  return pending.type;
}

static void
read_base_type (Dwarf_Die *die, PsType *type)
{
  guint64 encoding = 0;

  read_number (die, DW_AT_encoding, &encoding);
  type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;

  if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char)
    type->kind = PS_TYPE_KIND_CHARACTER;
  else if (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_UTF)
    type->kind = PS_TYPE_KIND_INTEGER;
  else if (encoding == DW_ATE_boolean)
    type->kind = PS_TYPE_KIND_BOOLEAN;
  else if (encoding == DW_ATE_float)
    type->kind = PS_TYPE_KIND_FLOAT;

  /* Arrays of __u8 hold numbers, such as addresses, and plain char is unsigned on some machines,
   * so only the name tells text from bytes. */
  if (type->kind == PS_TYPE_KIND_CHARACTER && g_strcmp0 (dwarf_diename (die), "char") != 0)
    type->kind = PS_TYPE_KIND_INTEGER;
}

static void
read_enum (Reader *self, Dwarf_Die *die, PsType *type)
{
  GArray *enumerators = self->layout->enumerators;
  PsType underlying = { 0 };
  Dwarf_Die child;

  if (follow (die, DW_AT_type, &child) && ps_dwarf_peel_type (&child, &child))
    read_base_type (&child, &underlying);

  type->kind = PS_TYPE_KIND_ENUM;
  type->is_signed = underlying.is_signed;
  type->first = enumerators->len;

  for (int end = dwarf_child (die, &child); end == 0; end = dwarf_siblingof (&child, &child))
    {
      PsEnumerator enumerator = { ps_type_layout_add_name (self->layout, dwarf_diename (&child)) };

      if (enumerator.name != NULL && read_number (&child, DW_AT_const_value, &enumerator.value))
        g_array_append_val (enumerators, enumerator);
    }

  type->n = enumerators->len - type->first;
}

typedef struct
{
  guint64 count;
  gint64 lower;
} Dimension;

static const char *
name_array (Reader *self, const char *element, const Dimension *sizes, guint n, gboolean by_column)
{
  g_autoptr (GString) name = g_string_new (element);

  for (guint i = 0; i < n; i++)
    {
      guint64 count = sizes[by_column ? n - 1 - i : i].count;

      g_string_append_c (name, !by_column ? '[' : i == 0 ? '(' : ',');
      if (count > 0)
        g_string_append_printf (name, "%" G_GUINT64_FORMAT, count);
      g_string_append (name, !by_column ? "]" : i + 1 == n ? ")" : "");
    }

  return ps_type_layout_add_name (self->layout, name->str);
}

/* Only these two forms have a sign. */
static gboolean
read_bound (Dwarf_Die *die, guint name, gint64 *value)
{
  Dwarf_Attribute attribute;
  guint form = dwarf_whatform (dwarf_attr (die, name, &attribute));

  if (form == DW_FORM_sdata || form == DW_FORM_implicit_const)
    return dwarf_formsdata (&attribute, value) == 0;
  return read_number (die, name, (guint64 *) value);
}

static Dimension
read_dimension (Dwarf_Die *die, int language)
{
  Dimension self = { 0 };
  gint64 upper;

  if (!read_bound (die, DW_AT_lower_bound, &self.lower))
    dwarf_default_lower_bound (language, &self.lower);
  if (!read_number (die, DW_AT_count, &self.count) && read_bound (die, DW_AT_upper_bound, &upper))
    self.count = (guint64) upper - (guint64) self.lower + 1;
  return self;
}

static gboolean
is_by_column (Dwarf_Die *die, int language)
{
  guint64 ordering;

  if (read_number (die, DW_AT_ordering, &ordering))
    return ordering == DW_ORD_col_major;
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
         language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
         language == DW_LANG_Fortran08;
}

/* One DIE has all the dimensions, which become arrays of arrays. */
static void
read_array (Reader *self, Dwarf_Die *die, PsType *type)
{
  Dimension sizes[MAX_DIMENSIONS] = { 0 };
  Dwarf_Die child, element, peeled, unit;
  int language = dwarf_srclang (dwarf_diecu (die, &unit, NULL, NULL));
  const char *element_name;
  PsType array = { .kind = PS_TYPE_KIND_ARRAY, .by_column = is_by_column (die, language) };
  Dwarf_Word size;
  guint n = 0;

  /* With a location of its own, the elements are elsewhere and this is their descriptor. */
  if (dwarf_hasattr (die, DW_AT_data_location) || !follow (die, DW_AT_type, &element) ||
      !ps_dwarf_peel_type (&element, &peeled) || dwarf_aggregate_size (&peeled, &size) != 0)
    return;

  for (int end = dwarf_child (die, &child); end == 0; end = dwarf_siblingof (&child, &child), n++)
    {
      if (n == MAX_DIMENSIONS)
        return;
      if (array.by_column)
        memmove (sizes + 1, sizes, n * sizeof *sizes);
      sizes[array.by_column ? 0 : n] = read_dimension (&child, language);
    }

  n = MAX (n, 1);
  element_name = name_type (self, element);
  array.element = intern_type (self, &element);
  array.size = size;

  for (guint i = n; i-- > 0;)
    {
      if (!g_uint64_checked_mul (&array.size, array.size, sizes[i].count))
        return;
      array.lower = sizes[i].lower;
      array.name = name_array (self, element_name, sizes + i, n - i, array.by_column);
      if (i > 0)
        array.element = ps_type_layout_add_type (self->layout, array);
    }

  *type = array;
}

static guint64
read_byte_offset (Dwarf_Die *member)
{
  Dwarf_Attribute attribute;
  guint64 offset = 0;
  Dwarf_Op *operations;
  size_t n;

  if (dwarf_attr (member, DW_AT_data_member_location, &attribute) == NULL ||
      read_number (member, DW_AT_data_member_location, &offset))
    return offset;

  /* DWARF 2 has only expressions. Any other than this one belongs to a virtual base. */
  if (dwarf_getlocation (&attribute, &operations, &n) == 0 && n == 1 &&
      operations[0].atom == DW_OP_plus_uconst)
    return operations[0].number;

  return G_MAXUINT64;
}

static void
read_member (Reader *self, Dwarf_Die *die)
{
  guint64 offset = read_byte_offset (die);
  guint64 bit_size = 0, from_top;
  PsMember member = { .name = ps_type_layout_add_name (self->layout, dwarf_diename (die)) };
  Dwarf_Die type;

  if (offset > G_MAXUINT32 || !follow (die, DW_AT_type, &type))
    return;

  read_number (die, DW_AT_bit_size, &bit_size);
  member.bit_size = MIN (bit_size, G_MAXUINT16);
  member.bit_offset = offset * 8;
  member.type = intern_type (self, &type);

  /* The older form counts from the most significant bit of a storage unit. */
  if (!read_number (die, DW_AT_data_bit_offset, &member.bit_offset) &&
      read_number (die, DW_AT_bit_offset, &from_top))
    {
      guint64 unit = 0;
      Dwarf_Word size;

      if (!read_number (die, DW_AT_byte_size, &unit) && dwarf_aggregate_size (&type, &size) == 0)
        unit = size;
      member.bit_offset += self->big_endian ? from_top : unit * 8 - from_top - bit_size;
    }

  g_array_append_val (self->layout->members, member);
}

static void
read_struct (Reader *self, Dwarf_Die *die, PsType *type)
{
  Dwarf_Die child;

  type->kind = PS_TYPE_KIND_STRUCT;
  type->first = self->layout->members->len;

  for (int end = dwarf_child (die, &child); end == 0; end = dwarf_siblingof (&child, &child))
    {
      int tag = dwarf_tag (&child);

      /* A member that is only declared is a static one. */
      if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
          !dwarf_hasattr (&child, DW_AT_declaration))
        read_member (self, &child);
    }

  type->n = self->layout->members->len - type->first;
}

static PsType
read_type (Reader *self, Dwarf_Die *named)
{
  PsType type = { .name = name_type (self, *named) };
  Dwarf_Word size;
  Dwarf_Die die;

  if (!ps_dwarf_peel_type (named, &die))
    return type;

  if (dwarf_aggregate_size (&die, &size) == 0)
    type.size = size;

  switch (dwarf_tag (&die))
    {
    case DW_TAG_base_type:
      read_base_type (&die, &type);
      break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      type.kind = PS_TYPE_KIND_POINTER;
      break;
    case DW_TAG_enumeration_type:
      read_enum (self, &die, &type);
      break;
    case DW_TAG_array_type:
      read_array (self, &die, &type);
      break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      read_struct (self, &die, &type);
      break;
    default:
      break;
    }

  return type;
}

PsTypeLayout *
ps_dwarf_read_layout (Dwarf_Die *die, gboolean big_endian, GError **error)
{
  g_autoptr (PsTypeLayout) layout = ps_type_layout_new ();
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  Reader reader = { .layout = layout, .big_endian = big_endian, .pending = pending };
  gboolean fits = TRUE;

  layout->big_endian = big_endian;
  intern_type (&reader, die);

  for (guint i = 0; fits && i < pending->len; i++)
    {
      Pending next = g_array_index (pending, Pending, i);
      PsType type = read_type (&reader, &next.die);

      *ps_type_layout_at (layout, next.type) = type;
      fits = layout->types->len + layout->members->len + layout->enumerators->len <= MAX_ENTRIES;
    }

  ps_id_map_clear (&reader.known);

  if (!fits)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The type is made of more than %d types, members and enumerators"),
                   MAX_ENTRIES);
      return NULL;
    }

  return g_steal_pointer (&layout);
}
