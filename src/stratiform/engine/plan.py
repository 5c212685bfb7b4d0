"""From a configuration and a prior state to a plan. Nothing here does I/O."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stratiform.engine import cautions
from stratiform.engine.clean import clean
from stratiform.engine.diff import carry, diff, mirror
from stratiform.engine.equivalence import same
from stratiform.engine.labels import plan_labels
from stratiform.engine.merge import merge, omitted
from stratiform.engine.private import Private
from stratiform.engine.unknowns import forget_outputs, leave_open, overlap
from stratiform.schema import REPLACE, SERVER, Change, Field, Kind, Resource
from stratiform.schema.field import walk
from stratiform.values import UNKNOWN, Diagnostics, Path, State, clone, describe, first, known, lookup

if TYPE_CHECKING:
    from stratiform.engine.handler import Handler


class Plan:
    def __init__(self, config: State, prior: State | None, private: Private, settings: State) -> None:
        self.config = config
        """Clean, and with blocks under their first name."""
        self.prior = prior
        """None for a create."""
        self.replaced: State | None = None
        """For advice on the create of a replacement: the state that it takes the place of."""
        self.private = private
        self.settings = settings
        """The provider's."""
        self.planned: State = {}
        self.changes: list[Change] = []
        self.replace: list[Path] = []
        self.diagnostics = Diagnostics()

    @property
    def empty(self) -> bool:
        return self.planned is self.prior

    def touches(self, dotted: str) -> bool:
        """Whether anything at or under a dotted path changes."""
        return any(overlap(change.field.path, dotted) for change in self.changes)


def plan(handler: Handler, settings: State, config: State, prior: State | None, private: Private) -> Plan:
    resource = handler.resource
    result = Plan(clean(resource.fields, config), prior, private if prior is not None else Private(), settings)
    handler.complete(result)
    result.planned = clone(merge(resource.fields, result.config | {"id": None}, prior))
    _default_from_provider(resource, result)
    if "effective_labels" in result.planned:
        plan_labels(result.planned, result.config, prior, settings, attribution=resource.attribution)
    handler.adjust(result)
    if prior is not None:
        _compare(handler, result, prior)
    elif left := list(_left_to_google(resource.fields, result.config, ())):
        result.private["filled"] = left
    if not result.empty:
        mirror(resource.twins, result.planned)
    handler.review(result)
    return result


def _default_from_provider(resource: Resource, plan: Plan) -> None:
    for field in resource.from_provider:
        if not omitted(field, plan.config[field.name]):
            continue
        stored = plan.prior[field.name] if plan.prior else None
        value = plan.settings[field.default.setting] or field.default.fallback
        # An existing resource stays where it is, whatever the provider's place is now.
        if plan.prior and (field.update is REPLACE or same(field, value, stored)):
            value = stored
        elif not value and field.default.required:
            detail = f"Set `{field.name}` on the resource, or `{field.default.setting}` on the stratiform provider."
            plan.diagnostics.error(f"No {field.name} is set", detail, (field.name,))
        plan.planned[field.name] = value if plan.prior else value or UNKNOWN


def _compare(handler: Handler, plan: Plan, prior: State) -> None:
    resource = handler.resource
    for change in list(diff(resource.fields, prior, plan.planned)):
        field = change.field
        if change.new is UNKNOWN and field.default is SERVER and known(lookup(plan.config, change.path)):
            continue
        if _is_googles_choice(plan, change):
            carry(prior, plan.planned, change.path)
            cautions.left_as_it_is(plan, change)
        elif not (field.already_so and field.already_so(change, prior)):
            plan.changes.append(change)
            if _needs_replacement(handler, plan, change):
                plan.replace.append(change.path)
    if plan.private.get("broken"):
        plan.planned["id"] = UNKNOWN
        plan.replace.append(("id",))
    if not plan.changes and not plan.replace:
        plan.planned = prior
        return
    if not plan.replace and not any(known(change.new) for change in plan.changes):
        leave_open(resource.fields, prior, plan.planned, [change.path for change in plan.changes])
    forget_outputs(resource, plan)
    cautions.review(resource, plan, prior)


def _left_to_google(fields: tuple[Field, ...], config: State, path: Path) -> Iterator[str]:
    """The single blocks that a create omits, and whose contents are therefore all Google's choice."""
    for field in fields:
        if field.kind is Kind.BLOCK and field.compared and config[field.name] is not UNKNOWN:
            if given := first(config[field.name]):
                yield from _left_to_google(field.fields, given, (*path, field.name, 0))
            elif field.default is SERVER:
                yield describe((*path, field.name))


def _is_googles_choice(plan: Plan, change: Change) -> bool:
    """An argument that was never given and cannot change keeps its value, even against a default of ours."""
    if change.field.update is not REPLACE or not omitted(change.field, lookup(plan.config, change.path)):
        return False
    filled = plan.private.get("filled", ())
    return any(describe(change.path[:depth]) in filled for depth in range(1, len(change.path) + 1))


def _needs_replacement(handler: Handler, plan: Plan, change: Change) -> bool:
    field = change.field
    if field.fields and change.new is UNKNOWN:
        # If what comes needs a replacement after all, the apply stops and asks for a new plan, which harms nothing.
        return all(child.update is REPLACE for child in walk(field.fields) if child.compared)
    if field.update is not REPLACE:
        return bool(field.replace_if and field.replace_if(change, plan.planned))
    if not change.old and plan.private.get("imported") and handler.unreadable(plan, change):
        cautions.taken_on_trust(plan, change)
        return False
    return True
