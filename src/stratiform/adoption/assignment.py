"""The edits to the `provider` argument of resources and of the `import` blocks that name them."""

from collections.abc import Collection, Iterator

from stratiform.adoption.configuration import Module, ProviderName, Resource, effective
from stratiform.adoption.naming import GOOGLE, OURS, counterpart, counterpart_text
from stratiform.hcl import File, Node, Span, editing, names_in
from stratiform.hcl.editing import Edit
from stratiform.values import Problem


def to_stratiform(resource: Resource) -> Edit:
    module, provider, block = resource.module, resource.provider, resource.blocks[0]
    if counterpart(module, counterpart(module, provider)) != provider:
        detail = f"{counterpart(module, provider)} would stand for another provider too. Give it another alias."
        raise Problem(f"The provider {provider} has an ambiguous name", detail)
    argument = effective(resource.blocks, "provider")
    if not argument:
        line = editing.argument(block.file, "provider", editing.reference(block.file, OURS))
        return editing.add(block, [line], first=True)
    note = _was_google(argument.file) if provider == ProviderName(GOOGLE) else ""
    return editing.set_value(argument, counterpart_text(module, argument) + note)


def to_upstream(resource: Resource) -> Edit:
    argument = effective(resource.blocks, "provider")
    assert argument
    file, (start, end), note = argument.file, argument.value, _was_google(argument.file)
    if file.text.startswith(note, end):
        return Edit(file, Span(start, end + len(note)), counterpart_text(resource.module, argument))
    if resource.provider == ProviderName(OURS) and not _imports_naming_a_provider(resource):
        return editing.remove(argument)
    return editing.set_value(argument, counterpart_text(resource.module, argument))


def imports(module: Module, addresses: Collection[str], adopting: bool) -> Iterator[Edit]:
    """An `import` block that names a provider must name the one that its resource has."""
    for address, provider in _imports(module):
        if address in addresses and (ProviderName.parse(provider.expression).name == OURS) != adopting:
            yield editing.set_value(provider, counterpart_text(module, provider))


def _imports(module: Module) -> Iterator[tuple[str, Node]]:
    for _, block in module.blocks("import"):
        if (target := block.get("to")) and (provider := block.get("provider")):
            yield module.prefixes[0] + ".".join(names_in(target.expression)), provider


def _imports_naming_a_provider(resource: Resource) -> bool:
    """The CLI then wants the resource to name it too."""
    return any(address in resource.addresses for address, _ in _imports(resource.module))


def _was_google(file: File) -> str:
    """The comment that tells `leave` to write `provider = google` again, rather than remove the argument."""
    return ', "//": "was google"' if file.is_json else " /* was google */"
