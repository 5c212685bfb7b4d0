"""Making an object match a configuration from plain Python, with no stored state.

A configuration is a dict that leaves out what is unset, with a bare dict for a single block. An argument that it leaves
out keeps its live value. An empty value clears one, and an empty list removes a block.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from stratiform.engine import planning
from stratiform.engine.clean import clean
from stratiform.engine.configuration import configuration, require_arguments
from stratiform.engine.finding import address
from stratiform.engine.omitted import assume_unreported, with_live_values
from stratiform.engine.pending import resume
from stratiform.engine.private_state import OPERATION, OWNED_KEYS, PendingOperation, PrivateState
from stratiform.engine.proposal import Plan
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome, begin_import, refresh
from stratiform.engine.reconcile import steps_for
from stratiform.engine.reconcile.warnings import unchecked_after_import
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner import apply
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.engine.steps import Record, Refusal, Steps, actions, flattened
from stratiform.engine.validate import validate
from stratiform.schema import Change, Declaration, Field, Read, Resource
from stratiform.values import (
    Diagnostic,
    Diagnostics,
    Problem,
    State,
    Value,
    amended,
    clone,
    describe,
    dig,
    lookup,
    warning,
)

_GOOGLES_LABELS = "goog-"


def ensure(
    kind: ResourceType,
    provider: Provider,
    wanted: Mapping[str, Value],
    *,
    allow_replace: bool = False,
    replace: bool = False,
    purge_labels: bool = False,
) -> Outcome:
    """Create or update the object, and return its state and the warnings. It raises a Problem if that fails.

    A change that needs a new object is refused without `allow_replace`. With `replace`, it is rebuilt in any case. The
    new object has only the arguments that are given. `labels` are added to the live ones, unless `purge_labels` is set.
    """
    plan = preview(kind, provider, wanted, allow_replace=allow_replace, replace=replace, purge_labels=purge_labels)
    return carry_out(kind, provider, plan)


def remove(kind: ResourceType, provider: Provider, target: str | Mapping[str, Value]) -> bool:
    """Delete the object of this id, or of these arguments. Returns whether there was one."""
    plan = preview_removal(kind, provider, target)
    carry_out(kind, provider, plan)
    return plan.prior is not None


def preview(
    kind: ResourceType,
    provider: Provider,
    wanted: Mapping[str, Value],
    *,
    allow_replace: bool = True,
    replace: bool = False,
    purge_labels: bool = False,
) -> Plan:
    """What `ensure` would do. It only reads."""
    resource = kind.resource
    given = clean(resource.fields, configuration(resource.fields, wanted, null_blocks=True))
    named = _named(resource, provider, given)
    unusable = _wait_for_rest(kind, provider, named)
    found = _import(kind, provider, named)
    if found.state is None:
        return _plan_create(kind, provider, given, None)
    prior = found.state
    if replace:
        plan = Plan(given, prior, found.private, provider.settings, replace=(("id",),))
    else:
        plan = _plan_update(kind, provider, given, _owning_labels(found, given.get("labels"), purge_labels))
    if plan.replace and not (allow_replace or replace):
        names = ", ".join(f"`{describe(path)}`" for path in plan.replace)
        detail = f"{names} cannot change in place. To delete {prior['id']} and create it again, "
        raise Problem("This change needs a replacement", f"{detail}{provider.remedies.allow_replace}.", plan.replace[0])
    if plan.replace:
        successor = _plan_create(kind, provider, given, prior)
        steps = (*steps_for(kind, provider.settings, prior, None, plan.private), *successor.steps)
        notes = (*plan.diagnostics, *successor.diagnostics)
        plan = dataclasses.replace(plan, successor=successor, steps=steps, diagnostics=notes)
    if unusable and not actions(plan.steps):
        # Otherwise the run after a failed create would pass.
        raise unusable
    return _checked(plan, found.diagnostics)


def preview_removal(kind: ResourceType, provider: Provider, target: str | Mapping[str, Value]) -> Plan:
    """What `remove` would do. Its planned state is empty."""
    resource = kind.resource
    if isinstance(target, str):
        found = _import(kind, provider, address(resource, provider, target))
    else:
        found = _import(kind, provider, _named(resource, provider, configuration(resource.fields, target)))
    steps = steps_for(kind, provider.settings, found.state, None, found.private) if found.state else ()
    return _checked(Plan(State({}), found.state, found.private, provider.settings, steps=steps), ())


def carry_out(kind: ResourceType, provider: Provider, plan: Plan) -> Outcome:
    """Run a plan from `preview` or `preview_removal`."""
    diagnostics = Diagnostics(plan.diagnostics)
    if plan.successor:
        diagnostics += _raise_errors(apply(kind, provider, plan.prior, None, plan.private).diagnostics)
        plan = plan.successor
    if not actions(plan.steps):
        return Outcome(plan.prior, plan.private, diagnostics)
    outcome = apply(kind, provider, plan.prior, plan.planned or None, plan.private)
    return outcome._replace(diagnostics=Diagnostics([*diagnostics, *_raise_errors(outcome.diagnostics)]))


def _named(resource: Resource, provider: Provider, config: State) -> State:
    """There is no stored state, so the arguments that only state would hold are taken from the configuration."""
    held = [field for field in resource.fields if field.name in resource.path_arguments or _only_in_state(field)]
    values = {field.name: config[field.name] for field in held} | resource.path_values(config)
    for name, source in resource.copied_from.items():
        if not values[name]:
            raise Problem(f"No {name} is set", provider.remedies.supply(source))
    state = configuration(tuple(held), values)
    _raise_errors(validate(Declaration(resource.name, "", held), state))
    return address(resource, provider, state)


def _wait_for_rest(kind: ResourceType, provider: Provider, named: State) -> Problem | None:
    """Wait for work that is under way, such as the create of an interrupted run. Returns why the object is unusable."""
    status, session = kind.create_status(named), Session(provider)
    if status is None:
        return None
    live = kind.fetch(Lookup(session, kind.resource, Purpose.PROGRESS, named, PrivateState()))
    if live is not None and status.of(live) in status.busy:
        pending = PrivateState().set(OPERATION, PendingOperation(verb="create", path=None))
        live, _ = resume(kind, session, named, pending)
    if live is not None and status.of(live) in status.busy:
        raise Problem("Timed out waiting for Google", f"{named['id']} is still {status.of(live)}.")
    if status.of(live) not in status.failed:
        return None
    reason = (status.detail and dig(live, status.detail)) or "Google gives no reason."
    detail = f"{reason}\n\nTo delete it and create it again, {provider.remedies.replace}."
    return Problem(f"{named['id']} is in state {status.of(live)}", detail)


def _import(kind: ResourceType, provider: Provider, named: State) -> Outcome:
    state, private, _ = begin_import(kind, provider, named)
    assert state
    found = refresh(kind, provider, state, private)
    _raise_errors(found.diagnostics)
    return found


def _only_in_state(field: Field) -> bool:
    return field.api is None and field.read is not Read.NEVER and not field.sent_as and not field.output


def _owning_labels(found: Outcome, labels: Mapping[str, str] | None, purge: bool) -> Outcome:
    """As if we had set the live labels that are given. With `purge`, as if we had set all but Google's."""
    state = found.state
    assert state
    live = {} if labels is None else state.get("effective_labels", state["labels"]) or {}
    own = {key: live[key] for key in live if key in (labels or ()) or (purge and not key.startswith(_GOOGLES_LABELS))}
    if "effective_labels" in state:
        return found._replace(state=amended(state, labels=own, terraform_labels=dict(own)))
    return found._replace(private=found.private.set(OWNED_KEYS, {"labels": list(own)} if own else {}))


