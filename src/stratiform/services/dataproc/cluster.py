"""google_dataproc_cluster, as a resource and as a data source."""

from contextlib import suppress

from stratiform.cloud import ApiError, Interrupted, OperationFailed
from stratiform.engine import Call, Handler, Plan, Twin, Update
from stratiform.schema import Change, as_data_source
from stratiform.services.dataproc import latecomers, nodes, patches, planning, preflight, rules
from stratiform.services.dataproc.declaration import CLUSTER
from stratiform.services.dataproc.patches import POLICY_URI
from stratiform.services.dataproc.planning import RESIZABLE
from stratiform.values import UNKNOWN, Json, Problem, State, dig, first, lookup, put

_SECONDARY = "cluster_config.preemptible_worker_config"
_HEADING_FOR = {"RUNNING": "RUNNING", "STARTING": "RUNNING", "STOPPED": "STOPPED", "STOPPING": "STOPPED"}


class Cluster(Handler):
    resource = CLUSTER
    lookup_must_borrow = True

    def complete(self, plan: Plan) -> None:
        planning.honour_legacy_property(plan)

    def adjust(self, plan: Plan) -> None:
        if plan.prior is not None:
            planning.leave_gke(plan)
            planning.keep_ends_of_lifetimes(plan, plan.prior)
            planning.take_over_from_the_autoscaler(plan, plan.prior)

    def unreadable(self, plan: Plan, change: Change) -> bool:
        if change.field.path.startswith(_SECONDARY):
            # A group of size 0 comes back without its settings, and an autoscaler may have emptied it.
            was, will_be = (dig(each, f"{_SECONDARY}.num_instances") for each in (plan.prior, plan.planned))
            return not was and (not will_be or bool(dig(plan.prior, POLICY_URI)))
        return ".node_pool_config" in change.field.path or super().unreadable(plan, change)

    def review(self, plan: Plan) -> None:
        if plan.prior is None:
            planning.review_create(plan)
        else:
            planning.review_status(plan, plan.prior)

    def preflight(self, call: Call, plan: Plan) -> None:
        preflight.check(call, plan)

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        if state["desired_state"]:
            state["desired_state"] = _HEADING_FOR.get(state["status"], state["desired_state"])
        config = first(state["cluster_config"])
        if not config:
            return
        secondary, schedule = first(config["preemptible_worker_config"]), first(config["lifecycle_config"])
        if choices := dig(secondary, "instance_flexibility_policy.instance_selection_list"):
            secondary["machine_type"] = rules.only_machine_type(choices)
        for lifetime, end in patches.LIFETIMES.items():
            if schedule.get(lifetime) and not schedule[end]:
                schedule[lifetime] = None
        if call.verb == "read":
            call.private.pop(patches.JUST_IMPORTED, None)
        if call.private.get("importing"):
            call.private[patches.JUST_IMPORTED] = True
        if dig(state, POLICY_URI):
            _keep_configured_sizes(call, state, before)
        if call.private.get("importing") and not dig(config, "worker_config.num_instances"):
            # Generated configuration would spell out the 0, which is valid only beside what allows it.
            first(config["worker_config"])["num_instances"] = None

    def borrow(self, call: Call, state: State, live: Json) -> None:
        previous = (call.prior or {}).get("nodes") or {}
        found = {name: previous[name] for name in nodes.roles(state) if name in previous} or None
        with call.borrowing("the nodes' addresses", nodes.PERMISSION):
            if call.verb in ("create", "update") and call.state["nodes"] is UNKNOWN:
                found = latecomers.wait_for_addresses(call, state)
            else:
                found = nodes.find_nodes(call.client("compute").briefly(), state)
        nodes.publish(state, found)

    def create(self, call: Call) -> None:
        self.insert(call, _create_request(call))
        if dig(call.state, f"{_SECONDARY}.num_instances") not in (None, 0, UNKNOWN):
            latecomers.wait_for_names(call)
        if call.state["desired_state"] == "STOPPED":
            try:
                patches.power(call, {}, "STOPPED")
            except Interrupted:
                raise
            except Problem as failure:
                # An error would taint a healthy cluster.
                call.diagnostics.warn(
                    "The new cluster could not be stopped", f"{failure.detail}\n\nApply again to retry."
                )

    def update(self, call: Call, updates: list[Update]) -> None:
        updates = patches.in_safe_order(_with_sizes_to_restore(call, updates))
        patched = any(update.patch is not patches.POWER for update in updates)
        woken = patched and _wake(call, updates[0].live())
        if woken and updates[-1].patch is not patches.POWER:
            updates.append(Update(call, patches.POWER, []))
        try:
            for update in updates:
                update.send()
                if update.patch is patches.RESIZE:
                    latecomers.wait_for_names(call)
        except (ApiError, OperationFailed):
            if woken:
                with suppress(ApiError, OperationFailed):
                    updates[-1].send()
            raise

    def delete(self, call: Call) -> None:
        drain = call.state["graceful_termination_timeout"]
        patches.outlast(call, drain)
        # With the uuid, Google refuses to delete a newer cluster of the same name.
        query = {"clusterUuid": call.state["cluster_uuid"] or None, "gracefulTerminationTimeout": drain or None}
        call.write("DELETE", call.path, query=query, witness=call.gone)


