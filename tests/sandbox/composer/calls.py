"""Composer's calls, each followed to the end of its operation."""

PARENT = "projects/demo/locations/us-central1"
ENVIRONMENTS = f"/composer/v1/{PARENT}/environments"
FLOWS = f"{ENVIRONMENTS}/flows"
ACCOUNT = "airflow@demo.iam.gserviceaccount.com"
COMPOSER_1, COMPOSER_2, COMPOSER_3 = "composer-1-airflow-2", "composer-2-airflow-2.9", "composer-3-airflow-2.9"


def run(sandbox, method, path, body=None, **query):
    operation = sandbox.api(method, path, body, **query)
    assert "done" not in operation
    finished = sandbox.api("GET", f"/composer/v1/{operation['name']}")
    assert finished["done"]
    return finished


def draft(image, name="flows", **config):
    software = {"imageVersion": image, **config.pop("softwareConfig", {})}
    config["nodeConfig"] = {"serviceAccount": ACCOUNT, **config.get("nodeConfig", {})}
    return {"name": f"{PARENT}/environments/{name}", "config": {"softwareConfig": software, **config}}


def create(sandbox, image, name="flows", **config):
    assert "error" not in run(sandbox, "POST", ENVIRONMENTS, draft(image, name, **config))
    return sandbox.api("GET", f"{ENVIRONMENTS}/{name}")
