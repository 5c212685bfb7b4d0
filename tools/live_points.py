"""What we rely on and Google does not document. Each function's docstring is the claim that it checks."""

import re
import uuid
from contextlib import contextmanager
from typing import NamedTuple

from stratiform.cloud import ApiError, Cloud, Deadline, operations, writes
from stratiform.schema import Response
from stratiform.schema.spelling import relative
from stratiform.values import dig

_PATIENCE_SECONDS = 45 * 60
_RESPONSES = {"compute": Response.COMPUTE_OPERATION, "dns": Response.DNS_CHANGE}


class Subject(NamedTuple):
    cloud: Cloud
    project: str
    state: dict

    def only(self, type_name):
        return next(
            each for address, each in self.state.items() if re.match(rf"(module\.\w+\.)?{type_name}\.", address)
        )

    def secondary_vms(self):
        nodes = self.only("google_dataproc_cluster")["nodes"].values()
        links = [node["self_link"] for node in nodes if node["role"] == "secondary_worker"]
        return [self.cloud.client("compute").get(relative(link)) for link in links]

    def resize_secondary_workers(self, count, times=1):
        """Sends one request any number of times, and returns the operations' names once the first has ended."""
        dataproc = self.cloud.client("dataproc", Deadline(_PATIENCE_SECONDS, self.cloud.stop))
        path = self.only("google_dataproc_cluster")["id"]
        query = {"updateMask": "config.secondary_worker_config.num_instances", "requestId": str(uuid.uuid4())}
        body = {"config": {"secondaryWorkerConfig": {"numInstances": count}}}
        answers = [dataproc.send("PATCH", path, body, query) for _ in range(times)]
        writes.finish(dataproc, operations.operation_in(answers[0], Response.OPERATION, path), None)
        return [answer["name"] for answer in answers]

    def write(self, service, method, path, body=None, **query):
        """Sends one request, and waits for its operation."""
        client = self.cloud.client(service, Deadline(_PATIENCE_SECONDS, self.cloud.stop))
        response = client.send(method, path, body, query)
        writes.finish(
            client, operations.operation_in(response, _RESPONSES.get(service, Response.OPERATION), path), None
        )

    @contextmanager
    def temporary(self, service, path, body):
        """An object that is in no state. It is deleted even if its create fails half way."""
        try:
            self.write(service, "POST", path.rpartition("/")[0], body)
            yield
        finally:
            if self.cloud.client(service).find(path):
                self.write(service, "DELETE", path)

    @contextmanager
    def temporary_record(self):
        """The path of the zone's changes, and a new record set."""
        zone = self.only("google_dns_managed_zone")
        changes = f"{zone['id']}/changes"
        record = {"name": f"{_new_name()}.{zone['dns_name']}", "type": "A", "ttl": 60, "rrdatas": ["192.0.2.1"]}
        self.write("dns", "POST", changes, {"additions": [record]})
        try:
            yield changes, record
        finally:
            self.write("dns", "POST", changes, {"deletions": [record]})

    def refusal_of_dns_change(self, kind, **differences):
        dns, zone = self.cloud.client("dns"), self.only("google_dns_managed_zone")["id"]
        record = next(each for each in dns.items(f"{zone}/rrsets", "rrsets") if each["type"] == "A")
        try:
            dns.send("POST", f"{zone}/changes", {kind: [record | differences]})
        except ApiError as error:
            return error.status
        return None


def _new_name():
    return f"stratiform-live-{uuid.uuid4().hex[:8]}"


def secondary_names(subject):
    """Dataproc lists every secondary worker soon after a create"""
    wanted = dig(subject.only("google_dataproc_cluster"), "cluster_config.secondary_worker_config.num_instances")
    return len(subject.secondary_vms()) == wanted


def secondary_labels(subject):
    """Secondary workers carry the cluster's uuid as a label, so one list finds all nodes"""
    labels = {dig(vm, "labels.goog-dataproc-cluster-uuid") for vm in subject.secondary_vms()}
    return labels == {subject.only("google_dataproc_cluster")["cluster_uuid"]}


def request_ids(subject):
    """A repeated requestId gives the first operation"""
    return len(set(subject.resize_secondary_workers(2, times=2))) == 1


def dns_conflict(subject):
    """Adding a record set that exists gives 409"""
    return subject.refusal_of_dns_change("additions") == 409


def dns_mismatch(subject):
    """Deleting a record set that has changed gives 412"""
    return subject.refusal_of_dns_change("deletions", rrdatas=["192.0.2.1"]) == 412


