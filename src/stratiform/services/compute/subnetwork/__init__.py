"""google_compute_subnetwork."""

from stratiform.engine import Proposal, Reading, ResourceType
from stratiform.services.compute.subnetwork import steps
from stratiform.services.compute.subnetwork.fields import SUBNETWORK
from stratiform.services.compute.subnetwork.methods import LOGGING
from stratiform.values import UNKNOWN, State, dig


class Subnetwork(ResourceType):
    resource = SUBNETWORK
    create_steps = staticmethod(steps.create)
    patch_steps = {LOGGING: steps.logging}
    delete_steps = staticmethod(steps.delete)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        clears = proposal.config["send_secondary_ip_range_if_empty"]
        if clears and not proposal.config["secondary_ip_range"]:
            planned["secondary_ip_range"] = UNKNOWN if clears is UNKNOWN else []

    def adjust_state(self, state: State, reading: Reading) -> None:
        # Google keeps the settings of logs that were turned off.
        if not dig(reading.live, "logConfig.enable"):
            state["log_config"] = []
