"""Secrets and their versions. A version's data is a row of its own, which only `access` reads."""

import base64
import functools
import time

from stratiform.sandbox.core import (
    ErrorShape,
    Json,
    Request,
    Service,
    failed_precondition,
    invalid,
    owned_by,
    project_number,
    timestamp,
)
from stratiform.sandbox.iam.policies import serve_policies
from stratiform.sandbox.protojson import seconds
from stratiform.sandbox.standard import LOCATION, StandardCollection

SERVICE = Service(
    name="secretmanager",
    title="Secret Manager",
    base="/secretmanager/v1/",
    discovery="secretmanager.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT": "/secretmanager/v1/",
        "GOOGLE_SECRET_MANAGER_REGIONAL_CUSTOM_ENDPOINT": "/secretmanager/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER": "/secretmanager/",
    },
)

LARGEST_PAYLOAD = 64 * 1024
_PAYLOAD = "secretmanager.payload"
_CENTURY = 36_500 * 86_400


class _NamedByNumber(StandardCollection):
    """Secret Manager writes the project's number in every name."""

    def identity(self, name: str) -> Json:
        _, project, rest = name.split("/", 2)
        return {"name": f"projects/{project_number(project)}/{rest}"}


class Secrets(_NamedByNumber):
    id_pattern = r"[a-zA-Z0-9_-]{1,255}"

    def __init__(self, scope: str) -> None:
        super().__init__(SERVICE, f"{scope}/secrets")
        # hashicorp/google changes a replication's keys in place, so only its kind and its locations are fixed.
        self.fixed = tuple(field for field in self.fixed if field != "replication")

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        if len(body.get("replication", {})) != (0 if "location" in request.params else 1):
            raise invalid("A global secret needs automatic or userManaged replication, and a regional secret has none.")
        if old and _replicas(old) != _replicas(body):
            raise invalid("The locations of a secret's replication cannot be changed.")
        if "ttl" in body:
            body["expireTime"] = timestamp(time.time() + seconds(body["ttl"], "ttl", 60, _CENTURY))
        if "rotation" in body and "topics" not in body:
            raise invalid("A secret with a rotation needs at least one topic.")
        for alias, number in body.get("versionAliases", {}).items():
            if not request.store.get(VERSIONS.kind, f"{name}/versions/{number}"):
                raise invalid(f"The alias '{alias}' names version {number}, which the secret does not have.")


def _replicas(secret: Json) -> list[str]:
    replicas = secret.get("replication", {}).get("userManaged", {}).get("replicas", [])
    return sorted(replica.get("location", "") for replica in replicas)


class Versions(_NamedByNumber):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__(SERVICE, f"{secrets.path}/{{secret}}/versions", secrets)
        self.secrets = secrets
        SERVICE.post(f"{secrets.path}/{{id}}:addVersion")(self.add)
        SERVICE.get(f"{self.path}/{{id}}:access")(self.access)
        for verb, state in (("enable", "ENABLED"), ("disable", "DISABLED"), ("destroy", "DESTROYED")):
            SERVICE.post(f"{self.path}/{{id}}:{verb}")(functools.partial(self.enter, state))

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        """A version is addressed by its number, an alias or "latest"."""
        secret, _, wanted = super().name_of(request, identifier).rsplit("/", 2)
        if wanted == "latest":
            wanted = str(self._newest(request, secret) or wanted)
        aliases = self.secrets.require(request.world, secret).get("versionAliases", {})
        return f"{secret}/versions/{aliases.get(wanted, wanted)}"

    def _newest(self, request: Request, secret: str, add: int = 0) -> int:
        # A new secret with an old one's name counts from 1 again.
        created = self.secrets.require(request.world, secret)["createTime"]
        return request.store.next(f"versions of {secret} since {created}", add)

    def add(self, request: Request) -> Json:
        secret = self.secrets.addressed(request).name
        payload = request.body.get("payload", {})
        try:
            data = base64.b64decode(payload.get("data", "") + "==", altchars="-_")
        except ValueError:
            raise invalid("The payload's data must be in base64.") from None
        if not 0 < len(data) <= LARGEST_PAYLOAD:
            raise invalid(f"The payload must hold from 1 to {LARGEST_PAYLOAD} bytes.")
        name = f"{secret}/versions/{self._newest(request, secret, 1)}"
        kept = payload | {"data": base64.b64encode(data).decode()}
        request.store.put(_PAYLOAD, name, kept, tags=[owned_by(self.kind, name)])
        version = self.prepare(request, name, {}, None)
        version |= {"state": "ENABLED", "clientSpecifiedPayloadChecksum": "dataCrc32c" in payload}
        return self.save(request.world, name, version)

    def access(self, request: Request) -> Json:
        _, name, version = self.addressed(request)
        if version["state"] != "ENABLED":
            raise failed_precondition(f"Secret Version [{version['name']}] is in {version['state']} state.")
        return {"name": version["name"], "payload": request.store.get(_PAYLOAD, name)}

    def enter(self, state: str, request: Request) -> Json:
        _, name, old = self.addressed(request)
        if old["state"] == "DESTROYED":
            raise failed_precondition(f"Secret Version [{old['name']}] is already destroyed.")
        self.check_etag(request, request.body.get("etag"), old)
        version = self.prepare(request, name, {}, old) | {"state": state}
        if state == "DESTROYED":
            request.store.delete(_PAYLOAD, name)
            version["destroyTime"] = timestamp()
        return self.save(request.world, name, version)


SECRETS, REGIONAL_SECRETS = Secrets("projects/{project}").serve(), Secrets(LOCATION).serve()
SECRETS.show("Secrets", {"Created": "createTime", "Expires": "expireTime"})
serve_policies(SECRETS)
serve_policies(REGIONAL_SECRETS)
VERSIONS, REGIONAL_VERSIONS = Versions(SECRETS).serve(), Versions(REGIONAL_SECRETS).serve()
VERSIONS.show("Secret versions", {"State": "state", "Created": "createTime"})
