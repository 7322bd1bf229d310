"""What a debuginfod server does wrong is reported, and is forgotten by the next load."""
import http.server
import threading

import harness
import sample_writer
from symbolize import build_id

SOURCE = "int main(void) { return 0; }\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.answer is None:
            self.server.released.wait()
            return
        status, body, *length = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(length[0] if length else len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Servers(harness.TestCase):
    def setUp(self):
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.requests, self.server.released = [], threading.Event()
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        for cleanup in self.server.server_close, self.server.shutdown, self.server.released.set:
            self.addCleanup(cleanup)

        program = harness.compile_program(self.folder, SOURCE, "-Wl,--build-id")
        self.good = program.read_bytes()
        recording = sample_writer.Recording()
        recording.map("/gone/program", sample_writer.BASE, 4096, identity=bytes.fromhex(build_id(program)))
        recording.sample(recording.event("cycles"))
        self.recording = recording.write(self.folder / "perf.data")
        program.unlink()

    def load(self, answer, cache="cache", **env):
        """The program's state and problems, when every request gets `answer`."""
        self.server.answer = answer
        self.server.requests.clear()
        found = harness.cli_json("info", "--debuginfod", f"http://127.0.0.1:{self.server.server_port}", self.recording,
                                 env={"no_proxy": "127.0.0.1", "XDG_CACHE_HOME": self.folder / cache,
                                      "HOME": self.folder, **env})
        binary, = (binary for binary in found["binaries"] if binary["path"] == "/gone/program")
        return binary["state"], " ".join(binary["problems"])

    def test_bad_answers_do_not_stick(self):
        stranger = harness.compile_program(self.folder, SOURCE, "-Wl,--build-id=0x1234", name="other").read_bytes()
        for i, (answer, words) in enumerate([
                ((200, b"<html>Log in</html>"), "damaged or wrong"), ((200, stranger), "damaged or wrong"),
                ((200, self.good[:-2000]), "damaged or wrong"), ((200, self.good[:99], 9999), "whole answer"),
                ((503, b""), "status 503")]):
            with self.subTest(i):
                state, problems = self.load(answer, f"cache{i}")
                self.assertEqual(state, "missing")
                self.assertIn(words, problems)
                self.assertEqual(self.load((200, self.good), f"cache{i}"), ("verified", ""))

    def test_a_miss_is_remembered(self):
        for n_requests in 2, 0:
            self.assertEqual(self.load((404, b"")), ("missing", ""))
            self.assertEqual(len(set(self.server.requests)), n_requests)

    def test_a_stalled_server_is_asked_for_one_file_only(self):
        self.assertIn("stalled for 1 second", self.load(None, DEBUGINFOD_TIMEOUT=1)[1])
        self.assertLessEqual(len(set(self.server.requests)), 1)
        self.assertEqual(self.load((200, self.good)), ("verified", ""))


if __name__ == "__main__":
    harness.main()
