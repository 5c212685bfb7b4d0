"""What the modules do. Each function takes a task's options, and returns its result."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

from stratiform.ansible.signing_in import provider_for
from stratiform.ansible.wording import message, reworded
from stratiform.catalog import RESOURCES
from stratiform.engine import Plan, ResourceType, Session
from stratiform.engine.exporting import export, exported
from stratiform.engine.finding import find_every
from stratiform.engine.stateless import carry_out, preview, preview_removal
from stratiform.engine.steps import actions
from stratiform.schema import Field, Resource
from stratiform.values import Diagnostic, Diagnostics, Problem, State, Value, as_map, clone, dig

Options = Mapping[str, Any]
Result = dict[str, Value]
_UNKNOWN = "(known after the change)"


def _task(work: Callable[[ResourceType, Options, bool], Result]) -> Callable[[str, Options, bool], Result]:
    """Turns a failure into a result, so that no traceback shows a secret."""

    @wraps(work)
    def run(type_name: str, options: Options, check_mode: bool) -> Result:
        if type_name not in RESOURCES:
            return {"failed": True, "msg": f"This Stratiform lacks {type_name}. Generate the collection again."}
        kind, failures = RESOURCES[type_name], Diagnostics()
        try:
            return work(kind, options, check_mode)
        except Exception as failure:
            failures.report(failure)
        return {"failed": True, "msg": message(kind.resource, failures[0])}

    return run


@_task
def manage(kind: ResourceType, options: Options, check_mode: bool) -> Result:
    resource, provider = kind.resource, provider_for(options)
    wanted = {field.name: clone(options.get(field.name)) for field in arguments(resource.fields)}
    if options["state"] == "absent":
        plan = preview_removal(kind, provider, wanted)
    else:
        _remove_blocks(wanted, options.get("remove_blocks") or ())
        plan = preview(
            kind,
            provider,
            wanted,
            allow_replace=options["allow_replace"],
            replace=options["force_replace"],
            purge_labels=options.get("purge_labels", False),
        )
    done = [reworded(resource, action) for action in actions(plan.steps)]
    state, notes = _after(plan), Diagnostics(plan.diagnostics)
    if done and not check_mode:
        state, _, notes = carry_out(kind, provider, plan)
    return {
        "changed": bool(done),
        "actions": done,
        "resource": export(resource, state) if state else None,
        "diff": {"before": _shown(resource, plan.prior), "after": _shown(resource, state)},
        "warnings": _warnings(resource, notes),
    }


@_task
def describe(kind: ResourceType, options: Options, _check_mode: bool) -> Result:
    resource, session = kind.resource, Session(provider_for(options))
    states = find_every(kind, session, {name: options.get(name) for name in resource.path_arguments})
    return {
        "changed": False,
        "resources": [export(resource, state) for state in states],
        "warnings": _warnings(resource, session.diagnostics),
    }


def arguments(fields: tuple[Field, ...]) -> list[Field]:
    """The fields that are options."""
    return [field for field in fields if not field.output and field.path != "id"]


def _remove_blocks(wanted: dict[str, Any], paths: Iterable[str]) -> None:
    """The engine removes a block that is an empty list, which Ansible does not accept for a dictionary."""
    for path in paths:
        if dig(wanted, path):
            raise Problem("Conflicting arguments", f"`{path}` is set, and is also in `remove_blocks`.")
        *above, name = path.split(".")
        block = wanted
        for step in above:
            block[step] = block.get(step) or {}
            block = block[step]
        block[name] = []


def _after(plan: Plan) -> State | None:
    """The state that the plan would leave. One with nothing to create still has a planned state."""
    return (plan.successor or plan).planned if actions(plan.steps) else plan.prior or plan.planned


def _shown(resource: Resource, state: State | None) -> Value:
    """For a diff: the arguments that have a value."""

    def pruned(fields: tuple[Field, ...], values: Value) -> Value:
        if isinstance(values, list):
            return [pruned(fields, item) for item in values]
        if not fields or not isinstance(values, dict):
            return values
        kept = {
            field.name: pruned(field.fields, values[field.name]) for field in arguments(_first_names(resource, fields))
        }
        return {name: value for name, value in kept.items() if value not in (None, "", [], {})}

    if not state:
        return {}
    shown = as_map(pruned(resource.fields, export(resource, state, _UNKNOWN)))
    status = resource.status_argument
    return shown | ({status: state[status]} if status and isinstance(state[status], str) and state[status] else {})


def _first_names(resource: Resource, fields: tuple[Field, ...]) -> tuple[Field, ...]:
    """The fields that are exported, each under its first name only."""
    return tuple(field for field in exported(resource, fields) if not field.alias_of)


def _warnings(resource: Resource, notes: Iterable[Diagnostic]) -> list[str]:
    return list(dict.fromkeys(message(resource, note) for note in notes))
