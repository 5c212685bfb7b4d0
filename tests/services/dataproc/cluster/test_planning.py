from copy import deepcopy

import pytest

from stratiform.engine import PrivateState, Proposal, Provider
from stratiform.engine.reconcile import reconcile, steps_for
from stratiform.services.dataproc.cluster import Cluster
from stratiform.services.dataproc.cluster.fields import CLUSTER
from stratiform.values import UNKNOWN, dig
from tests.services.dataproc.clusters import LEGACY, PATH, T4, TYPE, cluster, inner
from tests.support.driver import expand

COMPUTE = "https://www.googleapis.com/compute/v1/projects/demo"
GKE = {
    "kubernetes_cluster_config": {
        "kubernetes_software_config": {"component_version": {"SPARK": "3.5-dataproc-17"}},
        "gke_cluster_config": {
            "gke_cluster_target": "projects/demo/locations/us-central1/clusters/gke",
            "node_pool_target": {
                "node_pool": "main",
                "roles": ["DEFAULT"],
                "node_pool_config": {"locations": ["us-central1-a"]},
            },
        },
    }
}


@pytest.mark.parametrize(
    ("block", "name", "made_with", "same", "different"),
    [
        (
            "gce_cluster_config",
            "service_account_scopes",
            ["cloud-platform"],
            [["https://www.googleapis.com/auth/cloud-platform", "storage-rw"]],
            [["bigquery"]],
        ),
        (
            "software_config",
            "image_version",
            "2.2",
            ["2.2-debian12", "2.2.prodcurrent", ""],
            ["2.1", "2.2.1", "2.2-ubuntu22"],
        ),
        (
            "gce_cluster_config",
            "network",
            "default",
            [f"{COMPUTE}/global/networks/default", "global/networks/default"],
            ["projects/other/global/networks/default"],
        ),
        (
            "gce_cluster_config",
            "zone",
            f"{COMPUTE}/zones/us-central1-b",
            ["us-central1-b", "US-CENTRAL1-B", ""],
            ["us-central1-c"],
        ),
        (
            "master_config",
            "machine_type",
            "n1-standard-2",
            [f"{COMPUTE}/zones/us-central1-a/machineTypes/n1-standard-2"],
            ["n1-standard-4", UNKNOWN],
        ),
        ("software_config", "optional_components", ["JUPYTER", "DOCKER"], [["docker", "jupyter"]], [["JUPYTER"], []]),
        (
            "software_config",
            "override_properties",
            {"spark:a": "1"},
            [{"spark:a": "1", "spark:b": None}],
            [{"spark:a": "2"}, {}, {"spark:a": "1", "spark:b": "1"}],
        ),
        ("lifecycle_config", "idle_delete_ttl", "10m", ["600s", "600.000s"], []),
    ],
)
def test_spellings(driver, block, name, made_with, same, different):
    made = driver.create(TYPE, cluster(**{block: {name: made_with}}))
    assert [made.action(cluster(**{block: {name: value}})) for value in same] == ["none"] * len(same)
    assert [made.action(cluster(**{block: {name: value}})) for value in different] == ["replace"] * len(different)


def test_the_resolved_image_is_exposed_and_can_be_pinned(driver, sandbox):
    made = driver.resource(TYPE).apply(cluster(software_config={"image_version": "2.2"}))
    resolved = sandbox.api("GET", PATH)["config"]["softwareConfig"]["imageVersion"]
    assert inner(made.state, "software_config.resolved_image_version") == resolved != "2.2"
    assert made.action(cluster(software_config={"image_version": resolved})) == "none"


def test_an_edit_that_upstream_ignores_replaces_with_a_warning(driver):
    made = driver.create(TYPE, cluster(software_config={"optional_components": ["JUPYTER"]}))
    assert made.action(cluster(software_config={"optional_components": ["DOCKER"]})) == "replace"
    assert 'its live value is ["JUPYTER"]' in made.warnings
    assert "ignore_changes" in made.warnings


@pytest.mark.parametrize(
    "target",
    [
        "projects/demo/regions/us-central1/clusters/etl",
        "demo/us-central1/etl",
        "us-central1/etl",
        "https://dataproc.googleapis.com/v1/projects/demo/regions/us-central1/clusters/etl",
    ],
)
def test_import_matches_properties_and_bucket_against_the_live_ones(driver, target):
    def config(bucket="mine", value="1"):
        return cluster(staging_bucket=bucket, software_config={"override_properties": {"spark:a": value}})

    driver.create(TYPE, config())
    found = driver.resource(TYPE).import_(target)
    assert found.action(config()) == found.action(config(bucket="gs://mine/")) == "none"
    assert found.action(config(bucket="another")) == found.action(config(value="2")) == "replace"


