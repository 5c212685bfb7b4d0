"""Planning with the cloud at hand: the lookups before and after the pure decision."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from stratiform.cloud import ApiError
from stratiform.engine.clean import clean
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Plan, Proposal
from stratiform.engine.provider import Provider
from stratiform.engine.reconcile import reconcile
from stratiform.engine.reconcile.ownership import unresolved
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.engine.steps import AnyStep, Expansion, Steps
from stratiform.values import Path, Problem, State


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


def _resolve(kind: ResourceType, lookup: Lookup, config: State) -> dict[Path, bool | None]:
    """Ask the type about each value that may stand for the stored one. A failed lookup leaves the question open."""
    answers = {}
    for change in unresolved(kind.resource, clean(kind.resource.fields, config), lookup.state, lookup.private):
        with suppress(Problem):
            answers[change.path] = kind.stands_for(lookup, change)
    return answers
