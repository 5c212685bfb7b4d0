from datetime import UTC, datetime, timedelta

import pytest

from stratiform.sandbox.dataproc import states
from tests.sandbox.dataproc.calls import CLUSTERS, ETL, create, finish, machines, succeed
from tests.support.sandbox import running_sandbox

T4 = [{"acceleratorTypeUri": "nvidia-tesla-t4", "acceleratorCount": 1}]
ZERO_WORKERS = {"properties": {"dataproc:dataproc.allow.zero.workers": "true"}}
GKE = "projects/demo/locations/us-central1/clusters/shared"


def last(link):
    return link.rpartition("/")[2]


def test_every_group_gets_vms_with_addresses_labels_metadata_and_accelerators(sandbox):
    group = {"machineTypeUri": "n1-standard-4", "accelerators": T4}
    create(
        sandbox,
        labels={"team": "data"},
        gceClusterConfig={"internalIpOnly": False, "metadata": {"mine": ""}},
        masterConfig=group | {"numInstances": 3},
        workerConfig=group | {"diskConfig": {"numLocalSsds": 2}},
        secondaryWorkerConfig={"numInstances": 2, "accelerators": T4},
        auxiliaryNodeGroups=[{"nodeGroup": {"roles": ["DRIVER"], "nodeGroupConfig": group}}],
    )
    cluster = sandbox.api("GET", ETL)
    config, found = cluster["config"], machines(sandbox)
    roles = {
        **dict.fromkeys(["etl-m-0", "etl-m-1", "etl-m-2"], "Master"),
        **dict.fromkeys(["etl-w-0", "etl-w-1", *config["secondaryWorkerConfig"]["instanceNames"]], "Worker"),
        **dict.fromkeys(config["auxiliaryNodeGroups"][0]["nodeGroup"]["nodeGroupConfig"]["instanceNames"], "Driver"),
    }
    assert found.keys() == roles.keys()
    assert len({vm["networkInterfaces"][0]["networkIP"] for vm in found.values()}) == 8
    for name, vm in found.items():
        metadata = {item["key"]: item.get("value", "") for item in vm["metadata"]["items"]}
        assert (metadata["dataproc-role"], metadata["mine"]) == (roles[name], "")
        assert vm["zone"] == config["gceClusterConfig"]["zoneUri"]
        assert vm["networkInterfaces"][0]["accessConfigs"][0]["natIP"]
        assert (vm["labels"]["goog-dataproc-cluster-uuid"], vm["labels"]["team"]) == (cluster["clusterUuid"], "data")
        assert [last(card["acceleratorType"]) for card in vm["guestAccelerators"]] == ["nvidia-tesla-t4"]
    assert [disk["type"] for disk in found["etl-w-0"]["disks"]] == ["PERSISTENT", "SCRATCH", "SCRATCH"]


def test_secondary_workers_are_missing_from_the_first_read_and_present_in_the_second(sandbox):
    first = create(sandbox, secondaryWorkerConfig={"numInstances": 2})["config"]["secondaryWorkerConfig"]
    assert (first["numInstances"], first.get("instanceNames")) == (2, None)
    assert machines(sandbox).keys() == {"etl-m", "etl-w-0", "etl-w-1"}
    names = sandbox.api("GET", ETL)["config"]["secondaryWorkerConfig"]["instanceNames"]
    assert len(names) == 2
    assert set(names) < machines(sandbox).keys()


def test_the_fraction_that_must_register_comes_with_the_operation(sandbox):
    group = {"numInstances": 4, "startupConfig": {"requiredRegistrationFraction": 0.5}}
    assert len(create(sandbox, secondaryWorkerConfig=group)["config"]["secondaryWorkerConfig"]["instanceNames"]) == 2


def test_a_label_limits_how_many_secondary_workers_ever_come(sandbox):
    create(sandbox, labels={"sandbox-secondary-capacity": "1"}, secondaryWorkerConfig={"numInstances": 3})
    for _ in range(2):
        assert len(sandbox.api("GET", ETL)["config"]["secondaryWorkerConfig"]["instanceNames"]) == 1


