#include "ps-perf-map.h"

#include <string.h>

#include "ps-list-file.h"

static gboolean
parse_line (PsCodeMap *map, char *line)
{
  guint64 start, size;

  return ps_list_file_read_hex (&line, &start) && ps_list_file_read_hex (&line, &size) &&
         ps_code_map_add (map, start, size, line, (PsCodePiece){ 0 });
}

PsCodeMap *
ps_perf_map_parse (char *text, gsize size, PsPerfMapDamage *damage)
{
  PsCodeMap *map = ps_code_map_new ();
  char *end = text + size;
  gboolean is_cut = size > 0 && end[-1] != '\n';
  char *line;

  *damage = (PsPerfMapDamage){ 0 };
  for (guint number = 1; (line = ps_list_file_next_line (&text, end)) != NULL; number++)
    {
      /* Runtimes write through a buffer, so it is no damage when the last line stops early. If it
       * has reached the name, its numbers are whole. */
      if (*line == '\0' || parse_line (map, line) || (is_cut && text == end && number > 1))
        continue;

      if (damage->n_bad_lines++ == 0)
        damage->first_bad_line = number;
    }

  ps_code_map_seal (map);
  return map;
}
