#include "ps-subprograms.h"

#include <dwarf.h>
#include <string.h>

#include "ps-demangle.h"
#include "ps-id-map.h"

/* Damaged references can go round in circles. */
#define MAX_REFERENCES 16
#define MAX_SCOPES 64

/* How "{{closure}}" ends in a mangled name. */
#define RUST_CLOSURE "closure$u7d$"

struct _PsSubprograms
{
  const PsDwarfImage *image;
  const PsDwarf *dwarf;
  Dwarf_Die *skeleton;
  GPtrArray *memory;
  GStringChunk *strings;

  GHashTable *origins;     /* an entry's bytes to its PsSubprogram, or to NULL */
  GHashTable *line_tables; /* Dwarf_CU to PsLineTable, or to NULL */
  GHashTable *children;    /* an entry's bytes to Children */
};

/* DWARF has no links to parents, so they are found from the top. */
typedef struct
{
  GArray *dies; /* as many of the children as have been needed */
  gboolean complete;
} Children;

/* An entry together with those that it refers to as its origin or specification. */
typedef struct
{
  Dwarf_Die last; /* the declaration, which stands in the function's scope */
  Dwarf_Attribute next;
  gboolean has_next;
  const char *name, *linkage_name;
  Dwarf_Attribute file;
  Dwarf_Word line, column;
  gboolean has_file, has_line, is_external;
} Facts;

static void
free_line_table (gpointer table)
{
  if (table != NULL)
    ps_line_table_free (table);
}

static void
free_children (gpointer data)
{
  g_array_unref (((Children *) data)->dies);
  g_free (data);
}

PsSubprograms *
ps_subprograms_new (const PsDwarfImage *image,
                    const PsDwarf *dwarf,
                    Dwarf_Die *skeleton,
                    GPtrArray *memory,
                    GStringChunk *strings)
{
  PsSubprograms *self = g_new (PsSubprograms, 1);

  *self = (PsSubprograms){
    image,
    dwarf,
    skeleton,
    memory,
    strings,
    .origins = g_hash_table_new (NULL, NULL),
    .line_tables = g_hash_table_new_full (NULL, NULL, NULL, free_line_table),
    .children = g_hash_table_new_full (NULL, NULL, NULL, free_children),
  };
  return self;
}

void
ps_subprograms_free (PsSubprograms *self)
{
  g_hash_table_unref (self->origins);
  g_hash_table_unref (self->line_tables);
  g_hash_table_unref (self->children);
  g_free (self);
}

PsLineTable *
ps_subprograms_get_line_table (PsSubprograms *self, Dwarf_CU *unit)
{
  gpointer table = NULL;
  Dwarf_Die die;

  if (self->skeleton != NULL)
    unit = self->skeleton->cu;
  if (g_hash_table_lookup_extended (self->line_tables, unit, NULL, &table))
    return table;

  if (dwarf_cu_die (unit, &die, NULL, NULL, NULL, NULL, NULL, NULL) != NULL)
    table = ps_line_table_new (
        dwarf_cu_getdwarf (unit) == self->dwarf->supplement ? self->image->supplement : self->image,
        &die, self->strings);
  g_hash_table_insert (self->line_tables, unit, table);
  return table;
}

const char *
ps_subprograms_get_file (PsSubprograms *self, Dwarf_Attribute *attribute)
{
  PsLineTable *table;
  Dwarf_Word index;

  if (dwarf_formudata (attribute, &index) != 0)
    return NULL;

  table = ps_subprograms_get_line_table (self, attribute->cu);
  return table != NULL ? ps_line_table_get_file (table, index) : NULL;
}

static int
note_attribute (Dwarf_Attribute *attribute, void *data)
{
  Facts *facts = data;
  bool flag = false;

  switch (attribute->code)
    {
    case DW_AT_name:
      if (facts->name == NULL)
        facts->name = dwarf_formstring (attribute);
      break;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
      if (facts->linkage_name == NULL)
        facts->linkage_name = dwarf_formstring (attribute);
      break;
    case DW_AT_decl_file:
      if (!facts->has_file)
        facts->file = *attribute;
      facts->has_file = TRUE;
      break;
    case DW_AT_decl_line:
      if (!facts->has_line)
        facts->has_line = dwarf_formudata (attribute, &facts->line) == 0;
      break;
    case DW_AT_decl_column:
      if (facts->column == 0)
        dwarf_formudata (attribute, &facts->column);
      break;
    case DW_AT_external:
      facts->is_external |= dwarf_formflag (attribute, &flag) == 0 && flag;
      break;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
    case DW_AT_signature:
      facts->next = *attribute;
      facts->has_next = TRUE;
      break;
    default:
      break;
    }
  return DWARF_CB_OK;
}

