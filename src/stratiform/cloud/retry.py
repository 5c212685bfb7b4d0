"""Trying again after failures that pass."""

import random
from collections.abc import Callable
from typing import TypeVar

from stratiform.cloud.deadline import Deadline
from stratiform.cloud.errors import ApiError

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10
_PATIENCE_MINUTES = 5


def with_retries(attempt: Callable[[], T], deadline: Deadline, *, attempts: int | None = None) -> T:
    """Retry with jittered backoff until the deadline. `attempts` bounds all failures but rate limits, which refill.

    A refusal that is still the same after a few minutes is raised, because a daily quota or an outage would otherwise
    stay hidden until the timeout. A busy object and a lost connection are not refusals, and get the whole time.
    """
    patience: dict[tuple[int, frozenset[str]], Deadline] = {}
    count, longest = 0, _FIRST_PAUSE
    while True:
        count += 1
        try:
            return attempt()
        except ApiError as error:
            spent = attempts is not None and count >= attempts and not error.throttled
            if not error.transient or spent or deadline.remaining <= error.retry_after:
                raise
            if error.status >= 400 and not error.busy:
                # The message is not compared, since it can hold a time or a request's id.
                refusal = error.status, frozenset(error.reasons)
                left = patience.setdefault(refusal, Deadline(60 * _PATIENCE_MINUTES, deadline.stop)).remaining
                if left <= error.retry_after:
                    error.add_advice(f"This refusal lasts longer than {_PATIENCE_MINUTES} minutes. Try again later.")
                    raise
            longest = min(2 * longest, _LONGEST_PAUSE)
            pause = max(random.uniform(_FIRST_PAUSE / 2, longest), error.retry_after)
        deadline.sleep(pause)
