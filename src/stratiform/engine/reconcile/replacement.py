"""The one place that decides whether an object is replaced."""

from collections.abc import Iterable
from typing import NamedTuple

from stratiform.engine.diff import diff
from stratiform.engine.labels import drops_only_default_labels
from stratiform.engine.merge import omitted
from stratiform.engine.private_state import APPLIED, BROKEN, FILLED, IMPORTED
from stratiform.engine.proposal import Effect, Proposal
from stratiform.engine.resource_type import Deciding
from stratiform.schema import REPLACE, SERVER, Change, Field
from stratiform.schema.field import walk
from stratiform.values import UNKNOWN, Path, State, Value, copy_at, describe, known, lookup

_KEPT = (Effect.KEEP_FILLED, Effect.KEEP_OMITTED, Effect.KEEP)


class Decision(NamedTuple):
    effects: list[tuple[Change, Effect]]
    replace: list[Path]

    def having(self, *effects: Effect) -> list[Change]:
        return [change for change, effect in self.effects if effect in effects]


def decide(kind: Deciding, proposal: Proposal, written: State, prior: State, planned: State) -> Decision:
    """Judge every difference, and put the stored values that stand back into `planned`.

    `written` is the configuration before the type completed it.
    """
    changes = diff(kind.resource.fields, prior, planned)
    effects = [(change, effect_of(kind, proposal, written, planned, change)) for change in changes]
    for change, effect in effects:
        if effect in _KEPT:
            copy_at(prior, planned, change.path)
    # Keeping a value in an omitted block brings the whole block back, and that must not undo its other changes.
    for change, effect in effects:
        if effect not in _KEPT and isinstance(block := lookup(planned, change.path[:-1]), dict):
            block[change.path[-1]] = change.new
    replace = [change.path for change, effect in effects if effect is Effect.REPLACE]
    if proposal.private[BROKEN] or kind.outdated(planned, proposal):
        planned["id"] = UNKNOWN
        replace.append(("id",))
    return Decision(effects, replace)


def effect_of(kind: Deciding, proposal: Proposal, written: State, planned: State, change: Change) -> Effect:
    """What comes of one difference. When in doubt, the object is kept."""
    field, private, wanted = change.field, proposal.private, lookup(proposal.config, change.path)
    left_out = not field.output and omitted(field, wanted)
    if change.new is UNKNOWN and field.default is SERVER and known(wanted):
        return Effect.NONE
    if left_out and field.update is REPLACE and is_within(change.path, private[FILLED]):
        return Effect.KEEP_FILLED
    if change.path in proposal.live_already:
        return Effect.NONE
    if field.no_change_if and proposal.prior and field.no_change_if(change, proposal.prior):
        return Effect.NONE
    if field.fields and kind.resource.updatable and _is_unknown_block(lookup(written, change.path)):
        return Effect.POSTPONE if any(map(_may_replace, walk([field]))) else Effect.UPDATE
    effect = kind.effect(change, planned, proposal) or _declared_effect(change, planned)
    if effect is not Effect.REPLACE:
        return effect
    if left_out and describe(change.path) in private[FILLED]:
        # It has a patch, but one that cannot clear it.
        return Effect.KEEP_FILLED
    if left_out and not private[APPLIED]:
        return Effect.KEEP_OMITTED
    if proposal.prior and not private[APPLIED] and drops_only_default_labels(change, proposal.prior):
        # Our provider block omits the `default_labels` of the one that created the object.
        return Effect.KEEP_FILLED
    if not change.old and private[IMPORTED] and kind.unreported(change, planned, proposal):
        return Effect.RECORD
    return Effect.REPLACE


def is_within(path: Path, described: Iterable[str]) -> bool:
    """Whether a path, or a block that holds it, is among these."""
    return not {describe(path[:depth]) for depth in range(1, len(path) + 1)}.isdisjoint(described)


def _declared_effect(change: Change, planned: State) -> Effect:
    field = change.field
    if field.fields and change.new is UNKNOWN:
        # One unknown value in a set of blocks makes the whole set unknown.
        replaces = all(child.update is REPLACE for child in walk(field.fields) if child.compared)
    else:
        replaces = field.update is REPLACE or bool(field.replace_if and field.replace_if(change, planned))
    return Effect.REPLACE if replaces else Effect.UPDATE


def _is_unknown_block(wanted: Value) -> bool:
    return wanted is UNKNOWN or (isinstance(wanted, list) and UNKNOWN in wanted)


def _may_replace(field: Field) -> bool:
    return field.compared and (field.update is REPLACE or field.replace_if is not None)
