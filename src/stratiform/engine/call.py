"""What a hook gets to reach the cloud with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from stratiform.cloud import ApiError, Client, Deadline, OperationFailed, operations, path_to, writes
from stratiform.cloud.client import Query
from stratiform.cloud.writes import Progress, Witness
from stratiform.engine.decode import decode
from stratiform.engine.encode import encode
from stratiform.engine.identity import name_taken
from stratiform.engine.labels import refresh_labels
from stratiform.engine.private import Private
from stratiform.engine.provider import Provider
from stratiform.engine.session import Session
from stratiform.schema import Method, RequestId, Response
from stratiform.schema.spelling import region_of, seconds
from stratiform.values import UNKNOWN, Json, Problem, State, clone, dig

if TYPE_CHECKING:
    from stratiform.engine.handler import Handler

Verb = Literal["plan", "create", "read", "update", "delete", "look up"]
_DEFAULT_MINUTES = 20
_BRIEF_SECONDS = 5


def method_of(client: Client, http: str, path: str) -> Method:
    """What a write at this path most likely is. A declaration states it."""
    response = {"compute": Response.COMPUTE_OPERATION, "dns": Response.DNS_OPERATION}.get(
        client.name, Response.OPERATION
    )
    if client.name == "dns" and path.endswith("/changes"):
        response = Response.DNS_CHANGE
    elif "/autoscalingPolicies" in path or (client.name == "dns" and http in ("POST", "DELETE")):
        return Method(http, path, Response.OBJECT)
    in_body = path.endswith((":start", ":stop"))
    request_id = RequestId.BODY if in_body else RequestId.QUERY
    return Method(http, path, response, request_id if client.service.request_ids else None)


class Call(Session):
    """One step in one resource's life."""

    def __init__(
        self,
        handler: Handler,
        provider: Provider,
        verb: Verb,
        state: State,
        private: Private,
        prior: State | None = None,
    ) -> None:
        super().__init__(provider)
        self.handler = handler
        self.resource = handler.resource
        self.verb = verb
        self.state = state
        """As planned for a create or an update, and otherwise as stored."""
        self.prior = prior
        """As stored before this step; None for a create."""
        self.reached: State = clone(prior) if verb == "update" else {}
        """The prior state with the patches that have succeeded so far."""
        self.private = private
        self.accepted = False
        """Google has accepted a write."""
        self.vacant = False
        """The name was seen to be free before the create, so an object that has it now is ours."""
        self.blind = False
        """We were not allowed to look at the name before the create."""

    def start_clock(self, verb: str, *, at_least: float = 0) -> None:
        limit = seconds(dig(self.state, f"timeouts.{verb}") or "")
        limit = limit or 60 * self.resource.timeouts.get(verb, _DEFAULT_MINUTES)
        self.deadline = Deadline(max(limit, at_least), self.provider.cloud.stop)

    @property
    def project(self) -> str | None:
        return None if self.state.get("project") is UNKNOWN else self.place.get("project")

    @property
    def api(self) -> Client:
        return self.client(self.resource.service)

    @property
    def path(self) -> str:
        return path_to(self.resource.path, self.state)

    @property
    def place(self) -> dict[str, str]:
        """The project, region and zone: the resource's own, or else the provider's."""
        place: dict[str, str] = {}
        for source in (self.provider.settings, self.state):
            given = {name: source.get(name) for name in ("project", "region", "zone")}
            given = {name: value for name, value in given.items() if value and value is not UNKNOWN}
            place |= {"region": region_of(zone)} if (zone := given.get("zone")) else {}
            place |= {name: str(value) for name, value in given.items()}
        return place

    def find(self, path: str, listed_as: str = "") -> Json | None:
        """An object of the resource's service. A refresh may take it from a list that it shares with others."""
        if listed_as and self.verb == "read":
            return self.api.find_shared(path, listed_as, "{name}/{type}" if listed_as == "rrsets" else "{name}")
        return self.api.find(path)

    def encode(self) -> Json:
        """The whole planned object, as the API spells it."""
        state = self.state
        if state.get("effective_labels") is UNKNOWN:
            state = state | {"effective_labels": state["terraform_labels"]}
        return encode(self.resource.fields, state, self.place)

    def decode(self, live: Json, before: State | None) -> State:
        state = decode(self.resource.fields, live, before)
        if "effective_labels" in state:
            refresh_labels(state, importing=bool(self.private.get("importing")))
        self.handler.observe(self, state, before, live)
        return state

    def write(
        self, method: str, path: str, body: Json | None = None, query: Query = None, witness: Witness | None = None
    ) -> Json:
        """Send a write once and wait for it. The witness tells its progress if the answer or the polls fail.

        Returns the finished operation, the answer if there was no operation, or nothing if only the witness told.
        """
        declared = method_of(self.api, method, path)
        answer = writes.start(self.api, declared, path, body, query, witness)
        self.accepted = True
        operation = None if answer is None else operations.operation_in(answer, declared.response, path)
        if answer is not None and operation is None:
            return answer
        # Recorded first, so that state has it if we stop waiting.
        self.private["operation"] = {"verb": self.verb, "path": operation.path if operation else None}
        try:
            finished = writes.finish(self.api, operation, witness)
        except (OperationFailed, writes.SeenToFail):
            del self.private["operation"]
            raise
        del self.private["operation"]
        return finished

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Gives the reads inside a short time of their own, whatever is left of the step's."""
        deadline = self.deadline
        self.deadline = self.api.briefly().deadline.within(_BRIEF_SECONDS)
        try:
            yield
        finally:
            self.deadline = deadline

    def busy(self, live: Json) -> bool:
        status = self.resource.status
        return status is not None and dig(live, status.api) in status.busy

    def claim(self) -> None:
        """Look before creating: only then does finding the object after a lost answer prove that it is ours."""
        try:
            live = self.handler.fetch(self)
        except ApiError as error:
            # The right to read may come only with the object, and a requestId proves nearly as much.
            if error.status != 403 or not method_of(self.api, "POST", self.path).request_id:
                raise
            self.blind = True
            return
        if live is not None:
            raise name_taken(self.resource, self.state)
        self.vacant = True

    def created(self) -> Progress:
        """The witness of a create. An object of that name is ours only if the name was free, or Google said yes."""
        live = self.handler.fetch(self) if self.vacant or "operation" in self.private else None
        status = self.resource.status
        if live is None:
            return Progress.NOT_SEEN
        if status and dig(live, status.api) in status.failed:
            reason = status.detail and dig(live, status.detail)
            raise writes.SeenToFail(reason or f"Its state is {dig(live, status.api)}.")
        return Progress.UNDER_WAY if self.busy(live) else Progress.DONE

    def gone(self) -> Progress:
        """The witness of a delete."""
        live = self.handler.fetch(self)
        return Progress.DONE if live is None else Progress.UNDER_WAY if self.busy(live) else Progress.NOT_SEEN

    @contextmanager
    def borrowing(self, what: str, permission: str) -> Iterator[None]:
        """For reading another API's attributes: if it refuses or fails, warn, and the previous values stand."""
        try:
            yield
        except ApiError as error:
            need = f"Reading them needs the permission {permission}."
            if self.verb == "look up" and self.handler.lookup_must_borrow:
                raise Problem(f"Could not read {what}", f"{error.detail}\n\n{need}") from None
            self.diagnostics.warn(f"Could not read {what}", f"{error.detail}\n\nAny previous values are kept. {need}")
