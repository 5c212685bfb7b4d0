"""google_compute_subnetwork."""

from collections.abc import Iterator

from stratiform.engine import Plan, Proposal, Reading, ResourceType
from stratiform.services.compute.subnetwork import steps
from stratiform.services.compute.subnetwork.fields import SUBNETWORK
from stratiform.services.compute.subnetwork.methods import LOGGING
from stratiform.values import UNKNOWN, Diagnostic, State, dig, is_set, warning


class Subnetwork(ResourceType):
    resource = SUBNETWORK
    create_steps = staticmethod(steps.create)
    patch_steps = {LOGGING: steps.logging}
    delete_steps = staticmethod(steps.delete)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        clears = proposal.config["send_secondary_ip_range_if_empty"]
        if clears and not proposal.config["secondary_ip_range"]:
            planned["secondary_ip_range"] = UNKNOWN if clears is UNKNOWN else []

    def check_plan(self, plan: Plan) -> Iterator[Diagnostic]:
        stored, planned = dig(plan.prior, "ipv6_access_type"), plan.planned["ipv6_access_type"]
        if stored and is_set(planned) and planned != stored and not plan.replace:
            detail = (
                f"It is {stored}, and Google's API reference says that it cannot change once it is set. "
                f"If Google refuses the update, {plan.remedies.replace}."
            )
            yield warning("Google may refuse this ipv6_access_type", detail, ("ipv6_access_type",))

    def adjust_state(self, state: State, reading: Reading) -> None:
        # Google keeps the settings of logs that were turned off.
        if not dig(reading.live, "logConfig.enable"):
            state["log_config"] = []
