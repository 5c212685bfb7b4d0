"""What `stratiform adopt` and `stratiform leave` show and ask."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import typer

from stratiform.adoption import diff, proposal
from stratiform.adoption.interrupts import Interrupted
from stratiform.adoption.moving import Mover
from stratiform.adoption.proposal import Proposal
from stratiform.adoption.terraform import Terraform
from stratiform.adoption.transaction import LOCK_FILE, exclusive
from stratiform.cli.install import SOURCE
from stratiform.cli.progress import progress
from stratiform.values import Problem

SOME_STAY = 3
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Options(NamedTuple):
    directory: Path
    only: Sequence[str]
    dry_run: bool
    yes: bool
    cli: str | None
    variables: Sequence[str]
    variable_files: Sequence[Path]


def run(options: Options, *, adopting: bool) -> int:
    """Gives the exit status."""
    try:
        return _run(options, adopting)
    except Problem as problem:
        # Unlike other commands' messages, these keep their lines.
        _tell(diff.without_secrets(f"Error: {problem}").replace(" \n", "\n"))
        return 1
    except Interrupted as interrupted:
        _tell("Interrupted. Nothing was moved.")
        return interrupted.status


def _run(options: Options, adopting: bool) -> int:
    terraform = Terraform(options.directory.expanduser(), options.cli, _variable_options(options))
    root, mover = terraform.root, Mover(terraform, progress, _tell)
    with exclusive(root):
        mover.recover(options.dry_run)
        wanted = proposal.adopt(root, options.only, SOURCE) if adopting else proposal.leave(root, options.only)
        if wanted.draft.changes:
            for line in diff.lines(root, wanted):
                typer.secho(line, fg=_COLOURS.get(line[:1]))
            _summarise(wanted, "To move")
            if options.dry_run:
                typer.echo("\nThis was a dry run, so nothing was changed or planned.")
                return SOME_STAY if wanted.staying else 0
            if not options.yes:
                typer.confirm("\nEdit these files, and check the result with a plan?", abort=True)
            wanted = mover.move(wanted, options.only)
    if wanted.draft.changes:
        _summarise(wanted, "Moved")
        _next_steps(terraform, wanted)
    else:
        typer.echo(f"There is nothing to move to {_destination(wanted)}, and no file was changed.")
        _summarise(wanted, "")
    return SOME_STAY if wanted.staying else 0


def _variable_options(options: Options) -> list[str]:
    if any("=" not in each for each in options.variables):
        raise Problem("A --var has no value", "write it as NAME=VALUE.")
    files = [path.expanduser().absolute() for path in options.variable_files]
    if missing := [path for path in files if not path.is_file()]:
        raise Problem(f"There is no variable file {missing[0]}")
    return [*(f"-var-file={path}" for path in files), *(f"-var={each}" for each in options.variables)]


def _summarise(wanted: Proposal, heading: str) -> None:
    if wanted.moving:
        _list(f"{heading} to {_destination(wanted)}:", wanted.moving)
    if wanted.staying:
        reasons = ["\n    ".join([address, *reasons]) for address, reasons in sorted(wanted.staying.items())]
        _list("Staying with Stratiform:", reasons)
        typer.echo("Then run `stratiform leave` again.")
    for note in wanted.notes if wanted.draft.changes else ():
        typer.echo(diff.without_secrets(f"\nNote: {note}"))


def _next_steps(terraform: Terraform, done: Proposal) -> None:
    copies = [copy.directory for copy in done.copies]
    paths = {next(filter(path.is_relative_to, reversed(copies)), path) for path in done.draft.changes}
    typer.echo("\nThe resources that moved have no changes, and the plan of every other resource is as before.")
    _list("Commit these:", [*map(terraform.root.relative, sorted(paths)), LOCK_FILE])
    typer.echo(f"\nThen run `{terraform.name} apply`, which records the new provider in state.")
    if done.adopting:
        typer.echo(f"On every other machine, install Stratiform in the same way and run `{terraform.name} init`.")
    else:
        typer.echo("Keep Stratiform installed until that is done in every workspace.")


def _destination(wanted: Proposal) -> str:
    return "Stratiform" if wanted.adopting else "upstream"


def _list(heading: str, items: Sequence[str]) -> None:
    typer.echo(diff.without_secrets("\n  ".join([f"\n{heading}", *items])))


def _tell(message: str) -> None:
    typer.echo(message, err=True)
