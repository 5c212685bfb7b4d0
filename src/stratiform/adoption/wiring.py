"""The edits that bring a provider configuration to the resources that name it.

The new provider follows the old one's path. Where the old one has a block, is passed to a module or is declared as an
alias, so is the new one. Each function gives only the edits that are still missing.
"""

from collections.abc import Iterator

from stratiform.adoption import provider_blocks
from stratiform.adoption.configuration import Call, Module, ProviderName, effective
from stratiform.adoption.draft import Draft
from stratiform.adoption.naming import OURS, counterpart, counterpart_text
from stratiform.hcl import File, editing, is_override
from stratiform.hcl.editing import Edit
from stratiform.values import Problem

OUR_FILE = "stratiform.tf"
"""Holds what has no place in a module's own files."""


class Wiring:
    def __init__(self, draft: Draft, our_source: str) -> None:
        self._draft = draft
        self._our_source = our_source
        self._seen: set[tuple[Module, ProviderName, bool]] = set()

    def supply(self, module: Module, new: ProviderName, *, is_named: bool = True) -> Iterator[Edit]:
        """Give a module this provider configuration. One that only inherits it and hands it on does not name it."""
        if (module, new, is_named) in self._seen:
            return
        self._seen.add((module, new, is_named))
        old = counterpart(module, new)
        has_block = old in module.provider_blocks or new in module.provider_blocks
        is_passed = any(old in call.passed or new in call.passed for call in module.callers)
        needs_alias = bool(new.alias and module.callers and not has_block)
        if needs_alias or (new.name == OURS and (is_named or has_block or is_passed)):
            yield from self._require(module, new, needs_alias)
        yield from self._blocks(module, old, new)
        if old in module.provider_blocks or not has_block:
            for call in module.callers:
                yield from self._pass(call, old, new, inherits=not has_block)

    def _blocks(self, module: Module, old: ProviderName, new: ProviderName) -> Iterator[Edit]:
        """A block in an override file gets its copy in the same file, so that it overrides in the same way."""
        existing = [block.file for block in module.provider_blocks.get(new, [])]
        originals = module.provider_blocks.get(old, [])
        if new.name == OURS or new.alias or any(map(provider_blocks.has_settings, originals)):
            for block in originals:
                if block.file not in existing and (is_override(block.file.path) or all(map(_overrides, existing))):
                    yield provider_blocks.copy(block, new)
        if new.name == OURS and new.alias and not (originals or existing or module.callers):
            yield editing.add(self._our_file(module).root, [f'provider "{OURS}" {{', f'  alias = "{new.alias}"', "}"])

    def _pass(self, call: Call, old: ProviderName, new: ProviderName, inherits: bool) -> Iterator[Edit]:
        parent, passed = call.parent, call.passed
        file = (effective(call.blocks, "providers") or call.blocks[0]).file
        if old in passed:
            supplied = counterpart(parent, ProviderName.parse(passed[old].expression))
            value = counterpart_text(parent, passed[old])
        elif inherits and not old.alias:
            inherited = ProviderName(parent.local_name(call.child.provider_type(old.name)))
            supplied = counterpart(parent, inherited)
            value = editing.reference(file, str(supplied))
        else:
            return
        if new in passed:
            if ProviderName.parse(passed[new].expression) == supplied:
                yield from self.supply(parent, supplied)
        elif new.alias or supplied.alias or (old in passed and new.name == OURS):
            yield _add_entry(call, file, str(new), value)
            yield from self.supply(parent, supplied)
        else:
            yield from self.supply(parent, supplied, is_named=False)

    def _require(self, module: Module, provider: ProviderName, with_alias: bool) -> Iterator[Edit]:
        entry = module.requirements.get(provider.name)
        if not entry:
            yield self._add_requirement(module, provider.name)
        elif with_alias and provider not in module.configuration_aliases(provider.name):
            if not entry.bracket:
                detail = f"write it as an object with a `source`, so that it can declare the alias {provider}."
                raise Problem(f"The requirement for {entry.name} in {entry.file.path} is only a version", detail)
            alias = editing.reference(entry.file, str(provider))
            if aliases := entry.get("configuration_aliases"):
                yield editing.add(aliases, [alias])
            else:
                yield editing.add(entry, [editing.argument(entry.file, "configuration_aliases", f"[{alias}]")])

    def _add_requirement(self, module: Module, name: str) -> Edit:
        """A module may have only one `required_providers` block outside its override files."""
        block = next((each for each in module.requirement_blocks if not _overrides(each.file)), None)
        file = block.file if block else self._our_file(module)
        source = self._our_source if name == OURS else f"hashicorp/{name}"
        entry = editing.object_argument(file, name, {"source": editing.quoted(file, source)})
        if block:
            return editing.add(block, entry)
        lines = ["terraform {", "  required_providers {", *(f"    {line}" for line in entry), "  }", "}"]
        return editing.add(file.root, lines)

    def _our_file(self, module: Module) -> File:
        for_tofu = (file for file in module.files if file.path.name == f"{OURS}.tofu")
        return next(for_tofu, None) or self._draft.file(module.directory / OUR_FILE)


def _add_entry(call: Call, file: File, key: str, value: str) -> Edit:
    providers = effective(call.blocks, "providers")
    if not providers:
        return editing.add(call.blocks[0], editing.object_argument(file, "providers", {key: value}))
    return editing.add(providers, [editing.argument(file, key, value)])


def _overrides(file: File) -> bool:
    return is_override(file.path)
