"""google_compute_network."""

from collections.abc import Iterator

from stratiform.engine import Plan, Proposal, ResourceType, Transition
from stratiform.engine.steps import Delete, Steps
from stratiform.services.common.in_use import explain_in_use
from stratiform.services.compute.network import steps
from stratiform.services.compute.network.fields import NETWORK
from stratiform.services.compute.network.methods import ROUTING
from stratiform.values import UNKNOWN, Diagnostic, State, warning


class Network(ResourceType):
    resource = NETWORK
    create_steps = staticmethod(steps.create)
    patch_steps = {ROUTING: steps.routing}

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        """Plan `bgp_always_compare_med` as false if the update clears it."""
        clears, mode = planned["delete_bgp_always_compare_med"], planned["bgp_best_path_selection_mode"]
        if planned["bgp_always_compare_med"] is not True or proposal.config["bgp_always_compare_med"] is True:
            return
        if clears is True or mode == "LEGACY":
            planned["bgp_always_compare_med"] = False
        elif UNKNOWN in (clears, mode):
            planned["bgp_always_compare_med"] = UNKNOWN

    def check_plan(self, plan: Plan) -> Iterator[Diagnostic]:
        name = "delete_default_routes_on_create"
        if plan.touches(name) and not plan.replace:
            detail = (
                "It counts only when the network is created, so this plan leaves its routes as they are. Add or delete "
                f"the route to the internet yourself, or {plan.remedies.replace}."
            )
            yield warning(f"Editing `{name}` changes nothing", detail, (name,))

    def delete_steps(self, delete: Transition) -> Steps:
        return [Delete(explain=explain_in_use)]
