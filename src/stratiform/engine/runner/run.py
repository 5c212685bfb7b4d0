"""One apply of one resource: how far it has got, and sending a write and waiting for it."""

from collections.abc import Iterator
from contextlib import contextmanager

from stratiform.cloud import OperationFailed, TimedOut, operations, writes
from stratiform.cloud.writes import SeenToFail, Witness
from stratiform.engine import beta, pending
from stratiform.engine.private_state import OPERATION, RESOLVED, PendingOperation, PrivateState, Verb
from stratiform.engine.provider import Provider
from stratiform.engine.reconcile import transition
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.engine.steps import Query, Record
from stratiform.engine.transition import Transition
from stratiform.schema import Method
from stratiform.values import Json, Problem, State, as_text, clone, copy_at, describe

_BRIEF_SECONDS = 5


class Run:
    def __init__(
        self, kind: ResourceType, provider: Provider, prior: State | None, planned: State | None, private: PrivateState
    ) -> None:
        self.kind = kind
        self.resource = kind.resource
        self.session = Session(provider)
        self.verb: Verb = "delete" if planned is None else "create" if prior is None else "update"
        self.prior = prior
        self.planned = clone(planned or prior or State({}))
        """For a delete, the stored state."""
        self.applied_so_far = clone(prior or self.planned)
        """What state must hold if the apply fails now."""
        self.private = private
        self.accepted = False
        """Google has accepted a write."""
        self.name_was_free = False
        """Nothing had the name before the create, so an object that has it now is ours."""
        self.name_unchecked = False
        """We were not allowed to look at the name before the create."""
        self.needs_beta = False
        """This update needs the beta API, whatever the configuration sets."""

    @property
    def transition(self) -> Transition:
        return transition(self.kind, self.session.provider.settings, self.prior, self.planned, self.private)

    def lookup(self, purpose: Purpose = Purpose.PROGRESS) -> Lookup:
        lookup = Lookup(self.session, self.resource, purpose, self.planned, self.private, self.prior)
        lookup.beta |= self.needs_beta
        return lookup

    def choose_api(self) -> None:
        """Use the beta API also to clear a beta value, and to write a whole object that has one."""
        if self.verb != "update" or not self.resource.beta_fields:
            return
        self.needs_beta = beta.is_written(self.transition)
        at_risk = beta.overwritten(self.transition, self.resource.beta_fields)
        if at_risk and not self.lookup().beta:
            self.needs_beta = True
            live = self.live()
            self.needs_beta = beta.has_values(at_risk, self.transition.decode(live, self.planned))
        if self.lookup().beta:
            beta.refuse_losing_v1_values(self.transition)

    def start_clock(self, at_least: float = 0) -> None:
        self.session.deadline = pending.deadline_for(self.session, self.resource, self.planned, self.verb, at_least)

    @contextmanager
    def separate_deadline(self) -> Iterator[None]:
        """Gives the reads inside a short time of their own, whatever is left of the apply's."""
        deadline = self.session.deadline
        self.session.deadline = self.lookup().api.briefly().deadline.within(_BRIEF_SECONDS)
        try:
            yield
        finally:
            self.session.deadline = deadline

    def find(self, target: str = "") -> Json | None:
        """The object, or the one at `target`, as it is now."""
        return self.lookup().api.find(target) if target else self.kind.fetch(self.lookup())

    def live(self, target: str = "") -> Json:
        live = self.find(target)
        if live is None:
            detail = f"{target or self.lookup().path} was deleted after the plan was made. Plan again."
            raise Problem("The resource is gone", detail)
        return live

    def at_rest(self) -> Json:
        """The object, once nobody's operation is changing it. Google refuses a write until then."""
        for _ in operations.rounds(self.lookup().api):
            live = self.live()
            if not self.resource.busy(live):
                return live
        raise self.still_busy(live)

    def still_busy(self, live: Json | None) -> TimedOut:
        assert self.resource.status
        detail = f"{self.lookup().path} is still {self.resource.status.of(live)}, so the request was not sent."
        return TimedOut("Timed out waiting for Google", detail)

    def write(self, method: Method, target: str, body: Json | None, query: Query, witness: Witness | None) -> Json:
        """Send a write once and wait for it. The witness tells its progress if the response or the polls fail.

        Returns the finished operation, the response if there was no operation, or nothing if only the witness told.
        """
        lookup = self.lookup()
        path = lookup.path_of(method, target)
        return self.finish(method, path, writes.start(lookup.api, method, path, body, query, witness), witness)

    def finish(self, method: Method, path: str, response: Json | None, witness: Witness | None) -> Json:
        """Wait for a write that Google has accepted. `response` is None if it was lost."""
        self.accepted = True
        operation = None if response is None else operations.operation_in(response, method.response, path)
        if response is not None and operation is None:
            return response
        # Recorded first, so that state has it if we stop waiting.
        waiting = PendingOperation(verb=self.verb, path=operation.path if operation else None)
        self.private = self.private.set(OPERATION, waiting)
        try:
            finished = writes.finish(self.lookup().api, operation, witness)
        except (OperationFailed, SeenToFail):
            self.private = self.private.without(OPERATION)
            raise
        self.private = self.private.without(OPERATION)
        return finished

    def record(self, record: Record) -> None:
        self.planned.update(clone(dict(record.planned)))
        self.applied_so_far.update(clone({**record.planned, **record.applied}))
        for change in record.changes:
            carried = [(field.name,) for field in self.resource.fields if field.sent_as == change.field.path]
            for path in (change.path, *carried):
                copy_at(self.planned, self.applied_so_far, path)
            if change.field.resolves:
                asked = {describe(change.path): as_text(change.new)}
                self.private = self.private.set(RESOLVED, self.private[RESOLVED] | asked)
        if record.private:
            self.private = record.private(self.private)
        if record.warning:
            self.session.diagnostics.append(record.warning)
        if record.ours is not None:
            self.name_was_free = record.ours
