/* Two frames are of one function when they agree in signature and in scope. A function that the
 * whole program can see has no scope. For the others the scope is the place of their declaration,
 * so that one from a header is the same in every unit, or failing that their source file in the
 * symbol table. */

#include "ps-naming-private.h"

#include <string.h>

#include "ps-demangle.h"
#include "ps-rust-names.h"

static gboolean
look_up_id (GHashTable *table, const char *key, guint32 *id)
{
  gpointer value;

  if (!g_hash_table_lookup_extended (table, key, NULL, &value))
    return FALSE;
  *id = GPOINTER_TO_UINT (value);
  return TRUE;
}

const char *
ps_naming_keep (PsNaming *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->names->strings, text) : NULL;
}

guint32
ps_naming_intern_file (PsNaming *self, const char *path)
{
  guint32 id = PS_NONE;

  if (path == NULL || look_up_id (self->files, path, &id))
    return id;

  id = self->names->files->len;
  g_ptr_array_add (self->names->files, (gpointer) ps_naming_keep (self, path));
  g_hash_table_insert (self->files, self->names->files->pdata[id], GUINT_TO_POINTER (id));
  return id;
}

PsSpelling
ps_naming_spell (PsNaming *self, const char *symbol, PsLanguage language)
{
  PsSpelling *spelling = g_hash_table_lookup (self->spellings, symbol);

  if (spelling == NULL)
    {
      g_autofree char *signature = NULL;
      g_autofree char *name = ps_demangle_as (symbol, language, &signature);

      spelling = g_new (PsSpelling, 1);
      *spelling = (PsSpelling){
        ps_naming_keep (self, name),
        ps_naming_keep (self, signature),
        language == PS_LANGUAGE_GO ? ps_naming_keep (self, symbol)
                                   : g_string_chunk_insert_len (self->names->strings, symbol,
                                                                ps_symbol_stem_length (symbol)),
      };
      g_hash_table_insert (self->spellings, (gpointer) symbol, spelling);
    }
  return *spelling;
}

static PsSpelling
complete_rust (PsNaming *self, PsSpelling spelling, const PsSubprogram *origin)
{
  g_autofree char *name = NULL;
  g_autofree char *signature = NULL;

  if (spelling.symbol[1] != 'Z' || !ps_symbol_is_rust (spelling.symbol))
    return spelling;

  name = ps_rust_number_closures (spelling.name, origin->name);
  if (name != NULL)
    spelling.name = ps_naming_keep (self, name);
  signature = ps_rust_add_arguments (spelling.name, origin->own_name);
  spelling.signature = ps_naming_keep (self, signature);
  return spelling;
}

PsNamedFunction
ps_naming_show (const PsNaming *self, PsSpelling spelling)
{
  if ((self->flags & PS_NAMING_MANGLED) && spelling.symbol != NULL)
    return (PsNamedFunction){ spelling.symbol, NULL, PS_NONE };
  return (PsNamedFunction){ spelling.name, spelling.signature, PS_NONE };
}

static void
start_key (PsNaming *self, PsSpelling spelling)
{
  g_string_assign (self->key, spelling.signature != NULL ? spelling.signature : spelling.name);
}

static void
append_number (GString *key, guint64 number)
{
  g_string_append_c (key, '\n');
  for (; number > 0; number /= 16)
    g_string_append_c (key, 'a' + number % 16);
}

static gboolean
is_known_by_place (const PsSubprogram *origin)
{
  /* rustc's idea of what is external differs between units. */
  return origin != NULL && origin->file != NULL &&
         (!origin->is_external || (origin->mangled != NULL && ps_symbol_is_rust (origin->mangled)));
}

/* Instances of a template have its place, and their names may agree even so: GCC calls every lambda
 * of a function "<lambda(int)>", and each unit has an anonymous namespace of its own. */
static gboolean
has_local_argument (const char *name)
{
  const char *arguments = strchr (name, '<');

  return arguments != NULL && (strstr (arguments, "<lambda(") != NULL ||
                               strstr (arguments, "(anonymous namespace)") != NULL ||
                               strstr (arguments, "{anonymous}") != NULL);
}

/* Units reach one header by different ways, such as "io/../include" and "malloc/../include". */
static void
append_place (GString *key, const PsSubprogram *origin)
{
  g_autofree char *plain =
      strstr (origin->file, "..") != NULL ? g_canonicalize_filename (origin->file, "/") : NULL;
  const char *path = plain != NULL ? plain : origin->file;

  if (has_local_argument (key->str))
    append_number (key, origin->declaration);
  g_string_append_c (key, '\n');
  g_string_append (key, path + (path[0] == '/'));
  append_number (key, ps_pair (origin->column, origin->line));
}

