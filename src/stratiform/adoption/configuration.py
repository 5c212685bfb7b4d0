"""A root module and the modules that it calls, as `init` installed them."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from stratiform.adoption.draft import Draft, real_path
from stratiform.hcl import File, Node, module_paths
from stratiform.values import Problem

_RUN_INIT = "run `init` with your usual options first."


class Root(NamedTuple):
    directory: Path
    data: Path
    """Where `init` installs things: `.terraform`, or TF_DATA_DIR."""
    suffixes: Collection[str]
    """Those of the files that the CLI reads."""

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.directory)


class ProviderName(NamedTuple):
    """A provider configuration as a module names it, such as `google.west`."""

    name: str
    alias: str = ""

    @classmethod
    def parse(cls, text: str) -> ProviderName:
        name, _, alias = text.partition("[")[0].partition(".")
        return cls(name.strip(), alias.strip())

    def __str__(self) -> str:
        return f"{self.name}.{self.alias}" if self.alias else self.name


def effective(blocks: Sequence[Node], name: str) -> Node | None:
    """The argument that counts, among a block and those that override it."""
    return next(filter(None, (block.get(name) for block in reversed(blocks))), None)


@dataclass(eq=False)
class Module:
    """One directory, however many times it is called."""

    directory: Path
    files: list[File]
    package: Path | None
    """The download that it is part of, if it is not the user's own."""
    callers: list[Call] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def blocks(self, block_type: str, labels: int = 0) -> Iterator[tuple[tuple[str, ...], Node]]:
        for file in self.files:
            yield from file.root.blocks(block_type, labels)

    def merged(self, block_type: str, labels: int) -> dict[tuple[str, ...], list[Node]]:
        """Each block by its labels, followed by those that override it."""
        found: dict[tuple[str, ...], list[Node]] = {}
        for key, block in self.blocks(block_type, labels):
            found.setdefault(key, []).append(block)
        return found

    @cached_property
    def prefixes(self) -> list[str]:
        """What its resources' addresses begin with, once for each way to reach it."""
        return [f"{above}module.{call.name}." for call in self.callers for above in call.parent.prefixes] or [""]

    @cached_property
    def resources(self) -> list[Resource]:
        """Resources of every mode, data sources included."""
        modes = {"resource": "", "data": "data.", "ephemeral": "ephemeral."}
        found = [(modes[mode], *each) for mode in modes for each in self.merged(mode, 2).items()]
        for _, check in self.blocks("check", 1):
            found += [("data.", labels, [block]) for labels, block in check.blocks("data", 2)]
        return [Resource(self, mode, labels[0], labels[1], blocks) for mode, labels, blocks in found]

    @cached_property
    def requirement_blocks(self) -> list[Node]:
        return [block for _, outer in self.blocks("terraform") for _, block in outer.blocks("required_providers")]

    @cached_property
    def requirements(self) -> dict[str, Node]:
        return {entry.name: entry for block in self.requirement_blocks for entry in block.items}

    @cached_property
    def provider_blocks(self) -> dict[ProviderName, list[Node]]:
        found: dict[ProviderName, list[Node]] = {}
        for (name,), block in self.blocks("provider", 1):
            alias = block.get("alias")
            found.setdefault(ProviderName(name, alias.expression if alias else ""), []).append(block)
        return found

    def configuration_aliases(self, name: str) -> dict[ProviderName, Node]:
        aliases = self.requirements[name].get("configuration_aliases") if name in self.requirements else None
        return {ProviderName.parse(each.expression): each for each in aliases.items} if aliases else {}

    def source(self, name: str) -> str | None:
        source = self.requirements[name].get("source") if name in self.requirements else None
        return source.string if source else None

    def provider_type(self, name: str) -> str:
        """The last part of the source that a local name stands for."""
        return (self.source(name) or name).rpartition("/")[2].lower()

    def local_name(self, provider_type: str) -> str:
        return next((name for name in self.requirements if self.provider_type(name) == provider_type), provider_type)


