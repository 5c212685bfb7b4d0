"""How Dataproc respells a batch's settings, and which spellings mean the same."""

from stratiform.schema import Change, Codec
from stratiform.schema.spelling import last_segment
from stratiform.services.dataproc.batch import paths
from stratiform.values import State, Value, as_map, known


def _same_version(wanted: str, stored: str) -> bool:
    """Dataproc may add or drop the patch number. 2.2 is 2.2.60, but not 2.20."""
    return f"{stored}.".startswith(f"{wanted}.") or f"{wanted}.".startswith(f"{stored}.")


def _with_prefixes(properties: Value) -> dict[str, Value]:
    return {key if ":" in key else f"spark:{key}": value for key, value in as_map(properties).items()}


BATCH_ID = Codec(encode=lambda *_: None, decode=last_segment)
"""It is sent in the query, and comes back as the end of the batch's name."""
VERSION = Codec(clean=str.strip, same=_same_version)


def are_live_properties(change: Change, prior: State) -> bool:
    """The batch has each property as it is now configured, and none was taken out of the configuration."""
    if not known(change.new):
        return False
    old, new, live = map(_with_prefixes, (change.old, change.new, paths.EFFECTIVE_PROPERTIES.of(prior)))
    return old.keys() <= new.keys() and all(value in (old.get(key), live.get(key)) for key, value in new.items())
