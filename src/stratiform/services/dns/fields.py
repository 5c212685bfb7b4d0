"""The arguments that both types of records have, and how they are planned."""

from stratiform.schema import LOCAL, REPLACE, Codec, Patch, flag, text
from stratiform.schema.checks import between
from stratiform.schema.codecs import by
from stratiform.schema.spelling import last_segment
from stratiform.services.dns.codecs import same_values
from stratiform.services.dns.text import TEXT_TYPES, only_lacks_quotes
from stratiform.values import UNKNOWN, State, Value, as_list, as_strings, as_text, known

_ZONE = Codec(same=by(lambda zone: last_segment(zone).lower()))

BY_CHANGE = Patch()
"""The `update=` of all that a change to the zone can edit. `Writer` makes its steps."""
# fmt: off
TYPES = ("A", "AAAA", "ALIAS", "CAA", "CNAME", "DNSKEY", "DS", "HTTPS", "IPSECKEY", "MX", "NAPTR", "NS", "PTR", "SOA",
         "SPF", "SRV", "SSHFP", "SVCB", "TLSA", "TXT")
TTL = between(0, 2**31 - 1)
MANAGED_ZONE = text("managed_zone", "The name or id of the zone.", api=None, required=True, update=REPLACE, codec=_ZONE)
OVERWRITE = flag("overwrite", "Take over a record that exists already, rather than fail.",
                 default=False, update=LOCAL, not_in_upstream=True)
# fmt: on


def shorten_zone(planned: State, config: State) -> None:
    """Plan a zone's name in place of its id."""
    if zone := as_text(config["managed_zone"]):
        planned["managed_zone"] = last_segment(zone).lower()


def planned_values(record_type: Value, wanted: Value, stored: Value) -> Value:
    """The stored values if they mean what is wanted."""
    if not wanted or not stored:
        return wanted
    if not known([record_type, wanted]):
        # Once known it may turn out to be the stored list in another order, so no position can be promised.
        return UNKNOWN
    if None in as_list(wanted):
        return wanted
    new, old = as_strings(wanted), as_strings(stored)
    if record_type in TEXT_TYPES:
        # A value keeps the quotes that it is stored with, so that another edit does not split it into words.
        new = [next((one for one in old if only_lacks_quotes(value.strip(), one)), value) for value in new]
    return stored if same_values(as_text(record_type), new, old) else new
