"""`stratiform adopt` and `stratiform leave`, which take the same options."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

_ADOPT = """Move resources from hashicorp/google to Stratiform.

It shows its edits to your files, and asks you to confirm them. It then runs `init` and `plan`, and restores every file
if the edits would change a resource. It never applies, and it changes neither your state nor anything in Google Cloud.

\b
Examples:
  stratiform adopt --dry-run
  stratiform adopt envs/prod --var-file envs/prod/prod.tfvars
  stratiform adopt --only module.etl --only google_compute_network.main
"""
_LEAVE = """Hand resources back to hashicorp/google ("upstream").

It undoes the edits of `adopt`, and checks with a plan that no resource changes. A resource stays with Stratiform if it
uses something that only Stratiform has, or if upstream would change it. The command then says what to do, and exits
with status 3.

\b
Examples:
  stratiform leave
  stratiform leave --only google_dataproc_cluster.etl
"""

Directory = Annotated[Path, typer.Argument(metavar="[DIR]", help="The root module. Run `init` there first.")]
Only = Annotated[
    list[str] | None, typer.Option(metavar="ADDRESS", help="Move only this resource or module. It can be repeated.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the edits, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]
Program = Annotated[
    str | None, typer.Option(metavar="PROGRAM", help="tofu or terraform. Defaults to the one that wrote the lock file.")
]
Variables = Annotated[
    list[str] | None,
    typer.Option("--var", "-var", metavar="NAME=VALUE", help="Set a variable for the plans. It overrides --var-file."),
]
VariableFiles = Annotated[
    list[Path] | None, typer.Option("--var-file", "-var-file", metavar="FILE", help="A .tfvars file for the plans.")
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
