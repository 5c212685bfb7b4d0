"""Carrying out a proposal: plan, write, `init`, plan again, and keep the edits only if the proof holds."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass

from stratiform.adoption import interrupts, proof
from stratiform.adoption.configuration import Configuration
from stratiform.adoption.draft import Draft
from stratiform.adoption.proof import Obstacle
from stratiform.adoption.proposal import Proposal, Reasons, leave
from stratiform.adoption.terraform import Error, PlanFailed, Terraform
from stratiform.adoption.transaction import Transaction
from stratiform.hcl import names_in
from stratiform.values import Json, Problem


@dataclass
class Mover:
    terraform: Terraform
    progress: Callable[[str], AbstractContextManager[None]]
    tell: Callable[[str], None]

    def recover(self, dry_run: bool) -> None:
        """Undo the edits of a run that was killed."""
        transaction = Transaction(self.terraform.root)
        if transaction.is_open and dry_run:
            raise Problem(
                "An earlier run was cut short", "run again without --dry-run, which first restores the files."
            )
        if transaction.is_open:
            self.tell("An earlier run was cut short.")
            with interrupts.deferred():
                self._restore(transaction)

    def move(self, proposal: Proposal, only: Sequence[str]) -> Proposal:
        """Gives what was done. `leave` tries again without the resources that upstream would change."""
        with interrupts.deferred():
            before, held = self._first_plan(), Reasons()
            while proposal.draft.changes and (obstacles := self._attempt(proposal, before)):
                own = [each for each in obstacles if each.resource]
                if proposal.adopting or not own:
                    raise Problem("The proof failed", _as_list([each.text for each in obstacles]))
                for obstacle in [each for each in own if not each.is_consequence] or own:
                    held.setdefault(obstacle.resource, []).append(f"With upstream, {obstacle.text}")
                self.tell(f"Upstream would change or refuse {', '.join(held)}.")
                proposal = leave(self.terraform.root, only, held)
        return proposal

    def _first_plan(self) -> Json:
        try:
            with self.progress("Planning the configuration as it is"):
                return self.terraform.plan()
        except PlanFailed as failure:
            summary = f"`{self.terraform.name} plan` fails before any edit"
            raise Problem(summary, _as_list(list(map(str, failure.errors)))) from None

    def _attempt(self, proposal: Proposal, before: Json) -> list[Obstacle]:
        """The edits are kept if nothing stands in the way, and otherwise undone."""
        transaction = Transaction(self.terraform.root)
        try:
            transaction.write(proposal.draft, reinstalls_modules=bool(proposal.copies))
            with self.progress(f"Running {self.terraform.name} init"):
                self.terraform.init()
            transaction.note_installed()
            obstacles = self._prove(proposal, before)
            interrupts.check()
            if not obstacles:
                transaction.commit()
            return obstacles
        finally:
            if transaction.is_open:
                self._restore(transaction)

    def _prove(self, proposal: Proposal, before: Json) -> list[Obstacle]:
        try:
            with self.progress("Planning the edited configuration"):
                after = self.terraform.plan()
        except PlanFailed as failure:
            return self._refusals(failure.errors, proposal)
        if outputs := proof.changed_outputs(before, after):
            proposal.notes.append(f"These outputs have another value now: {', '.join(outputs)}.")
        if dropped := proof.dropped_changes(proposal, before, after):
            proposal.notes.append(
                f"The plan had a change for these, and has none now: {', '.join(dropped)}. If you meant to make that "
                "change, it will not be made."
            )
        return proof.obstacles(proposal, before, after)

    def _refusals(self, errors: list[Error], proposal: Proposal) -> list[Obstacle]:
        """Each error with its resource, which the CLI does not always name."""
        root, edited, obstacles = self.terraform.root, None, []
        with suppress(Problem):
            edited = Configuration(root, Draft())
        for error in errors:
            resource = edited.resource_at(root.directory / error.file, error.line) if edited else None
            named = error.address or (resource.addresses[0] if resource else "")
            address = ".".join(names_in(named))
            # The line is left out, since it is one of the edited file.
            text = str(error._replace(address=named, line=0))
            obstacles.append(Obstacle(address if address in proposal.moving else "", text))
        return obstacles

    def _restore(self, transaction: Transaction) -> None:
        notes = transaction.restore()
        self.tell("\n".join([*notes, "Every other file is restored."]) if notes else "Every file is restored.")


def _as_list(lines: list[str]) -> str:
    return "".join(f"\n  - {line}" for line in lines)
