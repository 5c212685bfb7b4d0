"""google_compute_instance_from_template: a VM whose arguments are laid over a template."""

from collections.abc import Iterable
from dataclasses import replace

from stratiform.engine import Effect, Lookup, Plan, PrivateState, Proposal, Reading, Transition
from stratiform.engine.steps import AnyStep, Steps
from stratiform.schema import Change
from stratiform.services.compute.instance import Instance
from stratiform.services.compute.instance_from_template import (
    checks,
    external_ip,
    merging,
    preflight,
    steps,
    template_change,
)
from stratiform.services.compute.instance_from_template.fields import INSTANCE_FROM_TEMPLATE
from stratiform.services.compute.instance_from_template.private import OVERRIDES
from stratiform.services.compute.instance_from_template.source import ARGUMENT
from stratiform.services.compute.metadata import keep_omitted_script
from stratiform.values import Diagnostic, Json, State, amended


class InstanceFromTemplate(Instance):
    resource = INSTANCE_FROM_TEMPLATE

    outdated = staticmethod(template_change.outdated)
    update_steps = staticmethod(steps.update)

    def create_steps(self, create: Transition) -> Steps:
        """The steps see the configured values of the arguments that a merge plans as unknown."""
        return super().create_steps(replace(create, planned=amended(create.planned, **create.private[OVERRIDES])))

    def insert_step(self, create: Transition) -> AnyStep:
        return steps.insert(create)

    def adjust_given(self, given: State, live: State) -> None:
        external_ip.clear_excluded(given)
        keep_omitted_script(given, live)

    def complete_config(self, config: State, proposal: Proposal) -> None:
        super().complete_config(config, proposal)
        external_ip.complete_config(config)
        merging.complete_config(config, proposal)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        merging.adjust_plan(planned, proposal)
        external_ip.adjust_plan(planned, proposal.config)
        template_change.adjust_plan(planned, proposal)
        super().adjust_plan(planned, proposal)

    def effect(self, change: Change, planned: State, proposal: Proposal) -> Effect | None:
        if change.path == (ARGUMENT,):
            return template_change.effect(change, proposal)
        return super().effect(change, planned, proposal) or merging.effect(change, proposal)

    def remember_plan(self, plan: Plan) -> PrivateState:
        return template_change.remember_plan(plan, merging.remember_plan(plan, super().remember_plan(plan)))

    def check_plan(self, plan: Plan) -> Iterable[Diagnostic]:
        return [*super().check_plan(plan), *checks.check_plan(plan)]

    def check_live(self, lookup: Lookup, plan: Plan) -> None:
        super().check_live(lookup, plan)
        checks.check_live(lookup, plan)

    def check_create(self, lookup: Lookup, plan: Plan) -> None:
        super().check_create(lookup, plan)
        preflight.check_create(lookup, plan)

    def adjust_state(self, state: State, read: Reading) -> None:
        super().adjust_state(state, read)
        external_ip.adjust_state(state, read)

    def remember(self, lookup: Lookup, state: State, live: Json) -> PrivateState:
        return super().remember(lookup, state, live).without(OVERRIDES)
