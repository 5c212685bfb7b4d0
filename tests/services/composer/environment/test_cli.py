import hashlib
import json
import shutil
import zipfile

import pytest

from tests.services.composer.environments import (
    ACCOUNT,
    CREDENTIALS,
    ID,
    ONE,
    THREE,
    TWO,
    TYPE,
    UNINSTALLABLE,
    gke_attributes,
)
from tests.services.composer.stand_in import answering
from tests.support.workspace import ROOT, header

pytestmark = pytest.mark.cli

TOKEN = "ya29.a-token-that-must-not-be-stored"
NODES = f'node_config {{ service_account = "{ACCOUNT}" }}'
NIGHT = {"startTime": "2030-01-01T00:00:00Z", "endTime": "2030-01-01T04:00:00Z"}
# What a cluster may hold that the sandbox's never do, by the name of its environment.
CLUSTERS = {
    "weekly": {"maintenancePolicy": {"window": {"recurringWindow": {"window": NIGHT, "recurrence": "FREQ=DAILY"}}}},
    "frozen": {"maintenancePolicy": {"window": {"maintenanceExclusions": {"launch": NIGHT}}}},
    "legacy": {
        "maintenancePolicy": {},
        "tpuIpv4CidrBlock": "10.200.0.0/20",
        "masterAuth": {"clientCertificate": "Y2VydA==", "clientKey": "a2V5", "clusterCaCertificate": "Y2E="},
    },
}


def resource(name, image, *, provider="stratiform", software="", rest=""):
    config = f'config {{\n{NODES}\nsoftware_config {{\nimage_version = "{image}"\n{software}\n}}\n}}'
    return f'resource "{TYPE}" "{name}" {{\nprovider = {provider}\nname = "{name}"\n{config}\n{rest}\n}}\n'


def example(here):
    shutil.copytree(ROOT / "examples/composer-gke", here.path, dirs_exist_ok=True)
    return here


def files_holding(here, secret):
    """State, its backup and the members of saved plans."""
    contents = {path.name: path.read_bytes() for path in here.path.rglob("*") if path.is_file()}
    with zipfile.ZipFile(here.path / "saved.tfplan") as plan:
        contents |= {f"saved.tfplan/{name}": plan.read(name) for name in plan.namelist()}
    return {name for name, content in contents.items() if secret.encode() in content}


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_the_example_survives_a_bad_package_outputs_every_attribute_and_stores_no_token(cli, workspace, sandbox):
    here = example(workspace(cli))
    here.environment["GOOGLE_OAUTH_ACCESS_TOKEN"] = TOKEN
    # Stands in for the Kubernetes provider: it takes the token, and the check proves which token that is.
    here.write(
        f"""
        provider "stratiform" {{
          alias        = "consumer"
          access_token = ephemeral.{CREDENTIALS}.checked.token
        }}
        data "google_compute_zones" "seen" {{
          provider = stratiform.consumer
          project  = "demo"
          region   = split("/", {TYPE}.airflow.id)[3]
        }}
        ephemeral "{CREDENTIALS}" "checked" {{
          environment = {TYPE}.airflow.id
          lifecycle {{
            postcondition {{
              condition = alltrue([
                sha256(self.token) == "{hashlib.sha256(TOKEN.encode()).hexdigest()}",
                self.host == "https://${{{TYPE}.airflow.gke_endpoint}}",
                base64encode(self.cluster_ca_certificate) == {TYPE}.airflow.gke_master_auth[0].cluster_ca_certificate,
              ])
              error_message = "Wrong credentials."
            }}
          }}
        }}
        """,
        "consumer.tf",
    )
    output = here.fails("apply", "-auto-approve", "-var", f"pypi_packages={json.dumps(UNINSTALLABLE)}")
    assert "created without its PyPI packages" in output
    assert "Not installed: sandbox-conflict." in output

    sandbox.clear_requests()
    output = here.run("plan", "-out=saved.tfplan").stdout
    assert f"ephemeral.{CREDENTIALS}.checked: {'Deferred' if cli == 'tofu' else 'Opening'}" in output
    output += here.run("apply", "saved.tfplan").stdout
    assert [write["query"] for write in sandbox.writes()] == [{"updateMask": "config.softwareConfig.pypiPackages"}]
    account = here.state()[f"{TYPE}.airflow"]["config"][0]["node_config"][0]["service_account"]
    grant = here.state()["google_project_iam_member.airflow[0]"]
    assert (grant["role"], grant["member"]) == ("roles/composer.worker", f"serviceAccount:{account}")

    outputs, attributes = here.outputs(), gke_attributes(here.state()[f"{TYPE}.airflow"])
    [certificates], [policy] = attributes.pop("gke_master_auth"), attributes.pop("gke_maintenance_policy")
    attributes |= {f"gke_{name}": value for name, value in certificates.items()}
    attributes |= {f"gke_maintenance_{name}": value for name, value in policy["daily_maintenance_window"][0].items()}
    assert gke_attributes(outputs) == attributes
    assert {name for name, output in here.stored()["outputs"].items() if output.get("sensitive")} == {"gke_client_key"}

    assert {"terraform.tfstate", "saved.tfplan/tfstate"} <= files_holding(here, outputs["gke_endpoint"])
    assert files_holding(here, TOKEN) == set()
    settled = here.assert_empty_plan("-out=saved.tfplan")
    assert f"ephemeral.{CREDENTIALS}.checked: Opening" in settled
    assert files_holding(here, TOKEN) == set()
    assert TOKEN not in output + settled


