"""The threads that run the CLI's calls."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any


class Workers:
    """Gives each call a thread, since a call may wait for an hour. If none can be started, the call waits its turn.

    ThreadPoolExecutor raises in that case and still runs the call later, so a write would be reported as failed.
    """

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._calls = 0
        # One thread always exists, so every call's turn comes.
        self._add_thread()

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((call, future))
        with self._lock:
            self._calls += 1
            with suppress(RuntimeError):
                while self._threads < self._calls:
                    self._add_thread()
        return future

    def _add_thread(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()
        self._threads += 1

    def _work(self) -> None:
        while True:
            call, future = self._queue.get()
            # A call that the CLI cancelled while it waited is not run.
            if future.set_running_or_notify_cancel():
                _store_outcome(future, call)
            with self._lock:
                self._calls -= 1


def run_now(call: Callable[[], Any]) -> Future[Any]:
    """Like `Workers.submit`, on the caller's thread."""
    future: Future[Any] = Future()
    _store_outcome(future, call)
    return future


def _store_outcome(future: Future[Any], call: Callable[[], Any]) -> None:
    try:
        future.set_result(call())
    except Exception as failure:
        future.set_exception(failure)
