"""The steps of a resource's life that a front end asks for, apart from an apply."""

from contextlib import suppress
from typing import NamedTuple

from stratiform.cloud import ApiError
from stratiform.engine import plan as planning
from stratiform.engine.call import Call
from stratiform.engine.diff import diff, mirror
from stratiform.engine.handler import Handler
from stratiform.engine.identity import locate, parse_id
from stratiform.engine.plan import Plan
from stratiform.engine.private import Private
from stratiform.engine.provider import Provider
from stratiform.engine.resume import resume
from stratiform.schema import LOCAL, REPLACE, FromProvider
from stratiform.values import Diagnostics, Json, State, describe, known


class Outcome(NamedTuple):
    state: State | None
    """None when the object does not exist."""
    private: Private
    diagnostics: Diagnostics


def plan(handler: Handler, provider: Provider, config: State, prior: State | None, private: Private) -> Plan:
    result = planning.plan(handler, provider.settings, config, prior, private)
    if result.empty or result.diagnostics.failed or provider.awaited:
        return result
    # Terraform plans a replacement's create separately, but drops the warnings that it gets from that.
    subject = planning.plan(handler, provider.settings, config, None, Private()) if result.replace else result
    subject.replaced = prior if result.replace else None
    call = Call(handler, provider, "plan", subject.planned, subject.private, subject.prior)
    call.diagnostics = result.diagnostics
    with suppress(ApiError):
        handler.advise(call, subject)
    if subject.prior is None and provider.settings["preflight"] in (None, True):
        with suppress(ApiError):
            handler.preflight(call, subject)
    return result


def read(handler: Handler, provider: Provider, stored: State, private: Private) -> Outcome:
    call = Call(handler, provider, "read", stored, private, stored)
    if provider.awaited and not private.get("importing"):
        detail = f"The provider's `{provider.awaited[0]}` is not known yet, so the plan uses the stored state."
        call.diagnostics.warn("The resource was not refreshed", detail)
        return Outcome(stored, private, call.diagnostics)
    try:
        live = resume(call) if "operation" in private else handler.fetch(call)
        if live is None:
            return Outcome(stored if "operation" in private else None, private, call.diagnostics)
        state = observe(call, live, stored)
    except Exception as failure:
        call.diagnostics.report(failure)
        return Outcome(stored, private, call.diagnostics)
    default_local_arguments(call, state)
    _note_what_google_filled(call, stored, state)
    private.pop("importing", None)
    return Outcome(state, private, call.diagnostics)


def observe(call: Call, live: Json, before: State | None) -> State:
    """The whole state of a live object."""
    state = call.decode(live, before)
    if before is None:
        # A lookup has no earlier state, only the arguments that found the object.
        state |= {name: value for name, value in call.state.items() if value}
    call.handler.borrow(call, state, live)
    mirror(call.resource.twins, state)
    return state


def begin_import(handler: Handler, provider: Provider, target: str | State) -> Outcome:
    """The state for an id or a resource identity. A read must follow."""
    given = parse_id(handler.resource, target) if isinstance(target, str) else target
    private = Private()
    private.update(importing=True, imported=True)
    return Outcome(locate(handler.resource, provider.settings, given), private, Diagnostics())


def default_local_arguments(call: Call, state: State) -> None:
    """Imported and older states lack them, and filling them in must not show as an update."""
    for field in call.resource.fields:
        if field.update is LOCAL and state[field.name] is None:
            default = field.fixed_default
            if isinstance(field.default, FromProvider):
                default = call.provider.settings[field.default.setting] or field.default.fallback
            state[field.name] = default if known(default) else None


def _note_what_google_filled(call: Call, stored: State, state: State) -> None:
    """A value that appears in an argument that cannot change was Google's choice, so omitting it is no change.

    After an import all values appear, and a configuration is expected to give all but our extras.
    """
    filled = {
        describe(change.path)
        for change in diff(call.resource.fields, stored, state)
        if not change.old
        and change.field.update is REPLACE
        and change.field.default is None
        and (change.field.extra or not call.private.get("importing"))
    }
    if filled:
        call.private["filled"] = sorted(filled.union(call.private.get("filled", ())))
