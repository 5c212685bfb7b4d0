"""The steps of an environment that are more than one plain request."""

from collections.abc import Callable, Iterator
from functools import partial

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.encode import encode
from stratiform.engine.steps import AnyStep, BestEffort, Create, Delete, Expansion, Record, Revertible, Step, Steps
from stratiform.schema import Change, Patch
from stratiform.services.composer.environment import methods, paths
from stratiform.services.composer.environment.image import generation
from stratiform.services.composer.environment.retained_storage import retained_storage
from stratiform.services.composer.environment.upgrade_steps import prepare_upgrade
from stratiform.values import Json, dig

_CONNECTIONS = {methods.NETWORK: ("network", "subnetwork"), methods.ATTACHMENT: ("composerNetworkAttachment",)}
"""Composer 3's two ways to connect to a network, each with its keys in `nodeConfig`."""
_NOT_INSTALLED = (
    f"The environment is running and is not tainted. `{paths.PENDING}` lists the packages, "
    "and the next plan shows them as an update in place."
)


def create(environment: Transition) -> Steps:
    """Google takes PyPI packages only after the create. A failure to install them must not cost the environment."""
    body = environment.encode()
    packages = (dig(body, "config.softwareConfig") or {}).pop("pypiPackages", {})
    if generation(environment.planned) == 3:
        body["config"].setdefault("privateEnvironmentConfig", {}).setdefault("networkingType", "PUBLIC")
    steps: list[AnyStep] = [Record(planned={paths.PENDING: packages}), Create(body)]
    if packages:
        change = Change(environment.resource.by_path[paths.PACKAGES], paths.PACKAGES.path, None, packages)
        install = PatchRequest(environment, methods.PACKAGES, (change,)).step()
        summary = "The environment was created without its PyPI packages"
        steps.append(BestEffort([install, Record(planned={paths.PENDING: {}})], summary, _NOT_INSTALLED, change.path))
    return steps


def sends_first(environment: Transition) -> Iterator[tuple[Patch, Patch]]:
    """High resilience needs two of each component, so it ends before the workloads shrink."""
    if paths.RESILIENCE_MODE.of(environment.planned) == "STANDARD_RESILIENCE":
        yield methods.RESILIENCE, methods.WORKLOADS


def update(environment: Transition, patches: Steps) -> Steps:
    """An upgrade is checked before anything is sent. The runner later skips the patches that the check sends early."""
    if not any(change.field.update is methods.UPGRADE for change in environment.changes):
        return patches
    return [Expansion("check the upgrade", partial(prepare_upgrade, environment), needs="RUNNING"), *patches]


def reconnect(request: PatchRequest) -> Steps:
    """Composer 3 must leave one network before it joins another. If Google refuses the new one, it rejoins the old."""
    environment, wanted = request.transition, _CONNECTIONS[request.patch]
    ways = sorted(_CONNECTIONS.values(), key=lambda keys: keys != wanted)
    leave = [_connect("leave its network", keys, Json({}), partial(_is_detached, keys)) for keys in ways]
    join = _connect("join the new network", wanted, environment.encode(), environment.shows(request.changes))
    before = encode(environment.resource.fields, environment.prior, environment.place)
    undo = [
        _connect("rejoin its network", keys, before, lambda live: any(_connection(way, live) for way in ways))
        for keys in _CONNECTIONS.values()
        if _connection(keys, before)
    ]
    return [Revertible([*leave, join], undo)]


def _connect(action: str, keys: tuple[str, ...], source: Json, done: Callable[[Json], object] | None) -> Step:
    """The patch that sets one way of connecting to what `source` has, which may be nothing."""
    body = Json({"config": {"nodeConfig": _connection(keys, source)}})
    mask = ",".join(f"config.nodeConfig.{key}" for key in keys)
    return Step(methods.PATCH, action, body, {"updateMask": mask}, done)


def _connection(keys: tuple[str, ...], environment: Json) -> dict[str, str]:
    return {key: value for key in keys if (value := dig(environment, f"config.nodeConfig.{key}"))}


def _is_detached(keys: tuple[str, ...], live: Json) -> bool:
    return not _connection(keys, live)


def delete(environment: Transition) -> Steps:
    return [Delete(), Record(warning=retained_storage(environment.planned, environment.private))]
