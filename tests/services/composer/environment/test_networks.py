import pytest

from stratiform.values import UNKNOWN, dig
from tests.services.composer.environments import (
    ONE,
    THREE,
    TWO,
    TYPE,
    environment,
    live,
    masks,
)

NETWORK_MASK = "config.nodeConfig.network,config.nodeConfig.subnetwork"
ATTACHMENT_MASK = "config.nodeConfig.composerNetworkAttachment"
ON_DEFAULT = {"network": "default", "subnetwork": "default"}


def three(**nodes):
    return environment(THREE, node_config=nodes)


@pytest.fixture
def other_network(driver):
    driver.create("google_compute_network", {"name": "other"})
    return {"network": "other", "subnetwork": "other"}


def test_composer_3_detaches_before_it_attaches(driver, sandbox, other_network):
    airflow = driver.create(TYPE, three())
    for nodes, expected in [
        (ON_DEFAULT, [NETWORK_MASK]),
        (other_network, [NETWORK_MASK] * 2),
        ({"composer_network_attachment": "first"}, [NETWORK_MASK, ATTACHMENT_MASK]),
        ({"composer_network_attachment": "second"}, [ATTACHMENT_MASK] * 2),
        (ON_DEFAULT, [ATTACHMENT_MASK, NETWORK_MASK]),
    ]:
        sandbox.clear_requests()
        airflow.converge(three(**nodes))
        assert masks(sandbox) == expected


def test_empty_text_leaves_out_the_other_way_of_connecting(driver, sandbox):
    blank = dict.fromkeys(("network", "subnetwork", "composer_network_attachment"), "")
    airflow = driver.create(TYPE, three(**blank | ON_DEFAULT))
    for nodes, key in (
        ({"composer_network_attachment": "first"}, "composerNetworkAttachment"),
        (ON_DEFAULT, "network"),
    ):
        applied = dig(airflow.apply(three(**blank | nodes)).state, "config.node_config")[0]
        assert {name for name in blank if applied[name]} == nodes.keys()
        assert live(sandbox, "config.nodeConfig").keys() & {"network", "composerNetworkAttachment"} == {key}


@pytest.mark.parametrize("before", [ON_DEFAULT, {"composer_network_attachment": "first"}])
@pytest.mark.parametrize("refused", ["detach", "attach"])
def test_a_refused_move_leaves_the_old_connection(driver, sandbox, other_network, before, refused):
    airflow = driver.create(TYPE, three(**before))
    connected = live(sandbox, "config.nodeConfig")
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", skip=int(refused == "attach"), times=1)
    assert airflow.apply(three(**other_network)).errors
    assert live(sandbox, "config.nodeConfig") == connected
    assert airflow.action(three(**before)) == "none"
    airflow.converge(three(**other_network))


def test_a_move_that_cannot_be_undone_leaves_state_detached(driver, sandbox, other_network):
    airflow = driver.create(TYPE, three(**ON_DEFAULT))
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", skip=1, times=2)
    assert airflow.apply(three(**other_network)).errors
    assert "could not be undone" in airflow.warnings
    assert not dig(airflow.state, "config.node_config.network")
    airflow.converge(three(**other_network))


def test_a_network_of_the_same_name_in_another_project_is_another_network(driver, sandbox):
    hosted = {
        "network": "projects/host/global/networks/default",
        "subnetwork": "projects/host/regions/us-central1/subnetworks/default",
    }
    driver.create(TYPE, three(**hosted)).converge(three(**ON_DEFAULT))
    assert live(sandbox, "config.nodeConfig.network") == "projects/demo/global/networks/default"
    assert live(sandbox, "config.nodeConfig.subnetwork") == "projects/demo/regions/us-central1/subnetworks/default"
    two = driver.create(TYPE, environment(name="two", node_config=hosted))
    assert two.action(environment(name="two", node_config=ON_DEFAULT)) == "replace"


def test_an_attachment_of_the_same_name_in_another_project_is_another_attachment(driver, sandbox):
    path = "projects/{}/regions/us-central1/networkAttachments/mine"
    airflow = driver.create(TYPE, three(composer_network_attachment=path.format("host")))
    airflow.converge(three(composer_network_attachment="mine"))
    assert live(sandbox, "config.nodeConfig.composerNetworkAttachment") == path.format("demo")


@pytest.mark.parametrize(
    ("nodes", "advice"),
    [
        ({"network": "other"}, "set `subnetwork` too"),
        ({"subnetwork": "other"}, "Set `network` too"),
        ({**ON_DEFAULT, "composer_network_attachment": "first"}, "not both"),
    ],
)
def test_half_a_connection_is_refused_before_detaching(driver, sandbox, nodes, advice):
    assert advice in driver.create(TYPE, three(**ON_DEFAULT)).apply(three(**nodes)).errors
    assert masks(sandbox) == []


@pytest.mark.parametrize(("image", "action"), [(ONE, "replace"), (TWO, "replace"), (THREE, "update")])
def test_only_composer_3_moves_network_in_place(driver, image, action):
    airflow = driver.create(TYPE, environment(image, node_config=ON_DEFAULT))
    for spelled in (image, None, UNKNOWN):
        assert airflow.action(environment(spelled, node_config={"network": "b", "subnetwork": "b"})) == action


def test_a_malformed_attachment_does_not_cost_the_connection(driver, sandbox):
    airflow = driver.create(TYPE, three(**ON_DEFAULT))
    assert airflow.apply(three(composer_network_attachment="projects/demo/networkAttachments/a")).errors
    assert live(sandbox, "config.nodeConfig.network") == "projects/demo/global/networks/default"
