"""What reading a cluster needs beyond its declaration."""

import re
from urllib.parse import quote

from stratiform.engine import Lookup, PrivateState, Purpose, Reading
from stratiform.engine.private_state import IMPORTING, RESOLVED
from stratiform.schema import Change
from stratiform.schema.codecs import expand_link
from stratiform.schema.spelling import last_segment, segment_after
from stratiform.services.dataproc.cluster import nodes, paths
from stratiform.services.dataproc.cluster.private import JUST_IMPORTED
from stratiform.services.dataproc.cluster.rules import only_machine_type
from stratiform.values import UNKNOWN, Diagnostic, Json, State, as_blocks, as_map, as_text, describe, dig, warning

_HEADING_FOR = {"RUNNING": "RUNNING", "STARTING": "RUNNING", "STOPPED": "STOPPED", "STOPPING": "STOPPED"}
_SECONDS_FOR_ADDRESSES = 60
_FIRST_IMAGE_WITHOUT_SSH = (3, 1)


def adjust_state(state: State, reading: Reading) -> None:
    if state["desired_state"]:
        state["desired_state"] = _HEADING_FOR.get(as_text(state["status"]), state["desired_state"])
    if choices := as_blocks(paths.SECONDARY_CHOICES.of(state)):
        paths.SECONDARY.block(state)["machine_type"] = only_machine_type(choices)
    schedule = paths.LIFECYCLE.block(state)
    for lifetime, end in paths.LIFETIMES.items():
        if schedule.get(lifetime) and not schedule[end]:
            schedule[lifetime] = None
    if paths.IDENTITY.of(state) and dig(reading.live, "config.securityConfig.identityConfig.enableSsh") is None:
        paths.IDENTITY.block(state)["enable_ssh"] = _unreported_ssh(state, reading.before)
    if paths.POLICY_URI.of(state) and reading.purpose is not Purpose.PROGRESS:
        _keep_configured_sizes(state, reading)
    if reading.private[IMPORTING] and not paths.WORKER_COUNT.of(state):
        # Generated configuration would spell out the 0, which is valid only beside what allows it.
        paths.WORKERS.block(state)["num_instances"] = None


def _unreported_ssh(state: State, before: State | None) -> bool:
    """The value that was asked for, or else the image's default."""
    asked = paths.IDENTITY.block(before).get("enable_ssh")
    if isinstance(asked, bool):
        return asked
    return tuple(map(int, re.findall(r"\d+", paths.RESOLVED_IMAGE_VERSION.text(state)))) < _FIRST_IMAGE_WITHOUT_SSH


def _keep_configured_sizes(state: State, reading: Reading) -> None:
    """The autoscaler's work is no drift. A size that this update sets is still read, to see that it was applied."""
    for group in paths.RESIZABLE:
        before, prior = (group.block(each).get("num_instances") for each in (reading.before, reading.prior))
        sent = reading.purpose is Purpose.UPDATED and before != prior and not reading.private[JUST_IMPORTED]
        if isinstance(before, int) and not sent:
            group.block(state)["num_instances"] = before


def remember(lookup: Lookup, state: State, live: Json) -> PrivateState:
    private = lookup.private
    if lookup.prior and lookup.prior["cluster_uuid"] not in (None, "", state["cluster_uuid"]):
        # Someone has built another cluster under this name, so what our create asked for says nothing of its images.
        images = (".image_version", ".image_uri")
        private = private.set(RESOLVED, {at: text for at, text in private[RESOLVED].items() if not at.endswith(images)})
    return private.set(JUST_IMPORTED, private[IMPORTING]) if lookup.purpose is Purpose.REFRESH else private


def read_related(state: State, lookup: Lookup, live: Json) -> None:
    previous = as_map(dig(lookup.prior, "nodes"))
    found = {name: as_map(previous[name]) for name in nodes.roles(state) if name in previous} or None
    with lookup.related("the nodes' addresses", nodes.PERMISSION, essential=lookup.purpose is Purpose.DATA_SOURCE):
        if lookup.purpose in (Purpose.CREATED, Purpose.UPDATED) and lookup.state["nodes"] is UNKNOWN:
            found = _wait_for_addresses(lookup, state)
        else:
            found = nodes.find_nodes(
                lookup.client("compute").briefly(), state, shared=lookup.purpose is Purpose.REFRESH
            )
    nodes.publish(state, found)


def _wait_for_addresses(lookup: Lookup, state: State) -> dict[str, nodes.Node]:
    """Secondary workers may get their addresses only after the operation that asked for them has ended."""
    secondary = {name for name, role in nodes.roles(state).items() if role == "secondary_worker"}
    for compute in lookup.polling("compute", _SECONDS_FOR_ADDRESSES):
        found = nodes.find_nodes(compute, state)
        if secondary <= found.keys():
            return found
    lookup.diagnostics.append(late_secondaries(f"{', '.join(sorted(secondary - found.keys()))} had no address."))
    return found


def late_secondaries(reason: str) -> Diagnostic:
    detail = f"{reason} They are left out of `nodes` until a later plan finds them."
    return warning("Some secondary workers are not there yet", detail)


def stands_for(lookup: Lookup, change: Change) -> bool | None:
    """Whether `preview` or an image family is what gave the cluster its image."""
    new, old = as_text(change.new), as_text(change.old)
    if change.field.name == "image_version":
        # No API tells which version was the preview, so only a remembered other value shows an edit.
        return new.startswith("preview") and describe(change.path) not in lookup.private[RESOLVED]
    wanted, stored = (expand_link(each, "global/images", lookup.place) for each in (new, old))
    if "/family/" not in wanted or "/family/" in stored:
        return False
    if segment_after(wanted, "projects") != segment_after(stored, "projects"):
        return False
    return bool(lookup.client("compute").look_up(quote(stored, safe="/:")).get("family") == last_segment(wanted))
