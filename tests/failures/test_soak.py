import pytest

from stratiform.engine.runner import applying
from tests.soak import soak

pytestmark = pytest.mark.sweep


def test_a_few_rounds_of_the_soak():
    tally = soak(rounds=10, seed=1)
    assert 0 < tally["failed applies"] < tally["applies"]


def test_the_soak_notices_a_provider_that_forgets_what_it_made(monkeypatch):
    monkeypatch.setattr(applying, "_failed_create", lambda run, failure: run.session.diagnostics.report(failure))
    with pytest.raises(AssertionError, match=r"Orphans|The name is taken"):
        soak(rounds=50, seed=1)


def test_the_soak_notices_a_record_that_its_old_owner_deletes(monkeypatch):
    monkeypatch.setattr("stratiform.services.dns.history.History.since", lambda *arguments: [])
    monkeypatch.setattr("tests.soak.STEPS_PER_ROUND", 0)
    monkeypatch.setattr("tests.soak.Soak.settle", lambda self: None)
    with pytest.raises(AssertionError, match="Deleted another block's record"):
        soak(rounds=50, seed=1)