@dataclass(eq=False)
class Call:
    """A `module` block."""

    parent: Module
    name: str
    blocks: list[Node]
    child: Module
    is_remote: bool
    version: str
    """The installed version, if it came from a registry."""

    @property
    def passed(self) -> dict[ProviderName, Node]:
        """The entries of its `providers`, by the name that the child knows each by."""
        providers = effective(self.blocks, "providers")
        return {ProviderName.parse(entry.name): entry for entry in providers.items} if providers else {}


@dataclass(eq=False)
class Resource:
    module: Module
    mode: str
    """What precedes the type in an address: "data.", "ephemeral." or nothing."""
    type: str
    name: str
    blocks: list[Node]

    @property
    def addresses(self) -> list[str]:
        """Without instance keys. There are several if its module is called more than once."""
        return [f"{prefix}{self.mode}{self.type}.{self.name}" for prefix in self.module.prefixes]

    @property
    def provider(self) -> ProviderName:
        argument = effective(self.blocks, "provider")
        return ProviderName.parse(argument.expression if argument else self.type.partition("_")[0])


class Configuration:
    def __init__(self, root: Root, draft: Draft) -> None:
        self._root, self._draft = root, draft
        self._loaded: dict[Path, Module] = {}
        self.top = self._module(root.directory, None)
        if not self.top.files:
            kinds = " or ".join(root.suffixes)
            raise Problem(f"There is no {kinds} file in {root.directory}", "give the directory of a root module.")
        if not root.data.is_dir():
            raise Problem(f"{root.directory} has not been initialised", _RUN_INIT)
        self._add_calls(self.top, "")
        self.modules = list(self._loaded.values())
        self.resources = [resource for module in self.modules for resource in module.resources]

    def resource_at(self, path: Path, line: int) -> Resource | None:
        for resource in self.resources:
            for block in resource.blocks:
                first, last = map(block.file.line, block.span)
                if first <= line <= last and real_path(block.file.path) == real_path(path):
                    return resource
        return None

    def _module(self, directory: Path, package: Path | None) -> Module:
        files = list(map(self._draft.file, module_paths(self._draft.entries(directory), self._root.suffixes)))
        for file in files:
            if file.error is not None:
                place = f"{self._root.relative(file.path)}, line {file.line(file.error)}"
                hint = (
                    "Save it as UTF-8." if "\0" in file.text[:4] else file.reason or "`validate` gives its exact place."
                )
                raise Problem(f"There is a syntax error in {place}", hint)
        self._loaded[directory] = Module(directory, files, package)
        return self._loaded[directory]

    def _add_calls(self, module: Module, above: str) -> None:
        for (name,), blocks in module.merged("module", 1).items():
            key, source = above + name, effective(blocks, "source")
            installed = self._manifest.get(key, {})
            directory = real_path(self._root.directory / installed.get("Dir", ""))
            if not (source and installed and directory.is_dir()) or _differ(source.string, installed["Source"]):
                raise Problem(f"The module {key} is not installed", _RUN_INIT)
            is_new, is_remote = directory not in self._loaded, not _is_local(installed["Source"])
            package = self._package(key, directory) if is_remote else module.package
            child = self._module(directory, package) if is_new else self._loaded[directory]
            call = Call(module, name, blocks, child, is_remote, installed.get("Version", ""))
            module.calls.append(call)
            child.callers.append(call)
            if is_new:
                self._add_calls(child, f"{key}.")

    def _package(self, key: str, directory: Path) -> Path:
        """A source such as `URL//modules/x` downloads more than the module's own directory."""
        download = real_path(self._root.data / "modules" / key)
        return download if directory.is_relative_to(download) else directory

    @cached_property
    def _manifest(self) -> dict[str, dict[str, str]]:
        try:
            modules = json.loads((self._root.data / "modules" / "modules.json").read_bytes())["Modules"]
        except (FileNotFoundError, ValueError):
            return {}
        return {module["Key"]: module for module in modules}


def _is_local(source: str) -> bool:
    return source.replace("\\", "/").startswith(("./", "../"))


def _differ(written: str | None, installed: str) -> bool:
    """Whether a local source was edited since `init`. The CLI respells remote ones, and checks them itself."""
    if written is None or not (_is_local(written) or _is_local(installed)):
        return False
    return posixpath.normpath(written.replace("\\", "/")) != posixpath.normpath(installed)
