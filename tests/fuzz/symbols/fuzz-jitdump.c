/* A runtime's jit-PID.dump. */

#include "ps-fuzz.h"
#include "ps-jit-cfi.h"
#include "ps-jitdump.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  FILE *file = size > 0 ? fmemopen ((void *) data, size, "rb") : NULL;
  PsJitdumpInfo info;
  g_autoptr (PsCodeMap) map = file != NULL ? ps_jitdump_read (file, &info) : NULL;

  for (guint i = 0; map != NULL && i < MIN (map->pieces->len, 64); i++)
    {
      const PsCodePiece *piece = &g_array_index (map->pieces, PsCodePiece, i);
      const PsCodeLine *line = ps_code_map_find_line (map, piece, piece->size / 2);
      g_autoptr (PsJitCfi) cfi = ps_jit_cfi_new (piece, PS_ARCH_X86_64);
      const PsCodePiece *found = ps_code_map_find (map, piece->start, piece->time);

      g_assert_cmpuint (found->time, ==, piece->time);
      g_assert_true (line == NULL || *line->file != '\0');
      g_assert_true (cfi == NULL || piece->eh_frame != NULL);
    }

  if (file != NULL)
    fclose (file);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  /* clang-format off */
  static const guint32 dump[] = {
    0x4a695444, 1, 40, 62, 0, 7, 0, 0, 0, 0,
    2, 52, 1, 0, /* lines */ 0x100, 0, 1, 0, 0x100, 0, 3, 0, 0x00616161,
    0, 64, 2, 0, /* load */ 7, 7, 0x100, 0, 0x100, 0, 4, 0, 1, 0, 0x00666666, 0,
    1, 64, 3, 0, /* move */ 7, 7, 0x200, 0, 0x100, 0, 0x200, 0, 4, 0, 1, 0,
  };
  /* clang-format on */

  g_ptr_array_add (seeds, g_bytes_new_static (dump, sizeof dump));
}
