"""Creating, reading and deleting clusters. A cluster is stored with its node pools inside it."""

from collections.abc import Iterator, Mapping, Sequence

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.container import addresses, defaults, nodes
from stratiform.sandbox.container.service import CLUSTER, SERVICE, operate
from stratiform.sandbox.core import (
    Json,
    Request,
    Row,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    not_found,
    step,
)
from stratiform.sandbox.protojson import at, check_labels
from stratiform.sandbox.standard import LOCATION, MOST_LABELS

KIND = "container.cluster"
COMPOSER_LABEL = "goog-composer-environment"
_PARENTS = (LOCATION, "projects/{project}/zones/{location}")


def project_of(name: str) -> str:
    return name.split("/")[1]


def require(world: World, name: str) -> Json:
    cluster = world.store.get(KIND, name)
    if cluster is None:
        raise not_found(f"Not found: {name}.")
    return cluster


def resting(world: World, name: str) -> Json:
    """The cluster, unless an operation on it is under way."""
    cluster = require(world, name)
    if cluster["status"] not in ("RUNNING", "ERROR"):
        raise failed_precondition(f"Cluster is running incompatible operation: it is {cluster['status']}.")
    return cluster


def addressed(request: Request) -> str:
    return CLUSTER.format_map(request.params)


def view(world: World, name: str, cluster: Json) -> Json:
    """A cluster also shows its pools' groups and nodes, and its first pool's settings as its own."""
    project, pools = project_of(name), cluster.get("nodePools")
    if not pools:
        return cluster
    shown = [
        pool | {"instanceGroupUrls": [*map(compute.url, nodes.groups_of(project, cluster, pool))]} for pool in pools
    ]
    return cluster | {
        "nodePools": shown,
        "nodeConfig": pools[0]["config"],
        "currentNodeVersion": pools[0]["version"],
        "currentNodeCount": sum(nodes.count(world, project, cluster, pool) for pool in pools),
        "instanceGroupUrls": [group for pool in shown for group in pool["instanceGroupUrls"]],
    }


@SERVICE.get(*(f"{parent}/clusters/{{cluster}}" for parent in _PARENTS))
def get(request: Request) -> Json:
    return view(request.world, addressed(request), require(request.world, addressed(request)))


@SERVICE.get(*(f"{parent}/clusters" for parent in _PARENTS))
def list_clusters(request: Request) -> Json:
    location = "" if request["location"] == "-" else f"{request['location']}/"
    rows = request.store.rows(KIND, prefix=f"projects/{request.project}/locations/{location}")
    return listing("clusters", ([view(request.world, row.name, row.body) for row in rows], None))


@SERVICE.post(f"{LOCATION}/clusters")
def create(request: Request) -> Json:
    cluster = defaults.new_cluster(request.world, request.project, request["location"], request.body.get("cluster", {}))
    name = f"{request.path}/{cluster['name']}"
    if request.store.get(KIND, name):
        raise already_exists(f"Already exists: {name}.")
    addresses.check_secondary_ranges(request.world, request.project, defaults.region_of(cluster), cluster)
    check_labels(cluster.get("resourceLabels", {}), MOST_LABELS)
    _add_default_pool(cluster)
    cluster = defaults.complete(request.project, cluster)
    pools = [pool["name"] for pool in cluster.get("nodePools", [])]
    if len(set(pools)) < len(pools):
        raise invalid("Each node pool of a cluster needs a name of its own.")
    _save(request.world, name, cluster | {"status": "PROVISIONING"})
    return operate(request, "CREATE_CLUSTER", name, commit(name, cluster, {}), _enter(name, "ERROR"))


def _add_default_pool(cluster: Json) -> None:
    config, size = cluster.pop("nodeConfig", {}), cluster.get("initialNodeCount", 0)
    if "nodePools" in cluster and size:
        raise invalid("A cluster can have initialNodeCount or nodePools, but not both.")
    if "nodePools" not in cluster and not at(cluster, "autopilot.enabled"):
        if size <= 0:
            raise invalid("Cluster.initial_node_count must be greater than zero.")
        cluster["nodePools"] = [{"name": "default-pool", "initialNodeCount": size, "config": config}]


def change(request: Request, verb: str, cluster: Json, sizes: Mapping[str, int] | None = None) -> Json:
    """Start the operation that makes the addressed cluster into `cluster`. `sizes` resizes pools, by their names."""
    name = addressed(request)
    old = resting(request.world, name)
    then = commit(name, defaults.complete(request.project, cluster), dict(sizes or {}))
    _save(request.world, name, old | {"status": "RECONCILING"})
    target = f"{name}/nodePools/{request['pool']}" if "pool" in request.params else name
    return operate(request, verb, target, then, _enter(name, old["status"]))


@SERVICE.delete(CLUSTER)
def delete(request: Request) -> Json:
    name = addressed(request)
    cluster = resting(request.world, name)
    if users := request.store.tagged(f"uses:{name}", limit=1):
        raise failed_precondition(f"The cluster {name} is in use by {users[0].name}.")
    if environment := at(cluster, f"resourceLabels.{COMPOSER_LABEL}"):
        raise failed_precondition(f"The cluster {name} is in use by the Composer environment {environment}.")
    _save(request.world, name, cluster | {"status": "STOPPING"})
    return operate(request, "DELETE_CLUSTER", name, remove(name), _enter(name, cluster["status"]))


def _save(world: World, name: str, cluster: Json) -> None:
    world.store.put(KIND, name, cluster, tags=[f"uses:{cluster['networkConfig']['subnetwork']}"])


@step("container.commit")
def commit(world: World, name: str, cluster: Json, sizes: dict[str, int]) -> None:
    nodes.reconcile(world, project_of(name), require(world, name), cluster, sizes)
    _save(world, name, cluster | {"status": "RUNNING"})


@step("container.enter")
def _enter(world: World, name: str, status: str) -> None:
    _save(world, name, require(world, name) | {"status": status})


@step("container.remove")
def remove(world: World, name: str) -> None:
    nodes.reconcile(world, project_of(name), world.store.get(KIND, name) or {}, {}, {})
    world.store.delete(KIND, name)


@SERVICE.panel("GKE clusters", KIND, "Cluster", "Location", "Status", "Version", "Node pools")
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    cluster = row.body
    pools = [
        f"{pool['name']}: {nodes.count(world, project_of(row.name), cluster, pool)} {pool['config']['machineType']}"
        for pool in cluster.get("nodePools", [])
    ]
    yield cluster["name"], cluster["location"], cluster["status"], cluster["currentMasterVersion"], pools
