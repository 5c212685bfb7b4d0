"""The steps of a VM that are more than one plain request. Its disks and interfaces have theirs beside this file."""

from collections.abc import Callable

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.private_state import IMPORTED
from stratiform.engine.steps import Delete, Refusal, Revertible, Step, Steps
from stratiform.schema.spelling import relative
from stratiform.services.compute.instance import disk_steps, interface_steps, methods, partner_steps, security_policy
from stratiform.services.compute.metadata import from_items, to_items, whole_metadata
from stratiform.values import Json, Problem, as_strings, dig

_POLICIES = "resourcePolicies"


def delete(vm: Transition) -> Steps:
    if vm.planned["deletion_protection"]:
        detail = f"To destroy or replace {vm.planned['name']}, first set `deletion_protection` to false and apply."
        return [Refusal(Problem("The VM is protected from deletion", detail))]
    return [Delete()]


def _params(request: PatchRequest) -> Steps:
    """Google never reports them, so an imported VM is taken to have them."""
    unchecked = request.transition.private[IMPORTED] and not any(change.old for change in request.changes)
    return [] if unchecked else [request.step()]


def _metadata(request: PatchRequest) -> Steps:
    """The startup script travels among the metadata."""
    wanted = whole_metadata(request.transition.planned)

    def done(live: Json) -> bool:
        return from_items(dig(live, "metadata.items") or []) == wanted

    return [request.step()._replace(body=Json({"items": to_items(wanted)}), done=done)]


def _protection(request: PatchRequest) -> Steps:
    wanted = bool(request.transition.planned["deletion_protection"])
    return [request.step()._replace(body=None, query={"deletionProtection": str(wanted).lower()})]


def _account(request: PatchRequest) -> Steps:
    return [request.step()._replace(body=request.transition.encode()["serviceAccounts"][0])]


def _policies(request: PatchRequest) -> Steps:
    new, old = request.transition.encode().get(_POLICIES) or [], as_strings(request.changes[0].old)
    return [Revertible(_set_policies(new), undo=_set_policies(old))]


def _set_policies(wanted: list[str]) -> Steps:
    def surplus(live: Json) -> list[str]:
        return [each for each in live.get(_POLICIES) or () if relative(each) not in map(relative, wanted)]

    def lacking(live: Json) -> list[str]:
        return [each for each in wanted if relative(each) not in map(relative, live.get(_POLICIES) or ())]

    def step(verb: str, which: Callable[[Json], list[str]]) -> Step:
        return Step(
            methods.post(f"{verb}ResourcePolicies"),
            f"{verb} resource policies",
            body=lambda live: Json({_POLICIES: which(live)}),
            done=lambda live: not which(live),
        )

    return [step("remove", surplus), step("add", lacking)]


PATCH_STEPS = {
    methods.PARAMS: _params,
    methods.METADATA: _metadata,
    methods.PROTECTION: _protection,
    methods.ACCOUNT: _account,
    methods.POLICIES: _policies,
    methods.PARTNER_METADATA: partner_steps.change,
    methods.SECURITY_POLICY: security_policy.change,
    methods.DISK_SIZE: disk_steps.resize,
    methods.DISK_LABELS: disk_steps.set_labels,
    methods.AUTO_DELETE: disk_steps.set_auto_delete,
    methods.ATTACHED_DISKS: disk_steps.reattach,
    methods.MOVE: interface_steps.move,
    methods.INTERFACE_SETTINGS: interface_steps.set_settings,
    methods.IPV6_ACCESS: interface_steps.set_ipv6_access,
    methods.ALIAS_RANGES: interface_steps.set_alias_ranges,
    methods.ALIAS_IPV6_RANGES: interface_steps.set_alias_ranges,
    methods.ACCESS: interface_steps.set_access,
}
