"""Metadata, whose key `startup-script` also has an argument of its own."""

from collections.abc import Iterator

from stratiform.schema import Change, Codec
from stratiform.values import Diagnostic, Json, Key, Problem, State, as_map, as_text, is_set, known, warning

STARTUP_SCRIPT = "startup-script"
_CONTAINER_DECLARATION = "gce-container-declaration"


def to_items(metadata: dict[str, str]) -> list[Json]:
    return [Json({"key": key, "value": value}) for key, value in sorted(metadata.items())]


def from_items(items: list[Json]) -> dict[str, str]:
    return {item["key"]: item.get("value") or "" for item in items if "key" in item}


METADATA = Codec(encode=lambda metadata, _: to_items(metadata), decode=from_items)
"""For a map at `metadata.items`."""


def whole_metadata(state: State) -> dict[str, str]:
    """What Google holds for these arguments. An unknown one is unset, but a key whose value is unknown stays."""
    whole = {key: as_text(value) for key, value in as_map(state["metadata"]).items()}
    script = as_text(state["metadata_startup_script"])
    return whole | ({STARTUP_SCRIPT: script} if script else {})


def split_startup_script(state: State, before: State | None) -> None:
    """Move the script in a freshly read state back to the argument that it was given in."""
    if before and is_set(before["metadata_startup_script"]):
        state["metadata"] = others = dict(as_map(state["metadata"]))
        state["metadata_startup_script"] = others.pop(STARTUP_SCRIPT, "")


def keep_stored_script(planned: State, prior: State | None) -> None:
    """Plan the stored values if the script only moves from one argument to the other."""
    names = ("metadata", "metadata_startup_script")
    if prior and known([planned[name] for name in names]) and whole_metadata(planned) == whole_metadata(prior):
        planned.update({name: prior[name] for name in names})


def keep_omitted_script(given: State, live: State) -> None:
    """With no stored state the live script is in `metadata`. Only an empty `metadata_startup_script` removes it."""
    others = dict(as_map(live["metadata"]))
    if not (script := others.pop(STARTUP_SCRIPT, None)):
        return
    if given["metadata_startup_script"] is None and isinstance(given["metadata"], dict):
        given["metadata"] = {STARTUP_SCRIPT: script} | given["metadata"]
    elif given["metadata_startup_script"] == "" and given["metadata"] is None:
        given["metadata"] = others


def is_live_script(change: Change, prior: State) -> bool:
    """An import puts the script in `metadata`, where it stays if the configuration omits that map."""
    return not change.old and change.new == as_map(prior["metadata"]).get(STARTUP_SCRIPT)


def one_startup_script(config: State) -> Iterator[Problem]:
    script, other = config["metadata_startup_script"], as_map(config["metadata"]).get(STARTUP_SCRIPT)
    if is_set(script) and is_set(other) and script != other:
        detail = f"`metadata_startup_script` and the key `{STARTUP_SCRIPT}` of `metadata` differ. Keep only one."
        yield Problem("Two startup scripts", detail, ("metadata_startup_script",))


def deprecated_keys(config: State) -> Iterator[Diagnostic]:
    if _CONTAINER_DECLARATION in as_map(config["metadata"]):
        detail = f"Google has deprecated the agent that reads `{_CONTAINER_DECLARATION}`. Use a startup script."
        yield warning("Deprecated metadata key", detail, ("metadata", Key(_CONTAINER_DECLARATION)))
