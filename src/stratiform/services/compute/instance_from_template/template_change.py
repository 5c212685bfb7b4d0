"""What naming another template means for an existing VM.

A plan cannot read the new template, which often does not exist yet. So with `keep_if_template_matches` the apply
compares the two, and a difference makes the next plan replace the VM.
"""

import hashlib
import json
from collections.abc import Callable, Iterator

from stratiform.cloud import ApiError
from stratiform.engine import Effect, Lookup, Plan, PrivateState, Proposal
from stratiform.engine.decode import decode
from stratiform.engine.equivalence import same
from stratiform.engine.private_state import GIVEN, IMPORTED
from stratiform.engine.steps import Record, Steps
from stratiform.schema import Change
from stratiform.services.compute.instance_from_template.overrides import inheritance
from stratiform.services.compute.instance_from_template.private import DIGESTS, OUTDATED, OVERRIDDEN, TEMPLATE
from stratiform.services.compute.instance_from_template.source import (
    ARGUMENT,
    Source,
    Template,
    find_template,
    in_v1,
    read_template,
)
from stratiform.values import Json, State, as_blocks, as_text, dig, known

_REPLACED_WHOLE = {
    "can_ip_forward": "canIpForward",
    "description": "description",
    "machine_type": "machineType",
    "min_cpu_platform": "minCpuPlatform",
    "resource_policies": "resourcePolicies",
    "guest_accelerator": "guestAccelerators",
    "local_ssd_encryption_mode": "localSsdEncryptionMode",
    "private_ipv6_google_access": "privateIpv6GoogleAccess",
}
_BETA_IN_A_TEMPLATE = (
    "enable_display",
    "partner_metadata",
    "post_key_revocation_action_type",
    "scheduling.maintenance_freeze_duration_hours",
    "scheduling.maintenance_interval",
)
_REPLACED_UNLESS_MERGED = {
    "labels": "labels",
    "metadata": "metadata",
    "network_interface": "networkInterfaces",
    "service_account": "serviceAccounts",
    "tags": "tags",
}


def adjust_plan(planned: State, proposal: Proposal) -> None:
    """Another spelling of the same template is no change."""
    wanted, prior, exact = as_text(proposal.config[ARGUMENT]), proposal.prior, proposal.private[TEMPLATE]
    if prior and prior[ARGUMENT] and wanted:
        project = as_text(prior["project"])
        stored = Source._make(exact) if exact else Source.parse(as_text(prior[ARGUMENT]), project)
        if Source.parse(wanted, project).may_be(stored):
            planned[ARGUMENT] = prior[ARGUMENT]


def effect(change: Change, proposal: Proposal) -> Effect | None:
    if not change.old:
        # The VM was imported, and the argument may have been ignored ever since.
        return Effect.RECORD if proposal.private[IMPORTED] else Effect.UPDATE
    return Effect.UPDATE if proposal.config["keep_if_template_matches"] is True else None


def outdated(planned: State, proposal: Proposal) -> bool:
    """Whether an apply found that the template differs. Naming yet another one has that compared instead."""
    assert proposal.prior
    return bool(proposal.private[OUTDATED]) and planned[ARGUMENT] == proposal.prior[ARGUMENT]


def remember_plan(plan: Plan, private: PrivateState) -> PrivateState:
    if plan.replace or not any(change.path == (ARGUMENT,) and change.old for change in plan.changes):
        return private.without(OVERRIDDEN)
    arguments = _REPLACED_WHOLE | ({} if plan.config["merge_with_template"] else _REPLACED_UNLESS_MERGED)
    overridden = {name: plan.config[name] for name in arguments}
    if known(gpus := overridden["guest_accelerator"]):
        overridden["guest_accelerator"] = [each for each in as_blocks(gpus) if each["count"]]
    return private.set(OVERRIDDEN, [key for name, key in arguments.items() if overridden[name]])


def remember_create(private: PrivateState, template: Template) -> PrivateState:
    return private.set(TEMPLATE, list(template.source)).set(DIGESTS, _digests(template.properties))


def adopt(lookup: Lookup) -> Steps:
    """Record the new template of an update, and what it differs in."""
    template = read_template(lookup)
    digests, differences = compare(lookup, template, in_v1(lookup).get)

    def remember(private: PrivateState) -> PrivateState:
        private = private.without(OVERRIDDEN).set(DIGESTS, digests)
        return private.set(TEMPLATE, list(template.source)).set(OUTDATED, differences)

    return [Record(applied={ARGUMENT: lookup.state[ARGUMENT]}, private=remember)]


def compare(lookup: Lookup, new: Template, get: Callable[[str], Json]) -> tuple[dict[str, str] | None, list[str]]:
    """The digests of the template that the VM was made from, and the inherited properties in which a new one differs.

    It warns if there are any.
    """
    assert lookup.prior
    before, after = lookup.private[DIGESTS], _digests(new.properties)
    try:
        old = find_template(lookup, get, as_text(lookup.prior[ARGUMENT]))
    except ApiError as error:
        # With its digests we can do without an old template that we may no longer read.
        if before is None or error.status != 403:
            raise
        old = None
    old = old if old and old.source != new.source else None
    if before is None and old:
        before = _digests(old.properties)
    if before is None:
        names = ["ways that cannot be told, since the old template is gone"]
    else:
        overridden = lookup.private[OVERRIDDEN]
        inherited = {*before, *after}.difference(overridden or ())
        names = sorted(name for name in inherited if before.get(name) != after.get(name))
        names += _beta_differences(lookup, old, new)
    if names:
        detail = (
            f"It differs in {', '.join(names)}. This apply leaves the VM as it is, and the next one replaces it. "
            f"To do both at once, {lookup.provider.remedies.replace}."
        )
        lookup.diagnostics.warn(f"{lookup.state['name']} does not match its new template", detail, (ARGUMENT,))
    return before, names


def _beta_differences(lookup: Lookup, old: Template | None, new: Template) -> Iterator[str]:
    """The inherited arguments that v1 hides in a template, and in which the new one differs from the VM."""

    def read(path: str) -> State:
        found = in_v1(lookup).beta().get(path, {"view": "FULL"})
        return decode(lookup.resource.fields, found.get("properties", found), None)

    wanted, others = read(new.path), [read(lookup.path)]
    # A value that the old template has too was changed on the VM since, which is no reason to replace it.
    others += [read(old.path)] if old and not lookup.private[OUTDATED] else []
    for name in _BETA_IN_A_TEMPLATE:
        overridden = name in (given.replace("[0]", "") for given in lookup.private[GIVEN])
        field = lookup.resource.by_path[name]
        if not overridden and not any(same(field, dig(wanted, name), dig(other, name)) for other in others):
            yield name


def _digests(properties: Json) -> dict[str, str]:
    keyed = inheritance(properties)
    comparable = {**properties, **keyed, "tags": sorted(keyed["tags"])}
    return {
        name: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
        for name, value in comparable.items()
        if value
    }
