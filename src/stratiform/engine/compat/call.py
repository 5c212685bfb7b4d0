"""`Call`: a `Lookup` that can also write, through the runner."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal

from stratiform.cloud import Client
from stratiform.cloud.client import Query
from stratiform.cloud.writes import Progress, Witness
from stratiform.engine.decode import decode
from stratiform.engine.encode import encode
from stratiform.engine.identity import name_taken
from stratiform.engine.labels import refresh_labels, with_labels_to_send
from stratiform.engine.pending import deadline_for, progress_of_create
from stratiform.engine.private_state import IMPORTING, OPERATION, PrivateState, Verb
from stratiform.engine.provider import Provider
from stratiform.engine.reconcile.transitions import state_of
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner.run import Run
from stratiform.engine.session import Lookup, Purpose, Reading, Session
from stratiform.schema import Method, RequestId, Response
from stratiform.values import Json, State, Value, clone

_PURPOSES = {"read": Purpose.REFRESH, "look up": Purpose.DATA_SOURCE, "plan": Purpose.PLAN}


class Call(Lookup):
    """One step in one resource's life. `handler` is a `Handler`, or a type from the catalog."""

    def __init__(
        self,
        handler: Any,
        provider: Provider,
        verb: Verb | Literal["plan", "read", "look up"],
        state: State,
        private: Mapping[str, Value],
        prior: State | None = None,
    ) -> None:
        purpose = _PURPOSES.get(verb, Purpose.PROGRESS)
        super().__init__(Session(provider), handler.resource, purpose, state, PrivateState(private), prior)
        self.handler, self.verb = handler, verb
        self.reached = clone(prior if prior and verb == "update" else State({}))
        """The prior state with the patches that have succeeded so far."""
        self.accepted = self.vacant = self.blind = False
        self._run = Run(handler, provider, prior, None if verb == "delete" and prior else state, self.private)
        self._run.session = self

    def start_clock(self, verb: Verb, *, at_least: float = 0) -> None:
        self.deadline = deadline_for(self, self.resource, self.state, verb, at_least)

    def encode(self) -> Json:
        return encode(self.resource.fields, with_labels_to_send(self.state), self.place)

    def decode(self, live: Json, before: State | None) -> State:
        if isinstance(self.handler, ResourceType):
            return state_of(self.handler, Reading(live, before, self.prior, self.private, self.purpose))
        state = decode(self.resource.fields, live, before)
        refresh_labels(state, importing=self.private[IMPORTING])
        self.handler.observe(self, state, before, live)
        return state

    def write(
        self, method: str, path: str, body: Json | None = None, query: Query = None, witness: Witness | None = None
    ) -> Json:
        """Send a write once and wait for it."""
        try:
            return self._run.write(_undeclared_method(self.api, method, path), path, body, query or {}, witness)
        finally:
            self.accepted, self.private = self._run.accepted, self._run.private

    def briefly(self) -> AbstractContextManager[None]:
        return self._run.separate_deadline()

    def busy(self, live: Json) -> bool:
        return self.resource.busy(live)

    def claim(self) -> None:
        """Make sure that the name is free."""
        if self.handler.fetch(self) is not None:
            raise name_taken(self.resource, self.state, self.provider.remedies)
        self.vacant = True

    def created(self) -> Progress:
        ours = self.vacant or self._run.private[OPERATION]
        return progress_of_create(self.resource.status, self.handler.fetch(self) if ours else None)

    def gone(self) -> Progress:
        live = self.handler.fetch(self)
        return Progress.DONE if live is None else Progress.UNDER_WAY if self.busy(live) else Progress.NOT_SEEN

    @contextmanager
    def borrowing(self, what: str, permission: str) -> Iterator[None]:
        essential = self.verb == "look up" and getattr(self.handler, "lookup_must_borrow", False)
        with self.related(what, permission, essential=essential):
            yield


def _undeclared_method(client: Client, http: str, path: str) -> Method:
    """A `Handler` declares no methods, so the service and the path have to tell."""
    response = Response.COMPUTE_OPERATION if client.name == "compute" else Response.OPERATION
    if client.name == "dns":
        response = Response.DNS_CHANGE if path.endswith("/changes") else Response.DNS_OPERATION
    if "/autoscalingPolicies" in path or (response is Response.DNS_OPERATION and http in ("POST", "DELETE")):
        return Method(http, "{self}", Response.OBJECT)
    request_id = RequestId.BODY if path.endswith((":start", ":stop")) else RequestId.QUERY
    return Method(http, "{self}", response, request_id if client.service.request_ids else None)
