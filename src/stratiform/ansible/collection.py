"""The files of the collection stratiform.gcp."""

import pprint
from collections.abc import Iterator
from typing import Any

import jinja2
import yaml

from stratiform import __version__
from stratiform.ansible import options
from stratiform.ansible.tasks import arguments
from stratiform.ansible.wording import reworded
from stratiform.catalog import RESOURCES, short_name
from stratiform.schema import Field, Kind, Resource
from stratiform.values import Json, put

FOLDER = "ansible_collections/stratiform/gcp"
_MODULE = "module.py.j2"
_WIDTH = 110


def collection(notice: str) -> dict[str, str]:
    """Each file's text, by its path in the collection. `notice` says that it is generated."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stratiform.ansible"), undefined=jinja2.StrictUndefined, keep_trailing_newline=True
    )
    templates.filters |= {"yaml": _yaml, "python": lambda value: pprint.pformat(value, width=_WIDTH, sort_dicts=False)}
    modules = [module for kind in RESOURCES.values() for module in _modules(kind.resource)]
    shared = options.shared()
    common = {
        "notice": notice,
        "version": __version__,
        "modules": [module["name"] for module in modules],
        "shared_options": options.documentation(shared),
        "shared_spec": options.argument_spec(shared),
        "from_environment": options.FROM_ENVIRONMENT,
        "inventory_options": {name: _for_the_inventory(name, option) for name, option in shared.items()},
    }
    names = templates.list_templates(filter_func=lambda name: name != _MODULE)
    files = {name.removesuffix(".j2"): templates.get_template(name).render(common) for name in names}
    for module in modules:
        files[f"plugins/modules/{module['name']}.py"] = templates.get_template(_MODULE).render(common | module)
    return files


def _modules(resource: Resource) -> Iterator[dict[str, Any]]:
    name, keys = short_name(resource.name), options.returned(resource, resource.fields)
    what = resource.name
    identity = {each: f"my-{each.replace('_', '-')}" for each in resource.path_arguments}
    naming: dict[str, Any] = {}
    for each, value in identity.items():
        put(Json(naming), resource.copied_from.get(each, each).split("."), value)
    yield _module(
        resource,
        name,
        "manage",
        f"Create, update or delete a {what}",
        [
            options.markup(reworded(resource, resource.doc.partition(". ")[0].rstrip(".") + ".")),
            f"The options are the arguments of C({resource.name}). One that is omitted keeps its live value.",
        ],
        options.of_module(resource),
        {
            f"Make sure that the {what} exists": _required(resource.fields) | naming,
            f"Delete the {what}": naming | {"state": "absent"},
        },
        {
            "actions": _returned("What was done, or in check mode what would be.", "list", elements="str"),
            "resource": _returned(
                "The object as it now is, or null if it is absent. In check mode, what is not known yet is null.",
                "dict",
                contains=keys,
            ),
        },
    )
    yield _module(
        resource,
        f"{name}_info",
        "describe",
        f"Read one {what}, or all in one place",
        [f"Returns live objects under the names of C({resource.name}), without their secrets."],
        options.of_info_module(resource),
        {f"Read every {what}": {each: identity[each] for each in resource.scope}, f"Read one {what}": identity},
        {
            "resources": _returned(
                "Those that exist, in the order of their ids.", "list", elements="dict", contains=keys
            )
        },
    )


def _module(
    resource: Resource,
    name: str,
    function: str,
    summary: str,
    description: list[str],
    own: options.Options,
    examples: dict[str, dict[str, Any]],
    returns: options.Options,
) -> dict[str, Any]:
    attributes = {"check_mode": {"description": "It reports what would change, and writes nothing.", "support": "full"}}
    if function == "manage":
        attributes["diff_mode"] = {"description": "It shows the options before and after.", "support": "full"}
    documentation = {
        "module": name,
        "short_description": summary,
        "description": description,
        "author": ["Stratiform (!UNKNOWN)"],
        "extends_documentation_fragment": ["stratiform.gcp.shared"],
        "attributes": attributes,
        "options": options.documentation(own),
    }
    return {
        "name": name,
        "type_name": resource.name,
        "function": function,
        "documentation": documentation,
        "examples": [{"name": title, f"stratiform.gcp.{name}": task} for title, task in examples.items()],
        "returns": returns,
        "spec": options.argument_spec(own),
    }


def _returned(description: str, type_name: str, **more: object) -> dict[str, Any]:
    return {"description": description, "returned": "success", "type": type_name, **more}


def _required(fields: tuple[Field, ...]) -> dict[str, Any]:
    """For an example: the required arguments, each taken from a variable."""
    return {
        field.name: _required(field.fields) if field.kind is Kind.BLOCK else f"{{{{ my_{field.name} }}}}"
        for field in arguments(fields)
        if field.required
    }


def _for_the_inventory(name: str, option: dict[str, Any]) -> dict[str, Any]:
    """A plugin's options are read from their documentation, which has fewer types."""
    documented = options.documentation({name: option})[name]
    variables = {"env": [{"name": f"GCP_{name.upper()}"}]} if name in options.FROM_ENVIRONMENT else {}
    return documented | variables | ({"type": "raw"} if option["type"] == "jsonarg" else {})


class _Dumper(yaml.SafeDumper):
    """Writes YAML as yamllint wants it: lists are indented, and nothing is an alias."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _yaml(value: object) -> str:
    """For the inside of a raw, triple-quoted string."""
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=_WIDTH).rstrip()
    if '"""' in text:
        raise ValueError("A description holds three double quotes")
    return text
