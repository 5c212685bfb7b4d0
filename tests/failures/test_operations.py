"""Work that Google has accepted, and that fails, stalls or cannot be watched."""

import json

import pytest

from stratiform.cloud import Deadline, operations
from stratiform.engine.runner.run import Run
from tests.failures.life import NAME
from tests.failures.subjects import SUBJECTS

pytestmark = pytest.mark.sweep


def for_types(condition):
    return pytest.mark.parametrize("life", [name for name, each in SUBJECTS.items() if condition(each)], indirect=True)


waits = for_types(lambda subject: subject.operations)
waits_for_a_create = for_types(lambda subject: "create" in subject.operations)
# Cloud DNS's changes and operations have no way to report a failure.
can_fail = for_types(lambda subject: subject.operations and subject.service != "dns")


def waited_verbs(life):
    """Takes the resource through its life, and stops at each step that has an operation."""
    for verb in life.subject.verbs:
        if verb in life.subject.operations:
            yield verb
        else:
            life.recover(verb)


def pending(life):
    return json.loads(life.resource.private)["stratiform"].get("operation")


def interrupt(life, verb, **fault):
    life.spoil_writes(**{"action": "stall_operation", **fault})
    life.driver.stop.when = life.sandbox.writes
    return life.do(verb)


@pytest.fixture
def time_out(life, monkeypatch):
    """Takes a step whose time runs out as soon as it waits for its operation."""

    def poll_too_late(client, path):
        client.deadline = Deadline(0, client.deadline.stop)
        return operations.Operation(path, {})

    def step(verb, action="stall_operation"):
        life.spoil_writes(action=action)
        with monkeypatch.context() as patch:
            patch.setattr(operations, "poll", poll_too_late)
            return life.do(verb)

    return step


def let_it_finish(life):
    life.calm()
    client = life.driver.provider().cloud.client(life.subject.service)
    assert any(operations.poll(client, pending(life)["path"]).done for _ in operations.rounds(client))


@waits
@pytest.mark.parametrize("status", [403, 404, 503])
def test_when_polling_keeps_failing_the_object_tells(life, status):
    for verb in waited_verbs(life):
        life.spoil_polls(status=status)
        life.do(verb)
        assert status in life.statuses()
        assert len(life.sandbox.writes()) == 1
        life.assert_done(verb)


@waits
def test_ctrl_c_keeps_the_operation_and_the_next_read_waits_for_it(life):
    for verb in waited_verbs(life):
        resource = interrupt(life, verb)
        # Terraform would forget a resource whose delete ends without an error.
        assert "Interrupted" in (resource.errors if verb == "delete" else resource.warnings)
        assert verb == "delete" or not resource.errors
        assert resource.state is not None
        assert not resource.tainted
        assert pending(life)["verb"] == verb

        life.driver.stop.clear()
        life.sandbox.clear_requests()
        # The operation is let go only once the read is waiting for it.
        life.driver.stop.when = lambda: life.sandbox.clear_faults()
        resource.refresh()
        assert pending(life) is None
        life.do(verb)
        assert not life.sandbox.writes()
        life.assert_done(verb)


@can_fail
def test_an_interrupted_create_that_fails_is_made_again(life):
    life.spoil_polls(status=503)
    assert not interrupt(life, "create", action="fail_operation", message="Out of capacity.").errors
    life.calm()
    assert life.resource.action(life.config("create")) in ("create", "replace")
    assert "Out of capacity." in life.resource.warnings
    life.recover("create")


@for_types(lambda subject: subject.service == "compute")
def test_an_interrupted_create_that_lost_the_name_does_not_claim_the_winner(life):
    life.spoil_polls(status=503)
    interrupt(life, "create", action="fail_operation", status=409)
    life.calm()
    let_it_finish(life)
    life.driver.create(life.subject.type, life.config("create"))
    assert "The name is taken" in life.do("create").errors
    assert (life.resource.state, life.sandbox.writes()) == (None, [])


