"""For each resource type: a small configuration, its in-place edits, and how to see it in the sandbox."""

from typing import NamedTuple

from stratiform.values import dig
from tests.sandbox.dataproc.calls import create as create_cluster

COMPUTE = "/compute/v1/projects/demo"
DATAPROC = "/dataproc/v1/projects/demo"
DNS = "/dns/v1/projects/demo"
POLLS = r"/operations/|/changes/."
WRITE_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_NAMES = ("policy_id", "batch_id", "job_id", "reference.job_id", "name")
TEMPLATE = {
    "machine_type": "e2-medium",
    "disk": [{"source_image": "debian-cloud/debian-12"}],
    "network_interface": [{"network": "default"}],
}


class Subject(NamedTuple):
    type: str
    collection: str
    key: str
    """Of the items in the collection's list."""
    named: object
    """From a name that starts with "s-" to a configuration."""
    edits: tuple
    piecemeal: bool = False
    """Whether each edit is a request of its own."""
    operations: tuple = ("create", "update", "delete")
    """The verbs that Google finishes later."""
    record_type: str = ""

    @property
    def service(self):
        return self.collection.split("/")[1]

    @property
    def verbs(self):
        return ("create", "update", "delete") if self.edits else ("create", "delete")

    def config(self, name, *edits):
        config = self.named(name)
        for edit in edits:
            config = _overlay(config, edit)
        return config

    def live(self, sandbox):
        """The name of each object of this type that a test made."""
        items = sandbox.api("GET", self.collection).get(self.key, [])
        items = [item for item in items if not self.record_type or item["type"] == self.record_type]
        names = [_short(item.get("clusterName") or dig(item, "reference.jobId") or item["name"]) for item in items]
        return sorted(name for name in names if name.startswith("s-"))

    def stored(self, state):
        """The same names, according to a state."""
        if state is None:
            return []
        names = filter(None, (dig(state, path) for path in _NAMES))
        return sorted(map(_short, state.get("records", [next(names, None)])))


def _short(name):
    return name.rpartition("/")[2].partition(".")[0]


def _overlay(config, edit):
    merged = dict(config)
    for key, value in edit.items():
        merged[key] = _overlay(config[key], value) if isinstance(config.get(key), dict) else value
    return merged


def prepare(sandbox, only=None):
    """What the subjects depend on. Naming the only type that a test uses may save making a cluster."""
    if only in (None, "google_dataproc_job"):
        create_cluster(sandbox, "base")
    sandbox.api("POST", f"{DNS}/managedZones", {"name": "base", "dnsName": "base.example.", "description": "Base"})
    disk = {"boot": True, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}
    properties = {
        "machineType": "e2-medium",
        "disks": [disk | {"autoDelete": True}],
        "networkInterfaces": [{"network": "global/networks/default"}],
    }
    operation = sandbox.api("POST", f"{COMPUTE}/global/instanceTemplates", {"name": "base", "properties": properties})
    sandbox.api("POST", f"{COMPUTE}/global/operations/{operation['name']}/wait")
    sandbox.clear_requests()


def _range(name):
    return f"10.{sum(name.encode()) % 100}.0.0/24"


