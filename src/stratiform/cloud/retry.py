"""Trying again after failures that pass."""

from collections.abc import Callable
from typing import TypeVar

from stratiform.cloud.deadline import Deadline
from stratiform.cloud.errors import ApiError

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10


def with_retries(attempt: Callable[[], T], deadline: Deadline, *, attempts: int | None = None) -> T:
    """Retry with jittered backoff until the deadline. `attempts` bounds all failures but rate limits, which refill."""
    try:
        return attempt()
    except ApiError as error:
        if not error.transient:
            raise
        pending = [error]
    # Most runs never fail, and so never pay for this import.
    import tenacity

    backoff = tenacity.wait_random_exponential(multiplier=2 * _FIRST_PAUSE, min=_FIRST_PAUSE / 2, max=_LONGEST_PAUSE)

    def failure(state: tenacity.RetryCallState) -> ApiError:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, ApiError)
        return error

    def give_up(state: tenacity.RetryCallState) -> bool:
        spent = attempts is not None and state.attempt_number >= attempts and not failure(state).throttled
        return spent or deadline.remaining <= failure(state).retry_after

    def replay_then_attempt() -> T:
        if pending:
            raise pending.pop()
        return attempt()

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: isinstance(error, ApiError) and error.transient),
        wait=lambda state: max(backoff(state), failure(state).retry_after),
        stop=give_up,
        sleep=deadline.sleep,
        reraise=True,
    )(replay_then_attempt)
