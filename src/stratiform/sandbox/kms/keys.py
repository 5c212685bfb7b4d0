"""Key rings, keys and key versions. None of them can be deleted, but a version can be destroyed."""

import time
from typing import ClassVar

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
    not_found,
    step,
    timestamp,
)
from stratiform.sandbox.iam.policies import serve_policies
from stratiform.sandbox.protojson import seconds
from stratiform.sandbox.standard import LOCATION, StandardCollection

SERVICE = Service(
    name="kms",
    title="Cloud KMS",
    base="/kms/v1/",
    discovery="cloudkms.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_KMS_CUSTOM_ENDPOINT": "/kms/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS": "/kms/",
    },
)

_ID = r"[a-zA-Z0-9_-]{1,63}"
_DAY = 86_400
_SYMMETRIC = "ENCRYPT_DECRYPT"
_USABLE = ("ENABLED", "DISABLED")


class KeyRings(StandardCollection):
    id_pattern = _ID

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        # "global" and the multi-regions, such as "us" and "eur4", have no hyphen.
        if "-" in request["location"] and request["location"] not in compute.REGIONS:
            raise not_found(f"Cloud KMS has no location '{request['location']}'.")


class Keys(StandardCollection):
    id_pattern = _ID
    required = ("purpose",)
    defaults: ClassVar = {
        "destroyScheduledDuration": f"{30 * _DAY}s",
        "versionTemplate": {"protectionLevel": "SOFTWARE"},
    }

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        template = body["versionTemplate"]
        if body["purpose"] == _SYMMETRIC:
            template.setdefault("algorithm", "GOOGLE_SYMMETRIC_ENCRYPTION")
        elif "algorithm" not in template:
            raise invalid(f"A key with the purpose {body['purpose']} needs versionTemplate.algorithm.")
        if "rotationPeriod" in body:
            seconds(body["rotationPeriod"], "rotationPeriod", _DAY, 36_500 * _DAY)
            if body["purpose"] != _SYMMETRIC or "nextRotationTime" not in body:
                raise invalid(f"rotationPeriod needs nextRotationTime, and a key with the purpose {_SYMMETRIC}.")
        seconds(body["destroyScheduledDuration"], "destroyScheduledDuration", 0, 120 * _DAY)
        if not old and not request.flag("skipInitialVersionCreation"):
            first = f"{name}/cryptoKeyVersions/{request.store.next(name)}"
            VERSIONS.save(request.world, first, {"name": first, **_new_version(body)})
            if body["purpose"] == _SYMMETRIC:
                body["primary"] = {"name": first}

    def view(self, world: World, row: Row) -> Json:
        primary = row.body.get("primary")
        return row.body | {"primary": VERSIONS.require(world, primary["name"])} if primary else row.body


class Versions(StandardCollection):
    id_pattern = r"\d+"

    def identifier(self, request: Request, body: Json) -> str:
        return str(request.store.next(_key_of(self.name_of(request, ""))))

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        if not old:
            body |= _new_version(KEYS.require(request.world, _key_of(name))) | body
        if body.get("state") not in _USABLE or (old and old["state"] not in _USABLE):
            raise failed_precondition("A version's state can be changed only between ENABLED and DISABLED.")


def _key_of(version: str) -> str:
    return version.rsplit("/", 2)[0]


def _new_version(key: Json) -> Json:
    return {"state": "ENABLED", "createTime": timestamp(), "generateTime": timestamp(), **key["versionTemplate"]}


RINGS = KeyRings(SERVICE, f"{LOCATION}/keyRings").serve("create", "get", "list")
RINGS.show("KMS key rings", {"Created": "createTime"})
serve_policies(RINGS)
KEYS = Keys(SERVICE, f"{RINGS.path}/{{ring}}/cryptoKeys", RINGS).serve("create", "get", "list", "patch")
KEYS.show("KMS keys", {"Purpose": "purpose", "Rotation": "rotationPeriod", "Primary version": "primary.state"})
serve_policies(KEYS)
VERSIONS = Versions(SERVICE, f"{KEYS.path}/{{key}}/cryptoKeyVersions", KEYS).serve("create", "get", "list", "patch")
VERSIONS.show("KMS key versions", {"State": "state", "Algorithm": "algorithm"})


@SERVICE.post(f"{KEYS.path}/{{id}}:updatePrimaryVersion")
def update_primary_version(request: Request) -> Json:
    kind, name, key = KEYS.addressed(request)
    version = VERSIONS.require(request.world, f"{name}/cryptoKeyVersions/{request.body.get('cryptoKeyVersionId')}")
    if key["purpose"] != _SYMMETRIC or version["state"] != "ENABLED":
        raise failed_precondition(f"Only an enabled version of a key with the purpose {_SYMMETRIC} can be primary.")
    key = KEYS.save(request.world, name, key | {"primary": {"name": version["name"]}})
    return KEYS.view(request.world, Row(kind, name, key))


@SERVICE.post(f"{VERSIONS.path}/{{id}}:destroy")
def destroy_version(request: Request) -> Json:
    _, name, version = VERSIONS.addressed(request)
    if version["state"] not in _USABLE:
        raise failed_precondition(f"The version {name} is {version['state']}, so it cannot be destroyed.")
    delay = seconds(KEYS.require(request.world, _key_of(name))["destroyScheduledDuration"], "destroyScheduledDuration")
    due = timestamp(time.time() + delay)
    request.world.later(delay, _destroy(name, due))
    return VERSIONS.save(request.world, name, version | {"state": "DESTROY_SCHEDULED", "destroyTime": due})


@SERVICE.post(f"{VERSIONS.path}/{{id}}:restore")
def restore_version(request: Request) -> Json:
    _, name, version = VERSIONS.addressed(request)
    if not version.pop("destroyTime", None):
        raise failed_precondition(f"The version {name} is {version['state']}, not DESTROY_SCHEDULED.")
    return VERSIONS.save(request.world, name, version | {"state": "DISABLED"})


@step("kms.destroy_version")
def _destroy(world: World, name: str, due: str) -> None:
    version = VERSIONS.require(world, name)
    if version.pop("destroyTime", None) == due:
        VERSIONS.save(world, name, version | {"state": "DESTROYED", "destroyEventTime": due})
