"""Reading an object into state: for a refresh, an import, or the end of an apply."""

from copy import copy
from typing import NamedTuple

from stratiform.engine import beta
from stratiform.engine.diff import diff, mirror
from stratiform.engine.identity import locate, parse_id
from stratiform.engine.pending import resume
from stratiform.engine.private_state import FILLED, IMPORTED, IMPORTING, OPERATION, OWNED_KEYS, RETURN_TO, PrivateState
from stratiform.engine.provider import Provider
from stratiform.engine.reconcile.transitions import state_of
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Reading, Session
from stratiform.schema import LOCAL, REPLACE, SERVER, Field, FromProvider, Kind, Resource
from stratiform.values import Diagnostics, Json, State, as_map, describe, find_all, known


class Outcome(NamedTuple):
    state: State | None
    """None when the object does not exist."""
    private: PrivateState
    diagnostics: Diagnostics


def refresh(kind: ResourceType, provider: Provider, stored: State, private: PrivateState) -> Outcome:
    """The state as it is now. If it cannot be read, the stored one comes back with an error."""
    session = Session(provider)
    if provider.awaited and not private[IMPORTING]:
        detail = f"The provider's `{provider.awaited[0]}` is not known yet, so the plan uses the stored state."
        session.diagnostics.warn("The resource was not refreshed", detail)
        return Outcome(stored, private, session.diagnostics)
    try:
        if private[OPERATION]:
            live, private = resume(kind, session, stored, private)
        else:
            lookup = Lookup(session, kind.resource, Purpose.REFRESH, stored, private, stored)
            kind.read_ahead(lookup)
            live = kind.fetch(lookup)
        if live is None:
            return Outcome(stored if private[OPERATION] else None, private, session.diagnostics)
        state, private = observe(kind, Lookup(session, kind.resource, Purpose.REFRESH, stored, private, stored), live)
    except Exception as failure:
        session.diagnostics.report(failure)
        return Outcome(stored, private, session.diagnostics)
    default_local_arguments(kind.resource, provider.settings, state)
    private = _note_what_google_filled(kind.resource, stored, state, private)
    return Outcome(state, private.without(IMPORTING), session.diagnostics)


def begin_import(kind: ResourceType, provider: Provider, target: str | State) -> Outcome:
    """The state for an id, or for the arguments that name an object. A refresh must follow."""
    given = parse_id(kind.resource, target) if isinstance(target, str) else target
    private = PrivateState().set(IMPORTING, True).set(IMPORTED, True)
    return Outcome(locate(kind.resource, provider.settings, given), private, Diagnostics())


def observe(kind: ResourceType, lookup: Lookup, live: Json) -> tuple[State, PrivateState]:
    """The whole state of a live object, and what there is to remember about it."""
    resource = kind.resource
    before = None if lookup.purpose is Purpose.DATA_SOURCE else lookup.state
    state = state_of(kind, Reading(live, before, lookup.prior, lookup.private, lookup.purpose))
    if not lookup.beta:
        beta.keep_stored(resource, state, before)
    elif resource.v1_fields:
        _add_what_beta_lacks(kind, lookup, state)
    if before is None:
        # A data source has no earlier state, only the arguments that found the object.
        state.update({name: value for name, value in lookup.state.items() if value})
    kind.read_related(state, lookup, live)
    mirror(resource.aliases, state)
    private = _without_removed_keys(resource, state, kind.remember(lookup, state, live))
    if resource.status and resource.status.of(live) == private[RETURN_TO]:
        private = private.without(RETURN_TO)
    return state, private


def default_local_arguments(resource: Resource, settings: State, state: State) -> None:
    """Fill in the local arguments that an imported or older state lacks, so that they do not show as an update."""
    for field in resource.fields:
        if field.update is LOCAL and state[field.name] is None:
            default = field.fixed_default
            if isinstance(field.default, FromProvider):
                default = settings[field.default.setting] or field.default.fallback
            state[field.name] = default if known(default) else None


def _add_what_beta_lacks(kind: ResourceType, lookup: Lookup, state: State) -> None:
    v1 = copy(lookup)
    v1.beta = False
    if live := kind.fetch(v1):
        reading = Reading(live, lookup.state, lookup.prior, lookup.private, lookup.purpose)
        beta.take_from_v1(kind.resource, state, state_of(kind, reading))


def _without_removed_keys(resource: Resource, state: State, private: PrivateState) -> PrivateState:
    owned = private[OWNED_KEYS]
    for field in resource.shared_maps if owned else ():
        for block, path in find_all(state, field.path):
            live = as_map(block[field.name])
            owned[describe(path)] = [key for key in owned.get(describe(path), ()) if key in live]
    return private.set(OWNED_KEYS, {name: keys for name, keys in owned.items() if keys})


def _note_what_google_filled(resource: Resource, stored: State, state: State, private: PrivateState) -> PrivateState:
    """A value that appears in an argument that cannot change was Google's choice, so omitting it is no change.

    After an import all values appear, and a configuration is expected to give all that upstream has.
    """
    filled = {
        describe(change.path)
        for change in diff(resource.fields, stored, state)
        if not change.old
        and change.field.update is REPLACE
        and _is_cleared_when_omitted(resource, change.field)
        and (change.field.not_in_upstream or not private[IMPORTING])
    }
    return private.set(FILLED, sorted(filled.union(private[FILLED])))


def _is_cleared_when_omitted(resource: Resource, field: Field) -> bool:
    """An extra that Google owns still goes with its block, unless Google owns that too."""
    block = resource.by_path.get(field.path.rpartition(".")[0])
    goes_with_block = block is not None and block.kind is Kind.BLOCK and block.default is not SERVER
    return field.default is None or (field.default is SERVER and field.not_in_upstream and goes_with_block)
