"""Previewing and carrying out a create, an update, a replacement or a delete."""

import dataclasses
from collections.abc import Mapping

from stratiform.engine import planning
from stratiform.engine.clean import clean
from stratiform.engine.configuration import configuration, require_arguments
from stratiform.engine.finding import address
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Plan
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome
from stratiform.engine.reconcile import steps_for
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner import apply
from stratiform.engine.stateless.errors import checked, raise_errors
from stratiform.engine.stateless.live import identify, read_live, wait_for_rest
from stratiform.engine.stateless.updating import owning_labels, plan_update
from stratiform.engine.steps import actions
from stratiform.engine.validate import validate
from stratiform.values import Diagnostics, Problem, State, Value, describe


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
    named = identify(resource, provider, given)
    unusable = wait_for_rest(kind, provider, named)
    found = read_live(kind, provider, named)
    if found.state is None:
        return _plan_create(kind, provider, given, None)
    prior = found.state
    if replace:
        plan = Plan(given, prior, found.private, provider.settings, replace=(("id",),))
    else:
        plan = plan_update(kind, provider, given, owning_labels(found, given.get("labels"), purge_labels))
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
    return checked(plan, found.diagnostics)


def preview_removal(kind: ResourceType, provider: Provider, target: str | Mapping[str, Value]) -> Plan:
    """What `remove` would do. Its planned state is empty."""
    resource = kind.resource
    if isinstance(target, str):
        found = read_live(kind, provider, address(resource, provider, target))
    else:
        found = read_live(kind, provider, identify(resource, provider, configuration(resource.fields, target)))
    steps = steps_for(kind, provider.settings, found.state, None, found.private) if found.state else ()
    return checked(Plan(State({}), found.state, found.private, provider.settings, steps=steps), ())


def carry_out(kind: ResourceType, provider: Provider, plan: Plan) -> Outcome:
    """Run a plan from `preview` or `preview_removal`."""
    diagnostics = Diagnostics(plan.diagnostics)
    if plan.successor and plan.prior:
        diagnostics += raise_errors(apply(kind, provider, plan.prior, None, plan.private).diagnostics)
        try:
            outcome = _apply(kind, provider, plan.successor)
        except Problem as problem:
            detail = f"{problem.detail}\n\nThe old {plan.prior['id']} was already deleted, to be created again."
            raise Problem(problem.summary, detail.strip(), problem.path) from None
    else:
        outcome = _apply(kind, provider, plan)
    return outcome._replace(diagnostics=Diagnostics([*diagnostics, *outcome.diagnostics]))


def _apply(kind: ResourceType, provider: Provider, plan: Plan) -> Outcome:
    if not actions(plan.steps):
        return Outcome(plan.prior, plan.private, Diagnostics())
    outcome = apply(kind, provider, plan.prior, plan.planned or None, plan.private)
    raise_errors(outcome.diagnostics)
    return outcome


def _plan_create(kind: ResourceType, provider: Provider, given: State, replaced: State | None) -> Plan:
    config = configuration(kind.resource.fields, given)
    require_arguments(kind.resource.fields, config)
    notes = raise_errors(validate(kind.resource, config))
    return checked(planning.plan(kind, provider, config, None, PrivateState(), replaced=replaced), notes)
