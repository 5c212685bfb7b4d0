"""Waiting that ends at a time limit, or at once when the user interrupts."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from stratiform.cloud.background import in_background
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
        outcome = in_background(work)
        while not wait([outcome], timeout=0.1).done:
            self.sleep(0)
            if not self.remaining:
                return None
        return outcome.result()
