"""Warnings about plans that are right, but that someone coming from upstream may not expect."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from stratiform.engine.labels import ATTRIBUTION
from stratiform.schema import REPLACE, Change, Resource
from stratiform.values import UNKNOWN, Path, State, describe, known, lookup

if TYPE_CHECKING:
    from stratiform.engine.plan import Plan

_NOT_INHERITED = 'The stratiform provider block does not inherit from provider "google".'


def review(resource: Resource, plan: Plan, prior: State) -> None:
    for change in plan.changes:
        if change.path in plan.replace and known(change.new) and _upstream_swallows(change):
            _swallowed_edit(plan, change, prior)
        elif change.path in plan.replace and change.field.fixed_default is not None:
            _unwritten_default(plan, change)
    if plan.replace:
        _moving(resource, plan, prior)
    if not plan.private.get("applied"):
        _lost_provider_settings(plan, prior)


def taken_on_trust(plan: Plan, change: Change) -> None:
    detail = f"Google does not report `{describe(change.path)}`, so the configured value is only recorded in state."
    plan.diagnostics.warn("An imported argument cannot be checked", detail, change.path)


def _upstream_swallows(change: Change) -> bool:
    """An edit inside a set of blocks is one change, of the whole set."""
    field = change.field
    edited_inside = bool(field.fields) and len(change.old or ()) == len(change.new or ())
    return field.swallowed or (edited_inside and all(child.swallowed for child in field.fields))


def left_as_it_is(plan: Plan, change: Change) -> None:
    if change.field.extra:
        detail = (
            f"The configuration omits `{describe(change.path)}`, which was set before Stratiform managed this "
            "resource. Write it out, or apply with `-replace` to rebuild the resource without it."
        )
        plan.diagnostics.warn(f"`{change.field.name}` is left as it is", detail)


def _unwritten_default(plan: Plan, change: Change) -> None:
    if lookup(plan.config, change.path) is None and change.new == change.field.fixed_default:
        live = json.dumps(change.old or change.field.zero)
        detail = (
            f"`{describe(change.path)}` is omitted, which means {json.dumps(change.new)}, and its live value is "
            f"{live}. To keep the resource, write `{change.field.name} = {live}`."
        )
        plan.diagnostics.warn("A default replaces this resource", detail)


def _ignorable(plan: Plan, path: Path, prior: State) -> Path:
    """`ignore_changes` passes over a path into a block that the state or the configuration lacks."""
    for depth, step in enumerate(path):
        if isinstance(step, int) and not all(lookup(each, path[: depth + 1]) for each in (prior, plan.config)):
            return path[:depth]
    return path


def _swallowed_edit(plan: Plan, change: Change, prior: State) -> None:
    name = describe(change.path)
    live = "hidden" if change.field.sensitive else json.dumps(change.old) if change.old else "unset"
    detail = (
        f"`{name}` cannot change in place, and its live value is {live}. hashicorp/google accepts edits to it and "
        "sends nothing, so this one may be old. To keep the resource, make the configuration match the live value, "
        f"or add `{describe(_ignorable(plan, change.path, prior))}` to `ignore_changes`."
    )
    plan.diagnostics.warn(f"A change to {change.field.name} replaces this resource", detail, change.path)


def _moving(resource: Resource, plan: Plan, prior: State) -> None:
    for field in resource.from_provider:
        here, there = prior[field.name], plan.settings[field.default.setting]
        if field.update is REPLACE and not plan.config[field.name] and here and there not in (None, UNKNOWN, here):
            detail = (
                f"It is in {field.name} {here}, and its replacement would be made in the provider's, {there}. "
                f"{_NOT_INHERITED} Set `{field.name}` on the resource to keep it where it is."
            )
            plan.diagnostics.warn(f"The replacement moves to another {field.name}", detail)


def _lost_provider_settings(plan: Plan, prior: State) -> None:
    stored = prior.get("deletion_policy")
    if plan.touches("deletion_policy") and stored not in (None, "", "DELETE") and not plan.config["deletion_policy"]:
        detail = f"It is {stored} now. {_NOT_INHERITED} If it was set there, copy it."
        plan.diagnostics.warn("This plan changes the resource's deletion_policy", detail)
    if plan.touches("terraform_labels") and plan.planned["terraform_labels"] is not UNKNOWN:
        defaults = (prior["terraform_labels"] or {}).keys() - (prior["labels"] or {}).keys() - {ATTRIBUTION}
        if lost := sorted(defaults - plan.planned["terraform_labels"].keys()):
            detail = (
                f"{', '.join(lost)} came from a provider's `default_labels`. {_NOT_INHERITED} Copy them to keep them."
            )
            plan.diagnostics.warn("This plan removes default labels", detail)
