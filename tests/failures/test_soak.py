import pytest

from stratiform.engine import apply
from tests.soak import soak


def test_a_few_rounds_of_the_soak():
    tally = soak(rounds=10, seed=1)
    assert 0 < tally["failed applies"] < tally["applies"]


def test_the_soak_notices_a_provider_that_forgets_what_it_made(monkeypatch):
    monkeypatch.setattr(apply, "_failed_create", lambda call, failure: call.diagnostics.report(failure))
    with pytest.raises(AssertionError, match=r"Orphans|The name is taken"):
        soak(rounds=50, seed=1)
