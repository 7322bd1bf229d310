#include "ps-alloc.h"
#include "ps-application.h"
#include "ps-paths.h"

int
main (int argc, char **argv)
{
  g_autoptr (PsApplication) application = NULL;

  ps_paths_init_i18n ();
  ps_exit_when_out_of_memory ("perfscope");
  application = ps_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
