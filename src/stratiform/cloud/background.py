"""Making a call while the caller goes on."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """The work runs on a thread of its own, which does not keep the process alive."""
    future: Future[T] = Future()
    try:
        threading.Thread(target=_store_outcome, args=(future, work), daemon=True).start()
    except RuntimeError:
        # The system has no thread to spare, and waiting for one could last for ever if every caller did so.
        _store_outcome(future, work)
    return future


def _store_outcome(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as failure:
        future.set_exception(failure)
