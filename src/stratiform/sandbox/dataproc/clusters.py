"""The methods of clusters."""

import time
import uuid
from collections.abc import Iterator, Sequence

from stratiform.sandbox.core import (
    Deferred,
    Filter,
    Json,
    Request,
    Row,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    page,
)
from stratiform.sandbox.dataproc import defaults, nodes, patches, policies, shape, states, views, virtual
from stratiform.sandbox.dataproc.service import REGION, SERVICE, region_path
from stratiform.sandbox.protojson import at, seconds
from stratiform.sandbox.storage import api as storage

CLUSTERS = REGION + "/clusters"
CLUSTER = CLUSTERS + "/{cluster}"
ACTIVE = ("CREATING", "UPDATING", "RUNNING")
BUSY = {"CREATE": "CREATING", "UPDATE": "UPDATING", "STOP": "STOPPING", "START": "STARTING", "DELETE": "DELETING"}
NO_IMAGE = "The cluster names no image version, so it gets the default one, which changes over time."


def _operate(request: Request, name: str, cluster: Json, verb: str, then: Deferred, **details: object) -> Json:
    """Makes the cluster busy. If the operation fails, it goes back to a state that it rested in, or else to ERROR."""
    before = at(cluster, "status.state")
    failure = request.operation_failure
    failed = states.fell_back(
        name,
        cluster["clusterUuid"],
        BUSY[verb],
        before if before in ("RUNNING", "STOPPED") else "ERROR",
        failure.message if failure else f"The {verb} operation failed.",
    )
    states.enter(request.world, name, cluster, BUSY[verb])
    return request.operate(
        f"{region_path(request)}/operations/{uuid.uuid4()}",
        verb,
        name,
        then=then,
        failed=failed,
        clusterName=cluster["clusterName"],
        clusterUuid=cluster["clusterUuid"],
        **{field: value for field, value in details.items() if value},
    )


def _in_state(request: Request, state: str, doing: str) -> Json:
    # A patch's body is a cluster, whose own uuid is output only.
    expected = request.body.get("clusterUuid") if request.method == "POST" else None
    cluster = states.require(request.world, request.path, expected)
    if (current := cluster["status"]["state"]) != state:
        raise failed_precondition(f"Cannot {doing} cluster '{request['cluster']}' while it is {current}, not {state}.")
    return cluster


@SERVICE.post(CLUSTERS)
def create(request: Request) -> Json:
    given = shape.parsed(request.body)
    shape.check_name(given.get("clusterName", ""))
    name = f"{region_path(request)}/clusters/{given['clusterName']}"
    if request.store.get(states.KIND, name):
        raise already_exists(f"Already exists: Failed to create cluster: Cluster {name}")
    if given.get("config") and "virtualClusterConfig" in given:
        raise invalid("Exactly one of config and virtual_cluster_config can be specified.")
    cluster = _identified(request, given)
    warnings = []
    if "virtualClusterConfig" in given:
        cluster["virtualClusterConfig"] = given["virtualClusterConfig"]
        virtual.complete(request.world, cluster, request["region"])
        description = "Create virtual cluster"
    else:
        cluster["config"] = given.get("config", {})
        warnings = [] if at(cluster, "config.softwareConfig.imageVersion") else [NO_IMAGE]
        defaults.complete(request.world, cluster, request["region"])
        _prepare_storage(request, cluster)
        nodes.resize(request.world, cluster)
        description = f"Create cluster with {shape.size(cluster['config'], 'workerConfig')} workers"
    then = states.created(name, cluster["clusterUuid"])
    return _operate(request, name, cluster, "CREATE", then, description=description, warnings=warnings)


def _identified(request: Request, given: Json) -> Json:
    identity = str(uuid.uuid4())
    labels = patches.user_labels(given) | {
        "goog-dataproc-cluster-name": given["clusterName"],
        "goog-dataproc-cluster-uuid": identity,
        "goog-dataproc-location": request["region"],
        "goog-dataproc-drz-resource-uuid": f"cluster-{identity}",
        "goog-dataproc-cluster-create-timestamp": str(int(time.time())),
    }
    return {
        "projectId": request.project,
        "clusterName": given["clusterName"],
        "clusterUuid": identity,
        "labels": labels,
    }


