"""Both providers, given the same cases, differ only as the list of differences says."""

import pytest

from tests.drop_in.harness.behaviour import disagreements, table
from tests.drop_in.harness.case import SERVICES, load
from tests.drop_in.harness.differences import FILES, differences, unexcused

pytestmark = pytest.mark.cli


@pytest.mark.parametrize("service", SERVICES)
def test_every_difference_is_deliberate(journey, service):
    result = journey(service)
    grouped = {}
    for type_name, key, detail in unexcused(result["findings"]):
        grouped.setdefault(f"{type_name}: {key}", []).append(detail)
    lines = [f"{key}\n      {details[0]} [{len(details)}x]" for key, details in sorted(grouped.items())]
    if lines or result["stopped"]:
        pytest.fail("\n".join([*lines, result["stopped"] or ""]), pytrace=False)


@pytest.mark.parametrize("file", [file.stem for file in FILES])
def test_every_excuse_is_needed(journey, file):
    idle = []
    for entry in (entry for entry in differences() if entry.file == file and entry.excuses):
        services = [name for name in SERVICES if any(entry.concerns(case.type) for case in load(name).CASES)]
        findings = [found for service in services for found in journey(service)["findings"]]
        findings += [(name, key, "") for name in table() if entry.concerns(name) for key in disagreements(name)]
        used = {excuse for type_name, key, _ in findings for excuse in entry.matching(type_name, key)}
        idle += [excuse for excuse in entry.excuses if excuse not in used]
    assert not idle


@pytest.mark.parametrize("service", SERVICES)
def test_the_table_of_behaviour_agrees_with_upstreams_plans(journey, service):
    """A patched argument may still replace for some values, so only the other three kinds say what a plan must be."""
    expected = {"replace": "replace", "local": "update", "ignored": "update"}
    observed = journey(service)["upstream_actions"]
    assert observed
    rows = [(name, path, table()[name][path].on_change, action) for name, path, action in observed]
    assert [row for row in rows if row[3] not in ("none", expected.get(row[2], row[3]))] == []
