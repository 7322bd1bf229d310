/* A format has a line for each field, such as
 *
 *   field:char comm[16];  offset:8;  size:16;  signed:0;
 *   field:__data_loc char[] path;  offset:24;  size:4;  signed:0;
 *
 * libtraceevent reads these too, but only together with the print format after them, on which it
 * may fail or crash. Fields should outlast that. */

#include "ps-trace-format.h"

#include <string.h>

static gboolean
find_number (const char *line, const char *key, guint64 *value)
{
  const char *start = strstr (line, key);

  if (start == NULL || !g_ascii_isdigit (start[strlen (key)]))
    return FALSE;

  *value = g_ascii_strtoull (start + strlen (key), NULL, 10);
  return *value <= G_MAXUINT32;
}

static gboolean
take_prefix (char **text, const char *prefix)
{
  if (!g_str_has_prefix (*text, prefix))
    return FALSE;

  *text += strlen (prefix);
  return TRUE;
}

/* For arrays whose length the format does not give. Unknown types are taken for bytes. */
static guint
guess_size (const char *type, guint long_size)
{
  if (strchr (type, '*') != NULL)
    return long_size;
  if (g_str_has_suffix (type, "64") || strstr (type, "long long") != NULL)
    return 8;
  if (g_str_has_suffix (type, "32") || g_str_has_suffix (type, "int"))
    return 4;
  if (g_str_has_suffix (type, "16") || g_str_has_suffix (type, "short"))
    return 2;
  return g_str_has_suffix (type, "long") ? long_size : 1;
}

static PsTypeKind
choose_kind (const char *type, guint64 size)
{
  if (size != 1 && size != 2 && size != 4 && size != 8)
    return PS_TYPE_KIND_OPAQUE;
  if (strchr (type, '*') != NULL)
    return PS_TYPE_KIND_POINTER;
  if (size == 1 && (strcmp (type, "char") == 0 || strcmp (type, "const char") == 0))
    return PS_TYPE_KIND_CHARACTER;
  return strcmp (type, "bool") == 0 ? PS_TYPE_KIND_BOOLEAN : PS_TYPE_KIND_INTEGER;
}

static void
add_field (PsTypeLayout *layout, char *line, guint long_size)
{
  guint64 offset, size, count = 0, is_signed = 0;
  char *declaration = strchr (line, ':');
  char *end = declaration != NULL ? strchr (declaration, ';') : NULL;
  PsMember member = { 0 };
  PsType type = { 0 };
  gboolean is_array;
  char *bracket, *name;

  if (end == NULL || !find_number (end, "offset:", &offset) || !find_number (end, "size:", &size))
    return;

  find_number (end, "signed:", &is_signed);
  *end = '\0';
  declaration = g_strstrip (declaration + 1);

  if (take_prefix (&declaration, "__data_loc "))
    member.place = PS_MEMBER_DATA_LOC;
  else if (take_prefix (&declaration, "__rel_loc "))
    member.place = PS_MEMBER_REL_LOC;

  /* The brackets come before the name or after it, and may hold an expression. */
  bracket = strchr (declaration, '[');
  is_array = bracket != NULL || member.place != PS_MEMBER_IN_PLACE;
  if (bracket != NULL)
    {
      char *after = strrchr (bracket, ']');

      count = g_ascii_strtoull (bracket + 1, &end, 10);
      if (after == NULL)
        return;
      if (end != after)
        count = 0;
      memset (bracket, ' ', after + 1 - bracket);
      g_strchomp (declaration);
    }

  for (name = declaration + strlen (declaration);
       name > declaration && name[-1] != ' ' && name[-1] != '*';)
    name--;
  if (*name == '\0')
    return;

  member.name = ps_type_layout_add_name (layout, name);
  member.bit_offset = offset * 8;
  *name = '\0';
  g_strchomp (declaration);

  if (member.place != PS_MEMBER_IN_PLACE)
    size = 0;

  type.name = ps_type_layout_add_name (layout, declaration);
  type.is_signed = is_signed != 0;
  type.size = !is_array                                    ? size
              : size > 0 && count > 0 && size % count == 0 ? size / count
                                                           : guess_size (declaration, long_size);
  type.kind = choose_kind (declaration, type.size);
  member.type = ps_type_layout_add_type (layout, type);

  if (is_array)
    {
      g_autofree char *array_name =
          size > 0 ? g_strdup_printf ("%s[%" G_GUINT64_FORMAT "]", type.name, size / type.size)
                   : g_strconcat (type.name, "[]", NULL);

      member.type =
          ps_type_layout_add_type (layout, (PsType){
                                               .kind = PS_TYPE_KIND_ARRAY,
                                               .name = ps_type_layout_add_name (layout, array_name),
                                               .size = size,
                                               .element = member.type,
                                           });
    }

  g_array_append_val (layout->members, member);
}

PsTypeLayout *
ps_trace_format_parse (const char *format, gsize size, guint long_size)
{
  g_autoptr (PsTypeLayout) layout = ps_type_layout_new ();
  g_autofree char *text = g_strndup (format, size);
  char *rest = text;

  ps_type_layout_add_type (layout, (PsType){ .kind = PS_TYPE_KIND_STRUCT, .name = "" });

  for (char *line; (line = strsep (&rest, "\n")) != NULL;)
    if (g_str_has_prefix (g_strchug (line), "field"))
      add_field (layout, line, long_size);

  ps_type_layout_at (layout, 0)->n = layout->members->len;
  return layout->members->len > 0 ? g_steal_pointer (&layout) : NULL;
}
