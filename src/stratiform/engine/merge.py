"""The state that a configuration asks for, keeping every stored value that already satisfies it."""

from stratiform.engine.equivalence import pair, same
from stratiform.schema import REPLACE, SERVER, Field, Kind
from stratiform.values import UNKNOWN, State, Value, as_blocks, as_list, known


def merge(fields: tuple[Field, ...], config: State, prior: State | None) -> State:
    """`prior` is None for a resource or block that does not exist yet."""
    planned = State({})
    for field in fields:
        wanted = config[field.name]
        stored = UNKNOWN if prior is None else prior[field.name]
        left_to_google = field.default is SERVER and omitted(field, wanted)
        if field.output or field.alias_of or (left_to_google and (field.computed or prior is not None)):
            planned[field.name] = stored
        elif not field.fields:
            planned[field.name] = _value(field, wanted, stored)
        elif wanted is UNKNOWN or field.kind is Kind.OBJECT:
            planned[field.name] = wanted
        else:
            planned[field.name] = _blocks(field, as_list(wanted), as_blocks(stored))
    return planned


def omitted(field: Field, wanted: Value) -> bool:
    """An empty list or map asks for a patch that clears it, but is never reason enough to replace."""
    if wanted is None or wanted == "":
        return True
    if field.default is SERVER and not field.computed and not wanted:
        # Upstream cannot tell a false or a 0 from an omitted value here, so configurations use them for "unset".
        return True
    if field.kind in (Kind.INTEGER, Kind.NUMBER) and wanted == 0:
        # Where 0 is no valid value, it is how people and generated configuration write "unset".
        return field.check is not None and not field.check.passes(0)
    return wanted in ([], {}) and (bool(field.fields) or field.update is REPLACE)


def _value(field: Field, wanted: Value, stored: Value) -> Value:
    if field.fixed_default is not None and omitted(field, wanted):
        # Google did not say what it is, which is no evidence that it differs from the default.
        if field.kind is Kind.TEXT and field.update is REPLACE and not stored:
            return stored
        wanted = field.fixed_default
    return stored if stored is not UNKNOWN and same(field, wanted, stored) else wanted


def _blocks(field: Field, given: list[Value], stored: list[State]) -> Value:
    # A member that is partly unknown may turn out to be any stored one, with that one's spellings.
    if UNKNOWN in given or (field.unordered and stored and not known(given)):
        return UNKNOWN
    wanted = as_blocks(given)
    if not field.unordered:
        return [merge(field.fields, item, stored[i] if i < len(stored) else None) for i, item in enumerate(wanted)]
    fresh = [merge(field.fields, item, None) for item in wanted]
    partners = pair(field, fresh, stored)
    if None not in partners and len(partners) == len(stored):
        return stored
    return [item if index is None else stored[index] for item, index in zip(fresh, partners, strict=True)]
