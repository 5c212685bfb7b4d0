"""What can be refused with no network. Unknown values pass."""

import re
from collections.abc import Iterator

from stratiform.engine import beta
from stratiform.engine.clean import clean
from stratiform.engine.merge import omitted
from stratiform.schema import Declaration, Field, Kind, Resource
from stratiform.schema.rules import AsWritten, Rule
from stratiform.values import (
    UNKNOWN,
    Diagnostics,
    Doubt,
    Key,
    Path,
    Problem,
    State,
    Value,
    as_list,
    as_object,
    as_text,
    describe,
    known,
    known_blocks,
)

_LONGEST_QUOTE = 80


def validate(declaration: Declaration, config: State) -> Diagnostics:
    diagnostics = Diagnostics()
    for problem in _all_problems(declaration, config):
        if isinstance(problem, Doubt) and isinstance(declaration, Resource):
            diagnostics.warn(
                problem.summary, f"{problem.detail} It is sent as it is, and Google decides.", problem.path
            )
        else:
            diagnostics.report(problem)
    return diagnostics


def doubts(resource: Resource, config: State) -> list[Doubt]:
    return [problem for problem in _all_problems(resource, config) if isinstance(problem, Doubt)]


def _all_problems(declaration: Declaration, config: State) -> Iterator[Problem]:
    # Terraform lets a required argument be null, as it is when a variable has no value.
    named_by = declaration.path_arguments if isinstance(declaration, Resource) else ()
    if missing := [name for name in named_by if declaration.by_path[name].required and config[name] is None]:
        yield from (Problem("Missing argument", f"`{name}` is required, and it is null.", (name,)) for name in missing)
        return
    cleaned = clean(declaration.fields, config)
    yield from _problems(declaration.fields, declaration.rules, config, cleaned, ())
    if isinstance(declaration, Resource) and declaration.v1_fields:
        yield from beta.doubts(declaration, cleaned)


def _problems(
    fields: tuple[Field, ...], rules: tuple[Rule, ...], typed: State, config: State, path: Path
) -> Iterator[Problem]:
    problems: list[Problem] = []
    for field in fields:
        as_typed, value, here = typed[field.name], config[field.name], (*path, field.name)
        if as_typed is UNKNOWN or field.output or (not as_typed and not field.required):
            continue
        if field.alias_of and known(value) and known(config[field.alias_of]) and value != config[field.alias_of]:
            detail = f"`{field.name}` is a second name for `{field.alias_of}`, and the two differ. Keep only one."
            problems.append(Problem("Conflicting blocks", detail, here))
        if not field.fields:
            problems += _value_problems(field, value, here)
        elif field.kind is Kind.BLOCK and len(as_list(value)) > 1:
            problems.append(Problem("Too many blocks", f"Google takes only one `{field.name}` here.", here))
        elif field.kind is Kind.OBJECT:
            problems += _problems(field.fields, field.rules, as_object(as_typed), as_object(value), here)
        else:
            for index, item in known_blocks(value):
                found = _problems(field.fields, field.rules, as_object(as_list(as_typed)[index]), item, (*here, index))
                # The members of a set have no address.
                problems += (_at(here, problem) if field.as_set else problem for problem in found)
    yield from problems
    # Rules may count on each value being valid by itself.
    if all(isinstance(problem, Doubt) for problem in problems):
        yield from (_at(path + problem.path, problem) for problem in _broken_rules(fields, rules, config))


def _broken_rules(fields: tuple[Field, ...], rules: tuple[Rule, ...], config: State) -> Iterator[Problem]:
    completed = _with_defaults(fields, config) if rules else config
    for rule in rules:
        broken = list(rule(config))
        yield from broken if broken or isinstance(rule, AsWritten) or completed == config else rule(completed)


def _with_defaults(fields: tuple[Field, ...], config: State) -> State:
    completed = State(dict(config))
    for field in fields:
        value = config[field.name]
        if field.fields and isinstance(value, list):
            completed[field.name] = [item if item is UNKNOWN else _with_defaults(field.fields, item) for item in value]
        elif field.fixed_default is not None and omitted(field, value):
            completed[field.name] = field.fixed_default
    return completed


def _at(path: Path, problem: Problem) -> Problem:
    return (Doubt if isinstance(problem, Doubt) else Problem)(problem.summary, problem.detail, path)


def _value_problems(field: Field, value: Value, path: Path) -> Iterator[Problem]:
    if value is None or value is UNKNOWN:
        return
    if value == "" and len(path) == 1 and field.required and not field.check:
        yield Problem(f"Invalid value for {field.name}", f"`{field.name}` must not be empty.", path)
        return
    items: list[tuple[Path, Value]]
    if isinstance(value, dict):
        items = [((*path, Key(key)), (key, item)) for key, item in value.items() if item is not UNKNOWN]
    else:
        items = [(path, item) for item in (value if isinstance(value, list) else [value]) if item is not UNKNOWN]
    if field.max_items and len(items) > field.max_items:
        yield Problem("Too many values", f"`{describe(path)}` takes at most {field.max_items}.", path)
    for here, item in items:
        if expected := _expectation(field, item):
            shown = "" if field.sensitive else f", not {_quote(item)}"
            if _might_be_accepted(field, item):
                detail = f"As far as Stratiform knows, `{describe(here)}` must be {expected}{shown}."
                yield Doubt(f"Google may refuse this {field.name}", detail, here)
            else:
                yield Problem(f"Invalid value for {field.name}", f"`{describe(here)}` must be {expected}{shown}.", here)


def _expectation(field: Field, item: Value) -> str | None:
    if item is None:
        return "a list of values that are all set"
    if field.kind is Kind.INTEGER and not isinstance(item, int):
        return "a whole number"
    if field.choices and item not in field.choices:
        return f"one of {', '.join(field.choices)}"
    if field.check and not field.check.passes(item):
        return field.check.expects
    return None


def _might_be_accepted(field: Field, item: Value) -> bool:
    """Google adds enum values and lifts limits. A choice that we act on ourselves must be one that we know."""
    if item is None or (field.kind is Kind.INTEGER and not isinstance(item, int)):
        return False
    if field.choices and item not in field.choices:
        return field.api is not None and bool(re.fullmatch(r"[\w-]+", as_text(item)))
    return bool(field.check and field.check.tolerates and field.check.tolerates(item))


def _quote(item: Value) -> str:
    if isinstance(item, tuple):
        return " = ".join(map(_quote, item))
    if isinstance(item, str):
        return f'"{item[:_LONGEST_QUOTE]}{"..." * (len(item) > _LONGEST_QUOTE)}"'
    return "null" if item is None else str(item)
