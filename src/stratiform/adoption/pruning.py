"""The edits that remove our provider wherever nothing uses it any more."""

from collections.abc import Iterator

from stratiform.adoption.configuration import Configuration, Module, ProviderName
from stratiform.adoption.draft import Draft
from stratiform.adoption.naming import OURS
from stratiform.hcl import File, Node, editing
from stratiform.hcl.editing import Edit

Uses = set[tuple[Module, ProviderName]]


def unused(configuration: Configuration) -> Iterator[Edit]:
    uses = _uses(configuration)
    for module in configuration.modules:
        if not module.package:
            yield from map(_remove, _unused_nodes(module, uses))


def delete_emptied_files(draft: Draft) -> None:
    for path, content in draft.changes.items():
        if content and not content.data.strip() and path.name.startswith(OURS):
            draft.put(path, None)


def _uses(configuration: Configuration) -> Uses:
    """Each module with each of our provider's configurations that it, or a module below it, needs."""
    waiting = [(resource.module, resource.provider) for resource in configuration.resources]
    for module in configuration.modules:
        named = (block.get("provider") for _, block in (*module.blocks("import"), *module.blocks("action", 2)))
        waiting += [(module, ProviderName.parse(node.expression)) for node in named if node]
        # A download is not edited, so it still wants the aliases that it declares.
        waiting += [(module, alias) for alias in module.configuration_aliases(OURS) if module.package]
    uses: Uses = set()
    while waiting:
        module, provider = waiting.pop()
        if module.provider_type(provider.name) == OURS and (module, provider) not in uses:
            uses.add((module, provider))
            for call in module.callers:
                if provider in call.passed:
                    waiting.append((call.parent, ProviderName.parse(call.passed[provider].expression)))
                elif not provider.alias and provider not in module.provider_blocks:
                    waiting.append((call.parent, ProviderName(call.parent.local_name(OURS))))
    return uses


def _unused_nodes(module: Module, uses: Uses) -> Iterator[Node]:
    def is_unused(owner: Module, provider: ProviderName) -> bool:
        return provider.name == OURS and (owner, provider) not in uses

    for call in module.calls:
        yield from (entry for name, entry in call.passed.items() if is_unused(call.child, name))
    for name, blocks in module.provider_blocks.items():
        yield from blocks if is_unused(module, name) else ()
    if any(owner is module for owner, _ in uses):
        yield from (node for name, node in module.configuration_aliases(OURS).items() if is_unused(module, name))
    else:
        yield from (entry for block in module.requirement_blocks for entry in block.items if entry.name == OURS)
    for file in filter(_is_ours, module.files):
        # An override whose only argument was `provider`.
        yield from (block for _, block in file.root.blocks("resource", 2) if not block.text[1:-1].strip())


def _remove(node: Node) -> Edit:
    """Removes with the node whatever was there only to hold it."""
    while (parent := node.parent) and parent.parent and len(parent.items) == 1 and _only_holds(parent, node):
        node = parent
    return editing.remove(node)


def _only_holds(parent: Node, node: Node) -> bool:
    file = parent.file
    if any(parent.value.start < comment.start < parent.value.end for comment in file.comments):
        return False
    if parent.name == "providers":
        # One that was written as `{}` has stayed on one line.
        return file.is_json or "\n" in parent.text
    in_json_provider = file.is_json and node.name != "providers" and parent.name in (OURS, "provider")
    return parent.name == "configuration_aliases" or in_json_provider or (_is_ours(file) and parent.is_block)


def _is_ours(file: File) -> bool:
    return file.path.name.startswith(OURS)
