#include "ps-rust-names.h"

#include <string.h>

#include "ps-symbol-name.h"

#define CLOSURE "{{closure}}"

/* The first part of a path, from @at on, that stands for a closure or a coroutine. */
static const char *
find_closure (const char *at)
{
  static const char *const kinds[] = { "{closure#", "{async_", "{coroutine", "{gen" };

  for (; at != NULL; at = ps_symbol_name_skip_scope (at))
    for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
      if (g_str_has_prefix (at, kinds[i]))
        return at;
  return NULL;
}

char *
ps_rust_number_closures (const char *name, const char *path)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *closure = find_closure (path), *copied = name;

  for (const char *at = name; at != NULL; at = ps_symbol_name_skip_scope (at))
    if (g_str_has_prefix (at, CLOSURE))
      {
        if (closure == NULL)
          return NULL;
        g_string_append_len (text, copied, at - copied);
        g_string_append_len (text, closure, strcspn (closure, "<:"));
        copied = at + strlen (CLOSURE);
        closure = find_closure (ps_symbol_name_skip_scope (closure));
      }
  return copied > name && closure == NULL ? g_strconcat (text->str, copied, NULL) : NULL;
}

char *
ps_rust_add_arguments (const char *name, const char *own_name)
{
  const char *arguments = strchr (own_name, '<');

  if (arguments == NULL || (g_str_has_suffix (name, ">") && strstr (name, CLOSURE) == NULL))
    return NULL;
  return g_strconcat (name, "::", arguments, NULL);
}
