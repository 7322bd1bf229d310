"""A server on loopback that answers as GitHub does for the Linux source, with made-up catalogs."""
import hashlib
import http.server
import json
import posixpath
import re
import threading

ARCH = "tools/perf/pmu-events/arch"
MAPFILE = """Family-model,Version,Filename,EventType
GenuineIntel-6-(4E|5E),v1,skylake,core
AuthenticAMD-25-[0-9A-F],v1,amdzen3,core
AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen4,core
"""


def events(*names):
    return json.dumps([{"EventName": name, "EventCode": hex(0x61 + number), "BriefDescription": f"About {name}"}
                       for number, name in enumerate(names)])


FILES = {
    "x86/mapfile.csv": MAPFILE,
    "x86/skylake/cache.json": events("sky.cache"),
    "x86/amdzen3/cache.json": events("three.cache"),
    "x86/amdzen4/cache.json": events("four.cache"),
    "x86/amdzen4/core.json": events("four.core"),
    "arm64/mapfile.csv": "# MIDR\n0x00000000410fd0c0,v1,arm/neoverse-n1,core\n",
    "arm64/common.json": events("standard"),
    "arm64/arm/neoverse-n1/bus.json": json.dumps([{"ArchStdEvent": "STANDARD"}]),
    "arm64/arm/neoverse-n1/shared.json": "../other/shared.json",  # how git keeps a link
    "arm64/arm/other/shared.json": events("linked"),
}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        pass

    def do_GET(self):
        listing = re.fullmatch(rf"/repos/torvalds/linux/contents/{ARCH}/(.*)\?ref=([0-9a-f]{{40}})", self.path)
        file = re.fullmatch(rf"/torvalds/linux/[0-9a-f]{{40}}/{ARCH}/(.*)", self.path)
        name = (listing or file or [None, self.path])[1]
        body = self.server.list(name) if listing else self.server.files.get(name, "").encode()
        fault = self.server.faults.get(name)
        self.server.requests.append(name)

        if isinstance(fault, bytes):
            body = fault
        if fault != "silence":
            self.send_response(fault if isinstance(fault, int) else 200 if body else 404)
            self.send_header("Content-Length", str(len(body) + (1000 if fault == "more" else 0)))
            self.end_headers()
            self.wfile.write({"cut": body[:9], "stall": body[:9], "more": body + b"  "}.get(fault, body))
        if fault in ("silence", "stall", "more"):
            self.server.stalled.set()
            self.rfile.read()
            self.server.abandoned.set()
        self.close_connection = fault is not None


class Server(http.server.ThreadingHTTPServer):
    """`faults` has, by the path of a file or folder: a status, other bytes, "cut" (the connection ends early),
    "silence", "stall" (silence within the body) or "more" (too much, and then silence)."""

    def __init__(self, test):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.requests = dict(FILES), {}, []
        self.stalled, self.abandoned = threading.Event(), threading.Event()
        self.env = {"PERFSCOPE_CATALOG_SERVER": f"http://127.0.0.1:{self.server_port}",
                    "GIO_USE_PROXY_RESOLVER": "dummy"}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)

    def handle_error(self, *args):
        """A client that gives up resets the connection."""
        self.abandoned.set()

    def list(self, folder):
        entries = [{"name": "sys", "type": "dir", "size": 0, "sha": "0" * 40}]
        for path, text in self.files.items():
            blob = b"blob %d\0%s" % (len(text.encode()), text.encode())
            if posixpath.dirname(path) == folder:
                entries.append({"name": posixpath.basename(path), "type": "file", "size": len(text.encode()),
                                "sha": hashlib.sha1(blob).hexdigest(), "_links": {}})
        return json.dumps(entries).encode()
