/* A function that was folded into another keeps its entry, though not always its address. A mere
 * alias has none. Linkers also keep its rows of the line table, beside the other function's. */

#include "ps-definitions.h"

#include <dwarf.h>

typedef struct
{
  PsDefinition *definition;
  PsLineTable *table;
  GArray *rows; /* of the sequence that is being read */
  guint32 first_line;
} Search;

/* The function's own sequence is the one that comes closest after its declaration. */
static void
end_sequence (Search *self)
{
  if (self->first_line < self->definition->first_line)
    {
      self->definition->first_line = self->first_line;
      g_array_append_vals (g_array_set_size (self->definition->rows, 0), self->rows->data,
                           self->rows->len);
    }
  g_array_set_size (self->rows, 0);
  self->first_line = G_MAXUINT32;
}

static void
on_row (guint64 start, guint64 end, guint64 file, guint32 line, gpointer data)
{
  Search *self = data;
  const PsDefinition *definition = self->definition;
  PsLineRow row = { start, NULL, line };

  if (start - definition->start >= definition->size)
    return;
  if (start == definition->start)
    end_sequence (self);

  row.file = ps_line_table_get_file (self->table, file);
  g_array_append_val (self->rows, row);
  if (g_strcmp0 (row.file, definition->origin->file) == 0 && line >= definition->origin->line)
    self->first_line = MIN (self->first_line, line);
}

static void
read_definition (PsDefinition *definition,
                 Dwarf_Die *die,
                 PsSubprograms *origins,
                 gboolean with_lines)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (PsLineRow));
  Search search = { definition, ps_subprograms_get_line_table (origins, die->cu), rows,
                    G_MAXUINT32 };

  definition->origin = ps_subprograms_get (origins, die);
  if (definition->origin != NULL && search.table != NULL && with_lines)
    {
      ps_line_table_for_each_row (search.table, on_row, &search);
      end_sequence (&search);
    }
}

/* Where names are mangled, they tell functions apart by themselves. */
static gboolean
is_c (Dwarf_Die *unit)
{
  int language = dwarf_srclang (unit);

  return language != DW_LANG_C_plus_plus && language != DW_LANG_C_plus_plus_11 &&
         language != DW_LANG_C_plus_plus_14 && language != DW_LANG_Rust;
}

void
ps_definitions_find (GHashTable *wanted,
                     Dwarf_Die *unit,
                     PsSubprograms *origins,
                     gboolean with_lines)
{
  Dwarf_Die die;

  for (int end = is_c (unit) ? dwarf_child (unit, &die) : 1; end == 0;
       end = dwarf_siblingof (&die, &die))
    {
      const char *name = dwarf_tag (&die) == DW_TAG_subprogram ? dwarf_diename (&die) : NULL;
      PsDefinition *definition = name != NULL ? g_hash_table_lookup (wanted, name) : NULL;

      /* Of static functions with that name, it is the one that has rows at the address. */
      if (definition != NULL && definition->rows->len == 0 &&
          !dwarf_hasattr (&die, DW_AT_declaration))
        read_definition (definition, &die, origins, with_lines);
    }
}
