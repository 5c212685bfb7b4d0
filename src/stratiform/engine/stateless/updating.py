"""Planning an update of a live object, with a warning for each argument that it cannot act on."""

import dataclasses
from collections.abc import Iterator

from stratiform.engine import planning
from stratiform.engine.private_state import OWNED_KEYS
from stratiform.engine.proposal import Plan
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome
from stratiform.engine.reconcile.warnings import unchecked_after_import
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.stateless.errors import raise_errors
from stratiform.engine.stateless.omitted import assume_unreported, with_live_values
from stratiform.engine.steps import Record, Steps, actions, flattened
from stratiform.engine.validate import validate
from stratiform.schema import Change, Resource
from stratiform.values import Diagnostic, State, Value, amended, as_map, clone, describe, lookup, warning

_GOOGLES_LABELS = "goog-"


def owning_labels(found: Outcome, labels: Value, purge: bool) -> Outcome:
    """As if we had set the live labels that are given. With `purge`, as if we had set all but Google's."""
    state = found.state
    assert state
    live = {} if labels is None else as_map(state.get("effective_labels", state["labels"]))
    own = {key: live[key] for key in live if key in as_map(labels) or (purge and not key.startswith(_GOOGLES_LABELS))}
    if "effective_labels" in state:
        return found._replace(state=amended(state, labels=own, terraform_labels=dict(own)))
    return found._replace(private=found.private.set(OWNED_KEYS, {"labels": list(own)} if own else {}))


def plan_update(kind: ResourceType, provider: Provider, given: State, found: Outcome) -> Plan:
    assert found.state
    resource, given, prior = kind.resource, clone(given), clone(found.state)
    kind.adjust_given(given, prior)
    assumed = assume_unreported(resource.fields, given, prior)
    config = with_live_values(resource.fields, resource.rules, given, prior)
    notes = raise_errors(_new_problems(resource, config, prior))
    plan = planning.plan(kind, provider, config, prior, found.private)
    # What an import would record in state once is lost here, so it is said in other words and each time.
    unchecked = [change for change in plan.changes if unchecked_after_import(change) in plan.diagnostics]
    said = set(map(unchecked_after_import, unchecked))
    notes = [*notes, *(note for note in plan.diagnostics if note not in said), *map(_not_compared, unchecked)]
    unsent = [change for change in _unsent(plan.steps) if lookup(given, change.path) is not None]
    notes += (_not_sent(change) for change in unsent if change not in unchecked)
    notes += (_not_seen(change) for change in assumed if change.new and not plan.replace)
    return dataclasses.replace(plan, diagnostics=tuple(notes))


def _new_problems(resource: Resource, config: State, live: State) -> list[Diagnostic]:
    """What validation says, except of the live values. Google has accepted those."""
    notes = validate(resource, config)
    old = validate(resource, with_live_values(resource.fields, resource.rules, State({}), live)) if notes else []
    return [note for note in notes if note not in old]


def _unsent(steps: Steps) -> Iterator[Change]:
    """The changes that a type only records after an import."""
    sent = False
    for step in flattened(steps):
        if isinstance(step, Record) and step.changes:
            yield from () if sent else step.changes
            sent = False
        else:
            sent = sent or bool(actions([step]))


def _not_compared(change: Change) -> Diagnostic:
    detail = f"Google does not report `{describe(change.path)}`, so it counts only when the object is created."
    return warning("An argument cannot be checked", detail, change.path)


def _not_seen(change: Change) -> Diagnostic:
    detail = f"Google does not report `{describe(change.path)}`, so an edit to it alone is neither seen nor sent."
    return warning("An argument cannot be checked", detail, change.path)


def _not_sent(change: Change) -> Diagnostic:
    detail = (
        f"Google works out the live value of `{describe(change.path)}` by itself, and with no stored state an edit "
        "cannot be told from that. Nothing is sent for it."
    )
    return warning("An argument is left as it is", detail, change.path)
