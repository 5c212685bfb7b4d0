"""A resource type: its declaration, and the hooks that an irregular one may override.

A hook whose first parameter is a state edits that state, which is its own copy. All else that a hook is given is
read-only. docs/architecture.md shows the order in which the hooks run.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

from stratiform.cloud import path_to
from stratiform.engine.patch_request import PatchRequest
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Effect, Plan, Proposal
from stratiform.engine.session import Lookup, Reading
from stratiform.engine.steps import Create, Delete, Steps
from stratiform.engine.transition import Transition
from stratiform.schema import Change, Patch, Read, Resource, Status
from stratiform.schema.spelling import last_segment
from stratiform.values import Diagnostic, Doubt, Json, Problem, State, dig


class Deciding:
    """The hooks that decide what to do. None does I/O."""

    resource: ClassVar[Resource]
    patch_steps: ClassVar[Mapping[Patch, Callable[[PatchRequest], Steps]]] = {}
    """For each patch that is not one plain request, the function that makes its steps."""

    def __init_subclass__(cls) -> None:
        if "resource" in vars(cls):
            cls.resource.check_paths()

    def adjust_given(self, given: State, live: State, /) -> None:
        """With no stored state, what is None keeps its live value. Amend arguments that overlap with others."""

    def complete_config(self, config: State, proposal: Proposal, /) -> None:
        """Rewrite the configuration, before anything is planned from it."""

    def adjust_plan(self, planned: State, proposal: Proposal, /) -> None:
        """Amend the planned state, before it is compared with the stored one."""

    def effect(self, change: Change, planned: State, proposal: Proposal, /) -> Effect | None:
        """What comes of a change, where its field's options cannot tell. The engine may still keep the object."""
        return None

    def unreported(self, change: Change, planned: State, proposal: Proposal, /) -> bool:
        """Whether an import could not have read this argument, so that giving it is no reason to replace."""
        return change.field.read is Read.NEVER and not change.field.no_change_if

    def outdated(self, planned: State, proposal: Proposal, /) -> bool:
        """Whether an earlier apply found that the object must be replaced, although no argument differs."""
        return False

    def remember_plan(self, plan: Plan, /) -> PrivateState:
        """Add what the steps need to know of the configuration, which an apply is not given."""
        return plan.private

    def check_plan(self, plan: Plan, /) -> Iterable[Diagnostic]:
        """Warnings and errors about a finished plan. It runs for an empty plan too."""
        return ()

    def doubts(self, plan: Plan, /) -> Iterable[Doubt]:
        """What Google may refuse of the values that a create or an update sends, where validation cannot tell."""
        return ()

    def create_steps(self, create: Transition, /) -> Steps:
        return [Create(create.encode())]

    def create_status(self, state: State, /) -> Status | None:
        """The statuses that mean that a create goes on or has failed, if they depend on the object's arguments."""
        return self.resource.status

    def correct_prior(self, prior: State, planned: State, private: PrivateState, /) -> None:
        """Where state holds a configured value that the object lacks, put in the live one, so that it is sent."""

    def sends_first(self, update: Transition, /) -> Iterable[tuple[Patch, Patch]]:
        """Pairs of patches of which, in this update, the first must go before the second, whatever their `order`."""
        return ()

    def update_steps(self, update: Transition, patches: Steps, /) -> Steps:
        """The steps of the patches, with any that must come before or after them all."""
        return patches

    def delete_steps(self, delete: Transition, /) -> Steps:
        return [Delete()]

    def status_steps(self, transition: Transition, live: Json, wanted: str, /) -> Steps:
        """The writes that take an object at rest to another status."""
        raise NotImplementedError

    def refuse_status_change(self, transition: Transition, status: str, needed: str, /) -> Problem | None:
        """Why the object may not be taken out of its status for an update, if the user has not allowed it."""
        return None

    def adjust_state(self, state: State, reading: Reading, /) -> None:
        """Amend a freshly decoded state."""


class ResourceType(Deciding):
    """Adds the hooks that read the cloud."""

    def fetch(self, lookup: Lookup, /) -> Json | None:
        """The live object, or None if it is gone."""
        return lookup.find(lookup.path, self.resource.listed_as, self.resource.listed_by)

    def fetch_all(self, lookup: Lookup, /) -> Iterable[tuple[State, Json]]:
        """Each live object in the place that `lookup.state` gives, with the arguments that tell it from the others."""
        resource = self.resource
        own = [name for name in resource.path_arguments if name not in resource.scope]
        key = resource.listed_as or resource.collection.rpartition("/")[2]
        for live in lookup.api.items(path_to(resource.collection, lookup.state), key):
            names = [dig(live, resource.by_path[name].api or resource.listed_by.strip("{}")) for name in own]
            # An item may give a whole path for its name.
            names = [last_segment(name) if name.startswith("projects/") else name for name in names]
            yield State(dict(zip(own, names, strict=True))), live

    def read_ahead(self, lookup: Lookup, /) -> None:
        """Before a refresh, pass to `lookup.read_ahead` what the stored state says that `read_related` will need."""

    def read_related(self, state: State, lookup: Lookup, live: Json, /) -> None:
        """Add attributes from another API, inside `lookup.related`. `lookup.prior` has their previous values."""

    def remember(self, lookup: Lookup, state: State, live: Json, /) -> PrivateState:
        """Add what a later plan needs to know of the object, and that no attribute shows."""
        return lookup.private

    def stands_for(self, lookup: Lookup, change: Change, /) -> bool | None:
        """For a field that `resolves`: whether the new value means the stored one. None if it cannot be told."""
        return False

    def explain_failed_create(self, lookup: Lookup, failure: Problem, /) -> Problem | None:
        """Better words for a create that Google accepted and that then failed, such as with the end of a log."""
        return None

    def check_live(self, lookup: Lookup, plan: Plan, /) -> None:
        """Add diagnostics to a plan that is not empty. A replacement comes as its create. An ApiError is ignored."""

    def check_create(self, lookup: Lookup, plan: Plan, /) -> None:
        """The same for a create or a replacement only, and not if the provider has `preflight = false`."""
