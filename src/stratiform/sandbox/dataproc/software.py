"""Image versions, and the properties and web interfaces that come with them."""

import re
from typing import NamedTuple

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import Json, invalid

DEFAULT_TRACK = "2.2"
# The newest patch release of each track, and its operating systems with the default first.
TRACKS = {
    "1.3": (95, ("debian10", "debian9", "ubuntu18")),
    "1.4": (80, ("debian10", "debian9", "ubuntu18")),
    "1.5": (90, ("debian10", "rocky8", "ubuntu18")),
    "2.0": (160, ("debian10", "rocky8", "ubuntu18")),
    "2.1": (115, ("debian11", "rocky8", "ubuntu20", "ubuntu20-arm")),
    "2.2": (84, ("debian12", "rocky9", "ubuntu22", "ubuntu22-arm")),
    "2.3": (32, ("debian12", "rocky9", "ubuntu22", "ubuntu22-arm", "ml-ubuntu22")),
    "3.0": (1, ("debian13", "debian12", "rocky9", "ubuntu24")),
}
VERSION = re.compile(r"(\d\.\d)(?:\.(?:(\d{1,4})|prodcurrent|prodprevious))?(?:-([a-z0-9-]+))?")
PROPERTY_NAME = re.compile(r"[a-z][a-z0-9_.-]*:.+")

WEB_INTERFACES = {
    "HDFS NameNode": "hdfs/dfshealth.html",
    "MapReduce Job History": "jobhistory/",
    "Spark History Server": "sparkhistory/",
    "Tez": "apphistory/tez-ui/",
    "YARN Application Timeline": "apphistory/",
    "YARN ResourceManager": "yarn/",
}
COMPONENT_INTERFACES = {
    "JUPYTER": {"Jupyter": "gateway/default/jupyter/", "JupyterLab": "gateway/default/jupyter/lab/"},
    "ZEPPELIN": {"Zeppelin": "zeppelin/"},
}


class Image(NamedTuple):
    track: str
    patch: int
    system: str

    @property
    def version(self) -> str:
        return f"{self.track}.{self.patch}-{self.system}"

    @property
    def uri(self) -> str:
        system = self.system.replace("debian", "deb").replace("ubuntu", "ubu")
        name = f"dataproc-{self.track.replace('.', '-')}-{system}-20260601-{self.patch:06}-rc01"
        return compute.url(f"projects/cloud-dataproc/global/images/{name}")


def resolve_image(version: str) -> Image:
    match = VERSION.fullmatch(version or DEFAULT_TRACK)
    if not match:
        raise invalid(f"Invalid image version '{version}'. Write it like 2.2, 2.2-debian12 or 2.2.84-debian12.")
    track, patch, system = match.groups()
    if track not in TRACKS:
        raise invalid(f"Unknown image version '{version}'. The sandbox has the tracks {', '.join(TRACKS)}.")
    newest, systems = TRACKS[track]
    if system and system not in systems:
        raise invalid(f"Unknown operating system in '{version}'. The sandbox has {track} on {', '.join(systems)}.")
    return Image(track, int(patch or newest), system or systems[0])


def properties(given: dict[str, str], master: str, machine: Json) -> dict[str, str]:
    """The user's properties over a sample of the sixty or so that Dataproc adds, sized for the workers' machine."""
    for name in given:
        if not PROPERTY_NAME.fullmatch(name):
            raise invalid(f"Property '{name}' must start with a file prefix, as in 'spark:spark.executor.memory'.")
    cpus, memory = machine["guestCpus"], machine["memoryMb"] * 4 // 5
    added = {
        "capacity-scheduler:yarn.scheduler.capacity.root.default.ordering-policy": "fair",
        "core:fs.gs.block.size": 128 * 2**20,
        "core:fs.gs.metadata.cache.enable": "false",
        "distcp:mapreduce.map.memory.mb": 1024,
        "hdfs:dfs.namenode.handler.count": 20,
        "hdfs:dfs.namenode.servicerpc-address": f"{master}:8051",
        "mapred:mapreduce.map.memory.mb": memory // cpus,
        "mapred:mapreduce.reduce.memory.mb": memory // cpus,
        "spark-env:SPARK_DAEMON_MEMORY": "4000m",
        "spark:spark.executor.cores": max(cpus // 2, 1),
        "spark:spark.executor.instances": 2,
        "spark:spark.executor.memory": f"{memory * 5 // 11}m",
        "spark:spark.scheduler.mode": "FAIR",
        "yarn:yarn.nodemanager.resource.cpu-vcores": cpus,
        "yarn:yarn.nodemanager.resource.memory-mb": memory,
        "yarn:yarn.scheduler.maximum-allocation-mb": memory,
    }
    return {name: str(value) for name, value in sorted((added | given).items())}


def http_ports(cluster_uuid: str, region: str, components: list[str]) -> dict[str, str]:
    paths = dict(WEB_INTERFACES)
    for component in components:
        paths |= COMPONENT_INTERFACES.get(component, {})
    host = f"{cluster_uuid.replace('-', '')[:26]}-dot-{region}.dataproc.googleusercontent.com"
    return {name: f"https://{host}/{path}" for name, path in sorted(paths.items())}
