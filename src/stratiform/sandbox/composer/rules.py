"""What Composer refuses in an environment."""

import ipaddress
import re
from datetime import timedelta

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.protojson import at, check_labels, instant, without_zeros

NAME = re.compile(r"[a-z]([-a-z0-9]{0,62}[a-z0-9])?")
ATTACHMENT = re.compile(r"projects/[^/]+/regions/[^/]+/networkAttachments/[^/]+")
MAPS = {"labels", "pypiPackages", "envVariables", "airflowConfigOverrides"}
RESERVED_VARIABLES = {
    *("AIRFLOW_HOME", "C_FORCE_ROOT", "CONTAINER_NAME", "DAGS_FOLDER", "GCP_PROJECT", "GCS_BUCKET"),
    *("GKE_CLUSTER_NAME", "SQL_DATABASE", "SQL_INSTANCE", "SQL_PASSWORD", "SQL_PROJECT", "SQL_REGION", "SQL_USER"),
}
# The major versions of Composer that take each field of `config`. All of them take the rest.
SUPPORTED_BY = {
    "nodeCount": (1,),
    "nodeConfig.location": (1,),
    "nodeConfig.machineType": (1,),
    "nodeConfig.diskSizeGb": (1,),
    "nodeConfig.maxPodsPerNode": (1,),
    "nodeConfig.oauthScopes": (1,),
    "nodeConfig.ipAllocationPolicy.useIpAliases": (1,),
    "softwareConfig.pythonVersion": (1,),
    "softwareConfig.schedulerCount": (1,),
    "databaseConfig.machineType": (1,),
    "webServerConfig.machineType": (1,),
    "privateEnvironmentConfig.webServerIpv4CidrBlock": (1,),
    "masterAuthorizedNetworksConfig": (1, 2),
    "nodeConfig.enableIpMasqAgent": (1, 2),
    "environmentSize": (2, 3),
    "workloadsConfig": (2, 3),
    "recoveryConfig": (2, 3),
    "resilienceMode": (2, 3),
    "privateEnvironmentConfig.cloudComposerNetworkIpv4CidrBlock": (2, 3),
    "nodeConfig.composerNetworkAttachment": (3,),
    "nodeConfig.composerInternalIpv4CidrBlock": (3,),
    "nodeConfig.trafficRoutingConfig": (3,),
    "softwareConfig.auditLogsReplicationMode": (3,),
    "softwareConfig.webServerPluginsMode": (3,),
    "privateEnvironmentConfig.enablePrivateBuildsOnly": (3,),
    "workloadsConfig.dagProcessor": (3,),
}
RANGES = (
    "nodeConfig.composerInternalIpv4CidrBlock",
    "privateEnvironmentConfig.cloudComposerNetworkIpv4CidrBlock",
    "privateEnvironmentConfig.cloudSqlIpv4CidrBlock",
    "privateEnvironmentConfig.webServerIpv4CidrBlock",
    "privateEnvironmentConfig.privateClusterConfig.masterIpv4CidrBlock",
)


def parsed(body: Json) -> Json:
    return without_zeros(body, maps=MAPS)


