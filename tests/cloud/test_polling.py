import threading
from itertools import pairwise
from types import SimpleNamespace

import pytest

from stratiform.cloud import Access, operations, path_to
from stratiform.cloud.services import base_url
from stratiform.values import Problem


def looks(monkeypatch, poll_interval=None, until=3600):
    """The times of the looks at an operation, on a clock that only sleeping moves."""
    clock = SimpleNamespace(now=0.0, remaining=1, stop=threading.Event())
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(operations, "time", SimpleNamespace(monotonic=lambda: clock.now))
    client = SimpleNamespace(deadline=clock, cloud=SimpleNamespace(access=Access({}, poll_interval=poll_interval)))
    times = []
    for _ in operations.rounds(client):
        times.append(clock.now)
        if clock.now > until:
            return times
    return times


def test_an_end_is_noticed_soon_without_hammering(monkeypatch):
    times = looks(monkeypatch)
    for earlier, later in pairwise(times):
        assert later - earlier <= min(10, max(0.25, 0.05 * earlier))
    assert len(times) < 600


def test_a_poll_interval_is_kept_to(monkeypatch):
    assert looks(monkeypatch, 10, until=25) == [0, 10, 20, 30]


@pytest.mark.parametrize("typed", ["http://h/dns/v1/", "http://h/dns/v1", "http://h/dns/", "http://h/dns"])
def test_endpoint_spellings(typed):
    assert base_url("dns", typed) == "http://h/dns/v1/"


def test_a_value_stays_one_path_segment():
    assert path_to("zones/{name}/x", {"name": "a/../b?c#d"}) == "zones/a%2F..%2Fb%3Fc%23d/x"
    with pytest.raises(Problem):
        path_to("zones/{name}/x", {"name": ".."})
