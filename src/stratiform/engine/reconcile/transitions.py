"""From a stored and a planned state to steps. A plan and its apply both call this, so steps are never stored."""

from collections.abc import Iterator

from stratiform.engine.decode import decode
from stratiform.engine.diff import diff
from stratiform.engine.labels import refresh_labels
from stratiform.engine.patch_request import PatchRequest, kept_members
from stratiform.engine.private_state import IMPORTING, PrivateState
from stratiform.engine.reconcile.links import lookalikes
from stratiform.engine.resource_type import Deciding
from stratiform.engine.session import Purpose, Reading
from stratiform.engine.steps import AnyStep, Reach, Refusal, Revertible, Steps
from stratiform.engine.transition import Transition
from stratiform.schema import STATUS, Change, Patch
from stratiform.values import UNKNOWN, Json, Problem, State, as_list, as_text, clone


def state_of(kind: Deciding, reading: Reading) -> State:
    """The state of a live object, without the attributes that come from other APIs."""
    state = decode(kind.resource.fields, reading.live, reading.before)
    refresh_labels(state, importing=reading.private[IMPORTING])
    kind.adjust_state(state, reading)
    return state


def transition(
    kind: Deciding, settings: State, prior: State | None, planned: State | None, private: PrivateState
) -> Transition:
    """`prior` is None for a create, and `planned` is None for a delete."""

    def progress(live: Json, before: State) -> State:
        return state_of(kind, Reading(live, before, prior, private, Purpose.PROGRESS))

    resource, live, changes = kind.resource, clone(prior or State({})), list[Change]()
    if prior and planned:
        for each in list(lookalikes(resource, live, planned, prior)):
            each.write_out()
        kind.correct_prior(live, planned, private)
        changes = [each for each in diff(resource.fields, live, planned) if isinstance(each.field.update, Patch)]
    sent = tuple(change for change in changes if change.new is not UNKNOWN)
    return Transition(resource, live, planned or live, private, settings, progress, sent)


def steps_for(
    kind: Deciding, settings: State, prior: State | None, planned: State | None, private: PrivateState
) -> Steps:
    change = transition(kind, settings, prior, planned, private)
    if prior is None:
        return kind.create_steps(change)
    if planned is not None:
        return kind.update_steps(change, [step for each in _requests(kind, change) for step in _steps(kind, each)])
    policy = as_text(prior.get("deletion_policy")).upper()
    if policy == "PREVENT":
        detail = f"To destroy or replace {prior['id']}, first set `deletion_policy` to DELETE and apply."
        return [Refusal(Problem("deletion_policy is PREVENT", detail))]
    return [] if policy == "ABANDON" else kind.delete_steps(change)


def _requests(kind: Deciding, update: Transition) -> list[PatchRequest]:
    grouped: dict[Patch, list[Change]] = {}
    for change in update.changes:
        assert isinstance(change.field.update, Patch)
        grouped.setdefault(change.field.update, []).append(change)
    order = sorted(grouped, key=lambda patch: patch.order)
    for early, late in kind.sends_first(update):
        if early in grouped and late in order[: order.index(early)]:
            order.remove(early)
            order.insert(order.index(late), early)
    return [PatchRequest(update, patch, tuple(grouped[patch])) for patch in order]


def _steps(kind: Deciding, request: PatchRequest) -> Iterator[AnyStep]:
    def steps(request: PatchRequest) -> Steps:
        own = kind.patch_steps.get(request.patch)
        return own(request) if own else [request.step()]

    if request.patch is STATUS:
        yield from (Reach(as_text(change.new)) for change in request.changes if change.new)
    elif request.patch.removes_first:
        for change in request.changes:
            kept = kept_members(change)
            if len(kept) in (len(as_list(change.old)), len(as_list(change.new))):
                yield from steps(request.only([change]))
                continue
            removal, addition = request.towards(change, change.old, kept), request.towards(change, kept, change.new)
            yield Revertible([*steps(removal), *steps(addition)], undo=steps(request.towards(change, kept, change.old)))
    else:
        yield from steps(request)
    yield request.record()
