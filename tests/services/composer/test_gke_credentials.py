import base64

import pytest
from cryptography import x509

from stratiform.engine import Provider, Session
from stratiform.services.composer.gke_credentials import GkeCredentials
from stratiform.values import UNKNOWN, Problem, dig
from tests.services.composer.environments import (
    ACCOUNT,
    CREDENTIALS,
    ID,
    THREE,
    TWO,
    TYPE,
    URL,
    environment,
)

GKE = "^/container/"


@pytest.mark.parametrize("name", [ID, f"https://composer.googleapis.com/v1/{ID}", "airflow"])
def test_credentials(driver, sandbox, name):
    state = driver.create(TYPE, environment()).state
    found, diagnostics = driver.read(CREDENTIALS, {"environment": name})
    authority = found["cluster_ca_certificate"].encode()
    assert found["host"] == f"https://{state['gke_endpoint']}"
    assert authority == base64.b64decode(dig(state, "gke_master_auth.cluster_ca_certificate"))
    assert x509.load_pem_x509_certificate(authority).extensions.get_extension_for_class(x509.BasicConstraints).value.ca
    assert found["token"] == sandbox.environment["GOOGLE_OAUTH_ACCESS_TOKEN"]
    assert not diagnostics


def test_credentials_say_why_there_are_none(driver, sandbox):
    def refusal(name=ID):
        with pytest.raises(Problem) as caught:
            driver.read(CREDENTIALS, {"environment": name})
        return str(caught.value)

    assert "Write one of" in refusal("us-central1/airflow")
    assert "refer to the resource's `id`" in refusal()
    sandbox.fault(method="POST", path="environments", action="stall_operation")
    body = {"name": ID, "config": {"softwareConfig": {"imageVersion": TWO}, "nodeConfig": {"serviceAccount": ACCOUNT}}}
    sandbox.api("POST", URL.rpartition("/")[0], body)
    assert "state is CREATING" in refusal()
    sandbox.clear_faults()
    driver.create(TYPE, environment(name="two"))
    driver.create(TYPE, environment(THREE, name="three"))
    assert "Only Composer 1 and 2 put a cluster in your project" in refusal("three")
    sandbox.fault(path=GKE, action="error", status=403)
    assert "needs the permission container.clusters.get" in refusal("two")


@pytest.mark.parametrize("name", [None, UNKNOWN])
def test_a_null_or_unknown_environment_is_an_invalid_id(sandbox, name):
    with pytest.raises(Problem, match="Invalid id"):
        GkeCredentials().read(Session(Provider({}, sandbox.environment)), {"environment": name})
