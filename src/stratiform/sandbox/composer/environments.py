"""The methods of environments, and the steps that end their operations."""

import uuid
from collections.abc import Iterator, Sequence

from stratiform.sandbox.composer import defaults, images, patches, rules
from stratiform.sandbox.composer.service import LOCATION, SERVICE, TYPE, location_path
from stratiform.sandbox.container import composer as gke
from stratiform.sandbox.core import (
    Deferred,
    Json,
    Request,
    Row,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    not_found,
    page,
    step,
    timestamp,
)
from stratiform.sandbox.protojson import at
from stratiform.sandbox.storage import api as storage

KIND = "composer.environment"
ENVIRONMENTS = LOCATION + "/environments"
ENVIRONMENT = ENVIRONMENTS + "/{environment}"
BUSY = {"CREATE": "CREATING", "UPDATE": "UPDATING", "DELETE": "DELETING"}
# Absent until the environment has been built.
BUILT = ("gkeCluster", "dagGcsPrefix", "airflowUri", "airflowByoidUri")


def _require(world: World, name: str) -> Json:
    environment = world.store.get(KIND, name)
    if environment is None:
        raise not_found(f"No such environment found: {name}")
    return environment


def _enter(world: World, environment: Json, state: str) -> Json:
    """Stores the environment in that state, and gives it as an operation's response."""
    environment |= {"state": state, "updateTime": timestamp()}
    nodes = environment["config"]["nodeConfig"]
    tags = [f"uses:{nodes[field]}" for field in ("network", "subnetwork") if field in nodes]
    world.store.put(KIND, environment["name"], environment, tags=tags)
    response = {"@type": TYPE + "Environment", **environment}
    if images.image_of(environment).major == 3:
        del response["state"]  # Composer 3 leaves it out of an operation's response.
    return response


def _resting(request: Request, doing: str, *states: str) -> Json:
    environment = _require(request.world, request.path)
    if environment["state"] not in states:
        wanted = " or ".join(states)
        raise failed_precondition(f"Cannot {doing} environment in state {environment['state']}. It must be {wanted}.")
    return environment


def _operate(request: Request, environment: Json, verb: str, then: Deferred) -> Json:
    failed = None
    if verb in BUSY:
        failed = fell_back(environment["name"], environment.get("state", "ERROR"))
        _enter(request.world, environment, BUSY[verb])
    name = f"{location_path(request)}/operations/{uuid.uuid4()}"
    return request.operate(name, verb, environment["name"], then=then, failed=failed, resourceUuid=environment["uuid"])


@SERVICE.post(ENVIRONMENTS)
def create(request: Request) -> Json:
    given = rules.parsed(request.body)
    parent, _, short_name = given.get("name", "").rpartition("/environments/")
    if parent != location_path(request) or not rules.NAME.fullmatch(short_name):
        expected = f"{location_path(request)}/environments/NAME, where NAME matches {rules.NAME.pattern}"
        raise invalid(f"The environment's name '{given.get('name', '')}' must look like {expected}")
    if request.store.get(KIND, given["name"]):
        raise already_exists(f"Environment {given['name']} already exists.")
    if at(given, patches.PACKAGES):
        raise invalid("PyPI packages cannot be given at creation. Install them with an update afterwards.")
    if not at(given, "config.nodeConfig.serviceAccount"):
        raise invalid("A new environment must name its service account in config.nodeConfig.serviceAccount.")
    image = images.image_of(given)
    rules.check(given, image.major)
    environment: Json = {
        field: given[field] for field in ("name", "config", "labels", "mode", "storageConfig") if field in given
    }
    environment |= {"uuid": str(uuid.uuid4()), "createTime": timestamp()}
    defaults.complete(request.world, environment, image)
    built = {field: environment["config"].pop(field) for field in BUILT if field in environment["config"]}
    return _operate(request, environment, "CREATE", created(given["name"], built))


@step("composer.created")
def created(world: World, name: str, built: Json) -> Json:
    environment = _require(world, name)
    environment["config"] |= built
    _, project, _, region, *_ = name.split("/")
    storage.ensure_bucket(world.store, project, environment["storageConfig"]["bucket"], region)
    if "gkeCluster" in built:
        gke.build(world, environment)
    return _enter(world, environment, "RUNNING")


@step("composer.fell_back")
def fell_back(world: World, name: str, state: str) -> None:
    _enter(world, _require(world, name), state)


@SERVICE.get(ENVIRONMENT)
def get(request: Request) -> Json:
    return _require(request.world, request.path)


@SERVICE.get(ENVIRONMENTS)
def list_environments(request: Request) -> Json:
    return listing("environments", page(request, KIND, location_path(request)))


@SERVICE.patch(ENVIRONMENT)
def patch(request: Request) -> Json:
    environment = _resting(request, "update", "RUNNING")
    mask = request.query.get("updateMask", "")
    wanted = patches.patched(request.world, environment, rules.parsed(request.body), mask, is_beta=request.is_beta)
    return _operate(request, environment, "UPDATE", updated(wanted))


@step("composer.updated")
def updated(world: World, wanted: Json) -> Json:
    if failure := patches.build_failure(_require(world, wanted["name"]), wanted):
        raise invalid(failure)
    if "gkeCluster" in wanted["config"]:
        gke.follow(world, wanted)
    return _enter(world, wanted, "RUNNING")


@SERVICE.post(ENVIRONMENT + ":checkUpgrade")
def check_upgrade(request: Request) -> Json:
    environment = _resting(request, "check an upgrade of", "RUNNING")
    target = images.resolve(request.body.get("imageVersion") or "(none)")
    images.check_move(environment, target)
    return _operate(request, environment, "CHECK", checked(environment, str(target)))


@step("composer.checked")
def checked(world: World, environment: Json, version: str) -> Json:
    conflict = images.package_conflict(environment, images.resolve(version))
    response = {
        "@type": TYPE + "CheckUpgradeResponse",
        "imageVersion": version,
        "containsPypiModulesConflict": "CONFLICT" if conflict else "NO_CONFLICT",
        "pypiConflictBuildLogExtract": conflict,
        "pypiDependencies": at(environment, patches.PACKAGES),
        "configConflicts": images.config_conflicts(environment),
    }
    return {field: value for field, value in response.items() if value}


@SERVICE.delete(ENVIRONMENT)
def delete(request: Request) -> Json:
    return _operate(request, _resting(request, "delete", "RUNNING", "ERROR"), "DELETE", deleted(request.path))


@step("composer.deleted")
def deleted(world: World, name: str) -> None:
    """The bucket stays."""
    if cluster := at(_require(world, name), "config.gkeCluster"):
        gke.remove(world, cluster)
    world.store.delete(KIND, name)


@SERVICE.panel("Composer environments", KIND, "Environment", "Region", "State", "Image", "GKE cluster", "Bucket")
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    _, _, _, region, _, name = row.name.split("/")
    cluster = at(row.body, "config.gkeCluster", "").rpartition("/")[2]
    yield [name, region, row.body["state"], at(row.body, patches.IMAGE), cluster, row.body["storageConfig"]["bucket"]]
