"""`make live-read`, against the sandbox: what it reports, that it cannot write, and that what it saves is safe."""

import json
import os
import re
import subprocess
import sys

import pytest

from stratiform.catalog import RESOURCES
from stratiform.cloud import ApiError
from stratiform.engine import Provider
from tests.support.discovery import api
from tests.support.stub import stub
from tests.support.workspace import ROOT, header
from tools.live_read.fields import unknown_fields
from tools.live_read.finding import Finder
from tools.live_read.importing import verdict_on
from tools.live_read.redacting import Redactor
from tools.live_read.relay import relaying

# Every name and value that is the user's holds "planted", or an address that starts with 10.77 or 203.0.113.
PROJECT = "planted-project"
PLANTED = re.compile(r"(?i)planted|10\.77\.|203\.0\.113\.|fd77:|7777777")
WORLD = """
locals {
  labels  = { planted-key = "planted-label" }
  account = "planted-account@planted-project.iam.gserviceaccount.com"
}
resource "google_compute_network" "n" {
  provider                = stratiform
  name                    = "planted-network"
  description             = "Ask planted@planted.example"
  auto_create_subnetworks = false
}
resource "google_compute_subnetwork" "s" {
  provider                 = stratiform
  name                     = "planted-subnet"
  network                  = google_compute_network.n.id
  ip_cidr_range            = "10.77.0.0/20"
  private_ip_google_access = true
}
resource "google_compute_instance_template" "t" {
  provider     = stratiform
  name         = "planted-template"
  machine_type = "e2-standard-2"
  tags         = ["planted-tag"]
  labels       = local.labels
  metadata     = { planted-key = "planted/password", ssh-keys = "planted:ssh-ed25519 AAAAplanted" }
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { subnetwork = google_compute_subnetwork.s.id }
}
resource "google_compute_instance_from_template" "v" {
  provider                 = stratiform
  name                     = "planted-vm"
  zone                     = "us-central1-a"
  source_instance_template = google_compute_instance_template.t.id
}
resource "google_dataproc_autoscaling_policy" "p" {
  provider  = stratiform
  policy_id = "planted-policy"
  location  = "us-central1"
  worker_config { max_instances = 10 }
  basic_algorithm {
    yarn_config {
      graceful_decommission_timeout = "30s"
      scale_up_factor               = 0.5
      scale_down_factor             = 0.5
    }
  }
}
resource "google_dataproc_cluster" "c" {
  provider = stratiform
  name     = "planted-cluster"
  region   = "us-central1"
  labels   = local.labels
  cluster_config {
    gce_cluster_config {
      subnetwork = google_compute_subnetwork.s.id
      metadata   = { planted-key = "planted" }
    }
    software_config { override_properties = { "hive:planted.ConnectionPassword" = "7777777" } }
  }
}
resource "google_dataproc_job" "j" {
  provider = stratiform
  region   = "us-central1"
  reference { job_id = "planted-job" }
  placement { cluster_name = google_dataproc_cluster.c.name }
  sparksql_config { query_list = ["SELECT planted FROM planted"] }
  wait_for_completion = true
}
resource "google_dataproc_batch" "b" {
  provider = stratiform
  batch_id = "planted-batch"
  location = "us-central1"
  pyspark_batch {
    main_python_file_uri = "gs://planted/planted.py"
    args                 = ["--password=planted"]
  }
}
resource "google_composer_environment" "e" {
  provider = stratiform
  name     = "planted-environment"
  region   = "us-central1"
  config {
    node_config { service_account = local.account }
    software_config {
      image_version            = "composer-2-airflow-2"
      env_variables            = { PLANTED_TOKEN = "planted" }
      airflow_config_overrides = { planted-option = "postgres://planted:planted@10.77.0.9/planted" }
    }
  }
}
resource "google_dns_managed_zone" "z" {
  provider = stratiform
  name     = "planted-zone"
  dns_name = "planted.example."
}
resource "google_dns_record_set" "r" {
  provider     = stratiform
  for_each     = { A = "203.0.113.7", TXT = "\\"planted=proof\\"" }
  managed_zone = google_dns_managed_zone.z.name
  name         = "planted-host.planted.example."
  type         = each.key
  ttl          = 60
  rrdatas      = [each.value]
}
"""
NETWORKS = "/compute/v1/projects/demo/global/networks"


