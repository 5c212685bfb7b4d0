import fcntl
import json
import os

import pytest

from tests.drop_in.harness.journey import travel
from tests.support.workspace import Workspace, header


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Computes a named JSON value once a run, however many workers ask for it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def value(name, compute):
        result = root / f"{name}.json"
        with (root / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not result.exists():
                result.write_text(json.dumps(compute(tmp_path_factory.mktemp(name))))
        return json.loads(result.read_text())

    return value


@pytest.fixture(scope="session")
def journey(once, cli_configuration):
    return lambda service: once(service, lambda directory: travel(service, directory, cli_configuration))


@pytest.fixture(scope="session")
def schemas(once, cli_configuration):
    """Each provider's schema of each type that we serve, with data sources under `data.TYPE`."""

    def compute(directory):
        workspace = Workspace(directory, "terraform", {"TF_CLI_CONFIG_FILE": str(cli_configuration)})
        printed = workspace.write(header("google", "stratiform")).run("providers", "schema", "-json").stdout
        whole = json.loads(printed[printed.index('{"format_version"') :])["provider_schemas"]
        found = {source.rpartition("/")[2]: _by_type(schema) for source, schema in whole.items()}
        return found | {"google": {name: each for name, each in found["google"].items() if name in found["stratiform"]}}

    return once("schemas", compute)


def _by_type(schema):
    identities = schema.get("resource_identity_schemas", {})
    resources = {name: each | {"identity": identities.get(name)} for name, each in schema["resource_schemas"].items()}
    data_sources = {f"data.{name}": each for name, each in schema["data_source_schemas"].items()}
    return resources | data_sources | {"provider": schema["provider"]}
