"""Memory levels and wall-clock states in the window."""
import re

import harness
import memory_samples
import window

SLEEPER = """
#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void compute(void) { for (int i = 0; i < 100000000; i++) sink++; }
int main(void) { compute(); usleep(300000); compute(); return 0; }
"""


def in_details(app, name, role):
    """Overview has the same section, which GTK 4.8 exposes even while it is hidden."""
    def search():
        nodes = [node for node in window.walk(app.root()) if node.name == name and node.getRoleName() in role]
        return [node for node in nodes if app.box(node)[2] < 400][-1:]
    return app.wait(search, name)[0]


def wait_for_rows(app, table, wanted, columns):
    def matches():
        body = next(node for node in in_details(app, table, ("tree table", "table")) if node.getRoleName() == "list")
        return [[re.sub(r"\s", " ", cell[0].name) for cell in row][:columns] for row in body] == wanted
    app.wait(matches, f"{wanted} in {table}")


def toggle(app, name):
    app.click(in_details(app, name, ("check box",)))


class Memory(window.TestCase):
    def test_levels_follow_the_selected_function(self):
        app = self.start(memory_samples.write(self.folder, memory_samples.LOADS))
        app.wait_for_text("L3 cache miss")
        app.show_page("functions")
        wait_for_rows(app, "Memory Accesses",
                      [["L1 cache", "74.3 %", "5.0"], ["L2 cache", "24.8 %", "20"], ["Unknown", "1.0 %", "8.0"]], 3)

        toggle(app, "Cost by latency")
        wait_for_rows(app, "Memory Accesses", [["L1 cache", "1.0 %"], ["L3 cache", "4.0 %"],
                                               ["L3 cache miss", "20.0 %"], ["Local memory", "75.0 %"]], 2)
        toggle(app, "Leave out callees")
        wait_for_rows(app, "Memory Accesses", [["L1 cache"], ["L3 cache"], ["Local memory"]], 1)


class Waiting(window.TestCase):
    def test_states_stay_apart(self):
        program = harness.compile_program(self.folder, SLEEPER)
        recording = harness.record(self.folder, [program], "-e", "cpu-clock:u", "--switch-events", "-g")
        app = self.start(recording)
        app.show_page("functions")
        wait_for_rows(app, "Wall-Clock Time", [["Running"], ["Waiting for a CPU"], ["Blocked"]], 1)
        app.wait_for_no_text("[blocked]")

        toggle(app, "Use as cost")
        app.wait_for_text("[blocked]")
        app.show_page("flame-graph")
        app.wait(lambda: app.texts().count("Blocked") >= 2, "the legends of the graph and the timeline")

        app.show_page("functions")
        toggle(app, "Use as cost")
        app.wait(lambda: app.state("win.event") == "cpu-clock:u")


if __name__ == "__main__":
    harness.main()
