"""Composer's v1beta1, over the same environments as v1."""

from tests.sandbox.composer.calls import COMPOSER_3, ENVIRONMENTS, FLOWS, create, draft, run

BETA_FLOWS = FLOWS.replace("/v1/", "/v1beta1/")
ROUTING = {"trafficRoutingConfig": {"cloudRunFunctionsRouting": "DIRECT"}}
MASK = "config.nodeConfig.trafficRoutingConfig"


def test_a_beta_field_is_hidden_from_v1_and_outlives_its_patches(sandbox):
    create(sandbox, COMPOSER_3)
    finished = run(sandbox, "PATCH", BETA_FLOWS, {"config": {"nodeConfig": ROUTING}}, updateMask=MASK)
    run(sandbox, "PATCH", FLOWS, {"labels": {"team": "data"}}, updateMask="labels")
    assert "trafficRoutingConfig" not in finished["response"]["config"]["nodeConfig"]
    assert "trafficRoutingConfig" not in sandbox.api("GET", FLOWS)["config"]["nodeConfig"]
    assert sandbox.api("GET", BETA_FLOWS)["config"]["nodeConfig"].items() >= ROUTING.items()


def test_an_operation_names_its_types_in_beta(sandbox):
    started = sandbox.api("POST", ENVIRONMENTS.replace("/v1/", "/v1beta1/"), draft(COMPOSER_3, nodeConfig=ROUTING))
    finished = sandbox.api("GET", f"/composer/v1beta1/{started['name']}")
    assert finished["response"]["@type"].endswith(".v1beta1.Environment")
    assert finished["response"]["config"]["nodeConfig"].items() >= ROUTING.items()
