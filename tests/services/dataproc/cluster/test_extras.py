"""The arguments that hashicorp/google 7.33.0 lacks: each reaches Google, and none disturbs a cluster that exists."""

import pytest

from stratiform.values import dig
from tests.services.dataproc.clusters import (
    PATH,
    POLICY,
    TYPE,
    addresses,
    cluster,
    inner,
    masks,
    vms,
    wait_until_idle,
)
from tests.services.dataproc.extras import CLUSTERS, KEY, as_first_release_stored
from tests.support.driver import problems, text_of

FLEXIBLE = {"master_flexible_config": {"core_count": 4}, "worker_flexible_config": {"num_instances": 2}}
TENANTS = {"user_service_account_mapping": {"ada@example.com": "ada@demo.iam.gserviceaccount.com"}}
every_cluster = pytest.mark.parametrize("example", CLUSTERS.values(), ids=CLUSTERS)


def live(sandbox, dotted):
    return dig(sandbox.api("GET", PATH), f"config.{dotted}")


def choices(*disks):
    selections = [{"machine_types": ["n4-standard-4"], "disk_config": disk} for disk in disks]
    return {"instance_flexibility_policy": {"instance_selection_list": selections}}


@every_cluster
def test_each_reaches_google_and_an_import_matches(driver, sandbox, example):
    driver.create(TYPE, cluster(**example.new))
    assert {path: live(sandbox, path) for path in example.live} == example.live
    assert driver.resource(TYPE).import_("us-central1/etl").action(cluster(**example.new)) == "none"


@every_cluster
def test_older_state_plans_nothing_although_the_cluster_has_them(driver, sandbox, example):
    etl, config = as_first_release_stored(driver.create(TYPE, cluster(**example.new))), cluster(**example.old)
    sandbox.clear_requests()
    assert etl.action(config) == "none"
    # The key's whole block is omitted, so the plan says that the key stays.
    warnings = ["`kms_key` is left as it is"] if "encryption_config" in example.new else []
    assert [each.summary for each in etl.diagnostics] == warnings
    etl.converge(config | {"labels": {"team": "data"}})
    assert masks(sandbox) == ["labels"]
    assert {path: live(sandbox, path) for path in example.live} == example.live
    assert etl.action(cluster(**example.new, labels={"team": "data"})) == "none"


@pytest.mark.parametrize(
    ("given", "left", "name"),
    [
        ({"encryption_config": {"kms_key": KEY}}, {"engine": "DEFAULT"}, "kms_key"),
        (
            {"master_config": {"disk_config": {"attached_disk_config": [{"disk_size_gb": 50}]}}},
            {"master_config": {"disk_config": {}}},
            "attached_disk_config",
        ),
    ],
)
def test_removing_one_keeps_the_cluster_and_says_so(driver, given, left, name):
    etl = driver.create(TYPE, cluster(**given))
    assert etl.action(cluster(**left)) == "none"
    assert f"Removing `{name}` changes nothing" in etl.warnings


def test_another_key_replaces_the_cluster_with_no_word_of_upstream(driver):
    etl = driver.create(TYPE, cluster(encryption_config={"kms_key": KEY}))
    assert (etl.action(cluster(encryption_config={"kms_key": KEY + "2"})), etl.warnings) == ("replace", "")


def test_the_flag_and_the_type_sev_are_the_same_confidential_cluster(driver):
    def confidential(**block):
        return cluster(gce_cluster_config={"confidential_instance_config": block})

    flag, sev = confidential(enable_confidential_compute=True), confidential(confidential_instance_type="sev")
    for one, other in ((flag, sev), (sev, flag)):
        etl = driver.create(TYPE, one)
        assert etl.action(other) == "none"
        assert etl.action(confidential(confidential_instance_type="TDX")) == "replace"
        etl.destroy()
    assert driver.create(TYPE, flag).action(confidential(enable_confidential_compute=False)) == "replace"


@pytest.mark.parametrize("group", ["master_config", "worker_config"])
def test_an_attached_disks_two_type_arguments_mean_the_same(driver, group):
    def attached(**disk):
        return cluster(**{group: {"disk_config": {"attached_disk_config": [disk]}}})

    etl = driver.create(TYPE, attached(disk_type="hyperdisk-ml"))
    assert etl.action(attached(type="hyperdisk-ml")) == "none"
    assert etl.action(attached(type="hyperdisk-extreme")) == "replace"


