"""What a plan says about its own decisions."""

import json
from collections.abc import Iterable, Iterator

from stratiform.engine.proposal import Effect, Plan, Proposal
from stratiform.engine.reconcile.replacement import Decision
from stratiform.engine.steps import Refusal, Steps
from stratiform.engine.validate import doubts
from stratiform.schema import Change, Read, Resource, Response
from stratiform.values import Diagnostic, Doubt, as_text, describe, error, find_all, lookup, warning


def of_decision(proposal: Proposal, decision: Decision) -> Iterator[Diagnostic]:
    for change, effect in decision.effects:
        name = describe(change.path)
        if decision.replace:
            if effect is Effect.REPLACE and _is_unwritten_default(proposal, change):
                yield _default_replaces(change)
        elif effect is Effect.KEEP_OMITTED or (effect is Effect.KEEP_FILLED and change.field.not_in_upstream):
            detail = (
                f"The configuration omits `{name}`, which was set before Stratiform managed this resource and cannot "
                f"change in place. Write it out, or {proposal.remedies.replace} to rebuild the resource without it."
            )
            yield warning(f"`{change.field.name}` is left as it is", detail)
        elif effect is Effect.RECORD:
            yield unchecked_after_import(change)
        elif effect is Effect.POSTPONE:
            detail = (
                f"`{name}` is not known until apply, and some of its arguments cannot change in place. If one of "
                "those turns out to differ, the apply leaves this resource as it is and stops with an error."
            )
            yield warning("An unknown block may need a replacement", detail, change.path)


def unchecked_after_import(change: Change) -> Diagnostic:
    detail = f"Google does not report `{describe(change.path)}`, so the configured value is only recorded in state."
    return warning("An imported argument cannot be checked", detail, change.path)


def of_refusals(steps: Steps) -> Iterator[Diagnostic]:
    for step in steps:
        if isinstance(step, Refusal):
            yield warning(step.problem.summary, f"The apply will refuse it. {step.problem.detail}", step.problem.path)


def of_abandoning(resource: Resource, plan: Plan) -> Iterator[Diagnostic]:
    """An error for a replacement that would forget the old object, and then find its name taken."""
    old = plan.replaced
    if old is None or as_text(old.get("deletion_policy")).upper() != "ABANDON":
        return
    # A DNS change may take names over, so its create can succeed.
    needs_free_name = resource.create and resource.create.response is not Response.DNS_CHANGE
    given = resource.path_values(plan.config)
    if needs_free_name and all((given[name] or plan.planned[name]) == old[name] for name in given):
        detail = (
            f"Its `deletion_policy` is ABANDON, so {old['id']} would leave state and not be deleted, and the create "
            "would then fail. Give the new one another name, or first set `deletion_policy` to DELETE and apply."
        )
        yield error("The old resource keeps its name", detail)


def of_doubts(resource: Resource, proposal: Proposal, of_plan: Iterable[Doubt]) -> Iterator[Diagnostic]:
    """Errors for the create of a replacement, where a refusal by Google would come after the delete.

    Otherwise the doubts of the plan are warnings. Validation has already warned of those of the configuration.
    """
    if proposal.replaced is None or proposal.settings["preflight"] is False:
        yield from (warning(doubt.summary, doubt.detail, doubt.path) for doubt in of_plan)
        return
    for doubt in (*doubts(resource, proposal.config), *of_plan):
        # Google has accepted the value that the live object has.
        if not doubt.path or lookup(proposal.replaced, doubt.path) != lookup(proposal.config, doubt.path):
            detail = (
                f"{doubt.detail}\n\nThis plan deletes the resource first, so a refusal would leave you with none. "
                f"If you are sure that Google accepts it, {proposal.remedies.skip_checks}."
            )
            yield error(doubt.summary, detail, doubt.path)


def of_null_arguments(resource: Resource, plan: Plan) -> Iterator[Diagnostic]:
    """Terraform lets a required argument be null. That is an error where the create would fail after a delete."""
    old = plan.replaced or plan.prior
    for field in () if plan.empty or plan.replace else resource.required_to_create:
        for block, path in find_all(plan.config, field.path):
            reported = field.api is not None and field.read is Read.ALWAYS and not field.kept_if_unreported
            # A live object that has no value shows that Google takes none.
            if block[field.name] is not None or (reported and lookup(old, path[:-1]) and not lookup(old, path)):
                continue
            detail = f"`{describe(path)}` is required, and it is null."
            if plan.replaced or (old is None and field.api is None):
                yield error("Missing argument", detail, path)
            else:
                yield warning("Missing argument", f"{detail} Google may refuse a request that lacks it.", path)


def _is_unwritten_default(proposal: Proposal, change: Change) -> bool:
    default = change.field.fixed_default
    return default is not None and change.new == default and lookup(proposal.config, change.path) is None


def _default_replaces(change: Change) -> Diagnostic:
    live = json.dumps(change.old or change.field.zero)
    detail = (
        f"`{describe(change.path)}` is omitted, which means {json.dumps(change.new)}, and its live value is "
        f"{live}. To keep the resource, write `{change.field.name} = {live}`."
    )
    return warning("A default replaces this resource", detail)
