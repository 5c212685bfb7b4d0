"""The VMs of a managed instance group: making them, replacing them and deleting them."""

from collections import Counter
from typing import NamedTuple

from stratiform.sandbox.compute.instances import INSTANCES, arrival
from stratiform.sandbox.compute.links import last, path_of, project_of
from stratiform.sandbox.compute.templates import TEMPLATES, overridden
from stratiform.sandbox.core import Json, World, owned_by, project_number

MANAGER = "compute.instanceGroupManager"
_MEMBERS = "compute.group_members"


class Version(NamedTuple):
    """What tells one of a group's versions from another."""

    name: str
    template: str

    @staticmethod
    def of(version: Json) -> "Version":
        return Version(version.get("name", ""), version["instanceTemplate"])

    def shown(self) -> Json:
        return {"instanceTemplate": self.template} | ({"name": self.name} if self.name else {})


class Members:
    """A group's VMs, oldest first, each with the version that it was made from. Call `save` after a change."""

    def __init__(self, world: World, group: Json) -> None:
        self.world = world
        self.group = group
        self.name = path_of(group["selfLink"])
        stored = world.store.get(_MEMBERS, self.name) or {}
        # Older stores hold only the names.
        versions, first = stored.get("versions", {}), group["versions"][0]
        self.versions: dict[str, Version] = {vm: Version.of(versions.get(vm, first)) for vm in stored.get("names", [])}

    def save(self) -> None:
        record = {"names": list(self.versions), "versions": {vm: one.shown() for vm, one in self.versions.items()}}
        self.world.store.put(_MEMBERS, self.name, record, tags=[owned_by(MANAGER, self.name)])

    def instances(self) -> list[Json]:
        return list(filter(None, (self.world.store.get(INSTANCES.kind, vm) for vm in self.versions)))

    def outdated(self) -> list[str]:
        """The VMs of versions that the group no longer has, or has too many VMs of."""
        room, outdated = self._wanted(), []
        for vm, version in self.versions.items():
            room[version] -= 1
            if room[version] < 0:
                outdated.append(vm)
        return outdated

    def reach_target(self) -> None:
        """Reach the target size, roll out a proactive update, and bring back VMs that someone deleted."""
        size, policy = self.group["targetSize"], self.group["updatePolicy"]
        while len(self.versions) > size:
            self.delete(self._least_needed())
        if policy.get("type") == "PROACTIVE":
            self.update(self.outdated())
        self.recreate([vm for vm in self.versions if self.world.store.get(INSTANCES.kind, vm) is None])
        for version in self._missing()[: size - len(self.versions)]:
            self._create(self._new_name(), version)

    def update(self, vms: list[str]) -> None:
        """Replace VMs with ones of the wanted versions. Only the method RECREATE keeps their names."""
        self.recreate(vms, keep_names=self.group["updatePolicy"].get("replacementMethod") == "RECREATE")

    def recreate(self, vms: list[str], *, keep_names: bool = True) -> None:
        for vm in vms:
            self.delete(vm)
        for vm, version in zip(vms, self._missing(), strict=False):
            self._create(vm if keep_names else self._new_name(), version)

    def delete(self, vm: str) -> None:
        self.world.run(INSTANCES.removal(vm))
        del self.versions[vm]

    def _wanted(self) -> Counter[Version]:
        """How many VMs each version should have."""
        size, versions = self.group["targetSize"], []
        for version in self.group["versions"]:
            versions += [Version.of(version)] * version.get("targetSize", {}).get("calculated", size)
        return Counter(versions[:size])

    def _missing(self) -> list[Version]:
        """A version for each VM that the group lacks."""
        return list((self._wanted() - Counter(self.versions.values())).elements())

    def _least_needed(self) -> str:
        """A VM in the fullest zone: an outdated one if there is any, and otherwise the newest."""
        counts, outdated = Counter(map(_zone_of, self.versions)), set(self.outdated())
        return max(reversed(self.versions), key=lambda vm: (counts[_zone_of(vm)], vm in outdated))

    def _new_name(self) -> str:
        """A free name in the zone with the fewest members."""
        counts = Counter(map(_zone_of, self.versions))
        zone = f"projects/{project_of(self.name)}/zones/{min(zones_in(self.group), key=counts.__getitem__)}"
        return f"{zone}/instances/{self.group['baseInstanceName'][:58]}-{self.world.store.next('group members'):04x}"

    def _create(self, vm: str, version: Version) -> None:
        template = TEMPLATES.require(self.world, path_of(version.template))
        body = overridden(template, vm, arrival("RUNNING"))
        shared = self.group.get("allInstancesConfig", {}).get("properties", {})
        metadata = {item["key"]: item.get("value", "") for item in body["metadata"].get("items", [])}
        metadata |= shared.get("metadata", {})
        metadata |= {"instance-template": _numbered(template["selfLink"]), "created-by": _numbered(self.name)}
        body["metadata"] = {"items": [{"key": key, "value": value} for key, value in metadata.items()]}
        body["labels"] = body.get("labels", {}) | shared.get("labels", {})
        INSTANCES.add(self.world, vm, body)
        self.versions[vm] = version


def zones_in(group: Json) -> list[str]:
    places = group["distributionPolicy"]["zones"] if "region" in group else [group]
    return [last(place["zone"]) for place in places]


def _zone_of(vm: str) -> str:
    return vm.split("/")[3]


def _numbered(reference: str) -> str:
    """A path with the project's number, as Google writes it in a member's metadata."""
    return f"projects/{project_number(project_of(reference))}/{path_of(reference).split('/', 2)[2]}"
