"""What can be refused with no network. Unknown values pass."""

from collections.abc import Iterator

from stratiform.engine.clean import clean
from stratiform.schema import Declaration, Field, Kind
from stratiform.schema.rules import Rule
from stratiform.values import UNKNOWN, Diagnostics, Key, Path, Problem, State, Value, describe, known

_LONGEST_QUOTE = 80


def validate(declaration: Declaration, config: State) -> Diagnostics:
    diagnostics = Diagnostics()
    for problem in _problems(declaration.fields, declaration.rules, config, clean(declaration.fields, config), ()):
        diagnostics.report(problem)
    return diagnostics


def _problems(
    fields: tuple[Field, ...], rules: tuple[Rule, ...], typed: State, config: State, path: Path
) -> Iterator[Problem]:
    problems: list[Problem] = []
    for field in fields:
        as_typed, value, here = typed[field.name], config[field.name], (*path, field.name)
        if as_typed is UNKNOWN or field.output or (not as_typed and not field.required):
            continue
        if field.twin_of and known(value) and known(config[field.twin_of]) and value != config[field.twin_of]:
            detail = f"`{field.name}` is a second name for `{field.twin_of}`, and the two differ. Keep only one."
            problems.append(Problem("Conflicting blocks", detail, here))
        if not field.fields:
            problems += _value_problems(field, value, here)
        elif field.kind is Kind.BLOCK and len(value) > 1:
            problems.append(Problem("Too many blocks", f"Google takes only one `{field.name}` here.", here))
        elif field.kind is Kind.OBJECT:
            problems += _problems(field.fields, field.rules, as_typed, value, here)
        else:
            for index, item in enumerate(value):
                if item is not UNKNOWN:
                    found = _problems(field.fields, field.rules, as_typed[index], item, (*here, index))
                    # The members of a set have no address.
                    problems += (Problem(p.summary, p.detail, here) if field.as_set else p for p in found)
    yield from problems
    # Rules may count on each value being valid by itself.
    if not problems:
        for rule in rules:
            yield from (Problem(problem.summary, problem.detail, path + problem.path) for problem in rule(config))


def _value_problems(field: Field, value: Value, path: Path) -> Iterator[Problem]:
    if value is None or value is UNKNOWN:
        return
    if value == "" and len(path) == 1 and field.required and not field.check:
        yield Problem(f"Invalid value for {field.name}", f"`{field.name}` must not be empty.", path)
        return
    if isinstance(value, dict):
        items = [((*path, Key(key)), (key, item)) for key, item in value.items() if item is not UNKNOWN]
    else:
        items = [(path, item) for item in (value if isinstance(value, list) else [value]) if item is not UNKNOWN]
    if field.max_items and len(items) > field.max_items:
        yield Problem("Too many values", f"`{describe(path)}` takes at most {field.max_items}.", path)
    for here, item in items:
        if expected := _expectation(field, item):
            shown = "" if field.sensitive else f", not {_quote(item)}"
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


def _quote(item: Value) -> str:
    if isinstance(item, tuple):
        return " = ".join(map(_quote, item))
    if isinstance(item, str):
        return f'"{item[:_LONGEST_QUOTE]}{"..." * (len(item) > _LONGEST_QUOTE)}"'
    return "null" if item is None else str(item)
