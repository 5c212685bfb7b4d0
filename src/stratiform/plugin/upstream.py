"""Warnings about plans that are right, but that someone who comes from hashicorp/google may not expect."""

import json
from collections.abc import Iterator

from stratiform.engine import Plan
from stratiform.engine.labels import ATTRIBUTION
from stratiform.engine.private_state import APPLIED
from stratiform.schema import REPLACE, Change, FromProvider, Read, Resource
from stratiform.values import UNKNOWN, Diagnostic, Path, State, as_list, as_map, describe, known, lookup, warning

_NOT_INHERITED = 'The stratiform provider block does not inherit from provider "google".'


def warnings(resource: Resource, plan: Plan, prior: State) -> Iterator[Diagnostic]:
    adopted = not plan.private[APPLIED]
    for change in plan.changes:
        if change.path in plan.replace and known(change.new):
            if _upstream_ignores(change):
                yield _ignored_edit(plan, change, prior)
            elif adopted and not change.old and change.field.read is Read.NEVER and not change.field.no_change_if:
                yield _unreported(plan, change, prior)
    if plan.replace:
        yield from _moving(resource, plan, prior)
    if adopted:
        yield from _lost_provider_settings(plan, prior)


def _upstream_ignores(change: Change) -> bool:
    """An edit inside a set of blocks is one change, of the whole set."""
    field = change.field
    edited_inside = bool(field.fields) and len(as_list(change.old)) == len(as_list(change.new))
    return field.upstream_ignores_edits or (edited_inside and all(each.upstream_ignores_edits for each in field.fields))


def _ignorable(plan: Plan, path: Path, prior: State) -> Path:
    """The path to put in `ignore_changes`, which skips a path into a block that state or the configuration lacks."""
    for depth, step in enumerate(path):
        if isinstance(step, int) and not all(lookup(each, path[: depth + 1]) for each in (prior, plan.config)):
            return path[:depth]
    return path


def _ignored_edit(plan: Plan, change: Change, prior: State) -> Diagnostic:
    live = "hidden" if change.field.sensitive else json.dumps(change.old) if change.old else "unset"
    detail = (
        f"`{describe(change.path)}` cannot change in place, and its live value is {live}. hashicorp/google accepts "
        "edits to it and sends nothing, so this one may be old. To keep the resource, make the configuration match "
        f"the live value, or {plan.remedies.ignore(_ignorable(plan, change.path, prior))}."
    )
    return warning(f"A change to {change.field.name} replaces this resource", detail, change.path)


def _unreported(plan: Plan, change: Change, prior: State) -> Diagnostic:
    detail = (
        f"State has no `{describe(change.path)}`, and Google does not report it. If the resource was imported and has "
        f"this value already, {plan.remedies.ignore(_ignorable(plan, change.path, prior))} to keep it."
    )
    return warning(f"Adding {change.field.name} replaces this resource", detail, change.path)


def _moving(resource: Resource, plan: Plan, prior: State) -> Iterator[Diagnostic]:
    for field in resource.from_provider:
        assert isinstance(field.default, FromProvider)
        here, there = prior[field.name], plan.settings[field.default.setting]
        if field.update is REPLACE and not plan.config[field.name] and here and there not in (None, UNKNOWN, here):
            detail = (
                f"It is in {field.name} {here}, and its replacement would be made in the provider's, {there}. "
                f"{_NOT_INHERITED} Set `{field.name}` on the resource to keep it where it is."
            )
            yield warning(f"The replacement moves to another {field.name}", detail)


def _lost_provider_settings(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    stored = prior.get("deletion_policy")
    if plan.touches("deletion_policy") and stored not in (None, "", "DELETE") and not plan.config["deletion_policy"]:
        detail = f"It is {stored} now. {_NOT_INHERITED} If it was set there, copy it."
        yield warning("This plan changes the resource's deletion_policy", detail)
    if plan.touches("terraform_labels") and plan.planned["terraform_labels"] is not UNKNOWN:
        defaults = as_map(prior["terraform_labels"]).keys() - as_map(prior["labels"]).keys() - {ATTRIBUTION}
        if lost := ", ".join(sorted(defaults - as_map(plan.planned["terraform_labels"]).keys())):
            detail = f"{lost} came from a provider's `default_labels`. {_NOT_INHERITED} Copy them to keep them."
            if plan.replace or plan.touches("effective_labels"):
                yield warning("This plan removes default labels", detail)
            else:
                yield warning("A later replacement would lose default labels", detail)
