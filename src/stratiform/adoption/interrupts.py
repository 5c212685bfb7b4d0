"""Putting off Ctrl-C and SIGTERM until a point at which it is safe to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_received: list[int] = []


class Interrupted(Exception):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.status = 128 + number


@contextmanager
def deferred() -> Iterator[None]:
    """Inside this block a signal only makes the next `check` raise, so it cannot cut a write or a restore short."""
    _received.clear()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda received, _: _received.append(received)) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _received.clear()


def check() -> None:
    if _received:
        raise Interrupted(_received[0])
