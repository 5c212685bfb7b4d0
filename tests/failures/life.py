"""One resource, taken through its life while the sandbox misbehaves."""

import threading

from tests.failures.subjects import POLLS, WRITE_METHODS

NAME = "s-one"


class CtrlC(threading.Event):
    """The provider's stop signal. It is set at the first wait for which `when` holds, so no clock is involved."""

    when = None

    def wait(self, timeout=None):
        if self.when and self.when():
            self.set()
        return super().wait(timeout)

    def clear(self):
        self.when = None
        super().clear()


class Life:
    def __init__(self, subject, driver, sandbox):
        self.subject = subject
        self.driver = driver
        self.sandbox = sandbox
        self.resource = driver.resource(subject.type)
        driver.stop = CtrlC()

    def config(self, verb):
        return self.subject.config(NAME, *(self.subject.edits[:1] if verb == "update" else ()))

    def do(self, verb):
        self.sandbox.clear_requests()
        return self.resource.destroy() if verb == "delete" else self.resource.apply(self.config(verb))

    def spoil_writes(self, **fault):
        for method in WRITE_METHODS:
            self.sandbox.fault(method=method, path=f"^/{self.subject.service}/(?!.*({POLLS}))", **fault)

    def spoil_reads(self, **fault):
        self.sandbox.fault(method="GET", path=f"^/{self.subject.service}/(?!.*({POLLS}))", **fault)

    def spoil_polls(self, **fault):
        self.sandbox.fault(path=POLLS, **fault)

    def statuses(self):
        return [request["status"] for request in self.sandbox.requests()]

    def calm(self):
        self.sandbox.clear_faults()
        self.driver.stop.clear()

    def live(self):
        return self.subject.live(self.sandbox)

    def assert_agrees(self):
        assert self.subject.stored(self.resource.state) == self.live()

    def assert_done(self, verb):
        """The step succeeded, and left nothing for another apply to do."""
        assert not self.resource.errors, self.resource.errors
        self.calm()
        self.assert_agrees()
        assert self.live() == ([] if verb == "delete" else [NAME])
        assert verb == "delete" or self.resource.action(self.config(verb)) == "none"

    def recover(self, verb):
        """On a better day, one more apply is enough."""
        self.calm()
        self.do(verb)
        self.assert_done(verb)
