"""GKE's clusters and node pools: their nodes, their operations and what is refused."""

import pytest

from tests.support import recordings

LOCATION = "/container/v1/projects/demo/locations/us-central1"
CLUSTERS = f"{LOCATION}/clusters"
MAIN = f"{CLUSTERS}/main"
POOL = f"{MAIN}/nodePools/default-pool"
COMPUTE = "/compute/v1/projects/demo"
DATAPROC = "/dataproc/v1/projects/demo/regions/us-central1/clusters"


def run(sandbox, method, path, body=None):
    return sandbox.api("GET", f"{LOCATION}/operations/{sandbox.api(method, path, body)['name']}")


def create(sandbox, **fields):
    return run(sandbox, "POST", CLUSTERS, {"cluster": {"name": "main", "initialNodeCount": 1, **fields}})


def machine_types(sandbox):
    zones = sandbox.api("GET", f"{COMPUTE}/aggregated/instances").get("items", {}).values()
    return [vm["machineType"].rpartition("/")[2] for zone in zones for vm in zone.get("instances", [])]


def test_nodes_are_vms_that_follow_their_pool(sandbox):
    create(sandbox)
    assert machine_types(sandbox) == ["e2-medium"] * 3
    run(sandbox, "POST", f"{POOL}:setSize", {"nodeCount": 2})
    run(sandbox, "PUT", POOL, {"machineType": "n2-standard-2", "locations": ["us-central1-a", "us-central1-f"]})
    assert machine_types(sandbox) == ["n2-standard-2"] * 4
    run(sandbox, "DELETE", MAIN)
    assert machine_types(sandbox) == []
    assert "items" not in sandbox.api("GET", f"{COMPUTE}/global/instanceTemplates")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "Main"}, "must match"),
        ({"initialNodeCount": 0}, "greater than zero"),
        ({"nodePools": [{"name": "one"}]}, "not both"),
        ({"locations": ["europe-west1-b"]}, "not a zone of the cluster's region"),
        ({"nodeConfig": {"machineType": "huge"}}, "'huge' does not exist"),
        ({"network": "absent"}, "absent"),
        ({"ipAllocationPolicy": {"clusterSecondaryRangeName": "pods"}}, "no secondary range named 'pods'"),
        ({"ipAllocationPolicy": {"clusterIpv4CidrBlock": "wide"}}, "not an IPv4 range"),
        ({"initialClusterVersion": "newest"}, "must look like"),
    ],
)
def test_a_refused_cluster_is_not_stored(sandbox, fields, cause):
    refusal = sandbox.refusal("POST", CLUSTERS, {"cluster": {"name": "main", "initialNodeCount": 1, **fields}})
    assert cause in refusal.message
    assert sandbox.api("GET", CLUSTERS) == {}


@pytest.mark.parametrize(
    ("asked", "version"),
    [("latest", "1.34.1-gke.1829001"), ("1.32.", "1.32.9-gke.1072000"), ("1.3", "1.3.0-gke.1000")],
)
def test_a_version_is_resolved(sandbox, asked, version):
    create(sandbox, initialClusterVersion=asked)
    assert sandbox.api("GET", POOL)["version"] == version


def test_a_cluster_takes_one_operation_at_a_time_and_a_failed_one_changes_nothing(sandbox):
    create(sandbox)
    before = sandbox.api("GET", MAIN)
    sandbox.fault(action="fail_operation", message="No capacity", times=1)
    assert run(sandbox, "POST", f"{POOL}:setSize", {"nodeCount": 5})["statusMessage"] == "No capacity"
    assert sandbox.api("GET", MAIN) == before
    sandbox.fault(action="stall_operation", times=1)
    assert run(sandbox, "DELETE", POOL)["status"] == "RUNNING"
    assert "incompatible operation" in sandbox.refusal("DELETE", MAIN).message
    sandbox.clear_faults()
    assert sandbox.api("GET", f"{MAIN}/nodePools") == {}


def test_a_failed_create_leaves_a_cluster_that_can_be_deleted(sandbox):
    sandbox.fault(action="fail_operation", times=1)
    create(sandbox)
    assert sandbox.api("GET", MAIN)["status"] == "ERROR"
    assert "error" not in run(sandbox, "DELETE", MAIN)
    assert sandbox.api("GET", CLUSTERS) == {}


def test_private_nodes_show_in_both_of_their_fields(sandbox):
    create(sandbox, privateClusterConfig={"enablePrivateNodes": True})
    assert sandbox.api("GET", MAIN)["networkConfig"]["defaultEnablePrivateNodes"] is True
    run(sandbox, "PUT", MAIN, {"update": {"desiredDefaultEnablePrivateNodes": False}})
    assert "enablePrivateNodes" not in sandbox.api("GET", MAIN)["privateClusterConfig"]


def test_a_change_that_the_sandbox_cannot_make_is_not_ignored(sandbox):
    create(sandbox)
    assert sandbox.refusal("PUT", MAIN, {"update": {"desiredImageProject": "mine"}}).reason == "notImplemented"
    assert "fingerprint" in sandbox.refusal("POST", f"{MAIN}:setResourceLabels", {"labelFingerprint": "old"}).message


def test_dataproc_adds_its_pools_and_keeps_the_cluster_in_use(sandbox):
    create(sandbox)
    target = MAIN.removeprefix("/container/v1/")
    settings = {"locations": ["us-central1-a"], "autoscaling": {"minNodeCount": 2, "maxNodeCount": 4}}
    pool = {"nodePool": f"{target}/nodePools/spark", "roles": ["DEFAULT"], "nodePoolConfig": settings}
    kubernetes = {
        "gkeClusterConfig": {"gkeClusterTarget": target, "nodePoolTarget": [pool]},
        "kubernetesSoftwareConfig": {"componentVersion": {"SPARK": "3.5-dataproc-17"}},
    }
    body = {"clusterName": "etl", "virtualClusterConfig": {"kubernetesClusterConfig": kubernetes}}
    sandbox.api("POST", DATAPROC, body)
    assert sandbox.api("GET", MAIN)["currentNodeCount"] == 3 + 2
    assert "clusters/etl" in sandbox.refusal("DELETE", MAIN).message
    sandbox.api("DELETE", f"{DATAPROC}/etl")
    assert sandbox.api("GET", f"{MAIN}/nodePools/spark")["autoscaling"]["maxNodeCount"] == 4
    assert "error" not in run(sandbox, "DELETE", MAIN)


def test_a_recorded_create_gets_googles_defaults(sandbox):
    _, created, *others = recordings.exchanges("gke-cluster-minimal.log")
    recorded = next(one.response for one in others if "currentMasterVersion" in one.response)
    operation = sandbox.api("POST", f"/container/v1/{created.path}", created.request)
    assert operation.keys() == created.response.keys()
    cluster = sandbox.api("GET", f"/container/v1/{created.path}/{recorded['name']}")
    fields = ("status", "currentNodeCount", "clusterIpv4Cidr", "addonsConfig", "releaseChannel", "loggingConfig")
    assert {field: cluster[field] for field in fields} == {field: recorded[field] for field in fields}
    ours, theirs = cluster["nodePools"][0], recorded["nodePools"][0]
    assert ours["config"].items() <= theirs["config"].items()
    assert [ours[field] == theirs[field] for field in ("name", "management", "upgradeSettings")] == [True] * 3
