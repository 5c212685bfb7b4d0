"""GKE's paths, operations and versions."""

import re

from stratiform.sandbox.core import (
    Deferred,
    ErrorShape,
    Json,
    Operation,
    Request,
    Service,
    World,
    invalid,
    project_number,
    timestamp,
)
from stratiform.sandbox.standard import LOCATION

CLUSTER = f"{LOCATION}/clusters/{{cluster}}"
VERSIONS = ("1.34.1-gke.1829001", "1.33.5-gke.1080000", "1.32.9-gke.1072000")
DEFAULT_VERSION = VERSIONS[1]


def link(name: str) -> str:
    """GKE's links hold the project's number, and call a location that is a zone a zone."""
    _, project, _, location, rest = name.split("/", 4)
    scope = "zones" if is_zone(location) else "locations"
    return f"https://container.googleapis.com/v1/projects/{project_number(project)}/{scope}/{location}/{rest}"


def is_zone(location: str) -> bool:
    return location.count("-") == 2


def stored_name(world: World, path: str) -> str:
    """The name of the cluster at a path, which may hold `zones` for `locations`, and the project's number."""
    _, project, _, location, _, name = path.split("/")
    return f"projects/{world.project(project)}/locations/{location}/clusters/{name}"


def _operation_view(operation: Operation) -> Json:
    shown: Json = {
        "name": operation.name.rpartition("/")[2],
        "operationType": operation.verb,
        "status": "DONE" if operation.done else "RUNNING",
        "zone": operation.name.split("/")[3],
        "selfLink": link(operation.name),
        "targetLink": link(operation.target),
        "startTime": timestamp(operation.started),
    }
    if operation.done:
        shown["endTime"] = timestamp(operation.ended)
    if error := operation.error:
        shown |= {"error": error.rpc_status(), "statusMessage": error.message}
    return shown


SERVICE = Service(
    name="container",
    title="Kubernetes Engine",
    base="/container/v1/",
    discovery="container.v1",
    errors=ErrorShape.BOTH,
    endpoints={
        "GOOGLE_CONTAINER_CUSTOM_ENDPOINT": "/container/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER": "/container/",
    },
    operation_view=_operation_view,
)


def operate(request: Request, verb: str, target: str, then: Deferred, failed: Deferred) -> Json:
    name = f"{LOCATION.format_map(request.params)}/operations/operation-{request.world.new_id()}"
    return request.operate(name, verb, target, then=then, failed=failed)


@SERVICE.get(f"{LOCATION}/operations/{{operation}}")
def get_operation(request: Request) -> Json:
    return request.poll(request.path)


@SERVICE.get(f"{LOCATION}/serverConfig")
def get_server_config(request: Request) -> Json:
    channels = zip(("RAPID", "REGULAR", "STABLE"), VERSIONS, strict=True)
    return {
        "defaultClusterVersion": DEFAULT_VERSION,
        "validMasterVersions": VERSIONS,
        "validNodeVersions": VERSIONS,
        "defaultImageType": "COS_CONTAINERD",
        "validImageTypes": ["COS_CONTAINERD", "UBUNTU_CONTAINERD"],
        "channels": [{"channel": name, "defaultVersion": one, "validVersions": [one]} for name, one in channels],
    }


def resolve_version(wanted: str, default: str = DEFAULT_VERSION) -> str:
    """The newest version that an alias such as "1.33" matches. One that the sandbox does not list is completed."""
    if wanted in ("", "-", "latest"):
        return VERSIONS[0] if wanted == "latest" else default
    parts = re.fullmatch(r"(1\.\d+)(\.\d+)?(-gke\.\d+)?", wanted.rstrip("."))
    if not parts:
        raise invalid(f"The version '{wanted}' must look like latest, 1.33, 1.33.5 or {DEFAULT_VERSION}.")
    listed = (version for version in VERSIONS if re.match(rf"{re.escape(parts[0])}\b", version))
    return next(listed, f"{parts[1]}{parts[2] or '.0'}{parts[3] or '-gke.1000'}")