class ClusterLookup(Twin):
    handler = Cluster()
    declaration = as_data_source(
        CLUSTER,
        "A Dataproc cluster that exists, with the address of each of its nodes. It fails if they cannot be read.",
        required=("name", "region"),
        optional=("project",),
        without=("desired_state", "graceful_decommission_timeout", "graceful_termination_timeout", "deletion_policy"),
    )


def _wake(call: Call, live: Json) -> bool:
    """Google updates only a running cluster. Returns whether it had to be started."""
    if dig(live, "status.state") != "STOPPED":
        return False
    if not call.state["desired_state"]:
        raise Problem("A stopped cluster cannot be updated", planning.START_IT)
    patches.power(call, live, "RUNNING")
    return True


def _create_request(call: Call) -> Json:
    body = call.encode()
    if "virtualClusterConfig" in body:
        return body
    shared = body.setdefault("config", {}).setdefault("gceClusterConfig", {})
    if "subnetworkUri" in shared:
        shared.pop("networkUri", None)
    # A plain machine type on secondary workers is reported to be ignored.
    machine_type = dig(call.state, f"{_SECONDARY}.machine_type")
    choices = ("config", "secondaryWorkerConfig", "instanceFlexibilityPolicy", "instanceSelectionList")
    if machine_type and machine_type is not UNKNOWN and not lookup(body, choices):
        put(body, choices, [{"machineTypes": [machine_type]}])
    return body


def _keep_configured_sizes(call: Call, state: State, before: State | None) -> None:
    """The autoscaler's work is no drift. A size that this update sets is still read, to see that it took."""
    for name in RESIZABLE:
        path = f"cluster_config.{name}.num_instances"
        stored = dig(before, path)
        sent = call.verb == "update" and dig(call.state, path) != dig(call.prior, path)
        if isinstance(stored, int) and (not sent or patches.JUST_IMPORTED in call.private):
            first(dig(state, f"cluster_config.{name}"))["num_instances"] = stored


def _with_sizes_to_restore(call: Call, updates: list[Update]) -> list[Update]:
    resize = next((update for update in updates if update.patch is patches.RESIZE), Update(call, patches.RESIZE, []))
    for name in call.private.pop("resize", ()):
        path = ("cluster_config", 0, name, 0, "num_instances")
        if all(change.path != path for change in resize.changes):
            field = CLUSTER.by_path[f"cluster_config.{name}.num_instances"]
            resize.changes.append(Change(field, path, None, lookup(call.state, path)))
    return [*updates, resize] if resize.changes and resize not in updates else updates
