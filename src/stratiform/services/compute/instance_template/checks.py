"""The warnings and errors of a template's plan."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.services.common.networks import check_subnet
from stratiform.services.compute.limits import warn_of_limits, warn_of_missing_image
from stratiform.services.compute.metadata import deprecated_keys
from stratiform.values import Diagnostic, as_text, find_all


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    return deprecated_keys(plan.config)


def check_live(lookup: Lookup, plan: Plan) -> None:
    if plan.prior is None:
        warn_of_limits(lookup, plan.config)


def check_create(lookup: Lookup, plan: Plan) -> None:
    for disk, path in find_all(plan.config, "disk.source_image") if plan.replaced else ():
        warn_of_missing_image(lookup, disk["source_image"], path)
    region = plan.config["region"] or plan.settings["region"]
    for interface, path in find_all(plan.config, "network_interface.subnetwork"):
        subnet = as_text(interface["subnetwork"])
        # A template belongs to no region, so a link may name any.
        if subnet and "/" not in subnet:
            check_subnet(lookup, subnet, path, region=region, project=interface["subnetwork_project"])
