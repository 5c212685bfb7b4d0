"""Live objects as JSON: `get` and `list`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from stratiform.catalog import RESOURCES, short_name
from stratiform.cloud import ApiError
from stratiform.engine import Provider, Remedies, ResourceType, Session
from stratiform.engine.exporting import export
from stratiform.engine.finding import REGIONS, address, find, find_every
from stratiform.engine.provider import VARIABLES
from stratiform.values import Problem

NOT_FOUND, NOT_ALLOWED = 3, 4


class _IdRemedies(Remedies):
    def supply(self, name: str) -> str:
        return f"write the whole id{_or_variable(name)}."


class _OptionRemedies(Remedies):
    def supply(self, name: str) -> str:
        return f"give {_option(name)}{_or_variable(name)}."


def get(type_name: str, object_id: str) -> None:
    kind = _kind(type_name)
    with _session(_IdRemedies()) as session:
        where = address(kind.resource, session.provider, object_id)
        state = find(kind, session, where)
    if state is None:
        _exit(NOT_FOUND, Problem("Not found", f"{where['id']} does not exist."))
    print(json.dumps(export(kind.resource, state), indent=2))


def list_all(type_name: str, **place: str) -> None:
    kind = _kind(type_name)
    arguments = {_option(name): name for name in kind.resource.scope}
    given = {_option(name): value.strip() for name, value in place.items() if value.strip()}
    if unused := sorted(given.keys() - arguments.keys()):
        raise Problem(f"{unused[0]} does not apply", f"{kind.resource.name} is listed by {' and '.join(arguments)}.")
    with _session(_OptionRemedies()) as session:
        states = find_every(kind, session, {arguments[option]: value for option, value in given.items()})
    print(json.dumps([export(kind.resource, state) for state in states], indent=2))


def _kind(typed: str) -> ResourceType:
    names = {spelling: name for name in RESOURCES for spelling in (name, short_name(name))}
    if name := names.get(typed.strip().lower().replace("-", "_")):
        return RESOURCES[name]
    raise Problem("Unknown type", f'"{typed}" is not one of {", ".join(map(short_name, RESOURCES))}.')


def _option(argument: str) -> str:
    return "--region" if argument in REGIONS else f"--{argument.replace('_', '-')}"


def _or_variable(argument: str) -> str:
    variables = VARIABLES.get("region" if argument in REGIONS else argument)
    return f", or set {variables[0]}" if variables else ""


@contextmanager
def _session(remedies: Remedies) -> Iterator[Session]:
    """Prints the warnings, and exits with a status of its own for Google's 404, and for its 401 or 403."""
    session = Session(Provider({}, remedies=remedies))
    try:
        yield session
    except Problem as problem:
        error = problem if isinstance(problem, ApiError) else problem.__context__
        if isinstance(error, ApiError) and error.status in (401, 403) and not error.throttled:
            _exit(NOT_ALLOWED, problem)
        # A 404 from another API, such as for a cluster's zone, does not mean that the object is missing.
        if isinstance(problem, ApiError) and problem.not_found:
            _exit(NOT_FOUND, problem)
        raise
    for warning in dict.fromkeys(session.diagnostics):
        _say("Warning", f"{warning.summary}: {warning.detail}")


def _exit(status: int, problem: Problem) -> NoReturn:
    _say("Error", str(problem))
    sys.exit(status)


def _say(severity: str, text: str) -> None:
    print(f"{severity}: {' '.join(text.split())}", file=sys.stderr)
