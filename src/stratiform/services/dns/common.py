"""What the two resources that hold records share."""

from collections.abc import Iterable

from stratiform.engine import Call, Plan
from stratiform.schema import LOCAL, REPLACE, Codec, Field, Patch, flag, text
from stratiform.schema.change import Unsent
from stratiform.schema.checks import between
from stratiform.schema.codecs import by
from stratiform.schema.spelling import last_segment, segment_after
from stratiform.services.dns.changes import Zone
from stratiform.services.dns.spelling import in_zone, same_values
from stratiform.services.dns.text import TEXT_TYPES, only_lacks_quotes
from stratiform.values import UNKNOWN, Value, known

_MOST_NAMES_SHOWN = 10
_ZONE = Codec(same=by(lambda zone: last_segment(zone).lower()))

# fmt: off
TYPES = ("A", "AAAA", "ALIAS", "CAA", "CNAME", "DNSKEY", "DS", "HTTPS", "IPSECKEY", "MX", "NAPTR", "NS", "PTR", "SOA", "SPF", "SRV", "SSHFP", "SVCB", "TLSA", "TXT")
TTL = between(0, 2**31 - 1)
MANAGED_ZONE = text("managed_zone", "The name or id of the zone.", api=None, required=True, update=REPLACE, codec=_ZONE)
OVERWRITE = flag("overwrite", "Take over a record that exists already, rather than fail.", default=False, update=LOCAL, extra=True)
# fmt: on


def record_type(update: Patch | Unsent, api: str | None = "type") -> Field:
    return text("type", "The kind of record.", api=api, required=True, update=update, choices=TYPES)


def shorten_zone(plan: Plan) -> None:
    """A zone's id stands for its name, as long as it is in the resource's project."""
    given, project = plan.config["managed_zone"], plan.planned["project"]
    if not isinstance(given, str):
        return
    plan.planned["managed_zone"] = last_segment(given).lower()
    owner = segment_after(given, "projects")
    if owner and project not in (UNKNOWN, owner):
        detail = f'{given} is not in the project {project}. Set `project = "{owner}"` on this resource.'
        plan.diagnostics.error("The zone is in another project", detail, ("managed_zone",))


def planned_values(record_type: Value, wanted: Value, stored: Value) -> Value:
    """The stored values if they mean what is wanted."""
    if not wanted or not stored:
        return wanted
    if not known([record_type, wanted]):
        # Once known it may turn out to be the stored list in another order, so no position can be promised.
        return UNKNOWN
    if None in wanted:
        return wanted
    if record_type in TEXT_TYPES:
        # A value keeps the quotes that it is stored with, so that another edit does not split it into words.
        wanted = [next((one for one in stored if only_lacks_quotes(value.strip(), one)), value) for value in wanted]
    return stored if same_values(record_type, wanted, stored) else wanted


def listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES_SHOWN
    return ", ".join(names[:_MOST_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def outside(names: Iterable[str], dns_name: str) -> str:
    """A message about the names that are not in the zone, if there are any."""
    strays = [name for name in names if not in_zone(name, dns_name)]
    return f"The zone holds only names that end in {dns_name}, unlike {listed(strays)}" if strays else ""


def warn_of_names_outside(call: Call, names: Iterable[str]) -> None:
    """Only a warning, since this apply may replace the zone."""
    if known([call.state["project"], call.state["managed_zone"]]):
        dns_name = call.api.look_up(Zone(call).path).get("dnsName")
        if dns_name and (detail := outside(names, dns_name)):
            call.diagnostics.warn("A name is outside the zone", detail)
