"""Our schemas hold upstream's exactly, and add only what a configuration may leave out."""

import pytest

from tests.drop_in.test_coverage import TYPES

pytestmark = pytest.mark.cli

FLAGS = ("required", "optional", "computed", "sensitive", "deprecated", "write_only")
_KEY = "cluster_config.encryption_config"
_CONFIDENTIAL = "cluster_config.gce_cluster_config.confidential_instance_config"
# No configuration that upstream accepts is refused because of these.
DEPARTURES = {
    "google_dataproc_cluster": {
        # `kms_key` may stand in its place.
        f"{_KEY}.kms_key_name should have required = True",
        f"{_KEY}.kms_key_name should have optional = False",
        # Upstream deprecates it from 7.41.0 on.
        f"{_CONFIDENTIAL}.enable_confidential_compute should have deprecated = False",
    },
    # `spark_standalone_config` may stand in its place.
    "google_dataproc_autoscaling_policy": {"basic_algorithm.yarn_config should have min_items = 1"},
    # Upstream only reports these. They are arguments here, whose values are kept while they are omitted.
    "google_compute_instance_from_template": {"network_interface.parent_nic_name should have optional = False"},
    "google_compute_instance_template": {
        f"network_interface.{path} should have optional = False"
        for path in (
            "parent_nic_name",
            "access_config.public_ptr_domain_name",
            "ipv6_access_config.external_ipv6",
            "ipv6_access_config.external_ipv6_prefix_length",
            "ipv6_access_config.name",
            "ipv6_access_config.public_ptr_domain_name",
        )
    },
}


def block_problems(theirs, ours, above=""):
    attributes, blocks = ours.get("attributes", {}), ours.get("block_types", {})
    for name, expected in theirs.get("attributes", {}).items():
        if name not in attributes:
            yield f"{above}{name} is missing"
            continue
        yield from type_problems(expected["type"], attributes[name]["type"], above + name, "optional" not in expected)
        for flag in FLAGS:
            if expected.get(flag, False) != attributes[name].get(flag, False):
                yield f"{above}{name} should have {flag} = {expected.get(flag, False)}"
    for name, expected in theirs.get("block_types", {}).items():
        if name not in blocks:
            yield f"{above}{name} is missing"
            continue
        for key in ("nesting_mode", "min_items", "max_items"):
            if expected.get(key) != blocks[name].get(key):
                yield f"{above}{name} should have {key} = {expected.get(key)}"
        if expected["block"].get("deprecated") != blocks[name]["block"].get("deprecated"):
            yield f"{above}{name} should have deprecated = {expected['block'].get('deprecated')}"
        yield from block_problems(expected["block"], blocks[name]["block"], f"{above}{name}.")
    for name in attributes.keys() - theirs.get("attributes", {}).keys():
        if attributes[name].get("required"):
            yield f"{above}{name} is an extra, and required"
    for name in blocks.keys() - theirs.get("block_types", {}).keys():
        if blocks[name].get("min_items"):
            yield f"{above}{name} is an extra, and required"


def type_problems(theirs, ours, path, output):
    """An object may have more attributes than upstream's only if nobody has to write it."""
    if isinstance(theirs, str) or ours is None or theirs[0] != ours[0] or not output:
        if theirs != ours:
            yield f"{path} should be {theirs}, not {ours}"
    elif theirs[0] == "object":
        for name, inner in theirs[1].items():
            yield from type_problems(inner, ours[1].get(name), f"{path}.{name}", output)
    else:
        yield from type_problems(theirs[1], ours[1], path, output)


def identity(schema):
    found = schema.get("identity") or {"version": None, "attributes": {}}
    attributes = found["attributes"].items()
    return found["version"], {name: {k: v for k, v in each.items() if k != "description"} for name, each in attributes}


@pytest.mark.parametrize("type_name", TYPES)
def test_schema_matches_upstream(schemas, type_name):
    theirs, ours = schemas["google"][type_name], schemas["stratiform"][type_name]
    assert set(block_problems(theirs["block"], ours["block"])) == DEPARTURES.get(type_name, set())
    assert ours["version"] == theirs["version"]
    assert identity(ours) == identity(theirs)


def test_provider_arguments_can_be_copied_from_upstream(schemas):
    theirs, ours = (schemas[name]["provider"]["block"]["attributes"] for name in ("google", "stratiform"))
    assert ours.keys() - theirs.keys() == {"preflight"}
    for name in ours.keys() & theirs.keys():
        assert ours[name]["type"] == theirs[name]["type"], name
