"""`stratiform sandbox`: run, serve and env."""

import math
import os
import re
import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from stratiform.sandbox.refusal import Refusal

DEFAULT_DATA = Path(".stratiform")
DEFAULT_PORT = 8787
_NOT_FOUND, _NOT_RUNNABLE = 127, 126

app = typer.Typer(help="Try configurations against a local stand-in for Google Cloud.", no_args_is_help=True)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise typer.BadParameter("It must be a number.")
    return value


Data = Annotated[Path, typer.Option(metavar="DIR", help="Where the sandbox keeps its objects and Terraform state.")]
Latency = Annotated[float, typer.Option(metavar="N", min=0, callback=_finite, help="Delay each API call by N ms.")]
Duration = Annotated[
    float, typer.Option(metavar="S", min=0, callback=_finite, help="Make operations and DNS changes take S seconds.")
]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="First erase the sandbox's objects and the Terraform state of earlier runs.")
]
RunJobs = Annotated[
    bool, typer.Option("--run-jobs", help="Really run Dataproc's Spark jobs, on this machine and as you. Needs Java.")
]


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(help="The command and its arguments, after `--`.")],
    data: Data = DEFAULT_DATA,
    latency_ms: Latency = 0,
    operation_seconds: Duration = 0,
    fresh: Fresh = False,
    run_jobs: RunJobs = False,
) -> None:
    """Run one command against the sandbox.

    It starts the sandbox, runs the command, stops the sandbox and exits with the command's status.

    The command reaches neither the real cloud nor your real state. Download providers first, outside the sandbox.

    \b
    Examples:
      tofu init -backend=false
      stratiform sandbox run -- tofu apply
      stratiform sandbox run --fresh -- tofu test
      stratiform sandbox run --run-jobs -- python pipeline.py
      stratiform sandbox run -- gcloud compute instances list --project demo
    """
    from stratiform.sandbox.session.commands import sandbox_session

    opening = sandbox_session(
        data, latency_ms=latency_ms, operation_seconds=operation_seconds, fresh=fresh, run_jobs=run_jobs
    )
    with _refusals(), opening as session:
        try:
            status = session.run(command)
        except FileNotFoundError:
            _fail(f"There is no command '{command[0]}'.", _NOT_FOUND)
        except OSError as error:
            _fail(f"Cannot run '{command[0]}': {error.strerror}.", _NOT_RUNNABLE)
        if unserved := session.unserved():
            typer.echo("\nThe command asked for these, and the sandbox does not implement them:", err=True)
            typer.echo("\n".join(f"  {what}" for what in unserved), err=True)
        if notices := session.notices():
            typer.echo("\n".join(["", *notices]), err=True)
    raise typer.Exit(status)


@app.command()
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Use 0 for any free port.")] = DEFAULT_PORT,
    data: Data = DEFAULT_DATA,
    latency_ms: Latency = 0,
    operation_seconds: Duration = 0,
    fresh: Fresh = False,
    run_jobs: RunJobs = False,
) -> None:
    """Keep a sandbox running until you press Ctrl-C.

    It prints a URL. Open that in a browser to see what exists in the sandbox.

    \b
    Example:
      stratiform sandbox serve --port 8787 --operation-seconds 5
    """
    from stratiform.sandbox.server.connect import connect_command
    from stratiform.sandbox.session.commands import sandbox_session

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    opening = sandbox_session(
        data, port=port, latency_ms=latency_ms, operation_seconds=operation_seconds, fresh=fresh, run_jobs=run_jobs
    )
    with suppress(KeyboardInterrupt), _refusals(), opening as session:
        typer.echo(f"The sandbox is at {session.url}")
        typer.echo(f"In another shell: {connect_command(session.url, session.data)}")
        threading.Event().wait()


@app.command()
def env(
    url: Annotated[
        str, typer.Option("--url", metavar="URL", help="The URL that `serve` printed.")
    ] = f"http://127.0.0.1:{DEFAULT_PORT}",
    data: Data = DEFAULT_DATA,
) -> None:
    """Print the variables that connect a shell to `serve`.

    \b
    Example:
      eval "$(stratiform sandbox env --url http://127.0.0.1:8787)"
    """
    from stratiform.sandbox.session import tokens
    from stratiform.sandbox.session.commands import Session
    from stratiform.sandbox.session.environment import UNSET

    address = re.fullmatch(r"(?:http://)?(?:127\.0\.0\.1|localhost):([0-9]{1,5})/?", url.strip(), re.IGNORECASE)
    if not (address and 0 < int(address[1]) <= 65535):
        _fail(f"'{url}' is not a sandbox's URL, which looks like http://127.0.0.1:{DEFAULT_PORT}.")
    with _refusals():
        session = Session(f"http://127.0.0.1:{address[1]}", data.resolve(), tokens.read(data))
        variables = session.isolating_environment(os.environ)
    for name, value in variables.items():
        typer.echo(f"export {name}={shlex.quote(value)}")
    for name in filter(os.environ.__contains__, UNSET):
        typer.echo(f"unset {name}")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        _fail(str(refusal))


def _fail(message: str, status: int = 1) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(status)
