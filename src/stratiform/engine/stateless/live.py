"""Finding the live object that a configuration names, and reading it as an import does."""

from stratiform.engine.configuration import configuration
from stratiform.engine.finding import address
from stratiform.engine.pending import resume
from stratiform.engine.private_state import OPERATION, PendingOperation, PrivateState
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome, begin_import, refresh
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.engine.stateless.errors import raise_errors
from stratiform.engine.validate import validate
from stratiform.schema import Declaration, Field, Read, Resource
from stratiform.values import Problem, State, dig


def identify(resource: Resource, provider: Provider, config: State) -> State:
    """There is no stored state, so the arguments that only state would hold are taken from the configuration."""
    held = [field for field in resource.fields if field.name in resource.path_arguments or _only_in_state(field)]
    values = {field.name: config[field.name] for field in held} | resource.path_values(config)
    for name, source in resource.copied_from.items():
        if not values[name]:
            raise Problem(f"No {name} is set", provider.remedies.supply(source))
    state = configuration(tuple(held), values)
    raise_errors(validate(Declaration(resource.name, "", held), state))
    return address(resource, provider, state)


def wait_for_rest(kind: ResourceType, provider: Provider, named: State) -> Problem | None:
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


def read_live(kind: ResourceType, provider: Provider, named: State) -> Outcome:
    state, private, _ = begin_import(kind, provider, named)
    assert state
    found = refresh(kind, provider, state, private)
    raise_errors(found.diagnostics)
    return found


def _only_in_state(field: Field) -> bool:
    return field.api is None and field.read is not Read.NEVER and not field.sent_as and not field.output