guint32
ps_naming_intern (PsNaming *self, PsSpelling spelling, const PsSubprogram *origin)
{
  PsNamedFunction *function;
  guint32 id;

  if (!look_up_id (self->functions, self->key->str, &id))
    {
      PsNamedFunction fresh = ps_naming_show (self, spelling);

      id = self->names->functions->len;
      g_array_append_val (self->names->functions, fresh);
      g_array_set_size (self->namesakes, id + 1);
      g_hash_table_insert (self->functions, g_strdup (self->key->str), GUINT_TO_POINTER (id));
    }

  function = &g_array_index (self->names->functions, PsNamedFunction, id);
  if (function->file == PS_NONE && origin != NULL && origin->file != NULL)
    {
      function->file = ps_naming_intern_file (self, origin->file);
      function->line = origin->line;
    }
  return id;
}

static PsSpelling
spell_origin (PsNaming *self, const PsSubprogram *origin)
{
  if (origin->mangled == NULL)
    return (PsSpelling){ ps_naming_keep (self, origin->name) };
  return complete_rust (self, ps_naming_spell (self, origin->mangled, origin->language), origin);
}

static void
make_origin_key (PsNaming *self, PsSpelling spelling, const PsSubprogram *origin)
{
  start_key (self, spelling);
  if (is_known_by_place (origin))
    append_place (self->key, origin);
}

static guint32
name_origin (PsNaming *self, const PsSubprogram *origin)
{
  guint32 id = ps_id_map_get (&self->by_origin, origin->id);
  PsSpelling spelling;

  if (id != PS_NONE)
    return id;

  spelling = spell_origin (self, origin);
  make_origin_key (self, spelling, origin);

  /* A body of the very name goes before one such as Go's wrapper NAME.abi0. */
  if (g_hash_table_contains (self->functions, self->key->str) ||
      !look_up_id (self->bodies, self->key->str, &id))
    id = ps_naming_intern (self, spelling, origin);
  return ps_id_map_intern (&self->by_origin, origin->id, id);
}

gboolean
ps_naming_describes (PsNaming *self, const PsSubprogram *origin, PsSpelling spelling)
{
  g_autofree char *stem = NULL;

  /* A symbol in C's form can be any name for it: an alias, or one for export. */
  if (!ps_symbol_is_mangled (spelling.symbol))
    return TRUE;

  if (origin->mangled != NULL)
    {
      PsSpelling own = ps_naming_spell (self, origin->mangled, origin->language);

      return g_str_equal (own.name, spelling.name) &&
             g_strcmp0 (own.signature, spelling.signature) == 0;
    }
  if (origin->own_name[0] == '{')
    return TRUE;

  stem = g_strndup (origin->own_name, strcspn (origin->own_name, "<"));
  return strstr (spelling.name, stem) != NULL;
}

static gboolean
is_from_header (const PsPiece *piece, const PsSubprogram *origin)
{
  const char *slash = piece->unit != NULL ? strrchr (piece->unit, '/') : NULL;

  return origin != NULL && origin->file != NULL &&
         (piece->unit == NULL ||
          !g_str_has_suffix (origin->file, slash != NULL ? slash : piece->unit));
}

/* Gives the inlined copies of @origin the function of its body. DWARF may have another name for it
 * than the symbol, and other units have entries of their own. */
static void
adopt_copies (PsNaming *self, const PsSubprogram *origin, guint32 id)
{
  make_origin_key (self, spell_origin (self, origin), origin);
  if (!g_hash_table_contains (self->bodies, self->key->str))
    g_hash_table_insert (self->bodies, g_strdup (self->key->str), GUINT_TO_POINTER (id));
}

guint32
ps_naming_name_symbol (PsNaming *self, const PsPiece *piece, const PsSubprogram *origin)
{
  PsLanguage language = origin != NULL && origin->language != PS_LANGUAGE_UNKNOWN ? origin->language
                                                                                  : piece->language;
  PsSpelling spelling = ps_naming_spell (self, piece->name, language);
  gboolean is_rust = ps_symbol_is_rust (piece->name);
  PsNamesake *namesake;
  guint32 id;

  if (origin != NULL && !ps_naming_describes (self, origin, spelling))
    origin = NULL;
  if (origin != NULL && is_rust)
    spelling = complete_rust (self, spelling, origin);

  start_key (self, spelling);
  if (is_known_by_place (origin))
    append_place (self->key, origin);
  else if (is_rust)
    g_string_append (self->key, spelling.symbol);
  else if (piece->scope != 0 && (origin == NULL || origin->is_generic || !origin->is_external))
    append_number (self->key, piece->scope);
  id = ps_naming_intern (self, spelling, origin);

  namesake = &g_array_index (self->namesakes, PsNamesake, id);
  namesake->unit = is_rust ? NULL : piece->unit;
  namesake->is_certain |= piece->has_namesake && !is_rust && !is_from_header (piece, origin);

  if (origin != NULL && !origin->is_generic)
    adopt_copies (self, origin, id);
  return id;
}

