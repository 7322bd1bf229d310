#include "ps-list-names.h"

#include "ps-demangle.h"
#include "ps-symbol-name.h"

void
ps_list_names_init (PsListNames *self)
{
  self->names = ps_names_new ();
  self->functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->files = g_hash_table_new (g_str_hash, g_str_equal);
}

PsNames *
ps_list_names_finish (PsListNames *self)
{
  g_clear_pointer (&self->functions, g_hash_table_unref);
  g_clear_pointer (&self->files, g_hash_table_unref);
  return g_steal_pointer (&self->names);
}

/* A runtime's names are free text, in which "@" and ".cold" are no endings to drop. */
static char *
demangle (const char *symbol, char **signature)
{
  char *name = ps_symbol_is_mangled (symbol) ? ps_demangle (symbol, signature) : NULL;

  return name != NULL ? name : g_strdup (symbol);
}

guint32
ps_list_names_add_function (PsListNames *self, const char *symbol)
{
  PsNamedFunction function = { .file = PS_NONE };
  g_autofree char *signature = NULL;
  g_autofree char *name = demangle (symbol, &signature);

  function.name = g_string_chunk_insert (self->names->strings, name);
  if (signature != NULL)
    function.signature = g_string_chunk_insert (self->names->strings, signature);
  g_array_append_val (self->names->functions, function);
  return self->names->functions->len - 1;
}

guint32
ps_list_names_intern_function (PsListNames *self, const char *symbol)
{
  guint32 index = GPOINTER_TO_UINT (g_hash_table_lookup (self->functions, symbol)) - 1;

  if (index == PS_NONE)
    {
      index = ps_list_names_add_function (self, symbol);
      g_hash_table_insert (self->functions, g_strdup (symbol), GUINT_TO_POINTER (index + 1));
    }
  return index;
}

static char *
join_lines (const char *const *texts, guint n)
{
  GString *lines = g_string_new (NULL);

  for (guint i = 0; i < n; i++)
    g_string_append_printf (lines, "%s%s", i > 0 ? "\n" : "", texts[i]);
  return g_string_free (lines, FALSE);
}

guint32
ps_list_names_intern_candidates (PsListNames *self, const char *const *symbols, guint n)
{
  g_autofree char *key = join_lines (symbols, n);
  guint32 index = GPOINTER_TO_UINT (g_hash_table_lookup (self->functions, key)) - 1;
  g_autofree char *name = NULL;
  g_autofree char *aliases = NULL;
  g_auto (GStrv) shown = NULL;
  PsNamedFunction function = { .file = PS_NONE, .ambiguous = TRUE };

  if (index != PS_NONE)
    return index;

  shown = g_new0 (char *, n + 1);
  for (guint i = 0; i < n; i++)
    {
      g_autofree char *signature = NULL;

      shown[i] = demangle (symbols[i], &signature);
    }
  name = ps_symbol_name_join_candidates ((const char *const *) shown, n);
  aliases = g_strjoinv ("\n", shown);

  function.name = g_string_chunk_insert (self->names->strings, name);
  function.aliases = g_string_chunk_insert (self->names->strings, aliases);
  g_array_append_val (self->names->functions, function);
  g_hash_table_insert (self->functions, g_steal_pointer (&key),
                       GUINT_TO_POINTER (self->names->functions->len));
  return self->names->functions->len - 1;
}

guint32
ps_list_names_intern_file (PsListNames *self, const char *path)
{
  guint32 index = GPOINTER_TO_UINT (g_hash_table_lookup (self->files, path)) - 1;

  if (index == PS_NONE)
    {
      char *copy = g_string_chunk_insert (self->names->strings, path);

      index = self->names->files->len;
      g_ptr_array_add (self->names->files, copy);
      g_hash_table_insert (self->files, copy, GUINT_TO_POINTER (index + 1));
    }
  return index;
}

void
ps_list_names_add_address (PsListNames *self,
                           guint64 address,
                           guint64 symbol_start,
                           guint64 symbol_size,
                           PsNamedFrame frame)
{
  PsNamedAddress entry = { self->names->frames->len, 1, address, symbol_start, symbol_size };

  g_array_append_val (self->names->addresses, entry);
  g_array_append_val (self->names->frames, frame);
}
