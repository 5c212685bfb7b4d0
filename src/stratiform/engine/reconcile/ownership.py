"""Values that the configuration does not own alone: Google's choices, shared maps, and values that resolve."""

from collections.abc import Iterator

from stratiform.engine.equivalence import pair_by_key, same
from stratiform.engine.labels import merge_keys
from stratiform.engine.merge import omitted
from stratiform.engine.private_state import APPLIED, FILLED, GIVEN, OWNED_KEYS, RESOLVED, PrivateState
from stratiform.engine.proposal import Proposal
from stratiform.engine.reconcile.links import lookalikes
from stratiform.schema import LOCAL, SERVER, STATUS, Change, Field, Kind, Resource
from stratiform.values import (
    UNKNOWN,
    Diagnostic,
    Diagnostics,
    Key,
    Path,
    State,
    Value,
    as_map,
    as_text,
    copy_at,
    describe,
    find_all,
    first,
    known,
    lookup,
    warning,
)

_Argument = tuple[Field, Path, Value]


def write_out_short_names(resource: Resource, proposal: Proposal, prior: State, notes: Diagnostics) -> PrivateState:
    """Edit the configuration and a copy of the prior state, so that a move to another project or region is a change."""
    resolved = proposal.private[RESOLVED]
    for each in list(lookalikes(resource, proposal.config, prior, prior)):
        name = describe(each.path)
        if proposal.private[APPLIED] and resolved.get(name) != each.short:
            each.write_out()
            continue
        # Whoever made the object may have taken the two for the same, so the difference is no edit.
        resolved[name] = each.short
        detail = (
            f'`{name}` is "{each.short}", which means {each.full}, but the live value is {each.link}. '
            "It is left as it is. Write out the full path of the one that you want."
        )
        notes.warn("A short name differs from the live value", detail)
    for each in list(lookalikes(resource, prior, proposal.config, prior)):
        each.write_out()
    return proposal.private.set(RESOLVED, resolved)


def unresolved(resource: Resource, config: State, prior: State, private: PrivateState) -> Iterator[Change]:
    """The configured values that differ from the stored ones, and that are not known to stand for them."""
    for change in _respelled(resource, config, prior):
        if private[RESOLVED].get(describe(change.path)) != change.new:
            yield change


def keep_resolved(resource: Resource, proposal: Proposal, planned: State, notes: Diagnostics) -> PrivateState:
    """Keep each stored value that the configured one stands for, or may stand for."""
    resolved = proposal.private[RESOLVED]
    if proposal.prior is None:
        paths = [path for field in resource.resolving for _, path in find_all(proposal.config, field.path)]
        asked = {describe(path): as_text(lookup(proposal.config, path)) for path in paths}
        return proposal.private.set(RESOLVED, {name: text for name, text in asked.items() if text})
    for change in _respelled(resource, proposal.config, proposal.prior):
        name = describe(change.path)
        verdict = resolved.get(name) == change.new or proposal.stands_for.get(change.path)
        if verdict is not False:
            copy_at(proposal.prior, planned, change.path)
        if verdict:
            resolved[name] = as_text(change.new)
        elif verdict is None:
            detail = (
                f"Google reports `{name}` as {change.old}, and it could not be checked whether {change.new} stands for "
                f"that. It is left as it is. To rebuild the resource with the new value, {proposal.remedies.replace}."
            )
            notes.warn(f"`{change.field.name}` cannot be checked", detail, change.path)
    return proposal.private.set(RESOLVED, resolved)


def _respelled(resource: Resource, config: State, prior: State) -> Iterator[Change]:
    for field in resource.resolving:
        for block, path in find_all(config, field.path):
            wanted, stored = block[field.name], lookup(prior, path)
            if wanted and stored and known(wanted) and not same(field, wanted, stored):
                yield Change(field, path, stored, wanted)


def plan_shared_maps(resource: Resource, proposal: Proposal, planned: State) -> PrivateState:
    """Plan each shared map as the stored one, with our keys added, edited and removed."""
    owned = proposal.private[OWNED_KEYS]
    for field in resource.shared_maps:
        for block, path in find_all(proposal.config, field.path):
            name, wanted, stored = describe(path), block[field.name], lookup(proposal.prior, path)
            holder = lookup(planned, path[:-1])
            if wanted is UNKNOWN or not isinstance(holder, dict):
                continue
            if stored:
                holder[field.name] = merge_keys(as_map(stored), owned.get(name, ()), as_map(wanted))
            # A key stays ours until a read shows that it is gone, in case its removal fails.
            owned[name] = sorted({*owned.get(name, ()), *as_map(wanted)})
    return proposal.private.set(OWNED_KEYS, {name: keys for name, keys in owned.items() if keys})


