/* The text of `perf script`. */

#include "ps-fuzz-profile.h"
#include "ps-script-loader.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new ("input", PS_DETAIL_LINES, NULL);
  int fd = ps_test_open_bytes (data, size);
  g_auto (PsLines) lines = ps_lines_of_file (fd, NULL);

  ps_script_recognise (ps_lines_of_head (data, size, size % 2));
  if (ps_script_read (builder, &lines, NULL))
    check_profile (builder);
  close (fd);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char *const texts[] = {
    "# hostname : box\n# nrcpus online : 2\n"
    "a b 7/8 [001] U 5.000001: 1000 cpu_atom/cycles/u: \n"
    "\t            1184 inner+0x4\n  a.c:3 (inlined)\n"
    "\t            1184 void f<int>(int) const+0x14 (/bin/a (deleted))\n  a.c:9\n"
    "\t    7f0000001000 JS:*run (/tmp/perf-7.map)\n\n"
    "a b 7/8 4.000000: PERF_RECORD_LOST lost 3\n",

    "              dd 12345     250000 cpu-clock:      55d000001184 _Z1fv+0x1 (/a/b-c.ko.xz)\n"
    "  b.c:1\n ABI:2 AX:0x1\n",

    "\n\t            1184 in (inlined)\n\t            1184 work\n\n\n\t               0 "
    "[unknown]\n",

    "a 7/7 [000] 1.000000: 1000 cpu-clock: \n\t1 main (/a)\n\n"
    "a 7/7 [000] 1.001000: PERF_RECORD_FORK(7:8):(7:7)\n"
    "a 7/7 [000] 1.002000: sched:sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=S "
    "==> next_comm=b next_pid=8 next_prio=120\n\t2 read (/a)\n\n"
    "b 7/8 [000] 1.003000: sched:sched_waking: comm=a pid=7 prio=120 target_cpu=000\n"
    "b 7/8 [000] 1.004000: sched:sched_switch: b:8 [120] R ==> a:7 [120]\n"
    "a 7/7 [000] 1.005000: PERF_RECORD_EXIT(7:7):(1:1)\n",

    "a 7 1.000000: 1000 cpu-clock: \n\t1 main (/a)\n\n"
    "a 7 1.001000: PERF_RECORD_SWITCH OUT preempt\na 7 1.002000: PERF_RECORD_SWITCH IN\n",
  };

  add_text_seeds (seeds, texts, G_N_ELEMENTS (texts));
}