def _plan_create(kind: ResourceType, provider: Provider, given: State, replaced: State | None) -> Plan:
    config = configuration(kind.resource.fields, given)
    require_arguments(kind.resource.fields, config)
    notes = _raise_errors(validate(kind.resource, config))
    return _checked(planning.plan(kind, provider, config, None, PrivateState(), replaced=replaced), notes)


def _plan_update(kind: ResourceType, provider: Provider, given: State, found: Outcome) -> Plan:
    resource, given, prior = kind.resource, clone(given), clone(found.state)
    kind.clear_excluded(given)
    assume_unreported(resource.fields, given, prior)
    config = with_live_values(resource.fields, resource.rules, given, prior)
    notes = _raise_errors(_new_problems(resource, config, prior))
    plan = planning.plan(kind, provider, config, prior, found.private)
    # What an import would record in state once is lost here, so it is said in other words and each time.
    unchecked = [change for change in plan.changes if unchecked_after_import(change) in plan.diagnostics]
    said = set(map(unchecked_after_import, unchecked))
    notes = [*notes, *(note for note in plan.diagnostics if note not in said), *map(_not_compared, unchecked)]
    unsent = [change for change in _unsent(plan.steps) if lookup(given, change.path) is not None]
    notes += (_not_sent(change) for change in unsent if change not in unchecked)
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


def _not_sent(change: Change) -> Diagnostic:
    detail = (
        f"Google works out the live value of `{describe(change.path)}` by itself, and with no stored state an edit "
        "cannot be told from that. Nothing is sent for it."
    )
    return warning("An argument is left as it is", detail, change.path)


def _checked(plan: Plan, earlier: Sequence[Diagnostic]) -> Plan:
    """Raise what would stop the plan, so that a preview fails where the real run would."""
    for step in plan.steps:
        if isinstance(step, Refusal):
            raise step.problem
    return dataclasses.replace(plan, diagnostics=tuple(dict.fromkeys([*earlier, *_raise_errors(plan.diagnostics)])))


def _raise_errors(diagnostics: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
    for severity, summary, detail, path in diagnostics:
        if severity == "error":
            raise Problem(summary, detail, path)
    return diagnostics
