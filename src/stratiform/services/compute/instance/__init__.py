"""The life of a VM, however it was created, and the google_compute_instance data source."""

from collections.abc import Iterable

from stratiform.engine import (
    Effect,
    Lookup,
    Plan,
    PrivateState,
    Proposal,
    Reading,
    ResourceReader,
    ResourceType,
    Session,
    Transition,
)
from stratiform.engine.identity import parse_id
from stratiform.engine.steps import AnyStep, Steps
from stratiform.schema import Change
from stratiform.services.compute.common import find_with_partner_metadata
from stratiform.services.compute.instance import (
    checks,
    partner_steps,
    planning,
    reading,
    security_policy,
    status,
    steps,
)
from stratiform.services.compute.instance.fields import DATA_SOURCE, INSTANCE
from stratiform.values import Diagnostic, Json, State, amended, as_text


class Instance(ResourceType):
    """A resource type adds its own declaration and `insert_step`, and may extend the hooks that are methods."""

    resource = INSTANCE

    unreported = staticmethod(planning.unreported)
    patch_steps = steps.PATCH_STEPS
    status_steps = staticmethod(status.steps)
    refuse_status_change = staticmethod(status.refuse_status_change)
    delete_steps = staticmethod(steps.delete)
    fetch = staticmethod(find_with_partner_metadata)
    read_ahead = staticmethod(reading.read_ahead)
    read_related = staticmethod(reading.read_related)
    stands_for = staticmethod(reading.stands_for)

    def insert_step(self, create: Transition) -> AnyStep:
        """The step that creates the VM."""
        raise NotImplementedError

    def create_steps(self, create: Transition) -> Steps:
        settings = (*security_policy.after_create(create), *partner_steps.after_create(create))
        return [self.insert_step(create), *settings, *status.after_create(create)]

    def complete_config(self, config: State, proposal: Proposal) -> None:
        planning.complete_config(config, proposal)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        planning.adjust_plan(planned, proposal)

    def effect(self, change: Change, planned: State, proposal: Proposal) -> Effect | None:
        return planning.effect(change, planned, proposal)

    def remember_plan(self, plan: Plan) -> PrivateState:
        return status.remember_permission(plan)

    def check_plan(self, plan: Plan) -> Iterable[Diagnostic]:
        return checks.check_plan(plan)

    def check_live(self, lookup: Lookup, plan: Plan) -> None:
        checks.check_live(lookup, plan)

    def check_create(self, lookup: Lookup, plan: Plan) -> None:
        checks.check_create(lookup, plan)

    def adjust_state(self, state: State, read: Reading) -> None:
        reading.adjust_state(state, read)

    def remember(self, lookup: Lookup, state: State, live: Json) -> PrivateState:
        return reading.remember(lookup, state)


class InstanceReader(ResourceReader):
    kind = Instance()
    declaration = DATA_SOURCE

    def read(self, session: Session, config: State) -> State:
        where = State({name: config[name] for name in INSTANCE.path_arguments})
        link = as_text(config["self_link"] or (config["name"] if "/" in as_text(config["name"]) else None))
        found = super().read(session, amended(where, **parse_id(INSTANCE, link)) if link else where)
        # Unlike upstream's other data sources, this one leaves it null.
        return amended(found, deletion_policy=None)
