"""What reading an environment needs beyond its declaration."""

from stratiform.engine import Lookup, PrivateState, Purpose, Reading
from stratiform.services.composer.environment import gke, paths
from stratiform.services.composer.environment.codecs import is_private
from stratiform.services.composer.environment.image import live_generation
from stratiform.services.composer.environment.private import PUBLIC
from stratiform.values import Json, State, as_map, first

_UNUSABLE = {
    "ERROR": "Airflow cannot be used, and Google may refuse updates. If it does not recover, {replace}.",
    "HIBERNATED": "It runs no DAGs until it is resumed.",
}


def adjust_state(state: State, reading: Reading) -> None:
    installed, pending = as_map(paths.PACKAGES.of(state)), as_map(state[paths.PENDING])
    state[paths.PENDING] = {name: specifier for name, specifier in pending.items() if installed.get(name) != specifier}
    # One API object holds both generations' privacy settings, and each generation has its own arguments for it.
    config, major = first(state["config"]), live_generation(reading.live)
    if major in (1, 2):
        config["enable_private_environment"] = config["enable_private_builds_only"] = False
    elif major:
        config["enable_private_environment"], config["private_environment_config"] = is_private(reading.live), []


def remember(lookup: Lookup, state: State, live: Json) -> PrivateState:
    return lookup.private.set(PUBLIC, live_generation(live) in (1, 2) and not is_private(live))


def read_related(state: State, lookup: Lookup, live: Json) -> None:
    """Add the GKE cluster's attributes. If they cannot be read, the previous ones stay, unless of another cluster."""
    if lookup.purpose in (Purpose.REFRESH, Purpose.DATA_SOURCE) and (meaning := _UNUSABLE.get(live.get("state", ""))):
        detail = meaning.format(replace=lookup.provider.remedies.replace)
        lookup.diagnostics.warn(f"The environment {state['name']} is in state {live['state']}", detail)
    path = gke.cluster_of(live)
    if state["gke_id"] != path and (path or live_generation(live) not in (None, 1, 2)):
        state.update(dict.fromkeys(field.name for field in gke.ATTRIBUTES))
    if path:
        with lookup.related("the GKE cluster's attributes", gke.PERMISSION):
            state.update(gke.read(lookup.client("container").briefly(), path))
