"""The other ways in which hashicorp/google and google-beta write an API's version in a path."""

import httplib2
import pytest
from googleapiclient.discovery import build

from stratiform.sandbox.server.versions import served_path
from tests.sandbox.composer.calls import COMPOSER_3, ENVIRONMENTS, FLOWS, PARENT, draft
from tests.support.workspace import header

PROJECT_SETUP = """
resource "google_billing_project_info" "demo" {
  billing_account = "111111-111111-111111"
}

resource "google_project_service" "composer" {
  service = "composer.googleapis.com"
}

resource "google_service_account" "airflow" {
  account_id = "airflow"
}
"""


@pytest.mark.parametrize(
    ("written", "served"),
    [
        ("/dataproc/v1/v1/projects/demo", "/dataproc/v1/projects/demo"),
        ("/crm/v3/v3/tagKeys", "/crm/v3/tagKeys"),
        ("/cloud-dns/v1/projects/demo", "/dns/v1/projects/demo"),
        ("/cloud-dns/dns/v1/projects/demo", "/dns/v1/projects/demo"),
        ("/cloud-dns/v1/dns/v1/projects/demo", "/dns/v1/projects/demo"),
        ("/cloud-dns/v1beta2/projects/demo", "/dns/v1beta2/projects/demo"),
        ("/cloud-dns/v1/dns/v1beta2/projects/demo", "/dns/v1beta2/projects/demo"),
        ("/composer/v1/v1beta1/projects/demo", "/composer/v1beta1/projects/demo"),
    ],
)
def test_a_version_is_read_once(written, served):
    assert served_path(written) == served


@pytest.mark.parametrize(
    "path", ["/storage/v1/b/v1/o/v1/v1/", "/crm/v1/v3/tagKeys", "/serviceusage/v1beta1/projects/demo", "/"]
)
def test_other_paths_are_left_alone(path):
    assert served_path(path) == path


def test_googles_client_for_composers_beta_sees_the_same_environments(sandbox):
    options = {"api_endpoint": f"{sandbox.url}/composer/"}
    with build("composer", "v1beta1", http=httplib2.Http(proxy_info=None), client_options=options) as client:
        locations = client.projects().locations()
        started = locations.environments().create(parent=PARENT, body=draft(COMPOSER_3)).execute()
        assert locations.operations().get(name=started["name"]).execute()["done"]
        assert locations.environments().list(parent=PARENT).execute() == {"environments": [sandbox.api("GET", FLOWS)]}

        started = locations.environments().delete(name=f"{PARENT}/environments/flows").execute()
        assert locations.operations().get(name=started["name"]).execute()["done"]
    assert sandbox.api("GET", ENVIRONMENTS) == {}


@pytest.mark.cli
def test_an_older_upstream_sets_up_a_project(sandbox, workspace):
    settings = 'project = "demo"\nbatching {\nenable_batching = false\n}'
    workspace().write(header("google", settings=settings) + PROJECT_SETUP).use_older_upstream().apply()
    billing = sandbox.api("GET", "/billing/v1/projects/demo/billingInfo")
    assert billing["billingAccountName"] == "billingAccounts/111111-111111-111111"
    assert sandbox.api("GET", "/serviceusage/v1/projects/demo/services/composer.googleapis.com")["state"] == "ENABLED"
    assert sandbox.api("GET", "/iam/v1/projects/demo/serviceAccounts/airflow@demo.iam.gserviceaccount.com")["uniqueId"]