def remember_given(resource: Resource, proposal: Proposal, kept: list[Change]) -> PrivateState:
    """Note which arguments the configuration leaves to Google, and which it takes from Google."""
    config, private = proposal.config, proposal.private
    arguments = list(_arguments(resource.fields, config, ()))
    given = {describe(path): field for field, path, wanted in arguments if not _is_unset(field, wanted)}
    filled = {*private[FILLED], *(describe(change.path) for change in kept)}
    filled -= {name for name, field in given.items() if not field.fields}
    if proposal.prior is None:
        filled |= set(_blocks_left_to_google(resource.fields, config, ()))
    owned_by_google = [name for name, field in given.items() if _stands_when_removed(field)]
    for field, name, (wanted,) in _keyed_arguments(resource, arguments, config):
        owned_by_google += [] if _is_unset(field, wanted) else [name]
    return private.set(FILLED, sorted(filled)).set(GIVEN, sorted(owned_by_google))


def removals_with_no_effect(
    resource: Resource, proposal: Proposal, planned: State, remembered: PrivateState
) -> Iterator[Diagnostic]:
    """Warn of each argument that was taken out of the configuration, and whose value stays all the same.

    `remembered` is what `remember_given` made of this proposal.
    """
    removed = set(proposal.private[GIVEN]) - set(remembered[GIVEN])
    if not removed:
        return
    states = (proposal.config, proposal.prior, planned)
    arguments = list(_arguments(resource.fields, proposal.config, ()))
    plain = [(field, describe(path), [lookup(state, path) for state in states]) for field, path, _ in arguments]
    for field, name, (wanted, stored, kept) in (*plain, *_keyed_arguments(resource, arguments, *states)):
        has_value = stored or (field.send_zero and stored is False)
        if name in removed and _is_unset(field, wanted) and has_value and kept == stored:
            detail = (
                f"`{name}` was removed from the configuration, and an omitted value stays as it is. "
                "To change it, set it to the value that you want. This warning ends with the resource's next update."
            )
            yield warning(f"Removing `{field.name}` changes nothing", detail)


def _is_unset(field: Field, wanted: Value) -> bool:
    """Where Google owns an omitted value, a choice such as TIER_UNSPECIFIED is another way to omit it."""
    unspecified = field.default is SERVER and bool(field.choices) and str(wanted).endswith("_UNSPECIFIED")
    return unspecified or omitted(field, wanted)


def _stands_when_removed(field: Field) -> bool:
    sent = field.update not in (LOCAL, STATUS) or bool(field.sent_as)
    return field.default is SERVER and sent and not field.shared


def _arguments(fields: tuple[Field, ...], config: State, above: Path) -> Iterator[_Argument]:
    """Every argument of the blocks that a configuration has, with its value, except in blocks that have no order."""
    for field in fields:
        if field.compared and not field.output:
            yield field, (*above, field.name), config[field.name]
            blocks = config[field.name] if field.fields and not field.unordered else None
            if blocks == [] and field.kind is Kind.BLOCK and field.default is not SERVER:
                # Removing such a block removes each argument in it.
                blocks = [{child.name: child.absent for child in field.fields}]
            for index, block in enumerate(blocks if isinstance(blocks, list) else ()):
                if block is not UNKNOWN:
                    yield from _arguments(field.fields, block, (*above, field.name, index))


def _keyed_arguments(
    resource: Resource, arguments: list[_Argument], config: State, *others: State | None
) -> Iterator[tuple[Field, str, list[Value]]]:
    """The arguments that Google would own in blocks that have a key: each one's name, and its value in each state."""
    for field, path, _ in arguments:
        if not field.key:
            continue
        wanted, *rest = (_members(field, lookup(state, path)) for state in (config, *others))
        partners = [[{} if at is None else each[at] for at in pair_by_key(field, wanted, each)] for each in rest]
        for blocks in zip(wanted, *partners, strict=True):
            for child in filter(_stands_when_removed, field.fields):
                name = describe((*path, Key(blocks[0][field.key]), child.name))
                yield child, name, [block.get(child.name) for block in blocks]


def _members(field: Field, blocks: Value) -> list[State]:
    """The blocks whose key is known."""
    return [block for block in blocks if known(lookup(block, (field.key,)))] if isinstance(blocks, list) else []


def _blocks_left_to_google(fields: tuple[Field, ...], config: State, path: Path) -> Iterator[str]:
    """The single blocks that a create omits, and whose contents are therefore all Google's choice."""
    for field in fields:
        if field.kind is Kind.BLOCK and field.compared and config[field.name] is not UNKNOWN:
            if given := first(config[field.name]):
                yield from _blocks_left_to_google(field.fields, given, (*path, field.name, 0))
            elif field.default is SERVER:
                yield describe((*path, field.name))
