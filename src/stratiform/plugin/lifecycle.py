"""A resource's life as Terraform drives it: the engine's calls, with what Terraform's order of calls adds to them."""

import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgpack

from stratiform.engine import Plan, PrivateField, PrivateState, Provider, ResourceType, planning, reading, runner
from stratiform.engine.diff import diff
from stratiform.engine.identity import locate
from stratiform.engine.private_state import IMPORTED
from stratiform.engine.reconcile.replacement import is_within
from stratiform.plugin import unknowns, upstream
from stratiform.plugin.notes import Notes
from stratiform.plugin.private import dump, load
from stratiform.schema import Resource
from stratiform.values import Diagnostic, Diagnostics, Problem, State, Value, as_strings, describe, find_all, first

LAST_READ = PrivateField("last_read", "")
"""A random name for the read that this state came from. It is there only while `imported` is."""
REPLACED = PrivateField[dict[str, dict[str, Value]]]("replaced", {})
"""In the plan of a replacement only: the old object's private state. Terraform gives its delete the create's plan.

Of a tainted object we know only the id, which several resources may share. So it holds each one's, by `_digest`.
"""

_DESTROYING = "If you are destroying it, add `-refresh=false`, which skips this check."


class Result(NamedTuple):
    state: State | None
    """None when the object does not exist."""
    private: bytes
    diagnostics: Diagnostics


class Lifecycle:
    """It lasts for one phase of one command, as the plugin's process does."""

    def __init__(self, provider: Provider, notes: Notes) -> None:
        self._provider = provider
        self._notes = notes
        self._refreshed: dict[str, dict[str, dict[str, Value]]] = {}
        """By id, the private state of each resource that has been read, as REPLACED holds it."""
        self._existing: dict[str, bytes] = {}
        """Each state, by id and by configuration, packed to save memory. Terraform plans the create of a replacement
        with no word of the old object."""

    def note_stored(self, kind: ResourceType, stored: State) -> None:
        """Note that an object is in state. With `-refresh=false`, a tainted one is neither read nor planned from."""
        self._existing.setdefault(_key(kind.resource, stored["id"]), msgpack.packb(stored))

    def begin_import(self, kind: ResourceType, target: str | State) -> Result:
        state, private, diagnostics = reading.begin_import(kind, self._provider, target)
        return Result(state, dump(private), diagnostics)

    def read(self, kind: ResourceType, stored: State, data: bytes) -> Result:
        key, private = _key(kind.resource, stored["id"]), load(data)
        if private[LAST_READ] and private[LAST_READ] == self._notes.get(f"empty plan {key}"):
            # The stored state matched a whole configuration, so an argument that is added now is an edit.
            private = private.without(IMPORTED)
        state, private, diagnostics = reading.refresh(kind, self._provider, stored, private)
        private = private.set(LAST_READ, secrets.token_hex(8) if private[IMPORTED] else "")
        sharing = self._refreshed.setdefault(key, {})
        if state is not None:
            # Two resources with the same state cannot be told apart, so neither one's is used.
            digest = _digest(state)
            sharing[digest] = {} if digest in sharing else private.as_dict()
            self._existing[key] = msgpack.packb(state)
        else:
            self._existing.pop(key, None)
        return Result(state, dump(private, data), diagnostics)

    def plan(self, kind: ResourceType, config: State, prior: State | None, data: bytes) -> tuple[Plan, bytes]:
        if prior is None:
            return self._plan_create(kind, config, load(data))
        resource, private = kind.resource, load(data)
        key = _key(resource, prior["id"])
        self._existing[key] = self._existing[_key(resource, _digest(config))] = msgpack.packb(prior)
        plan = planning.plan(kind, self._provider, config, prior, private)
        diagnostics = [*map(_with_way_past, plan.diagnostics), *upstream.warnings(resource, plan, prior)]
        # The plan that Terraform makes during an apply follows no read.
        were_unknown = () if key in self._refreshed else as_strings(self._notes.get(f"unknown {key}"))
        if late := [path for path in plan.replace if is_within(path, were_unknown)]:
            diagnostics = [unknowns.late_replacement(late)]
        self._notes[f"unknown {key}"] = list(map(describe, unknowns.unknown_paths(plan)))
        if plan.empty and private[LAST_READ]:
            self._notes[f"empty plan {key}"] = private[LAST_READ]
        plan = replace(plan, planned=unknowns.planned_state(resource, plan), diagnostics=tuple(diagnostics))
        # If its delete fails, the old object must not be left with what was noted of the new configuration.
        return plan, dump(plan.private.set(REPLACED, {"": private.as_dict()} if plan.replace else {}), data)

    def apply(self, kind: ResourceType, prior: State | None, planned: State | None, data: bytes) -> Result:
        private = load(data)
        if prior is not None and planned is None:
            self._existing.pop(_key(kind.resource, prior["id"]), None)
            if old := private[REPLACED]:
                private = PrivateState(old.popitem()[1] if len(old) == 1 else old.get(_digest(prior)))
        if prior and planned and (refusals := _parted_aliases(kind.resource, planned)):
            return Result(prior, data, refusals)
        state, private, diagnostics = runner.apply(kind, self._provider, prior, planned, private.without(REPLACED))
        return Result(state, dump(private.without(LAST_READ), data), diagnostics)

    def _plan_create(self, kind: ResourceType, config: State, given: PrivateState) -> tuple[Plan, bytes]:
        """`given` is blank, except in the second plan of a replacement, where it is the first plan's."""
        resource = kind.resource
        packed = self._existing.get(_key(resource, _digest(config)))
        if not packed:
            # With a part of the id unknown or missing, it names no object that exists.
            with suppress(Problem):
                named = locate(resource, self._provider.settings, resource.path_values(config))
                packed = self._existing.get(_key(resource, named["id"]))
        old: State | None = msgpack.unpackb(packed) if packed else None
        plan = planning.plan(kind, self._provider, config, None, PrivateState(), old)
        if old:
            plan = replace(plan, diagnostics=tuple(map(_with_way_past, plan.diagnostics)))
        read = self._refreshed.get(_key(resource, old["id"]), {}) if old else {}
        replaced = given[REPLACED] or ({"": given.as_dict()} if given.as_dict() or (old and not read) else dict(read))
        return plan, dump(plan.private.set(REPLACED, replaced))


def _key(resource: Resource, id_or_digest: Value) -> str:
    return f"{resource.name} {id_or_digest}"


def _digest(state: State) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True, default=repr).encode()).hexdigest()


def _with_way_past(diagnostic: Diagnostic) -> Diagnostic:
    """A destroy begins with an ordinary plan, so an error in the plan of an existing resource stops it too."""
    stops_destroy = diagnostic.severity == "error"
    return diagnostic._replace(detail=f"{diagnostic.detail}\n\n{_DESTROYING}") if stops_destroy else diagnostic


def _parted_aliases(resource: Resource, planned: State) -> Diagnostics:
    """Errors for a block whose two names differ. That happens when `ignore_changes` resets one after our plan."""
    errors = Diagnostics()
    for alias in resource.aliases:
        for parent, _ in find_all(planned, alias.path):
            if any(diff(alias.fields, first(parent[alias.alias_of]), first(parent[alias.name]))):
                detail = (
                    f"`{alias.name}` and `{alias.alias_of}` are one block, but `ignore_changes` works only on the name "
                    "that the configuration uses. Nothing was changed. Rename it there too."
                )
                errors.error("ignore_changes names the other block", detail)
    return errors
