"""Shorthand for the Composer tests."""

from stratiform.values import dig

TYPE = "google_composer_environment"
CREDENTIALS = "stratiform_composer_gke_credentials"
ID = "projects/demo/locations/us-central1/environments/airflow"
URL = f"/composer/v1/{ID}"
ONE, TWO, THREE = "composer-1-airflow-2", "composer-2-airflow-2", "composer-3-airflow-2"
ACCOUNT = "100000000001-compute@developer.gserviceaccount.com"
UNINSTALLABLE = {"sandbox-conflict": ""}


def environment(image=TWO, *, name="airflow", software=None, top=None, **config):
    """A configuration; the keywords go in its `config` block."""
    software_config = {"image_version": image, **(software or {})}
    config["node_config"] = {"service_account": ACCOUNT, **config.get("node_config", {})}
    return {"name": name, "config": {"software_config": software_config, **config}, **(top or {})}


SEVERAL = environment(
    software={"env_variables": {"STAGE": "live"}},
    environment_size="ENVIRONMENT_SIZE_MEDIUM",
    workloads_config={"worker": {"max_count": 5}},
    top={"labels": {"team": "data"}},
)


def masks(sandbox):
    return [write["query"]["updateMask"] for write in sandbox.writes() if write["method"] == "PATCH"]


def live(sandbox, dotted):
    return dig(sandbox.api("GET", URL), dotted)


def gke_attributes(state):
    return {name: value for name, value in state.items() if name.startswith("gke_")}