def dns_rewrite(subject):
    """Cloud DNS accepts and records a change that deletes and adds the same record set"""
    with subject.temporary_record() as (changes, record):
        subject.write("dns", "POST", changes, {"deletions": [record], "additions": [record]})
        newest = subject.cloud.client("dns").get(changes, {"sortOrder": "descending"})["changes"][0]
    return [each["name"] for kind in ("deletions", "additions") for each in newest.get(kind, ())] == [
        record["name"]
    ] * 2


def dns_history(subject):
    """A zone's history shows each change at once, under ids that rise from 0"""
    dns = subject.cloud.client("dns")
    with subject.temporary_record() as (changes, record):
        change = dns.send("POST", changes, {"deletions": [record], "additions": [record]})
        ids = [each["id"] for each in dns.items(changes, "changes", {"sortOrder": "descending"})]
    return (
        all(map(str.isdecimal, ids))
        and ids == sorted(ids, key=int, reverse=True)
        and (ids[0], ids[-1]) == (change["id"], "0")
    )


def secondary_shape(subject):
    """A flexibility list of one sets the secondary workers' shape, and they get their GPUs"""
    shapes = {
        (vm["machineType"].rpartition("/")[2], dig(vm, "guestAccelerators.acceleratorCount"))
        for vm in subject.secondary_vms()
    }
    return shapes == {("n1-highmem-8", 2)}


def resize_under_a_policy(subject):
    """A cluster with an autoscaling policy can be resized by hand"""
    subject.resize_secondary_workers(2)
    live = subject.cloud.client("dataproc").get(subject.only("google_dataproc_cluster")["id"])
    return dig(live, "config.secondaryWorkerConfig.numInstances") == 2


def scheduling_while_running(subject):
    """setScheduling works on a running VM, although Google's reference asks for a stopped one"""
    compute = subject.cloud.client("compute")
    path = subject.only("google_compute_instance_from_template")["id"]
    before = compute.get(path)["scheduling"]
    wanted = {"automaticRestart": not before["automaticRestart"], "onHostMaintenance": "TERMINATE"}
    subject.write("compute", "POST", f"{path}/setScheduling", before | wanted)
    after = compute.get(path)
    return after["status"] == "RUNNING" and wanted.items() <= after["scheduling"].items()


def local_ssd_kept(subject):
    """A VM with a local SSD can be suspended and stopped with discardLocalSsd=false"""
    zone, name = f"projects/{subject.project}/zones/us-central1-a", _new_name()
    boot = {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}
    scratch = {"diskType": f"{zone}/diskTypes/local-ssd"}
    vm = {
        "name": name,
        "machineType": f"{zone}/machineTypes/n2-standard-2",
        "disks": [
            {"boot": True, "autoDelete": True, "initializeParams": boot},
            {"type": "SCRATCH", "interface": "NVME", "autoDelete": True, "initializeParams": scratch},
        ],
        "networkInterfaces": [
            {"subnetwork": subject.only("google_compute_instance_from_template")["network_interface"][0]["subnetwork"]}
        ],
    }
    path, statuses = f"{zone}/instances/{name}", []
    keep = {"discardLocalSsd": "false"}
    with subject.temporary("compute", path, vm):
        for verb, query in (("stop", keep), ("start", {}), ("suspend", keep)):
            subject.write("compute", "POST", f"{path}/{verb}", **query)
            statuses.append(subject.cloud.client("compute").get(path)["status"])
    return statuses == ["TERMINATED", "RUNNING", "SUSPENDED"]


def composer_needs_an_account(subject):
    """Composer refuses a create that names no service account"""
    path = f"projects/{subject.project}/locations/us-central1/environments/{_new_name()}"
    try:
        with subject.temporary("composer", path, {"name": path}):
            return False
    except ApiError as error:
        if error.status == 400 and re.search("(?i)service.?account", error.message):
            return True
        raise


def gke_details(subject):
    """One read of Composer's GKE cluster gives its endpoint and CA, and no client certificate"""
    environment = subject.only("google_composer_environment")
    authority, client = (dig(environment, f"gke_master_auth.{name}_certificate") for name in ("cluster_ca", "client"))
    return bool(environment["gke_endpoint"] and authority and not client)


POINTS = {
    "dataproc-dns": (
        secondary_names,
        secondary_labels,
        dns_conflict,
        dns_mismatch,
        dns_rewrite,
        dns_history,
        request_ids,
    ),
    "dataproc-gpu": (secondary_shape,),
    "dataproc-autoscaling": (resize_under_a_policy,),
    "multi-nic": (scheduling_while_running, local_ssd_kept),
    "composer-gke": (gke_details, composer_needs_an_account),
}