def test_a_flexibility_policy_picks_the_best_rank_and_mixes_provisioning_models(sandbox):
    policy = {
        "instanceSelectionList": [{"machineTypes": ["e2-standard-8"], "rank": 2}, {"machineTypes": ["n2-standard-8"]}],
        "provisioningModelMix": {"standardCapacityBase": 5, "standardCapacityPercentAboveBase": 30},
    }
    create(sandbox, secondaryWorkerConfig={"numInstances": 15, "instanceFlexibilityPolicy": policy})
    group = sandbox.api("GET", ETL)["config"]["secondaryWorkerConfig"]
    results = group["instanceFlexibilityPolicy"]["instanceSelectionResults"]
    assert results == [{"machineType": "n2-standard-8", "vmCount": 15}]
    found = machines(sandbox)
    models = [found[name]["scheduling"]["provisioningModel"] for name in group["instanceNames"]]
    assert (models.count("STANDARD"), models.count("SPOT")) == (8, 7)


def test_secondary_workers_take_the_machine_type_of_the_primary_ones(sandbox):
    config = create(
        sandbox,
        workerConfig={"machineTypeUri": "n2-standard-2"},
        secondaryWorkerConfig={"numInstances": 1, "machineTypeUri": "n2-standard-8"},
    )["config"]
    assert last(config["secondaryWorkerConfig"]["machineTypeUri"]) == "n2-standard-2"


@pytest.mark.parametrize(
    ("config", "groups"),
    [
        ({"workerConfig": {"numInstances": 0}, "secondaryWorkerConfig": {"preemptibility": "SPOT"}}, {"workerConfig"}),
        ({"softwareConfig": ZERO_WORKERS}, set()),
        ({"clusterType": "SINGLE_NODE"}, set()),
        ({"clusterType": "ZERO_SCALE", "secondaryWorkerConfig": {"numInstances": 1}}, {"secondaryWorkerConfig"}),
    ],
)
def test_a_group_of_size_zero_is_absent(sandbox, config, groups):
    assert create(sandbox, **config)["config"].keys() & {"workerConfig", "secondaryWorkerConfig"} == groups


def test_what_is_asked_for_is_respelled(sandbox):
    before = datetime.now(UTC)
    config = create(
        sandbox,
        gceClusterConfig={"zoneUri": "us-central1-b", "subnetworkUri": "default", "serviceAccountScopes": ["a"]},
        softwareConfig={"imageVersion": "2.1-rocky8", "properties": {"spark:spark.executor.cores": "7"}},
        lifecycleConfig={
            "autoDeleteTtl": "3600s",
            "idleDeleteTtl": "600.500s",
            "autoStopTime": "2099-01-01T02:00:00+02:00",
        },
        initializationActions=[{"executableFile": "gs://public/setup.sh"}],
        endpointConfig={"enableHttpPortAccess": True},
    )["config"]
    gce, lifecycle = config["gceClusterConfig"], config["lifecycleConfig"]
    assert gce["subnetworkUri"].endswith("/compute/v1/projects/demo/regions/us-central1/subnetworks/default")
    assert gce.keys().isdisjoint({"networkUri", "internalIpOnly"})
    scopes = [last(scope) for scope in gce["serviceAccountScopes"]]
    assert scopes == ["a", "cloud.useraccounts.readonly", "devstorage.read_write", "logging.write"]
    assert config["softwareConfig"]["imageVersion"] == "2.1.115-rocky8"
    assert config["softwareConfig"]["properties"]["spark:spark.executor.cores"] == "7"
    assert config["initializationActions"][0]["executionTimeout"] == "600s"
    assert "YARN ResourceManager" in config["endpointConfig"]["httpPorts"]
    assert (lifecycle["idleDeleteTtl"], lifecycle["autoStopTime"]) == ("600.500s", "2099-01-01T00:00:00Z")
    assert "autoDeleteTtl" not in lifecycle
    assert before <= datetime.fromisoformat(lifecycle["autoDeleteTime"]) - timedelta(hours=1) <= datetime.now(UTC)


