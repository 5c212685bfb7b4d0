"""A stand-in for the server that answers with what it was sent, where the sandbox would refuse random values."""

import json
from dataclasses import replace
from types import SimpleNamespace

from stratiform.catalog import RESOURCES
from stratiform.engine.decode import fill
from stratiform.engine.encode import encode
from stratiform.engine.private_state import IMPORTING
from stratiform.engine.reconcile import transition
from stratiform.engine.steps import Create, Expansion, Step, actions, flattened
from stratiform.services.compute import metadata
from stratiform.services.compute.instance_from_template.private import OVERRIDES
from stratiform.services.compute.instance_template.steps import request_body
from stratiform.services.dns.records.codecs import record_sets
from stratiform.values import UNKNOWN, dig, put
from tests.support.driver import Driver, Instance

BOOT_DISK = "bootDiskParameters"


class Echo:
    """Takes the place of a type's I/O. Its hooks for planning, decoding and making steps stay."""

    live = None

    def fetch(self, lookup):
        return json.loads(self.live) if self.live else None

    def create_steps(self, create):
        return [Expansion("echo", lambda lookup: self._store(create))]

    def update_steps(self, update, patches):
        steps = super().update_steps(update, patches)

        def send(lookup):
            for step in flattened(steps):
                if isinstance(step, Step) and callable(step.body) and not step.target:
                    json.dumps(step.body(self.fetch(lookup)))
            return self._store(transition(self, update.settings, None, update.planned, update.private))

        return [Expansion("echo", send)] if actions(steps) else []

    def delete_steps(self, delete):
        return [Expansion("echo", lambda lookup: setattr(self, "live", None) or [])]

    def _store(self, create):
        self.live = json.dumps(_RESPONSES.get(self.resource.name, _as_sent)(super().create_steps, create))
        return []

    def read_ahead(self, lookup):
        pass

    def read_related(self, state, lookup, live):
        if live.get(BOOT_DISK) and state["boot_disk"] and lookup.private[IMPORTING]:
            state["boot_disk"][0]["initialize_params"] = live[BOOT_DISK]

    def remember(self, lookup, state, live):
        """Any other object that the type looks up, such as a VM's image, is empty."""
        lookup.client = lambda service: SimpleNamespace(look_up=lambda path: {})
        # A record set's claims come from its zone's history, which an echo does not have.
        return lookup.private if self.resource.service == "dns" else super().remember(lookup, state, live)

    def stands_for(self, lookup, change):
        return False

    def check_live(self, lookup, plan):
        pass

    check_create = check_live


def _as_sent(create_steps, create):
    return next(step.body for step in create_steps(create) if isinstance(step, Create))


def _cluster(create_steps, create):
    """Google answers a lifetime with the time at which it ends."""
    cluster = _as_sent(create_steps, create)
    schedule = cluster.get("config", {}).get("lifecycleConfig", {})
    for event in ("autoDelete", "autoStop"):
        if schedule.pop(f"{event}Ttl", None):
            schedule[f"{event}Time"] = "2032-01-01T00:00:00Z"
    return cluster


def _environment(create_steps, create):
    """Its packages follow the create in a request of their own."""
    return create.encode()


def _subnetwork(create_steps, create):
    """Its request leaves the region to the path."""
    return _as_sent(create_steps, create) | {"region": create.planned["region"]}


def _template(create_steps, create):
    """It may leave its name to the create."""
    prefix = create.planned["name_prefix"]
    return {"name": f"{'' if prefix is UNKNOWN else prefix}generated"} | request_body(create)


def _instance(create_steps, create):
    """Its three kinds of disk share one list. What the boot disk's own API would tell goes beside them."""
    # A merged create plans some arguments as unknown, and keeps what was asked for in private state.
    asked, resource = create.planned | create.private[OVERRIDES], create.resource
    kinds = [resource.by_path[name] for name in ("boot_disk", "attached_disk", "scratch_disk")]
    disks = [disk for kind in kinds for disk in encode((kind,), asked, create.place).get("disks", ())]
    known = fill(resource.fields, asked, {})
    told = {"status": known["desired_status"] or "RUNNING", BOOT_DISK: dig(known, "boot_disk.initialize_params")}
    instance = replace(create, planned=asked).encode() | {"disks": disks} | told
    put(instance, ("metadata", "items"), metadata.to_items(metadata.whole_metadata(asked)))
    for interface, block in zip(instance.get("networkInterfaces", ()), known["network_interface"], strict=False):
        project = block["subnetwork_project"] or known["project"]
        interface.setdefault("subnetwork", f"projects/{project}/regions/us-central1/subnetworks/inherited")
        # A policy is sent after the create. An access config holds it, if only an inherited one.
        if policy := block["security_policy"]:
            configs = interface.get("accessConfigs") or interface.setdefault("ipv6AccessConfigs", [{}])
            configs[0]["securityPolicy"] = policy
    return instance


def _job(create_steps, create):
    """It may leave its id to the create."""
    job = create.encode()
    job["reference"].setdefault("jobId", "generated")
    return job


def _batch(create_steps, create):
    """Its id travels in the query, and may be left to the create. Google always answers with a version."""
    batch = create.encode() | {"name": f"batches/{create.planned['batch_id'] or 'generated'}"}
    batch.setdefault("runtimeConfig", {}).setdefault("version", "2.2.60")
    return batch


_RESPONSES = {
    "google_dataproc_batch": _batch,
    "google_dataproc_job": _job,
    "google_dns_record_set": lambda _, create: create.encode(),
    "stratiform_dns_records": lambda _, create: record_sets(create.planned),
    "google_compute_instance_from_template": _instance,
    "google_compute_instance_template": _template,
    "google_composer_environment": _environment,
    "google_compute_subnetwork": _subnetwork,
    "google_dataproc_cluster": _cluster,
}


def echoed(type_name, sharing=None):
    """A resource block on an echo of its own, or on another block's."""
    instance = Instance(Driver({}, access_token="unused"), type_name)
    instance.handler = sharing.handler if sharing else type("Echoed", (Echo, type(RESOURCES[type_name])), {})()
    return instance
