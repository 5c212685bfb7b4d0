"""From the map `records` to the record sets that it stands for."""

from stratiform.services.dns.changes import key_of
from stratiform.services.dns.codecs import as_sent, canonical
from stratiform.values import Json, State, Value


def entries(state: State | None) -> dict[str, Value]:
    """The map, which is empty while it is null or unknown."""
    records = state and state["records"]
    return records if isinstance(records, dict) else {}


def names_by_key(state: State) -> dict[str, str]:
    """From the key of each record set to its name as the map spells it."""
    return {key_of({"name": name, "type": state["type"]}): name for name in entries(state)}


def record_sets(state: State) -> dict[str, Json]:
    """The record sets by key, as the API spells them."""
    record_type, values = state["type"], entries(state)
    return {
        key: Json(
            {
                "name": canonical(name),
                "type": record_type,
                "ttl": state["ttl"],
                "rrdatas": as_sent(record_type, values[name]),
            }
        )
        for key, name in names_by_key(state).items()
    }
