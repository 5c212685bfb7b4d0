"""Update masks: one kind of change to a patch."""

from copy import deepcopy

from stratiform.sandbox.composer import defaults, images, rules
from stratiform.sandbox.core import Json, World, invalid
from stratiform.sandbox.protojson import assign, at, mask_key

IMAGE = "config.softwareConfig.imageVersion"
PACKAGES = "config.softwareConfig.pypiPackages"
WORKLOADS = "config.workloadsConfig"
NETWORK, SUBNETWORK = "config.nodeConfig.network", "config.nodeConfig.subnetwork"
ATTACHMENT = "config.nodeConfig.composerNetworkAttachment"
NETWORKING_TYPE = "config.privateEnvironmentConfig.networkingType"
PRIVATE_ENVIRONMENT = "config.privateEnvironmentConfig.enablePrivateEnvironment"
# A mask may name these whole, or single keys of them.
MAPS = ("labels", PACKAGES, "config.softwareConfig.airflowConfigOverrides")
COMPOSER_3_ONLY = (NETWORK, SUBNETWORK, ATTACHMENT, NETWORKING_TYPE, PRIVATE_ENVIRONMENT)
BETA_ONLY = ("config.nodeConfig.trafficRoutingConfig",)
FIELDS = (
    *MAPS,
    *COMPOSER_3_ONLY,
    *BETA_ONLY,
    IMAGE,
    WORKLOADS,
    "config.dataRetentionConfig.airflowMetadataRetentionConfig",
    "config.dataRetentionConfig.taskLogsRetentionConfig.storageMode",
    "config.databaseConfig.machineType",
    "config.environmentSize",
    "config.maintenanceWindow",
    "config.masterAuthorizedNetworksConfig",
    "config.nodeCount",
    "config.privateEnvironmentConfig.enablePrivateBuildsOnly",
    "config.recoveryConfig.scheduledSnapshotsConfig",
    "config.resilienceMode",
    "config.softwareConfig.airflowRbacConfig",
    "config.softwareConfig.auditLogsReplicationMode",
    "config.softwareConfig.cloudDataLineageIntegration",
    "config.softwareConfig.envVariables",
    "config.softwareConfig.schedulerCount",
    "config.softwareConfig.webServerPluginsMode",
    "config.webServerConfig.machineType",
    "config.webServerNetworkAccessControl",
)
BY_KEY = {mask_key(field): field for field in FIELDS}


def _target(path: str) -> tuple[str, str | None]:
    """The field that a path of the mask names, and the key in it, if any."""
    if field := BY_KEY.get(mask_key(path)):
        return field, None
    for field in MAPS:
        *head, key = path.strip().split(".", field.count(".") + 1)
        if key and mask_key(".".join(head)) == mask_key(field):
            return field, key
    raise invalid(f"The update mask's path '{path}' is not supported.")


def patched(world: World, environment: Json, body: Json, mask: str, *, is_beta: bool) -> Json:
    """The environment as it will be if the patch succeeds."""
    if not mask:
        raise invalid("An update mask is required.")
    targets = [_target(path) for path in mask.split(",")]
    fields = {field for field, _ in targets}
    if not is_beta and (unknown := fields.intersection(BETA_ONLY)):
        raise invalid(f"The update mask's path '{min(unknown)}' is supported only in v1beta1.")
    if len(fields) > 1 and fields != {NETWORK, SUBNETWORK}:
        raise invalid(f"Only one kind of update is allowed at a time, but the mask has {', '.join(sorted(fields))}.")
    if len({key is None for _, key in targets}) > 1:
        raise invalid("A mask cannot name a whole map together with single keys of it.")
    image = images.image_of(environment)
    if image.major < 3 and fields.intersection(COMPOSER_3_ONLY):
        raise invalid(f"{min(fields)} cannot be updated in Cloud Composer {image.major}.")

    wanted = deepcopy(environment)
    for field, key in targets:
        assign(wanted, field, _new_value(field, key, at(wanted, field), at(body, field)))
    config = wanted["config"]
    if IMAGE in fields:
        target = images.resolve(at(body, IMAGE, "(none)"))
        images.check_move(environment, target)
        assign(wanted, IMAGE, str(target))
        if image.major == 3 and target != image:
            assign(wanted, images.ROLLBACK_TARGETS, images.rollback_targets(environment, target))
    if PRIVATE_ENVIRONMENT in fields:
        assign(wanted, NETWORKING_TYPE, "PRIVATE" if at(body, PRIVATE_ENVIRONMENT) else "PUBLIC")
    rules.check(wanted, image.major)
    defaults.settle(config, image.major)
    if fields & {NETWORK, SUBNETWORK, ATTACHMENT}:
        _reconnect(world, environment, wanted, fields)
    if wanted == environment:
        raise invalid(f"No change in configuration. Must specify a change to {mask}.")
    return wanted


def _new_value(field: str, key: str | None, old: Json | None, given: Json | None) -> Json | None:
    if key is not None:
        others = {name: value for name, value in (old or {}).items() if name != key}
        return others | {name: value for name, value in (given or {}).items() if name == key} or None
    if field == WORKLOADS:
        return (old or {}) | (given or {})
    return given


def _reconnect(world: World, environment: Json, wanted: Json, fields: set[str]) -> None:
    """A connection takes the place of one of the other kind. One of its own kind must be removed first."""
    own, others = (ATTACHMENT, (NETWORK, SUBNETWORK)) if ATTACHMENT in fields else (NETWORK, (ATTACHMENT,))
    if at(wanted, own):
        for field in others:
            assign(wanted, field, None)
    _, project, _, region, *_ = environment["name"].split("/")
    defaults.connect(world, project, region, wanted["config"]["nodeConfig"], required=False)
    if wanted == environment:
        # hashicorp/google detaches before every attach, and goes on only after exactly these words.
        raise invalid("Update request does not result in any change to the environment's configuration.")
    if at(wanted, own) and at(environment, own):
        raise invalid("The environment is attached to a network already. Detach it before attaching another.")


def build_failure(old: Json, new: Json) -> str | None:
    """Why the image that this change builds cannot be built, if it cannot."""
    upgrading = at(old, IMAGE) != at(new, IMAGE)
    if not upgrading and at(old, PACKAGES) == at(new, PACKAGES):
        return None
    if conflict := images.package_conflict(new, images.image_of(new)):
        return f"Failed to install PyPI packages. {conflict}"
    blocking = [conflict["message"] for conflict in images.config_conflicts(new) if conflict["type"] == "BLOCKING"]
    return blocking[0] if upgrading and blocking else None
