"""The packaged example, from apply to destroy, against a throw-away sandbox."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from stratiform.cli.install import install, mirror_entry
from stratiform.cli.nodes import print_table, show
from stratiform.cli.progress import progress
from stratiform.engine import Provider
from stratiform.sandbox.session.commands import sandbox_session
from stratiform.values import Problem


def run_demo() -> None:
    program = shutil.which("tofu") or shutil.which("terraform")
    if not program:
        raise Problem("Neither tofu nor terraform is on PATH", "install one, or run `make demo` in a checkout.")
    with tempfile.TemporaryDirectory(prefix="stratiform-demo") as scratch, sandbox_session() as sandbox:
        work, mirror = Path(scratch, "example"), Path(scratch, "mirror")
        work.mkdir()
        shutil.copy(Path(__file__).with_name("demo.tf"), work / "main.tf")
        install(mirror)
        (work / "cli.tfrc").write_text(f"provider_installation {{\n{mirror_entry(mirror)}\n}}\n")
        # The user's own TF_ variables could redirect state or add arguments.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        environment |= sandbox.environment | {"TF_CLI_CONFIG_FILE": str(work / "cli.tfrc")}

        def run(doing: str, *arguments: str) -> str:
            with progress(doing):
                done = subprocess.run(
                    [program, *arguments, "-no-color"], cwd=work, env=environment, capture_output=True, text=True
                )
            if done.returncode:
                raise Problem(f"{Path(program).name} {arguments[0]} failed", done.stderr)
            return done.stdout

        run(f"Initialising {Path(program).name} against a sandbox at {sandbox.url}", "init")
        run("Creating a Dataproc cluster and its DNS records in one apply", "apply", "-auto-approve")
        nodes = json.loads(run("Reading the result", "output", "-json"))["nodes"]["value"]
        print()
        show(nodes, "table")
        print()
        _show_answers(environment)
        print()
        run("Destroying it all", "destroy", "-auto-approve")
    print("Done. No Google account was used, and nothing is left behind.")


def _show_answers(environment: dict[str, str]) -> None:
    dns = Provider({}, environment).cloud.client("dns")
    records = dns.items("projects/demo/managedZones/internal/rrsets", "rrsets")
    rows = [[each["name"], "A", str(each["ttl"]), " ".join(each["rrdatas"])] for each in records if each["type"] == "A"]
    print_table(["DNS name", "Type", "TTL", "Answer"], rows)
