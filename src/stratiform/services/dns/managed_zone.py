"""google_dns_managed_zone."""

from collections.abc import Iterator
from contextlib import suppress

from stratiform.cloud import ApiError
from stratiform.engine import Call, Handler, Plan, Update
from stratiform.schema import (
    LOCAL,
    REPLACE,
    SERVER,
    Codec,
    Patch,
    Resource,
    block,
    blocks,
    deletion_policy,
    flag,
    integer,
    labels,
    project,
    strings,
    text,
)
from stratiform.schema.checks import IPV4, IPV6, Check, at_least, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK, by, link
from stratiform.schema.rules import at_least_one
from stratiform.services.dns import checks
from stratiform.services.dns.changes import Edit, Zone, is_zones_own
from stratiform.services.dns.common import listed
from stratiform.services.dns.spelling import DNS_NAME, NAME
from stratiform.values import UNKNOWN, Json, Problem, State


def _put(update: Update) -> None:
    """A PUT must repeat the zone's outputs, and would clear any setting that we do not declare."""
    declared = {field.api for field in ZONE.fields if field.compared} | {"kind"}
    update.request({key: value for key, value in update.live().items() if key not in declared} | update.body())


def _one_spec_per_key_type(config: State) -> Iterator[Problem]:
    specs = config["default_key_specs"]
    types = [] if specs is UNKNOWN else [spec["key_type"] for spec in specs if spec is not UNKNOWN]
    for key_type in _KEY_TYPES:
        if types.count(key_type) > 1:
            detail = f"Give one `default_key_specs` block for {key_type}, not {types.count(key_type)}."
            yield Problem("Conflicting blocks", detail, ("default_key_specs",))


_PUT = Patch(method="PUT", whole=True, send=_put)
_NETWORK = link("global/networks", url=True)
_KEY_TYPES = ("keySigning", "zoneSigning")
_DESCRIPTION = Check("at most 1024 characters", lambda value: len(value) <= 1024)

# fmt: off
ZONE = Resource("google_dns_managed_zone", "A Cloud DNS zone: the records under one DNS name, public or private.", [
    text("name", "The zone's name in its project.", required=True, update=REPLACE, check=resource_name()),
    text("dns_name", "The DNS name at its top, such as `data.example.`.", required=True, update=REPLACE, codec=NAME, check=DNS_NAME),
    project(),
    text("description", "A note for people.", default="Managed by Terraform", check=_DESCRIPTION),
    text("visibility", "Whether the internet sees it, or only chosen networks.", default="public", update=REPLACE, choices=("private", "public")),
    *labels(_PUT),
    block("private_visibility_config", "Who can resolve a private zone.", [
        blocks("networks", "A VPC network that can.", as_set=True, fields=[
            text("network_url", "Its name, id or URL.", required=True, codec=_NETWORK),
        ]),
        blocks("gke_clusters", "A GKE cluster that can.", [
            text("gke_cluster_name", "Its path: `projects/P/locations/L/clusters/NAME`.", required=True, codec=LINK),
        ]),
    ]),
    block("forwarding_config", "Pass the zone's queries to other name servers.", [
        blocks("target_name_servers", "One such server.", as_set=True, min_items=1, rules=(at_least_one("ipv4_address", "ipv6_address", "domain_name"),), fields=[
            text("ipv4_address", "Its IPv4 address.", check=IPV4),
            text("ipv6_address", "Its IPv6 address.", check=IPV6, codec=IP_ADDRESS),
            text("domain_name", "Its DNS name.", check=DNS_NAME, codec=NAME),
            text("forwarding_path", "With `private`, queries always go through the VPC. By default only those to private addresses do.", choices=("default", "private")),
        ]),
    ]),
    block("peering_config", "Answer the zone's queries as another network would.", [
        block("target_network", "That network.", required=True, fields=[
            text("network_url", "Its name, id or URL.", required=True, codec=_NETWORK),
        ]),
    ]),
    block("dnssec_config", "Signing of the zone's records.", default=SERVER, rules=(at_least_one("kind", "non_existence", "state", "default_key_specs"), _one_spec_per_key_type), fields=[
        text("state", "Whether the zone is signed. Unset is off.", codec=Codec(same=by(lambda state: state or "off")), choices=("off", "on", "transfer")),
        text("non_existence", "How the absence of a name is proved. It can change only while `state` is off.", default=SERVER, choices=("nsec", "nsec3")),
        text("kind", "The API's name for this object.", default="dns#managedZoneDnsSecConfig"),
        blocks("default_key_specs", "How the first keys are made: one block for each key type. They can change only while `state` is off.", default=SERVER, fields=[
            text("key_type", "What the key signs: other keys, or the zone.", choices=_KEY_TYPES),
            text("algorithm", "The signature algorithm.", choices=("ecdsap256sha256", "ecdsap384sha384", "rsasha1", "rsasha256", "rsasha512")),
            integer("key_length", "The key's size in bits.", check=at_least(0)),
            text("kind", "The API's name for this object.", default="dns#dnsKeySpec"),
        ]),
    ]),
    block("cloud_logging_config", "Logging of the zone's queries.", default=SERVER, fields=[
        flag("enable_logging", "Whether they go to Cloud Logging.", required=True),
    ]),
    flag("force_destroy", "Delete the zone's records with it, whoever made them.", default=False, update=LOCAL),
    deletion_policy(),
    integer("managed_zone_id", "Google's number for it.", api="id", output=True),
    text("creation_time", "When it was made.", output=True),
    strings("name_servers", "The servers to delegate the zone to.", output=True),
],
    service="dns",
    path="projects/{project}/managedZones/{name}",
    imports=("{project}/{name}", "{name}"),
    identity=("project", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="managedZones",
    update=_PUT,
)
# fmt: on


class ManagedZone(Handler):
    resource = ZONE

    def review(self, plan: Plan) -> None:
        checks.warn(plan, checks.of_zone(plan))

    def delete(self, call: Call) -> None:
        if call.state["force_destroy"]:
            _empty(call)
        try:
            super().delete(call)
        except ApiError as error:
            if "containerNotEmpty" not in error.reasons:
                raise
            holders = ""
            with suppress(ApiError):
                holders = ": " + listed([f"{record['name']} ({record['type']})" for record in _records(call)])
            detail = (
                f"{error.detail}\n\nIt holds records besides its own NS and SOA{holders}\n\n"
                "Delete them, or set `force_destroy = true` and apply that first. If this configuration manages them, "
                "take their `managed_zone` from this resource's `id`, so that they are deleted before it."
            )
            raise Problem("The zone still holds records", detail) from None


def _records(call: Call) -> list[Json]:
    """The record sets that keep the zone from being deleted."""
    records = call.api.items(f"{call.path}/rrsets", "rrsets")
    return [record for record in records if not is_zones_own(record, call.state["dns_name"])]


def _empty(call: Call) -> None:
    zone = Zone(call)
    for batch in zone.batches([Edit(record, None) for record in _records(call)]):
        zone.change(batch)