def _prepare_storage(request: Request, cluster: Json) -> None:
    config = cluster["config"]
    region = nodes.place(cluster)[1].rpartition("-")[0]
    for field, purpose in (("configBucket", "staging"), ("tempBucket", "temp")):
        if field not in config:
            config[field] = defaults.default_bucket(purpose, request.project, region)
            storage.ensure_bucket(request.store, request.project, config[field], region)
    for action in config.get("initializationActions", []):
        if storage.is_missing(request.store, action["executableFile"]):
            raise invalid(f"Google Cloud Storage object does not exist '{action['executableFile']}'")


@SERVICE.get(CLUSTER)
def get(request: Request) -> Json:
    states.note_read(request.world, request.path)
    return views.shown(states.require(request.world, request.path))


@SERVICE.get(CLUSTERS)
def list_clusters(request: Request) -> Json:
    matches = Filter(request.query.get("filter", ""))

    def keep(cluster: Json) -> bool:
        state = cluster["status"]["state"]
        return matches(cluster | {"status": {"state": [state, "ACTIVE" if state in ACTIVE else "INACTIVE"]}})

    def view(row: Row) -> Json:
        states.note_read(request.world, row.name)
        return views.shown(states.require(request.world, row.name))

    return listing("clusters", page(request, states.KIND, region_path(request), view=view, keep=keep))


@SERVICE.patch(CLUSTER)
def patch(request: Request) -> Json:
    cluster = _in_state(request, "RUNNING", "update")
    seconds(request.query.get("gracefulDecommissionTimeout") or "0s", "gracefulDecommissionTimeout", 0, shape.DAY)
    wanted = patches.patched(cluster, shape.parsed(request.body), request.query.get("updateMask", ""))
    if uri := at(wanted, "config.autoscalingConfig.policyUri"):
        policies.attached(request.world, request.path, uri)
    then = states.updated(request.path, wanted)
    return _operate(request, request.path, cluster, "UPDATE", then, description=patches.description(cluster, wanted))


@SERVICE.post(CLUSTER + ":stop")
def stop(request: Request) -> Json:
    cluster = _in_state(request, "RUNNING", "stop")
    if "config" not in cluster or "auxiliaryNodeGroups" in cluster["config"]:
        raise failed_precondition("A cluster on GKE or with a driver node group cannot be stopped.")
    then = states.stopped(request.path, cluster["clusterUuid"])
    return _operate(request, request.path, cluster, "STOP", then, description="Stop cluster")


@SERVICE.post(CLUSTER + ":start")
def start(request: Request) -> Json:
    cluster = _in_state(request, "STOPPED", "start")
    then = states.started(request.path, cluster["clusterUuid"])
    return _operate(request, request.path, cluster, "START", then, description="Start cluster")


@SERVICE.delete(CLUSTER)
def delete(request: Request) -> Json:
    cluster = states.require(request.world, request.path, request.query.get("clusterUuid"))
    if timeout := request.query.get("gracefulTerminationTimeout"):
        seconds(timeout, "gracefulTerminationTimeout", shape.MINUTE, 6 * shape.HOUR)
    if cluster["status"]["state"] == "DELETING":
        raise failed_precondition(f"Cannot delete cluster '{request['cluster']}' while it is DELETING.")
    then = states.deleted(request.path, cluster["clusterUuid"])
    return _operate(request, request.path, cluster, "DELETE", then, description="Delete cluster")


@SERVICE.panel(
    "Dataproc clusters", states.KIND, "Cluster", "Region", "State", "Node", "Role", "Internal IP", "External IP"
)
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    cluster = row.body
    heading = [cluster["clusterName"], row.name.split("/")[3], cluster["status"]["state"]]
    machines = list(nodes.existing(world, cluster))
    if not machines:
        yield [*heading, "", "", "", ""]
    for role, instance in machines:
        interface = instance["networkInterfaces"][0]
        external = interface.get("accessConfigs", [{}])[0].get("natIP", "")
        yield [*heading, instance["name"], role, interface["networkIP"], external]
