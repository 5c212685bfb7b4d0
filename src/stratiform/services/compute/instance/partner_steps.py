"""The steps that change a VM's partner metadata. Google takes a merge patch, in which a null removes a key."""

from collections.abc import Collection

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.steps import BestEffort, Step, Steps
from stratiform.services.compute.instance.methods import PARTNER_METADATA
from stratiform.services.compute.partner_metadata import parsed
from stratiform.values import Json, Value, as_map, as_text_map


def change(request: PatchRequest) -> Steps:
    """It removes only the namespaces that the plan showed. State read through v1 may lack others."""
    _, _, old, new = request.changes[0]
    return [_step(parsed(as_text_map(new)), {*as_map(old), *as_map(new)})]


def after_create(create: Transition) -> Steps:
    """Google merges the configured namespaces with the template's, which they are meant to replace."""
    wanted = as_text_map(create.planned["partner_metadata"])
    if not wanted:
        return []
    summary = "The new VM may have its template's partner metadata too"
    return [BestEffort([_step(parsed(wanted), None)], summary, "Apply again.", ("partner_metadata",))]


def _step(wanted: dict[str, Value], names: Collection[str] | None) -> Step:
    """Make these namespaces, or with None all of them, as they are wanted."""
    assert PARTNER_METADATA.api_method

    def patch(live: Json) -> dict[str, Value]:
        present = live.get("partnerMetadata") or {}
        return _merge_patch({name: present[name] for name in present if names is None or name in names}, wanted)

    return Step(
        PARTNER_METADATA.api_method,
        "change its partner metadata",
        body=lambda live: Json({"partnerMetadata": patch(live)}),
        done=lambda live: not patch(live),
    )


def _merge_patch(old: dict[str, Value], new: dict[str, Value]) -> dict[str, Value]:
    patch: dict[str, Value] = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if (before := old.get(key)) != value:
            patch[key] = _merge_patch(before, value) if isinstance(before, dict) and isinstance(value, dict) else value
    return patch