@waits_for_a_create
def test_bad_credentials_are_no_sign_that_an_interrupted_create_failed(life):
    private = interrupt(life, "create").private
    life.calm()
    life.driver.settings["credentials"] = "{}"
    life.resource.refresh()
    assert "not a Google key" in life.resource.errors
    assert (life.resource.private, life.resource.warnings) == (private, "")


@for_types(lambda subject: subject.type in ("google_dataproc_cluster", "google_composer_environment"))
def test_a_create_that_fails_while_polling_does_is_seen_in_the_object(life):
    life.spoil_polls(status=503)
    life.spoil_writes(action="fail_operation")
    assert "Google could not finish the operation" in life.do("create").errors
    life.assert_agrees()
    life.recover("create")


@waits_for_a_create
def test_ctrl_c_after_a_lost_answer_leaves_no_orphan(life):
    life.driver.stop.when = life.sandbox.writes
    life.spoil_writes(action="lose_response")
    assert not life.do("create").errors
    life.recover("create")
    assert not life.sandbox.writes()


@waits
def test_a_timeout_is_an_error_that_keeps_the_resource_and_its_operation(life, time_out):
    for verb in waited_verbs(life):
        resource = time_out(verb)
        assert f"Timed out waiting for Google: Operation {pending(life)['path']}" in resource.errors
        assert resource.refresh() is not None
        assert f"An earlier {verb} is still running" in resource.warnings

        let_it_finish(life)
        resource.refresh()
        assert ("untaint" in resource.warnings) == resource.tainted == (verb == "create")
        resource.tainted = False
        life.recover(verb)
        assert not life.sandbox.writes()


@can_fail
def test_a_create_that_times_out_and_fails_is_not_offered_for_untaint(life, time_out):
    time_out("create", "fail_operation")
    let_it_finish(life)
    life.resource.refresh()
    assert "An earlier create failed" in life.resource.warnings
    assert "untaint" not in life.resource.warnings
    life.recover("create")


@waits_for_a_create
def test_a_token_that_cannot_be_renewed_ends_the_wait_and_loses_nothing(life):
    life.spoil_polls(status=401)
    life.spoil_writes(action="stall_operation")
    life.sandbox.fault(method="GET", path=NAME, status=401, skip=1)
    assert "Google refused the credentials" in life.do("create").errors
    let_it_finish(life)
    life.resource.refresh()
    life.assert_agrees()
    assert "untaint" in life.resource.warnings


# A batch's reason is in its driver output, and not in its operation.
@for_types(lambda subject: subject.operations and subject.service != "dns" and subject.key != "batches")
def test_a_failed_operation_shows_the_innermost_reason_and_its_name(life):
    nested = "Deployment failed: " + json.dumps({"error": {"message": json.dumps({"message": "No CPUs are left."})}})
    for verb in waited_verbs(life):
        life.spoil_writes(action="fail_operation", message=nested)
        errors = life.do(verb).errors
        assert ": No CPUs are left.\n" in errors
        assert "Operation: projects/demo/" in errors
        life.assert_agrees()
        life.recover(verb)


@for_types(lambda subject: subject.piecemeal)
def test_an_update_that_fails_half_way_keeps_what_changed(life, monkeypatch):
    subject, resource = life.subject, life.do("create")

    def record_and_refuse_the_next(run, step, record=Run.record):
        record(run, step)
        if step.changes:
            life.spoil_writes(status=400)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "record", record_and_refuse_the_next)
        assert resource.apply(subject.config(NAME, *subject.edits)).errors
    life.calm()
    stored = resource.state
    assert resource.refresh() == stored
    assert sorted(resource.action(subject.config(NAME, edit)) for edit in subject.edits) == ["none", "update"]
    life.sandbox.clear_requests()
    resource.converge(subject.config(NAME, *subject.edits))
    assert len(life.sandbox.writes()) == 1
