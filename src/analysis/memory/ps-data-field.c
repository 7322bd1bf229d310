#include "ps-data-field.h"

/* A type from a file may hold itself. */
#define MAX_DEPTH 64
#define MAX_CHOICES 4
#define WORD_SIZE 8

/* On the way from a variable down to one of its fields. */
typedef struct
{
  const PsTypeLayout *layout;
  const PsType *type;    /* that `field` has so far */
  const PsType *wrapper; /* the outermost around `type` that the name does not enter, or NULL */
  guint64 from, to;      /* the bytes that are asked about */
  GString *name, *folded;
  GStringChunk *strings;
  PsDataField field;
} Descent;

static void
add_to_names (Descent *self, const char *text)
{
  g_string_append (self->name, text);
  g_string_append (self->folded, text);
}

/* The indexes of a Fortran array share their parentheses, the innermost first. */
static void
add_index (GString *name, const char *index, gboolean by_column)
{
  g_autofree char *more = g_strconcat (index, ",", NULL);

  if (by_column && g_str_has_suffix (name->str, ")") && strrchr (name->str, '(') != NULL)
    g_string_insert (name, strrchr (name->str, '(') + 1 - name->str, more);
  else
    g_string_append_printf (name, by_column ? "(%s)" : "[%s]", index);
}

static gboolean
enter_array (Descent *self)
{
  const PsType *element = ps_type_layout_at (self->layout, self->type->element);
  PsDataField *field = &self->field;
  g_autoptr (GString) index = g_string_new (NULL);
  guint64 first, last;

  if (element->size == 0)
    return FALSE;

  first = (self->from - field->start) / element->size;
  last = (MIN (self->to, field->end) - 1 - field->start) / element->size;
  if (element->kind != PS_TYPE_KIND_STRUCT && element->kind != PS_TYPE_KIND_ARRAY)
    field->next = field->repeats ? field->next : field->end;
  else if (first > 0)
    {
      if (!field->repeats)
        {
          field->next = field->end;
          field->folded_array = g_string_chunk_insert_const (self->strings, self->folded->str);
        }
      field->repeats = TRUE;
      field->folded_offset -= first * element->size;
    }

  g_string_printf (index, "%" G_GINT64_FORMAT, (gint64) (self->type->lower + first));
  if (last > first)
    {
      g_string_append_printf (index, "..%" G_GINT64_FORMAT, (gint64) (self->type->lower + last));
      field->kind = PS_FIELD_SEVERAL;
    }
  add_index (self->name, index->str, self->type->by_column);
  add_index (self->folded, self->type->by_column ? ":" : "", self->type->by_column);

  field->end = field->start + last * element->size +
               MIN (element->size, field->end - field->start - last * element->size);
  field->start += first * element->size;
  self->type = element;
  self->wrapper = NULL;
  return last == first;
}

static const PsMember *
get_member (const Descent *self, guint32 index)
{
  return &g_array_index (self->layout->members, PsMember, self->type->first + index);
}

/* The bytes of @member in the variable. FALSE when it has none. */
static gboolean
measure (const Descent *self, const PsMember *member, guint64 *start, guint64 *end)
{
  const PsType *type = ps_type_layout_at (self->layout, member->type);
  guint64 room = self->field.end - self->field.start, offset = member->bit_offset / 8;
  guint64 size =
      member->bit_size > 0 ? (member->bit_offset % 8 + member->bit_size + 7) / 8 : type->size;

  if (offset >= room || (type->kind == PS_TYPE_KIND_STRUCT && type->n == 0 && size <= 1))
    return FALSE;

  /* A flexible array has what the symbol is longer than the struct. */
  if (size == 0 && type->kind == PS_TYPE_KIND_ARRAY &&
      member == get_member (self, self->type->n - 1))
    size = room;

  *start = self->field.start + offset;
  *end = *start + MIN (size, room - offset);
  return size > 0;
}

/* A union often has an array of bytes only to set its size. A base class may have lent its tail to
 * the members that follow. So either is the answer only where nothing else is. */
static guint
rank_member (const Descent *self, const PsMember *member, guint64 start)
{
  const PsType *type = ps_type_layout_at (self->layout, member->type);

  if (type->kind == PS_TYPE_KIND_ARRAY && start == self->field.start &&
      ps_type_layout_at (self->layout, type->element)->size == 1 && type->size == self->type->size)
    return 1;
  if (member->name != NULL && g_str_has_prefix (member->name, "__align"))
    return 1;

  for (guint32 i = 0; member->name == NULL && type->kind == PS_TYPE_KIND_STRUCT && i < type->n; i++)
    {
      const PsMember *inner = &g_array_index (self->layout->members, PsMember, type->first + i);

      if (self->from - MIN (self->from, start) <
          inner->bit_offset / 8 + ps_type_layout_at (self->layout, inner->type)->size)
        return 2;
    }
  return member->name != NULL ? 2 : 1;
}

