"""Firewall rules. They are stored and checked; no packet ever meets one."""

from collections.abc import Iterable

from stratiform.sandbox.compute.networks import network_link
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL
from stratiform.sandbox.core import Json, World, invalid

_DEFAULTS = {"description": "", "direction": "INGRESS", "priority": 1000, "disabled": False}
_SOURCES = {"sourceRanges", "sourceTags", "sourceServiceAccounts"}


class Firewalls(Resources):
    fixed = ("direction",)

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        body |= {**_DEFAULTS, **body, "network": network_link(world, name, body, "global/networks/default")}
        body["logConfig"] = {"enable": False, **body.get("logConfig", {})}
        if ("allowed" in body) == ("denied" in body):
            raise invalid("A firewall rule needs exactly one of 'allowed' and 'denied'.")
        if not 0 <= body["priority"] <= 65535:
            raise bad_field("priority", body["priority"], "Must be from 0 to 65535.")
        if body["direction"] == "EGRESS":
            body.setdefault("destinationRanges", ["0.0.0.0/0"])
        elif not _SOURCES & body.keys():
            body["sourceRanges"] = ["0.0.0.0/0"]

    def uses(self, body: Json) -> Iterable[str]:
        return [body["network"]]


FIREWALLS = Firewalls("firewall", GLOBAL).serve("create", "get", "list", "patch", "update", "delete")
