"""The Samples page: the list, the inspector and its bytes, and the Branches page."""
import functools
import struct

import harness
import window
from sample_writer import (BPF_OUTPUT, BRANCH_ANY, BRANCH_USER, CALL_STACK, CALLCHAIN, CONTEXT_USER, DATA_SRC, RAW,
                           READ, SOFTWARE, WEIGHT, Branching, Recording, branch)

LARGE = bytes(range(256)) * 255 + b"the end\0" + bytes(4)


class Case(window.TestCase):
    def open(self, recording, page="samples"):
        self.app = self.start(recording.write(self.folder / "perf.data"))
        self.app.show_page(page)
        return self.app

    @functools.cached_property
    def inspector(self):
        return self.app.find("Selected Sample")

    def see(self, text):
        self.app.wait_for_text(text, self.inspector)

    def find(self, name, role=None):
        return self.app.find(name, role, self.inspector)

    def wait_for_column(self, table, column, expected):
        self.app.wait(lambda: [row[column] for row in self.app.rows(table)] == expected, expected)

    def wait_for_clipboard(self, expected):
        self.app.wait(lambda: self.app.clipboard() == expected, repr(expected))

    def show_tab(self, title):
        self.app.click(self.find(title, "page tab"))

    def focus_bytes(self, title="Payload Bytes"):
        """Clicks in the offset of the first line, which selects the first byte in sight."""
        x, y, _, _ = self.app.box(self.find(title, "table"))
        self.app.click((x + 20, y + 12))
        self.see("1 byte at 0x0")
        return x, y


class Bytes(Case):
    def open_payloads(self, *payloads, order="<"):
        recording = Recording(order=order)
        event = recording.event("evt", SOFTWARE, BPF_OUTPUT, RAW)
        for payload in payloads:
            recording.sample(event, raw=payload)
        return self.open(recording)

    def test_select_a_sample_then_bytes_and_copy_them(self):
        app = self.open_payloads(b"one\0", b"Raise a BPF event!\0\0")
        self.see('"one"')
        app.click(app.find("0.001000"))
        self.see('"Raise a BPF event!"')

        x, y = self.focus_bytes()
        app.key("Right", "shift+Right", "shift+Right", "shift+Right", "ctrl+c")
        self.wait_for_clipboard("61 69 73 65")
        self.see(str(int.from_bytes(b"aise", "little")))

        app.key("Menu")
        app.wait_for_menu()
        app.key("t")
        self.wait_for_clipboard("aise")
        app.wait_for_menu(shown=False)

        app.drag((x + 20, y + 12), (x + 200, y + 100))
        self.see("20 bytes at 0x0")
        app.key("Menu")
        app.wait_for_menu()
        app.key("d")
        self.wait_for_clipboard("0000: 52 61 69 73 65 20 61 20  Raise a \n0008: 42 50 46 20 65 76 65 6e  BPF even\n"
                                "0010: 74 21 00 00              t!..\n")

    def test_numbers_are_read_in_the_recordings_byte_order(self):
        self.open_payloads(struct.pack(">f", -1.5), order=">")
        self.focus_bytes()
        self.find("-1.5")
        self.find("49088 / -16448")

    def test_find_and_go_to_in_the_largest_payload(self):
        app = self.open_payloads(LARGE, b"", b"A")
        self.focus_bytes()
        app.key("slash")
        app.type("THE END")
        self.see("7 bytes at 0xff00")
        app.key("Escape", "ctrl+l")
        app.type("1f2")
        app.key("Return")
        self.see("1 byte at 0x1f2")
        app.key("shift+Right", "ctrl+c")
        self.wait_for_clipboard("f2 f3")

        app.activate("win.sample-at", "+0.001")
        self.see("The payload is empty.")
        app.activate("win.sample-at", "100.002")
        self.find("1 byte")

    def test_a_field_and_its_bytes_select_each_other(self):
        types = harness.compile_program(self.folder, "struct other { char c; } a; struct pair { int id; short x, y; "
                                        "unsigned char name[12]; } b;", flags=("-g", "-c"))
        app = self.open_payloads(struct.pack("<ihh12s", 7, -3, 321, b"worker"), bytes(4))
        app.activate("win.payload-type", f"{types}:other")
        self.see("struct other")
        app.activate("win.choose-payload-type")
        app.find("Types")
        app.focus()
        self.wait_for_column("Types", 0, ["other", "pair"])
        app.type("pa")
        self.wait_for_column("Types", 0, ["pair"])
        app.key("Return")
        app.wait_for_text("id=7 x=-3 y=321")
        self.see('"worker"')

        app.wait(lambda: len(app.x_windows()) == 1, "the chooser to close")
        app.focus()
        app.click(self.find("321", "label"))
        self.see("2 bytes at 0x6")
        self.focus_bytes()
        fields = self.find("Payload", "list")
        app.wait(lambda: any(row.getState().contains(app.atspi.STATE_SELECTED) and "id" in app.texts(row)
                             for row in fields), "the first field")

        app.activate("win.sample-at", "+0.001")
        self.see("less than its type needs")


