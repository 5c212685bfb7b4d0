"""The changes between two states. Plans, patch bodies and masks all come from this one diff."""

from collections.abc import Iterator

from stratiform.engine.equivalence import same
from stratiform.schema import Change, Field, Kind
from stratiform.values import UNKNOWN, Path, State, as_blocks, as_list, clone, find_all, first


def diff(fields: tuple[Field, ...], old: State, new: State, path: Path = ()) -> Iterator[Change]:
    """A single block is compared through its fields, with an absent one counting as empty.

    Repeated blocks are compared one by one, or as a whole when they have no order or their number differs.
    """
    for field in fields:
        before = old.get(field.name)
        after = new.get(field.name)
        if before == after or not field.compared or (not before and not after):
            continue
        here = (*path, field.name)
        if not field.fields:
            if not same(field, after, before):
                yield Change(field, here, before, after)
        elif after is UNKNOWN or field.kind is Kind.OBJECT:
            yield Change(field, here, before, after)
        elif field.kind is Kind.BLOCK:
            yield from diff(field.fields, first(before), first(after), (*here, 0))
        elif len(old_blocks := as_list(before)) != len(new_blocks := as_list(after)):
            yield Change(field, here, before, after)
        elif field.unordered:
            if any(item not in old_blocks for item in new_blocks) or any(item not in new_blocks for item in old_blocks):
                yield Change(field, here, before, after)
        else:
            for index, (stored, planned) in enumerate(zip(as_blocks(before), as_blocks(after), strict=True)):
                yield from diff(field.fields, stored, planned, (*here, index))


def mirror(aliases: list[Field], state: State) -> None:
    """Copy each block that has a second name to that name."""
    for alias in aliases:
        for block, _ in find_all(state, alias.path):
            block[alias.name] = clone(block[alias.alias_of])
