import pytest

from stratiform.values import UNKNOWN, describe
from tests.services.dataproc.clusters import LEGACY, POLICY, T4, TYPE, cluster
from tests.support.driver import Driver, problems

LISTED = {"instance_selection_list": {"machine_types": ["n1-standard-2"]}}


@pytest.mark.parametrize(
    ("config", "points_at", "says"),
    [
        (cluster(name="a" * 52), "name", "up to 51"),
        (cluster(name="Etl"), "name", "lower-case"),
        (cluster(region=None), "region", "defaults to global"),
        (cluster(labels={f"k{n}": "v" for n in range(33)}), "labels", "at most 32"),
        (cluster(labels={"Team": "v"}), 'labels["Team"]', "lower-case"),
        (cluster(desired_state="PAUSED"), "desired_state", "RUNNING, STOPPED"),
        (cluster(graceful_decommission_timeout="2d"), "graceful_decommission_timeout", "0s to 1d"),
        (cluster(graceful_termination_timeout="10s"), "graceful_termination_timeout", "60s to 6h"),
        (cluster(master_config={"num_instances": 2}), "master_config[0].num_instances", "1 or 3"),
        (cluster(worker_config={"num_instances": 1}), "worker_config[0].num_instances", "at least 2"),
        (cluster(worker_config={"num_instances": 2.5}), "worker_config[0].num_instances", "whole number"),
        (cluster(worker_config={"num_instances": 0}), "worker_config[0].num_instances", "SINGLE_NODE"),
        (cluster(cluster_type="ZERO_SCALE", worker_config={"num_instances": 2}), "num_instances", "set it to 0"),
        (cluster(cluster_type="SINGLE_NODE", secondary_worker_config={"num_instances": 1}), "num_instances", "to 0"),
        (cluster(worker_config={"disk_config": {"boot_disk_size_gb": 9}}), "boot_disk_size_gb", "at least 10"),
        (cluster(gce_cluster_config={"zone": "europe-west1-b"}), "zone", "not in us-central1"),
        (cluster(gce_cluster_config={"network": "a", "subnetwork": "b"}), "subnetwork", "not both"),
        (cluster(gce_cluster_config={"tags": ["a", None]}), "tags", "all set"),
        (cluster(lifecycle_config={"idle_delete_ttl": "60s"}), "idle_delete_ttl", "5m to 14d"),
        (cluster(lifecycle_config={"auto_delete_time": "tomorrow"}), "auto_delete_time", "RFC 3339"),
        (
            cluster(lifecycle_config={"auto_stop_ttl": "1h", "auto_stop_time": "2031-01-01T00:00:00Z"}),
            "auto_stop_ttl",
            "not both",
        ),
        (
            cluster(lifecycle_config={"idle_stop_ttl": "1h"}, worker_config={"disk_config": {"num_local_ssds": 1}}),
            "idle_stop_ttl",
            "local SSDs",
        ),
        (
            cluster(secondary_worker_config={"machine_type": "e2-medium", "instance_flexibility_policy": LISTED}),
            "secondary_worker_config[0].machine_type",
            "only one",
        ),
        (
            cluster(software_config=LEGACY, secondary_worker_config={"preemptibility": "SPOT"}),
            "preemptibility",
            "Remove the property",
        ),
        (cluster(security_config={}), "security_config[0]", "`kerberos_config`, `identity_config`"),
    ],
)
def test_refused_at_validate(config, points_at, says):
    [problem] = problems(TYPE, config)
    assert describe(problem.path).endswith(points_at)
    assert says in problem.detail


@pytest.mark.parametrize(
    "config",
    [
        cluster(name=UNKNOWN, region=UNKNOWN, labels=UNKNOWN, worker_config=UNKNOWN),
        cluster(cluster_type=UNKNOWN, worker_config={"num_instances": 0}),
        cluster(secondary_worker_config={"machine_type": "n1-standard-2", "instance_flexibility_policy": LISTED}),
        cluster(software_config=LEGACY, secondary_worker_config={"preemptibility": "NON_PREEMPTIBLE"}),
        cluster(region="", gce_cluster_config={"zone": "europe-west1-b", "network": "", "subnetwork": "b"}),
    ],
)
def test_passes_validate(config):
    assert not problems(TYPE, config)


def test_policy_bounds():
    [problem] = problems(
        "google_dataproc_autoscaling_policy", POLICY | {"worker_config": {"min_instances": 5, "max_instances": 3}}
    )
    assert "must not be above `max_instances`" in problem.detail


@pytest.mark.parametrize(
    ("config", "severity", "says"),
    [
        (
            cluster(master_config={"machine_type": "n9-standard-2"}),
            "errors",
            "No zone of us-central1 has n9-standard-2",
        ),
        (cluster(worker_config={"machine_type": "e2-standard-4", "accelerators": T4}), "errors", "takes no GPUs"),
        (
            cluster(worker_config={"machine_type": "e2-standard-4"}, secondary_worker_config={"accelerators": T4}),
            "errors",
            "takes no GPUs",
        ),
        (
            cluster(worker_config={"machine_type": "n1-standard-8", "accelerators": T4 | {"accelerator_count": 8}}),
            "errors",
            "at most 4",
        ),
        (
            cluster(gce_cluster_config={"subnetwork": "regions/europe-west1/subnetworks/default"}),
            "errors",
            "another region",
        ),
        (cluster(gce_cluster_config={"internal_ip_only": True}), "warnings", "Private Google Access"),
    ],
)
def test_looked_up_at_plan(driver, sandbox, config, severity, says):
    planning = driver.resource(TYPE)
    planning.plan(config)
    assert says in getattr(planning, severity)
    sandbox.clear_requests()
    unchecked = Driver(sandbox.environment, preflight=False).resource(TYPE)
    assert unchecked.action(config) == "create"
    assert not sandbox.requests()
    sandbox.fault(method="GET", path="/compute/", action="error", status=403)
    planning.plan(config)
    assert not planning.errors or says == "another region"
