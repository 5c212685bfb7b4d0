"""A stand-in for the server that answers with what it was sent, where the sandbox would refuse random values."""

import json
from copy import copy

from stratiform.catalog import RESOURCES
from stratiform.engine import Call
from stratiform.engine.decode import fill
from stratiform.engine.encode import encode
from stratiform.services.compute import metadata
from stratiform.services.compute.instance import merging, overrides
from stratiform.services.dataproc.cluster import _create_request
from stratiform.services.dns.spelling import canonical
from stratiform.values import UNKNOWN, dig, put
from tests.support.driver import Driver, Instance

BOOT_DISK = "bootDiskParameters"


class Echo:
    """Takes the place of a handler's I/O. Its planning and decoding hooks stay."""

    live = None

    def fetch(self, call):
        return json.loads(self.live) if self.live else None

    def create(self, call):
        self.live = json.dumps(_ANSWERS.get(call.resource.name, Call.encode)(call))

    def update(self, call, updates):
        if updates:
            self.create(call)

    def delete(self, call):
        self.live = None

    def borrow(self, call, state, live):
        if live.get(BOOT_DISK) and state["boot_disk"] and call.private.get("importing"):
            state["boot_disk"][0]["initialize_params"] = live[BOOT_DISK]

    def advise(self, call, plan):
        pass

    def preflight(self, call, plan):
        pass


def _records(call):
    """It is many objects, and has no request of its own."""
    ttl = call.state["ttl"]
    return {canonical(name): {"ttl": ttl, "rrdatas": values} for name, values in call.state["records"].items()}


def _cluster(call):
    """Google answers a lifetime with the time at which it ends."""
    cluster = _create_request(call)
    schedule = cluster.get("config", {}).get("lifecycleConfig", {})
    for event in ("autoDelete", "autoStop"):
        if schedule.pop(f"{event}Ttl", None):
            schedule[f"{event}Time"] = "2032-01-01T00:00:00Z"
    return cluster


def _machine(call):
    """The startup script travels among the metadata, and a template may leave its name to the create."""
    call.state["name"] = "generated" if call.state["name"] is UNKNOWN else call.state["name"]
    if isinstance(call.state.get("name_prefix"), str):
        call.state["name"] = call.state["name_prefix"] + call.state["name"].removeprefix(call.state["name_prefix"])
    body = call.encode()
    put(body.get("properties", body), ("metadata", "items"), metadata.to_items(metadata.whole_metadata(call.state)))
    return body


def _instance(call):
    """Its three kinds of disk share one list. What the boot disk's own API would tell goes beside them."""
    # A merged create plans these as unknown, and keeps what was asked for in private state.
    call = copy(call)
    call.state = call.state | call.private.get("overrides", {})
    if call.verb == "create":
        merging.record_create(call, call.state, overrides.inheritance({}))
    kinds = [call.resource.by_path[name] for name in ("boot_disk", "attached_disk", "scratch_disk")]
    disks = [disk for kind in kinds for disk in encode((kind,), call.state, call.place).get("disks", ())]
    known = fill(call.resource.fields, call.state, {})
    told = {"status": known["desired_status"] or "RUNNING", BOOT_DISK: dig(known, "boot_disk.initialize_params")}
    instance = _machine(call) | {"disks": disks} | told
    for interface, block in zip(instance.get("networkInterfaces", ()), known["network_interface"], strict=False):
        project = block["subnetwork_project"] or known["project"]
        interface.setdefault("subnetwork", f"projects/{project}/regions/us-central1/subnetworks/inherited")
    return instance


_ANSWERS = {
    "stratiform_dns_records": _records,
    "google_dataproc_cluster": _cluster,
    "google_compute_instance_template": _machine,
    "google_compute_instance_from_template": _instance,
}


def echoed(type_name, sharing=None):
    """A resource block on an echo of its own, or on another block's."""
    instance = Instance(Driver({}), type_name)
    instance.handler = sharing.handler if sharing else type("Echoed", (Echo, type(RESOURCES[type_name])), {})()
    return instance
