"""The commands and their help. Each imports what it needs when it runs."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stratiform import __version__
from stratiform.cli import adopt, generate, sandbox
from stratiform.values import Problem

app = typer.Typer(
    help="A Terraform and OpenTofu provider for Google Cloud's data platform, and a local sandbox of its APIs.",
    epilog="\b\nExamples:\n  stratiform demo\n  stratiform install\n  stratiform sandbox run -- tofu apply",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(sandbox.app, name="sandbox")
app.add_typer(adopt.app)
app.add_typer(generate.app, name="generate")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    HOSTS = "hosts"
    SSH_CONFIG = "ssh-config"
    ANSIBLE = "ansible"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"stratiform {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


@app.command(epilog="\b\nExample:\n  stratiform demo")
def demo() -> None:
    """Try an example, with no Google account.

    It creates a Dataproc cluster and its DNS records in a temporary sandbox, shows them, and destroys them. It uses the
    tofu or terraform on PATH.
    """
    from stratiform.cli.demo import run_demo

    run_demo()


@app.command(epilog="\b\nExamples:\n  stratiform install\n  stratiform install --mirror /opt/terraform/mirror")
def install(
    mirror: Annotated[Path, typer.Option(metavar="DIR", help="The directory of providers to use.")] = Path(
        "~/.terraform.d/plugins"
    ),
) -> None:
    """Install the provider where `init` finds it."""
    from stratiform.cli import install as installing

    mirror = mirror.expanduser().absolute()
    print(f"Installed Stratiform {__version__} in {installing.install(mirror)}")
    if advice := installing.advice(mirror):
        print(f"\n{advice}")


@app.command(
    epilog="\b\nExamples:\n  stratiform nodes etl --project demo --region us-central1\n"
    "  stratiform nodes etl --project demo --region us-central1 --format ansible > inventory.ini"
)
def nodes(
    cluster: Annotated[str, typer.Argument(help="The cluster's name, path or URL.")],
    project: Annotated[str, typer.Option(help="Its project. Defaults to GOOGLE_PROJECT.")] = "",
    region: Annotated[str, typer.Option(help="Its region. Defaults to GOOGLE_REGION.")] = "",
    form: Annotated[Format, typer.Option("--format", help="How to print them.", case_sensitive=False)] = Format.TABLE,
) -> None:
    """Print a Dataproc cluster's nodes and their addresses.

    It reads them from Google Cloud, with the same credentials as the provider.
    """
    from stratiform.cli.nodes import look_up, show

    show(look_up(cluster, project, region), form)


Type = Annotated[str, typer.Argument(metavar="TYPE", help="A resource type, with or without google_.")]
_STATUSES = "The exit status is 3 if Google finds nothing there, 4 if Google denies access, and 1 for other failures."


@app.command(epilog=f"{_STATUSES}\n\n\b\nExample:\n  stratiform get dataproc_cluster demo/us-central1/etl")
def get(
    type_name: Type, object_id: Annotated[str, typer.Argument(metavar="ID", help="The id, as for an import.")]
) -> None:
    """Print an object in Google Cloud as JSON.

    The keys are the names of the resource's arguments and attributes. Secrets are left out.
    """
    from stratiform.cli import objects

    objects.get(type_name, object_id)


@app.command(
    "list",
    epilog=f"{_STATUSES}\n\n\b\nExample:\n  stratiform list dataproc_cluster --project demo --region us-central1",
)
def list_all(
    type_name: Type,
    project: Annotated[str, typer.Option(help="Their project. Defaults to GOOGLE_PROJECT.")] = "",
    region: Annotated[str, typer.Option(help="Their region or location. Defaults to GOOGLE_REGION.")] = "",
    zone: Annotated[str, typer.Option(help="Their zone, for VMs. Defaults to GOOGLE_ZONE.")] = "",
    managed_zone: Annotated[str, typer.Option(help="Their Cloud DNS zone, for records.")] = "",
) -> None:
    """Print the objects of one type as a JSON list.

    Each object is printed as `get` prints it.
    """
    from stratiform.cli import objects

    objects.list_all(type_name, project=project, region=region, zone=zone, managed_zone=managed_zone)


def main() -> None:
    try:
        app()
    except (Problem, OSError) as failure:
        sys.exit(f"Error: {' '.join(str(failure).split())}")
