"""A record is deleted only by the resource that owns it."""

import json
import threading

import pytest

from stratiform.cloud import Client
from stratiform.plugin.lifecycle import Lifecycle
from tests.failures.life import CtrlC
from tests.support.driver import expand

ONE, MANY = "google_dns_record_set", "stratiform_dns_records"
A, B, C = "a.data.example.", "b.data.example.", "c.data.example."
OURS, THEIRS = ["10.0.0.1"], ["198.51.100.1"]
HISTORY = {"method": "GET", "path": "/changes$"}
WRITES = {"method": "POST", "path": "/changes$"}
each_type = pytest.mark.parametrize("kind", [ONE, MANY])


def config(kind, values=OURS, **more):
    records = {"name": A, "rrdatas": values} if kind == ONE else {"records": {A: values}}
    return {"managed_zone": "data", "type": "A", "ttl": 60, **records, **more}


def without_claims(resource):
    """As the first release stored it."""
    resource.private = json.dumps({"stratiform": {"version": 1, "applied": True}}).encode()
    return resource


@pytest.fixture
def at_next_change(monkeypatch):
    """Runs an action once, between the provider's last look and its next change."""

    def arrange(action):
        send, actions = Client.send, [action]

        def act_and_send(self, method, *arguments, **options):
            if method == "POST" and actions:
                actions.pop()()
            return send(self, method, *arguments, **options)

        monkeypatch.setattr(Client, "send", act_and_send)

    return arrange


@each_type
@pytest.mark.parametrize("taker", [ONE, MANY])
@pytest.mark.parametrize("values", [OURS, THEIRS], ids=["same", "different"])
def test_after_a_takeover_only_the_new_owner_deletes(driver, zone, kind, taker, values):
    old = driver.create(kind, config(kind))
    new = driver.create(taker, config(taker, values, overwrite=True))
    assert old.destroy().state is None
    assert f"has taken them over: {A}" in old.warnings
    assert zone.values() == {A: values}
    assert not new.destroy().warnings
    assert zone.values() == {}


def test_a_name_moves_between_two_blocks(driver, zone):
    giver = driver.create(MANY, config(MANY, records={A: OURS, B: OURS}))
    taker = driver.create(MANY, config(MANY, records={C: OURS}, overwrite=True))
    taker.converge(config(MANY, records={A: OURS, C: OURS}, overwrite=True))
    giver.converge(config(MANY, records={}))
    assert zone.values() == {A: OURS, C: OURS}
    taker.destroy()
    assert zone.values() == {}


@each_type
def test_a_record_that_someone_made_again_is_theirs(driver, zone, kind):
    old = driver.create(kind, config(kind))
    zone.put({A: None})
    zone.put({A: OURS}, ttl=60)
    assert old.destroy().state is None
    assert zone.values() == {A: OURS}


@each_type
def test_mending_drift_makes_the_record_ours_again(driver, zone, kind):
    resource = driver.create(kind, config(kind))
    zone.put({A: THEIRS})
    assert not resource.converge(config(kind)).destroy().warnings
    assert zone.values() == {}


@each_type
@pytest.mark.parametrize("status", [429, 503])
def test_a_delete_is_decided_again_before_it_is_resent(driver, sandbox, zone, at_next_change, kind, status):
    old = driver.create(kind, config(kind))

    def take_over():
        driver.create(kind, config(kind, overwrite=True))
        sandbox.clear_requests()
        sandbox.fault(**WRITES, status=status, times=1)

    at_next_change(take_over)
    assert old.destroy().state is None
    assert [write["status"] for write in sandbox.writes()] == [status]
    assert zone.values() == {A: OURS}


@each_type
@pytest.mark.parametrize("values", [OURS, THEIRS], ids=["same", "different"])
def test_a_takeover_just_before_the_delete_keeps_the_record(driver, zone, at_next_change, kind, values):
    old = driver.create(kind, config(kind))
    at_next_change(lambda: driver.create(kind, config(kind, values, overwrite=True)))
    assert not old.destroy().errors
    assert (old.state, zone.values()) == (None, {A: values})


@each_type
def test_a_delete_just_before_the_takeover_does_not_fail_it(driver, zone, at_next_change, kind):
    old = driver.create(kind, config(kind))
    at_next_change(old.destroy)
    driver.create(kind, config(kind, THEIRS, overwrite=True))
    assert zone.values() == {A: THEIRS}


@each_type
def test_a_rename_in_one_run_waits_for_the_delete(driver, zone, monkeypatch, at_next_change, kind):
    old, new = driver.create(kind, config(kind)), driver.resource(kind)
    provider = driver.provider()
    monkeypatch.setattr(driver, "provider", lambda: provider)
    create = threading.Thread(target=new.apply, args=[config(kind, overwrite=True)])
    at_next_change(lambda: (create.start(), create.join(0.3)))
    old.destroy()
    create.join()
    assert (old.errors, new.errors, zone.values()) == ("", "", {A: OURS})
    new.destroy()
    assert zone.values() == {}


@each_type
def test_a_replacement_deletes_its_own_records_and_nobody_elses(driver, zone, kind):
    old = driver.create(kind, config(kind))
    assert not old.apply(config(kind), replace=True).errors
    assert zone.changes() == [([], [A]), ([A], []), ([], [A])]

    driver.create(kind, config(kind, overwrite=True))
    assert "The name is taken" in old.apply(config(kind), replace=True).errors
    assert (zone.changes()[3:], zone.values()) == ([([A], [A])], {A: OURS})


