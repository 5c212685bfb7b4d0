"""From a proposal to a plan."""

from dataclasses import replace

from stratiform.engine.clean import clean
from stratiform.engine.diff import mirror
from stratiform.engine.equivalence import same
from stratiform.engine.labels import plan_labels
from stratiform.engine.merge import merge, omitted
from stratiform.engine.private_state import PrivateState
from stratiform.engine.proposal import Effect, Plan, Proposal
from stratiform.engine.reconcile import ownership, warnings
from stratiform.engine.reconcile.outputs import forget_outputs
from stratiform.engine.reconcile.replacement import Decision, decide
from stratiform.engine.reconcile.transitions import steps_for
from stratiform.engine.resource_type import Deciding
from stratiform.engine.steps import Steps
from stratiform.schema import REPLACE, FromProvider, Resource
from stratiform.values import UNKNOWN, Diagnostics, Problem, State, amended, clone, known

_CHANGES = (Effect.UPDATE, Effect.RECORD, Effect.POSTPONE, Effect.REPLACE)


def reconcile(kind: Deciding, proposal: Proposal) -> Plan:
    """The plan that gives an object its configuration. It changes nothing that it is given."""
    notes = Diagnostics()
    plan = _decide(kind, proposal, notes)
    plan = replace(plan, private=kind.remember_plan(plan))
    notes += kind.check_plan(plan)
    notes += warnings.of_abandoning(kind.resource, plan)
    notes += warnings.of_null_arguments(kind.resource, plan)
    notes += warnings.of_doubts(kind.resource, plan, () if plan.empty or plan.replace else kind.doubts(plan))
    if plan.replace:
        successor = reconcile(kind, replace(proposal, prior=None, replaced=proposal.prior))
        plan = replace(plan, successor=successor)
        notes += (note for note in successor.diagnostics if note.severity == "warning")
    if not plan.empty and not notes.failed and known([plan.config, plan.settings]):
        try:
            plan = replace(plan, steps=tuple(_steps(kind, plan)))
        except Problem as problem:
            notes.report(problem)
        notes += warnings.of_refusals(plan.steps)
    elif plan.replace:
        # The delete depends only on the stored state, so its refusal is known although the create is not.
        notes += warnings.of_refusals(steps_for(kind, plan.settings, plan.prior, None, plan.private))
    return replace(plan, diagnostics=tuple(dict.fromkeys(notes)))


def _decide(kind: Deciding, proposal: Proposal, notes: Diagnostics) -> Plan:
    resource, stored = kind.resource, proposal.prior
    written = clean(resource.fields, proposal.config)
    proposal = replace(proposal, config=written, private=proposal.private if stored else PrivateState())
    config, prior = clone(written), clone(stored)
    kind.complete_config(config, proposal)
    proposal = replace(proposal, config=config)
    if prior is not None:
        proposal = replace(proposal, private=ownership.write_out_short_names(resource, proposal, prior, notes))

    planned = clone(merge(resource.fields, amended(config, id=None), prior))
    _default_from_provider(resource, proposal, planned, notes)
    plan_labels(planned, config, prior, proposal.settings, attribution=resource.attribution)
    proposal = replace(proposal, private=ownership.plan_shared_maps(resource, proposal, planned))
    proposal = replace(proposal, private=ownership.keep_resolved(resource, proposal, planned, notes))
    kind.adjust_plan(planned, proposal)

    decision = Decision([], []) if prior is None else decide(kind, proposal, written, prior, planned)
    changes = decision.having(*_CHANGES)
    notes += warnings.of_decision(proposal, decision)
    remembered = ownership.remember_given(resource, proposal, decision.having(Effect.KEEP_OMITTED))
    if not decision.replace:
        notes += ownership.removals_with_no_effect(resource, proposal, planned, remembered)
    if stored is not None and not changes and not decision.replace:
        planned = stored
    else:
        forget_outputs(resource, config, planned, changes)
        mirror(resource.aliases, planned)
    proposal = replace(proposal, private=remembered)
    return Plan(
        **vars(proposal),
        planned=planned,
        changes=tuple(changes),
        replace=tuple(decision.replace),
        postponed=tuple(change.path for change in decision.having(Effect.POSTPONE)),
        kept=tuple(decision.having(Effect.KEEP)),
    )


def _default_from_provider(resource: Resource, proposal: Proposal, planned: State, notes: Diagnostics) -> None:
    prior = proposal.prior
    for field in resource.from_provider:
        if not omitted(field, proposal.config[field.name]):
            continue
        assert isinstance(field.default, FromProvider)
        value = proposal.settings[field.default.setting] or field.default.fallback
        # An existing resource stays where it is, whatever the provider's project or region is now.
        if prior and (field.update is REPLACE or same(field, value, prior[field.name])):
            value = prior[field.name]
        elif not value and field.default.required:
            detail = f"Set `{field.name}` on the resource, or `{field.default.setting}` on the stratiform provider."
            notes.error(f"No {field.name} is set", detail, (field.name,))
        planned[field.name] = value if prior else value or UNKNOWN


def _steps(kind: Deciding, plan: Plan) -> Steps:
    if plan.successor:
        return [*steps_for(kind, plan.settings, plan.prior, None, plan.private), *plan.successor.steps]
    return steps_for(kind, plan.settings, plan.prior, plan.planned, plan.private)
