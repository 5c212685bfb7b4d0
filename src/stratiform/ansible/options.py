"""A module's options and return values, as Ansible documents them. Its argument spec is made from the same."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from stratiform.ansible.signing_in import AUTH_KINDS, SETTINGS
from stratiform.ansible.tasks import arguments
from stratiform.ansible.wording import reworded
from stratiform.engine import PROVIDER
from stratiform.engine.exporting import exported
from stratiform.engine.finding import REGIONS
from stratiform.engine.provider import VARIABLES
from stratiform.schema import REPLACE, SERVER, Field, FromProvider, Kind, Patch, Read, Resource

Options = dict[str, dict[str, Any]]
"""By name, each option's documentation, with `no_log` for a secret."""

_TYPES = {Kind.TEXT: "str", Kind.INTEGER: "int", Kind.NUMBER: "float", Kind.FLAG: "bool"}
_TYPES |= dict.fromkeys((Kind.LIST, Kind.SET, Kind.BLOCKS), "list")
_TYPES |= dict.fromkeys((Kind.MAP, Kind.BLOCK, Kind.OBJECT), "dict")
_LOOKS_SECRET = re.compile("pass|pwd|secret|token|key")
FROM_ENVIRONMENT = (
    *("project", "auth_kind", "service_account_file", "service_account_contents", "service_account_email"),
    *("access_token", "scopes"),
)
"""As in google.cloud, each of these falls back to GCP_ and its name in capitals."""


def shared() -> Options:
    """The options of every module, and of the inventory plugin."""
    auth_kind = (
        "How to sign in. Without it, whichever key or token is given is used, or else C(application).",
        "C(application) uses E(GOOGLE_OAUTH_ACCESS_TOKEN), E(GOOGLE_CREDENTIALS) or application default credentials.",
    )
    options = {
        "auth_kind": _own("str", *auth_kind, choices=list(AUTH_KINDS)),
        "service_account_file": _own("path", "The path of a JSON key, for C(serviceaccount)."),
        "service_account_contents": _own("jsonarg", "The contents of a JSON key, for C(serviceaccount).", no_log=True),
        "service_account_email": _own("str", "For C(machineaccount), the account that the VM must run as."),
    }
    for field in map(PROVIDER.by_path.__getitem__, SETTINGS):
        doc = field.doc.replace("a plan to create", "a task that creates")
        options[field.name] = _typed(field, [doc]) | {"no_log": field.sensitive}
    for name in options.keys() & set(FROM_ENVIRONMENT):
        options[name]["description"].append(f"Defaults to E(GCP_{name.upper()}).")
    return options


def of_module(resource: Resource) -> Options:
    options = {
        "state": _own("str", "Whether it should exist.", choices=["present", "absent"], default="present"),
        "allow_replace": _own(
            "bool",
            "Delete it and create it again if an option cannot change in place. Otherwise such a task fails.",
            "The new one has only the options that the task gives.",
            default=False,
        ),
        "force_replace": _own("bool", "Delete it and create it again, even if nothing differs.", default=False),
    }
    if (labels := resource.by_path.get("labels")) and (labels.sent_as or labels.shared):
        doc = "If O(labels) is given, remove the labels that it lacks, except those that start with C(goog-)."
        options["purge_labels"] = _own("bool", doc, default=False)
    if removable := list(_removable(resource.fields)):
        doc = "Dictionaries to take away from it, since one that is omitted keeps its live value."
        options["remove_blocks"] = _own("list", doc, elements="str", choices=removable)
    declared = _declared(resource, resource.fields)
    if clashes := declared.keys() & (options | shared()).keys():
        raise LookupError(f"{resource.name} has the argument {', '.join(clashes)}, which is an option of every module")
    return declared | options


def of_info_module(resource: Resource) -> Options:
    options = {}
    for name in resource.path_arguments:
        variables = _variables("region" if name in REGIONS else name) if name in resource.scope else ""
        doc = f"Where to look. {variables}" if name in resource.scope else "Return only what has this value."
        options[name] = _own("str", doc.strip()) | (
            {"required": True} if name in resource.scope and not variables else {}
        )
    return options


def returned(resource: Resource, fields: tuple[Field, ...]) -> Options:
    """The keys of an exported object."""
    keys = {}
    for field in exported(resource, fields):
        doc = resource.by_path[field.sent_as].doc if field.sent_as else field.doc
        keys[field.name] = _typed(field, [reworded(resource, doc).replace(" Defaults to the provider's.", "")])
        if field.fields and not field.alias_of:
            keys[field.name]["contains"] = returned(resource, field.fields)
    return keys


