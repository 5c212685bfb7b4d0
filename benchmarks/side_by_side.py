"""Runs the same HCL with each provider, alternating, and prints the tables of docs/performance.md as Markdown."""

import argparse
import shutil
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import median

from benchmarks.contenders import EAGER, OURS, UPSTREAM, ZIP, mirrors, released_zip
from benchmarks.processes import Cost, Served, measure, served
from benchmarks.workloads import WORKLOADS, Workload
from tests.support.workspace import SOURCES, Workspace

LATENCY_MS, OPERATION_SECONDS = 50, 3
HEADER = "| Work | Provider | Wall s | Times ours | Core CPU s | Plugin CPU s | Sandbox CPU s | Plugin MB | Requests |"


def source_of(contender: str) -> str:
    return SOURCES["google" if contender in (UPSTREAM, EAGER) else "stratiform"]


class Bench:
    def __init__(self, cli: str, plugins: dict[str, Path]) -> None:
        self.cli, self.plugins = cli, plugins

    def workspace(self, path: Path, contender: str, workload: Workload, server: Served) -> Workspace:
        source = source_of(contender)
        settings = 'project = "demo"\nzone = "us-central1-a"\n' + ('poll_interval = "250ms"\n' * (contender == EAGER))
        header = f'terraform {{\nrequired_providers {{\ngoogle = {{ source = "{source}" }}\n}}\n}}\n'
        header += f'provider "google" {{\n{settings}}}\n'
        space = Workspace(path, self.cli, server.sandbox.environment)
        space.write(header + (workload.upstream if source == SOURCES["google"] else workload.ours))
        space.run("init", f"-plugin-dir={self.plugins[contender]}")
        return space

    def applies(self, folder: Path, workload: Workload, rounds: dict[str, int]) -> dict[str, list[Cost]]:
        costs: dict[str, list[Cost]] = {contender: [] for contender in rounds}
        for contender in _turns(rounds):
            with served(folder / "data", LATENCY_MS, OPERATION_SECONDS) as server:
                space = self.workspace(folder / "work", contender, workload, server)
                costs[contender].append(measure(space, server, "apply", "-auto-approve"))
            shutil.rmtree(folder)
        return costs

    def plans(self, folder: Path, workload: Workload, rounds: dict[str, int]) -> dict[str, list[Cost]]:
        """The objects are made once, at full speed. Each provider then has a state of its own."""
        with served(folder / "data") as server:
            spaces = {each: self.workspace(folder / str(n), each, workload, server) for n, each in enumerate(rounds)}
            spaces[OURS].apply("-parallelism=30")
            spaces[OURS].apply("-refresh-only")
            state = (spaces[OURS].path / "terraform.tfstate").read_text()
            for contender, space in spaces.items():
                space.write(state.replace(source_of(OURS), source_of(contender)), "terraform.tfstate")
                if contender in (UPSTREAM, ZIP):
                    space.apply("-refresh-only")
        costs: dict[str, list[Cost]] = {contender: [] for contender in spaces}
        with served(folder / "data", LATENCY_MS, OPERATION_SECONDS) as server:
            for contender in _turns(rounds):
                spaces[contender].environment |= server.sandbox.environment
                costs[contender].append(measure(spaces[contender], server, "plan", "-detailed-exitcode"))
        return costs


def _turns(rounds: dict[str, int]) -> list[str]:
    return [contender for turn in range(max(rounds.values())) for contender in rounds if turn < rounds[contender]]


def rows(title: str, costs: dict[str, list[Cost]]) -> str:
    ours = median(cost.wall for cost in costs[OURS])
    lines = []
    for contender, measured in costs.items():
        typical, walls = Cost(*map(median, zip(*measured, strict=True))), [cost.wall for cost in measured]
        spread = f"{min(walls):.2f} to {max(walls):.2f}" if len(walls) > 1 else "one run"
        cells = [
            title if contender == OURS else "",
            contender,
            f"{typical.wall:.2f} ({spread})",
            "" if contender == OURS else f"**{typical.wall / ours:.2f}**",
            *(f"{seconds:.2f}" for seconds in (typical.core, typical.plugin, typical.sandbox)),
            f"{max(cost.megabytes for cost in measured):.0f}",
            f"{typical.requests:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help=f"any of {', '.join(WORKLOADS)}; all by default")
    parser.add_argument("--rounds", type=int, help="for every provider, in place of each row's own numbers")
    parser.add_argument("--cli", choices=("tofu", "terraform"), default="tofu")
    parser.add_argument("--zip", type=Path, default=released_zip(), help="by default, that of `make release`")
    upstream = parser.add_mutually_exclusive_group()
    upstream.add_argument("--slow", action="store_true", help="add upstream's apply of 1,000 nodes: about 17 minutes")
    upstream.add_argument("--no-upstream", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.names) - WORKLOADS.keys():
        parser.error(f"no row is named {unknown.pop()}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.zip.is_file():
        if options.zip != released_zip():
            parser.error(f"{options.zip} is not a file")
        print("The zip is left out. Run `make release` first, or give --zip.", file=sys.stderr)
        options.zip = None
    return options


def rounds_of(workload: Workload, options: argparse.Namespace) -> dict[str, int]:
    left_out = {ZIP} if options.zip is None else set()
    if options.no_upstream or (workload.slow_upstream and not options.slow):
        left_out |= {UPSTREAM, EAGER}
    return {each: options.rounds or count for each, count in workload.rounds.items() if each not in left_out}


def main() -> None:
    options = parse_options()
    names = [name for name in WORKLOADS if name in (options.names or WORKLOADS)]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.cli, mirrors(Path(scratch), options.zip))
        for table, members in groupby(names, lambda name: WORKLOADS[name].table):
            print(f"## {table}\n\n{HEADER}\n{'|---' * 9}|", flush=True)
            for name in members:
                workload = WORKLOADS[name]
                run = bench.applies if workload.command == "apply" else bench.plans
                costs = run(Path(scratch, name), workload, rounds_of(workload, options))
                print(rows(workload.title, costs), flush=True)
            print(flush=True)


if __name__ == "__main__":
    main()
