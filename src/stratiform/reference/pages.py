"""One page per type, in the Terraform Registry's layout."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from stratiform.catalog import DATA_SOURCES, EPHEMERAL_RESOURCES, RESOURCES
from stratiform.catalog.additions import ADDITIONS, Since
from stratiform.engine.provider import PROVIDER, VARIABLES
from stratiform.schema import LOCAL, REPLACE, SERVER, Declaration, Field, Kind, Resource
from stratiform.schema.field import walk

FOLDERS = ("resources", "data-sources", "ephemeral-resources")
_TYPE_NAMES = {Kind.TEXT: "string", Kind.INTEGER: "number", Kind.FLAG: "bool", Kind.OBJECT: "block"}
_CHANGES = (
    'If you change an argument, "in place" means that the resource is updated, "replaces" that it is deleted and '
    'created again, and "state only" that nothing is sent to Google.'
)


def pages(examples: Path) -> dict[str, str]:
    """Each page's text, by its path under docs/."""
    declared: list[list[Declaration]] = [
        [handler.resource for handler in RESOURCES.values()],
        [reader.declaration for reader in DATA_SOURCES.values()],
        [reader.declaration for reader in EPHEMERAL_RESOURCES.values()],
    ]
    written = {}
    contents = []
    for folder, declarations in zip(FOLDERS, declared, strict=True):
        kind = folder.replace("-", " ").removesuffix("s")
        contents += ["", f"## {kind.capitalize()}s", ""]
        for declaration in declarations:
            path = f"{folder}/{declaration.name.removeprefix('stratiform_')}.md"
            written[path] = _text(_page(declaration, kind, examples / folder / f"{declaration.name}.tf"))
            contents.append(f"- [{declaration.name}]({path})")
    variables = [f"| `{name}` | {', '.join(f'`{each}`' for each in names)} |" for name, names in VARIABLES.items()]
    environment = [
        "",
        "## Environment variables",
        "",
        "If you omit an argument, the first of its variables that is set is used.",
        "",
    ]
    environment += ["| Argument | Variables |", "|---|---|", *variables]
    contents += ["", "[API coverage](api-coverage.md) counts the fields of Google's APIs that each type has."]
    index = [*_page(PROVIDER, "provider", examples / "provider.tf"), *environment, *contents]
    return written | {"index.md": _text(index)}


def _text(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n"


def _page(declaration: Declaration, kind: str, example: Path) -> Iterator[str]:
    title = f"{declaration.name} ({kind})"
    yield from ("---", f"page_title: {json.dumps(title)}", f"description: {json.dumps(declaration.doc)}", "---", "")
    yield from ("<!-- Generated from the declarations by `make docs`. -->", "", f"# {title}", "", declaration.doc, "")
    if any(field.not_in_upstream for field in walk(declaration.fields)):
        yield from ("**Extra** marks an argument or attribute that hashicorp/google 7.33.0 lacks.", "")
    if any(field.beta for field in walk(declaration.fields)):
        yield from ("**Beta** marks what only Google's [beta API](../beta.md) has.", "")
    if isinstance(declaration, Resource):
        yield from (_CHANGES, "")
    if isinstance(declaration, Resource) and declaration.name.startswith("google_"):
        link = f"../api-coverage.md#{declaration.name}"
        yield from (f"[API coverage]({link}) lists the fields of Google's API that have no argument.", "")
    yield from ("## Example", "", "```terraform", example.read_text().strip(), "```")
    managed = isinstance(declaration, Resource)
    fields = _with_releases(declaration.fields, ADDITIONS.get(declaration.name, {}) if managed else {})
    yield from _section("## Schema", fields, managed)
    for field in _blocks(fields):
        yield from _section(f"### `{field.path}`", field.fields, managed)
    if isinstance(declaration, Resource):
        forms = [
            re.sub(r"\{(\w+)\}", lambda name: name[1].upper(), form)
            for form in (declaration.path, *declaration.imports)
        ]
        yield from ("", "## Import", "", "The id is any of:", "", *(f"- `{form}`" for form in forms))


def _with_releases(fields: tuple[Field, ...], additions: dict[str, Since]) -> tuple[Field, ...]:
    """The fields, with a word in the description of each that google-beta or a later release has."""

    def described(field: Field) -> Field:
        doc = field.doc
        if since := additions.get(field.path):
            provider = f"hashicorp/google {since.google}" if since.google else f"google-beta {since.google_beta}"
            doc += f" {provider} has it too."
        return field._replace(doc=doc, fields=_with_releases(field.fields, additions))

    return tuple(map(described, fields))


def _blocks(fields: tuple[Field, ...]) -> Iterator[Field]:
    for field in fields:
        if field.fields and not field.alias_of:
            yield field
            yield from _blocks(field.fields)


def _section(heading: str, fields: tuple[Field, ...], managed: bool) -> Iterator[str]:
    yield from ("", heading)
    outputs = [field for field in fields if field.output or field.path == "id"]
    arguments = [field for field in fields if not field.output and field.path != "id"]
    if arguments:
        headings = "| Argument | Type | Description |" + " If you change it |" * managed
        yield from ("", headings, "|---" * (3 + managed) + "|")
        for field in sorted(arguments, key=lambda field: not field.required):
            sent = next((each for each in fields if each.name == field.sent_as), field)
            yield _row(field, *([_on_change(sent)] if managed else []))
    if outputs:
        yield from ("", "| Attribute | Type | Description |", "|---|---|---|", *map(_row, outputs))


def _row(field: Field, *more: str) -> str:
    name = f"`{field.name}`"
    if field.fields:
        target = field.path.removesuffix(field.name) + (field.alias_of or field.name)
        name = f"[{name}](#{target.replace('.', '')})"
    cells = (name, _type(field), " ".join(_description(field)), *more)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _type(field: Field) -> str:
    if field.fields and field.output:
        return "map of objects" if field.kind is Kind.MAP else "list of objects"
    return _TYPE_NAMES.get(field.kind, field.kind.value)


def _description(field: Field) -> Iterator[str]:
    marks = {"Required": field.required and not field.output, "Extra": field.not_in_upstream}
    marks |= {"Beta": field.beta, "Sensitive": field.sensitive, "Deprecated": field.deprecated}
    yield from (f"**{mark}.**" for mark, applies in marks.items() if applies)
    yield field.doc
    if field.output or field.path == "id":
        return
    if field.choices:
        yield f"One of {', '.join(f'`{choice}`' for choice in field.choices)}."
    if field.check:
        yield f"Must be {field.check.expects}."
    if field.fixed_default is not None:
        yield f"Defaults to `{json.dumps(field.fixed_default)}`."
    elif field.default is SERVER and field.update is not LOCAL:
        yield f"If {json.dumps(field.zero) if field.required else 'omitted'}, the value in Google Cloud is kept."


def _on_change(field: Field) -> str:
    if field.fields and field.kind is not Kind.BLOCKS:
        effects = {_on_change(child) for child in field.fields if child.compared}
        return effects.pop() if len(effects) == 1 else "see its fields"
    if field.update is LOCAL:
        return "state only"
    return (
        "**replaces**" if field.update is REPLACE else "in place, or **replaces**" if field.replace_if else "in place"
    )
