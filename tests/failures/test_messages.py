"""Mistakes of set-up, and bugs of our own: each is one message."""

import re

import pytest

from stratiform.cloud import ApiError
from stratiform.engine.runner.run import Run
from stratiform.values import Problem
from tests.failures.life import NAME

SECRET = "MIIEvQIBADANBg"


def only_error(resource):
    [error] = [each for each in resource.diagnostics if each.severity == "error"]
    return f"{error.summary}: {error.detail}"


def test_a_missing_project(life):
    life.driver.settings["project"] = None
    error = only_error(life.do("create"))
    assert "Set `project` on the resource, or `project` on the stratiform provider" in error
    assert not life.sandbox.requests()


def test_a_disabled_api(life):
    life.sandbox.fault(status=403, reason="accessNotConfigured", message="The API has not been used in this project.")
    error = only_error(life.do("create"))
    assert error.startswith("The API is not enabled")
    assert re.search(r"gcloud services enable \S+ --project \S+`", error)
    assert life.resource.state is None


def test_the_disabled_api_and_its_project_are_the_ones_that_google_names():
    url = "https://dns.googleapis.com/dns/v1/projects/demo/managedZones"
    bare = ApiError("GET", url, 403, {"errors": [{"reason": "accessNotConfigured"}]})
    assert "`gcloud services enable dns.googleapis.com --project demo`" in bare.detail
    facts = {"service": "compute.googleapis.com", "consumer": "projects/1234"}
    detailed = ApiError("GET", url, 403, {"details": [{"reason": "SERVICE_DISABLED", "metadata": facts}]})
    assert "`gcloud services enable compute.googleapis.com --project 1234`" in detailed.detail


def test_malformed_credentials(life, tmp_path):
    for credentials in (f'{{"private_key": "{SECRET}', f'{{"type": "{SECRET}"}}', SECRET, str(tmp_path)):
        life.driver.settings["credentials"] = credentials
        try:
            error = only_error(life.do("create"))
        except Problem as at_plan:
            error = str(at_plan)
        assert "`credentials` must be the path of a readable JSON key file" in error
        assert SECRET not in error
        assert not life.sandbox.requests()


def bug(*_):
    raise KeyError(SECRET)


def test_a_bug_after_google_accepted_the_create_loses_nothing(life, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Run, "finish", lambda *given, finish=Run.finish: bug(finish(*given)))
        error = only_error(life.do("create"))
    assert "Stratiform hit a bug of its own: KeyError in bug (test_messages.py:" in error
    assert SECRET not in error
    assert life.subject.stored(life.resource.state) == life.live() == [NAME]


@pytest.mark.parametrize("hook", ["fetch", "adjust_state"])
def test_a_bug_in_a_read_keeps_the_state(life, monkeypatch, hook):
    stored = life.do("create").state
    monkeypatch.setattr(life.resource.handler, hook, bug)
    assert life.resource.refresh() == stored
    assert "Stratiform hit a bug of its own" in only_error(life.resource)
