"""The settings that templates and VMs share."""

import re

from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import NAME
from stratiform.sandbox.core import Json, fingerprint

MOST_METADATA_VALUE_BYTES = 256 * 1024
MOST_TAGS = 64


def fill_metadata(body: Json) -> None:
    items = body.get("metadata", {}).get("items", [])
    keys = set()
    for item in items:
        key = item.get("key", "")
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,128}", key) or key in keys:
            raise bad_field("metadata", key, "Keys must be unique, and hold only letters, digits, '-', '_' and '.'.")
        if len(item.get("value", "").encode()) > MOST_METADATA_VALUE_BYTES:
            raise bad_field("metadata", key, f"A value holds at most {MOST_METADATA_VALUE_BYTES} bytes.")
        keys.add(key)
    body["metadata"] = {"kind": "compute#metadata", "fingerprint": fingerprint(items)}
    if items:
        body["metadata"]["items"] = items
    # A namespace with no entries does not exist.
    if namespaces := {name: one for name, one in body.pop("partnerMetadata", {}).items() if one.get("entries")}:
        body["partnerMetadata"] = namespaces


def checked_tags(body: Json) -> list[str]:
    tags: list[str] = body.get("tags", {}).get("items", [])
    if len(tags) > MOST_TAGS:
        raise bad_field("tags.items", len(tags), f"At most {MOST_TAGS} tags are allowed.")
    for tag in tags:
        if not re.fullmatch(NAME, tag):
            raise bad_field("tags.items", tag, f"Must be a match of regex '{NAME}'")
    return tags


def fill_scheduling(body: Json) -> None:
    given = body.get("scheduling", {})
    preemptible = given.get("preemptible", given.get("provisioningModel") == "SPOT")
    scheduling = body["scheduling"] = {
        "automaticRestart": not preemptible,
        "onHostMaintenance": "TERMINATE" if preemptible or "guestAccelerators" in body else "MIGRATE",
        "preemptible": preemptible,
        "provisioningModel": "STANDARD",
        **given,
    }
    if preemptible and (scheduling["automaticRestart"] or scheduling["onHostMaintenance"] != "TERMINATE"):
        why = "A preemptible instance needs automaticRestart false and onHostMaintenance TERMINATE."
        raise bad_field("scheduling.preemptible", "true", why)
    if (timeout := scheduling.get("hostErrorTimeoutSeconds")) and timeout not in range(90, 331, 30):
        raise bad_field("scheduling.hostErrorTimeoutSeconds", timeout, "Must be from 90 to 330, in steps of 30.")
    action = scheduling.get("instanceTerminationAction")
    can_end = preemptible or scheduling.keys() & {"maxRunDuration", "terminationTime"}
    if action and scheduling["provisioningModel"] == "STANDARD" and not can_end:
        why = "You cannot specify a termination action for a VM instance that has the standard provisioning model."
        raise bad_field("scheduling.instanceTerminationAction", action, why)
