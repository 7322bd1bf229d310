"""Opens local files in headless Chromium, and drives it with real input through its DevTools pipe.

    with browser.Browser() as page:
        page.open(path.as_uri())
        page.click(100, 50)
        page.wait("document.title == 'done'")
"""
import fcntl
import json
import os
import select
import subprocess
import time

import harness

# It resolves no host name, so it can reach nothing but files. speedscope draws with WebGL.
OPTIONS = ("--headless", "--remote-debugging-pipe", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync", "--disable-quic", "--disable-dev-shm-usage",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--use-angle=swiftshader", "--enable-unsafe-swiftshader")


class Browser:
    def __init__(self):
        program = harness.require_tool("chromium")
        (their_input, self.input), (self.output, their_output) = os.pipe(), os.pipe()

        def connect():
            for number, copy in enumerate([fcntl.fcntl(fd, fcntl.F_DUPFD, 10) for fd in (their_input, their_output)]):
                os.dup2(copy, 3 + number)

        self.log = harness.scratch() / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [program, *OPTIONS, f"--user-data-dir={harness.scratch()}", *["--no-sandbox"] * (os.geteuid() == 0)],
                env=harness.environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log, close_fds=False,
                preexec_fn=connect)
        os.close(their_input)
        os.close(their_output)
        self.received, self.last_id, self.session = b"", 0, None
        self.problems = []  # uncaught exceptions

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        os.close(self.input)  # which ends it
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.output)

    def _receive(self):
        while b"\0" not in self.received:
            more = select.select([self.output], [], [], harness.TIMEOUT)[0] and os.read(self.output, 1 << 20)
            if not more:
                raise AssertionError("Chromium does not answer:\n" + self.log.read_text(errors="replace")[-4000:])
            self.received += more
        message, self.received = self.received.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters}
        os.write(self.input, json.dumps({**request, "sessionId": self.session} if self.session else request).encode()
                 + b"\0")
        while (message := self._receive()).get("id") != request["id"]:
            if message.get("method") == "Runtime.exceptionThrown":
                self.problems.append(message["params"])
            elif message.get("method") == "Page.javascriptDialogOpening":
                raise AssertionError(f"the page says: {message['params']['message']}")
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, url, size=(1200, 800)):
        """Goes to `url` in a new tab."""
        self.session, self.problems = None, []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Runtime.enable")
        self.call("Page.enable")
        self.resize(*size)
        self.call("Page.navigate", url=url)
        self.wait("location.protocol == 'file:' && document.readyState == 'complete'")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{expression}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def wait(self, expression):
        """Returns the first true value of `expression`."""
        deadline = time.monotonic() + harness.TIMEOUT
        while not (value := self.evaluate(expression)):
            if self.problems or time.monotonic() > deadline:
                raise AssertionError(f"gave up waiting for {expression}: {self.problems}")
            time.sleep(0.1)
        return value

    def click(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def key(self, *keys):
        """Each is a character, or a name such as "Escape"."""
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
