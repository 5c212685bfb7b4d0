"""One-argument edits: those that a case lists, and a change and a removal of each argument that it sets."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from stratiform.engine.validate import validate
from stratiform.schema import Kind
from stratiform.values import UNKNOWN
from tests.drop_in.harness.case import Case, without_indices
from tests.drop_in.harness.site import OURS, CommandFailed, address_of
from tests.support.driver import expand
from tests.support.workspace import SETTINGS

META_ARGUMENTS = ("depends_on", "lifecycle")


class Edit(NamedTuple):
    case: Case
    path: str
    value: object
    listed: bool

    @property
    def kind(self):
        return "remove" if self.value is None else "edit"

    @property
    def key(self):
        return self.case.type, self.kind, without_indices(self.path)


def edits_of(cases):
    """An argument is edited automatically only in the first case that allows it, and only if no case lists it."""
    cases = [case for case in cases if not case.is_data]
    edits = [
        Edit(case, path, value, listed=True)
        for case in cases
        for path, value in (case.edits.items() if isinstance(case.edits, Mapping) else case.edits)
    ]
    done = {edit.key for edit in edits}
    for case in cases:
        for field, path, value in arguments_of(case.declaration.fields, case.config):
            for other in [*_other_values(field, value), *([] if field.required or field.min_items else [None])]:
                edit = Edit(case, path, other, listed=False)
                if edit.key not in done and _valid(case.edited({path: other})):
                    done.add(edit.key)
                    edits.append(edit)
    return edits


def smaller_edits_of(cases):
    """For each argument once: without its last key or member, or else without its last letter."""
    edits = {}
    for case in cases:
        for field, path, value in arguments_of(case.declaration.fields, case.config):
            shrinks = isinstance(value, list) if field.fields else isinstance(value, dict | list | str)
            if shrinks and len(value) > 1 and "${" not in str(value):
                smaller = dict(list(value.items())[:-1]) if isinstance(value, dict) else value[:-1]
                edit = Edit(case, path, smaller, listed=False)
                if edit.key not in edits and _valid(case.edited({path: smaller})):
                    edits[edit.key] = edit
    return list(edits.values())


def planned_actions(site, provider, cases, edits, state_file):
    """The action for each edit, and the messages of those refused. All are planned at once, on copies of state."""
    entries = {address_of(entry): entry for entry in state_file["resources"]}
    copies = [edit.case.edited({edit.path: edit.value})._replace(name=f"edit{n}") for n, edit in enumerate(edits)]
    origins = {copy.address: entries[edit.case.address] for copy, edit in zip(copies, edits, strict=True)}
    # Edited values name things that do not exist, which is preflight's business and not the plan's.
    settings = SETTINGS + "\npreflight = false" * (provider == OURS)
    refused = {}
    while True:
        remaining = [copy for copy in copies if copy.address not in refused]
        resources = [*entries.values(), *(origins[copy.address] | {"name": copy.name} for copy in remaining)]
        site.workspace.write(json.dumps(state_file | {"resources": resources}), "terraform.tfstate")
        run = site.run(provider, [*cases, *remaining], "plan", "-refresh=false", settings=settings)
        if any(address not in origins for address, _ in run.errors):
            raise CommandFailed(f"Planning the edits with {provider} failed: {run.errors[:5]}")
        refused |= dict(run.errors)
        # Errors of validation stop the whole plan; those of planning stop only their own resource.
        if run.actions or not run.errors:
            break
    return [
        ("refused", refused[copy.address]) if copy.address in refused else (run.actions.get(copy.address, "none"), "")
        for copy in copies
    ]


def arguments_of(fields, config, above=""):
    for field in fields:
        value, path = config.get(field.name), above + field.name
        if value is None or field.name == "timeouts":
            continue
        yield field, path, value
        if field.fields and isinstance(value, dict):
            yield from arguments_of(field.fields, value, f"{path}.")
        elif field.fields:
            for index, item in enumerate(value):
                yield from arguments_of(field.fields, item, f"{path}.{index}.")


def _other_values(field, value):
    if field.fields:
        return []
    if isinstance(value, dict):
        return [value | {key: other} for key in list(value)[:1] for other in _other_items(field, value[key])]
    if isinstance(value, list):
        others = [other for item in value[-1:] for other in _other_items(field, item)]
        return [[*value[:-1], other] for other in others if other not in value]
    return _other_items(field, value)


def _other_items(field, value):
    if isinstance(value, bool):
        return [not value]
    if not isinstance(value, str):
        return [value / 2, 1] if field.kind is Kind.NUMBER and value else [value + 1, value - 1, value * 2]
    if field.choices:
        return [choice for choice in field.choices if choice and choice != value and "UNSPECIFIED" not in choice]
    if "${" in value:
        return [value + "x"]
    digits = reversed(list(re.finditer(r"\d", value)))
    bumped = [f"{value[: at.start()]}{(int(at[0]) + 1) % 10}{value[at.end() :]}" for at in digits]
    relettered = re.sub(r"[a-z](?=[^a-z]*$)", lambda letter: "b" if letter[0] == "c" else "c", value)
    candidates = [relettered, *bumped] if re.search(r"[a-z]{2}\W?$|-[a-z]$", value) else [*bumped, relettered]
    return [other for other in [*candidates, value + "X"] if other != value]


def _valid(case):
    config = {name: _references_unknown(value) for name, value in case.config.items() if name not in META_ARGUMENTS}
    return not validate(case.declaration, expand(case.declaration.fields, config))


def _references_unknown(value):
    if isinstance(value, dict):
        return {key: _references_unknown(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_references_unknown(item) for item in value]
    return UNKNOWN if isinstance(value, str) and "${" in value else value