@pytest.mark.parametrize(
    "workerless",
    [
        {"cluster_type": "SINGLE_NODE"},
        {"software_config": {"override_properties": {"dataproc:dataproc.allow.zero.workers": "true"}}},
    ],
)
def test_a_cluster_with_no_workers_gets_none(driver, workerless):
    config = cluster(worker_config={"num_instances": 0, "machine_type": "n1-standard-2"}, **workerless)
    assert list(driver.create(TYPE, config).state["nodes"]) == ["etl-m"]
    assert driver.resource(TYPE).import_("us-central1/etl").action(config) == "none"


def test_a_cluster_on_gke_has_no_nodes_and_needs_no_compute(driver, sandbox):
    assert driver.create(TYPE, cluster(virtual_cluster_config=GKE)).state["nodes"] == {}
    assert not [request for request in sandbox.requests() if request["path"].startswith("/compute")]
    assert driver.resource(TYPE).import_("us-central1/etl").action(cluster(virtual_cluster_config=GKE)) != "replace"
    assert "GKE or on VMs" in driver.resource(TYPE).apply(cluster(virtual_cluster_config=GKE, temp_bucket="b")).errors


@pytest.mark.parametrize(
    "path",
    [path for path, field in CLUSTER.by_path.items() if field.fields and not field.output and path != "timeouts"],
)
def test_any_block_may_be_empty(path):
    config = {}
    for name in reversed(path.split(".")):
        config = {name: config}
    settings = Provider({"project": "demo"}, {}).settings
    plan = reconcile(Cluster(), Proposal(expand(CLUSTER.fields, cluster() | config), None, PrivateState(), settings))
    assert steps_for(Cluster(), settings, None, plan.planned, plan.private)[0].body["clusterName"] == "etl"


@pytest.mark.parametrize(
    "unset",
    [
        {"master_config": {"num_instances": 0, "disk_config": {"boot_disk_size_gb": 0}}},
        {"initialization_action": {"script": "gs://mine/start.sh", "timeout_sec": 0}},
    ],
)
def test_0_means_unset_where_it_is_no_valid_value(driver, unset):
    assert driver.create(TYPE, cluster(**unset)).action(cluster(**unset)) == "none"


def test_a_block_written_later_keeps_what_google_chose_over_our_defaults(driver):
    made = driver.create(TYPE, cluster(software_config={"image_version": "2.2"}))
    assert inner(made.state, "gce_cluster_config.internal_ip_only")
    pinned = {"zone": inner(made.state, "gce_cluster_config.zone")}
    assert made.action(cluster(gce_cluster_config=pinned, master_config={"disk_config": {}})) == "none"
    assert made.action(cluster(gce_cluster_config=pinned | {"internal_ip_only": False})) == "replace"
    imported = driver.resource(TYPE).import_("us-central1/etl")
    assert imported.action(cluster(gce_cluster_config=pinned)) == "none"
    assert "`internal_ip_only` is left as it is" in imported.warnings


def test_removing_an_argument_whose_default_differs_says_how_to_keep_the_cluster(driver):
    made = driver.create(TYPE, cluster(gce_cluster_config={"internal_ip_only": True}))
    assert made.action(cluster(gce_cluster_config={})) == "replace"
    assert "write `internal_ip_only = true`" in made.warnings


def test_extras_found_by_an_import_are_kept_with_a_warning(driver):
    group = {"num_instances": 1, "machine_type": "n1-standard-4"}
    zone = {"zone": "us-central1-a"}
    driver.create(TYPE, cluster(gce_cluster_config=zone, secondary_worker_config=group | {"accelerators": T4}))
    imported = driver.resource(TYPE).import_("us-central1/etl")
    assert imported.action(cluster(secondary_worker_config=group)) == "none"
    assert "`accelerators` is left as it is" in imported.warnings


def test_the_legacy_property_counts_when_only_the_imported_cluster_has_it(driver):
    driver.create(TYPE, cluster(software_config=LEGACY, secondary_worker_config={"num_instances": 1}))
    imported = driver.resource(TYPE).import_("us-central1/etl")
    assert (
        imported.action(cluster(secondary_worker_config={"num_instances": 1})) == imported.action(cluster()) == "none"
    )


def test_spelling_out_what_google_left_unsaid_changes_nothing(driver):
    made = driver.create(TYPE, cluster(worker_config={"machine_type": "n1-standard-2"}))
    defaults = {"cluster_type": "STANDARD", "cluster_tier": "CLUSTER_TIER_STANDARD", "engine": "DEFAULT"}
    assert made.action(cluster(**defaults, master_config={"disk_config": {"local_ssd_interface": "SCSI"}})) == "none"
    assert made.action(cluster(engine="LIGHTNING")) == made.action(cluster(cluster_type="SINGLE_NODE")) == "replace"
    first_ones = cluster(secondary_worker_config={"num_instances": 1, "machine_type": "n1-standard-2"})
    assert made.action(first_ones) == "update"
    made.converge(first_ones)


