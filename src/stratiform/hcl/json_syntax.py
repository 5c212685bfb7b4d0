"""JSON syntax. Python's decoder reads each key and scalar, and this keeps their positions."""

import json
from collections.abc import Iterator

from stratiform.hcl import native
from stratiform.hcl.nodes import File, Node, Span

_DECODER = json.JSONDecoder()


def read(file: File) -> None:
    try:
        _DECODER.decode(file.text)
    except json.JSONDecodeError as error:
        file.error, file.reason = error.pos, f"It is not JSON. {error.msg}."
        return
    start = _skip(file.text, 0)
    file.root = _node(file, None, "", start, start)
    file.strings = [node.value for node in file.root.walk() if not node.bracket and node.text.startswith('"')]
    file.error = None if file.root.bracket else start


def references(file: File) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each reference in the file's strings, which are templates, with the offset of its string."""
    for start, end in file.strings:
        if "${" in (template := json.loads(file.text[start:end])):
            yield from ((start, names) for _, names in native.references(f"_ = <<_END_\n{template}\n_END_\n"))


def _node(file: File, parent: Node | None, name: str, start: int, at: int) -> Node:
    """The item that begins at `start` and has its value at `at`. The text is known to be JSON."""
    text = file.text
    node = Node(file, parent, name, Span(start, at), Span(at, at))
    if text[at] in "{[":
        node.bracket, end = text[at], _skip(text, at + 1)
        while text[end] not in "}]":
            key, after = _DECODER.raw_decode(text, end) if node.bracket == "{" else ("", end)
            node.items.append(_node(file, node, key, end, _skip(text, after)))
            end = _skip(text, node.items[-1].span.end)
        end += 1
    else:
        end = _DECODER.raw_decode(text, at)[1]
    node.span, node.value = Span(start, end), Span(at, end)
    return node


def _skip(text: str, at: int) -> int:
    while text[at] in " \t\r\n,:":
        at += 1
    return at