static Facts
gather (PsSubprograms *self, const Dwarf_Die *die)
{
  Facts facts = { 0 };
  Dwarf_Die next = *die;

  for (guint i = 0; i < MAX_REFERENCES; i++)
    {
      facts.last = next;
      facts.has_next = FALSE;

      /* This also checks that the attributes end inside their unit. */
      if (dwarf_getattrs (&facts.last, note_attribute, &facts, 0) < 0)
        return (Facts){ .last = *die };
      if (!facts.has_next || !ps_dwarf_image_follow (self->image, &facts.next, &next))
        break;
    }
  return facts;
}

/* The child of @scope that is @die or holds it. */
static gboolean
find_child (PsSubprograms *self, Dwarf_Die *scope, const Dwarf_Die *die, Dwarf_Die *child)
{
  Children *children = g_hash_table_lookup (self->children, scope->addr);
  guint low = 0, high;

  if (children == NULL)
    {
      children = g_new (Children, 1);
      children->dies = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
      children->complete = dwarf_child (scope, child) != 0;
      if (!children->complete)
        g_array_append_vals (children->dies, child, 1);
      g_hash_table_insert (self->children, scope->addr, children);
    }

  while (!children->complete)
    {
      Dwarf_Die *last = &g_array_index (children->dies, Dwarf_Die, children->dies->len - 1);

      if (last->addr >= die->addr)
        break;
      children->complete = dwarf_siblingof (last, child) != 0 || child->addr <= last->addr;
      if (!children->complete)
        g_array_append_vals (children->dies, child, 1);
    }

  for (high = children->dies->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (children->dies, Dwarf_Die, middle).addr <= die->addr)
        low = middle + 1;
      else
        high = middle;
    }

  if (low > 0)
    *child = g_array_index (children->dies, Dwarf_Die, low - 1);
  return low > 0;
}

/* FALSE for an entry at the top of its unit. */
static gboolean
find_parent (PsSubprograms *self, Dwarf_Die *die, Dwarf_Die *parent)
{
  Dwarf_Die child;

  if (dwarf_diecu (die, parent, NULL, NULL) == NULL)
    return FALSE;

  for (guint depth = 0; depth < MAX_SCOPES && find_child (self, parent, die, &child); depth++)
    {
      if (child.addr == die->addr)
        return depth > 0;
      *parent = child;
    }
  return FALSE;
}

/* Sets @has_scopes if the names of functions leave out the scopes that they are in. */
static PsLanguage
get_language (Dwarf_Die *die, gboolean *has_scopes)
{
  Dwarf_Attribute attribute;
  const char *producer;
  Dwarf_Die unit;

  *has_scopes = FALSE;
  switch (dwarf_diecu (die, &unit, NULL, NULL) != NULL ? dwarf_srclang (&unit) : DW_LANG_C)
    {
    case DW_LANG_C:
    case DW_LANG_C89:
    case DW_LANG_C99:
    case DW_LANG_C11:
      return PS_LANGUAGE_OTHER;
    case DW_LANG_Mips_Assembler:
      return PS_LANGUAGE_UNKNOWN;
    case DW_LANG_Go:
      producer = dwarf_formstring (dwarf_attr (&unit, DW_AT_producer, &attribute));
      return producer != NULL && g_str_has_prefix (producer, "GNU") ? PS_LANGUAGE_GCCGO
                                                                    : PS_LANGUAGE_GO;
    case DW_LANG_Ada83:
    case DW_LANG_Ada95:
      return PS_LANGUAGE_ADA;
    case DW_LANG_ObjC:
      return PS_LANGUAGE_OBJC;
    case DW_LANG_Haskell:
      return PS_LANGUAGE_HASKELL;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
      *has_scopes = TRUE;
      return PS_LANGUAGE_FORTRAN;
    default:
      *has_scopes = TRUE;
      return PS_LANGUAGE_UNKNOWN;
    }
}

/* Where the lambda that @die is the type of begins, or zero for any other entry. */
static guint64
get_lambda_place (PsSubprograms *self, Dwarf_Die *die)
{
  Dwarf_Die member;
  Facts type;

  if ((dwarf_tag (die) != DW_TAG_structure_type && dwarf_tag (die) != DW_TAG_class_type) ||
      dwarf_hasattr (die, DW_AT_name))
    return 0;

  type = gather (self, die);
  for (int end = type.has_line ? dwarf_child (die, &member) : 1; end == 0;
       end = dwarf_siblingof (&member, &member))
    {
      const char *name = gather (self, &member).name;

      if (name != NULL && g_str_has_prefix (name, "operator()"))
        return ps_pair (type.line, type.column);
    }
  return 0;
}

/* Its number among the lambdas of its scope, in the order of the source. Unlike its line, that
 * outlasts most edits. Those of one macro have the same place. */
static guint
number_lambda (PsSubprograms *self, Dwarf_Die *type)
{
  guint64 place = get_lambda_place (self, type);
  Dwarf_Die scope, other;
  guint number = 1;

  find_parent (self, type, &scope);
  for (int end = dwarf_child (&scope, &other); end == 0; end = dwarf_siblingof (&other, &other))
    {
      guint64 other_place = get_lambda_place (self, &other);

      number += other_place != 0 &&
                (other_place < place || (other_place == place && other.addr < type->addr));
    }
  return number;
}

