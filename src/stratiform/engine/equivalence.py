"""Whether a stored value already is what is wanted. It has a direction: image 2.2 accepts 2.2.84, not the reverse."""

from stratiform.schema import SERVER, Change, Field, Kind
from stratiform.values import UNKNOWN, State, Value, as_blocks, as_list, as_map, as_text, first, known, lookup


def same(field: Field, wanted: Value, stored: Value) -> bool:
    if wanted == stored or (not wanted and not stored):
        return True
    if not known(wanted) or not known(stored):
        return False
    if field.default is SERVER and _leaves_it_to_google(field, wanted):
        return True
    wanted, stored = (value or field.absent_means or field.zero for value in (wanted, stored))
    if wanted == stored:
        return True
    if field.codec.same:
        return field.codec.same(wanted, stored)
    if field.kind is Kind.NUMBER:
        return float(str(wanted)) == float(str(stored))
    if field.unordered:
        return set(as_list(wanted)) == set(as_list(stored))
    return bool(field.choices) and field.kind is Kind.TEXT and as_text(wanted).lower() == as_text(stored).lower()


def _leaves_it_to_google(field: Field, wanted: Value) -> bool:
    return str(wanted).endswith("_UNSPECIFIED") if wanted and field.choices else not wanted and not field.computed


def is_applied(change: Change, observed: State) -> bool:
    """Whether a state that was read shows a change."""
    seen = lookup(observed, change.path)
    if change.field.shared:
        # Others may set keys at any time, so only the keys that we changed count.
        old, new, seen = as_map(change.old), as_map(change.new), as_map(seen)
        return all(seen.get(key) == new.get(key) for key in {*old, *new} if old.get(key) != new.get(key))
    return accepts(change.field, change.new, seen)


def accepts(field: Field, wanted: Value, stored: Value) -> bool:
    """Like `same`, through blocks, for a planned value: what was left to Google accepts anything."""
    if wanted is UNKNOWN:
        return field.default is SERVER
    if not field.fields or field.kind is Kind.OBJECT:
        return same(field, wanted, stored)
    if field.kind is Kind.BLOCK:
        return accepts_block(field, first(wanted), first(stored))
    blocks, others = as_blocks(wanted), as_blocks(stored)
    if UNKNOWN in as_list(wanted) or len(blocks) != len(others):
        return False
    if field.unordered:
        return None not in pair(field, blocks, others)
    return all(accepts_block(field, *both) for both in zip(blocks, others, strict=True))


def accepts_block(field: Field, wanted: State, stored: State) -> bool:
    return all(
        accepts(child, wanted.get(child.name), stored.get(child.name)) for child in field.fields if child.compared
    )


def pair_by_key(field: Field, wanted: list[State], stored: list[State]) -> list[int | None]:
    """Like `pair`, but only the blocks' keys need to agree."""
    return pair(field._replace(fields=tuple(each for each in field.fields if each.name == field.key)), wanted, stored)


def pair(field: Field, wanted: list[State], stored: list[State]) -> list[int | None]:
    """For each wanted block, the index of a stored one that it accepts; none is used twice."""
    free = list(range(len(stored)))
    partners: list[int | None] = [None] * len(wanted)
    # A key such as `/24` accepts many stored ones, so it chooses after the keys that name one.
    for at in sorted(range(len(wanted)), key=lambda at: not _names_one(field, wanted[at], stored)):
        partners[at] = partner = next((n for n in free if accepts_block(field, wanted[at], stored[n])), None)
        if partner is not None:
            free.remove(partner)
    return partners


def _names_one(field: Field, block: State, stored: list[State]) -> bool:
    keys = [child for child in field.fields if child.name == field.key]
    return any(same(key, each[key.name], block[key.name]) for key in keys for each in stored)
