"""Running a list of steps, with the object in the status that they need."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import assert_never

from stratiform.cloud import ApiError, Interrupted, OperationFailed, TimedOut
from stratiform.cloud.retry import with_retries
from stratiform.engine.private_state import OPERATION, RETURN_TO
from stratiform.engine.runner import writing
from stratiform.engine.runner.run import Run
from stratiform.engine.steps import (
    AnyStep,
    Await,
    BestEffort,
    Create,
    Delete,
    Expansion,
    Explain,
    Reach,
    Record,
    Refusal,
    Revertible,
    Send,
    Step,
    Steps,
    Wait,
    flattened,
)
from stratiform.values import Json, Problem


class Runner:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._return_to = ""
        """The status to go back to, once a step has needed another."""

    def run(self, steps: Steps) -> None:
        """Nothing is sent unless everything is allowed. A needed status is entered once, and left at the end."""
        for step in flattened(steps):
            if isinstance(step, Refusal):
                raise step.problem
        for needed in {step.needs for step in flattened(steps) if isinstance(step, Step | Expansion) and step.needs}:
            self._must_leave(self._run.at_rest(), needed)
        try:
            try:
                self._each(steps)
            except Exception as failure:
                if self._return_to and not isinstance(failure, Interrupted | TimedOut):
                    with suppress(Problem):
                        self._reach(self._return_to)
                raise
            if self._return_to:
                self._reach(self._return_to)
        finally:
            if self._return_to:
                detail = "The update needed it in another status, and ended before it was back. Apply again."
                self._run.session.diagnostics.warn(f"{self._run.lookup().path} may not be {self._return_to}", detail)
        self._run.private = self._run.private.without(RETURN_TO)

    def _each(self, steps: Steps) -> None:
        for step in steps:
            self._one(step)

    def _one(self, step: AnyStep) -> Json:
        run = self._run
        if isinstance(step, Step | Delete) and step.seconds:
            run.start_clock(step.seconds)
        match step:
            case Step():
                with _explained(run, step.explain):
                    return writing.change(run, step, self._enter)
            case Create():
                with _explained(run, step.explain):
                    return writing.create(run, step)
            case Delete():
                with _explained(run, step.explain):
                    return writing.delete(run, step)
            case Send():
                return writing.send(run, step)
            case Await():
                return writing.finish(run, step)
            case Reach():
                self._reach(step.status)
            case Wait():
                self._wait(step)
            case Expansion(retried=True):
                with_retries(lambda: self._expand(step), run.lookup().api.deadline)
            case Expansion():
                self._expand(step)
            case Revertible():
                self._revertible(step)
            case BestEffort():
                self._best_effort(step)
            case Record():
                run.record(step)
            case Refusal():
                raise step.problem
            case _:
                assert_never(step)
        return Json({})

    def _must_leave(self, live: Json, needed: str) -> str | None:
        """The status that the object must be taken out of, if any. It raises if the user has not allowed that."""
        declared = self._run.resource.status
        assert declared
        status = declared.of(live)
        # From any other status, such as an error, there is no way back. Google decides whether it takes the write.
        if status == needed or status not in declared.resting:
            return None
        if refusal := self._run.kind.refuse_status_change(self._run.transition, status, needed):
            raise refusal
        return status

    def _enter(self, live: Json, needed: str) -> bool:
        run, status = self._run, self._must_leave(live, needed)
        if status is None:
            return False
        wanted = run.planned.get(run.resource.status_argument or "")
        self._return_to = wanted if wanted and isinstance(wanted, str) else self._return_to or status
        run.private = run.private.set(RETURN_TO, self._return_to)
        self._each(run.kind.status_steps(run.transition, live, needed))
        return True

    def _reach(self, wanted: str) -> None:
        run, declared = self._run, self._run.resource.status
        assert declared
        live = run.at_rest()
        if declared.of(live) != wanted:
            if wanted not in declared.resting:
                raise Problem("The status is not settled", f"It was {wanted} when the plan was made. Plan again.")
            self._each(run.kind.status_steps(run.transition, live, wanted))
        if wanted == self._return_to:
            self._return_to, run.private = "", run.private.without(RETURN_TO)

    def _wait(self, step: Wait) -> None:
        lookup = self._run.lookup()
        # The write has succeeded, so a failed read must not fail the apply.
        with suppress(ApiError):
            for api in lookup.polling(lookup.resource.service, step.seconds):
                if step.until(live := api.get(lookup.path)):
                    return
            lookup.diagnostics.append(step.otherwise(live))

    def _expand(self, expansion: Expansion) -> None:
        steps = expansion.steps(self._run.lookup())
        if not isinstance(steps, Generator):
            self._each(list(steps))
            return
        with closing(steps), suppress(StopIteration):
            step = next(steps)
            while True:
                try:
                    response = self._one(step)
                except Exception as failure:
                    step = steps.throw(failure)
                else:
                    step = steps.send(response)

    def _revertible(self, group: Revertible) -> None:
        try:
            self._each(group.steps)
        except (ApiError, OperationFailed):
            # With an operation pending, it is the polling that failed, and the write may yet succeed.
            if not self._run.private[OPERATION]:
                try:
                    self._each(group.undo)
                except Problem as failure:
                    self._run.session.diagnostics.warn("A refused update could not be undone", failure.detail)
            raise

    def _best_effort(self, group: BestEffort) -> None:
        # As an update, so that if we stop waiting and it fails later, that is not taken for a failed create.
        run, verb = self._run, self._run.verb
        run.verb = "update"
        run.start_clock()
        try:
            self._each(group.steps)
        except Interrupted:
            raise
        except Problem as failure:
            run.session.diagnostics.warn(group.summary, f"{failure.detail}\n\n{group.advice}", group.path)
        finally:
            run.verb = verb


@contextmanager
def _explained(run: Run, explain: Explain | None) -> Iterator[None]:
    """Reword a failure. It keeps its type, which tells what exists afterwards."""
    try:
        yield
    except Problem as failure:
        if explain and (better := explain(run.lookup(), failure)):
            failure.summary, failure.detail, failure.path = better.summary, better.detail, better.path
        raise
