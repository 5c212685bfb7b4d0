"""Shorthands for cluster tests."""

from stratiform.values import dig

TYPE = "google_dataproc_cluster"
PATH = "/dataproc/v1/projects/demo/regions/us-central1/clusters/etl"
T4 = {"accelerator_type": "nvidia-tesla-t4", "accelerator_count": 1}
LEGACY = {"override_properties": {"dataproc:secondary-workers.preemptible": "false"}}
POLICY = {
    "policy_id": "steady",
    "location": "us-central1",
    "worker_config": {"max_instances": 10},
    "basic_algorithm": {
        "yarn_config": {"graceful_decommission_timeout": "30s", "scale_up_factor": 0.5, "scale_down_factor": 0.5}
    },
}
TOP_LEVEL = ("name", "region", "labels", "desired_state", "timeouts", "virtual_cluster_config")


def cluster(**arguments):
    """A configuration. Arguments go in `cluster_config`, unless they belong at the top."""
    top = {name: arguments.pop(name) for name in list(arguments) if name in TOP_LEVEL or name.startswith("graceful")}
    return {"name": "etl", "region": "us-central1"} | top | ({"cluster_config": arguments} if arguments else {})


def inner(state, dotted):
    return dig(state, f"cluster_config.{dotted}")


def vms(sandbox):
    zones = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    return {vm["name"]: vm for zone in zones for vm in zone.get("instances", ())}


def addresses(sandbox):
    return {name: vm["networkInterfaces"][0]["networkIP"] for name, vm in vms(sandbox).items()}


def masks(sandbox):
    return [write["query"].get("updateMask") or write["path"].rpartition(":")[2] for write in sandbox.writes()]


def wait_until_idle(sandbox):
    for _ in range(5000):
        if sandbox.api("GET", PATH)["status"]["state"] in ("RUNNING", "STOPPED"):
            return
    raise AssertionError("the cluster stayed busy")


def resize_behind_our_back(sandbox, workers):
    body = {"config": {"workerConfig": {"numInstances": workers}}}
    sandbox.api("PATCH", PATH, body, updateMask="config.worker_config.num_instances")
    wait_until_idle(sandbox)
