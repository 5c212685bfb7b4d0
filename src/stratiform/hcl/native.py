"""Native syntax, read with tree-sitter."""

from collections.abc import Iterator

import tree_sitter
import tree_sitter_hcl

from stratiform.hcl.nodes import File, Node, Span

_HCL = tree_sitter.Language(tree_sitter_hcl.language())
_TEXTS = "(comment) @comment [(string_lit) (quoted_template) (heredoc_template)] @string"
_STEPS = '(variable_expr) @variable (get_attr) @attribute [(index) "[*]" ".*"] @index'
_QUERIES = {source: tree_sitter.Query(_HCL, source) for source in (_TEXTS, _STEPS)}
_BRACKETS = {"object": "{", "tuple": "["}


def read(file: File) -> None:
    tree = _tree(file.text)
    _add_body(file.root, tree)
    found = _captures(_TEXTS, tree)
    file.comments, file.strings = found.get("comment", []), found.get("string", [])
    # A file that is one object is in the grammar, for .tfvars.json, but is no configuration.
    if error := _first_error(tree) or next(iter(_children(tree, "object")), None):
        file.error, file.reason = _cause(file.text, _span(error))


def references(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each reference in a file's text, with its offset. `a.b[0].c` gives the names a, b and c."""
    found = _captures(_STEPS, _tree(text))
    attributes, indexes = dict(found.get("attribute", [])), dict(found.get("index", []))
    for start, end in found.get("variable", []):
        names = [text[start:end]]
        while following := attributes.get(end) or indexes.get(end):
            if end in attributes:
                names.append(text[end + 1 : following].strip())
            end = following
        yield start, tuple(names)


def names_in(address: str) -> tuple[str, ...]:
    """The names in an address such as `module.a["x"].b.c`, or none if it is not one."""
    text = f"_ = {address}\n"
    return () if _tree(text).has_error else next((names for _, names in references(text)), ())


def _tree(text: str) -> tree_sitter.Node:
    # With one byte for each character, tree-sitter's offsets are offsets in the text.
    narrow = text if text.isascii() else "".join(map(_narrow, text))
    return tree_sitter.Parser(_HCL).parse(narrow.encode()).root_node


def _narrow(character: str) -> str:
    """An ASCII character that is allowed in the same places. A backtick may stand only in a string or a comment."""
    return character if character.isascii() else "_" if f"_{character}".isidentifier() else "`"


def _captures(query: str, tree: tree_sitter.Node) -> dict[str, list[Span]]:
    captures = tree_sitter.QueryCursor(_QUERIES[query]).captures(tree)
    return {name: sorted(map(_span, nodes)) for name, nodes in captures.items()}


def _first_error(node: tree_sitter.Node) -> tree_sitter.Node | None:
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error or child.is_error), None):
        node = inner
    return node


def _cause(text: str, error: Span) -> tuple[int, str]:
    """The first character on the error's lines that an editor would not show, such as a no-break space."""
    for at in range(text.rfind("\n", 0, error.start) + 1, text.find("\n", error.end) + 1 or len(text)):
        if not (text[at].isprintable() or text.startswith(("\t", "\n", "\r\n"), at)):
            return at, f"It holds the invisible character U+{ord(text[at]):04X}."
    return error.start, ""


def _add_body(parent: Node, source: tree_sitter.Node) -> None:
    for item in (item for body in _children(source, "body") for item in body.children):
        if item.type == "attribute":
            _add_value(parent, _name(parent, item.children[0]), item, item.children[-1])
        elif item.type == "block":
            block_type, *labels = (_name(parent, word) for word in _children(item, "identifier", "string_lit"))
            braces = Span(_children(item, "block_start")[0].start_byte, item.end_byte)
            block = Node(parent.file, parent, block_type, _span(item), braces, "{", True, tuple(labels))
            parent.items.append(block)
            _add_body(block, item)


def _add_value(parent: Node, name: str, whole: tree_sitter.Node, value: tree_sitter.Node) -> None:
    node = Node(parent.file, parent, name, _span(whole), _span(value))
    parent.items.append(node)
    if [child.type for child in value.children] == ["collection_value"]:
        collection = value.children[0].children[0]
        node.bracket = _BRACKETS.get(collection.type, "")
        for entry in _children(collection, "object_elem"):
            _add_value(node, _name(node, entry.children[0]), entry, entry.children[-1])
        for element in _children(collection, "expression"):
            _add_value(node, "", element, element)


def _children(node: tree_sitter.Node, *types: str) -> list[tree_sitter.Node]:
    return [child for child in node.children if child.type in types]


def _name(parent: Node, word: tree_sitter.Node) -> str:
    return parent.file.text[word.start_byte : word.end_byte].strip().strip('"')


def _span(node: tree_sitter.Node) -> Span:
    return Span(node.start_byte, node.end_byte)
