/* Two frames are of one function when they agree in signature and in scope. A function that the
 * whole program can see has no scope. For the others the scope is the place of their declaration,
 * so that one from a header is the same in every unit, or failing that their source file in the
 * symbol table. */

#include "ps-naming.h"

#include "ps-demangle.h"

typedef struct
{
  const char *name, *signature;
} Spelling;

typedef struct
{
  PsNames *names;
  GHashTable *spellings; /* symbol to Spelling */
  GHashTable *functions; /* key to id */
  GHashTable *files;     /* path to id */
  PsIdMap by_origin, by_start;
  GString *key;
} Naming;

static gboolean
look_up_id (GHashTable *table, const char *key, guint32 *id)
{
  gpointer value;

  if (!g_hash_table_lookup_extended (table, key, NULL, &value))
    return FALSE;
  *id = GPOINTER_TO_UINT (value);
  return TRUE;
}

static const char *
keep (Naming *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->names->strings, text) : NULL;
}

static guint32
intern_file (Naming *self, const char *path)
{
  guint32 id = PS_NONE;

  if (path == NULL || look_up_id (self->files, path, &id))
    return id;

  id = self->names->files->len;
  g_ptr_array_add (self->names->files, (gpointer) keep (self, path));
  g_hash_table_insert (self->files, self->names->files->pdata[id], GUINT_TO_POINTER (id));
  return id;
}

static Spelling
spell (Naming *self, const char *symbol)
{
  Spelling *spelling = g_hash_table_lookup (self->spellings, symbol);

  if (spelling == NULL)
    {
      g_autofree char *signature = NULL;
      g_autofree char *name = ps_demangle (symbol, &signature);

      spelling = g_new (Spelling, 1);
      *spelling = (Spelling){ keep (self, name), keep (self, signature) };
      g_hash_table_insert (self->spellings, (gpointer) symbol, spelling);
    }
  return *spelling;
}

/* Units reach one header by different ways, such as "io/../include" and "malloc/../include". */
static void
append_place (GString *key, const PsSubprogram *origin)
{
  g_autofree char *plain =
      strstr (origin->file, "..") != NULL ? g_canonicalize_filename (origin->file, "/") : NULL;
  const char *path = plain != NULL ? plain : origin->file;

  g_string_append_c (key, '\n');
  g_string_append (key, path + (path[0] == '/'));
  g_string_append_c (key, '\n');
  for (guint32 line = origin->line; line > 0; line /= 10)
    g_string_append_c (key, '0' + line % 10);
}

static gboolean
is_known_by_place (const PsSubprogram *origin)
{
  /* rustc's idea of what is external differs between units, and its closures share one name. */
  return origin != NULL && origin->file != NULL &&
         (!origin->is_external || (origin->mangled != NULL && ps_symbol_is_rust (origin->mangled)));
}

/* The function with the key in `self->key`, which is made from the rest if it is new. */
static guint32
intern_function (Naming *self, Spelling spelling, const PsSubprogram *origin)
{
  PsNamedFunction *function;
  guint32 id;

  if (!look_up_id (self->functions, self->key->str, &id))
    {
      PsNamedFunction fresh = { spelling.name, spelling.signature, PS_NONE, 0 };

      id = self->names->functions->len;
      g_array_append_val (self->names->functions, fresh);
      g_hash_table_insert (self->functions, g_strdup (self->key->str), GUINT_TO_POINTER (id));
    }

  function = &g_array_index (self->names->functions, PsNamedFunction, id);
  if (function->file == PS_NONE && origin != NULL && origin->file != NULL)
    {
      function->file = intern_file (self, origin->file);
      function->line = origin->line;
    }
  return id;
}

static void
start_key (Naming *self, Spelling spelling)
{
  g_string_assign (self->key, spelling.signature != NULL ? spelling.signature : spelling.name);
}

static guint32
name_origin (Naming *self, const PsSubprogram *origin)
{
  guint32 id = ps_id_map_get (&self->by_origin, origin->id);
  Spelling spelling;

  if (id != PS_NONE)
    return id;

  spelling = origin->mangled != NULL ? spell (self, origin->mangled)
                                     : (Spelling){ keep (self, origin->name) };
  start_key (self, spelling);
  if (is_known_by_place (origin))
    append_place (self->key, origin);
  return ps_id_map_intern (&self->by_origin, origin->id, intern_function (self, spelling, origin));
}

/* Linkers fold functions that have the same code, and then the symbol and DWARF may each speak of
 * a different one. */
static gboolean
describes (Naming *self, const PsSubprogram *origin, const char *symbol, Spelling spelling)
{
  g_autofree char *stem = NULL;

  if (origin->mangled != NULL)
    return g_str_equal (spell (self, origin->mangled).name, spelling.name);
  if (!ps_symbol_is_mangled (symbol))
    return TRUE;

  stem = g_strndup (origin->own_name, strcspn (origin->own_name, "<"));
  return strstr (spelling.name, stem) != NULL;
}

