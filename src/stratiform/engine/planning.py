"""Planning with the cloud at hand: the lookups before and after the pure decision."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from stratiform.cloud import ApiError
from stratiform.engine.clean import clean
from stratiform.engine.equivalence import is_applied
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Plan, Proposal
from stratiform.engine.provider import Provider
from stratiform.engine.reconcile import reconcile
from stratiform.engine.reconcile.ownership import unresolved
from stratiform.engine.reconcile.transitions import state_of
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Reading, Session
from stratiform.engine.steps import AnyStep, Expansion, Steps
from stratiform.schema import Change, Resource
from stratiform.schema.field import walk
from stratiform.values import Path, Problem, State, known


def plan(
    kind: ResourceType,
    provider: Provider,
    config: State,
    prior: State | None,
    private: PrivateState,
    replaced: State | None = None,
) -> Plan:
    """`replaced` is for a create that takes the place of an object which is deleted for it."""
    session = Session(provider)
    proposal = Proposal(config, prior, private, provider.settings, remedies=provider.remedies, replaced=replaced)
    if prior is not None and kind.resource.resolving:
        lookup = Lookup(session, kind.resource, Purpose.PLAN, prior, private, prior)
        proposal = replace(proposal, stands_for=_resolve(kind, lookup, config))
    result = reconcile(kind, proposal)
    if prior is not None and (unread := _unread_beta(kind.resource, result)):
        lookup = Lookup(session, kind.resource, Purpose.PLAN, prior, private, prior)
        result = reconcile(kind, replace(proposal, live_already=_live_already(kind, lookup, unread)))
    if not (result.empty or result.failed or provider.awaited):
        subject = result.successor or result
        lookup = Lookup(session, kind.resource, Purpose.PLAN, subject.planned, subject.private, subject.prior)
        with suppress(ApiError):
            kind.check_live(lookup, subject)
        if subject.prior is None and provider.settings["preflight"] in (None, True):
            with suppress(ApiError):
                kind.check_create(lookup, subject)
        if not result.replace:
            result = replace(result, steps=tuple(_previewed(result.steps, lookup)))
    return replace(result, diagnostics=(*result.diagnostics, *session.diagnostics))


def _previewed(steps: Steps, lookup: Lookup) -> Iterator[AnyStep]:
    """The steps, with what each expansion can tell of itself by reading. A failed read leaves it as it is."""
    for step in steps:
        if isinstance(step, Expansion) and step.preview:
            with suppress(ApiError):
                step = step._replace(action=step.preview(lookup))
            if not step.action:
                continue
        yield step


def _unread_beta(resource: Resource, plan: Plan) -> list[Change]:
    """The beta arguments that replace the object only because state has no value. v1 may have hidden the live one."""
    paths = {field.path for field in walk(resource.beta_fields)}
    return [each for each in plan.changes if each.path in plan.replace and each.field.path in paths and not each.old]


def _live_already(kind: ResourceType, lookup: Lookup, changes: list[Change]) -> frozenset[Path]:
    """Which of these changes the beta API shows already. If it cannot be read, the plan fails and replaces nothing."""
    lookup.beta = True
    try:
        live = kind.fetch(lookup)
    except Problem as problem:
        lookup.diagnostics.report(problem)
        return frozenset(change.path for change in changes)
    if live is None:
        return frozenset()
    state = state_of(kind, Reading(live, lookup.state, lookup.prior, lookup.private, lookup.purpose))
    return frozenset(change.path for change in changes if known(change.new) and is_applied(change, state))


def _resolve(kind: ResourceType, lookup: Lookup, config: State) -> dict[Path, bool | None]:
    """Ask the type about each value that may stand for the stored one. A failed lookup leaves the question open."""
    answers = {}
    for change in unresolved(kind.resource, clean(kind.resource.fields, config), lookup.state, lookup.private):
        with suppress(Problem):
            answers[change.path] = kind.stands_for(lookup, change)
    return answers
