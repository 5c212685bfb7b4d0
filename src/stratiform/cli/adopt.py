"""`stratiform adopt` and `stratiform leave`, which take the same options."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

_ADOPT = """Move resources from hashicorp/google to Stratiform, and prove that the plan stays the same.

It shows the edits and asks. It then runs `init` and `plan`, and restores every file if the proof fails. It never
applies, and writes neither state nor anything in the cloud.

\b
Examples:
  stratiform adopt --dry-run
  stratiform adopt envs/prod --var-file envs/prod/prod.tfvars
  stratiform adopt --only module.etl --only google_compute_network.main
"""
_LEAVE = """Hand resources back to hashicorp/google, with the same proof as `adopt`.

A resource that uses an extra, or that upstream would change, stays with Stratiform. The exit status is then 3.

\b
Examples:
  stratiform leave
  stratiform leave --only google_dataproc_cluster.etl
"""

Directory = Annotated[Path, typer.Argument(metavar="[DIR]", help="The root module, after `init`.")]
Only = Annotated[
    list[str] | None, typer.Option(metavar="ADDRESS", help="Move only this resource or module. It can be repeated.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the edits.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
Program = Annotated[
    str | None, typer.Option(metavar="PROGRAM", help="tofu or terraform. Defaults to the one that wrote the lock file.")
]
Variables = Annotated[
    list[str] | None, typer.Option("--var", "-var", metavar="NAME=VALUE", help="A variable. It wins over the files.")
]
VariableFiles = Annotated[
    list[Path] | None, typer.Option("--var-file", "-var-file", metavar="FILE", help="A file of variables.")
]


def _command(*, adopting: bool) -> Callable[..., None]:
    def command(
        directory: Directory = Path(),
        only: Only = None,
        dry_run: DryRun = False,
        yes: Yes = False,
        cli: Program = None,
        variables: Variables = None,
        variable_files: VariableFiles = None,
    ) -> None:
        from stratiform.cli.moving import Options, run

        options = Options(directory, only or [], dry_run, yes, cli, variables or [], variable_files or [])
        raise typer.Exit(run(options, adopting=adopting))

    return command


app = typer.Typer()
app.command("adopt", help=_ADOPT)(_command(adopting=True))
app.command("leave", help=_LEAVE)(_command(adopting=False))
