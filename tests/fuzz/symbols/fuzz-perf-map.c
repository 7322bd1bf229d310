/* A runtime's perf-PID.map. */

#include <string.h>

#include "ps-fuzz.h"
#include "ps-perf-map.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (GString) text = g_string_new_len ((const char *) data, size);
  PsPerfMapDamage damage;
  g_autoptr (PsCodeMap) map = ps_perf_map_parse (text->str, size, &damage);

  for (guint i = 0; i < MIN (map->pieces->len, 64); i++)
    {
      const PsCodePiece *piece = &g_array_index (map->pieces, PsCodePiece, i);
      const PsCodePiece *found = ps_code_map_find (map, piece->start + piece->size - 1, 0);

      g_assert_cmpuint (found->order, >=, piece->order);
      g_assert_null (strchr (found->name, '\n'));
    }
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char text[] = "7f00 40 JS:*run /a.js:1:2\r\n0x7f10 0x8 void A.b(int)\n8000 1";

  g_ptr_array_add (seeds, g_bytes_new_static (text, strlen (text)));
}