def live_read(environment, *arguments):
    command = [sys.executable, "-m", "tools.live_read", *arguments]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.cli
def test_it_checks_every_type_with_no_write_and_saves_no_secret(workspace, sandbox, tmp_path):
    settings = f'project = "{PROJECT}"\nregion = "us-central1"\npoll_interval = "20ms"'
    workspace().write(header("stratiform", settings=settings) + WORLD).apply()
    sandbox.clear_requests()
    done = live_read(sandbox.environment, PROJECT, "--save", tmp_path / "my report")
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(re.findall(rf"(?m)^ok +(\w+) projects/{PROJECT}/\S*planted", done.stdout)) == set(RESOURCES)
    assert {request["method"] for request in sandbox.requests()} == {"GET"}

    saved = {file.name: file.read_text() for file in (tmp_path / "my report").iterdir()}
    assert set(saved) == {f"{service}.json" for service in ("composer", "compute", "container", "dataproc", "dns")}
    assert [line for text in saved.values() for line in text.splitlines() if PLANTED.search(line)] == []
    # What is left is still a cluster that Google could have described.
    [(path, cluster)] = {
        e["path"]: e["response"] for e in json.loads(saved["dataproc.json"]) if "clusters/" in e["path"]
    }.items()
    assert path == f"projects/{cluster['projectId']}/regions/us-central1/clusters/{cluster['clusterName']}"
    assert cluster["config"]["workerConfig"]["numInstances"] == 2
    assert cluster["config"]["softwareConfig"]["imageVersion"].startswith("2.")
    assert not list(api("dataproc.v1").check(cluster, {"$ref": "Cluster"}, "cluster"))


@pytest.mark.cli
def test_it_says_which_object_fails_and_how(sandbox):
    subnets = "projects/demo/regions/us-central1/subnetworks"
    link = "https://www.googleapis.com/compute/v1/projects/demo/global/networks/n"
    usual = {"network": link, "ipCidrRange": "10.0.0.0/24"}
    oddities = {
        "sound": {"brandNew": 1},
        "garbled": {"secondaryIpRanges": 7},
        "refused": {"ipCidrRange": "10.0.0.0/99"},
    }
    objects = {name: usual | {"name": name, "selfLink": f"{subnets}/{name}"} | odd for name, odd in oddities.items()}

    def answer(seen):
        if "/aggregated/" in seen.path:
            return {"items": {"regions/us-central1": {"subnetworks": list(objects.values())}}}
        return objects.get(seen.path.rpartition("/")[2], (403, {"error": {"message": "Not for you."}}))

    with stub(answer) as (url, _):
        types = ("--type=google_compute_subnetwork", "--type=google_compute_network")
        done = live_read(
            sandbox.environment | {"GOOGLE_COMPUTE_CUSTOM_ENDPOINT": url}, "demo", "--cli=terraform", *types
        )
    assert done.returncode == 1, done.stdout + done.stderr
    for expected in (
        r"skipped 1 of the lists of networks.*\n.*Not for you",
        r"ok .*/sound decodes and plans no change",
        r"FAILED .*/garbled does not decode\n +\w",
        r"FAILED .*/refused decodes, but its generated configuration is refused\n.*ip_cidr_range",
        r"response fields:\n +brandNew\n1 of 3 objects passed",
    ):
        assert re.search(expected, done.stdout), done.stdout


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_a_provider_that_tried_to_write_could_not(sandbox, method):
    with relaying(Provider({}, sandbox.environment).cloud) as relay:
        compute = Provider({}, relay.environment).cloud.client("compute")
        assert compute.get("projects/demo/global/networks/default")["name"] == "default"
        with pytest.raises(ApiError, match="sends only GET"):
            compute.send(method, "projects/demo/global/networks/default", {"name": "default"})
        stranger = Provider({"access_token": "another"}, relay.environment).cloud.client("compute")
        with pytest.raises(ApiError, match="not the token"):
            stranger.get("projects/demo/global/networks/default")
    assert relay.refused == [f"{method} {NETWORKS}/default"]
    assert [request["method"] for request in sandbox.requests()] == ["GET"]


