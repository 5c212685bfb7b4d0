"""Dataproc's calls, each followed to the end of its operation."""

REGION = "/dataproc/v1/projects/demo/regions/us-central1"
CLUSTERS = f"{REGION}/clusters"
ETL = f"{CLUSTERS}/etl"
POLICY = {
    "id": "scale",
    "workerConfig": {"maxInstances": 4},
    "basicAlgorithm": {"yarnConfig": {"gracefulDecommissionTimeout": "30s", "scaleUpFactor": 0.5}},
}


def finish(sandbox, operation):
    assert "done" not in operation
    finished = sandbox.api("GET", f"/dataproc/v1/{operation['name']}")
    assert finished["done"]
    return finished


def succeed(sandbox, method, path, body=None, **query):
    finished = finish(sandbox, sandbox.api(method, path, body, **query))
    assert "error" not in finished, finished["error"]
    return finished


def create(sandbox, name="etl", labels=None, **config):
    """The cluster as its first read shows it."""
    succeed(sandbox, "POST", CLUSTERS, {"clusterName": name, "labels": labels, "config": config})
    return sandbox.api("GET", f"{CLUSTERS}/{name}")


def patch(sandbox, mask, labels=None, **config):
    succeed(sandbox, "PATCH", ETL, {"labels": labels, "config": config}, updateMask=mask)
    return sandbox.api("GET", ETL)


def machines(sandbox):
    scopes = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    return {instance["name"]: instance for scope in scopes for instance in scope.get("instances", [])}