def test_moving_from_gke_to_vms_replaces(driver):
    made = driver.create(TYPE, cluster(virtual_cluster_config=GKE))
    assert made.action(cluster(worker_config={"num_instances": 2})) == "replace"


def on_gke(**properties):
    config = deepcopy(GKE)
    software = config["kubernetes_cluster_config"]["kubernetes_software_config"]
    software["properties"] = {f"spark:{key}": value for key, value in properties.items()}
    return cluster(virtual_cluster_config=config)


@pytest.mark.parametrize("edited", [on_gke(a="1"), on_gke(), on_gke(a="1", b="3"), on_gke(a="1", b="2", c="3")])
def test_editing_the_properties_of_a_cluster_on_gke_replaces_it(driver, sandbox, edited):
    made = driver.create(TYPE, on_gke(a="1", b="2"))
    assert made.action(edited) == "replace"
    made.converge(edited)
    path = "virtualClusterConfig.kubernetesClusterConfig.kubernetesSoftwareConfig.properties"
    live = {key: value for key, value in dig(sandbox.api("GET", PATH), path).items() if len(key) == len("spark:a")}
    assert live == dig(edited, "virtual_cluster_config.kubernetes_cluster_config.kubernetes_software_config.properties")


def test_an_image_family_matches_only_its_own_images(driver, sandbox):
    images = "projects/demo/global/images"
    for name, family in (("app-v1", "app"), ("app-v2", "app"), ("app-gpu-v1", "app-gpu")):
        sandbox.api(
            "POST", f"/compute/v1/{images}", {"name": name, "family": family, "rawDisk": {"source": "gs://b/i"}}
        )

    def using(image):
        return cluster(master_config={"image_uri": f"{images}/{image}"})

    made = driver.create(TYPE, using("app-v1"))
    edits = ("family/app", "family/app-gpu", "app-v2", "app-v")
    assert [made.action(using(image)) for image in edits] == ["none", "replace", "replace", "replace"]
    sandbox.fault(action="error", method="GET", path="/global/images/", status=403)
    assert made.action(using("family/app-gpu")) == "none"
    assert "`image_uri` cannot be checked" in made.warnings


def test_moving_to_the_preview_image_is_an_edit_unless_it_was_adopted_so(driver):
    made = driver.create(TYPE, cluster(software_config={"image_version": "2.2"}))
    preview = cluster(software_config={"image_version": "preview"})
    assert made.action(preview) == "replace"
    assert driver.resource(TYPE).import_("us-central1/etl").action(preview) == "none"


def test_a_cluster_that_was_rebuilt_by_hand_on_another_image_shows_in_the_plan(driver):
    wanted = cluster(software_config={"image_version": "2.2"})
    made = driver.create(TYPE, wanted)
    driver.resource(TYPE).import_("us-central1/etl").destroy().converge(
        cluster(software_config={"image_version": "2.1"})
    )
    assert made.action(wanted) == "replace"


UNKNOWN_BLOCKS = ["master_config", "gce_cluster_config", "software_config", "endpoint_config", "worker_config"]


@pytest.mark.parametrize(
    "vague",
    [
        *({name: UNKNOWN} for name in UNKNOWN_BLOCKS),
        {"master_config": {"disk_config": UNKNOWN}},
        {"gce_cluster_config": {"shielded_instance_config": UNKNOWN}},
    ],
)
def test_an_unknown_block_never_replaces(driver, sandbox, vague):
    made = driver.create(TYPE, cluster(master_config={}))
    sandbox.clear_requests()
    made.apply(cluster(master_config={}), planned_with=cluster(**vague))
    assert "An unknown block may need a replacement" in made.warnings
    assert not made.errors
    assert not sandbox.writes()


def test_an_unknown_block_that_turns_out_to_need_a_replacement_writes_nothing(driver, sandbox):
    made, bigger = driver.create(TYPE, cluster()), {"machine_type": "n1-standard-8", "num_instances": 3}
    sandbox.clear_requests()
    made.apply(cluster(worker_config=bigger), planned_with=cluster(worker_config=UNKNOWN))
    assert "Apply again" in made.errors
    assert not sandbox.writes()
    assert made.action(cluster(worker_config=bigger)) == "replace"


@pytest.mark.parametrize("way", ["edit", "-replace"])
def test_a_value_that_we_do_not_know_warns_unless_the_cluster_would_be_deleted_first(driver, sandbox, way):
    made, newer = driver.create(TYPE, cluster()), cluster(engine="QUANTUM")
    assert driver.resource(TYPE).action(newer) == "create"
    sandbox.clear_requests()
    made.apply(newer, replace=way == "-replace")
    assert "Google decides" in made.warnings
    assert "set `preflight = false`" in made.errors
    assert not sandbox.writes()
    driver.settings["preflight"] = False
    assert made.action(newer) == "replace"
