"""What a template's plan needs beyond its declaration."""

from stratiform.engine import Proposal
from stratiform.engine.equivalence import same
from stratiform.schema import Change, Field, Read
from stratiform.services.compute.instance_template.fields import TEMPLATE
from stratiform.services.compute.instance_template.private import DISKS_IN_ORDER
from stratiform.services.compute.interfaces import keep_idle_subnetwork_project
from stratiform.services.compute.metadata import keep_stored_script
from stratiform.values import State, Value, as_blocks, dig, first, known


def adjust_plan(planned: State, proposal: Proposal) -> None:
    keep_stored_script(planned, proposal.prior)
    keep_idle_subnetwork_project(planned, proposal)


def unreported(change: Change, planned: State, proposal: Proposal) -> bool:
    """Google may also leave out what is set, such as `resource_manager_tags`."""
    return change.field.read is not Read.ALWAYS and not change.field.no_change_if


def complete_config(config: State, proposal: Proposal) -> None:
    """Put the disks in the stored order if someone else created the template, since that order is Google's."""
    prior = proposal.prior
    wanted, disks = as_blocks(config["disk"]), as_blocks(dig(prior, "disk"))
    if prior is None or proposal.private[DISKS_IN_ORDER] or not known(config["disk"]) or len(wanted) != len(disks):
        return
    disk, others = TEMPLATE.by_path["disk"], list(enumerate(disks))[1:]
    # The boot disk is the first on both sides.
    fitting = [[index for index, stored in others if _fits(disk, [block], [stored], prior)] for block in wanted[1:]]
    if order := _one_each(fitting):
        config["disk"] = [wanted[0], *(wanted[1 + block] for block in order)]


def _fits(field: Field, wanted: Value, stored: Value, prior: State) -> bool:
    """Whether a stored value has all that the configuration gives, as far as Google reports it."""
    if wanted in (None, "", []) or (not stored and field.read is not Read.ALWAYS):
        return True
    if field.fields:
        return all(_fits(each, first(wanted)[each.name], first(stored).get(each.name), prior) for each in field.fields)
    respelled = field.no_change_if and field.no_change_if(Change(field, (), stored, wanted), prior)
    return bool(respelled) or same(field, wanted, stored)


def _one_each(fitting: list[list[int]]) -> list[int] | None:
    """Give each block one of the disks that fit it. Returns the blocks in the order of their disks, if all got one."""
    owners: dict[int, int] = {}

    def assign(block: int, tried: set[int]) -> bool:
        # A free disk comes first. Failing that, another block is asked to move.
        for disk in sorted(fitting[block], key=owners.__contains__):
            if disk not in tried:
                tried.add(disk)
                if disk not in owners or assign(owners[disk], tried):
                    owners[disk] = block
                    return True
        return False

    complete = all(assign(block, set()) for block in range(len(fitting)))
    return [owners[disk] for disk in sorted(owners)] if complete else None
