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