static guint32
name_stub (PsNaming *self, const PsPiece *piece)
{
  const char *suffix = piece->kind == PS_PIECE_STUB ? "@plt" : "@veneer";
  PsNamedFunction target =
      ps_naming_show (self, ps_naming_spell (self, piece->name != NULL ? piece->name : "[unknown]",
                                             piece->language));
  g_autofree char *name = g_strconcat (target.name, suffix, NULL);
  g_autofree char *signature =
      target.signature != NULL ? g_strconcat (target.signature, suffix, NULL) : NULL;
  PsSpelling spelling = { ps_naming_keep (self, name), ps_naming_keep (self, signature) };

  start_key (self, spelling);
  return ps_naming_intern (self, spelling, NULL);
}

static guint32
name_physical (PsNaming *self, const PsPiece *piece, const PsSubprogram *origin)
{
  guint32 id;

  if (origin != NULL && (piece->kind == PS_PIECE_NONE || piece->kind == PS_PIECE_NAMELESS))
    return name_origin (self, origin);
  if (piece->kind == PS_PIECE_NONE)
    return PS_NONE;

  id = ps_id_map_get (&self->by_start, piece->start ^ ps_hash64 (piece->size));
  if (id != PS_NONE)
    return id;

  if (piece->kind == PS_PIECE_SYMBOL && piece->aliases != NULL)
    id = ps_naming_name_aliases (self, piece, origin);
  else if (piece->kind == PS_PIECE_SYMBOL)
    id = ps_naming_name_symbol (self, piece, origin);
  else if (piece->kind != PS_PIECE_NAMELESS)
    id = name_stub (self, piece);
  else
    {
      g_string_printf (self->key, "+0x%" G_GINT64_MODIFIER "x", piece->start);
      id = ps_naming_intern (self, (PsSpelling){ ps_naming_keep (self, self->key->str) }, NULL);
    }
  return ps_id_map_intern (&self->by_start, piece->start ^ ps_hash64 (piece->size), id);
}

static void
add_address (
    PsNaming *self, guint64 address, const PsPiece *piece, PsSourceStack stack, guint32 physical)
{
  PsNamedAddress entry = { self->names->frames->len, stack.n_frames, address, piece->start,
                           piece->size };

  /* The calls in folded code are those of just one of its functions. */
  if (physical != PS_NONE &&
      !g_array_index (self->names->functions, PsNamedFunction, physical).ambiguous)
    entry.callee = ps_naming_keep (self, stack.callee);
  g_array_append_val (self->names->addresses, entry);

  for (guint k = 0; k < entry.n_frames; k++)
    {
      const PsSourceFrame *source = &stack.frames[k];
      PsNamedFrame frame = { .function = physical, .line = source->line };

      if (k + 1 < entry.n_frames)
        frame.function = name_origin (self, source->origin);
      frame.file = ps_naming_intern_file (self, source->file);
      g_array_append_val (self->names->frames, frame);
    }
}

PsNames *
ps_naming_build (const PsInlinesQuery *query,
                 const PsPiece *pieces,
                 const PsInlines *inlines,
                 PsNamingFlags flags)
{
  static const PsSourceFrame bare = { 0 };
  const PsAddresses *addresses = query->addresses;
  g_autofree guint32 *physical = g_new (guint32, addresses->n);
  g_autofree PsSourceStack *stacks = g_new (PsSourceStack, addresses->n);
  PsNaming self = {
    .names = ps_names_new (),
    .query = query,
    .flags = flags,
    .spellings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free),
    .functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .bodies = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .files = g_hash_table_new (g_str_hash, g_str_equal),
    .namesakes = g_array_new (FALSE, TRUE, sizeof (PsNamesake)),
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
    add_address (&self, addresses->values[i], &pieces[i], stacks[i], physical[i]);
  ps_naming_mark_namesakes (&self);

  g_hash_table_unref (self.spellings);
  g_hash_table_unref (self.functions);
  g_hash_table_unref (self.bodies);
  g_hash_table_unref (self.files);
  g_array_unref (self.namesakes);
  ps_id_map_clear (&self.by_origin);
  ps_id_map_clear (&self.by_start);
  g_string_free (self.key, TRUE);
  return self.names;
}
