"""Copying a remote module into the repository so that it can be edited, and going back to its source."""

import hashlib
import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from stratiform.adoption.configuration import Call, Configuration, Module, Root, effective
from stratiform.adoption.draft import Content, Draft
from stratiform.hcl import File, Node, Span, editing, module_paths
from stratiform.hcl.editing import Edit
from stratiform.values import Problem

FOLDER = "vendored_modules"
RECORD = ".stratiform-origin.json"
_RECORD_VERSION = 1


class Origin(NamedTuple):
    """What the record in a copy holds."""

    source: str
    """The call's `source`, as it was written."""
    version: str | None
    """The same for its `version`, which a local module may not have."""
    installed_version: str | None
    files: dict[str, str]
    """The SHA-256 of each file before it was edited."""


class Copy(NamedTuple):
    source: str
    directory: Path
    package: Path | None = None
    """The download that it is being made from."""


def copy_edited_modules(configuration: Configuration, draft: Draft) -> list[Copy]:
    """Move the draft's edits out of the downloads, into one copy for each `module` block."""
    copies: list[Copy] = []
    for call in _innermost_first(configuration.top, set()):
        package = call.child.package
        if call.is_remote and package and any(path.is_relative_to(package) for path in draft.changes):
            copy = _copy(call, package, draft)
            # A copy that was made inside this download moves along with it.
            copies += [
                each._replace(directory=copy.directory / each.directory.relative_to(package))
                for each in copies
                if each.directory.is_relative_to(package)
            ]
            copies.append(copy)
    packages = {copy.package for copy in copies}
    for path in draft.changes:
        if packages.intersection(path.parents):
            draft.put(path, draft.original(path))
    return [copy for copy in copies if not packages.intersection(copy.directory.parents)]


def drop_unedited_copies(root: Root, configuration: Configuration, draft: Draft) -> tuple[list[Copy], list[str]]:
    """Point each call back at its source if its copy is as it was made. Gives those copies, and why others stay."""
    dropped, notes = [], []
    for call in _innermost_first(configuration.top, set()):
        directory = _copy_directory(call, draft)
        if not directory or not any(path.is_relative_to(directory) for path in draft.changes):
            continue
        origin = _read_origin(root, directory, draft)
        if reason := _other_callers(configuration, call, directory) or _difference(origin, directory, draft):
            notes.append(f"{root.relative(directory)} stays in place of {origin.source}, because {reason}.")
            continue
        _point_back(call, origin, draft)
        for path in draft.tree(directory):
            draft.put(path, None)
        dropped.append(Copy(origin.source, directory))
    return dropped, notes


def _innermost_first(module: Module, seen: set[Module]) -> Iterator[Call]:
    seen.add(module)
    for call in module.calls:
        if call.child not in seen:
            yield from _innermost_first(call.child, seen)
        yield call


def _copy(call: Call, package: Path, draft: Draft) -> Copy:
    names = (call.name if number == 1 else f"{call.name}-{number}" for number in count(1))
    places = (call.parent.directory / FOLDER / name for name in names)
    directory = next(place for place in places if not place.exists() and not draft.tree(place))
    digests = {}
    for path in draft.tree(package):
        draft.put(directory / path.relative_to(package), draft.get(path))
        if original := draft.original(path):
            digests[path.relative_to(package).as_posix()] = _digest(original)
    source, version = _argument(call, "source", draft), _argument(call, "version", draft)
    assert source
    origin = Origin(source.text, version.text if version else None, call.version or None, digests)
    record = json.dumps({"format": _RECORD_VERSION, **origin._asdict()}, indent=2)
    draft.put(directory / RECORD, Content(f"{record}\n".encode()))
    inner = directory / call.child.directory.relative_to(package)
    draft.apply(
        [editing.set_value(source, editing.quoted(source.file, f"./{inner.relative_to(call.parent.directory)}"))]
    )
    while version := _argument(call, "version", draft):
        draft.apply([_comment_out(version)])
    return Copy(origin.source, directory, package)


def _comment_out(version: Node) -> Edit:
    """The argument keeps its place, so that it can come back. In JSON, a key of "//" makes a comment."""
    file, (start, end) = version.file, version.span
    if file.is_json:
        return Edit(file, Span(start, start + len('"version"')), '"//"')
    return Edit(file, version.span, f"/* {file.text[start:end]} */")


def _point_back(call: Call, origin: Origin, draft: Draft) -> None:
    source = _argument(call, "source", draft)
    assert source
    draft.apply([editing.set_value(source, origin.source)])
    if origin.version:
        blocks = _blocks(call, draft)
        edits = [edit for block in blocks for edit in _uncommented(block, origin.version)]
        draft.apply(edits or [editing.add(blocks[0], [editing.argument(blocks[0].file, "version", origin.version)])])


def _uncommented(block: Node, version: str) -> Iterator[Edit]:
    file = block.file
    for item in block.items:
        if item.name == "//" and item.text == version:
            yield Edit(file, Span(item.span.start, item.span.start + len('"//"')), '"version"')
    for comment in file.comments:
        text = file.text[comment.start : comment.end]
        if block.value.start < comment.start < block.value.end and text.startswith("/* version") and version in text:
            yield Edit(file, comment, text.removeprefix("/* ").removesuffix(" */"))


def _blocks(call: Call, draft: Draft) -> list[Node]:
    """The call's blocks as they are in the draft now."""
    files: list[File] = [draft.file(block.file.path) for block in call.blocks]
    return [block for file in files for labels, block in file.root.blocks("module", 1) if labels == (call.name,)]


def _argument(call: Call, name: str, draft: Draft) -> Node | None:
    return effective(_blocks(call, draft), name)


def _copy_directory(call: Call, draft: Draft) -> Path | None:
    """The copy that a call leads into from outside."""
    around = (call.child.directory, *call.child.directory.parents)
    outside = (each for each in around if not call.parent.directory.is_relative_to(each))
    return None if call.child.package else next((each for each in outside if draft.get(each / RECORD)), None)


def _read_origin(root: Root, directory: Path, draft: Draft) -> Origin:
    content = draft.get(directory / RECORD)
    assert content
    try:
        record = json.loads(content.data)
        return Origin(str(record["source"]), record["version"], record["installed_version"], dict(record["files"]))
    except (ValueError, LookupError, TypeError):
        name = root.relative(directory / RECORD)
        raise Problem(f"{name} is damaged", "restore it from version control, or delete it to keep the copy.") from None


def _other_callers(configuration: Configuration, call: Call, directory: Path) -> str:
    for module in configuration.modules:
        for other in () if module.directory.is_relative_to(directory) else module.calls:
            if other is not call and other.child.directory.is_relative_to(directory):
                return f"the module {other.name} uses it too"
    return ""


def _difference(origin: Origin, directory: Path, draft: Draft) -> str:
    now = {path.relative_to(directory).as_posix(): draft.get(path) for path in draft.tree(directory)}
    for name, content in now.items():
        if content and name != RECORD and _digest(content) != origin.files.get(name):
            return f"{name} differs from the source's"
    # Other files may be missing only because version control ignores them.
    missing = module_paths(Path(name) for name in origin.files if name not in now)
    return f"{missing[0]} was deleted" if missing else ""


def _digest(content: Content) -> str:
    """git may change line endings on checkout."""
    return hashlib.sha256(content.data.replace(b"\r\n", b"\n")).hexdigest()
