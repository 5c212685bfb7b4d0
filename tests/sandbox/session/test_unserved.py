"""What real clients show when the sandbox lacks an API or a method."""

import re
from urllib.parse import urlsplit

import pytest

from tests.support.gcloud import run_gcloud
from tests.support.workspace import header, overriding_configuration

pytestmark = pytest.mark.cli

SPANNER = 'data "google_spanner_instance" "main" { name = "main" }\n'
SUMMARY = "The command asked for these, and the sandbox does not implement them:\n"


@pytest.fixture
def elsewhere(sandbox, shell):
    """A host that clients send to their proxy, and that is only another sandbox if they do not."""
    shell.environment["HOST"] = f"spanner.localhost:{urlsplit(sandbox.url).port}"
    return shell.environment["HOST"]


def test_upstream_shows_that_the_sandbox_lacks_an_api(shell, elsewhere, mirror, tmp_path):
    (tmp_path / "cli.rc").write_text(overriding_configuration(mirror))
    shell.environment["TF_CLI_CONFIG_FILE"] = str(tmp_path / "cli.rc")
    (shell.directory / "main.tf").write_text(header("google") + SPANNER)
    script = "NO_PROXY=127.0.0.1 GOOGLE_SPANNER_CUSTOM_ENDPOINT=https://$HOST/v1/ tofu plan"
    output, _, summary = shell.sandbox("run", "--", "sh", "-c", script, status=1).partition(SUMMARY)
    assert f"The Stratiform sandbox does not implement the API at {elsewhere}." in " ".join(output.split())
    assert not re.search("Forbidden|ASGI", output)
    assert summary == f"  the API at {elsewhere}\n"


@pytest.mark.parametrize(
    ("command", "method"),
    [
        (
            "dataproc node-groups describe main --cluster etl",
            "dataproc.projects.regions.clusters.nodeGroups.get",
        ),
        (
            "composer environments snapshots save airflow --location us-central1",
            "composer.projects.locations.environments.saveSnapshot",
        ),
    ],
)
def test_gcloud_asks_once_for_a_missing_method_and_shows_why_it_failed(sandbox, tmp_path, command, method):
    place = "projects/demo/locations/us-central1/environments"
    nodes = {"nodeConfig": {"serviceAccount": "airflow@demo.iam.gserviceaccount.com"}}
    sandbox.api("POST", f"/composer/v1/{place}", {"name": f"{place}/airflow", "config": nodes})
    message = run_gcloud(sandbox, tmp_path, *command.split(), status=1).stderr
    assert f"The Stratiform sandbox does not implement {method}" in message
    assert not re.search("permission|network", message, re.IGNORECASE)
    assert sandbox.api("GET", "/_sandbox/unserved") == [method]
    assert [failure["times"] for failure in sandbox.api("GET", "/_sandbox/requests", failed=True)] == [1]
