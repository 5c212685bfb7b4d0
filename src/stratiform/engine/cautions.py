"""Warnings about plans that are right, but that someone coming from upstream may not expect."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from stratiform.engine.labels import ATTRIBUTION
from stratiform.schema import REPLACE, Change, Resource
from stratiform.values import UNKNOWN, State, describe, known

if TYPE_CHECKING:
    from stratiform.engine.plan import Plan

_NOT_INHERITED = 'The stratiform provider block does not inherit from provider "google".'


def review(resource: Resource, plan: Plan, prior: State) -> None:
    for change in plan.changes:
        if change.path in plan.replace and known(change.new) and _upstream_swallows(change):
            _swallowed_edit(plan, change)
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


def _swallowed_edit(plan: Plan, change: Change) -> None:
    name = describe(change.path)
    live = "hidden" if change.field.sensitive else json.dumps(change.old) if change.old else "unset"
    detail = (
        f"`{name}` cannot change in place, and its live value is {live}. hashicorp/google accepts edits to it and "
        "sends nothing, so this one may be old. To keep the resource, make the configuration match the live value, "
        f"or add `{name}` to `ignore_changes`."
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
