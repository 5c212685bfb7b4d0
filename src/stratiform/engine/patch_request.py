"""One in-place request: its changes, and the body, mask and step that come of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from stratiform.cloud import SERVICES
from stratiform.engine.encode import encode
from stratiform.engine.equivalence import pair, same
from stratiform.engine.proposal import overlap
from stratiform.engine.steps import Query, Record, Step
from stratiform.engine.transition import Transition
from stratiform.schema import SERVER, Body, Change, Field, Kind, Method, Patch, Read
from stratiform.values import Json, State, Value, as_blocks, as_list, as_map, clone, describe, lookup, put


class PatchRequest(NamedTuple):
    transition: Transition
    patch: Patch
    changes: tuple[Change, ...]

    @property
    def method(self) -> Method:
        assert self.patch.api_method, "a patch needs a method, or an entry in its type's patch_steps"
        return self.patch.api_method

    @property
    def masks(self) -> list[tuple[str, ...]]:
        """The API paths of the changed fields, at the level where `update=` was written."""
        return list(dict.fromkeys(change.field.mask for change in self.changes))

    def only(self, changes: Iterable[Change]) -> "PatchRequest":
        return self._replace(changes=tuple(changes))

    def towards(self, change: Change, old: Value, new: Value) -> "PatchRequest":
        """The request that takes one field between two other values, such as half of the way."""
        planned = clone(self.transition.planned)
        as_map(lookup(planned, change.path[:-1]))[change.field.name] = new
        transition = replace(self.transition, planned=planned)
        return PatchRequest(transition, self.patch, (change._replace(old=old, new=new),))

    def step(self) -> Step:
        """The declared request. It leaves out any change that the live object has by then."""

        def remaining(live: Json) -> PatchRequest:
            return self.only(self.transition.pending(self.changes, live) or self.changes) if self.changes[1:] else self

        return Step(
            self.method,
            "change " + ", ".join(describe(change.path) for change in self.changes),
            body=lambda live: remaining(live).body(live),
            query=lambda live: remaining(live).query(),
            done=self.transition.shows(self.changes),
            skip_if_done=all(change.field.read is not Read.NEVER for change in self.changes),
            needs=self.patch.needs,
        )

    def record(self) -> Record:
        return Record(self.changes)

    def query(self) -> Query:
        planned, service = self.transition.planned, SERVICES[self.transition.resource.service]
        query = {name: planned[argument] for name, argument in self.patch.query.items() if planned[argument]}
        if self.method.mask:
            mask = ",".join(".".join(keys) for keys in self.masks)
            query["updateMask"] = re.sub("[A-Z]", r"_\g<0>", mask).lower() if service.snake_case_masks else mask
        return query

    def body(self, live: Json) -> Json:
        whole, form = self._planned_over(live), self.patch.body
        body = Json({key: whole.get(key, live.get(key)) for key in self.patch.always})
        if form is Body.WHOLE:
            body.update(whole)
        elif form is Body.LIVE:
            body.update(clone(live))
        elif form is Body.GROUP:
            group = [field for field in self.transition.resource.by_path.values() if field.update is self.patch]
            for mask in dict.fromkeys(field.mask for field in group if field.api is not None and field.compared):
                _set(body, mask, lookup(whole, mask), null=False)
        for change in self.changes if form is not Body.WHOLE else ():
            if change.field.api is not None:
                # Where Google merges the body in, leaving a field out would not clear it.
                merged, value = not self.method.mask and form is not Body.LIVE, lookup(whole, change.field.mask)
                _set(body, change.field.mask, _cleared(change) if merged and value is None else value, null=merged)
        return Json(body.get(self.patch.part) or {}) if self.patch.part else body

    def _planned_over(self, live: Json) -> Json:
        """The planned object, with what is not ours taken from the live one."""
        whole = self.transition.encode()
        for change in self.changes:
            keys = _api_path(self.transition, change)
            if change.field.shared:
                _set(whole, keys, with_changed_keys(lookup(live, keys), change) or None, null=False)
            elif change.field.key and change.new:
                _keep_unchanged_members(self.transition, change, lookup(whole, keys), lookup(live, keys) or [])
        if self.patch.body is Body.WHOLE:
            for field in self.transition.resource.shared_maps:
                if field.update is self.patch and field.mask not in self.masks:
                    _set(whole, field.mask, lookup(live, field.mask), null=False)
        if self.patch.body is Body.WHOLE or self.method.mask:
            _keep_undeclared(whole, live, _declared(self.transition.resource.fields, self.changes))
        return whole


def with_changed_keys(live: Value, change: Change) -> dict[str, Value]:
    """A live map with a change's additions, edits and removals. The keys that others have set since the plan stay."""
    old, new = as_map(change.old), as_map(change.new)
    kept = {key: value for key, value in as_map(live).items() if key in new or key not in old}
    return kept | {key: value for key, value in new.items() if old.get(key) != value}