def argument_spec(options: Mapping[str, dict[str, Any]]) -> Options:
    spec = {}
    for name, option in options.items():
        spec[name] = {key: value for key, value in option.items() if key not in ("description", "suboptions", "no_log")}
        if "suboptions" in option:
            spec[name]["options"] = argument_spec(option["suboptions"])
        if option.get("no_log") or _LOOKS_SECRET.search(name):
            spec[name]["no_log"] = bool(option.get("no_log"))
    return spec


def documentation(options: Mapping[str, dict[str, Any]]) -> Options:
    documented = {}
    for name, option in options.items():
        documented[name] = {key: value for key, value in option.items() if key != "no_log"}
        if "suboptions" in option:
            documented[name]["suboptions"] = documentation(option["suboptions"])
    return documented


def markup(text: str) -> str:
    """From Markdown's code and links to Ansible's."""
    text = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", text)
    return re.sub("`([^`]+)`", lambda code: f'"{code[1]}"' if ")" in code[1] else f"C({code[1]})", text)


def _own(type_name: str, *description: str, **more: object) -> dict[str, Any]:
    return {"description": list(description), "type": type_name, **more}


def _typed(field: Field, description: list[str]) -> dict[str, Any]:
    option = _own(_TYPES[field.kind], *map(markup, description))
    if option["type"] == "list":
        option["elements"] = "dict" if field.fields else "str" if field.element == "string" else "raw"
    return option


def _declared(resource: Resource, fields: tuple[Field, ...]) -> Options:
    """No option has a default or choices here. An omitted one keeps its live value, and the engine checks the rest."""
    options = {}
    for field in arguments(fields):
        sent = next((each for each in fields if each.name == field.sent_as), field)
        option = _typed(field, [reworded(resource, line) for line in _description(resource, field, sent)])
        if _names_it(resource, field):
            option["required"] = True
        if field.fields:
            option["suboptions"] = _declared(resource, field.fields)
        options[field.name] = option | {"no_log": field.sensitive}
    return options


def _names_it(resource: Resource, field: Field) -> bool:
    """Whether the object cannot be found without this argument, or without one in this block."""
    if any(f"{source}.".startswith(f"{field.path}.") for source in resource.copied_from.values()):
        return True
    return field.path in resource.path_arguments and field.default in (None, SERVER)


def _description(resource: Resource, field: Field, sent: Field) -> Iterator[str]:
    if field.path == "labels" and (field.sent_as or field.shared):
        yield "Labels to add to the live ones, or to change."
    elif field.path == "deletion_policy":
        yield "What removing or replacing it does. DELETE deletes it, PREVENT fails, and ABANDON leaves it."
    elif field.alias_of:
        yield f"A second name for `{field.alias_of}`."
    else:
        variables = _variables(field.default.setting) if isinstance(field.default, FromProvider) else ""
        yield field.doc.replace("Defaults to the provider's.", variables)
    if _names_it(resource, field) and not field.required:
        yield "A task must give it, since that is how the object is found."
    if field.required and not _names_it(resource, field):
        yield "It is required for a new one."
    if field.choices:
        yield f"One of {', '.join(f'`{choice}`' for choice in field.choices)}."
    if field.check:
        yield f"Must be {field.check.expects}."
    if field.fixed_default is not None:
        yield f"For a new one it defaults to `{json.dumps(field.fixed_default)}`."
    if field.path in resource.path_arguments or field.kind in (Kind.BLOCK, Kind.OBJECT):
        return
    if sent.update is REPLACE and field.read is Read.NEVER and not field.no_change_if:
        yield "Google does not report it, so it counts only when the object is created."
    elif sent.update is REPLACE:
        yield "A change needs O(allow_replace)."
    elif field.replace_if:
        yield "Some changes need O(allow_replace)."


def _variables(setting: str) -> str:
    names = [f"GCP_{setting.upper()}"] * (setting in FROM_ENVIRONMENT) + list(VARIABLES.get(setting, ())[:1])
    return f"Defaults to {' or '.join(f'E({name})' for name in names)}." if names else ""


def _removable(fields: tuple[Field, ...]) -> Iterator[str]:
    """The paths of the single blocks that an update can take away."""
    for field in arguments(fields):
        if field.kind is Kind.BLOCK and not field.alias_of:
            patched = any(isinstance(each.update, Patch) for each in (field, *field.fields))
            if patched and not field.required and field.default is not SERVER:
                yield field.path
            yield from _removable(field.fields)