LABELS = {"labels": {"tier": "gold"}}
_YARN = {"graceful_decommission_timeout": "30s", "scale_up_factor": 0.5, "scale_down_factor": 0.5}
_SCRIPT = {"main_python_file_uri": "gs://code/main.py"}
_COMPOSER = {
    "software_config": {"image_version": "composer-2-airflow-2"},
    "node_config": {"service_account": "airflow@demo.iam.gserviceaccount.com"},
}
_ALL = [
    Subject(
        "google_composer_environment",
        "/composer/v1/projects/demo/locations/us-central1/environments",
        "environments",
        lambda name: {"name": name, "config": _COMPOSER},
        (LABELS, {"config": {"software_config": {"env_variables": {"STAGE": "test"}}}}),
        piecemeal=True,
    ),
    Subject(
        "google_compute_instance_from_template",
        f"{COMPUTE}/zones/us-central1-b/instances",
        "items",
        lambda name: {"name": name, "zone": "us-central1-b", "source_instance_template": "base"},
        (LABELS, {"tags": ["web"]}),
        piecemeal=True,
    ),
    Subject(
        "google_compute_instance_template",
        f"{COMPUTE}/global/instanceTemplates",
        "items",
        lambda name: {"name": name, **TEMPLATE},
        (),
    ),
    Subject(
        "google_compute_network",
        f"{COMPUTE}/global/networks",
        "items",
        lambda name: {"name": name, "auto_create_subnetworks": False},
        ({"routing_mode": "GLOBAL"}, {"network_firewall_policy_enforcement_order": "BEFORE_CLASSIC_FIREWALL"}),
    ),
    Subject(
        "google_compute_subnetwork",
        f"{COMPUTE}/regions/us-central1/subnetworks",
        "items",
        lambda name: {"name": name, "network": "default", "ip_cidr_range": _range(name)},
        ({"private_ip_google_access": True}, {"log_config": {"flow_sampling": 0.25}}),
        piecemeal=True,
    ),
    Subject(
        "google_dataproc_autoscaling_policy",
        f"{DATAPROC}/regions/us-central1/autoscalingPolicies",
        "policies",
        lambda name: {
            "policy_id": name,
            "location": "us-central1",
            "worker_config": {"max_instances": 3},
            "basic_algorithm": {"yarn_config": _YARN},
        },
        ({"worker_config": {"max_instances": 5}}, {"basic_algorithm": {"cooldown_period": "300s"}}),
        operations=(),
    ),
    Subject(
        "google_dataproc_batch",
        f"{DATAPROC}/locations/us-central1/batches",
        "batches",
        lambda name: {"batch_id": name, "location": "us-central1", "pyspark_batch": _SCRIPT},
        (),
        operations=("create",),
    ),
    Subject(
        "google_dataproc_cluster",
        f"{DATAPROC}/regions/us-central1/clusters",
        "clusters",
        lambda name: {
            "name": name,
            "region": "us-central1",
            "cluster_config": {"gce_cluster_config": {"zone": "us-central1-a"}, "worker_config": {"num_instances": 2}},
        },
        (LABELS, {"cluster_config": {"worker_config": {"num_instances": 3}}}),
        piecemeal=True,
    ),
    Subject(
        "google_dataproc_job",
        f"{DATAPROC}/regions/us-central1/jobs",
        "jobs",
        lambda name: {
            "reference": {"job_id": name},
            "region": "us-central1",
            "placement": {"cluster_name": "base"},
            "pyspark_config": _SCRIPT,
            "wait_for_completion": True,
            "force_delete": True,
        },
        (),
        operations=(),
    ),
    Subject(
        "google_dns_managed_zone",
        f"{DNS}/managedZones",
        "managedZones",
        lambda name: {"name": name, "dns_name": f"{name}.example."},
        (LABELS, {"description": "Edited"}),
        operations=("update",),
    ),
    Subject(
        "google_dns_record_set",
        f"{DNS}/managedZones/base/rrsets",
        "rrsets",
        lambda name: {
            "managed_zone": "base",
            "name": f"{name}.base.example.",
            "type": "AAAA",
            "ttl": 60,
            "rrdatas": ["2001:db8::1"],
        },
        ({"rrdatas": ["2001:db8::2"]}, {"ttl": 30}),
        record_type="AAAA",
    ),
    Subject(
        "stratiform_dns_records",
        f"{DNS}/managedZones/base/rrsets",
        "rrsets",
        lambda name: {
            "managed_zone": "base",
            "type": "A",
            "ttl": 60,
            "records": {f"{name}.base.example.": ["10.0.0.1"]},
        },
        ({"ttl": 30},),
        record_type="A",
    ),
]
SUBJECTS = {subject.type: subject for subject in _ALL}
