"""How long a failing call is tried, on a clock that only the pauses move."""

from types import SimpleNamespace

import pytest

from stratiform.cloud import ApiError, Deadline
from stratiform.cloud.retry import with_retries

HOURS = 2 * 3600


def refusal(status, reason="", retry_after=0):
    error = {"message": "The daily quota is used up.", "errors": [{"reason": reason}]}
    return ApiError("POST", "https://api.test/v1/environments", status, error, retry_after=retry_after)


@pytest.fixture
def give_up(monkeypatch):
    """Retries a write whose failure is a function of the time. Gives the time at which it ended, and the error."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr("stratiform.cloud.deadline.time", SimpleNamespace(monotonic=lambda: clock.now))
    stop = SimpleNamespace(wait=lambda seconds: setattr(clock, "now", clock.now + seconds))

    def run(failure):
        def attempt():
            raise failure(clock.now)

        with pytest.raises(ApiError) as caught:
            with_retries(attempt, Deadline(HOURS, stop))
        return clock.now, caught.value

    return run


@pytest.mark.parametrize(("status", "reason"), [(429, ""), (503, ""), (403, "rateLimitExceeded")])
def test_a_refusal_that_does_not_change_is_shown_after_five_minutes(give_up, status, reason):
    seconds, error = give_up(lambda _: refusal(status, reason))
    assert 300 <= seconds <= 310
    assert "The daily quota is used up." in error.detail
    assert "longer than 5 minutes" in error.detail


def test_a_create_that_is_always_refused_shows_googles_message_before_its_timeout(driver, sandbox, monkeypatch):
    monkeypatch.setattr("stratiform.cloud.retry._PATIENCE_MINUTES", 0.005)
    sandbox.fault(method="POST", path="/networks$", status=429, message="The daily quota is used up.")
    network = driver.resource("google_compute_network")
    network.apply({"name": "main", "timeouts": {"create": "1m"}})
    assert "The daily quota is used up." in network.errors
    assert "Try again later" in network.errors
    assert network.state is None
    assert len(sandbox.writes()) > 1


def test_another_refusal_gets_five_minutes_of_its_own(give_up):
    assert 500 <= give_up(lambda now: refusal(429 if now < 200 else 503))[0] <= 520


def test_refusals_that_take_turns_end_too(give_up):
    assert give_up(lambda now: refusal(500 if now % 20 < 10 else 503))[0] < 600


def test_a_refusal_that_says_it_will_last_is_shown_at_once(give_up):
    assert give_up(lambda _: refusal(429, retry_after=3600))[0] == 0


@pytest.mark.parametrize(("status", "reason"), [(400, "resourceNotReady"), (409, "operationInProgress"), (0, "")])
def test_a_busy_object_and_a_lost_connection_get_the_whole_timeout(give_up, status, reason):
    assert give_up(lambda _: refusal(status, reason))[0] == pytest.approx(HOURS)
