"""How a VM's values are spelled."""

from collections.abc import Mapping
from urllib.parse import quote

from stratiform.schema import Codec, Scope
from stratiform.schema.codecs import SHORT_NAME, by, expand_link, link
from stratiform.schema.spelling import relative, segment_after
from stratiform.services.compute import interfaces
from stratiform.values import UNKNOWN, Json, as_text


def path_of(link: str) -> str:
    """The path at which to request the object of a link."""
    return quote(relative(link), safe="/:")


def key_name(link: str) -> str:
    """A Cloud KMS key without the version that Google adds to it."""
    return link.partition("/cryptoKeyVersions")[0]


def data_disks(disks: list[Json] | None) -> list[Json]:
    return [disk for disk in disks or () if not disk.get("boot") and disk.get("type") != "SCRATCH"]


def zonal(collection: str) -> Codec:
    """A name that is sent as a path in the VM's zone."""
    return SHORT_NAME._replace(
        encode=lambda name, scope: expand_link(name, f"zones/{{zone}}/{collection}", scope.place)
    )


def _place_of_subnetwork(scope: Scope) -> Mapping[str, str]:
    host = scope.siblings["subnetwork_project"]
    return {**scope.place, "project": as_text(host)} if host else scope.place


def _place_of_network(scope: Scope) -> Mapping[str, str]:
    """A network is in the project of its subnet, which may be the host of a Shared VPC."""
    subnet = scope.siblings["subnetwork"]
    if not subnet:
        return scope.place
    host = "" if subnet is UNKNOWN else segment_after(as_text(subnet), "projects")
    return _place_of_subnetwork(scope) if host is None else {**scope.place, "project": host}


HOSTNAME = Codec(clean=lambda name: name.strip().lower().rstrip("."))
KMS_KEY = Codec(decode=key_name, same=by(lambda key: relative(key_name(key))))
NETWORK = link("global/networks")._replace(place=_place_of_network)
SUBNETWORK = interfaces.SUBNETWORK._replace(place=_place_of_subnetwork)
SUBNETWORK_PROJECT = interfaces.PROJECT_OF_LINK._replace(clean=SHORT_NAME.clean)
OS_FEATURES = Codec(
    clean=lambda names: [name.upper() for name in names],
    encode=lambda names, _: [{"type": name} for name in names],
    decode=lambda features: [feature["type"] for feature in features if "type" in feature],
    # The image adds features of its own.
    same=lambda wanted, stored: set(wanted) <= set(stored),
)

# The API has all three kinds of disk in one list.
BOOT_DISK = Codec(
    encode=lambda disk, _: [{"boot": True} | disk],
    decode=lambda disks: next((disk for disk in disks if disk.get("boot")), None),
)
DATA_DISKS = Codec(decode=data_disks)
SCRATCH_DISKS = Codec(
    encode=lambda disks, _: [{"type": "SCRATCH", "autoDelete": True} | disk for disk in disks],
    decode=lambda disks: [disk for disk in disks if disk.get("type") == "SCRATCH"],
)
