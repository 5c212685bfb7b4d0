"""The kinds of step that a plan is made of. They are data, and only the runner acts on them."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from stratiform.engine.private_state import PrivateState
from stratiform.engine.session import Lookup
from stratiform.schema import Change, Method
from stratiform.values import Diagnostic, Json, Path, Problem, Value

Query = Mapping[str, Value]
Explain = Callable[[Lookup, Problem], Problem | None]
"""Given a failure, better words for it, or None to keep Google's."""
_NOTHING: Mapping[str, Value] = MappingProxyType({})


class Step(NamedTuple):
    """One write to an object that exists. Each function is given the live object, freshly read and at rest."""

    method: Method
    action: str
    """What it does, for people: "set the labels"."""
    body: Json | Callable[[Json], Json | None] | None = None
    query: Query | Callable[[Json], Query] = _NOTHING
    done: Callable[[Json], object] | None = None
    """Whether the object shows the write. It tells when a response is lost, and lets the write be skipped."""
    skip_if_done: bool = True
    """False when the write also sets something that Google does not report."""
    needs: str | None = None
    """The status that the object must be in."""
    target: str = ""
    """The path of another object to write to, such as a VM's disk. It takes the place of `{self}`."""
    part: Path = ()
    """Where in the live object the method's fingerprint is looked up, such as in one interface."""
    seconds: float = 0
    """The least time that the work must be given, whatever the timeout."""
    explain: Explain | None = None


class Create(NamedTuple):
    """Check that the name is free, and create the object with the resource's `create` method.

    If the method starts no operation and the type has a status, it waits until that is no longer busy.
    """

    body: Json
    query: Query = _NOTHING
    explain: Explain | None = None
    action: str = "create it"


class Delete(NamedTuple):
    """Delete the object with the resource's `delete` method, or the object at `target` with the same method."""

    query: Query = _NOTHING
    target: str = ""
    seconds: float = 0
    explain: Explain | None = None
    action: str = "delete it"


class Send(NamedTuple):
    """A write that is sent once, because it must be decided again before a resend. It is for a `retried` expansion.

    The expansion gets the response, and passes it to `Await`. If it gets an `uncertain` failure instead, it must find
    out by itself whether Google made the write.
    """

    method: Method
    action: str
    body: Json


class Await(NamedTuple):
    """Wait for a `Send` that Google has accepted. A response that names no operation means that it has ended."""

    method: Method
    response: Json
    done: Callable[[], object]
    """Reads whether the write has ended, if polling keeps failing."""
    action: str = "wait for the write"


class Reach(NamedTuple):
    """Take the object to a resting status, through the type's `status_steps`."""

    status: str

    @property
    def action(self) -> str:
        return f"make it {self.status}"


class Wait(NamedTuple):
    """Read the object until it is ready. If the time runs out, warn and go on."""

    action: str
    until: Callable[[Json], object]
    seconds: float
    otherwise: Callable[[Json], Diagnostic]


class Expansion(NamedTuple):
    """Steps that depend on what Google answers, and so cannot be listed at plan.

    If `steps` is a generator, each `yield` returns that step's response or raises its failure.
    """

    action: str
    steps: Callable[[Lookup], "Iterable[AnyStep] | Expanding"]
    needs: str | None = None
    """The status that some of the steps may need, so that a refusal comes before any write."""
    retried: bool = False
    """After a failure that may pass, such as a 503, the runner pauses and calls `steps` again, until the deadline."""
    preview: Callable[[Lookup], str] | None = None
    """Reads the cloud at plan for a truer `action`. If it gives none, nothing would be written, and none is listed."""


class Revertible(NamedTuple):
    """Steps that belong together. If Google refuses one, `undo` puts the object back as it was."""

    steps: "Steps"
    undo: "Steps"


class BestEffort(NamedTuple):
    """Steps after a create whose failure is only a warning, because an error would have a sound object replaced."""

    steps: "Steps"
    summary: str
    advice: str
    path: Path = ()


class Record(NamedTuple):
    """Note progress, so that state is right if a later step fails. It sends nothing."""

    changes: Sequence[Change] = ()
    """These are now applied."""
    planned: Mapping[str, Value] = _NOTHING
    """Top-level attributes that were unknown at plan, and are now decided."""
    applied: Mapping[str, Value] = _NOTHING
    """Top-level attributes as state must hold them if the apply fails from here on."""
    private: Callable[[PrivateState], PrivateState] | None = None
    ours: bool | None = None
    """For a create that is not one `Create` step: whether what exists under the applied state is now ours."""
    warning: Diagnostic | None = None
    """What the user must know now that the earlier steps have succeeded, such as what a delete left behind."""


class Refusal(NamedTuple):
    """The apply must not start. The plan warns of it, since an error at plan would also block a destroy."""

    problem: Problem


AnyStep: TypeAlias = (
    Step | Create | Delete | Send | Await | Reach | Wait | Expansion | Revertible | BestEffort | Record | Refusal
)
Steps: TypeAlias = Sequence[AnyStep]
Expanding: TypeAlias = Generator[AnyStep, Json, None]


def flattened(steps: Steps) -> Iterator[AnyStep]:
    """The steps in the order in which they run when nothing fails."""
    for step in steps:
        if isinstance(step, Revertible | BestEffort):
            yield from flattened(step.steps)
        else:
            yield step


def actions(steps: Steps) -> list[str]:
    """What the steps do, for people."""
    return [
        step.action for step in flattened(steps) if not isinstance(step, Revertible | BestEffort | Record | Refusal)
    ]
