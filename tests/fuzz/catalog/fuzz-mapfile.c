/* mapfile.csv in any encoding, and the matching of its patterns. */

#include <string.h>

#include "ps-catalog-text.h"
#include "ps-cpu-id.h"
#include "ps-fuzz.h"
#include "ps-mapfile.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  static const char *const cpus[] = { "GenuineIntel-6-55-4", "0x00000000413fd0c1", "demo" };
  g_autofree char *text = size > 0 ? g_utf8_make_valid ((const char *) data, size) : NULL;
  g_autoptr (PsMapfile) mapfile =
      text != NULL ? ps_mapfile_parse (text, "mapfile.csv", NULL) : NULL;

  for (guint i = 0; mapfile != NULL && i < G_N_ELEMENTS (cpus); i++)
    g_ptr_array_unref (ps_mapfile_select (mapfile, cpus[i], cpus[i]));

  for (guint i = 0; mapfile != NULL && i < mapfile->rows->len; i++)
    {
      const PsMapRow *row = &g_array_index (mapfile->rows, PsMapRow, i);

      g_assert_false (*row->path == '/' || g_str_has_prefix (row->path, "../"));
      g_assert_null (strstr (row->path, "/../"));
      g_free (ps_cpu_id_normalize (row->pattern));
    }
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char *const texts[] = {
    "Family-model,Version,Filename,EventType\nGenuineIntel-6-55-[0-4],v1,demo,core\n"
    "\"AuthenticAMD-25-([245][[:xdigit:]]{1,2}|1)\",v1,other,core\n",
    "# MIDR\r\n0x00000000410fd0c0,v1,acme/demo,core\r\n^IBM.856[12].*3\\.6$,3,z,core\r\n",
    "Family-model;Version;Filename;EventType;Core Type;Native Model ID;Core Role Name\n"
    "GenuineIntel-6-55;V1;/D/events/demo_big_core.json;hybridcore;0x40;1;Core\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_ptr_array_add (seeds, g_bytes_new_static (texts[i], strlen (texts[i])));
}
