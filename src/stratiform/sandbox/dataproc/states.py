"""A stored cluster's changes of state, and the steps that end its operations."""

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import ApiError, Json, World, not_found, step, timestamp
from stratiform.sandbox.dataproc import drivers, job_states, nodes, policies, views, virtual
from stratiform.sandbox.protojson import at

KIND = "dataproc.cluster"
# Secondary workers come after their operation has ended. The first read of the cluster never shows them and the
# second always does, so that a client's test of this needs no clock. Unread, they come after a delay.
AWAITED = "dataproc.awaited-secondaries"
UNREAD_SECONDS = 10


def require(world: World, name: str, uuid: str | None = None) -> Json:
    cluster = world.store.get(KIND, name)
    if cluster is None or (uuid and uuid != cluster["clusterUuid"]):
        raise not_found(f"Not found: Cluster {name}")
    return cluster


def save(world: World, name: str, cluster: Json) -> None:
    uri = at(cluster, "config.autoscalingConfig.policyUri")
    policy = uri and policies.attached(world, name, uri)
    services = cluster.get("config") or at(cluster, "virtualClusterConfig.auxiliaryServicesConfig", {})
    metastore = at(services, "metastoreConfig.dataprocMetastoreService")
    used = (policy, metastore, virtual.gke_cluster_of(world, cluster))
    world.store.put(KIND, name, cluster, tags=[f"uses:{one}" for one in used if one])


def enter(world: World, name: str, cluster: Json, state: str, detail: str = "") -> None:
    if "status" in cluster:
        cluster["statusHistory"] = [*cluster.get("statusHistory", []), cluster["status"]][-50:]
    cluster["status"] = {"state": state, "stateStartTime": timestamp()} | ({"detail": detail} if detail else {})
    save(world, name, cluster)


def _still(world: World, name: str, uuid: str, state: str) -> Json:
    """The cluster, unless a delete has overtaken the operation."""
    cluster = world.store.get(KIND, name)
    if cluster is None or (cluster["clusterUuid"], cluster["status"]["state"]) != (uuid, state):
        raise ApiError(409, f"The operation was cancelled because cluster {name} was deleted.", status="CANCELLED")
    return cluster


def _run(world: World, name: str, cluster: Json) -> None:
    enter(world, name, cluster, "RUNNING")
    if nodes.lacks_secondaries(cluster):
        turn = world.store.next(AWAITED)
        world.store.put(AWAITED, name, {"turn": turn, "read": False})
        world.later(UNREAD_SECONDS, secondaries_arrive(name, turn))


def note_read(world: World, name: str) -> None:
    if awaited := world.store.get(AWAITED, name):
        if awaited["read"]:
            world.run(secondaries_arrive(name, awaited["turn"]))
        else:
            world.store.put(AWAITED, name, awaited | {"read": True})


@step("dataproc.secondaries_arrive")
def secondaries_arrive(world: World, name: str, turn: int) -> None:
    awaited = world.store.get(AWAITED, name)
    if awaited and awaited["turn"] == turn:
        world.store.delete(AWAITED, name)
        cluster = require(world, name)
        if cluster["status"]["state"] == "RUNNING":
            nodes.add_secondaries(world, cluster)
            save(world, name, cluster)


@step("dataproc.created")
def created(world: World, name: str, uuid: str) -> Json:
    cluster = _still(world, name, uuid, "CREATING")
    _run(world, name, cluster)
    return views.as_response(cluster, created=True)


@step("dataproc.updated")
def updated(world: World, name: str, wanted: Json) -> Json:
    cluster = _still(world, name, wanted["clusterUuid"], "UPDATING")
    relabelled = wanted["labels"] != cluster["labels"]
    cluster |= {field: value for field, value in wanted.items() if not field.startswith("status")}
    if "config" in cluster:
        nodes.resize(world, cluster)
        if relabelled:
            _relabel(world, cluster)
    _run(world, name, cluster)
    return views.as_response(cluster)


def _relabel(world: World, cluster: Json) -> None:
    for _, instance in nodes.existing(world, cluster):
        compute.set_instance_labels(world, *nodes.place(cluster), instance["name"], nodes.labels(cluster))
    managed = cluster["config"]["secondaryWorkerConfig"]["managedGroupConfig"]
    managed["instanceTemplateName"] = managed["instanceGroupManagerName"] + "-drv"


@step("dataproc.stopped")
def stopped(world: World, name: str, uuid: str) -> Json:
    cluster = _still(world, name, uuid, "STOPPING")
    job_states.end_all(world, uuid, drivers.FAILED, "The job's cluster was stopped.")
    for _, instance in nodes.existing(world, cluster):
        compute.stop_instance(world, *nodes.place(cluster), instance["name"])
    enter(world, name, cluster, "STOPPED")
    return views.as_response(cluster)


@step("dataproc.started")
def started(world: World, name: str, uuid: str) -> Json:
    cluster = _still(world, name, uuid, "STARTING")
    for _, instance in nodes.existing(world, cluster):
        compute.start_instance(world, *nodes.place(cluster), instance["name"])
    _run(world, name, cluster)
    return views.as_response(cluster)


@step("dataproc.deleted")
def deleted(world: World, name: str, uuid: str) -> None:
    cluster = _still(world, name, uuid, "DELETING")
    job_states.end_all(world, uuid, drivers.CANCELLED, "The job's cluster was deleted.")
    for _, instance in nodes.existing(world, cluster):
        compute.delete_instance(world, *nodes.place(cluster), instance["name"])
    world.store.delete(KIND, name)
    world.store.delete(AWAITED, name)


@step("dataproc.fell_back")
def fell_back(world: World, name: str, uuid: str, busy: str, state: str, detail: str) -> None:
    cluster = _still(world, name, uuid, busy)
    if state == "RUNNING":
        _run(world, name, cluster)
    else:
        enter(world, name, cluster, state, detail if state == "ERROR" else "")
