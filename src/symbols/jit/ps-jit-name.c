#include "ps-jit-name.h"

#include <string.h>

/* V8 writes "TAG:" and a sign for the tier. The tag too depends on how the code came about. */
static char *
drop_v8_tier (const char *name)
{
  static const char *const tags[] = {
    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:",
  };
  static const char *const wasm_tiers[] = { "-liftoff", "-turbofan" };
  const char *rest = NULL;
  int length;

  for (guint i = 0; i < G_N_ELEMENTS (tags) && rest == NULL; i++)
    if (g_str_has_prefix (name, tags[i]))
      rest = name + strlen (tags[i]);

  /* Two colons make it a C++ scope. */
  if (rest == NULL || *rest == ':')
    return NULL;

  if (*rest != '\0' && strchr ("~^+*", *rest) != NULL)
    rest += rest[1] == '\'' ? 2 : 1;

  length = strlen (rest);
  for (guint i = 0; i < G_N_ELEMENTS (wasm_tiers); i++)
    if (g_str_has_suffix (rest, wasm_tiers[i]))
      length -= strlen (wasm_tiers[i]);
  return g_strdup_printf ("JS:%.*s", length, rest);
}

/* .NET puts the tier after the parameters: "Class::Method(int32)[OptimizedTier1]". */
static char *
drop_dotnet_tier (const char *name)
{
  const char *tier = strrchr (name, '[');
  const char *end;

  if (tier == NULL || tier == name || tier[-1] != ')' || strstr (name, "::") == NULL)
    return NULL;

  for (end = tier + 1; g_ascii_isalnum (*end);)
    end++;
  return g_ascii_isupper (tier[1]) && g_str_equal (end, "]") ? g_strndup (name, tier - name) : NULL;
}

char *
ps_jit_name_drop_tier (const char *name)
{
  char *plain = drop_v8_tier (name);

  return plain != NULL ? plain : drop_dotnet_tier (name);
}

/* Python writes "py::NAME:FILE" with no line, once for each function, when that first runs. */
char *
ps_jit_name_number (const char *name, GHashTable *counts)
{
  const char *end;
  guint count;

  if (!g_str_has_prefix (name, "py::") || g_str_has_prefix (name, "py::<module>:"))
    return NULL;

  end = strchr (name + strlen ("py::"), ':');
  if (end == NULL || end[-1] != '>')
    return NULL;

  count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1;
  g_hash_table_insert (counts, g_strdup (name), GUINT_TO_POINTER (count));
  return count > 1 ? g_strdup_printf ("%.*s#%u%s", (int) (end - name), name, count, end) : NULL;
}
