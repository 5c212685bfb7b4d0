"""Working out every edit of an `adopt` or a `leave`. Nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from stratiform.adoption import assignment, extras, pruning
from stratiform.adoption.configuration import Configuration, Resource, Root
from stratiform.adoption.copies import Copy, copy_edited_modules, drop_unedited_copies
from stratiform.adoption.draft import Draft
from stratiform.adoption.naming import OURS, is_upstream
from stratiform.adoption.selection import is_shared_type, select
from stratiform.adoption.wiring import Wiring
from stratiform.hcl.editing import Edit
from stratiform.values import Problem

Reasons = dict[str, list[str]]
"""By a resource's address, with no instance keys."""


@dataclass
class Proposal:
    adopting: bool
    draft: Draft
    moving: list[str]
    """The addresses of the resources that change provider."""
    arrived: list[str] = field(default_factory=list)
    """Those that name Stratiform already. Another root module may have edited a module that it shares with this one."""
    staying: Reasons = field(default_factory=dict)
    copies: list[Copy] = field(default_factory=list)
    """The module copies that are made, or else dropped."""
    notes: list[str] = field(default_factory=list)


def adopt(root: Root, only: Sequence[str], our_source: str) -> Proposal:
    draft = Draft()
    before = Configuration(root, draft)
    served = list(filter(is_shared_type, select(before, only)))
    moving = _addresses([each for each in served if is_upstream(each.module, each.provider)])
    arrived = _addresses([each for each in served if each.provider.name == OURS and not each.module.package])
    source = next(filter(None, (module.source(OURS) for module in before.modules)), our_source)
    after = _settle(root, draft, lambda now: _moves(now, {*moving, *arrived}, Wiring(draft, source), adopting=True))
    made = copy_edited_modules(after, draft)
    return Proposal(True, draft, moving, arrived, copies=made, notes=list(_cautions(root, draft)))


def leave(root: Root, only: Sequence[str], held: Mapping[str, list[str]] | None = None) -> Proposal:
    """`held` names resources that an earlier plan showed must stay."""
    draft, held = Draft(), held or {}
    before = Configuration(root, draft)
    ours = [each for each in select(before, only) if each.module.provider_type(each.provider.name) == OURS]
    obstacles = extras.obstacles(root, ours)
    for resource in ours:
        if resource.provider.name != OURS:
            obstacles[resource] = [f"It knows Stratiform as `{resource.provider.name}`. Rename that to `{OURS}`."]
        if named := [address for address in resource.addresses if address in held]:
            obstacles[resource] = list(dict.fromkeys(reason for address in named for reason in held[address]))
    moving = _addresses([resource for resource in ours if resource not in obstacles])
    staying = {address: reasons for resource, reasons in obstacles.items() for address in resource.addresses}
    # With nothing to move there may still be blocks to remove, if another root module handed back a shared module.
    if not moving and (only or staying):
        return Proposal(False, draft, [], staying=staying)
    _settle(root, draft, lambda now: _moves(now, set(moving), Wiring(draft, ""), adopting=False))
    _settle(root, draft, pruning.unused)
    pruning.delete_emptied_files(draft)
    dropped, notes = drop_unedited_copies(root, Configuration(root, draft), draft)
    return Proposal(False, draft, moving, staying=staying, copies=dropped, notes=[*notes, *_shared(root, draft)])


def _addresses(resources: list[Resource]) -> list[str]:
    return sorted(address for resource in resources for address in resource.addresses)


def _moves(configuration: Configuration, addresses: set[str], wiring: Wiring, adopting: bool) -> Iterator[Edit]:
    for resource in configuration.resources:
        if addresses.intersection(resource.addresses):
            if (resource.provider.name == OURS) == adopting:
                yield from wiring.supply(resource.module, resource.provider)
            else:
                yield assignment.to_stratiform(resource) if adopting else assignment.to_upstream(resource)
    for module in configuration.modules:
        yield from assignment.imports(module, addresses, adopting)


def _settle(root: Root, draft: Draft, missing: Callable[[Configuration], Iterator[Edit]]) -> Configuration:
    """Edit and read again until no edit is missing. Of two edits to the same block, one waits for the next round."""
    configuration = Configuration(root, draft)
    items = sum(1 for module in configuration.modules for file in module.files for _ in file.root.walk())
    # The limit is only there to turn a bug into a message.
    for _ in range(items + 10):
        if not (edits := list(missing(configuration))):
            return configuration
        draft.apply(edits)
        configuration = Configuration(root, draft)
    detail = "Please report it, with that file. docs/adopting.md tells how to move a resource by hand."
    raise Problem(f"Stratiform could not work out the edit to {root.relative(edits[0].file.path)}", detail)


def _cautions(root: Root, draft: Draft) -> Iterator[str]:
    yield from _shared(root, draft)
    for path in draft.changes:
        if path.suffix == ".tofu" and path.with_suffix(".tf").exists():
            yield f"{root.relative(path.with_suffix('.tf'))} is not edited, because OpenTofu reads {path.name} instead."
        if path.suffix == ".tf" and path.with_suffix(".tofu").exists():
            yield f"{root.relative(path.with_suffix('.tofu'))} is not edited, because Terraform does not read it."
    if any(any(root.directory.glob(f"{folder}*.t*test.*")) for folder in ("", "tests/")):
        yield (
            "Test files are not edited. Give each a `mock_provider` or `provider` block for stratiform like the one "
            "that it has for google, or its runs will use your real settings."
        )


def _shared(root: Root, draft: Draft) -> Iterator[str]:
    outside = [root.relative(path) for path in draft.changes if not path.is_relative_to(root.directory)]
    if outside:
        yield (
            f"These files are outside the root module: {', '.join(outside)}. The edits reach every other "
            "configuration that uses them, and only this one is checked."
        )