def test_ssh_that_google_does_not_report_is_the_images_default(driver):
    etl = driver.create(TYPE, cluster(security_config={"identity_config": TENANTS}))
    assert etl.action(cluster(security_config={"identity_config": TENANTS | {"enable_ssh": True}})) == "none"
    assert etl.action(cluster(security_config={"identity_config": TENANTS | {"enable_ssh": False}})) == "replace"


def test_the_registration_fraction_changes_in_place_before_a_resize(driver, sandbox):
    def secondary(count, fraction):
        startup = {"required_registration_fraction": fraction}
        return cluster(secondary_worker_config={"num_instances": count, "startup_config": startup})

    etl = driver.create(TYPE, secondary(0, 0.25))
    sandbox.clear_requests()
    etl.converge(secondary(0, 0.5)).converge(secondary(2, 1))
    fraction = "config.secondary_worker_config.startup_config.required_registration_fraction"
    assert masks(sandbox) == [fraction, fraction, "config.secondary_worker_config.num_instances"]
    assert live(sandbox, "secondaryWorkerConfig.startupConfig") == {"requiredRegistrationFraction": 1}


def test_flexible_groups_are_resized_in_place_and_their_nodes_follow(driver, sandbox):
    etl = driver.create(TYPE, cluster(**FLEXIBLE))
    for workers, secondaries in ((3, 2), (2, 0)):
        sizes = {"worker_flexible_config": workers, "secondary_worker_flexible_config": secondaries}
        config = cluster(**FLEXIBLE | {name: {"num_instances": size} for name, size in sizes.items()})
        assert etl.action(config) == "update"
        assert not etl.apply(config).errors
        assert {name: node["internal_ip"] for name, node in etl.state["nodes"].items()} == addresses(sandbox)
        assert len(etl.state["nodes"]) == 1 + workers + secondaries
        assert inner(etl.state, "worker_config.num_instances") == workers
        assert etl.action(config) == "none"


def test_a_flexible_group_is_left_to_its_autoscaler_until_the_policy_goes(driver, sandbox):
    driver.create("google_dataproc_autoscaling_policy", POLICY)
    scaled = cluster(**FLEXIBLE, autoscaling_config={"policy_uri": "steady"})
    etl = driver.create(TYPE, scaled)
    body = {"config": {"workerFlexibleConfig": {"numInstances": 5}}}
    sandbox.api("PATCH", PATH, body, updateMask="config.worker_flexible_config.num_instances")
    wait_until_idle(sandbox)
    assert etl.action(scaled) == "none"
    etl.converge(cluster(**FLEXIBLE))
    assert "from the autoscaler's 5 VMs to the configured 2" in etl.warnings
    assert len(vms(sandbox)) == len(etl.state["nodes"]) == 3


def test_an_ordinary_cluster_cannot_become_flexible_in_place(driver):
    etl = driver.create(TYPE, cluster())
    assert etl.action(cluster(**FLEXIBLE | {"master_flexible_config": {}})) == "replace"


def test_the_nodes_of_a_multi_zone_cluster_are_found_in_any_zone_of_its_region(driver, sandbox):
    etl = driver.create(TYPE, cluster(gce_cluster_config={"multi_zone_config": {"target_shape": "ANY"}}))
    home = etl.state["nodes"]["etl-w-1"]["zone"]
    other = "us-central1-c" if home != "us-central1-c" else "us-central1-a"
    sandbox.api("DELETE", f"/compute/v1/projects/demo/zones/{home}/instances/etl-w-1")
    disk = {"boot": True, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}
    for zone in (other, "us-east1-b"):
        vm = {"name": "etl-w-1", "machineType": f"zones/{zone}/machineTypes/e2-small", "networkInterfaces": [{}]}
        sandbox.api("POST", f"/compute/v1/projects/demo/zones/{zone}/instances", vm | {"disks": [disk]})
    zones = {name: node["zone"] for name, node in etl.refresh()["nodes"].items()}
    assert zones == {"etl-m": home, "etl-w-0": home, "etl-w-1": other}