static guint32
name_symbol (Naming *self, const PsPiece *piece, const PsSubprogram *origin)
{
  Spelling spelling = spell (self, piece->name);
  guint32 id;

  if (origin != NULL && !describes (self, origin, piece->name, spelling))
    origin = NULL;

  start_key (self, spelling);
  if (is_known_by_place (origin))
    append_place (self->key, origin);
  else if (ps_symbol_is_rust (piece->name))
    g_string_append_len (self->key, piece->name, ps_symbol_stem_length (piece->name));
  else if (piece->scope != 0 && (origin == NULL || !origin->is_external))
    g_string_append_printf (self->key, "\n%u", piece->scope);
  id = intern_function (self, spelling, origin);

  /* Inlined copies take this function. GCC gives them no mangled name if it is local to its unit,
   * so those from other units come with the plain name and the place. */
  if (origin != NULL &&
      (ps_symbol_is_mangled (piece->name) || g_str_equal (origin->name, spelling.name)))
    {
      ps_id_map_intern (&self->by_origin, origin->id, id);
      if (origin->mangled == NULL)
        {
          g_string_assign (self->key, origin->name);
          if (is_known_by_place (origin))
            append_place (self->key, origin);
          if (!g_hash_table_contains (self->functions, self->key->str))
            g_hash_table_insert (self->functions, g_strdup (self->key->str), GUINT_TO_POINTER (id));
        }
    }
  return id;
}

static guint32
name_stub (Naming *self, const PsPiece *piece)
{
  Spelling target = spell (self, piece->name);
  g_autofree char *name = g_strconcat (target.name, "@plt", NULL);
  g_autofree char *signature =
      target.signature != NULL ? g_strconcat (target.signature, "@plt", NULL) : NULL;
  Spelling spelling = { keep (self, name), keep (self, signature) };

  start_key (self, spelling);
  return intern_function (self, spelling, NULL);
}

static guint32
name_physical (Naming *self, const PsPiece *piece, const PsSubprogram *origin)
{
  guint32 id;

  if (origin != NULL && (piece->kind == PS_PIECE_NONE || piece->kind == PS_PIECE_NAMELESS))
    return name_origin (self, origin);
  if (piece->kind == PS_PIECE_NONE)
    return PS_NONE;

  id = ps_id_map_get (&self->by_start, piece->start ^ ps_hash64 (piece->size));
  if (id != PS_NONE)
    return id;

  if (piece->kind == PS_PIECE_SYMBOL)
    id = name_symbol (self, piece, origin);
  else if (piece->kind == PS_PIECE_STUB)
    id = name_stub (self, piece);
  else
    {
      g_string_printf (self->key, "+0x%" G_GINT64_MODIFIER "x", piece->start);
      id = intern_function (self, (Spelling){ keep (self, self->key->str) }, NULL);
    }
  return ps_id_map_intern (&self->by_start, piece->start ^ ps_hash64 (piece->size), id);
}

PsNames *
ps_naming_build (const PsAddresses *addresses, const PsPiece *pieces, const PsInlines *inlines)
{
  static const PsSourceFrame bare = { 0 };
  g_autofree guint32 *physical = g_new (guint32, addresses->n);
  g_autofree PsSourceStack *stacks = g_new (PsSourceStack, addresses->n);
  Naming self = {
    .names = ps_names_new (),
    .spellings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free),
    .functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .files = g_hash_table_new (g_str_hash, g_str_equal),
    .key = g_string_new (NULL),
  };

  /* Bodies first, so that inlined copies can take their names. */
  for (guint i = 0; i < addresses->n; i++)
    {
      stacks[i] = inlines != NULL && inlines->stacks[i].n_frames > 0 ? inlines->stacks[i]
                                                                     : (PsSourceStack){ &bare, 1 };
      physical[i] =
          name_physical (&self, &pieces[i], stacks[i].frames[stacks[i].n_frames - 1].origin);
    }

  for (guint i = 0; i < addresses->n; i++)
    {
      PsNamedAddress entry = { self.names->frames->len, stacks[i].n_frames, addresses->values[i],
                               pieces[i].start, pieces[i].size };

      g_array_append_val (self.names->addresses, entry);
      for (guint k = 0; k < entry.n_frames; k++)
        {
          const PsSourceFrame *source = &stacks[i].frames[k];
          PsNamedFrame frame = { .function = physical[i], .line = source->line };

          if (k + 1 < entry.n_frames)
            frame.function = name_origin (&self, source->origin);
          frame.file = intern_file (&self, source->file);
          g_array_append_val (self.names->frames, frame);
        }
    }

  g_hash_table_unref (self.spellings);
  g_hash_table_unref (self.functions);
  g_hash_table_unref (self.files);
  ps_id_map_clear (&self.by_origin);
  ps_id_map_clear (&self.by_start);
  g_string_free (self.key, TRUE);
  return self.names;
}
