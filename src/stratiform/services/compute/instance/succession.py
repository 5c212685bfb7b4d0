"""What naming another template means for an existing VM.

A plan cannot read the new template, which often does not exist yet. So with `keep_if_template_matches` the apply
compares the two, and a difference makes the next plan replace the VM.

| Private key | Meaning |
|---|---|
| `template` | Exactly which template the state names |
| `digests` | A hash of each property of the template that the VM was made from |
| `overridden` | From a plan to its apply: the properties that the VM does not inherit |
| `outdated` | The properties in which the template that the state names differs from that one |
"""

import hashlib
import json
from collections.abc import Callable

from stratiform.engine import Call, Plan
from stratiform.services.compute.instance.overrides import inheritance
from stratiform.services.compute.instance.source import ARGUMENT, Source, Template, find_template, read_template
from stratiform.values import UNKNOWN, Json, State

_REPLACED_WHOLE = {
    "can_ip_forward": "canIpForward",
    "description": "description",
    "machine_type": "machineType",
    "min_cpu_platform": "minCpuPlatform",
    "resource_policies": "resourcePolicies",
    "guest_accelerator": "guestAccelerators",
}
_REPLACED_UNLESS_MERGED = {
    "labels": "labels",
    "metadata": "metadata",
    "network_interface": "networkInterfaces",
    "service_account": "serviceAccounts",
    "tags": "tags",
}


def _digests(properties: Json) -> dict[str, str]:
    keyed = inheritance(properties)
    comparable = properties | keyed | {"tags": sorted(keyed["tags"])}
    return {
        name: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
        for name, value in comparable.items()
        if value
    }


def record_template(call: Call, template: Template) -> None:
    call.private.update(template=list(template.source), digests=_digests(template.properties))


def plan_template(plan: Plan, prior: State) -> None:
    """Another spelling of the same template is no change."""
    wanted, stored = plan.config[ARGUMENT], prior[ARGUMENT]
    if stored and wanted is not UNKNOWN and wanted != stored:
        exact = plan.private.get("template")
        if Source.parse(wanted, prior["project"]).may_be(
            Source(*exact) if exact else Source.parse(stored, prior["project"])
        ):
            plan.planned[ARGUMENT] = stored


def review_template(plan: Plan, prior: State) -> None:
    plan.private.pop("overridden", None)
    if (ARGUMENT,) in plan.replace and not prior[ARGUMENT]:
        # It was imported, and `ignore_changes` has kept the template out of state until now.
        plan.replace.remove((ARGUMENT,))
    elif (ARGUMENT,) in plan.replace and plan.config["keep_if_template_matches"] is True:
        plan.replace.remove((ARGUMENT,))
        arguments = _REPLACED_WHOLE | ({} if plan.config["merge_with_template"] else _REPLACED_UNLESS_MERGED)
        plan.private["overridden"] = [key for name, key in arguments.items() if plan.config[name]]
    elif outdated := plan.private.get("outdated"):
        plan.planned = plan.planned | {"id": UNKNOWN}
        plan.replace.append(("id",))
        detail = f"It was made from another template, which differs in {', '.join(outdated)}."
        plan.diagnostics.warn(f"{prior['name']} is replaced to match its template", detail, (ARGUMENT,))


def differences(call: Call, prior: State, new: Template, get: Callable[[str], Json]) -> list[str]:
    """The inherited properties in which a new template differs from the one that the VM was made from."""
    if "digests" not in call.private:
        old = find_template(call, get, prior[ARGUMENT])
        if old is None or old.source == new.source:
            return ["ways that cannot be told, since the old template is gone"]
        call.private["digests"] = _digests(old.properties)
    before, after = call.private["digests"], _digests(new.properties)
    names = {*before, *after}.difference(call.private["overridden"])
    return sorted(name for name in names if before.get(name) != after.get(name))


def warn_of_differences(call: Call, names: list[str]) -> None:
    if names:
        detail = (
            f"It differs in {', '.join(names)}. This apply leaves the VM as it is, and the next one replaces it. "
            "To do both at once, apply with `-replace`."
        )
        call.diagnostics.warn(f"{call.state['name']} does not match its new template", detail, (ARGUMENT,))


def adopt_template(call: Call, prior: State) -> None:
    """For an update that names another template."""
    if "overridden" not in call.private or call.state[ARGUMENT] == prior[ARGUMENT]:
        return
    template = read_template(call)
    outdated = differences(call, prior, template, call.api.get)
    warn_of_differences(call, outdated)
    del call.private["overridden"]
    call.private.update(template=list(template.source), outdated=outdated)
    call.reached[ARGUMENT] = call.state[ARGUMENT]
