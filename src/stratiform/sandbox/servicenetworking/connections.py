"""A connection peers a network with Google's, and lends it the network's reserved ranges."""

import re
from collections.abc import Iterator, Sequence

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import (
    ErrorShape,
    Json,
    Request,
    Row,
    Service,
    World,
    failed_precondition,
    invalid,
    listing,
    not_found,
    owned_by,
    project_number,
    step,
)
from stratiform.sandbox.standard import get_operation

SERVICE = Service(
    name="servicenetworking",
    title="Service Networking",
    base="/servicenetworking/v1/",
    discovery="servicenetworking.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_SERVICE_NETWORKING_CUSTOM_ENDPOINT": "/servicenetworking/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_SERVICENETWORKING": "/servicenetworking/",
    },
)
SERVICE.get("operations/{operation}")(get_operation)

KIND = "servicenetworking.connection"
_ALL = "services/{service}/connections"
_ONE = f"{_ALL}/{{connection}}"


def _network(request: Request, reference: str) -> str:
    """The stored name of the network, which must exist."""
    if not re.fullmatch(r"projects/[\w.:-]+/global/networks/[^/]+", reference):
        raise invalid(f"The network '{reference}' must look like projects/NUMBER/global/networks/NAME.")
    return str(compute.find_network(request.world, "", reference)["selfLink"].removeprefix(compute.url("")))


def _name(request: Request, network: str) -> str:
    return f"{network}/connections/{request['service']}"


def _existing(request: Request, network: str) -> Json:
    connection = request.store.get(KIND, _name(request, network))
    if connection is None:
        raise not_found(f"The network {network} has no connection to {request['service']}.")
    return connection


def _connect(request: Request, verb: str, network: str) -> Json:
    _, project, *_, short_name = network.split("/")
    ranges = request.body.get("reservedPeeringRanges") or []
    if not ranges:
        raise invalid("A connection needs at least one of reservedPeeringRanges.")
    for name in ranges:
        address = compute.find_global_address(request.world, project, name)
        if address.get("purpose") != "VPC_PEERING" or address["network"] != compute.url(network):
            raise failed_precondition(f"The range '{name}' is not reserved for VPC_PEERING in the network {network}.")
    connection = {
        "network": f"projects/{project_number(project)}/global/networks/{short_name}",
        "peering": request["service"].replace(".", "-"),
        "service": f"services/{request['service']}",
        "reservedPeeringRanges": ranges,
    }
    then = _save(_name(request, network), network, connection)
    return request.operate(f"operations/pssn.{request.world.new_id()}", verb, network, then=then)


@SERVICE.post(_ALL)
def create(request: Request) -> Json:
    network = _network(request, request.body.get("network", ""))
    old = request.store.get(KIND, _name(request, network))
    if old and set(old["reservedPeeringRanges"]) != set(request.body.get("reservedPeeringRanges", [])):
        # hashicorp/google looks for the first sentence, for its `update_on_creation_fail`.
        raise failed_precondition("Cannot modify allocated ranges in CreateConnection. Please use UpdateConnection.")
    return _connect(request, "create", network)


@SERVICE.patch(_ONE)
def patch(request: Request) -> Json:
    network = _network(request, request.body.get("network") or "")
    removed = set(_existing(request, network)["reservedPeeringRanges"]) - set(
        request.body.get("reservedPeeringRanges") or []
    )
    if removed and not request.flag("force"):
        raise failed_precondition(f"Removing the range '{min(removed)}' from the connection needs force=true.")
    return _connect(request, "update", network)


@SERVICE.get(_ALL)
def list_connections(request: Request) -> Json:
    network = _network(request, request.query.get("network", ""))
    rows = request.store.rows(KIND, network)
    found = [row.body for row in rows if request["service"] == "-" or row.name == _name(request, network)]
    return listing("connections", (found, None))


@SERVICE.post(_ONE)
def delete(request: Request) -> Json:
    network = _network(request, request.body.get("consumerNetwork", ""))
    then = _remove(_name(request, network), network, _existing(request, network)["peering"])
    return request.operate(f"operations/dcf.{request.world.new_id()}", "delete", network, then=then)


@step("servicenetworking.save")
def _save(world: World, name: str, network: str, connection: Json) -> Json:
    if world.store.get(KIND, name) is None:
        producer = compute.url(f"projects/service-producer/global/networks/{connection['peering']}")
        compute.peer_with_google(world, network, connection["peering"], producer)
    world.store.put(KIND, name, connection, tags=[owned_by("compute.network", network)])
    return {"@type": "type.googleapis.com/google.cloud.servicenetworking.v1.Connection", **connection}


@step("servicenetworking.remove")
def _remove(world: World, name: str, network: str, peering: str) -> None:
    compute.remove_peering(world, network, peering)
    world.store.delete(KIND, name)


@SERVICE.panel("Private service connections", KIND, "Network", "Service", "Ranges")
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    *_, network, _, service = row.name.split("/")
    yield network, service, row.body["reservedPeeringRanges"]
