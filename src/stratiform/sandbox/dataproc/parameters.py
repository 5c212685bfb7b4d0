"""A workflow template's parameters, each of which replaces fields such as `jobs['load'].pysparkJob.args[0]`."""

import re
from copy import deepcopy
from typing import Any

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.protojson import at, mask_key

NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,39}")
_SEGMENT = re.compile(r"""\.(?P<field>\w+)|\[(?P<index>[0-9]{1,9})\]|\[(?P<quote>['"])(?P<key>.*?)(?P=quote)\]""")


def _locate(template: Json, path: str) -> tuple[Any, str | int]:
    """The object or list that holds the path's value, and the value's key in it."""
    missing = invalid(f"The parameter's field {path} does not name one string or number of the template.")
    segments = list(_SEGMENT.finditer(f".{path}"))
    if "".join(segment[0] for segment in segments) != f".{path}":
        raise missing
    value: Any = template
    for segment in segments:
        holder, keys = value, _keys(value, segment)
        if not keys:
            raise missing
        value = holder[keys[0]]
    if type(value) not in (str, int):
        raise missing
    return holder, keys[0]


def _keys(holder: Any, segment: re.Match[str]) -> list[Any]:
    if isinstance(holder, dict) and segment["field"]:
        return [key for key in holder if mask_key(key) == mask_key(segment["field"])]
    if isinstance(holder, dict):
        return [key for key in holder if key == segment["key"]]
    if isinstance(holder, list) and segment["index"]:
        return [int(segment["index"])] if int(segment["index"]) < len(holder) else []
    steps = enumerate(holder) if isinstance(holder, list) and segment["key"] else ()
    return [index for index, job in steps if isinstance(job, dict) and job.get("stepId") == segment["key"]]


def check(template: Json) -> None:
    names, taken = set(), set()
    for parameter in template.get("parameters", []):
        name = parameter.get("name", "")
        if not NAME.fullmatch(name) or name in names:
            raise invalid(f"Parameter name '{name}' must be unique, and at most 40 capitals, digits or underscores.")
        names.add(name)
        if not parameter.get("fields"):
            raise invalid(f"Parameter {name} needs at least one field.")
        for path in parameter["fields"]:
            holder, key = _locate(template, path)
            if (id(holder), key) in taken:
                raise invalid(f"The field {path} belongs to more than one parameter.")
            taken.add((id(holder), key))
        for pattern in at(parameter, "validation.regex.regexes", []):
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise invalid(f"Parameter {name} has an invalid regular expression: {error}.") from None


def substituted(template: Json, values: dict[str, str]) -> Json:
    """A copy of the template with the values in place."""
    result = deepcopy(template)
    declared = {parameter["name"]: parameter for parameter in template.get("parameters", [])}
    if unknown := sorted(values.keys() - declared.keys()):
        raise invalid(f"The template has no parameter {unknown[0]}.")
    if missing := sorted(declared.keys() - values.keys()):
        raise invalid(f"The template needs a value for {', '.join(missing)}.")
    places = [(name, *_locate(result, path)) for name, parameter in declared.items() for path in parameter["fields"]]
    for name, holder, key in places:
        value = values[name]
        _validate(declared[name], value)
        if isinstance(holder[key], int) and not re.fullmatch(r"[0-9]{1,9}", value):
            raise invalid(f"Parameter {name} must be a whole number, not '{value}'.")
        holder[key] = type(holder[key])(value)
    return result


def _validate(parameter: Json, value: str) -> None:
    allowed = at(parameter, "validation.values.values")
    if allowed and value not in allowed:
        raise invalid(f"Parameter {parameter['name']} must be one of {', '.join(allowed)}, not '{value}'.")
    patterns = at(parameter, "validation.regex.regexes")
    if patterns and not any(re.fullmatch(pattern, value) for pattern in patterns):
        raise invalid(f"Parameter {parameter['name']} must match {' or '.join(patterns)}, but is '{value}'.")
