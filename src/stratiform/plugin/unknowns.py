"""Keeping a plan with unknown values consistent with the second plan that Terraform makes during the apply."""

from stratiform.engine import Plan
from stratiform.engine.diff import mirror
from stratiform.schema import Field, Kind, Resource
from stratiform.values import UNKNOWN, Diagnostic, Path, State, as_blocks, as_list, clone, describe, error, known


def unknown_paths(plan: Plan) -> list[Path]:
    """The changes of an update that may turn out to be anything, even a reason to replace."""
    return [] if plan.replace else [change.path for change in plan.changes if not known(change.new)]


def planned_state(resource: Resource, plan: Plan) -> State:
    """The planned state, with more unknowns if all its changes are unknown.

    Such a plan may turn out to be the prior state itself. Whatever else differs without being a change would then
    differ no longer, and Terraform would refuse the final plan.
    """
    changed = unknown_paths(plan)
    if plan.prior is None or not changed or len(changed) < len(plan.changes):
        return plan.planned
    planned: State = clone(plan.planned)
    _leave_open(resource.fields, plan.prior, planned, changed, ())
    mirror(resource.aliases, planned)
    return planned


def late_replacement(paths: list[Path]) -> Diagnostic:
    detail = (
        f"The plan showed an update, because {', '.join(f'`{describe(path)}`' for path in paths)} was not known yet. "
        "Its value cannot be set in place, and nothing was changed in this resource. Apply again to see and confirm "
        "the replacement. If the value is unknown in that plan too, apply with `-replace`."
    )
    return error("This change needs a replacement that the plan did not show", detail)


def _leave_open(fields: tuple[Field, ...], prior: State, planned: State, changed: list[Path], path: Path) -> None:
    for field in fields:
        before, after, here = prior[field.name], planned[field.name], (*path, field.name)
        if before == after or not field.compared or here in changed:
            continue
        if field.kind in (Kind.BLOCK, Kind.BLOCKS) and isinstance(after, list) and len(after) == len(as_list(before)):
            for index, (stored, item) in enumerate(zip(as_blocks(before), after, strict=True)):
                _leave_open(field.fields, stored, item, changed, (*here, index))
        else:
            planned[field.name] = UNKNOWN
