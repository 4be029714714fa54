"""Drives headless Chromium over its DevTools pipe, so no port is opened.

    browser = Browser()
    browser.open(path)
    browser.click("#invert")
    browser.texts("#functions td")

`requests` lists what the open page has asked for, and `errors` what it has thrown or been refused.
"""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest

TIMEOUT = 60
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--disable-extensions", "--disable-features=BackForwardCache,RenderDocument",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
SETTLED = """new Promise(function check(done) {
    document.body?.dataset.state ? done(document.body.dataset.state) : setTimeout(check, 5, done);
})"""


class Browser:
    def __init__(self, width=1200, height=800, scale=1):
        if not CHROMIUM:
            raise unittest.SkipTest("Chromium is not installed")
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", CHROMIUM, *FLAGS,
             f"--user-data-dir={self.home.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=os.environ | {"HOME": self.home.name})
        self.unread, self.last_id, self.session = b"", 0, {}
        self.requests, self.errors, self.loaded = [], [], False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.home.cleanup()

    def _receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], TIMEOUT)[0]
            if not (ready and (more := os.read(self.process.stdout.fileno(), 1 << 20))):
                raise RuntimeError("Chromium does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        self.loaded |= event == "Page.loadEventFired"
        if event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif event == "Runtime.exceptionThrown":
            self.errors.append(details["exceptionDetails"])
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.errors.append(details["entry"]["text"])
        return message

    def call(self, method, **params):
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._receive()).get("id") != self.last_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True,
                           returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result']}")
        return answer["result"].get("value")

    def open(self, path, fragment=""):
        """Loads a page afresh, and waits until it has drawn itself."""
        self.requests, self.errors, self.loaded = [], [], False
        self.call("Page.navigate", url=f"{path.as_uri()}?{self.last_id}#{fragment}")
        while not self.loaded:
            self._receive()
        if self.evaluate(SETTLED) != "drawn":
            raise RuntimeError(f"the page failed: {self.errors}")

    def fragment(self):
        return self.evaluate("location.hash.slice(1)")

    def texts(self, selector):
        """Of each element that matches and is shown, with single spaces."""
        texts = self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                              ".filter(e => e.checkVisibility()).map(e => e.innerText)")
        return [" ".join(text.split()) for text in texts]

    def point(self, selector, across=0.5, down=None):
        """A share of the way across an element, and some pixels down it or else half way."""
        box = self.evaluate(f"document.querySelector({json.dumps(selector)})"
                            ".getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + (down or box["height"] / 2)}

    def hover(self, *where):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **self.point(*where))

    def drag(self, start, end):
        for kind, point in (("mousePressed", start), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def click(self, *where):
        self.drag(*[self.point(*where)] * 2)

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key * (len(key) == 1))
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self):
        """The bytes of a PNG file."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
