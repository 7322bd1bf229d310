"""The exports that a browser opens: the SVG's script, and the JSON in speedscope itself."""
import base64
import hashlib
import io
import json
import os
import tarfile
import tempfile
from pathlib import Path

import browser
import harness
from exporting import EXAMPLE, PID, export, write_hostile, write_known, write_recording

SPEEDSCOPE = "1.25.0"
SPEEDSCOPE_SHA512 = "cpf9HWTZf1ijLXBJrk87Ve/54tnYx6rlf0gUThvn3ook6h63hLXVOQiMf44PT+XoV503cPfvfiT5gP5vojp6Ag=="

VISIBLE_FRAMES = """Array.from(document.querySelectorAll('#frames > g'), frame => {
  const box = frame.children[1].getBoundingClientRect();
  return {name: frame.firstChild.textContent.split('\\n')[0], label: frame.lastChild.textContent, x: box.x, y: box.y,
          width: Math.round(box.width), matches: frame.classList.contains('match')};
}).filter(frame => frame.width > 0)"""
SANDWICH_ROWS = """Array.from(document.querySelectorAll('tr'), row => Array.from(row.cells, cell => cell.textContent))
  .filter(cells => cells[0].includes('%'))"""


def unpack_speedscope():
    """Returns its page. The package is fetched once for a build folder, by the user's own npm settings."""
    package = harness.BUILD_ROOT / f"speedscope-{SPEEDSCOPE}.tgz"
    if not package.exists():
        with tempfile.TemporaryDirectory(dir=package.parent) as folder:
            done = harness.run([harness.require_tool("npm"), "pack", f"speedscope@{SPEEDSCOPE}", "--fetch-retries=1"],
                               cwd=folder, env={"HOME": os.environ.get("HOME", harness.HOME)}, status=None)
            if done.returncode:
                harness.unavailable(f"npm could not fetch speedscope {SPEEDSCOPE}: {done.stderr[-300:]}")
            Path(folder, package.name).rename(package)

    content, folder = package.read_bytes(), harness.scratch()
    assert base64.b64encode(hashlib.sha512(content).digest()).decode() == SPEEDSCOPE_SHA512, f"{package} is altered"
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            if member.isfile() and member.name.startswith("package/dist/release/"):
                (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    return folder / "index.html"


class InBrowser(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.page = browser.Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assertEqual(self.page.problems, [])


class FlameGraph(InBrowser):
    def open(self, *args):
        harness.cli("export", "-o", self.folder / "graph.svg", *args)
        self.page.open((self.folder / "graph.svg").as_uri(), size=(1024, 600))

    def widths(self):
        return [(frame["name"], frame["width"]) for frame in self.page.evaluate(VISIBLE_FRAMES)]

    def click(self, name):
        frame = next(frame for frame in self.page.evaluate(VISIBLE_FRAMES) if frame["name"] == name)
        self.page.click(frame["x"] + 5, frame["y"] + 5)

    def text(self, name):
        return self.page.evaluate(f"document.getElementById('{name}').textContent")

    def search(self, text):
        self.page.key("Escape", "/", *text)
        return [frame["name"] for frame in self.page.evaluate(VISIBLE_FRAMES) if frame["matches"]], self.text("matched")

    def test_zoom(self):
        self.open(write_known(self.folder))
        whole = self.widths()
        self.assertEqual(whole[:4], [("All", 999), ("main", 899), ("work", 99), ("parse", 599)])

        self.click("parse")
        self.assertEqual(self.widths(), [("All", 999), ("main", 999), ("parse", 999), ("lex", 666)])
        self.assertEqual(self.text("status").split(), "60.0 % (6.00 ms) parse".split())
        self.page.click(*self.page.evaluate(
            "(box => [box.x + 5, box.y + 5])(document.querySelector('button').getBoundingClientRect())"))
        self.assertEqual(self.widths(), whole)

        self.page.resize(524, 600)
        self.page.wait(VISIBLE_FRAMES + "[0].width == 499")

    def test_keys(self):
        self.open(write_known(self.folder))
        self.page.key("ArrowUp", "ArrowUp", "ArrowRight", "Enter")
        self.assertEqual(self.widths(), [("All", 999), ("work", 999), ("draw", 999)])
        self.page.key("Escape")
        self.assertEqual(len(self.widths()), 8)

    def test_a_tall_graph_opens_at_its_root_with_the_controls_in_sight(self):
        self.open(write_recording(self.folder, [(["ping", "pong"] * 100, 1000)]))
        self.page.wait("""['#frames rect', 'input', '#status'].map(query => document.querySelector(query))
          .map(node => node.getBoundingClientRect()).every(box => box.top >= 0 && box.bottom <= innerHeight)""")

    def test_search_counts_each_sample_once(self):
        self.open(write_known(self.folder))
        self.assertEqual(self.search("WALK"), (["walk", "walk"], "Matched: 30.0 %"))
        self.assertEqual(self.search("^(parse|lex|draw)$"), (["parse", "draw", "lex"], "Matched: 70.0 %"))
        self.assertEqual(self.search("("), ([], "No frame in the picture matches"))

    def test_search_owns_up_to_frames_that_were_left_out(self):
        self.open("--width", 400, EXAMPLE)
        self.assertRegex(self.search("intersect_box")[1], r"^Matched: at least \d")

    def test_names_stay_text(self):
        recording, names = write_hostile(self.folder)
        self.open(recording)
        for name in names:
            self.click(name)
            self.assertEqual(self.page.evaluate(VISIBLE_FRAMES)[-1]["label"], name)
            self.assertTrue(self.text("status").endswith(name))
            self.page.key("Escape")
        self.assertEqual(self.page.evaluate("document.querySelectorAll('script').length"), 1)


class Speedscope(InBrowser):
    def open(self, *args):
        """Hands the export over as speedscope's own command does, and goes to the table of functions."""
        content = base64.b64encode(export("speedscope", *args)).decode()
        (self.folder / "load.js").write_text(f"speedscope.loadFileFromBase64('out.speedscope.json', '{content}')")
        self.page.open(f"{unpack_speedscope().as_uri()}#localProfilePath={self.folder}/load.js&view=sandwich",
                       size=(1000, 900))
        self.page.wait(SANDWICH_ROWS + ".length")

    def table(self):
        """From each name to its total and self cost."""
        return {name: (total.split()[0], own.split()[0]) for total, own, name in self.page.evaluate(SANDWICH_ROWS)}

    def test_known_numbers_in_all_threads_and_in_one(self):
        self.open(write_known(self.folder))
        self.assertEqual(self.table(), {
            "main": ("9.00ms", "0.00ns"), "parse": ("6.00ms", "2.00ms"), "lex": ("4.00ms", "4.00ms"),
            "walk": ("3.00ms", "3.00ms"), "work": ("1.00ms", "0.00ns"), "draw": ("1.00ms", "1.00ms")})

        for name in f"app ({PID})", f"painter ({PID + 1})":
            self.page.key("n")
            self.page.wait(f"document.body.innerText.includes({json.dumps(name)})")
        self.assertEqual(self.table(), {"work": ("1.00ms", "0.00ns"), "draw": ("1.00ms", "1.00ms")})

    def test_it_agrees_with_the_report(self):
        options = "--filter", "shade", "--merge", "reflect", EXAMPLE
        self.open("--weight", "samples", *options)
        self.assertEqual(self.table(), {row["symbol"]: (f"{row['total_samples']:,}", f"{row['self_samples']:,}")
                                        for row in harness.cli_json("report", *options)["rows"]})

    def test_names_arrive_whole(self):
        recording, names = write_hostile(self.folder)
        self.open(recording)
        self.assertCountEqual(self.table(), ["main", *names])

    def test_a_thread_is_in_time_order(self):
        content = json.loads(export("speedscope", "--comm", "app", write_known(self.folder)))
        names, (profile,) = [frame["name"] for frame in content["shared"]["frames"]], content["profiles"]
        self.assertEqual([(";".join(names[i] for i in stack), weight)
                          for stack, weight in zip(profile["samples"], profile["weights"])],
                         [("main;parse;lex", 4_000_000), ("main;parse", 2_000_000), ("main;walk;walk", 3_000_000)])


if __name__ == "__main__":
    harness.main()