REFUSED = {
    "3 for high availability": {"masterConfig": {"numInstances": 2}},
    "at least 2 primary workers": {"workerConfig": {"numInstances": 1}},
    "0 to 1000 instances": {"secondaryWorkerConfig": {"numInstances": -1}},
    "one master and no workers": {"clusterType": "SINGLE_NODE", "workerConfig": {"numInstances": 2}},
    "secondary workers only": {"clusterType": "ZERO_SCALE", "workerConfig": {"numInstances": 2}},
    "only be NON_PREEMPTIBLE": {"workerConfig": {"preemptibility": "SPOT"}},
    "auxiliary node group can only": {
        "auxiliaryNodeGroups": [{"nodeGroup": {"roles": ["DRIVER"], "nodeGroupConfig": {"preemptibility": "SPOT"}}}]
    },
    "mix with Spot VMs": {
        "workerConfig": {"instanceFlexibilityPolicy": {"provisioningModelMix": {"standardCapacityBase": 1}}}
    },
    "min_num_instances": {"workerConfig": {"minNumInstances": 3}},
    "both network_uri and subnetwork_uri": {"gceClusterConfig": {"networkUri": "default", "subnetworkUri": "default"}},
    "networks/absent": {"gceClusterConfig": {"networkUri": "absent"}},
    "does not exist in region": {"gceClusterConfig": {"zoneUri": "europe-west1-b"}},
    "needs short machine": {"masterConfig": {"machineTypeUri": "zones/us-central1-a/machineTypes/n2-standard-2"}},
    "machineTypes/n9-huge": {"masterConfig": {"machineTypeUri": "n9-huge"}},
    "e2-standard-4": {
        "workerConfig": {"machineTypeUri": "e2-standard-4"},
        "secondaryWorkerConfig": {"numInstances": 1, "accelerators": T4},
    },
    "Unknown image version": {"softwareConfig": {"imageVersion": "9.9"}},
    "has 1.3 on debian10, debian9": {"softwareConfig": {"imageVersion": "1.3.7-deb9"}},
    "Write it like 2.2": {"softwareConfig": {"imageVersion": "2.2.x"}},
    "file prefix": {"softwareConfig": {"properties": {"spark.executor.cores": "2"}}},
    "between 300s and 1209600s": {"lifecycleConfig": {"idleDeleteTtl": "299s"}},
    "between 600s and 1209600s": {"lifecycleConfig": {"autoStopTtl": "1209601s"}},
    "local SSDs cannot be stopped": {
        "lifecycleConfig": {"idleStopTtl": "600s"},
        "workerConfig": {"diskConfig": {"numLocalSsds": 1}},
    },
    "role DRIVER": {"auxiliaryNodeGroups": [{}]},
    "project and region": {
        "autoscalingConfig": {"policyUri": "projects/demo/regions/us-east1/autoscalingPolicies/far"}
    },
    "object does not exist": {"initializationActions": [{"executableFile": "gs://scripts/absent.sh"}]},
}


def test_what_google_refuses_is_refused_and_leaves_nothing(sandbox):
    sandbox.api("POST", "/storage/v1/b", {"name": "scripts"}, project="demo")
    bodies = {message: {"clusterName": "etl", "config": config} for message, config in REFUSED.items()}
    bodies["must match pattern"] = {"clusterName": "a" * 52}
    bodies["At most 32 labels"] = {"clusterName": "etl", "labels": {f"key-{n}": "" for n in range(33)}}
    bodies["Label key 'Team'"] = {"clusterName": "etl", "labels": {"Team": "data"}}
    for message, body in bodies.items():
        refusal = sandbox.refusal("POST", CLUSTERS, body)
        assert refusal.status in (400, 404)
        assert message in refusal.message
    assert (sandbox.api("GET", CLUSTERS), machines(sandbox)) == ({}, {})


