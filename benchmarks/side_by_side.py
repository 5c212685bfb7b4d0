"""Runs the same HCL with each provider, alternating, and prints the tables of docs/performance.md."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.processes import Cost, Served, measure, served
from benchmarks.workloads import WORKLOADS, Workload
from stratiform.cli.install import install
from tests.support.workspace import SOURCES, Workspace, upstream_mirror

LATENCY_MS, OPERATION_SECONDS = 50, 3
OURS, UPSTREAM, EAGER = "Stratiform", "upstream", "upstream, polling at 250 ms"


class Bench:
    def __init__(self, scratch: Path, cli: str, rounds: int) -> None:
        self.scratch, self.cli, self.rounds = scratch, cli, rounds
        install(scratch / "mirror")

    def workspace(self, path: Path, contender: str, workload: Workload, server: Served) -> Workspace:
        source = SOURCES["stratiform" if contender == OURS else "google"]
        settings = 'project = "demo"\nzone = "us-central1-a"\n' + ('poll_interval = "250ms"\n' * (contender == EAGER))
        header = f'terraform {{\nrequired_providers {{\ngoogle = {{ source = "{source}" }}\n}}\n}}\n'
        header += f'provider "google" {{\n{settings}}}\n'
        space = Workspace(path, self.cli, server.sandbox.environment)
        space.write(header + (workload.ours if contender == OURS else workload.upstream))
        space.run("init", f"-plugin-dir={self.scratch / 'mirror'}", f"-plugin-dir={upstream_mirror()}")
        return space

    def applies(self, folder: Path, workload: Workload) -> dict[str, list[Cost]]:
        costs: dict[str, list[Cost]] = {OURS: [], UPSTREAM: [], EAGER: []}
        for _ in range(self.rounds):
            for contender, measured in costs.items():
                with served(folder / "data", LATENCY_MS, OPERATION_SECONDS) as server:
                    space = self.workspace(folder / "work", contender, workload, server)
                    measured.append(measure(space, server, "apply", "-auto-approve"))
                shutil.rmtree(folder)
        return costs

    def plans(self, folder: Path, workload: Workload) -> dict[str, list[Cost]]:
        """The objects are made once, at full speed. Each provider then refreshes a state of its own."""
        with served(folder / "data") as server:
            spaces = {OURS: self.workspace(folder / "ours", OURS, workload, server)}
            spaces[OURS].apply("-parallelism=30")
            if workload.upstream:
                spaces[UPSTREAM] = self.workspace(folder / "upstream", UPSTREAM, workload, server)
                state = (folder / "ours" / "terraform.tfstate").read_text()
                spaces[UPSTREAM].write(state.replace(SOURCES["stratiform"], SOURCES["google"]), "terraform.tfstate")
            for space in spaces.values():
                space.apply("-refresh-only")
        costs: dict[str, list[Cost]] = {contender: [] for contender in spaces}
        with served(folder / "data", LATENCY_MS, OPERATION_SECONDS) as server:
            for _ in range(self.rounds):
                for contender, space in spaces.items():
                    space.environment |= server.sandbox.environment
                    costs[contender].append(measure(space, server, "plan", "-detailed-exitcode"))
        return costs


def rows(title: str, costs: dict[str, list[Cost]]) -> str:
    ours = median(cost.wall for cost in costs[OURS])
    lines = []
    for contender, measured in costs.items():
        typical, walls = Cost(*map(median, zip(*measured, strict=True))), [cost.wall for cost in measured]
        cells = [
            title if contender == OURS else "",
            contender,
            f"{typical.wall:.2f} ({min(walls):.2f} to {max(walls):.2f})",
            "" if contender == OURS else f"**{typical.wall / ours:.2f}**",
            *(f"{seconds:.2f}" for seconds in (typical.core, typical.plugin, typical.sandbox)),
            f"{max(cost.megabytes for cost in measured):.0f}",
            f"{typical.requests:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(WORKLOADS)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cli", choices=("tofu", "terraform"), default="tofu")
    options = parser.parse_args()
    if unknown := set(options.names) - WORKLOADS.keys():
        parser.error(f"no workload is named {unknown.pop()}")
    print(
        "| Work | Provider | Wall s | Times ours | Core CPU s | Plugin CPU s | Sandbox CPU s | Plugin MB | Requests |"
    )
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.cli, options.rounds)
        for name in options.names or WORKLOADS:
            print(f"Measuring {name}...", file=sys.stderr)
            workload = WORKLOADS[name]
            run = bench.applies if workload.command == "apply" else bench.plans
            print(rows(workload.title, run(Path(scratch, name), workload)), flush=True)


if __name__ == "__main__":
    main()
