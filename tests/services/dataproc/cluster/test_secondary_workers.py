import pytest

from stratiform.values import UNKNOWN
from tests.services.dataproc.clusters import LEGACY, PATH, T4, TYPE, cluster, inner, vms
from tests.support.driver import problems, text_of

ZONE = {"zone": "us-central1-a"}


def live(sandbox):
    return sandbox.api("GET", PATH)["config"]["secondaryWorkerConfig"]


@pytest.mark.parametrize("kind", ["PREEMPTIBLE", "SPOT", "NON_PREEMPTIBLE", "spot"])
def test_any_kind(driver, sandbox, kind):
    driver.create(TYPE, cluster(secondary_worker_config={"num_instances": 1, "preemptibility": kind}))
    assert live(sandbox)["preemptibility"] == kind.upper()


def test_a_mix_beside_a_machine_type(driver, sandbox):
    mix = {"provisioning_model_mix": {"standard_capacity_base": 1, "standard_capacity_percent_above_base": 50}}
    group = {
        "num_instances": 3,
        "preemptibility": "SPOT",
        "machine_type": "n1-highmem-4",
        "instance_flexibility_policy": mix,
    }
    made = driver.create(TYPE, cluster(secondary_worker_config=group))
    policy = live(sandbox)["instanceFlexibilityPolicy"]
    assert policy["provisioningModelMix"] == {"standardCapacityBase": 1, "standardCapacityPercentAboveBase": 50}
    assert [choice["machineTypes"] for choice in policy["instanceSelectionList"]] == [["n1-highmem-4"]]
    assert {vm["machineType"].rpartition("/")[2] for name, vm in vms(sandbox).items() if "-sw-" in name} == {
        "n1-highmem-4"
    }
    assert made.action(cluster(secondary_worker_config=group | {"machine_type": "n1-highmem-8"})) == "replace"


@pytest.mark.parametrize(
    "names", [("preemptible_worker_config", "secondary_worker_config")[::step] for step in (1, -1)]
)
def test_renaming_the_block_changes_nothing(driver, names):
    group = {"num_instances": 1, "preemptibility": "SPOT"}
    made = driver.create(TYPE, cluster(**{names[0]: group}))
    assert inner(made.state, names[0]) == inner(made.state, names[1])
    assert made.action(cluster(**{names[1]: group})) == "none"
    made.converge(cluster(**{names[1]: group | {"num_instances": 2}}))
    assert len(inner(made.state, f"{names[0]}.internal_ips")) == 2


def test_both_names_must_agree():
    one, two = {"num_instances": 1}, {"num_instances": 2}
    assert not problems(TYPE, cluster(preemptible_worker_config=one, secondary_worker_config=one))
    assert "the two differ" in text_of(
        problems(TYPE, cluster(preemptible_worker_config=one, secondary_worker_config=two))
    )


def test_adding_the_first_secondary_workers_is_a_resize(driver, sandbox):
    made = driver.create(TYPE, cluster())
    for group in ({"num_instances": 2}, {"num_instances": 2, "preemptibility": "PREEMPTIBLE"}):
        assert made.action(cluster(preemptible_worker_config=group)) == "update"
    made.converge(cluster(preemptible_worker_config={"num_instances": 2}))
    assert len(made.state["nodes"]) == 5


def test_an_empty_group_keeps_its_settings(driver):
    group = {"preemptibility": "SPOT", "disk_config": {"boot_disk_size_gb": 50}, "machine_type": "n1-standard-2"}
    made = driver.resource(TYPE)
    for count in (0, 2, 0):
        config = cluster(secondary_worker_config=group | {"num_instances": count})
        assert made.action(config) != "replace"
        made.converge(config)
        assert len(made.state["nodes"]) == 3 + count
    assert driver.resource(TYPE).import_("us-central1/etl").action(config) != "replace"


@pytest.mark.parametrize(
    "group", [{"preemptible_worker_config": {"num_instances": 1}}, {"secondary_worker_config": {"num_instances": 1}}]
)
def test_the_legacy_property_is_honoured_at_create(driver, sandbox, group):
    made = driver.create(TYPE, cluster(software_config=LEGACY, **group))
    assert live(sandbox)["preemptibility"] == "NON_PREEMPTIBLE"
    assert made.action(cluster(software_config=LEGACY, **group)) == "none"
    assert not made.warnings


def test_the_legacy_property_never_replaces_a_cluster(driver):
    made = driver.create(TYPE, cluster(preemptible_worker_config={"num_instances": 1}))
    assert made.action(cluster(software_config=LEGACY, preemptible_worker_config={"num_instances": 1})) == "none"
    assert "this cluster's are PREEMPTIBLE" in made.warnings


def test_unknown_properties_leave_preemptibility_unknown(driver):
    config = cluster(software_config={"override_properties": UNKNOWN}, preemptible_worker_config={"num_instances": 1})
    assert inner(driver.resource(TYPE).plan(config).planned, "preemptible_worker_config.preemptibility") is UNKNOWN


def test_gpus_on_every_group_in_any_order(driver, sandbox):
    cards = [T4, {"accelerator_type": "nvidia-tesla-v100", "accelerator_count": 2}]

    def config(cards, **changed):
        group = {"machine_type": "n1-standard-8", "accelerators": cards}
        drivers = {"node_group": {"roles": ["DRIVER"], "node_group_config": group | {"num_instances": 1}}}
        groups = {"master_config": group, "worker_config": group, "auxiliary_node_groups": drivers}
        return cluster(
            gce_cluster_config=ZONE, **groups | {"secondary_worker_config": group | {"num_instances": 1}} | changed
        )

    made = driver.create(TYPE, config(cards))
    assert len(vms(sandbox)) == 5
    for vm in vms(sandbox).values():
        carried = {
            card["acceleratorType"].rpartition("/")[2]: card["acceleratorCount"] for card in vm["guestAccelerators"]
        }
        assert carried == {"nvidia-tesla-t4": 1, "nvidia-tesla-v100": 2}
    assert made.action(config(cards[::-1])) == "none"
    for secondary in ([T4], [T4 | {"accelerator_count": 2}, cards[1]], []):
        assert (
            made.action(config(cards, secondary_worker_config={"num_instances": 1, "accelerators": secondary}))
            == "replace"
        )
