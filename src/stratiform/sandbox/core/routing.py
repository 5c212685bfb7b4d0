"""Matching paths against Google's templates, such as `projects/{project}/clusters/{cluster}:stop`."""

from collections.abc import Iterator
from typing import Generic, TypeVar
from urllib.parse import unquote

_Target = TypeVar("_Target")
_ONE, _REST = "{}", "{+}"


class _Node(Generic[_Target]):
    def __init__(self) -> None:
        self.children: dict[str, _Node[_Target]] = {}
        self.ends: dict[tuple[str, str], tuple[_Target, list[str]]] = {}


class Router(Generic[_Target]):
    """`{name}` is one segment and `{+name}` all the rest. A literal segment wins over both."""

    def __init__(self) -> None:
        self._root: _Node[_Target] = _Node()
        self._verbs: set[str] = set()

    def add(self, method: str, template: str, target: _Target) -> bool:
        """False if the template is taken."""
        path, _, verb = template.partition(":")
        node, names = self._root, []
        for segment in path.rstrip("/").split("/"):
            if segment.startswith("{"):
                names.append(segment.strip("{+}"))
                segment = _REST if segment.startswith("{+") else _ONE
            node = node.children.setdefault(segment, _Node())
        if verb:
            self._verbs.add(verb)
        return node.ends.setdefault((method, verb), (target, names))[0] is target

    def split(self, path: str) -> tuple[str, str]:
        """The path and its verb. Any other colon belongs to a name, as in the project `example.com:data`."""
        stem, colon, verb = path.rpartition(":")
        return (stem, verb) if colon and verb in self._verbs else (path.removesuffix("/"), "")

    def match(self, method: str, path: str) -> tuple[_Target, dict[str, str]] | None:
        """The target and its decoded parameters, for a path that is still percent-encoded."""
        stem, verb = self.split(path)
        for node, values in _walk(self._root, [unquote(segment) for segment in stem.split("/")], []):
            if end := node.ends.get((method, verb)):
                return end[0], dict(zip(end[1], values, strict=True))
        return None


def _walk(node: _Node[_Target], segments: list[str], values: list[str]) -> Iterator[tuple[_Node[_Target], list[str]]]:
    if not segments:
        yield node, values
        return
    first, rest = segments[0], segments[1:]
    if first not in (_ONE, _REST) and first in node.children:
        yield from _walk(node.children[first], rest, values)
    if first and _ONE in node.children:
        yield from _walk(node.children[_ONE], rest, [*values, first])
    if first and _REST in node.children:
        yield node.children[_REST], [*values, "/".join(segments)]
