import pytest

from stratiform.cloud import retry
from stratiform.engine import pending
from tests.failures.life import Life
from tests.failures.subjects import SUBJECTS, prepare

LONGEST_STEP_SECONDS = 60


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retry, "_FIRST_PAUSE", 0.001)
    monkeypatch.setattr(retry, "_LONGEST_PAUSE", 0.01)


@pytest.fixture(autouse=True)
def no_wait_for_hours(monkeypatch):
    """A test that goes wrong would otherwise wait out the resource's own timeout."""
    deadline_for = pending.deadline_for
    monkeypatch.setattr(pending, "deadline_for", lambda *given: deadline_for(*given).within(LONGEST_STEP_SECONDS))


@pytest.fixture(params=SUBJECTS)
def life(request, driver, sandbox):
    prepare(sandbox, request.param)
    return Life(SUBJECTS[request.param], driver, sandbox)
