"""Making an object match a configuration from plain Python, with no stored state.

A configuration is a dict that leaves out what is unset, with a bare dict for a single block.
"""

from collections.abc import Mapping, Sequence

from stratiform.engine import planning
from stratiform.engine.configuration import configuration, require_arguments
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Plan
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome, begin_import, refresh
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner import apply
from stratiform.engine.validate import validate
from stratiform.schema import LOCAL, STATUS
from stratiform.values import Diagnostic, Diagnostics, Problem, State, Value, describe


def preview(kind: ResourceType, provider: Provider, wanted: Mapping[str, Value]) -> Plan:
    """What `ensure` would do. It only reads."""
    config = configuration(kind.resource.fields, wanted)
    require_arguments(kind.resource.fields, config)
    _raise_errors(validate(kind.resource, config))
    found = _find(kind, provider, config)
    plan = planning.plan(kind, provider, config, found.state, found.private)
    _raise_errors([*plan.diagnostics, *(plan.successor.diagnostics if plan.successor else ())])
    return plan


def ensure(
    kind: ResourceType,
    provider: Provider,
    wanted: Mapping[str, Value],
    *,
    allow_replace: bool = False,
    replace: bool = False,
) -> Outcome:
    """Create or update the object, and return its state and the warnings. It raises a Problem if that fails.

    A change that needs a new object is refused without `allow_replace`. With `replace`, it is rebuilt in any case.
    """
    plan = preview(kind, provider, wanted)
    diagnostics, prior = Diagnostics(plan.diagnostics), plan.prior
    if plan.replace and not (allow_replace or replace):
        detail = f"{', '.join(map(describe, plan.replace))} cannot change in place. Pass `allow_replace=True`."
        raise Problem("This change needs a replacement", detail, plan.replace[0])
    if prior is not None and (plan.replace or replace):
        config, private = configuration(kind.resource.fields, wanted), plan.private
        plan = planning.plan(kind, provider, config, None, PrivateState(), replaced=prior)
        _raise_errors(plan.diagnostics)
        diagnostics += _raise_errors(apply(kind, provider, prior, None, private).diagnostics)
    if plan.empty:
        return Outcome(prior, plan.private, diagnostics)
    outcome = apply(kind, provider, plan.prior, plan.planned, plan.private)
    return outcome._replace(diagnostics=Diagnostics([*diagnostics, *_raise_errors(outcome.diagnostics)]))


def remove(kind: ResourceType, provider: Provider, target: str | Mapping[str, Value]) -> bool:
    """Delete the object of this id, or of these arguments. Returns whether there was one."""
    found = _find(kind, provider, target if isinstance(target, str) else configuration(kind.resource.fields, target))
    if found.state is not None:
        _raise_errors(apply(kind, provider, found.state, None, found.private).diagnostics)
    return found.state is not None


def _find(kind: ResourceType, provider: Provider, target: str | State) -> Outcome:
    if not isinstance(target, str):
        # There is no stored state, so the arguments that only state would hold are taken from the configuration.
        local = [each.name for each in kind.resource.fields if each.update in (LOCAL, STATUS) and not each.sent_as]
        given = kind.resource.path_values(target) | {name: target[name] for name in local}
        target = State({name: value for name, value in given.items() if value})
    state, private, _ = begin_import(kind, provider, target)
    assert state
    found = refresh(kind, provider, state, private)
    _raise_errors(found.diagnostics)
    return found


def _raise_errors(diagnostics: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
    for severity, summary, detail, path in diagnostics:
        if severity == "error":
            raise Problem(summary, detail, path)
    return diagnostics
