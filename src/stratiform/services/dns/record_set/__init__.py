"""google_dns_record_set."""

from stratiform.engine import Lookup, PrivateState, Proposal, Reading, ResourceType
from stratiform.services.dns.changes import Zone, key_of
from stratiform.services.dns.codecs import same_values
from stratiform.services.dns.fields import BY_CHANGE, planned_values, shorten_zone
from stratiform.services.dns.ownership import Ownership
from stratiform.services.dns.record_set import checks, paths, steps
from stratiform.services.dns.record_set.fields import RECORD_SET
from stratiform.values import Json, State, as_strings, as_text, lookup


class RecordSet(ResourceType):
    resource = RECORD_SET

    check_plan = staticmethod(checks.check_plan)
    check_live = staticmethod(checks.check_live)
    check_create = staticmethod(checks.check_create)

    create_steps = staticmethod(steps.create)
    patch_steps = {BY_CHANGE: steps.update}
    delete_steps = staticmethod(steps.delete)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        shorten_zone(planned, proposal.config)
        for block, path in paths.value_lists(planned):
            block["rrdatas"] = planned_values(planned["type"], block["rrdatas"], lookup(proposal.prior, path))

    def fetch(self, cloud: Lookup) -> Json | None:
        key = key_of(cloud.state)
        return Zone(cloud).find(key) if Ownership(cloud).ours([key]) else None

    def adjust_state(self, state: State, reading: Reading) -> None:
        for block, path in paths.value_lists(state):
            typed = as_strings(lookup(reading.before, path))
            if typed and same_values(as_text(state["type"]), typed, as_strings(block["rrdatas"])):
                block["rrdatas"] = typed

    def remember(self, cloud: Lookup, state: State, live: Json) -> PrivateState:
        return Ownership(cloud).after_read([key_of(state)])
