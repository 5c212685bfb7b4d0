"""The steps of a cluster that are more than one plain request."""

from collections.abc import Collection, Iterator

from stratiform.engine import Lookup, PatchRequest, Transition
from stratiform.engine.steps import AnyStep, BestEffort, Create, Delete, Expansion, Reach, Step, Steps, Wait
from stratiform.schema import Change, Patch
from stratiform.schema.spelling import instant, seconds
from stratiform.services.dataproc.cluster import paths
from stratiform.services.dataproc.cluster.methods import AUTOSCALING, RESIZE, START, STOP
from stratiform.services.dataproc.cluster.private import JUST_IMPORTED
from stratiform.services.dataproc.cluster.reading import late_secondaries
from stratiform.values import Json, Problem, as_text, dig, lookup, put

START_IT = 'Set `desired_state = "RUNNING"` to start it, or "STOPPED" to have it started only for updates.'
_SECONDS_AFTER_A_DRAIN = 600
_SECONDS_FOR_NAMES = 300
_CLOCK_TOLERANCE_SECONDS = 900


def create(cluster: Transition) -> Steps:
    steps: list[AnyStep] = [Create(_create_request(cluster))]
    if any(count.is_set(cluster.planned) for count in paths.SECONDARY_COUNTS):
        steps.append(_wait_for_secondaries())
    if cluster.planned["desired_state"] == "STOPPED":
        steps.append(BestEffort([Reach("STOPPED")], "The new cluster could not be stopped", "Apply again to retry."))
    return steps


def _create_request(cluster: Transition) -> Json:
    body = cluster.encode()
    if "virtualClusterConfig" in body:
        return body
    shared = body.setdefault("config", {}).setdefault("gceClusterConfig", {})
    if "subnetworkUri" in shared:
        shared.pop("networkUri", None)
    # A plain machine type on secondary workers is reported to be ignored.
    machine_type = paths.SECONDARY_MACHINE_TYPE.text(cluster.planned)
    choices = ("config", "secondaryWorkerConfig", "instanceFlexibilityPolicy", "instanceSelectionList")
    if machine_type and not lookup(body, choices):
        put(body, choices, [{"machineTypes": [machine_type]}])
    return body


def sends_first(update: Transition) -> Iterator[tuple[Patch, Patch]]:
    """A new policy is attached after a resize, so that the two do not fight."""
    if not paths.POLICY_URI.of(update.prior):
        yield RESIZE, AUTOSCALING


def resize(request: PatchRequest) -> Steps:
    update = request.transition
    if update.private[JUST_IMPORTED] and paths.POLICY_URI.of(update.planned):
        return []
    time = _with_drain(as_text(update.planned["graceful_decommission_timeout"]))
    return [request.step()._replace(seconds=time), _wait_for_secondaries()]


def _wait_for_secondaries() -> Wait:
    """Dataproc may list secondary workers only after the operation that asked for them has ended."""

    def counts(live: Json) -> tuple[int, int]:
        group = dig(live, "config.secondaryWorkerConfig") or {}
        return len(group.get("instanceNames", ())), group.get("numInstances", 0)

    return Wait(
        "wait for the secondary workers",
        until=lambda live: len(set(counts(live))) == 1,
        seconds=_SECONDS_FOR_NAMES,
        otherwise=lambda live: late_secondaries("Dataproc lists {} of {}.".format(*counts(live))),
    )


def schedule(request: PatchRequest) -> Steps:
    """A lifetime and its end are one setting, so clearing one must not undo setting the other."""
    update, changes = request.transition, {change.field.name: change for change in request.changes}
    planned, ends = paths.LIFECYCLE.block(update.planned), {}
    for lifetime, end in paths.LIFETIMES.items():
        if planned.get(lifetime):
            cleared = changes.pop(end, None)
            if cleared and lifetime in changes and not changes[lifetime].old:
                ends[lifetime] = as_text(cleared.old)
        elif planned.get(end):
            changes.pop(lifetime, None)

    def steps(running: Collection[str]) -> Steps:
        left = [change for name, change in changes.items() if name not in running]
        return [request.only(left).step()] if left else []

    # An imported cluster shows only when its lifetime ends, and sending the lifetime would restart the clock.
    if not ends or update.private[JUST_IMPORTED]:
        return steps(ends)

    def unless_running(lookup: Lookup) -> Steps:
        live = lookup.api.get(lookup.path)
        return steps([name for name, end in ends.items() if _ends_at(live, changes[name], end)])

    return [Expansion("change its schedule", unless_running, needs="RUNNING")]


def _ends_at(live: Json, lifetime: Change, end: str) -> bool:
    """Whether this lifetime, counted from the cluster's creation, ends at about that time."""
    created, ends = instant(dig(live, "statusHistory.stateStartTime") or ""), instant(end)
    if not created or not ends:
        return False
    return abs((ends - created).total_seconds() - (seconds(as_text(lifetime.new)) or 0)) < _CLOCK_TOLERANCE_SECONDS


def status(_: Transition, live: Json, wanted: str) -> Steps:
    method, action = (START, "start it") if wanted == "RUNNING" else (STOP, "stop it")
    return [Step(method, action, Json({}), done=lambda now: dig(now, "status.state") == wanted)]


def refuse_status_change(update: Transition, status: str, needed: str) -> Problem | None:
    return None if update.planned["desired_state"] else Problem("A stopped cluster cannot be updated", START_IT)


def delete(cluster: Transition) -> Steps:
    drain = as_text(cluster.planned["graceful_termination_timeout"])
    # With the uuid, Google refuses to delete a newer cluster of the same name.
    query = {"clusterUuid": cluster.planned["cluster_uuid"] or None, "gracefulTerminationTimeout": drain or None}
    return [Delete(query, seconds=_with_drain(drain))]


def _with_drain(drain: str) -> float:
    """The least time to wait, when running work is given this long to finish."""
    length = seconds(drain)
    return length + _SECONDS_AFTER_A_DRAIN if length else 0