@each_type
def test_a_record_that_is_put_back_survives_a_lost_response(driver, sandbox, zone, at_next_change, kind):
    old = driver.create(kind, config(kind))

    def take_over():
        driver.create(kind, config(kind, overwrite=True))
        sandbox.fault(**WRITES, action="lose_response")

    at_next_change(take_over)
    assert not old.destroy().errors
    assert (zone.changes()[2:], zone.values()) == ([([A], []), ([], [A])], {A: OURS})


@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
def test_a_tainted_resource_is_not_mistaken_for_another_with_its_id(driver, zone, order):
    tainted = driver.create(MANY, config(MANY, records={A: OURS, B: OURS}))
    taker = driver.create(MANY, config(MANY, overwrite=True))
    lifecycle = Lifecycle(driver.provider(), {})
    for resource in [tainted, taker][::order]:
        resource.refresh(lifecycle)
    # Terraform plans a tainted resource as a create, and gives that plan's private data to the delete.
    wanted = expand(tainted.handler.resource.fields, config(MANY, records={B: OURS}))
    _, private = lifecycle.plan(tainted.handler, wanted, None, b"")
    assert Lifecycle(driver.provider(), {}).apply(tainted.handler, tainted.state, None, private).state is None
    assert zone.values() == {A: OURS}


class TestARace:
    WINNER = config(MANY, records={A: OURS, C: OURS})

    @pytest.mark.parametrize("loser", [config(ONE), config(MANY), config(MANY, records={A: OURS, B: OURS})])
    def test_the_loser_fails_and_owns_nothing(self, driver, sandbox, zone, at_next_change, loser):
        at_next_change(lambda: (driver.create(MANY, self.WINNER), sandbox.fault(**WRITES, times=1)))
        resource = driver.resource(MANY if "records" in loser else ONE).apply(loser)
        assert "The name is taken" in resource.errors
        assert (resource.state, zone.values()) == (None, self.WINNER["records"])

    @each_type
    def test_a_loser_who_never_heard_finds_out_later(self, driver, sandbox, zone, at_next_change, kind):
        driver.stop = CtrlC()
        driver.stop.when = sandbox.writes
        at_next_change(lambda: sandbox.fault(path="^/dns/"))
        loser = driver.resource(kind).apply(config(kind))
        assert loser.state is not None
        driver.stop.clear()
        sandbox.clear_faults()
        driver.create(MANY, self.WINNER)
        assert loser.destroy().state is None
        assert zone.values() == self.WINNER["records"]


@each_type
def test_a_change_whose_response_is_lost_is_still_ours(driver, sandbox, zone, kind):
    zone.put({A: OURS}, ttl=60)
    sandbox.fault(**WRITES, action="lose_response")
    resource = driver.create(kind, config(kind, overwrite=True)).converge(config(kind, THEIRS, overwrite=True))
    assert resource.destroy().state is None
    assert (zone.values(), len(zone.changes())) == ({}, 3)


@each_type
class TestStateWithoutClaims:
    def test_destroys_its_own_records(self, driver, zone, kind):
        resource = driver.create(kind, config(kind)).converge(config(kind, ttl=30))
        assert not without_claims(resource).destroy().warnings
        assert zone.values() == {}

    def test_destroys_them_in_a_replacement_too(self, driver, zone, kind):
        resource = without_claims(driver.create(kind, config(kind))).apply(config(kind), replace=True)
        assert (resource.errors, resource.warnings) == ("", "")
        assert zone.changes() == [([], [A]), ([A], []), ([], [A])]

    def test_leaves_what_was_taken_over_before_its_first_refresh(self, driver, zone, kind):
        old = without_claims(driver.create(kind, config(kind)))
        driver.create(kind, config(kind, overwrite=True))
        assert old.destroy().state is None
        assert zone.values() == {A: OURS}

    def test_leaves_what_was_written_after_its_first_refresh(self, driver, zone, kind):
        old = without_claims(driver.create(kind, config(kind)))
        old.refresh()
        driver.create(kind, config(kind, THEIRS, overwrite=True))
        assert old.destroy().state is None
        assert zone.values() == {A: THEIRS}


@each_type
def test_an_import_owns_a_record_that_was_once_taken_over(driver, zone, kind):
    driver.create(kind, config(kind))
    taker = driver.create(kind, config(kind, overwrite=True))
    driver.resource(kind).import_(taker.state["id"]).converge(config(kind)).destroy()
    assert zone.values() == {}


@each_type
@pytest.mark.parametrize("fault", [{"status": 400}, {"action": "garble", "reply": "empty"}])
def test_nothing_is_deleted_while_the_history_fails(driver, sandbox, zone, kind, fault, monkeypatch):
    monkeypatch.setattr("stratiform.cloud.retry._LONGEST_PAUSE", 0.01)
    resource = driver.create(kind, config(kind))
    sandbox.fault(**HISTORY, **fault)
    assert resource.destroy().errors
    assert zone.values() == {A: OURS}


@each_type
def test_without_the_permission_to_list_changes_the_values_decide(driver, sandbox, zone, kind):
    sandbox.fault(**HISTORY, status=403)
    sandbox.fault(**WRITES, action="lose_response", times=1)
    assert "dns.changes.list" in driver.create(kind, config(kind)).destroy().warnings
    assert zone.values() == {}


def test_a_takeover_is_found_on_a_later_page_of_the_history(driver, zone):
    old = driver.create(ONE, config(ONE))
    driver.create(ONE, config(ONE, overwrite=True))
    for index in range(101):
        zone.put({B: [f"10.1.0.{index}"]})
    old.destroy()
    assert zone.values()[A] == OURS
