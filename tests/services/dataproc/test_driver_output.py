"""The end of a driver's output, as an error shows it."""

import pytest

from stratiform.engine import Session
from stratiform.services.dataproc.driver_output import end_of_output
from tests.sandbox.dataproc.workloads import upload
from tests.services.dataproc.workloads import BATCH, FAILS, batch

URI = "gs://logs/a b#c?/driveroutput"


@pytest.fixture
def shown(driver, sandbox):
    def show(*parts):
        sandbox.api("POST", "/storage/v1/b", {"name": "logs"}, project="demo")
        for number, part in enumerate(parts):
            upload(sandbox, f"{URI}.{number:09}", part)
        sandbox.clear_requests()
        return end_of_output(Session(driver.provider()), URI)

    return show


def test_the_last_lines_are_joined_across_parts(shown):
    text = "".join(f"line {number}\n" for number in range(100))
    assert shown(text[:-100], text[-100:], "").splitlines()[2:] == [f"  line {number}" for number in range(50, 100)]


def test_only_the_end_of_a_long_output_is_downloaded(shown, sandbox):
    assert shown("early\n", "x" * 100_000 + "end", "").splitlines()[2:] == ["  " + "x" * (16 * 1024 - 3) + "end"]
    assert [request["status"] for request in sandbox.requests()] == [200, 206]


def test_terminal_codes_and_broken_characters_are_not_passed_on(shown):
    assert shown(b"\x1b[31mred\x1b[0m\x07 \xff\r\n").endswith("\n\n  red \ufffd")


def test_an_output_with_no_parts_is_said_to_be_empty(shown):
    assert shown() == f"Its driver output, {URI}.*, is empty."


@pytest.mark.parametrize("path", ["/o$", "/o/."])
def test_an_output_that_cannot_be_read_does_not_hide_the_failure(driver, sandbox, path):
    sandbox.fault(method="GET", path=path, status=403)
    made = driver.resource(BATCH).apply(batch(**FAILS))
    assert "The driver exited with status 1." in made.errors
    assert "storage.objects.list and storage.objects.get" in made.errors
    assert made.state["state"] == "FAILED"
