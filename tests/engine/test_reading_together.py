"""Reads that do not depend on each other are made at the same time."""

import threading

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import Lookup, PrivateState, Provider, Purpose, Session
from stratiform.engine.reading import begin_import, refresh
from tests.support.driver import text_of
from tests.support.stub import NOT_FOUND, stub

VM = RESOURCES["google_compute_instance_from_template"]
ZONE = "projects/demo/zones/us-central1-a"
SECONDS = 30


class Compute:
    """One VM. With `meeting`, a read of it and one of a disk are answered only once both have come."""

    def __init__(self):
        self.boot_disk, self.sizes, self.meeting = "one", {"one": 10, "two": 20}, None

    def __call__(self, seen):
        if self.meeting:
            self.meeting.wait()
        name = seen.path.rpartition("/")[2]
        if "/disks/" in seen.path:
            refusal = 403, {"error": {"code": 403, "message": "No"}}
            return {"name": name, "sizeGb": str(self.sizes[name])} if name in self.sizes else refusal
        disks = [{"boot": True, "source": f"https://www.googleapis.com/compute/v1/{ZONE}/disks/{self.boot_disk}"}]
        return {"name": name, "zone": "us-central1-a", "disks": disks} if self.boot_disk else NOT_FOUND


@pytest.fixture
def compute():
    compute = Compute()
    with stub(compute) as (url, compute.seen):
        settings = {"access_token": "t", "compute_custom_endpoint": url}
        state, private, _ = begin_import(VM, Provider(settings, {}), f"{ZONE}/instances/vm")
        state, private, _ = refresh(VM, Provider(settings, {}), state, private)
        compute.seen.clear()
        compute.refresh = lambda: refresh(VM, Provider(settings, {}), state, private)
        yield compute


def size_in(outcome):
    return outcome.state["boot_disk"][0]["initialize_params"][0]["size"]


def test_a_refresh_reads_a_vm_and_its_boot_disk_at_once(compute):
    compute.meeting, compute.sizes["one"] = threading.Barrier(2, timeout=SECONDS), 30
    assert size_in(compute.refresh()) == 30
    assert len(compute.seen) == 2


def test_a_boot_disk_that_was_swapped_is_read_and_the_old_one_does_not_count(compute):
    compute.boot_disk, compute.sizes = "two", {"two": 20}
    outcome = compute.refresh()
    assert (size_in(outcome), outcome.diagnostics) == (20, [])


def test_a_disk_that_cannot_be_read_keeps_its_values(compute):
    compute.sizes = {}
    outcome = compute.refresh()
    assert size_in(outcome) == 10
    assert "Could not read the boot disk's details" in text_of(outcome.diagnostics, "warning")


def test_a_vm_that_is_gone_says_nothing_of_its_disk(compute):
    compute.boot_disk, compute.sizes = None, {}
    outcome = compute.refresh()
    assert (outcome.state, outcome.diagnostics) == (None, [])


def test_checks_run_at_once_and_report_in_order_and_a_failed_read_ends_only_its_own(driver):
    lookup = Lookup(Session(driver.provider()), VM.resource, Purpose.PLAN, VM.resource.blank(), PrivateState())
    second_has_spoken = threading.Event()

    def slow(own):
        assert second_has_spoken.wait(SECONDS)
        own.diagnostics.warn("first")

    def failing(own):
        own.diagnostics.warn("second")
        second_has_spoken.set()
        own.api.get(f"{ZONE}/instances/absent")
        own.diagnostics.warn("never")

    lookup.check_together(slow, failing, lambda own: own.diagnostics.warn("third"))
    assert [each.summary for each in lookup.diagnostics] == ["first", "second", "third"]
