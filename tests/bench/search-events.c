/* Times the search of a catalog for each prefix of some queries, as typing them would.
 *
 *   search-events CATALOG CPU */

#include <time.h>

#include "ps-catalog-search.h"

static double
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

int
main (int argc, char **argv)
{
  static const char *const queries[] = { "l2 miss demand", "unc_*.miss", "r01a2",
                                         "event=0xd1,umask=1", "zzz" };
  g_autoptr (GError) error = NULL;
  g_autoptr (PsCatalog) catalog = NULL;
  double start = get_cpu_ms ();

  if (argc == 3)
    catalog = ps_catalog_load (
        &(PsCatalogOptions){ .paths = (const char *[]){ argv[1], NULL }, .cpu = argv[2] }, NULL,
        &error);
  if (catalog == NULL)
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Usage: search-events CATALOG CPU");
      return 1;
    }

  g_print ("%u events and %u metrics loaded in %.0f ms\n", catalog->events->len,
           catalog->metrics->len, get_cpu_ms () - start);

  for (guint i = 0; i < G_N_ELEMENTS (queries); i++)
    {
      double slowest = 0;

      for (gsize length = 1; length <= strlen (queries[i]); length++)
        {
          g_autofree char *text = g_strndup (queries[i], length);
          double taken;

          start = get_cpu_ms ();
          g_ptr_array_unref (ps_catalog_search (catalog, &(PsCatalogFilter){ .text = text }));
          taken = get_cpu_ms () - start;
          slowest = MAX (slowest, taken);
        }

      g_print ("%-20s slowest keystroke %.2f ms\n", queries[i], slowest);
    }

  return 0;
}