def test_opentofu_opens_the_credentials_during_an_update_if_the_id_is_text(workspace):
    """And after the environment was applied alone: the guide's two ways round OpenTofu's deferral."""

    def labelled(stage, reference):
        airflow = resource("airflow", TWO, rest=f'labels = {{ stage = "{stage}" }}')
        return header("stratiform") + airflow + f'ephemeral "{CREDENTIALS}" "airflow" {{ environment = {reference} }}'

    here, opened = workspace("tofu"), f"ephemeral.{CREDENTIALS}.airflow: Open complete"
    here.write(labelled("test", f"{TYPE}.airflow.id")).apply(f"-target={TYPE}.airflow")
    assert opened in here.assert_empty_plan()
    planned = here.write(labelled("live", f'"{ID}"')).run("plan").stdout
    assert opened in planned
    assert "1 to change" in planned


def upstream_view(cluster):
    """The parts of upstream's data source that we mirror, under our names."""
    plain = ["id", "name", "location", "self_link", "endpoint", "label_fingerprint", "master_version"]
    view = {name: cluster[name] for name in [*plain, "tpu_ipv4_cidr_block", "services_ipv4_cidr"]}
    kept = {
        "maintenance_policy": ["daily_maintenance_window"],
        "master_auth": ["client_certificate", "client_key", "cluster_ca_certificate"],
    }
    view |= {name: [{key: item[key] for key in keys} for item in cluster[name]] for name, keys in kept.items()}
    return {f"gke_{name}": value for name, value in view.items()}


@pytest.fixture
def varied_clusters(sandbox):
    def find(path):
        cluster = sandbox.api("GET", f"/container/v1/{path}")
        return cluster | CLUSTERS.get(cluster["resourceLabels"]["goog-composer-environment"], {})

    with answering(find) as url:
        yield url


def test_each_gke_attribute_equals_upstreams_data_source(workspace, varied_clusters):
    images = {"one": ONE, "two": TWO} | dict.fromkeys(CLUSTERS, TWO)
    here = workspace().write(
        header("google", "stratiform")
        + f"""
        resource "{TYPE}" "each" {{
          provider = stratiform
          for_each = {json.dumps(images)}
          name     = each.key
          config {{
            {NODES}
            software_config {{ image_version = each.value }}
          }}
        }}
        data "{TYPE}" "each" {{
          provider = stratiform
          for_each = {TYPE}.each
          name     = each.value.name
        }}
        data "google_container_cluster" "each" {{
          for_each = {TYPE}.each
          location = split("/", each.value.config[0].gke_cluster)[3]
          name     = split("/", each.value.config[0].gke_cluster)[5]
        }}
        output "authority" {{ value = data.{TYPE}.each["two"].gke_master_auth[0].cluster_ca_certificate }}
        """
    )
    here.environment["GOOGLE_CONTAINER_CUSTOM_ENDPOINT"] = varied_clusters
    here.apply()
    state = here.state()
    assert state[f'{TYPE}.each["legacy"]']["gke_master_auth"][0]["client_key"] == "a2V5"
    for name in images:
        expected = upstream_view(state[f'data.google_container_cluster.each["{name}"]'])
        assert expected["gke_endpoint"]
        assert gke_attributes(state[f'{TYPE}.each["{name}"]']) == expected
        assert gke_attributes(state[f'data.{TYPE}.each["{name}"]']) == expected
    here.write(f'output "key" {{ value = {TYPE}.each["two"].gke_master_auth[0].client_key }}', "key.tf")
    assert "Output refers to sensitive values" in here.fails("plan")


def test_credentials_for_composer_3_fail_with_the_reason(workspace):
    credentials = f'ephemeral "{CREDENTIALS}" "three" {{ environment = {TYPE}.three.id }}\n'
    here = workspace().write(header("stratiform") + resource("three", THREE) + credentials)
    assert "Composer 3 has no GKE cluster in your project" in here.fails("apply", "-auto-approve")


def test_the_way_out_from_the_extras(workspace, sandbox):
    """With the GKE attributes in state and packages pending, upstream takes over with no rebuild."""
    pins = f"pypi_packages = {json.dumps(UNINSTALLABLE)}"
    here = workspace().write(
        header("google", "stratiform")
        + resource("airflow", TWO, software=pins)
        + f'ephemeral "{CREDENTIALS}" "airflow" {{ environment = {TYPE}.airflow.id }}\n'
        + f'output "endpoint" {{ value = {TYPE}.airflow.gke_endpoint }}'
    )
    here.apply()
    assert here.state()[f"{TYPE}.airflow"]["pending_pypi_packages"] == UNINSTALLABLE
    sandbox.clear_requests()
    here.write(
        header("google", "stratiform")
        + resource("airflow", TWO, provider="google")
        + f"""
        data "google_container_cluster" "airflow" {{
          location = split("/", {TYPE}.airflow.config[0].gke_cluster)[3]
          name     = split("/", {TYPE}.airflow.config[0].gke_cluster)[5]
        }}
        output "endpoint" {{ value = data.google_container_cluster.airflow.endpoint }}
        """
    )
    here.assert_empty_plan()
    assert sandbox.writes() == []
