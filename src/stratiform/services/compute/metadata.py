"""Metadata, whose key `startup-script` also has an argument of its own."""

from collections.abc import Iterator

from stratiform.schema import Change, Codec
from stratiform.values import UNKNOWN, Diagnostic, Json, Key, Problem, State, known, warning

STARTUP_SCRIPT = "startup-script"
_CONTAINER_DECLARATION = "gce-container-declaration"


def to_items(metadata: dict[str, str]) -> list[Json]:
    return [Json({"key": key, "value": value}) for key, value in sorted(metadata.items())]


def from_items(items: list[Json]) -> dict[str, str]:
    return {item["key"]: item.get("value") or "" for item in items if "key" in item}


METADATA = Codec(encode=lambda metadata, _: to_items(metadata), decode=from_items)
"""For a map at `metadata.items`."""


def whole_metadata(state: State) -> dict[str, str]:
    """What Google holds for these arguments. One that is unknown counts as unset."""
    metadata, script = state["metadata"], state["metadata_startup_script"]
    whole = dict(metadata) if metadata and metadata is not UNKNOWN else {}
    return whole | ({STARTUP_SCRIPT: script} if script and script is not UNKNOWN else {})


def split_startup_script(state: State, before: State | None) -> None:
    """Move the script in a freshly read state back to the argument that it was given in."""
    if before and before["metadata_startup_script"] and before["metadata_startup_script"] is not UNKNOWN:
        state["metadata"] = dict(state["metadata"] or {})
        state["metadata_startup_script"] = state["metadata"].pop(STARTUP_SCRIPT, "")


def keep_stored_script(planned: State, prior: State | None) -> None:
    """Plan the stored values if the script only moves from one argument to the other."""
    names = ("metadata", "metadata_startup_script")
    if prior and known([planned[name] for name in names]) and whole_metadata(planned) == whole_metadata(prior):
        planned.update({name: prior[name] for name in names})


def keep_omitted_script(given: State, live: State) -> None:
    """With no stored state the live script is in `metadata`. Only an empty `metadata_startup_script` removes it."""
    others = dict(live["metadata"] or {})
    if not (script := others.pop(STARTUP_SCRIPT, None)):
        return
    if given["metadata_startup_script"] is None and given["metadata"] is not None:
        given["metadata"] = {STARTUP_SCRIPT: script} | given["metadata"]
    elif given["metadata_startup_script"] == "" and given["metadata"] is None:
        given["metadata"] = others


def is_live_script(change: Change, prior: State) -> bool:
    """An import puts the script in `metadata`, where it stays if the configuration omits that map."""
    return not change.old and bool(change.new == (prior["metadata"] or {}).get(STARTUP_SCRIPT))


def one_startup_script(config: State) -> Iterator[Problem]:
    metadata, script = config["metadata"], config["metadata_startup_script"]
    other = metadata.get(STARTUP_SCRIPT) if isinstance(metadata, dict) else None
    if script and other and known([script, other]) and script != other:
        detail = f"`metadata_startup_script` and the key `{STARTUP_SCRIPT}` of `metadata` differ. Keep only one."
        yield Problem("Two startup scripts", detail, ("metadata_startup_script",))


def deprecated_keys(config: State) -> Iterator[Diagnostic]:
    metadata = config["metadata"]
    if isinstance(metadata, dict) and _CONTAINER_DECLARATION in metadata:
        detail = f"Google has deprecated the agent that reads `{_CONTAINER_DECLARATION}`. Use a startup script."
        yield warning("Deprecated metadata key", detail, ("metadata", Key(_CONTAINER_DECLARATION)))
