"""Creating and deleting a template. Nothing in it can be updated."""

import re
import secrets
from datetime import UTC, datetime

from stratiform.cloud import path_to
from stratiform.engine import Lookup, Transition
from stratiform.engine.steps import Create, Delete, Expansion, Record, Steps
from stratiform.services.common.in_use import in_use_message
from stratiform.services.compute import metadata
from stratiform.services.compute.images import resolve_image
from stratiform.services.compute.instance_template.private import DISKS_IN_ORDER
from stratiform.values import Json, Problem, amended, as_text, clone, put

_LONGEST_PREFIX_OF_LONG_SUFFIX = 37
_NAMES_TRIED = 20


def create(template: Transition) -> Steps:
    """An expansion, because a free name and the meaning of a short image name both come from Google."""
    planned_body = request_body(template)

    def steps(lookup: Lookup) -> Steps:
        body, project = clone(planned_body), as_text(lookup.state["project"])
        body["name"] = body.get("name") or _new_name(lookup)
        for index, disk in enumerate(body["properties"]["disks"]):
            if image := disk.get("initializeParams", {}).get("sourceImage"):
                found = resolve_image(lookup.api, project, image, ("disk", index, "source_image"))
                disk["initializeParams"]["sourceImage"] = found
        named = Record(planned={"name": body["name"]}, private=lambda private: private.set(DISKS_IN_ORDER, True))
        return [named, Create(body)]

    return [Expansion("create it", steps)]


def request_body(template: Transition) -> Json:
    """The planned template, with the settings that the API has no default for."""
    body = template.encode()
    properties = body["properties"]
    properties["disks"][0]["boot"] = True
    for disk in properties["disks"]:
        if "source" not in disk:
            new = disk.setdefault("initializeParams", {})
            new.setdefault("diskType", "pd-standard")
            if "diskSizeGb" in new:
                disk["diskSizeGb"] = new["diskSizeGb"]
    if items := metadata.to_items(metadata.whole_metadata(template.planned)):
        put(properties, ("metadata", "items"), items)
    scheduling = properties.setdefault("scheduling", {"onHostMaintenance": "MIGRATE"})
    if scheduling.get("preemptible"):
        scheduling.setdefault("onHostMaintenance", "TERMINATE")
    return body


def _new_name(lookup: Lookup) -> str:
    """A name that sorts by age. A long prefix leaves room for so few digits that we check that the name is free."""
    prefix = as_text(lookup.state["name_prefix"]) or "terraform-"
    now = datetime.now(UTC)
    if len(prefix) <= _LONGEST_PREFIX_OF_LONG_SUFFIX:
        return f"{prefix}{now:%Y%m%d%H%M%S}{now.microsecond // 100:04}{secrets.token_hex(4)}"
    for _ in range(_NAMES_TRIED):
        name = f"{prefix}{now:%y%m%d}{secrets.randbelow(1000):03}"
        if lookup.find(path_to(lookup.resource.path, amended(lookup.state, name=name))) is None:
            break
    return name


def delete(_: Transition) -> Steps:
    return [Delete(explain=_explain_in_use)]


def _explain_in_use(lookup: Lookup, failure: Problem) -> Problem | None:
    message = in_use_message(failure)
    if message is None:
        return None
    user = re.search(r"used by '([^']+)'", message)
    prefix = "" if lookup.state["name_prefix"] else "give it `name_prefix` instead of `name` and "
    detail = (
        f"{lookup.state['name']} is used by {user[1] if user else f'another resource ({message})'}, so Google will not "
        f"delete it. To replace a template that is in use, {prefix}{lookup.provider.remedies.create_first}: its user "
        "then moves to the new one before the old one goes. To destroy it, first delete its user or give that another "
        "template."
    )
    return Problem("The template is in use", detail)