class List(Case):
    def test_search_sort_and_choose_an_event(self):
        recording = Recording()
        opened, closed = (recording.tracepoint(name, [("char path[12]", 12, 0)], f'"{name} %s", REC->path')
                          for name in ("open", "close"))
        for event, path in ((opened, b"/tmp"), (opened, b"/etc"), (closed, b"/tmp")):
            recording.trace(event, path.ljust(12, b"\0"))
        app = self.open(recording)
        self.wait_for_column("Samples", -1, ["open /tmp", "open /etc"])
        app.activate("win.event", "all")
        self.wait_for_column("Samples", -1, ["open /tmp", "open /etc", "close /tmp"])
        self.see('"/tmp"')
        self.assertEqual([node.name for node in window.walk(self.inspector) if node.getRoleName() == "page tab"],
                         ["Stack", "Payload", "Record"])

        app.click(app.find("Payload", "label", top=app.find("Samples", "tree table")))
        self.wait_for_column("Samples", -1, ["close /tmp", "open /etc", "open /tmp"])
        app.activate("win.search-payloads")
        app.type("TMP")
        self.wait_for_column("Samples", -1, ["close /tmp", "open /tmp"])

        app.activate("win.event", "demo:close")
        self.wait_for_column("Samples", -1, ["close /tmp"])


class Branches(Case):
    @classmethod
    def setUpClass(cls):
        cls.code = Branching(harness.scratch())

    def test_a_sample_shows_its_call_stack_registers_and_stack_copy(self):
        recording = self.code.recording()
        event = recording.event("cycles", fields=CALLCHAIN | READ | WEIGHT | DATA_SRC,
                                branches=BRANCH_USER | CALL_STACK, registers=0b110000001, copy=64)
        recording.sample(event, self.code.loop_start, chain=[CONTEXT_USER, self.code.loop_start],
                         branches=self.code.open_calls(), registers=[0xABC, 0x7FF0, self.code.loop_start],
                         stack=b"stacked!", counter=77, weight=225, data_src=0x2 | 0x0A << 5)
        app = self.open(recording)
        for title, texts in (("Stack", ["wrapper", "inlined", "app.c:6", "main"]),
                             ("Branches", ["LBR Call Stack, Innermost First", "main app.c:8"]),
                             ("Registers", ["ax", "0x0000000000000abc", "Stack Copy", "8 bytes"]),
                             ("Record", ["Instruction"])):
            self.show_tab(title)
            for text in texts:
                self.see(text)
        app.click(self.find("Instruction", "label"))
        self.see("8 bytes at 0x10")
        app.key("Menu")
        app.wait_for_menu()
        app.key("a")
        record = app.wait(lambda: "Record type" in app.clipboard() and app.clipboard(), "the copied lines")
        for text in ("Counters\t1 entry\n  cycles\t77\n", f"  [1]\t{self.code.loop_start:#x}\n",
                     "Latency in cycles\t225\n", "L1"):
            self.assertIn(text, record)
        self.assertNotIn("Unknown fields", record)

    def test_groupings_and_filters(self):
        recording = self.code.recording()
        event = recording.event("cycles", branches=BRANCH_USER | BRANCH_ANY)
        recording.sample(event, self.code.loop_start, branches=self.code.history())
        recording.sample(event, self.code.after_leaf, branches=self.code.history()[:1] * 2)
        app = self.open(recording, "branches")
        app.wait_for_text("6 branches taken")
        self.assertEqual([row[-4:] for row in app.rows("Branches") if row[-1] == "COND"],
                         [["1", "50.0 %", "20.0", "COND"]])
        app.activate("win.filter", "leaf")
        app.wait_for_text("4 branches taken")
        app.activate("win.branch-grouping", "blocks")
        app.wait_for_text("3 blocks run")

    def test_what_the_hardware_left_out_is_said(self):
        recording = self.code.recording()
        recording.sample(recording.event("cycles", branches=BRANCH_USER | BRANCH_ANY), self.code.loop_start,
                         branches=[branch(self.code.loop_end, self.code.loop_start)])
        app = self.open(recording, "branches")
        app.wait_for_text("neither predictions nor cycle counts")
        app.wait_for_no_text("Mispredicted")


if __name__ == "__main__":
    harness.main()
