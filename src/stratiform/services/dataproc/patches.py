"""A cluster's in-place changes. Each kind is a request of its own, since Google may refuse a mix."""

from stratiform.cloud.writes import Progress
from stratiform.engine import Call, Update
from stratiform.schema import Change, Patch
from stratiform.schema.spelling import instant, seconds
from stratiform.values import Json, dig, lookup

_DRAIN = {"gracefulDecommissionTimeout": "graceful_decommission_timeout"}
_AFTER_A_DRAIN = 600
POLICY_URI = "cluster_config.autoscaling_config.policy_uri"
JUST_IMPORTED = "just_imported"
"""In private state from an import until the next read. A configuration that differs in that time is no edit."""
_CLOCK_TOLERANCE = 900
LIFETIMES = {"auto_delete_ttl": "auto_delete_time", "auto_stop_ttl": "auto_stop_time"}
"""Google answers a lifetime with the time at which it ends."""


def outlast(call: Call, drain: str | None) -> None:
    """Wait at least as long as running work is given to finish."""
    if length := seconds(drain or ""):
        call.start_clock(call.verb, at_least=length + _AFTER_A_DRAIN)


def _send(update: Update) -> None:
    # The API marks these two as required in any cluster that it is sent.
    update.request(
        update.body() | {"clusterName": update.call.state["name"], "projectId": update.call.state["project"]}
    )


def _send_only(update: Update, changes: list[Change]) -> None:
    if changes:
        _send(Update(update.call, update.patch, changes))


def _resize(update: Update) -> None:
    if JUST_IMPORTED in update.call.private and dig(update.call.state, POLICY_URI):
        return
    live = update.live()
    outlast(update.call, update.call.state["graceful_decommission_timeout"])
    # The autoscaler may have got there first.
    _send_only(update, [change for change in update.changes if change.new != (lookup(live, change.field.mask) or 0)])


def _schedule(update: Update) -> None:
    """A lifetime and its end are one setting, so clearing one must not undo setting the other."""
    call, changes = update.call, {change.field.name: change for change in update.changes}
    for lifetime, end in LIFETIMES.items():
        if dig(call.state, f"cluster_config.lifecycle_config.{lifetime}"):
            cleared = changes.pop(end, None)
            if cleared and lifetime in changes and _is_running_already(update, changes[lifetime], cleared.old):
                del changes[lifetime]
        elif dig(call.state, f"cluster_config.lifecycle_config.{end}"):
            changes.pop(lifetime, None)
    _send_only(update, list(changes.values()))


def _is_running_already(update: Update, lifetime: Change, end: str) -> bool:
    """An imported cluster shows only when its lifetime ends, and sending the lifetime would restart the clock."""
    if lifetime.old or JUST_IMPORTED in update.call.private:
        return not lifetime.old
    created, ends = instant(dig(update.live(), "statusHistory.stateStartTime") or ""), instant(end)
    if not created or not ends:
        return False
    return abs((ends - created).total_seconds() - (seconds(lifetime.new) or 0)) < _CLOCK_TOLERANCE


def power(call: Call, live: Json, wanted: str) -> None:
    if dig(live, "status.state") == wanted:
        return

    def witness() -> Progress:
        now = call.api.get(call.path)
        if dig(now, "status.state") == wanted:
            return Progress.DONE
        return Progress.UNDER_WAY if call.busy(now) else Progress.NOT_SEEN

    call.write("POST", call.path + (":start" if wanted == "RUNNING" else ":stop"), {}, witness=witness)


def _power(update: Update) -> None:
    if wanted := update.call.state["desired_state"]:
        power(update.call, update.live(), wanted)


# A later deletion must be in force before a long drain, and a policy is detached before a resize by hand.
SCHEDULE = Patch(order=1, query=_DRAIN, send=_schedule)
AUTOSCALING = Patch(order=2, query=_DRAIN, send=_send)
RESIZE = Patch(order=3, query=_DRAIN, send=_resize)
TENANTS = Patch(order=4, query=_DRAIN, send=_send)
LABELS = Patch(order=5, query=_DRAIN, send=_send)
POWER = Patch(order=6, send=_power)


def in_safe_order(updates: list[Update]) -> list[Update]:
    """A new policy is attached after a resize, so that the two do not fight."""

    def place(update: Update) -> float:
        attaching = update.patch is AUTOSCALING and not update.changes[0].old
        return RESIZE.order + 0.5 if attaching else update.patch.order

    return sorted(updates, key=place)
