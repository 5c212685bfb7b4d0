"""Copying a `provider` block for the other provider, with its settings as they are written."""

from stratiform.adoption.configuration import ProviderName
from stratiform.adoption.naming import OURS
from stratiform.engine import PROVIDER
from stratiform.hcl import File, Node, editing, parse
from stratiform.hcl.editing import Edit
from stratiform.values import Problem

_META_ARGUMENTS = ("alias", "for_each", "version")


def copy(block: Node, name: ProviderName) -> Edit:
    """Adds the copy beside the block."""
    if name.name == OURS:
        _refuse_unknown_settings(block, name)
    body = _body(block, name)
    if not block.file.is_json:
        return editing.add(block.file.root, [f'provider "{name.name}" {body}'], after=block)
    labelled = block if block.name else block.parent
    assert labelled and labelled.parent
    siblings = labelled.parent.get(name.name)
    if siblings and siblings.bracket == "[":
        return editing.add(siblings, [body])
    return editing.add(labelled.parent, [editing.argument(block.file, name.name, f"[{body}]")])


def has_settings(block: Node) -> bool:
    return any(name != "alias" for name, _ in block.nested())


def _refuse_unknown_settings(block: Node, name: ProviderName) -> None:
    for setting, _ in block.nested():
        if setting not in PROVIDER.by_path and setting not in _META_ARGUMENTS:
            alias = f' with alias = "{name.alias}"' if name.alias else ""
            raise Problem(
                f"Stratiform has no provider setting `{setting}`, which is set in {block.file.path}",
                f'if the resources that move can do without it, write a provider "{OURS}" block{alias} beside that '
                "one, with the settings that they need. `adopt` then uses your block.",
            )


def _body(block: Node, name: ProviderName) -> str:
    """The block's braces and contents, with the new alias and without what the other provider must not have."""
    copied = _alone(block.file, block.text)
    for setting in ("version", *(field.name for field in PROVIDER.fields if field.not_in_upstream)):
        if node := copied.get(setting):
            copied = _edited(editing.remove(node))
    alias, value = copied.get("alias"), editing.quoted(block.file, name.alias)
    if alias and name.alias:
        copied = _edited(editing.set_value(alias, value))
    elif alias:
        copied = _edited(editing.remove(alias))
    elif name.alias:
        copied = _edited(editing.add(copied, [editing.argument(block.file, "alias", value)], first=True))
    return copied.text


def _alone(file: File, body: str) -> Node:
    """The block in a file of its own."""
    text = f"[{body}]" if file.is_json else f"provider {body}"
    return parse(file.path, text.encode(errors="surrogateescape")).root.items[0]


def _edited(edit: Edit) -> Node:
    return parse(edit.file.path, editing.apply(edit.file, [edit])).root.items[0]