def _cleared(change: Change) -> Value:
    """What clears a field in a merge patch: false for a flag, an empty list for blocks, and a null for the rest."""
    field = change.field
    return field.zero if field.kind in (Kind.FLAG, Kind.BLOCKS) and field.mask[-1:] == field.keys[-1:] else None


def _api_path(transition: Transition, change: Change) -> tuple[str | int, ...]:
    keys: list[str | int] = []
    field = None
    for step in change.path:
        if isinstance(step, str):
            field = transition.resource.by_path[f"{field.path}.{step}" if field else step]
            keys += field.keys
        elif field and field.kind is Kind.BLOCKS:
            keys.append(step)
    return tuple(keys)


def _set(body: Json, keys: Sequence[str | int], value: Value, *, null: bool) -> None:
    """Replace what is at a path. With no value, the key is removed, or set to null."""
    if isinstance(holder := lookup(body, keys[:-1]), dict):
        holder.pop(keys[-1], None)
        if value is not None or null:
            holder[keys[-1]] = value
    elif value is not None or null:
        put(body, list(map(str, keys)), value)


def _keep_unchanged_members(transition: Transition, change: Change, sent: list[Json], live: list[Json]) -> None:
    """Send a member that does not change as Google has it, with any fields that we have no argument for."""
    key = next(child for child in change.field.fields if child.name == change.field.key)
    for index, member in enumerate(as_blocks(change.new)):
        if member in as_list(change.old):
            name = lookup(encode((key,), member, transition.place, transition.planned), key.keys)
            sent[index] = next((each for each in live if same(key, name, lookup(each, key.keys))), sent[index])


def _declared(fields: Iterable[Field], changes: Sequence[Change]) -> Json:
    """The API's keys that the fields cover, nested as in a body. A field's own key holds True.

    A field that is beta, or that upstream lacks, counts only if it changes. State may never have had its live value.
    """
    tree = Json({})
    for field in fields:
        newer = field.beta or (field.not_in_upstream and field.default is SERVER)
        if field.api is not None and (not newer or any(overlap(field.path, each.field.path) for each in changes)):
            nested = field.kind is Kind.BLOCK and not field.output
            put(tree, field.keys, _declared(field.fields, changes) if nested else True)
    return tree


def _keep_undeclared(body: Json, live: Json, declared: Json) -> None:
    for key, value in live.items():
        # `kind` only names the type of an object.
        if key not in declared and key != "kind":
            body.setdefault(key, clone(value))
        elif all(isinstance(each, dict) for each in (value, body.get(key), declared.get(key))):
            _keep_undeclared(body[key], value, declared[key])


def kept_members(change: Change) -> list[State]:
    """The members of a list of blocks that a change leaves as they are."""
    old, new = as_blocks(change.old), as_blocks(change.new)
    return [old[index] for member, index in zip(new, pair(change.field, new, old), strict=True) if index is not None]
