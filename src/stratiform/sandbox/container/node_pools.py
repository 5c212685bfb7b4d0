"""The methods of node pools. Each write is a change of the pool's cluster."""

from stratiform.sandbox.container import clusters, defaults
from stratiform.sandbox.container.service import CLUSTER, SERVICE
from stratiform.sandbox.core import Json, Request, World, already_exists, listing, not_found, unimplemented
from stratiform.sandbox.core.definitions import definition

_POOLS = f"{CLUSTER}/nodePools"
_POOL = f"{_POOLS}/{{pool}}"
# Fields of a request that only say what it is about.
ADDRESS_FIELDS = ("name", "parent", "projectId", "zone", "clusterId", "nodePoolId", "etag")
# An update wraps each of these lists and maps in a message, so that it can empty them.
_WRAPPED = {"labels": "labels", "resourceLabels": "labels", "tags": "tags", "taints": "taints"}


def find(cluster: Json, name: str) -> Json:
    for pool in cluster.get("nodePools", []):
        if pool["name"] == name:
            found: Json = pool
            return found
    raise not_found(f"Not found: node pool '{name}' in the cluster '{cluster['name']}'.")


def _cluster(request: Request) -> Json:
    return clusters.require(request.world, clusters.addressed(request))


@SERVICE.get(_POOL)
def get(request: Request) -> Json:
    return find(clusters.get(request), request["pool"])


@SERVICE.get(_POOLS)
def list_pools(request: Request) -> Json:
    return listing("nodePools", (clusters.get(request).get("nodePools", []), None))


@SERVICE.post(_POOLS)
def create(request: Request) -> Json:
    cluster, pool = _cluster(request), request.body.get("nodePool", {})
    pools = cluster.setdefault("nodePools", [])
    request.params["pool"] = pool.get("name", "")
    if any(other["name"] == request["pool"] for other in pools):
        raise already_exists(f"Already exists: {request.path}/{request['pool']}.")
    pools.append(pool)
    return clusters.change(request, "CREATE_NODE_POOL", cluster)


@SERVICE.delete(_POOL)
def delete(request: Request) -> Json:
    cluster = _cluster(request)
    pool = find(cluster, request["pool"])
    cluster["nodePools"].remove(pool)
    return clusters.change(request, "DELETE_NODE_POOL", cluster)


@SERVICE.post(f"{_POOL}:setSize")
def set_size(request: Request) -> Json:
    cluster = _cluster(request)
    sizes = {find(cluster, request["pool"])["name"]: request.body.get("nodeCount", 0)}
    return clusters.change(request, "SET_NODE_POOL_SIZE", cluster, sizes)


@SERVICE.put(_POOL)
@SERVICE.post(f"{_POOL}:setAutoscaling", f"{_POOL}:setManagement")
def update(request: Request) -> Json:
    cluster = _cluster(request)
    edit(find(cluster, request["pool"]), request.body)
    return clusters.change(
        request, "SET_NODE_POOL_MANAGEMENT" if "management" in request.body else "UPGRADE_NODES", cluster
    )


def edit(pool: Json, fields: Json) -> None:
    """Set an update's fields, each on the pool or on its `config`."""
    google = definition(SERVICE.discovery)
    for field, value in fields.items():
        if field in ADDRESS_FIELDS or value in ("", "0", []):
            continue
        if field in _WRAPPED:
            pool["config"][field] = value.get(_WRAPPED[field])
        elif field == "diskSizeGb":
            pool["config"][field] = int(value)
        elif field == "nodeVersion":
            pool["version"] = value
        elif field == "nodeNetworkConfig":
            pool["networkConfig"] |= value
        elif field in google.fields("NodePool"):
            pool[field] = value
        elif field in google.fields("NodeConfig"):
            pool["config"][field] = value
        else:
            raise unimplemented(f"changing a node pool's {field}")


def add_missing(world: World, name: str, wanted: list[Json]) -> None:
    """Give a cluster, at once, those of the pools that it lacks. Dataproc does so for a cluster on GKE."""
    cluster = clusters.resting(world, name)
    pools = {pool["name"]: pool for pool in cluster.get("nodePools", [])}
    for pool in wanted:
        pools.setdefault(pool["name"], pool)
    cluster = defaults.complete(clusters.project_of(name), cluster | {"nodePools": list(pools.values())})
    world.run(clusters.commit(name, cluster, {}))