def network(text: str, field: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise invalid(f"{field}: '{text}' is not an IP address range.") from None


def check(environment: Json, major: int) -> None:
    config = environment.get("config", {})
    check_labels(environment.get("labels", {}), 64)
    for path, majors in SUPPORTED_BY.items():
        if major not in majors and at(config, path):
            raise invalid(f"config.{path} is not supported in Cloud Composer {major}.")
    if config.get("nodeCount", 3) < 3:
        raise invalid("config.nodeCount must be at least 3.")
    if pods := at(config, "nodeConfig.maxPodsPerNode"):
        if not 8 <= pods <= 110:
            raise invalid("config.nodeConfig.maxPodsPerNode must be from 8 to 110.")
        if not at(config, "nodeConfig.ipAllocationPolicy.useIpAliases"):
            raise invalid("config.nodeConfig.maxPodsPerNode can be set only in a VPC-native environment.")
    worker = at(config, "workloadsConfig.worker", {})
    if "maxCount" in worker and worker.get("minCount", 0) > worker["maxCount"]:
        raise invalid("The workers' minCount cannot be greater than their maxCount.")
    if not 30 <= at(config, "dataRetentionConfig.airflowMetadataRetentionConfig.retentionDays", 30) <= 730:
        raise invalid("Airflow metadata can be retained for 30 to 730 days.")
    if (attachment := at(config, "nodeConfig.composerNetworkAttachment")) and not ATTACHMENT.fullmatch(attachment):
        raise invalid(f"Network attachment '{attachment}' must look like projects/P/regions/R/networkAttachments/N.")
    _check_software(config.get("softwareConfig", {}))
    _check_ranges(config)
    if window := config.get("maintenanceWindow"):
        _check_window(window)


def _check_software(software: Json) -> None:
    for name in software.get("envVariables", {}):
        if not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]*", name):
            raise invalid(f"'{name}' is not a valid name for an environment variable.")
        if name in RESERVED_VARIABLES or re.fullmatch(r"AIRFLOW__[A-Z0-9_]+__[A-Z0-9_]+", name):
            raise invalid(f"Environment variable {name} may not be overridden.")
    for name in software.get("pypiPackages", {}):
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", name):
            raise invalid(f"PyPI package name '{name}' must be lowercase, with extras and versions in its value.")
    for name in software.get("airflowConfigOverrides", {}):
        if not re.fullmatch(r"[^-\[\].]+-[^=;.]+", name):
            raise invalid(f"Airflow configuration override '{name}' must look like section-property_name.")
    if "airflowRbacConfig" in software:
        bindings = software["airflowRbacConfig"].get("bindings", [])
        if not (bindings and all(binding.keys() >= {"role", "members"} for binding in bindings)):
            raise invalid("airflowRbacConfig needs at least one binding, and each binding needs a role and members.")


def _check_ranges(config: Json) -> None:
    for path in RANGES:
        if text := at(config, path):
            network(text, path)
    if not at(config, "nodeConfig.composerInternalIpv4CidrBlock", "/20").endswith("/20"):
        raise invalid("composerInternalIpv4CidrBlock must be a /20 range.")
    for allowed in at(config, "webServerNetworkAccessControl.allowedIpRanges", []):
        network(allowed.get("value", ""), "allowedIpRanges")
    for block in at(config, "masterAuthorizedNetworksConfig.cidrBlocks", []):
        network(block.get("cidrBlock", ""), "cidrBlocks")
    policy = at(config, "nodeConfig.ipAllocationPolicy", {})
    for use in ("cluster", "services"):
        if f"{use}Ipv4CidrBlock" in policy and f"{use}SecondaryRangeName" in policy:
            raise invalid(f"Only one of {use}Ipv4CidrBlock and {use}SecondaryRangeName can be set.")


def _check_window(window: Json) -> None:
    length = instant(window.get("endTime", ""), "endTime") - instant(window.get("startTime", ""), "startTime")
    recurrence = window.get("recurrence", "")
    weekly = re.fullmatch(r"FREQ=WEEKLY;BYDAY=((?:SU|MO|TU|WE|TH|FR|SA)(?:,(?:SU|MO|TU|WE|TH|FR|SA))*)", recurrence)
    if not weekly and recurrence != "FREQ=DAILY":
        raise invalid(f"Recurrence '{recurrence}' must be FREQ=DAILY or FREQ=WEEKLY;BYDAY=...")
    days = len(set(weekly[1].split(","))) if weekly else 7
    if length < timedelta(hours=4) or length * days < timedelta(hours=12):
        raise invalid("Maintenance windows must add up to 12 hours a week, and each must last at least 4 hours.")
