"""Each kind of finding, and the nearest thing that is none, on written recordings."""
import shlex

import harness
import thread_writer
from thread_writer import PID, Run


def frames(stall, turns=range(1, 201), every=25, **options):
    run = Run(**options)
    main = run.main()
    for frame in turns:
        main.run("main;think", 6).run("main;draw", 4)
        if frame % every == 0:
            stall(main, frame)
    main.exit()
    return run


def collect(thread, frame):
    thread.run("main;collect_garbage", 30)


def phases(serial, **options):
    run = Run(**options)
    main = run.main()
    serial(main)
    for i in range(3):
        main.start(PID + 1 + i, "worker").run("worker;search", 300).exit()
    main.block("main;pthread_join", 300).exit()
    return run


def steady(*parts):
    run = Run(switches=False)
    main = run.main()
    for _ in range(40):
        for stack, ms in parts:
            main.run(stack, ms)
    return run


class Case(harness.TestCase):
    def find(self, run, *options):
        """Also runs each command, which must show the function that the finding names."""
        found = harness.cli_json("findings", *options, run.write(self.folder / "a b.data"))["findings"]
        for finding in found:
            program, *arguments = shlex.split(finding["command"])
            self.assertEqual(program, "perfscope-cli")
            self.assertIn(finding["symbol"] or "", harness.cli_text(*arguments))
        return found

    def one(self, kind, run, *options):
        found = self.find(run, *options)
        self.assertEqual([finding["kind"] for finding in found], [kind])
        return found[0]

    def none(self, run, *options):
        self.assertEqual([finding["title"] for finding in self.find(run, *options)], [])


class Periodic(Case):
    def test_running(self):
        for switches in (True, False):
            found = self.one("periodic", frames(collect, switches=switches))
            self.assertEqual(found["title"], "Every 280 ms, “collect_garbage” holds up the thread “app” for 30.0 ms")
            self.assertEqual(found["stack"], ["main", "collect_garbage"])
            self.assertAlmostEqual(found["share"], 240 / 2240, 3)

    def test_blocked(self):
        found = self.one("periodic", frames(lambda thread, _: thread.block("main;save;usleep", 15)))
        self.assertEqual((found["symbol"], found["stack"]), ("save", ["main", "save", "usleep"]))

    def test_from_several_callers(self):
        def stall(thread, frame):
            thread.run(f"main;{('think', 'draw', 'save')[frame * frame // 625 % 3]};collect_garbage", 30)
        self.assertIn("collect_garbage", [found["symbol"] for found in self.find(frames(stall))])

    def test_a_busy_machine_does_not_hide_one(self):
        def stall(thread, frame):
            thread.run("main;collect_garbage", 5).preempt("main;collect_garbage", frame * 37 % 110 + 1)
            thread.run("main;collect_garbage", 7)
        self.assertIn("for 12.0 ms", self.one("periodic", frames(stall))["title"])

    def test_too_short_too_few_irregular_or_one_burst(self):
        self.none(frames(lambda thread, _: thread.run("main;collect_garbage", 8)))
        self.none(frames(collect, every=60))
        self.none(frames(lambda thread, n: n in (10, 20, 70, 85, 160, 200) and collect(thread, n), every=5))
        self.none(frames(lambda thread, n: n <= 30 and collect(thread, n), every=5))

    def test_the_parts_of_every_frame_are_none(self):
        self.none(steady(("main;think", 40), ("main;draw", 12)))

    def test_a_timer_in_an_idle_thread_is_none(self):
        run = Run()
        main = run.main()
        for _ in range(8):
            main.run("main;save", 15).block("main;usleep", 300)
        self.none(run)

    def test_obeys_the_query(self):
        self.none(frames(collect), "--exclude=collect")
        self.none(frames(collect), "--time=0%-30%")


class Serial(Case):
    def test_before_a_parallel_phase(self):
        for switches in (True, False):
            found = self.one("serial", phases(lambda main: main.run("main;load_index", 300), switches=switches))
            self.assertEqual(found["stack"], ["main", "load_index"])
            self.assertAlmostEqual(found["share"], 0.5 * 2 / 3, delta=0.02)

    def test_one_thread_a_sleep_or_one_cpu_is_none(self):
        self.none(steady(("main;load_index", 10)))
        self.none(phases(lambda main: main.block("main;usleep", 300)))
        self.none(phases(lambda main: main.run("main;load_index", 300)), f"--tid={PID}")

    def test_names_the_long_pole_of_a_build(self):
        self.assertIn(f"“cc1” ({PID + 21})", self.one("serial", thread_writer.build())["detail"])


class Contention(Case):
    def test_names_the_holder(self):
        found = self.one("contention", thread_writer.contended())
        self.assertRegex(found["title"], r"^2 threads spend 49\.\d % of their time waiting for a lock in “append”, "
                                         "held in “flush_log”$")
        self.assertEqual(found["stack"], ["worker", "append", "flush_log"])
        self.assertAlmostEqual(found["share"], 0.5, delta=0.02)

    def test_obeys_the_query(self):
        self.none(thread_writer.contended(), f"--tid={PID}")

    def test_the_example(self):
        found = harness.cli_json("findings", harness.SOURCE_ROOT / "data/example/example.data")["findings"]
        self.assertEqual([finding["kind"] for finding in found], ["contention", "serial"])
        self.assertRegex(found[0]["title"], "the lock “preview_lock”, held in “(?!mtx_)")

    def test_an_idle_pool_is_none(self):
        run = Run()
        main = run.main()
        for i in range(4):
            main.start(PID + 1 + i, "worker").block("worker;take_job;pthread_cond_wait", 200).exit()
        main.run("main;think", 200).exit()
        self.none(run)


