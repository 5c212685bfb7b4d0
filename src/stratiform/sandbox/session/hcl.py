"""Reading a module's files. HCL is given the form of Terraform's JSON syntax, so that callers handle only one."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

SUFFIXES = (".tf", ".tofu")
_HCL = Language(tree_sitter_hcl.language())

Body = dict[str, Any]


def files(directory: Path, suffixes: Collection[str] = SUFFIXES) -> Iterator[tuple[Path, str]]:
    """Each file of a module, with its text. Terraform itself reports those that cannot be read."""
    for path in sorted(directory.glob("[!.]*")):
        if path.name.removesuffix(".json").endswith(tuple(suffixes)):
            with suppress(OSError):
                yield path, path.read_text("utf-8-sig", errors="replace")


def documents(directory: Path, suffixes: Collection[str] = SUFFIXES) -> Iterator[Body]:
    """The contents of a module's files. Nothing is evaluated: an argument's value is its text, without quotes."""
    for path, text in files(directory, suffixes):
        with suppress(ValueError, RecursionError):
            is_json = path.suffix == ".json"
            yield from _objects(json.loads(text) if is_json else _body(Parser(_HCL).parse(text.encode()).root_node))


def labelled(blocks: Any) -> Iterator[tuple[str, Body]]:
    """The first label of each block, with what follows it: the block's body, or its second label."""
    for group in _objects(blocks):
        for label, rest in group.items():
            yield from ((label, one) for one in _objects(rest))


def _objects(value: Any) -> list[Body]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _body(parent: Node) -> Body:
    arguments: Body = {}
    blocks: Body = {}
    for node in (node for body in _children(parent, "body") for node in body.children):
        if node.type == "attribute":
            arguments[_text(node.children[0])] = _text(node.children[-1])
        elif node.type == "block":
            block_type, *labels = map(_text, _children(node, "identifier", "string_lit"))
            block = _body(node)
            for label in reversed(labels):
                block = {label: block}
            blocks.setdefault(block_type, []).append(block)
    return arguments | blocks


def _children(node: Node, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types]


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace").strip('"')
