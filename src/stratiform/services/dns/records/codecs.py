"""From the map `records` to the record sets that it stands for."""

from stratiform.services.dns.changes import key_of
from stratiform.services.dns.codecs import as_sent, canonical
from stratiform.values import Json, State, as_map, as_strings, as_text


def names_by_key(state: State) -> dict[str, str]:
    """From the key of each record set to its name as the map spells it."""
    return {key_of({"name": name, "type": state["type"]}): name for name in as_map(state.get("records"))}


def record_sets(state: State) -> dict[str, Json]:
    """The record sets by key, as the API spells them."""
    record_type, values = state["type"], as_map(state["records"])
    return {
        key: Json(
            {
                "name": canonical(name),
                "type": record_type,
                "ttl": state["ttl"],
                "rrdatas": as_sent(as_text(record_type), as_strings(values[name])),
            }
        )
        for key, name in names_by_key(state).items()
    }