static void
name_choices (Descent *self, const PsMember *const *choices, guint n)
{
  for (guint i = 0; i < MIN (n, MAX_CHOICES); i++)
    {
      add_to_names (self, i == 0 ? ".{" : "|");
      add_to_names (self, choices[i]->name != NULL ? choices[i]->name : "…");
    }
  add_to_names (self, n > MAX_CHOICES ? "|…}" : "}");
}

static gboolean
enter_struct (Descent *self)
{
  PsDataField *field = &self->field;
  guint64 hole_start = field->start, hole_end = field->end, low = 0, high = 0, start, end;
  const PsMember *choices[MAX_CHOICES];
  guint n = 0, best = 0;

  for (guint32 i = 0; i < self->type->n; i++)
    {
      const PsMember *member = get_member (self, i);
      guint rank;

      if (!measure (self, member, &start, &end))
        continue;

      if (end <= self->from)
        hole_start = MAX (hole_start, end);
      else if (start >= self->to)
        hole_end = MIN (hole_end, start);
      else if ((rank = rank_member (self, member, start)) >= best)
        {
          n = rank > best ? 0 : n;
          best = rank;
          low = n > 0 ? MIN (low, start) : start;
          high = n > 0 ? MAX (high, end) : end;
          if (n++ < MAX_CHOICES)
            choices[n - 1] = member;
        }
    }

  if (n != 1)
    {
      if (n > 0)
        name_choices (self, choices, n);
      field->kind = n > 0 ? PS_FIELD_SEVERAL : PS_FIELD_PADDING;
      field->start = n > 0 ? low : hole_start;
      field->end = n > 0 ? high : hole_end;
      self->type = NULL;
      return FALSE;
    }

  /* A library's wrapper, such as std::atomic, has one member with a reserved name. */
  if (choices[0]->name != NULL &&
      (choices[0]->name[0] != '_' || low != field->start || high != field->end))
    {
      add_to_names (self, ".");
      add_to_names (self, choices[0]->name);
      self->wrapper = NULL;
    }
  else if (low != field->start || high != field->end)
    self->wrapper = NULL;
  else if (self->wrapper == NULL)
    self->wrapper = self->type;

  field->start = low;
  field->end = high;
  self->from = MAX (self->from, low);
  self->type = ps_type_layout_at (self->layout, choices[0]->type);
  return TRUE;
}

static void
descend (Descent *self)
{
  for (guint depth = 0; depth < MAX_DEPTH; depth++)
    if (!(self->type->kind == PS_TYPE_KIND_ARRAY ? enter_array (self)
                                                 : self->type->kind == PS_TYPE_KIND_STRUCT &&
                                                       self->type->n > 0 && enter_struct (self)))
      break;

  if (self->type != NULL)
    self->field.type = (self->wrapper != NULL ? self->wrapper : self->type)->name;
  if (self->field.kind == PS_FIELD_ONE && self->field.end - self->field.start > 2 * WORD_SIZE)
    self->field.kind = PS_FIELD_UNKNOWN;
}

PsDataField
ps_data_field_find (
    const PsDataMap *map, guint32 variable, guint64 offset, guint n_bytes, GStringChunk *strings)
{
  const PsVariable *it = ps_data_map_get_variable (map, variable);
  g_autoptr (GString) name = g_string_new (it->name), folded = g_string_new (it->name);
  Descent self = { .from = offset,
                   .to = offset + CLAMP (n_bytes, 1, it->size - offset),
                   .name = name,
                   .folded = folded,
                   .strings = strings,
                   .field = { PS_FIELD_UNKNOWN, .end = it->size, .folded_offset = offset,
                              .variable = variable, .n_bytes = n_bytes } };

  if (it->layout != PS_NONE)
    {
      self.layout = map->layouts->pdata[it->layout];
      self.type = ps_type_layout_at (self.layout, 0);
      self.field.kind = PS_FIELD_ONE;
      descend (&self);
    }

  if (self.field.kind == PS_FIELD_PADDING)
    g_string_assign (name, it->name);
  if (self.field.kind == PS_FIELD_PADDING ||
      (self.field.kind == PS_FIELD_UNKNOWN && offset > self.field.start))
    g_string_append_printf (name, "+0x%" G_GINT64_MODIFIER "x",
                            offset - (self.field.kind == PS_FIELD_UNKNOWN ? self.field.start : 0));
  if (n_bytes > it->size - offset)
    self.field.kind = PS_FIELD_SEVERAL;

  self.field.name = g_string_chunk_insert_const (strings, name->str);
  self.field.folded = g_string_chunk_insert_const (strings, folded->str);
  self.field.next = MAX (self.field.next, self.field.end);
  return self.field;
}
