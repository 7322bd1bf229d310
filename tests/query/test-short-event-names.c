#include "ps-event-choice.h"

static void
test_shorten (void)
{
  static const char *const cases[][2] = {
    { "cpu-clock/freq=999/", "cpu-clock" },
    { "cpu-clock/freq=999,call-graph=dwarf/u", "cpu-clock:u" },
    { "cycles/period=1000/:pp", "cycles:pp" },
    { "cpu/event=0xcd,period=7,ldlat=30/P", "cpu/event=0xcd,ldlat=30/P" },
    { "cpu_core/cycles/", "cpu_core/cycles/" },
    { "sched:sched_switch/period=1/", "sched:sched_switch" },
    { "cycles:u", "cycles:u" },
    { "mem:0x1000/8:w", "mem:0x1000/8:w" },
    { "mem:0x0000000000404080/8:w", "mem:0x404080/8:w" },
    { "mem:0x00", "mem:0x0" },
    { "", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = ps_event_name_shorten (cases[i][0]);

      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/event-names/shorten", test_shorten);
  return g_test_run ();
}