def test_a_gke_node_pools_settings_are_sent(driver, sandbox):
    target = "projects/demo/locations/us-central1/clusters/main"
    gpus = [{"accelerator_type": "nvidia-tesla-a100", "accelerator_count": 1, "gpu_partition_size": "1G.5GB"}]
    nodes = {"service_account": "pool@demo.iam.gserviceaccount.com", "boot_disk_kms_key": KEY, "accelerators": gpus}
    pool = {"locations": ["us-central1-a"], "config": nodes}
    kubernetes = {
        "kubernetes_software_config": {"component_version": {"SPARK": "3.5-dataproc-17"}},
        "gke_cluster_config": {
            "gke_cluster_target": target,
            "node_pool_target": [{"node_pool": "spark", "roles": ["DEFAULT"], "node_pool_config": pool}],
        },
    }
    config = cluster(virtual_cluster_config={"kubernetes_cluster_config": kubernetes})
    etl = driver.create(TYPE, config)
    sent = dig(sandbox.writes()[0]["body"], "virtualClusterConfig.kubernetesClusterConfig.gkeClusterConfig")
    assert dig(sent, "nodePoolTarget.nodePoolConfig.config") == {
        "serviceAccount": nodes["service_account"],
        "bootDiskKmsKey": KEY,
        "accelerators": [
            {"acceleratorType": "nvidia-tesla-a100", "acceleratorCount": "1", "gpuPartitionSize": "1g.5gb"}
        ],
    }
    gpus[0]["accelerator_count"] = 2
    assert etl.action(config) == "replace"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"diagnostic_bucket": "gs://logs/etl"}, "a bucket's name, with no folder"),
        ({"encryption_config": {}}, "Set `kms_key_name` or `kms_key`"),
        ({"encryption_config": {"kms_key": "disks"}}, "a key's path"),
        ({"worker_config": choices({"boot_disk_size_gb": 50}, None)}, "Only some choices have disks"),
        ({"worker_config": choices({"num_local_ssds": 1}), "lifecycle_config": {"idle_stop_ttl": "1h"}}, "local SSDs"),
        ({"secondary_worker_config": {"startup_config": {"required_registration_fraction": 50}}}, "from 0 to 1"),
        ({"scheduling_config": {"scheduling_timeout": "soon"}}, "a duration"),
        ({"worker_flexible_config": {"num_instances": 1}}, "at least 2"),
    ],
)
def test_refused_at_validate(arguments, said):
    assert said in text_of(problems(TYPE, cluster(**arguments)), "error")


def test_an_empty_key_name_still_means_no_key():
    assert not problems(TYPE, cluster(encryption_config={"kms_key_name": ""}))


def test_spot_vms_among_primary_workers_are_doubted():
    mix = {"instance_flexibility_policy": {"provisioning_model_mix": {"standard_capacity_base": 2}}}
    assert not problems(TYPE, cluster(worker_config=mix | {"num_instances": 2}))
    assert "Spot VMs" in text_of(problems(TYPE, cluster(worker_config=mix | {"num_instances": 3})), "warning")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (
            {"gce_cluster_config": {"zone": "us-central1-a", "auto_zone_exclude_zone_uris": ["us-central1-b"]}},
            "Set `zone` or `auto_zone_exclude_zone_uris`",
        ),
        (
            {"gce_cluster_config": {"zone": "us-central1-a", "multi_zone_config": {"target_shape": "ANY"}}},
            "Set `zone` or `multi_zone_config`",
        ),
        ({"master_config": choices({"boot_disk_size_gb": 50}) | {"disk_config": {}}}, "one `disk_config` of its own"),
        (FLEXIBLE | {"secondary_worker_config": {"num_instances": 1}}, "every group needs its flexible block"),
        ({"worker_flexible_config": {"num_instances": 2}}, "needs `master_flexible_config`"),
    ],
)
def test_refused_at_the_plan_of_a_create(driver, sandbox, arguments, said):
    assert said in driver.resource(TYPE).apply(cluster(**arguments)).errors
    assert not sandbox.writes()


def test_tenants_that_an_imported_clusters_configuration_omits_never_replace_it(driver):
    driver.create(TYPE, cluster(security_config={"identity_config": TENANTS}))
    etl = driver.resource(TYPE).import_("us-central1/etl")
    for team in ("data", "ml"):
        config = cluster(engine="DEFAULT", labels={"team": team})
        assert etl.action(config) == "update"
        assert not etl.apply(config).errors
