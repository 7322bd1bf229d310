/* A list of kernel symbols. */

#include <string.h>

#include "ps-fuzz.h"
#include "ps-kallsyms.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  static const char *const modules[] = { NULL, "snd", PS_KALLSYMS_ANY };
  static const guint64 addresses[] = { 0, 0x1000, 0x1011, 0x1020, 0x9001, G_MAXUINT64 };
  char *text = g_string_free (g_string_new_len ((const char *) data, size), FALSE);
  g_autoptr (PsKallsyms) list = ps_kallsyms_new (text, size);
  guint64 start = 0x1000;

  ps_kallsyms_find_module (list, "snd", &start);
  ps_kallsyms_find_symbol (list, "_text", &start);
  for (guint i = 0; i < G_N_ELEMENTS (modules); i++)
    {
      g_autoptr (PsNames) names = ps_kallsyms_resolve (list, modules[i], 0x1000 - start, addresses,
                                                       G_N_ELEMENTS (addresses));

      g_assert_cmpuint (names->addresses->len, ==, G_N_ELEMENTS (addresses));
      for (guint k = 0; k < names->addresses->len; k++)
        {
          const PsNamedAddress *named = &g_array_index (names->addresses, PsNamedAddress, k);

          g_assert_true (named->symbol_size == 0 ||
                         named->address - named->symbol_start < named->symbol_size);
        }
    }
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char text[] =
      "0 A zero\n1000 T _text\n1000 T start\n1010 t run.cold\n1020 T _etext\n"
      "9000 t probe\t[snd]\n8000 t program\t[bpf]\n";

  g_ptr_array_add (seeds, g_bytes_new_static (text, strlen (text)));
}
