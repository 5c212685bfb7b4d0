"""Which project a call is charged to."""

import pytest

from stratiform.cloud import ApiError
from stratiform.cloud.transport import Transport
from stratiform.engine import Provider
from tests.support.stub import stub
from tests.support.workspace import header

VARIABLE = {"GOOGLE_CLOUD_QUOTA_PROJECT": "ambient"}
OVERRIDE = {"user_project_override": True}


@pytest.mark.parametrize(
    ("environment", "config", "billed"),
    [
        ({}, {}, None),
        ({}, {"billing_project": "payer"}, None),
        ({}, OVERRIDE, "demo"),
        ({}, OVERRIDE | {"billing_project": "payer"}, "payer"),
        (VARIABLE, {}, "ambient"),
        (VARIABLE, OVERRIDE, "ambient"),
        (VARIABLE, OVERRIDE | {"billing_project": "payer"}, "payer"),
    ],
)
def test_who_pays(google, environment, config, billed):
    assert google.call(environment, credentials=str(google.file("login")), **config)["billed"] == billed


def test_a_public_images_project_never_pays(driver, monkeypatch):
    calls = []
    exchange = Transport.exchange
    monkeypatch.setattr(Transport, "exchange", lambda *call: calls.append((call[2], call[-1])) or exchange(*call))
    template = {
        "project": "mine",
        "name": "t",
        "machine_type": "e2-medium",
        "disk": {"source_image": "debian-cloud/debian-12"},
        "network_interface": {"network": "default"},
    }
    driver.create("google_compute_instance_template", template)
    assert any("projects/debian-cloud/" in url for url, _ in calls)
    assert {project for _, project in calls} == {"mine"}


def test_a_refused_quota_project_is_traced_to_its_setting():
    refusal = 403, {"error": {"message": "Denied.", "details": [{"reason": "USER_PROJECT_DENIED"}]}}
    with stub(lambda _: refusal) as (url, _):
        client = Provider({"access_token": "t", "dns_custom_endpoint": url}, VARIABLE).cloud.client("dns")
        with pytest.raises(ApiError, match="charged to the project ambient because of GOOGLE_CLOUD_QUOTA_PROJECT"):
            client.get("projects/demo")


@pytest.mark.cli
def test_upstream_charges_the_same_project(workspace, google):
    settings = f'project = "demo"\nuser_project_override = true\ncompute_custom_endpoint = "{google.url}/compute/v1/"'
    zones = 'data "google_compute_zones" "{0}" {{\nprovider = {0}\nregion = "us-central1"\n}}\n'
    providers = ("google", "stratiform")
    space = workspace().write(header(*providers, settings=settings) + "".join(map(zones.format, providers)))
    space.environment |= VARIABLE
    space.run("plan", check=False)
    payers = {("stratiform" in seen.headers["User-Agent"], seen.headers["X-Goog-User-Project"]) for seen in google.seen}
    assert payers == {(False, "ambient"), (True, "ambient")}
