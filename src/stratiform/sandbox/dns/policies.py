"""DNS server policies, and the IAM policies of managed zones."""

import re
from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.core import ApiError, Deferred, Json, Reply, Request, invalid, merge_patch
from stratiform.sandbox.dns.record_data import network_url
from stratiform.sandbox.dns.service import SERVICE, absent, bad_value, duplicate
from stratiform.sandbox.dns.zone_settings import NETWORK_URL
from stratiform.sandbox.dns.zones import ZONES
from stratiform.sandbox.iam.policies import serve_policies
from stratiform.sandbox.standard import StandardCollection

_ENTITY = "entity.policy"


class Policies(StandardCollection):
    defaults: ClassVar = {
        "kind": "dns#policy",
        "description": "",
        "enableInboundForwarding": False,
        "enableLogging": False,
    }

    def identifier(self, request: Request, body: Json) -> str:
        return str(body.get("name", ""))

    def identity(self, name: str) -> Json:
        return {"name": name.rpartition("/")[2]}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        body["id"] = old["id"] if old else request.world.new_id()
        for index, network in enumerate(body.get("networks", [])):
            if not re.fullmatch(NETWORK_URL, url := network.get("networkUrl", "")):
                raise bad_value(f"{_ENTITY}.networks[{index}].networkUrl", url)
            network |= {"networkUrl": network_url(url), "kind": "dns#policyNetwork"}
        for used in self.uses(body):
            for other in request.store.rows(self.kind, tag=f"uses:{used}"):
                if other.name != name:
                    raise invalid(f"The network {used} already has the policy '{other.body['name']}'.")

    def uses(self, body: Json) -> Iterable[str]:
        return ["/".join(network["networkUrl"].split("/")[-5:]) for network in body.get("networks", [])]

    def patched(self, request: Request, old: Json) -> Json:
        return merge_patch(old, request.body)

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        for network in self.uses(body):
            raise self.in_use(name, network)

    def list_fields(self, request: Request) -> Json:
        return {"policies": [], "kind": "dns#policiesListResponse"}

    def answer(
        self, request: Request, verb: str, name: str, body: Json, then: Deferred | None, failed: Deferred | None
    ) -> Json | Reply:
        return (
            {"policy": body} if verb in ("patch", "update") else super().answer(request, verb, name, body, then, failed)
        )

    def missing(self, name: str) -> ApiError:
        return absent("parameters.policy", name.rpartition("/")[2])

    def taken(self, name: str) -> ApiError:
        return duplicate(_ENTITY, name.rpartition("/")[2])


POLICIES = Policies(SERVICE, "projects/{project}/policies").serve()
POLICIES.show("DNS policies", {"Inbound forwarding": "enableInboundForwarding", "Logging": "enableLogging"})
serve_policies(ZONES, read="POST")
