"""The kinds of change that Composer takes, one to a request, in the order in which they are sent."""

import itertools
from collections.abc import Callable

from stratiform.cloud import ApiError
from stratiform.cloud.writes import Progress
from stratiform.engine import Update
from stratiform.schema import Patch
from stratiform.values import Json, dig

_BY_NETWORK = ("network", "subnetwork")
_BY_ATTACHMENT = ("composerNetworkAttachment",)
_positions = itertools.count()


def send(update: Update, body: Json | None = None) -> None:
    """Google refuses a patch that changes nothing, as when an earlier patch or someone else got there first."""
    try:
        update.request(body)
    except ApiError as error:
        if error.status != 400 or update.witness() is not Progress.DONE:
            raise


def _relabel(update: Update) -> None:
    """The mask replaces every label, so those that others have set since the plan are sent too."""
    [change] = update.changes
    old, new = change.old or {}, change.new or {}
    kept = {key: value for key, value in (update.live().get("labels") or {}).items() if key in new or key not in old}
    labels = kept | {key: value for key, value in new.items() if old.get(key) != value}
    send(update, {"labels": labels} if labels else {})


def _connection(environment: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key in keys if (value := dig(environment, f"config.nodeConfig.{key}"))}


def _mask(keys: tuple[str, ...]) -> Json:
    return {"updateMask": ",".join(f"config.nodeConfig.{key}" for key in keys)}


def _detach(update: Update, keys: tuple[str, ...]) -> None:
    def witness() -> Progress:
        live = update.live()
        if update.call.busy(live):
            return Progress.UNDER_WAY
        return Progress.NOT_SEEN if _connection(live, keys) else Progress.DONE

    if _connection(update.live(), keys):
        update.call.write("PATCH", update.call.path, {"config": {"nodeConfig": {}}}, _mask(keys), witness)


def _reconnect(new: tuple[str, ...], other: tuple[str, ...]) -> Callable[[Update], None]:
    """Composer 3 must leave one network before it joins another, in whichever way it was connected."""

    def reconnect(update: Update) -> None:
        body = {"config": {"nodeConfig": _connection(update.call.encode(), new)}}
        _detach(update, new)
        _detach(update, other)
        update.request(body, _mask(new))

    return reconnect


def _step(sender: Callable[[Update], None] = send) -> Patch:
    return Patch(order=next(_positions), send=sender)


ATTACHMENT = _step(_reconnect(_BY_ATTACHMENT, _BY_NETWORK))
NETWORK = _step(_reconnect(_BY_NETWORK, _BY_ATTACHMENT))
UPGRADE = _step()
SCHEDULERS = _step()
LINEAGE = _step()
OVERRIDES = _step()
VARIABLES = _step()
PACKAGES = _step()
PRIVACY = _step()
PRIVATE_BUILDS = _step()
PLUGINS = _step()
NODES = _step()
WEB_ACCESS = _step()
DATABASE = _step()
WEB_SERVER = _step()
MAINTENANCE = _step()
WORKLOADS = _step()
TASK_LOGS = _step()
METADATA = _step()
SNAPSHOTS = _step()
SIZE = _step()
RESILIENCE = _step()
MASTER_ACCESS = _step()
LABELS = _step(_relabel)


def in_order(updates: list[Update]) -> list[Update]:
    """High resilience needs two of each component, so it ends before the workloads shrink."""

    def position(update: Update) -> float:
        relaxing = update.patch is RESILIENCE and update.changes[0].new == "STANDARD_RESILIENCE"
        return WORKLOADS.order - 0.5 if relaxing else update.patch.order

    return sorted(updates, key=position)
