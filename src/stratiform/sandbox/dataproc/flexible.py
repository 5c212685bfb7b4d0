"""Flexible configs, which describe a group by its cores and hardware class in place of a machine type.

The sandbox turns each into an ordinary group, and a cluster shows both.
"""

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.dataproc import shape

GROUPS = {f"{role}FlexibleConfig": f"{role}Config" for role in ("master", "worker", "secondaryWorker")}
_CORE_COUNTS = (2, 4, 8, 16, 32)


def is_flexible(config: Json) -> bool:
    return bool(config.keys() & GROUPS.keys())


def expand(config: Json) -> None:
    """Checks a new cluster's flexible configs, and adds the groups that they stand for."""
    if not is_flexible(config):
        return
    if mixed := next((name for name in GROUPS.values() if config.get(name)), None):
        raise invalid(f"A cluster with flexible configs cannot also have a {mixed}.")
    if "masterFlexibleConfig" not in config or config["masterFlexibleConfig"].get("numInstances", 1) != 1:
        raise invalid("A cluster with flexible configs needs a masterFlexibleConfig with one instance.")
    if "workerFlexibleConfig" not in config and not shape.is_single_node(config):
        raise invalid("A cluster with flexible configs needs a workerFlexibleConfig, unless it is a single node.")
    for name, ordinary in GROUPS.items():
        if name in config:
            config[ordinary] = _group(name, config[name])


def _group(name: str, flexible: Json) -> Json:
    cores = flexible.get("coreCount", 4)
    if cores not in _CORE_COUNTS:
        raise invalid(f"{name}.coreCount must be 2, 4, 8, 16 or 32.")
    memory = "highmem" if flexible.get("hardwareClass") == "PERFORMANCE" else "standard"
    group: Json = {"machineTypeUri": f"n4-{memory}-{cores}"}
    if "numInstances" in flexible:
        group["numInstances"] = flexible["numInstances"]
    if "bootDiskSizeGb" in flexible:
        group["diskConfig"] = {"bootDiskSizeGb": flexible["bootDiskSizeGb"]}
    return group
