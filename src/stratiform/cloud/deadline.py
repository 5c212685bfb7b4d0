"""Waiting that ends at a time limit, or at once when the user interrupts."""

import queue
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from stratiform.cloud.errors import Interrupted

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self.seconds = seconds
        self.stop = stop
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.remaining), self.stop)

    def sleep(self, seconds: float) -> None:
        if self.stop.wait(min(seconds, self.remaining)):
            raise Interrupted

    def abandonable(self, work: Callable[[], T]) -> T | None:
        """Run a call that may block for minutes. None means that the time ran out first."""
        outcome: queue.SimpleQueue[tuple[T] | Exception] = queue.SimpleQueue()

        def run() -> None:
            try:
                outcome.put((work(),))
            except Exception as failure:
                outcome.put(failure)

        try:
            threading.Thread(target=run, daemon=True).start()
        except RuntimeError:
            # The system has no thread to spare, and waiting for one could last for ever if every caller did so.
            return work()
        while True:
            try:
                result = outcome.get(timeout=0.1)
            except queue.Empty:
                self.sleep(0)
                if not self.remaining:
                    return None
                continue
            if isinstance(result, Exception):
                raise result
            return result[0]
