"""Record what this version stores and offers, for later versions to be tested against.

Write `tests/promises/VERSION/main.tf`, and run `python -m tests.promises.record` on the release's commit.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from stratiform import __version__
from stratiform.cli.install import install
from stratiform.sandbox.server.listener import serving
from stratiform.sandbox.session.environment import client_environment
from tests.promises.interface import MODULES, interface
from tests.support.workspace import Workspace, overriding_configuration

IMPORTED = ("google_dataproc_cluster.shared", "google_compute_network.analytics", "google_dns_record_set.www")


def record(release, scratch):
    install(scratch / "mirror")
    (scratch / "cli.tfrc").write_text(overriding_configuration(scratch / "mirror"))
    with serving(scratch / "data") as url:
        environment = client_environment(url) | {"TF_CLI_CONFIG_FILE": str(scratch / "cli.tfrc")}
        space = Workspace(scratch / "project", "tofu", environment).write((release / "main.tf").read_text())
        shutil.copytree(MODULES, space.path / "modules")
        space.run("get")
        space.apply("-var=edited=false")
        space.apply()
        for address in IMPORTED:
            identifier = space.state()[address]["id"]
            space.run("state", "rm", address)
            space.run("import", address, identifier)
        space.apply()
        space.assert_empty_plan()
        (release / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(interface(space))))
    shutil.copy(space.path / "terraform.tfstate", release / "state.json")
    with closing(sqlite3.connect(scratch / "data/sandbox.sqlite")) as store:
        (version,) = store.execute("PRAGMA user_version").fetchone()
        (release / "store.sql").write_text("\n".join([f"PRAGMA user_version = {version};", *store.iterdump(), ""]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        record(Path(__file__).with_name(__version__), Path(directory))
