"""Whom waits are charged to in trees and comparisons, and what is not a wait, on written recordings."""
import harness
from harness import cli_json
from thread_writer import PID, Run, Thread


def ms(nanoseconds):
    return round(nanoseconds / 1e6)


def saving(blocked, idle=0):
    """20 ms of work and a wait for the disk, beside a pool of `idle` threads."""
    run = Run()
    main = run.main()
    for i in range(idle):
        main.start(PID + 1 + i, "worker").block("worker;take_job;pthread_cond_wait", 20 + blocked).exit()
    main.run("main;think", 10).block("main;save;fsync", blocked).run("main;think", 10).exit()
    return run


def switch(tid, time, other):
    return (f"app {tid} [000] {time:.6f}: sched:sched_switch: prev_comm=app prev_pid={tid} prev_prio=120 prev_state=S "
            f"==> next_comm=other next_pid={other} next_prio=120\n\t 2 nap (/a)\n\n")


class Accounts(harness.TestCase):
    def write(self, run, name="perf.data"):
        return run.write(self.folder / name)

    def test_a_bottom_up_tree_starts_at_the_function_that_waited(self):
        path = self.write(saving(80))
        for options in ((), ("--group-by=thread",)):
            root = cli_json("tree", "--event=wall-clock", "--bottom-up", *options, path)
            tops = root["children"][0]["children"] if options else root["children"]
            self.assertEqual([(node["symbol"], ms(node["total_period"]), [up["symbol"] for up in node["children"]])
                              for node in tops], [("save", 80, ["main"]), ("think", 20, ["main"])])

    def test_a_comparison_charges_the_function_that_waited(self):
        paths = self.write(saving(80), "before.data"), self.write(saving(30), "after.data")
        rows = cli_json("diff", "--event=wall-clock", *paths)["rows"]
        self.assertEqual({row["symbol"]: (ms(row["self"]["before"]), ms(row["self"]["after"]))
                          for row in rows if row["self"]["before"]}, {"save": (80, 30), "think": (20, 20)})
        tops = cli_json("diff", "--event=wall-clock", "--tree", "--bottom-up", *paths)["children"]
        self.assertEqual([node["symbol"] for node in tops], ["save", "think"])

    def test_a_comparison_of_critical_paths_leaves_preemption_out(self):
        paths = []
        for name, preempted in ("quiet.data", 1), ("busy.data", 90):
            run = Run()
            run.main().run("main;think", 50).preempt("main;think", preempted).run("main;think", 50).exit()
            paths.append(self.write(run, name))
        found = cli_json("diff", "--event=critical-path", *paths)
        self.assertEqual([(ms(found["overall"][side]), ms(found["preempted_ns"][side]))
                          for side in ("before", "after")], [(100, 1), (100, 90)])

    def test_script_cuts_a_wait_to_the_time_range(self):
        query = "--event=wall-clock", "--time=100.03,100.05", self.write(saving(80))
        self.assertEqual([ms(row["period"]) for row in harness.cli_json_lines("script", *query)], [20])

    def test_idle_threads_change_no_share_in_a_comparison(self):
        paths = self.write(saving(80), "before.data"), self.write(saving(80, idle=3), "after.data")
        row, = [row for row in cli_json("diff", "--event=wall-clock", "--share", *paths)["rows"]
                if row["symbol"] == "save"]
        self.assertEqual([round(row["total"][side], 3) for side in ("before", "after")], [80, 80])

    def test_the_kernel_s_threads_and_the_recorder_are_idle_when_they_wait(self):
        run = Run()
        for pid, name in enumerate(("kworker/0:1", "perf", "daemon"), 50):
            thread = run.introduce(Thread(run, pid, pid, 0), name)
            for _ in range(10):
                thread.run("worker", 2).block("worker;usleep", 8)
            thread.run("worker", 2)
        self.assertEqual({row["comm"]: row["idle"] for row in cli_json("waits", self.write(run))["rows"]},
                         {"kworker/0:1": True, "perf": True, "daemon": False})

    def test_the_path_of_a_thread_that_never_waits_is_that_thread(self):
        for traces in (True, False):
            run = Run(traces=traces)
            run.main().run("main;think", 30).run("main;draw", 10).exit()
            rows = cli_json("report", "--event=critical-path", self.write(run))["rows"]
            self.assertEqual({row["symbol"]: ms(row["total_period"]) for row in rows},
                             {"main": 40, "think": 30, "draw": 10})

    def test_switches_from_before_sampling_began_are_no_waits(self):
        run = Run()
        main = run.main()
        run.traces = False
        main.block("main;save;fsync", 300)
        run.traces = True
        main.run("main;think", 10).block("main;save;fsync", 40).run("main;think", 10).exit()
        path = self.write(run)
        self.assertEqual(ms(cli_json("waits", path)["blocked_ns"]), 40)
        self.assertEqual(ms(cli_json("report", "--event=critical-path", path)["rows"][0]["total_period"]), 40)

    def test_a_wait_that_an_exiting_thread_ends_is_a_join(self):
        run = Run()
        main = run.main()
        main.start(PID + 1, "worker").run("worker;think", 30).wake(main, "worker;do_exit;do_futex").exit()
        main.run("main;think", 1).block("main;do_futex", 29).run("main;think", 1).exit()
        self.assertEqual([row["reason"] for row in cli_json("waits", self.write(run))["rows"]], ["join"])

    def test_a_kernel_worker_does_not_wait_for_what_its_waker_does(self):
        for name, reason in (("worker", "lock"), ("kworker/0:1", "other")):
            run = Run()
            main = run.main()
            worker = main.start(PID + 1, name).run("worker", 10).block("worker", 20).run("worker", 1)
            main.run("main;think", 30).wake(worker, "main;pthread_mutex_unlock").run("main;think", 5).exit()
            self.assertEqual([row["reason"] for row in cli_json("waits", self.write(run))["rows"]], [reason])

    def script(self):
        """As for one command: 7 sleeps for 10 ms and is last seen at 1.01. 99 is somebody else's."""
        path = self.folder / "script.txt"
        path.write_text(switch(7, 1, 99) + switch(7, 1.01, 99) +
                        "app 8 [000] 1.400000: sched:sched_waking: comm=other pid=98 prio=120 target_cpu=000\n"
                        "\t 3 post (/a)\n\n" + switch(8, 1.5, 98))
        return path

    def test_text_invents_no_waits_for_unrecorded_or_vanished_threads(self):
        waits = cli_json("waits", self.script())
        self.assertEqual((ms(waits["blocked_ns"] + waits["idle_ns"]), waits["ready_ns"]), (10, 0))
        self.assertIn("last wait is left out", harness.cli("info", self.script()).stdout)

    def test_processes_of_text_with_no_pids_names_the_cause(self):
        result = harness.cli("processes", self.script(), status=2)
        self.assertIn("perf script -F +pid", result.stderr)

    def test_an_export_spares_the_noted_command_lines(self):
        path, notes = self.write(saving(5)), self.folder / "perf.data.commands"
        notes.write_text("perfscope-commands-1 0\n")
        harness.cli("export", "--format=folded", "-o", notes, path, status=1)
        self.assertEqual(notes.read_text(), "perfscope-commands-1 0\n")


if __name__ == "__main__":
    harness.main()
