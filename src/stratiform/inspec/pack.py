"""The files of the resource pack."""

import re
from collections import Counter
from collections.abc import Iterator

import jinja2

from stratiform import __version__
from stratiform.catalog import RESOURCES, short_name
from stratiform.engine.exporting import exported
from stratiform.engine.finding import REGIONS
from stratiform.schema import Field, Kind, Resource
from stratiform.values import Value

_OF_EVERY_TABLE = ("count", "entries", "params", "raw_data", "resource", "where")


def pack(notice: str) -> dict[str, str]:
    """Each file's text, by its path in the pack. `notice` says that it is generated."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stratiform.inspec"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    values = {"notice": notice, "version": __version__, "types": [_type(kind.resource) for kind in RESOURCES.values()]}
    return {
        name.removesuffix(".j2"): templates.get_template(name).render(values) for name in templates.list_templates()
    }


def _type(resource: Resource) -> dict[str, Value]:
    name = f"stratiform_{short_name(resource.name)}"
    columns = [(_plural(field.name), field.name) for field in exported(resource, resource.fields)]
    [(column, uses)] = Counter([*_OF_EVERY_TABLE, *(column for column, _ in columns)]).most_common(1)
    if uses > 1:
        raise LookupError(f"The table of {resource.name} would have two methods named {column}")
    return {
        "terraform_name": resource.name,
        "singular": name,
        "plural": f"{name}_list" if _plural(name) == name else _plural(name),
        "class_name": name.title().replace("_", ""),
        "forms": (resource.path, *resource.imports),
        "arguments": resource.path_arguments,
        "options": {each: "region" if each in REGIONS else each.replace("_", "-") for each in resource.scope},
        "properties": list(_properties(resource, resource.fields)),
        "columns": columns,
    }


def _plural(name: str) -> str:
    """A name that is a plural already, such as `labels`, stays as it is."""
    if name.endswith(("ss", "us", "ch", "sh", "x")):
        return f"{name}es"
    return name if name.endswith("s") else re.sub("(?<![aeou])y$", "ie", name) + "s"


def _properties(resource: Resource, fields: tuple[Field, ...]) -> Iterator[str]:
    """The lines of a Ruby hash. A block has its own properties, and a map of objects has theirs in an array."""
    for field in exported(resource, fields):
        if not field.fields:
            yield f"{field.name}: nil,"
            continue
        opening, closing = ("[{", "}]") if field.kind is Kind.MAP else ("{", "}")
        yield f"{field.name}: {opening}"
        yield from (f"  {line}" for line in _properties(resource, field.fields))
        yield f"{closing},"
