"""With no stored state, nothing shows that an argument was removed. So one that is omitted keeps its live value."""

from collections.abc import Callable

from stratiform.engine.configuration import configuration, require_arguments
from stratiform.engine.equivalence import same
from stratiform.schema import LOCAL, SERVER, STATUS, Change, Field, Kind, Patch, Read
from stratiform.schema.rules import AsWritten, Rule
from stratiform.values import Path, State, Value, amended, as_blocks, clone


def with_live_values(fields: tuple[Field, ...], rules: tuple[Rule, ...], given: State, live: State) -> State:
    """A whole configuration, from a clean one in which each omitted argument or block is None."""
    config, kept = State({}), []
    for field in fields:
        value, stored = given.get(field.name), live.get(field.name)
        if field.alias_of and value == given.get(field.alias_of):
            value = None
        elif value is None and _is_written_out(field, stored):
            kept.append(field)
            value = [_block(field, State({}), each) for each in as_blocks(stored)] if field.fields else clone(stored)
        elif field.fields and isinstance(value, list):
            partners = _partners(field, value, as_blocks(stored))
            value = [_block(field, *both) for both in zip(value, partners, strict=True)]
        config[field.name] = field.absent if value is None else value
    # An argument that is given takes the place of a live one that it excludes.
    for field in kept:
        without = amended(config, **{field.name: field.absent})
        if any(any(rule(config)) and not any(rule(without)) for rule in rules if isinstance(rule, AsWritten)):
            config = without
    return config


def assume_unreported(
    fields: tuple[Field, ...], given: State, live: State, above: Path = (), in_list: bool = False
) -> list[Change]:
    """Give each live block what Google does not report of it, such as a disk's key. Returns what was assumed.

    Otherwise the block would count as edited, and be sent again in every run. In a list, all else must match.
    """
    assumed = []
    for field in (field for field in fields if given[field.name] is not None):
        value, path = given[field.name], (*above, field.name)
        if field.read is Read.NEVER and not field.fields and (in_list or _only_goes_with_its_block(field)):
            assumed.append(Change(field, path, live[field.name], value))
            live[field.name] = value
        elif field.fields and isinstance(value, list):
            partners = _partners(field, value, as_blocks(live[field.name]))
            for at, (block, partner) in enumerate(zip(value, partners, strict=True)):
                if partner is not None and (field.kind is Kind.BLOCK or _agrees(field.fields, block, partner)):
                    listed = in_list or field.kind is Kind.BLOCKS
                    assumed += assume_unreported(field.fields, block, partner, (*path, at), listed)
    return assumed


def _only_goes_with_its_block(field: Field) -> bool:
    """Whether a patch sends it as a part of a block, and so never by itself."""
    return isinstance(field.update, Patch) and field.mask[-len(field.keys) :] != field.keys


def _is_written_out(field: Field, stored: Value) -> bool:
    """Whether a plan would not leave the live value alone, unless the configuration had it."""
    if field.output or field.alias_of or field.update in (LOCAL, STATUS) or stored is None:
        return False
    return field.required or (field.default is not SERVER and (bool(stored) or field.fixed_default is not None))


def _block(field: Field, given: State, live: State | None) -> State:
    if live is not None:
        return with_live_values(field.fields, field.rules, given, live)
    require_arguments(field.fields, given)
    return configuration(field.fields, given)


def _partners(field: Field, given: list[State], live: list[State]) -> list[State | None]:
    """The live block that each given one stands for.

    That is the one with all of its values, or else the one with its key, or else the one in its position.
    """
    keys = tuple(each for each in field.fields if each.name == field.key)
    tests: list[Callable[[int, int], bool]] = [
        lambda at, other: at == other and _agrees(field.fields, given[at], live[other]),
        lambda at, other: _agrees(field.fields, given[at], live[other]),
        lambda at, other: _agrees(keys, given[at], live[other]) if keys else at == other and not field.unordered,
    ]
    found: dict[int, int] = {}
    for test in tests:
        for at in sorted(set(range(len(given))) - found.keys()):
            free = sorted(set(range(len(live))) - set(found.values()))
            if (partner := next((other for other in free if test(at, other)), None)) is not None:
                found[at] = partner
    return [live[found[at]] if at in found else None for at in range(len(given))]


def _agrees(fields: tuple[Field, ...], given: State, live: State) -> bool:
    """Whether a live block has each value that is given."""
    for field in fields:
        value, stored = given[field.name], live[field.name]
        if value is None or field.update is LOCAL or field.read is Read.NEVER:
            continue
        if field.kind not in (Kind.BLOCK, Kind.BLOCKS):
            if not same(field, value, stored):
                return False
            continue
        blocks, others = as_blocks(value), as_blocks(stored)
        if len(blocks) != len(others) or not all(map(_agrees, [field.fields] * len(blocks), blocks, others)):
            return False
    return True