class Cpus(Case):
    @staticmethod
    def crowd(n_threads, n_cpus, n_given):
        run = Run(n_cpus)
        main = run.main()
        rounds = n_threads // n_given
        for i in range(n_threads):
            worker = main.start(PID + 1 + i, "worker")
            for turn in range(10 * rounds):
                (worker.run if turn % rounds == i // n_given else worker.preempt)("worker;search", 5)
            worker.exit()
        main.block("main;pthread_join", 50 * rounds).exit()
        return run

    def test_too_many_threads(self):
        found = self.one("oversubscription", self.crowd(8, 2, 2))
        self.assertEqual(found["title"], "About 8 threads compete for 2 CPUs")
        self.assertAlmostEqual(found["share"], 0.75, delta=0.02)

    def test_cpus_that_others_had(self):
        self.assertIn("50.0 %", self.one("cpu-starvation", self.crowd(2, 4, 1))["title"])

    def test_as_many_threads_as_cpus(self):
        self.none(self.crowd(4, 4, 4))


class Disk(Case):
    def test_on_the_way(self):
        run = Run()
        main = run.main()
        for _ in range(20):
            main.run("main;think", 4).block("main;save;fsync", 6)
        main.run("main", 1).exit()
        found = self.one("disk", run)
        self.assertEqual(found["symbol"], "save")
        self.assertAlmostEqual(found["share"], 0.6, delta=0.01)

    def test_in_the_background(self):
        run = Run()
        main = run.main()
        main.start(PID + 1, "writer").block("worker;save;fsync", 190).exit()
        main.run("main;think", 200).exit()
        self.none(run)


class Overheads(Case):
    def test_is_charged_to_the_caller(self):
        for kind, tail in (("allocation", "malloc"), ("allocation", "free;do_syscall_64"), ("copying", "memcpy"),
                           ("page-faults", "memcpy;asm_exc_page_fault"), ("system-calls", "write;do_syscall_64")):
            with self.subTest(tail):
                found = self.one(kind, steady(("main;think", 6), ("main;parse;" + tail, 3), ("main;render;" + tail, 1)))
                self.assertRegex(found["title"], "^40.0 % of the CPU time goes to .*, above all for “parse”$")
                self.assertEqual(found["stack"], ["main", "parse"])
                self.assertIn("30.0 %", found["detail"])

    def test_the_costliest_call_may_have_lost_its_entry(self):
        call = "main;parse;write;do_syscall_64;"
        run = steady((call + "ksys_write", 2), (call + "__x64_sys_write;ksys_write", 2), (call + "__x64_sys_openat", 3))
        self.assertIn("The costliest call is “write”.", self.one("system-calls", run)["detail"])
        run = steady((call + "vfs_read", 4), (call + "__x64_sys_openat", 3))
        self.assertNotIn("costliest", self.one("system-calls", run)["detail"])

    def test_one_with_many_callers_leads_to_the_overhead_itself(self):
        run = steady(*[(f"main;{name};malloc", 1) for name in ("think", "draw", "save", "parse", "render")])
        command = shlex.split(self.one("allocation", run)["command"])
        self.assertIn("--filter=malloc", command)

    def test_are_ranked_and_survive_my_code_and_packing(self):
        run = steady(("main;think", 3), ("main;parse;malloc", 2), ("main;render;memcpy", 5))
        found = self.find(run, "--my-code")
        self.assertEqual([(row["kind"], row["symbol"]) for row in found],
                         [("copying", "render"), ("allocation", "parse")])
        harness.cli("pack", "-o", self.folder / "pack", self.folder / "a b.data")
        self.assertEqual([row["title"] for row in harness.cli_json("findings", self.folder / "pack")["findings"]],
                         [row["title"] for row in found])

    def test_a_filter_does_not_blow_a_small_one_up(self):
        self.none(steady(("main;think", 19), ("main;parse;malloc", 1)), "--filter=parse")

    def test_a_large_share_of_next_to_no_cpu_time_is_none(self):
        run = Run()
        run.main().run("main;parse;malloc", 40).block("main;usleep", 2000).run("main", 1).exit()
        self.none(run)


class Text(harness.TestCase):
    def test_says_how_to_record_what_is_missing(self):
        run = Run(switches=False)
        run.main().run("main", 20).block("main;usleep", 500).run("main", 20).exit()
        text = harness.cli_text("findings", run.write(self.folder / "perf.data"))
        self.assertRegex(text, r"(?s)^Nothing stands out\..*record again:.*\$ .*record")

    def test_an_ordinary_users_switch_records_show_that_too(self):
        """They come with no stacks, wake-ups or samples of the kernel."""
        for blocked, wanted in (500, self.assertIn), (5, self.assertNotIn):
            run = Run(traces=False)
            run.user_only = True
            run.main().run("main", 100).block("main;usleep", blocked).run("main", 20).exit()
            wanted("record again:", harness.cli_text("findings", run.write(self.folder / "perf.data")))

    def test_the_command_for_root_has_kernel_frames_and_a_script_stays_readable(self):
        script = """true 'a b' "(\\!)"\nsleep 0.3"""
        recording = harness.record(self.folder, ["sh", "-c", script], "-e", "cpu-clock:u", "-c", 50000, "-g",
                                   "--user-callchains", "--switch-events")
        command = harness.cli_text("findings", recording).partition("   $ ")[2]
        self.assertIn("sched:sched_waking", command)
        self.assertNotIn("--user-callchains", command)
        self.assertIn(r"""-- sh -c $'true \x27a b\x27 "(\x5c\x21)"\x0asleep 0.3'""", command)


if __name__ == "__main__":
    harness.main()