def test_the_global_region_needs_a_zone(sandbox):
    clusters = CLUSTERS.replace("us-central1", "global")
    assert "Must specify a zone" in sandbox.refusal("POST", clusters, {"clusterName": "etl"}).message
    succeed(
        sandbox, "POST", clusters, {"clusterName": "etl", "config": {"gceClusterConfig": {"zoneUri": "us-east1-b"}}}
    )
    assert last(machines(sandbox)["etl-m"]["zone"]) == "us-east1-b"


def test_a_name_is_taken_but_a_repeated_request_gets_the_first_operation(sandbox):
    first = sandbox.api("POST", CLUSTERS, {"clusterName": "etl"}, requestId="once")
    assert sandbox.api("POST", CLUSTERS, {"clusterName": "etl"}, requestId="once")["name"] == first["name"]
    assert sandbox.refusal("POST", CLUSTERS, {"clusterName": "etl"}).status == 409


def test_a_failed_create_leaves_a_cluster_in_error_with_its_vms(sandbox):
    sandbox.fault(action="fail_operation", times=1, message="The script failed.")
    assert (
        finish(sandbox, sandbox.api("POST", CLUSTERS, {"clusterName": "etl"}))["error"]["message"]
        == "The script failed."
    )
    status = sandbox.api("GET", ETL)["status"]
    assert (status["state"], status["detail"], len(machines(sandbox))) == ("ERROR", "The script failed.", 3)
    succeed(sandbox, "DELETE", ETL)
    assert machines(sandbox) == {}


def test_a_cluster_on_gke_has_no_vms_and_hides_its_pools_settings(sandbox):
    pool = {"nodePool": f"{GKE}/nodePools/main", "roles": ["DEFAULT"]}
    kubernetes = {
        "gkeClusterConfig": {
            "gkeClusterTarget": GKE,
            "nodePoolTarget": [pool | {"nodePoolConfig": {"locations": ["a"]}}],
        },
        "kubernetesSoftwareConfig": {"componentVersion": {"SPARK": "3.5-dataproc-17"}},
    }
    succeed(
        sandbox,
        "POST",
        CLUSTERS,
        {"clusterName": "etl", "virtualClusterConfig": {"kubernetesClusterConfig": kubernetes}},
    )
    succeed(sandbox, "PATCH", ETL, {"labels": {"team": "data"}}, updateMask="labels")
    cluster = sandbox.api("GET", ETL)
    shown = cluster["virtualClusterConfig"]["kubernetesClusterConfig"]
    assert (shown["gkeClusterConfig"]["nodePoolTarget"], shown["kubernetesNamespace"]) == ([pool], "etl")
    assert ("config" in cluster, cluster["labels"]["team"], machines(sandbox)) == (False, "data", {})
    assert sandbox.refusal("PATCH", ETL, {}, updateMask="config.worker_config.num_instances").status == 400
    succeed(sandbox, "DELETE", ETL)


def test_secondary_workers_come_in_time_even_if_nobody_reads_the_cluster(sandbox, monkeypatch):
    monkeypatch.setattr(states, "UNREAD_SECONDS", 0)
    succeed(sandbox, "POST", CLUSTERS, {"clusterName": "etl", "config": {"secondaryWorkerConfig": {"numInstances": 2}}})
    assert len(machines(sandbox)) == 5


def test_a_create_in_flight_finishes_after_a_restart(tmp_path):
    with running_sandbox(tmp_path) as first:
        first.fault(action="stall_operation")
        operation = first.api("POST", CLUSTERS, {"clusterName": "etl"})
    with running_sandbox(tmp_path) as second:
        assert "error" not in finish(second, operation)
        assert second.api("GET", ETL)["status"]["state"] == "RUNNING"


def test_an_enum_may_be_given_by_the_number_that_it_has_in_googles_protocol_buffers(sandbox):
    cluster = create(sandbox, softwareConfig={"optionalComponents": [1, "DOCKER", 17]})
    assert cluster["config"]["softwareConfig"]["optionalComponents"] == ["JUPYTER", "DOCKER", "TRINO"]
    body = {"clusterName": "other", "config": {"softwareConfig": {"optionalComponents": [999]}}}
    assert "Expected one of" in sandbox.refusal("POST", CLUSTERS, body).message
