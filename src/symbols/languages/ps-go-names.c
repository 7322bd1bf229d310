#include "ps-go-names.h"

#include <string.h>

#include "ps-demangle.h"

static PsSourceStack
make_stack (const GArray *lines, gboolean with_lines, GHashTable *origins, GPtrArray *memory)
{
  PsSourceFrame *frames = g_new (PsSourceFrame, lines->len);

  g_ptr_array_add (memory, frames);
  for (guint i = 0; i < lines->len; i++)
    {
      const PsGoLine *line = &g_array_index (lines, PsGoLine, i);
      PsSubprogram *origin = g_hash_table_lookup (origins, line->function);

      if (origin == NULL)
        {
          origin = g_new (PsSubprogram, 1);
          *origin = (PsSubprogram){
            .id = (guintptr) origin * 2 + 1,
            .name = line->function,
            .own_name = line->function,
            .file = line->file,
            .line = line->start_line,
            .is_external = TRUE,
            .is_generic = strstr (line->function, "[...]") != NULL,
          };
          g_ptr_array_add (memory, origin);
          g_hash_table_insert (origins, (gpointer) line->function, origin);
        }
      frames[i] =
          (PsSourceFrame){ origin, with_lines ? line->file : NULL, with_lines ? line->line : 0 };
    }
  return (PsSourceStack){ frames, lines->len };
}

void
ps_go_names_fill (const PsGoTable *table,
                  const PsAddresses *addresses,
                  PsDetail detail,
                  PsPiece *pieces,
                  PsInlines *inlines)
{
  g_autoptr (GHashTable) origins = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (PsGoLine));

  for (guint i = 0; i < addresses->n; i++)
    {
      PsGoFrame frame;

      if (!ps_go_table_get_frame (table, addresses->values[i], &frame))
        continue;

      /* Before Go 1.21, the table gives all instances of a generic function one name. */
      if (pieces[i].kind != PS_PIECE_SYMBOL || pieces[i].start != frame.entry ||
          frame.name[ps_symbol_stem_length (frame.name)] != '\0')
        pieces[i] = (PsPiece){
          .kind = PS_PIECE_SYMBOL,
          .name = frame.name,
          .scope = strstr (frame.name, "[...]") != NULL ? frame.entry : 0,
          .start = frame.entry,
          .size = frame.end - frame.entry,
        };
      pieces[i].language = PS_LANGUAGE_GO;

      if (detail >= PS_DETAIL_INLINES && inlines->stacks[i].n_frames == 0)
        {
          ps_go_table_get_lines (table, addresses->values[i], g_array_set_size (lines, 0));
          inlines->stacks[i] =
              make_stack (lines, detail >= PS_DETAIL_LINES, origins, inlines->memory);
        }
    }
}