def test_finding_reads_every_page_and_keeps_to_the_chosen_regions(sandbox):
    cloud, resource = Provider({}, sandbox.environment).cloud, RESOURCES["google_compute_subnetwork"].resource
    found = Finder(cloud, "demo", ["europe-west1"]).find(resource)
    assert [each.id for each in found] == ["projects/demo/regions/europe-west1/subnetworks/default"]

    pages = {None: {"items": [{"name": "a"}], "nextPageToken": "next"}, "next": {"items": [{"name": "b"}]}}
    with stub(lambda seen: pages[seen.query.get("pageToken")]) as (url, _):
        cloud = Provider({"access_token": "t", "compute_custom_endpoint": url}, {}).cloud
        found = list(Finder(cloud, "demo", []).find(RESOURCES["google_compute_network"].resource))
    assert [each.body["name"] for each in found] == ["a", "b"]


def test_unknown_fields_are_found_at_any_depth_but_not_among_a_maps_keys():
    group = {"numInstances": 2, "accelerators": [{"acceleratorCount": 1, "sharing": {"by": "time"}}]}
    body = {"clusterName": "c", "labels": {"mine": "x"}, "config": {"workerConfig": group}, "mood": "calm"}
    fields = RESOURCES["google_dataproc_cluster"].resource.fields
    assert unknown_fields(fields, body) == {"mood", "config.workerConfig.accelerators.sharing"}


@pytest.mark.parametrize(
    ("change", "failure", "details"),
    [
        ({"actions": ["delete", "create"], "replace_paths": [["disk", 0, "type"]]}, "replace it", ("disk.0.type",)),
        ({"before": {"disk": [{"size": 1}]}, "after": {"disk": [{"size": 2}]}}, "plans an update", ("disk.0.size",)),
        ({"before": {"on": None}, "after": {"on": True}}, "plans an update", ("on",)),
    ],
)
def test_a_plan_that_is_not_empty_is_a_failure(change, failure, details):
    verdict = verdict_on(None, {"actions": ["update"]} | change)
    assert verdict.failure.endswith(failure)
    assert verdict.details == details


def filled(schema, schemas, text, above=()):
    """A response with the text in every place that can hold any, and in a field that Google has yet to add."""
    if "$ref" in schema:
        return (
            {} if schema["$ref"] in above else filled(schemas[schema["$ref"]], schemas, text, (*above, schema["$ref"]))
        )
    if "properties" in schema:
        known = {name: filled(field, schemas, text, above) for name, field in schema["properties"].items()}
        return known | {"brandNew": [text, {text: text}, 7777777]}
    if "additionalProperties" in schema:
        return {text: filled(schema["additionalProperties"], schemas, text, above)}
    if "items" in schema:
        return [filled(schema["items"], schemas, text, above)]
    return schema["enum"][0] if "enum" in schema else {"boolean": True, "integer": 7777777}.get(schema["type"], text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "planted",
            "PLANTED",
            "planted@planted.example",
            "planted.example.",
            "export KEY='planted'\n",
            "пароль-planted",
        ),
        *("10.77.0.1", "10.77.0.0/16", "10.77.0.1:8080", "fd77::1", "fd77::/64", "7777777", "cGxhbnRlZA/planted+="),
        *("gs://planted/planted.sh", "https://planted.example/?key=planted", "compute#x planted", "2.2-planted"),
        "https://www.googleapis.com/compute/v1/projects/7777777/zones/us-planted1-a/machineTypes/n1-planted-4",
    ],
)
def test_no_field_of_any_response_keeps_the_users_text(text):
    for handler in RESOURCES.values():
        service, path = handler.resource.service, re.sub(r"\{\w+\}", "planted", handler.resource.path)
        method = api(f"{service}.v1").method("GET", path)
        body = filled(method["response"], api(f"{service}.v1").schemas, text) if method else {text: text}
        saved = json.dumps(Redactor().exchange(service, f"{path}?filter=planted", body), ensure_ascii=False)
        assert not PLANTED.findall(saved)
