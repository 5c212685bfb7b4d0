"""The rules that keep an object, tried on every argument that a drop-in case sets."""

from fnmatch import fnmatchcase

import pytest

from stratiform.engine.private_state import APPLIED
from stratiform.plugin.lifecycle import Lifecycle
from stratiform.plugin.private import dump, load
from stratiform.values import UNKNOWN, clone
from tests.drop_in.harness.case import without_indices
from tests.drop_in.harness.edits import arguments_of
from tests.drop_in.test_every_edit import CASES, Cloud
from tests.support.driver import expand, problems

pytestmark = pytest.mark.sweep
EDITS_ANOTHER = {
    "metadata_startup_script": "An import puts the script in `metadata`, which then differs from the configured map.",
    "merge_with_template": "Without it, the `network_interface` blocks are the whole list.",
    "*.alias_ipv6_range.*.subnetwork_range_name": "Without it, the block asks for another range.",
}
"""The arguments whose omission is an edit of something that the configuration gives, and why."""


def first_uses():
    """Each case, with the arguments that no earlier case sets."""
    seen = set()
    for service, case in ((service, case) for service, cases in CASES.items() for case in cases):
        found = {path: field for field, path, _ in arguments_of(case.declaration.fields, case.config)}
        if new := {path: field for path, field in found.items() if (case.type, without_indices(path)) not in seen}:
            seen |= {(case.type, without_indices(path)) for path in new}
            yield pytest.param(service, case, new, id=case.address)


@pytest.mark.parametrize(("service", "case", "arguments"), list(first_uses()))
def test_no_unknown_block_and_no_argument_omitted_after_an_import_replaces(sandbox, service, case, arguments):
    cloud, resource = Cloud(sandbox, service), case.declaration
    case = case._replace(config=cloud.config(case))
    made, provider = cloud.driver.resource(case.type).apply(case.config), cloud.driver.provider()
    imported = cloud.driver.resource(case.type).import_(made.state["id"])

    def plan(instance, config, private):
        lifecycle = Lifecycle(provider, {})
        return lifecycle.plan(instance.handler, expand(resource.fields, config), clone(instance.state), private)

    replaced = []
    for path, field in arguments.items():
        if field.fields and resource.updatable:
            unknown, _ = plan(made, case.edited({path: UNKNOWN}).config, made.private)
            replaced += [f"{path} is unknown"] * bool(unknown.replace)
        config = case.edited({path: None}).config
        if field.required or field.min_items or path in resource.path_arguments or problems(case.type, config).failed:
            continue
        if any(fnmatchcase(path, pattern) for pattern in EDITS_ANOTHER):
            continue
        first, private = plan(imported, config, imported.private)
        if first.replace:
            replaced.append(f"{path} is omitted")
        elif not first.empty or first.diagnostics:
            imported_and_updated = dump(load(private).set(APPLIED, True))
            later, _ = plan(imported, config, imported_and_updated)
            replaced += [f"{path} is still omitted after an update"] * bool(later.replace)
    assert not replaced, "; ".join(replaced)


@pytest.mark.parametrize(("service", "case", "arguments"), list(first_uses()))
def test_a_required_argument_that_is_null_never_replaces(sandbox, service, case, arguments):
    cloud = Cloud(sandbox, service)
    case = case._replace(config=cloud.config(case))
    made = cloud.driver.resource(case.type).apply(case.config)
    assert not made.errors
    imported = cloud.driver.resource(case.type).import_(made.state["id"])
    for field, path, value in arguments_of(case.declaration.fields, case.config):
        # A blank value is as good as a null, and a null has a meaning of its own for `records`.
        if path in arguments and field.required and not field.fields and value and path != "records":
            for instance in (made, imported):
                instance.plan(case.edited({path: None}).config, replace=True)
                assert instance.errors, path


def test_a_null_that_the_live_object_has_too_does_not_stop_a_replacement(driver):
    def cluster(zone, access):
        blocks = {"gce_cluster_config": {"zone": zone}, "endpoint_config": {"enable_http_port_access": access}}
        return {"name": "etl", "region": "us-central1", "cluster_config": blocks}

    made = driver.create("google_dataproc_cluster", cluster("us-central1-a", False))
    assert made.action(cluster("us-central1-b", None)) == "replace"
