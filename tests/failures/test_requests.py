"""Calls that fail, or whose answers are lost or spoiled."""

import re

import pytest

from stratiform.catalog import RESOURCES
from stratiform.cloud import writes
from tests.failures.life import NAME
from tests.failures.subjects import SUBJECTS

pytestmark = pytest.mark.sweep
PASSING = [
    {"status": 429},
    {"status": 500},
    {"status": 403, "reason": "rateLimitExceeded"},
    {"action": "drop_connection"},
    {"status": 504},
]
LOST = {
    "503": {"action": "lose_response"},
    "cut-short": {"action": "garble", "reply": "cut_short"},
    "empty": {"action": "garble", "reply": "empty"},
}


def test_every_type_is_tested():
    assert SUBJECTS.keys() == RESOURCES.keys()


def test_passing_failures_of_any_call_are_retried(life):
    for verb in life.subject.verbs:
        for fault in PASSING:
            for spoil in (life.spoil_reads, life.spoil_writes, life.spoil_polls):
                spoil(times=1, **fault)
        life.do(verb)
        assert [write["status"] for write in life.sandbox.writes()][:5] == [429, 500, 403, 0, 504]
        life.assert_done(verb)


@pytest.mark.parametrize("fault", LOST.values(), ids=LOST)
def test_a_write_whose_answer_is_always_lost_succeeds(life, fault):
    for verb in life.subject.verbs:
        life.spoil_writes(**fault)
        life.do(verb)
        writes = life.sandbox.writes()
        assert len(writes) == 1 or len({(write["query"] or write["body"])["requestId"] for write in writes}) == 1
        if verb == "create":
            assert not life.resource.tainted
        life.assert_done(verb)


def test_a_lost_answer_while_reads_fail_leaves_no_orphan(life, monkeypatch):
    """The repeat is refused because the first attempt worked, and for a while the object cannot be read."""
    start = writes.start

    def start_on_a_bad_day(*arguments, **options):
        # The look at the name gets through, and with it any other read before the write.
        monkeypatch.setattr(writes, "start", start)
        life.sandbox.clear_requests()
        life.spoil_writes(action="lose_response", times=1)
        life.spoil_reads(status=503, times=20)
        return start(*arguments, **options)

    monkeypatch.setattr(writes, "start", start_on_a_bad_day)
    life.do("create")
    life.assert_done("create")


def test_a_refused_write_changes_nothing(life):
    for verb in life.subject.verbs:
        life.spoil_writes(status=403, message="Permission denied on purpose.")
        assert "Permission denied on purpose." in life.do(verb).errors
        assert len(life.sandbox.writes()) == 1
        life.assert_agrees()
        life.recover(verb)


def test_a_taken_name_changes_nothing_and_shows_the_import_block(life):
    first = life.driver.create(life.subject.type, life.config("create"))
    errors = life.do("create").errors
    assert f'import {{\n    to = {life.subject.type}.NAME\n    id = "{first.state["id"]}"\n  }}' in errors
    assert (life.resource.state, life.sandbox.writes()) == (None, [])

    life.resource.import_(first.state["id"]).converge(life.config("create"))
    assert (life.live(), life.sandbox.writes()) == ([NAME], [])


def test_a_taken_name_is_not_claimed_when_it_cannot_be_read(life):
    life.driver.create(life.subject.type, life.config("create"))
    life.sandbox.fault(method="GET", path=NAME, status=403)
    life.spoil_writes(action="lose_response", times=1)
    assert life.do("create").errors
    assert life.resource.state is None


def test_nothing_is_created_while_the_name_cannot_be_checked(life):
    life.spoil_reads(action="garble", reply="html")
    assert life.do("create").errors
    assert (life.resource.state, life.sandbox.writes()) == (None, [])


@pytest.mark.parametrize("life", ["google_dataproc_cluster"], indirect=True)
def test_a_creator_who_may_not_read_the_name_first(life):
    life.spoil_reads(status=403, times=1)
    life.spoil_writes(action="lose_response", times=2)
    life.do("create")
    life.assert_done("create")

    life.recover("delete")
    life.spoil_reads(status=403, times=1)
    life.spoil_writes(action="lose_response")
    life.driver.stop.when = life.sandbox.writes
    assert "may exist, and is not in state" in life.do("create").warnings
    life.calm()
    assert "import {" in life.do("create").errors


def test_a_conflict_over_something_else_is_not_a_taken_name(life):
    life.spoil_writes(status=409, message="The key exists already.")
    assert "The key exists already." in life.do("create").errors
    assert life.resource.state is None


def test_only_googles_404_means_gone(life):
    stored = life.do("create").state
    unclear = [
        ({"status": 403}, "answered 403"),
        ({"status": 503}, "answered 503"),
        ({"action": "drop_connection"}, "no reply came"),
        ({"action": "garble", "reply": "html", "status": 404}, "answered 404: the reply was not Google's JSON"),
        ({"action": "garble", "reply": "html", "status": 502}, "answered 502: the reply was not Google's JSON"),
        ({"action": "garble", "reply": "cut_short"}, "answered 200: the reply was not Google's JSON, or was cut short"),
        ({"action": "garble", "reply": "empty"}, "answered 200: the reply was empty"),
    ]
    for fault, message in unclear:
        life.spoil_reads(**fault)
        assert life.resource.refresh() == stored
        assert re.search(f"GET {life.sandbox.url}/(cloud-)?{life.subject.service}/", life.resource.errors)
        assert message in life.resource.errors
        life.calm()

    life.driver.resource(life.subject.type).import_(stored["id"]).converge(life.config("create")).destroy()
    assert life.resource.refresh() is None
    life.recover("create")


def test_a_404_for_a_delete_is_checked(life):
    life.do("create")
    life.spoil_writes(status=404)
    assert life.do("delete").errors
    life.assert_agrees()
    life.recover("delete")


@pytest.mark.parametrize("life", ["google_dns_managed_zone"], indirect=True)
def test_pauses_grow_with_jitter_and_honour_retry_after(life, monkeypatch):
    monkeypatch.undo()
    pauses = []
    monkeypatch.setattr(life.driver.stop, "wait", pauses.append)
    life.spoil_writes(status=429, retry_after=17, times=1)
    life.spoil_writes(status=429, times=30)
    life.do("create")
    asked, *chosen = filter(None, pauses)
    assert asked == 17
    assert chosen[0] < 1 < max(chosen) <= 10
    assert len(set(chosen)) > 20
    life.assert_done("create")


@pytest.mark.parametrize("life", ["google_compute_network"], indirect=True)
@pytest.mark.parametrize("fault", [{"status": 503}, {"status": 429, "retry_after": 3600}])
def test_retries_end_with_the_timeout(life, fault):
    life.spoil_writes(**fault)
    life.resource.apply(life.config("create") | {"timeouts": {"create": "300ms"}})
    assert life.resource.errors
    assert life.resource.state is None
    life.recover("create")