/* For a function with no mangled name: GCC gives none to those that are local to their unit. It
 * gives no place to a lambda's operator either, so @function takes that of its type. */
static const char *
qualify (PsSubprograms *self, Facts *function)
{
  g_autoptr (GString) name = g_string_new (function->name);
  Dwarf_Die die = function->last, parent;
  gboolean is_whole = FALSE;

  for (guint i = 0; i < MAX_SCOPES && !is_whole && find_parent (self, &die, &parent); i++)
    {
      int tag = dwarf_tag (&parent);
      g_autofree char *made = NULL;
      const char *scope;
      Facts facts;

      die = parent;
      if (tag == DW_TAG_lexical_block)
        continue;

      facts = gather (self, &parent);
      is_whole = tag == DW_TAG_subprogram && facts.linkage_name != NULL &&
                 ps_symbol_is_mangled (facts.linkage_name);
      if (is_whole)
        scope = made = ps_demangle (facts.linkage_name, NULL);
      else if (facts.name != NULL)
        scope = facts.name;
      else if (tag == DW_TAG_namespace)
        scope = "(anonymous namespace)";
      else if (g_str_has_prefix (name->str, "operator()"))
        scope = made = g_strdup_printf ("{lambda#%u}", number_lambda (self, &parent));
      else
        scope = "{unnamed type}";

      if (!function->has_file && facts.has_file && tag != DW_TAG_namespace)
        {
          function->file = facts.file;
          function->line = facts.line;
          function->column = facts.column;
          function->has_file = TRUE;
        }

      g_string_prepend (name, "::");
      g_string_prepend (name, scope);
      die = facts.last;
    }
  return g_string_chunk_insert (self->strings, name->str);
}

/* The symbol that gives the function's whole name, or NULL. */
static const char *
choose_symbol (const Facts *facts, PsLanguage language)
{
  if (language == PS_LANGUAGE_ADA || language == PS_LANGUAGE_GCCGO)
    return facts->linkage_name != NULL ? facts->linkage_name : facts->name;

  /* The name that C code has in assembly is an alias such as "__GI_memcpy". */
  if (language == PS_LANGUAGE_OTHER && facts->linkage_name != NULL &&
      !ps_symbol_is_mangled (facts->linkage_name))
    return NULL;
  return facts->linkage_name;
}

static PsSubprogram *
read_origin (PsSubprograms *self, Dwarf_Die *die)
{
  Facts facts = gather (self, die);
  PsSubprogram *origin;
  gboolean has_scopes;
  const char *symbol;

  if (facts.name == NULL && facts.linkage_name == NULL)
    return NULL;

  origin = g_new0 (PsSubprogram, 1);
  g_ptr_array_add (self->memory, origin);

  /* Handles share their bytes, so an entry has one address. Those of split units do not last. */
  origin->id = self->skeleton != NULL ? (guintptr) origin * 2 + 1 : (guintptr) die->addr * 2;
  origin->declaration = ps_pair (self->skeleton != NULL ? dwarf_dieoffset (self->skeleton) : 0,
                                 dwarf_dieoffset (&facts.last));
  origin->language = get_language (&facts.last, &has_scopes);
  origin->name = origin->own_name =
      g_string_chunk_insert (self->strings, facts.name != NULL ? facts.name : facts.linkage_name);

  symbol = choose_symbol (&facts, origin->language);
  if (symbol != NULL)
    origin->mangled = g_string_chunk_insert (self->strings, symbol);
  if (has_scopes && facts.name != NULL && (symbol == NULL || strstr (symbol, RUST_CLOSURE) != NULL))
    origin->name = qualify (self, &facts);

  origin->file = facts.has_file ? ps_subprograms_get_file (self, &facts.file) : NULL;
  origin->line = facts.line;
  origin->column = has_scopes && symbol == NULL ? facts.column : 0;
  origin->is_external = facts.is_external;
  return origin;
}

const char *
ps_subprograms_get_symbol (PsSubprograms *self, Dwarf_Die *die)
{
  Facts facts = gather (self, die);
  gboolean has_scopes;
  const char *symbol = choose_symbol (&facts, get_language (&facts.last, &has_scopes));

  symbol = symbol != NULL ? symbol : facts.name;
  return symbol != NULL ? g_string_chunk_insert (self->strings, symbol) : NULL;
}

const PsSubprogram *
ps_subprograms_get (PsSubprograms *self, Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die abstract = *die, next;
  gpointer origin;

  for (guint i = 0;
       i < MAX_REFERENCES &&
       ps_dwarf_image_follow (self->image,
                              dwarf_attr (&abstract, DW_AT_abstract_origin, &attribute), &next);
       i++)
    abstract = next;

  if (!g_hash_table_lookup_extended (self->origins, abstract.addr, NULL, &origin))
    g_hash_table_insert (self->origins, abstract.addr, origin = read_origin (self, &abstract));
  return origin;
}
