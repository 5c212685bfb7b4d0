"""A project as Compute shows it, and Shared VPC, which the API calls XPN."""

from stratiform.sandbox.compute.catalogue.places import EPOCH
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.links import path_of, project_of, stable_id, url
from stratiform.sandbox.compute.refusals import bad_field, in_use
from stratiform.sandbox.compute.service import SERVICE, operate
from stratiform.sandbox.core import Deferred, Json, Request, World, fingerprint, invalid, listing, page_of
from stratiform.sandbox.core.collection import remove
from stratiform.sandbox.iam.identities import default_service_account

# A host and each of its service projects have a record under `projects/ID` that names the host.
SHARING = "compute.shared_vpc"
_PROJECT = "projects/{project}"


def _host_of(world: World, project: str) -> str | None:
    """A host is its own host."""
    return (world.store.get(SHARING, f"projects/{project}") or {}).get("host")


def _service_projects(world: World, host: str) -> list[str]:
    return [project_of(row.name) for row in world.store.rows(SHARING, tag=f"uses-host:{host}")]


def _shown(world: World, project: str) -> Json:
    return {
        "kind": "compute#project",
        "id": stable_id(project),
        "creationTimestamp": EPOCH,
        "name": project,
        "selfLink": url(f"projects/{project}"),
        "commonInstanceMetadata": {"kind": "compute#metadata", "fingerprint": fingerprint([])},
        "defaultServiceAccount": default_service_account(project),
        "defaultNetworkTier": "PREMIUM",
        "vmDnsSetting": "ZONAL_ONLY",
        "xpnProjectStatus": "HOST" if _host_of(world, project) == project else "UNSPECIFIED_XPN_PROJECT_STATUS",
    }


def _operate(request: Request, then: Deferred | None = None, failed: Deferred | None = None) -> Json:
    target, _, verb = request.path.rpartition("/")
    return operate(request, verb, target, stable_id(request.project), then, failed)


def _join(request: Request, project: str) -> Json:
    """Make a project a host, or a service project of the request's project."""
    host, present = request.project, _host_of(request.world, project)
    if present == host:
        return _operate(request)
    if present:
        role = "a Shared VPC host project" if present == project else f"attached to the host project '{present}'"
        raise invalid(f"The project '{project}' is already {role}.")
    tags = [] if project == host else [f"uses-host:{host}"]
    request.store.put(SHARING, f"projects/{project}", {"host": host}, tags=tags)
    return _operate(request, failed=remove(SHARING, f"projects/{project}"))


def _require_host(request: Request) -> None:
    if _host_of(request.world, request.project) != request.project:
        raise invalid(f"Invalid resource usage: 'projects/{request.project}' is not a shared VPC host project.")


def _named_project(request: Request) -> str:
    written = request.body.get("xpnResource", {}).get("id", "")
    if not written or "/" in written or request.world.project(written) == request.project:
        raise bad_field("xpnResource.id", written, "Must be the id or the number of another project.")
    return request.world.project(written)


@SERVICE.get(_PROJECT)
def get_project(request: Request) -> Json:
    return _shown(request.world, request.project)


@SERVICE.post(f"{_PROJECT}/enableXpnHost")
def enable_host(request: Request) -> Json:
    return _join(request, request.project)


@SERVICE.post(f"{_PROJECT}/disableXpnHost")
def disable_host(request: Request) -> Json:
    if attached := _service_projects(request.world, request.project):
        raise in_use(f"projects/{request.project}", f"projects/{attached[0]}")
    is_host = _host_of(request.world, request.project) == request.project
    return _operate(request, remove(SHARING, f"projects/{request.project}") if is_host else None)


@SERVICE.post(f"{_PROJECT}/enableXpnResource")
def attach(request: Request) -> Json:
    _require_host(request)
    return _join(request, _named_project(request))


@SERVICE.post(f"{_PROJECT}/disableXpnResource")
def detach(request: Request) -> Json:
    project = _named_project(request)
    if _host_of(request.world, project) != request.project:
        raise invalid(f"The project '{project}' is not attached to the host project '{request.project}'.")
    for vm in request.store.rows(INSTANCES.kind, prefix=f"projects/{project}/"):
        for interface in vm.body["networkInterfaces"]:
            if "subnetwork" in interface and project_of(interface["subnetwork"]) == request.project:
                raise in_use(path_of(interface["subnetwork"]), vm.name)
    return _operate(request, remove(SHARING, f"projects/{project}"))


@SERVICE.get(f"{_PROJECT}/getXpnHost")
def get_host(request: Request) -> Json:
    host = _host_of(request.world, request.project)
    return _shown(request.world, host) if host and host != request.project else {}


@SERVICE.get(f"{_PROJECT}/getXpnResources")
def list_service_projects(request: Request) -> Json:
    _require_host(request)
    projects = ({"type": "PROJECT", "id": one} for one in _service_projects(request.world, request.project))
    return listing("resources", page_of(request, projects, key="id"), kind="compute#projectsGetXpnResources")
