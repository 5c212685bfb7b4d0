"""Why a resource cannot go back to upstream, as far as its configuration shows."""

from collections.abc import Iterable, Iterator

from stratiform.adoption import ways_out
from stratiform.adoption.configuration import Module, Resource, Root
from stratiform.adoption.naming import GOOGLE, OURS, counterpart
from stratiform.adoption.selection import is_shared_type
from stratiform.catalog import RESOURCES
from stratiform.catalog.additions import ADDITIONS
from stratiform.hcl import File, Node, references
from stratiform.schema import Field


def obstacles(root: Root, resources: Iterable[Resource]) -> dict[Resource, list[str]]:
    """The resources that must stay with us, each with the reasons and the way out of each."""
    found = {resource: list(_own_reasons(root, resource)) for resource in resources}
    for module in dict.fromkeys(resource.module for resource in found):
        for resource, reason in _references(root, module):
            if resource in found:
                found[resource].append(reason)
    return {resource: list(dict.fromkeys(reasons)) for resource, reasons in found.items() if reasons}


def _own_reasons(root: Root, resource: Resource) -> Iterator[str]:
    if not resource.type.startswith("google_"):
        yield f"Upstream has no {resource.type}. {ways_out.of_type(resource.type)}"
    elif resource.mode:
        yield "Only resources are moved. If upstream has this type, remove its `provider` argument."
    elif resource.module.package:
        yield "Its remote module asks for Stratiform. Use a version of the module that does not."
    elif resource.type in RESOURCES:
        fields = RESOURCES[resource.type].resource.by_path
        for block in resource.blocks:
            yield from _arguments(root, resource, block, "", fields)


def _is_lacking(resource: Resource, field: Field) -> bool:
    """Whether the provider that the resource would go to lacks the field in every release. Else the proof tells."""
    since = ADDITIONS.get(resource.type, {}).get(field.path)
    if since is None:
        return field.not_in_upstream
    provider = resource.provider if resource.provider.name != OURS else counterpart(resource.module, resource.provider)
    return resource.module.provider_type(provider.name) == GOOGLE and not since.google


def _arguments(root: Root, resource: Resource, block: Node, above: str, fields: dict[str, Field]) -> Iterator[str]:
    for name, node in block.nested():
        field = fields.get(above + name)
        if field and _is_lacking(resource, field):
            way_out = ways_out.of_argument(resource.type, field)
            place = _place(root, node.file, node.span.start)
            yield f"Upstream has no `{field.path}`, which is set at {place}. {way_out}"
        elif field and field.fields and not field.not_in_upstream:
            yield from _arguments(root, resource, node, f"{field.path}.", fields)


def _place(root: Root, file: File, offset: int) -> str:
    return f"{root.relative(file.path)}:{file.line(offset)}"


def _references(root: Root, module: Module) -> Iterator[tuple[Resource, str]]:
    resources = {(each.type, each.name): each for each in module.resources if is_shared_type(each)}
    for file in module.files:
        for offset, names in references(file):
            if len(names) > 2 and (resource := resources.get((names[0], names[1]))):
                fields = RESOURCES[resource.type].resource.by_path
                along = (fields.get(".".join(names[2:end])) for end in range(3, len(names) + 1))
                extras = (field for field in along if field and field.not_in_upstream and not field.output_in_upstream)
                if (field := next(extras, None)) and _is_lacking(resource, field):
                    way_out = ways_out.of_reference(resource.type, field)
                    reason = f"Upstream has no `{field.path}`, which is read at {_place(root, file, offset)}."
                    yield resource, f"{reason} {way_out}"
