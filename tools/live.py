"""Applies the examples to a Google project, checks what Google does not document, and destroys what it made."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from stratiform.cli.install import install
from stratiform.engine import Provider
from stratiform.values import Problem
from tests.support.workspace import ROOT, Workspace, upstream_mirror
from tools.live_points import POINTS, Subject

# The examples of one group build on each other, and are destroyed before the next group starts.
GROUPS = [
    ["dataproc-dns"],
    ["dataproc-gpu"],
    ["dataproc-autoscaling", "dataproc-dns-sync"],
    ["dataproc-upstream-dns"],
    ["multi-nic"],
    ["composer-gke"],
    ["data-platform"],
    ["spark-pipeline"],
]
WARNING = """This creates Dataproc clusters (one with 6 GPUs), Composer environments, VMs, networks, DNS zones, a
metastore, a BigQuery dataset and a KMS key ring, which is not deleted afterwards, in {project}.
It takes hours and costs money. Type the project's id to go on: """


class Check:
    def __init__(self, project: str) -> None:
        self.project = project
        self.cloud = Provider({"project": project}).cloud
        self.scratch = Path(tempfile.mkdtemp(prefix="stratiform-live"))
        self.failures = 0
        self.stopping = False
        self.left_behind: list[Path] = []
        for folder in ("examples", "modules"):
            shutil.copytree(
                ROOT / folder, self.scratch / folder, ignore=shutil.ignore_patterns(".terraform*", "*.tfstate*")
            )
        install(self.scratch / "mirror")
        # OpenTofu looks for hashicorp/google under its own registry's name.
        shutil.copytree(
            upstream_mirror() / "registry.terraform.io",
            self.scratch / "mirror/registry.opentofu.org",
            copy_function=os.symlink,
        )

    def report(self, held: bool, claim: str, detail: str = "") -> bool:
        self.failures += not held
        print(f"{'ok    ' if held else 'FAILED'}  {claim}", *([] if held else [detail]), sep="\n", flush=True)
        return held

    def step(self, space: Workspace, claim: str, *arguments: str) -> bool:
        done = space.run(*arguments, check=False, timeout=None)
        return self.report(done.returncode == 0, f"{space.path.name} {claim}", done.stdout)

    def example(self, name: str, cleanup: ExitStack) -> None:
        space = Workspace(self.scratch / "examples" / name, "tofu", {"TF_VAR_project": self.project})
        if not self.step(space, "initialises", "init", f"-plugin-dir={self.scratch / 'mirror'}"):
            return
        cleanup.callback(self.destroy, space)
        if not self.step(space, "applies", "apply", "-auto-approve"):
            return
        self.step(space, "then plans no change", "plan", "-detailed-exitcode")
        for point in POINTS.get(name, ()):
            try:
                self.report(point(Subject(self.cloud, self.project, space.state())), point.__doc__)
            except Problem as failure:
                self.report(False, point.__doc__, str(failure))

    def destroy(self, space: Workspace) -> None:
        if not self.step(space, "is destroyed", "destroy", "-auto-approve"):
            self.left_behind.append(space.path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    parser.add_argument("examples", nargs="*", help="only the groups of these examples")
    options = parser.parse_args()
    groups = [group for group in GROUPS if not options.examples or set(group) & set(options.examples)]
    if unknown := set(options.examples).difference(*GROUPS):
        parser.error(f"no example is named {unknown.pop()}")
    print(WARNING.format(project=options.project), end="", flush=True)
    if sys.stdin.readline().strip() != options.project:
        sys.exit("Nothing was created.")
    check = Check(options.project)
    # tofu gets Ctrl-C too. It must be left to save its state, or there would be nothing to destroy from.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(check, "stopping", True))
    for group in groups:
        with ExitStack() as cleanup:
            for name in group:
                if not check.stopping:
                    check.example(name, cleanup)
    check.report(not check.stopping, "ran to the end")
    for path in check.left_behind:
        print(f"Resources remain. Run `tofu destroy -var project={options.project}` in {path}.")
    if not check.left_behind:
        shutil.rmtree(check.scratch)
    return int(check.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
