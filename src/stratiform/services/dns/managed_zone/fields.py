"""The declaration of google_dns_managed_zone."""

from stratiform.schema import LOCAL, REPLACE, SERVER, Resource, deletion_policy, labels, project
from stratiform.schema.checks import IPV4, IPV6, Check, at_least, matches, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK, link
from stratiform.schema.constructors import block, blocks, flag, integer, strings, text
from stratiform.schema.rules import at_least_one
from stratiform.services.dns.codecs import DNS_NAME, NAME
from stratiform.services.dns.managed_zone import codecs, paths
from stratiform.services.dns.managed_zone.methods import CREATE, DELETE, PUT
from stratiform.services.dns.managed_zone.rules import KEY_TYPES, doubts, one_spec_per_key_type

_NETWORK = link("global/networks", url=True)
_DESCRIPTION = Check("at most 1024 characters", lambda value: len(value) <= 1024)
_ENDPOINT, _NAMESPACE = (
    matches(
        rf"(.*/)?projects/[^/]+/locations/[^/]+/{collection}/[^/]+/?",
        f"a path such as projects/PROJECT/locations/REGION/{collection}/NAME",
    )
    for collection in ("outboundEndpoints", "namespaces")
)
_DNSSEC_RULES = (at_least_one("kind", "non_existence", "state", "default_key_specs"), one_spec_per_key_type)

# fmt: off
ZONE = Resource("google_dns_managed_zone", "A Cloud DNS zone: the records under one DNS name, public or private.", [
    text("name", "The zone's name in its project.", required=True, update=REPLACE, check=resource_name()),
    text("dns_name", "The DNS name at its top, such as `data.example.`.",
         required=True, update=REPLACE, codec=NAME, check=DNS_NAME),
    project(),
    text("description", "A description.", default="Managed by Terraform", check=_DESCRIPTION),
    text("visibility", "Whether the internet sees it, or only chosen networks.",
         default="public", update=REPLACE, choices=("private", "public")),
    *labels(PUT),
    block("private_visibility_config", "Who can resolve a private zone.", [
        blocks("networks", "A VPC network that can.", as_set=True, fields=[
            text("network_url", "Its name, id or URL.", required=True, codec=_NETWORK),
        ]),
        blocks("gke_clusters", "A GKE cluster that can.", [
            text("gke_cluster_name", "Its path: `projects/P/locations/L/clusters/NAME`.", required=True, codec=LINK),
        ]),
    ]),
    block("forwarding_config", "Pass the zone's queries to other name servers.", [
        blocks("target_name_servers", "One such server.",
                as_set=True, min_items=1, rules=(at_least_one("ipv4_address", "ipv6_address", "domain_name"),), fields=[
            text("ipv4_address", "Its IPv4 address.", check=IPV4),
            text("ipv6_address", "Its IPv6 address.", check=IPV6, codec=IP_ADDRESS),
            text("domain_name", "Its DNS name.", check=DNS_NAME, codec=NAME),
            text("forwarding_path",
                 "With `private`, queries always go through the VPC. By default only those to private addresses do.",
                 choices=("default", "private")),
        ]),
        blocks("outbound_endpoints",
                "An outbound endpoint that the queries leave through. The block needs a name server too.",
                default=SERVER, upstream_computed=False, as_set=True, not_in_upstream=True, fields=[
            text("name", "Its path.", required=True, codec=codecs.PATH, check=_ENDPOINT),
        ]),
    ]),
    block("peering_config", "Answer the zone's queries as another network would.", [
        block("target_network", "That network.", required=True, fields=[
            text("network_url", "Its name, id or URL.", required=True, codec=_NETWORK),
        ]),
    ]),
    flag("reverse_lookup", "Whether Google answers reverse lookups for the VMs of a private zone's networks.",
         api="reverseLookupConfig", default=SERVER, update=REPLACE, codec=codecs.PRESENCE, not_in_upstream=True),
    block("service_directory_config", "Answer the zone's queries from Service Directory.",
            default=SERVER, upstream_computed=False, not_in_upstream=True, fields=[
        block("namespace", "The namespace whose services it has names for.", required=True, fields=[
            text("namespace_url", "Its path or URL. A zone can move to another in place, but gains its first one only "
                 "by a replacement.", required=True, codec=codecs.NAMESPACE, check=_NAMESPACE,
                 replace_if=lambda change, _: not change.old),
        ]),
    ]),
    text("name_server_set", "The name servers that Google has set aside for you, if it has.",
         default=SERVER, update=REPLACE, check=matches(r"\S+", "a name with no spaces"), not_in_upstream=True),
    block("dnssec_config", "Signing of the zone's records.", default=SERVER, rules=_DNSSEC_RULES, fields=[
        text("state", "Whether the zone is signed. Unset is off.",
             absent_means="off", choices=("off", "on", "transfer")),
        text("non_existence", "How the absence of a name is proved. It can change only while `state` is off.",
             default=SERVER, choices=("nsec", "nsec3")),
        text("kind", "The API's name for this object.", default="dns#managedZoneDnsSecConfig"),
        blocks("default_key_specs",
                "How the first keys are made: one block for each key type. They can change only while `state` is off.",
                default=SERVER, fields=[
            text("key_type", "What the key signs: other keys, or the zone.", choices=KEY_TYPES),
            text("algorithm", "The signature algorithm.",
                 choices=("ecdsap256sha256", "ecdsap384sha384", "rsasha1", "rsasha256", "rsasha512")),
            integer("key_length", "The key's size in bits.", check=at_least(0)),
            text("kind", "The API's name for this object.", default="dns#dnsKeySpec"),
        ]),
    ]),
    block("cloud_logging_config", "Logging of the zone's queries.", default=SERVER, fields=[
        flag("enable_logging", "Whether they go to Cloud Logging.", required=True),
    ]),
    flag("force_destroy", "Delete the zone's records with it, whoever made them.", default=False, update=LOCAL),
    deletion_policy(),
    integer("managed_zone_id", "Its numeric id.", api="id", output=True),
    text("creation_time", "When it was made.", output=True),
    strings("name_servers", "The servers to delegate the zone to.", output=True),
],
    service="dns",
    path="projects/{project}/managedZones/{name}",
    create=CREATE,
    delete=DELETE,
    imports=("{project}/{name}", "{name}"),
    identity=("project", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="managedZones",
    update=PUT,
    rules=(doubts,),
    attributes=paths.ALL,
)
# fmt: on
