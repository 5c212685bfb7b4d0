"""Network attachments, the consumer's side of Private Service Connect interfaces."""

from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.compute.links import last, scope_of, url
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL
from stratiform.sandbox.compute.subnetworks import SUBNETWORKS
from stratiform.sandbox.core import Json, World


class NetworkAttachments(Resources):
    fingerprinted = True
    fixed = ("network", "connectionPreference")
    required_fields = ("connectionPreference", "subnetworks")
    links: ClassVar = {"subnetworks": SUBNETWORKS}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        body["network"] = SUBNETWORKS.find(world, body["subnetworks"][0])["network"]
        for link in body["subnetworks"]:
            subnetwork = SUBNETWORKS.find(world, link)
            if subnetwork["network"] != body["network"] or last(subnetwork["region"]) != last(body["region"]):
                raise bad_field("subnetworks", link, "They must be in one network, and in the attachment's region.")
        body["selfLinkWithId"] = url(f"{scope_of(name)}/{self.plural}/{body['id']}")

    def uses(self, body: Json) -> Iterable[str]:
        return [body["network"], *super().uses(body)]


NETWORK_ATTACHMENTS = NetworkAttachments("networkAttachment", REGIONAL).serve(
    "create", "get", "list", "aggregate", "patch", "delete"
)
