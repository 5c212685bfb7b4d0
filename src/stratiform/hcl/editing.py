"""Edits that leave the rest of a file as it is. Removing what was added gives back the same bytes."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stratiform.hcl.files import parse
from stratiform.hcl.nodes import File, Node, Span

_WAS_ONE_LINE = " # was on one line: "
"""Follows the brace of a block that had to be opened up. The block's old spacing comes next, such as `{ ... }`."""


class Edit(NamedTuple):
    """New text for a span. An edit to a block or a list spans all of it, so two that might interfere overlap."""

    file: File
    span: Span
    text: str


def apply(file: File, edits: Iterable[Edit]) -> bytes:
    """The file's bytes after the edits. One that overlaps an earlier one is left out, and must be made anew."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda each: each.span.start):
        if not kept or edit.span.start > kept[-1].span.end:
            kept.append(edit)
    return file.replaced((edit.span, edit.text) for edit in kept)


def quoted(file: File, text: str) -> str:
    """A string that holds exactly this text."""
    literal = json.dumps(text, ensure_ascii=False)
    return literal if file.is_json else literal.replace("${", "$${").replace("%{", "%%{")


def reference(file: File, text: str) -> str:
    """A reference, as an argument such as `provider` takes it."""
    return quoted(file, text) if file.is_json else text


def argument(file: File, name: str, value: str) -> str:
    return f"{json.dumps(name)}: {value}" if file.is_json else f"{name} = {value}"


def object_argument(file: File, name: str, entries: dict[str, str]) -> list[str]:
    """The lines of an argument whose value is an object."""
    if file.is_json:
        return [argument(file, name, "{" + ", ".join(argument(file, *entry) for entry in entries.items()) + "}")]
    width = max(map(len, entries))
    return [f"{name} = {{", *(f"  {key:{width}} = {value}" for key, value in entries.items()), "}"]


def set_value(node: Node, value: str) -> Edit:
    return Edit(node.file, node.value, value)


def add(parent: Node, lines: Sequence[str], *, first: bool = False, after: Node | None = None) -> Edit:
    """Add an item, by default as the last. `after` is for the blocks at the top of a file.

    A blank line sets the item apart, so that `fmt` has no reason to align its neighbours with it.
    """
    text = parent.file.text
    if parent.file.is_json or not (parent.is_block or _has_own_lines(parent)):
        return _add_with_comma(parent, " ".join(line.strip() for line in lines), first)
    if parent.parent is None:
        at = _line_end(parent.file, after.span.end if after else len(text.rstrip()))
        newline = _newline(text, at)
        return _splice(parent, at, at, newline * 2 + newline.join(lines) if text else newline.join([*lines, ""]))
    newline, indent = _newline(text, parent.value.start), _inner_indent(parent)
    new = "".join(indent + line + newline for line in lines)
    if not _has_own_lines(parent):
        return _open_up(parent, new, first)
    top = text.index("\n", _line_end(parent.file, parent.value.start)) + 1
    bottom = _line_start(text, parent.value.end - 1)
    if top == bottom:
        return _splice(parent, top, top, new)
    return _splice(parent, top, top, new + newline) if first else _splice(parent, bottom, bottom, newline + new)


def remove(node: Node) -> Edit:
    """Remove an item, with the blank line or the comma that set it apart. Comments around it stay."""
    parent, text = node.parent, node.file.text
    assert parent
    if node.file.is_json or not (parent.is_block or _has_own_lines(parent)):
        return _remove_with_comma(parent, node)
    start, line_end = _line_start(text, node.span.start), _line_end(node.file, node.span.end)
    rest = text[node.span.end : line_end].lstrip(" \t,")
    if rest or text[start : node.span.start].strip():
        return _splice(parent, node.span.start, line_end - len(rest), "")
    end = _next_line(text, line_end)
    above, below = text[_line_start(text, start - 1) : start] if start else "", text[end : _next_line(text, end)]
    if above.isspace() and (node.is_block or below.strip() in ("", "}")):
        start -= len(above)
    elif below.isspace() and node is parent.items[0]:
        end += len(below)
    if end == line_end:
        # The file had no newline at its end, and keeps none.
        start = len(text[:start].removesuffix("\n").removesuffix("\r"))
    return _closed_up(parent, node, _splice(parent, start, end, ""))


def _add_with_comma(parent: Node, new: str, first: bool) -> Edit:
    text = parent.file.text
    if not parent.items:
        return _splice(parent, parent.value.start + 1, parent.value.start + 1, new)
    beside = parent.items[0 if first else -1].span
    before = text[_line_start(text, beside.start) : beside.start]
    comma = ", " if before.strip() else f",{_newline(text, beside.start)}{before}"
    at = beside.start if first else beside.end
    return _splice(parent, at, at, new + comma if first else comma + new)


def _remove_with_comma(parent: Node, node: Node) -> Edit:
    text, index = node.file.text, parent.items.index(node)
    (start, end), before, after = node.span, parent.items[:index], parent.items[index + 1 :]
    if before and text[before[-1].span.end : start].strip() == ",":
        start = before[-1].span.end
    elif after and text[end : after[0].span.start].strip() == ",":
        end = after[0].span.start
    elif text[end : parent.value.end].lstrip().startswith(","):
        end = text.index(",", end) + 1
    return _splice(parent, start, end, "")


def _open_up(block: Node, new: str, first: bool) -> Edit:
    """A block on one line can hold only one argument."""
    text, inside = block.file.text, block.text[1:-1]
    newline, old = _newline(text, block.value.start), inside.strip()
    spacing = inside.replace(old, "...", 1) if old else f"...{inside}"
    kept = [_inner_indent(block) + old + newline] if old else []
    body = newline.join([new, *kept] if first else [*kept, new])
    return Edit(block.file, block.value, f"{{{_WAS_ONE_LINE}{{{spacing}}}{newline}{body}{_indent(block)}}}")


def _closed_up(block: Node, removed: Node, edit: Edit) -> Edit:
    """The edit, but with a block that `_open_up` changed back on one line if it fits there."""
    top, _, inside = edit.text.partition("\n")
    left = [item for item in block.items if item is not removed]
    if not top.startswith("{" + _WAS_ONE_LINE) or len(left) > 1 or any(item.is_block for item in left):
        return edit
    before, _, after = top.removeprefix("{" + _WAS_ONE_LINE).strip().partition("...")
    closed = before + inside[:-1].strip() + after
    # A comment that was added since would swallow the closing brace.
    return (
        edit._replace(text=closed)
        if parse(block.file.path, f"_ {closed}\n".encode(errors="replace")).error is None
        else edit
    )


def _splice(parent: Node, start: int, end: int, new: str) -> Edit:
    text = parent.file.text
    return Edit(parent.file, parent.value, text[parent.value.start : start] + new + text[end : parent.value.end])


def _has_own_lines(node: Node) -> bool:
    """Whether the items of a block or an object are on other lines than its braces."""
    inside = node.items[0].span.start if node.items else node.value.end
    last = node.items[-1].span.end if node.items else node.value.start
    opens, closes = _line_end(node.file, node.value.start) < inside, _line_end(node.file, last) < node.value.end
    return node.bracket == "{" and opens and closes


def _inner_indent(node: Node) -> str:
    return _indent(node.items[0]) if node.items and _has_own_lines(node) else _indent(node) + "  "


def _indent(node: Node) -> str:
    before = node.file.text[_line_start(node.file.text, node.span.start) : node.span.start]
    return before.removesuffix(before.lstrip())


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _next_line(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def _line_end(file: File, at: int) -> int:
    """Where the line's ending begins. A comment that spans lines counts as part of the line."""
    end = file.text.find("\n", at)
    for comment in file.comments:
        if comment.start < end < comment.end:
            end = file.text.find("\n", comment.end)
    return len(file.text) if end < 0 else end - (file.text[end - 1 : end] == "\r")


def _newline(text: str, at: int) -> str:
    """The ending of this line, or else of the last one that has any."""
    end = text.rfind("\n", 0, _next_line(text, at))
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"
