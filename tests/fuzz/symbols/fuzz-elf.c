/* A binary: its headers, symbols, PLT, unwind ranges, DWARF and mangled names. */

#include <glib/gstdio.h>

#include "ps-file-bytes.h"
#include "ps-fuzz.h"
#include "ps-resolve.h"

#define MAX_ADDRESSES 256

static guint
list_addresses (const PsElfFile *file, guint64 *values)
{
  guint n = 0;

  for (guint i = 0; i < file->n_sections; i++)
    {
      const GElf_Shdr *header = &file->sections[i].header;

      for (guint64 at = 0; ps_elf_file_is_code (file, i) && at < MIN (header->sh_size, 512);
           at += 3)
        if (n < MAX_ADDRESSES && (n == 0 || header->sh_addr + at > values[n - 1]))
          values[n++] = header->sh_addr + at;
    }
  return n;
}

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  const PsSymbolOptions options = { .debuginfod_urls = "" };
  g_autoptr (PsFinder) finder = ps_finder_new (&options, NULL, NULL, NULL);
  g_autoptr (PsElfFile) file = ps_elf_file_new (ps_file_bytes_to_fd (data, size), "input", NULL);
  g_autoptr (PsResolver) resolver = NULL;
  g_autoptr (PsNames) names = NULL;
  guint64 values[MAX_ADDRESSES];
  PsAddresses addresses = { values, file != NULL ? list_addresses (file, values) : 0 };
  PsBinaryStatus status = { 0 };

  if (addresses.n == 0)
    return;

  resolver = ps_resolver_new (finder, file, NULL);
  names = ps_resolver_resolve (resolver, &addresses, PS_DETAIL_LINES, &status);
  ps_binary_status_clear (&status);

  g_assert_cmpuint (names->addresses->len, ==, addresses.n);
  for (guint i = 0; i < names->functions->len; i++)
    g_assert_nonnull (g_array_index (names->functions, PsNamedFunction, i).name);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char source[] =
      "extern volatile int sink; void outside (int);\n"
      "namespace { inline void inner (int n) { if (n > sink) outside (n); sink = n; } }\n"
      "struct Cart { int add (int n) { inner (n); return sink; } int total (int n); };\n"
      "int Cart::total (int n) { return [&] { return add (n) + add (sink); } (); }\n";
  static const char *const variants[][2] = {
    { "g++", "-gdwarf-5" }, { "g++", "-gdwarf-4" },     { "g++", "-gz" },
    { "g++", "-c" },        { "clang++", "-gdwarf-5" },
  };
  g_autofree char *folder = g_dir_make_tmp ("perfscope-seeds-XXXXXX", NULL);
  g_autofree char *input = g_build_filename (folder, "seed.cpp", NULL);
  g_autofree char *output = g_build_filename (folder, "seed", NULL);

  g_assert_true (g_file_set_contents (input, source, -1, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      const char *argv[] = {
        variants[i][0], variants[i][1], "-O2",       "-g",
        "-shared",      "-fPIC",        "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro",
        input,          "-o",           output,      NULL
      };
      char *bytes;
      gsize size;

      if (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                        NULL, NULL) &&
          g_file_get_contents (output, &bytes, &size, NULL))
        g_ptr_array_add (seeds, g_bytes_new_take (bytes, size));
      g_unlink (output);
    }

  g_unlink (input);
  g_rmdir (folder);
  g_assert_cmpuint (seeds->len, >, 0);
}
