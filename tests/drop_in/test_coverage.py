"""Together the cases set every argument that upstream's schema has."""

import pytest

from stratiform.catalog import DATA_SOURCES, RESOURCES
from tests.drop_in.harness.case import SERVICES, load

pytestmark = pytest.mark.cli

OURS_ALONE = ("stratiform_dns_records", "data.google_dataproc_cluster")
TYPES = [name for name in [*RESOURCES, *(f"data.{name}" for name in DATA_SOURCES)] if name not in OURS_ALONE]


def arguments(block, above=""):
    """The SDK marks every `id` optional, though none can be set."""
    for name, attribute in block.get("attributes", {}).items():
        if (attribute.get("optional") or attribute.get("required")) and above + name != "id":
            yield above + name
    for name, nested in block.get("block_types", {}).items():
        yield from list(arguments(nested["block"], f"{above}{name}.")) or [above + name]


def paths_set(value, above=""):
    if isinstance(value, list):
        for item in value:
            yield from paths_set(item, above)
    elif isinstance(value, dict):
        for name, item in value.items():
            if item is not None:
                yield above + name
                yield from paths_set(item, f"{above}{name}.")


def test_no_shared_type_is_left_out(schemas):
    assert set(TYPES) == schemas["google"].keys() - {"provider"}


@pytest.mark.parametrize("type_name", TYPES)
def test_every_argument_is_set(schemas, type_name):
    cases = [case for service in SERVICES for case in load(service).CASES if case.type == type_name]
    configs = [case.after(step).config for case in cases for step in range(len(case.updates) + 1)]
    missing = set(arguments(schemas["google"][type_name]["block"])) - set(paths_set(configs))
    assert cases
    assert not missing, "\n".join(sorted(missing))
