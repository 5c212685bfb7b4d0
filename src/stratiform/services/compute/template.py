"""google_compute_instance_template."""

import re
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime

from stratiform.cloud import ApiError, OperationFailed
from stratiform.engine import Call, Handler, Plan
from stratiform.engine.encode import encode
from stratiform.schema import (
    REPLACE,
    SERVER,
    Change,
    Read,
    Resource,
    flag,
    labels,
    mapping,
    project,
    string_set,
    strings,
    text,
)
from stratiform.schema.checks import matches, resource_name
from stratiform.schema.codecs import ANY_CASE, SHORT_NAME, each
from stratiform.schema.rules import conflicts
from stratiform.schema.spelling import segment_after
from stratiform.services.common.networks import check_subnet
from stratiform.services.compute import machine, metadata
from stratiform.services.compute.common import SELF_LINK
from stratiform.services.compute.interface_rules import interface_rules
from stratiform.services.compute.interfaces import NETWORK_INTERFACE, keep_idle_subnetwork_project
from stratiform.services.compute.limits import termination_problems, warn_of_limits, warn_of_missing_image
from stratiform.services.compute.template_disks import (
    DISK,
    complete_disks,
    first_disk_boots,
    in_stored_order,
    keep_stored_order,
    spell_out,
)
from stratiform.values import UNKNOWN, Json, Problem, State, dig, known, put

_LONGEST_PREFIX_OF_LONG_SUFFIX = 37
_NAMES_TRIED = 20
_IN_USE = {"resourceInUseByAnotherResource", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE"}
_PREFIX = matches(r"[a-z][-a-z0-9]{0,53}", "up to 54 lower-case letters, digits and hyphens, starting with a letter")
_SHARED = (
    NETWORK_INTERFACE,
    machine.NETWORK_PERFORMANCE_CONFIG,
    machine.SCHEDULING,
    machine.SERVICE_ACCOUNT,
    machine.GUEST_ACCELERATOR,
    machine.SHIELDED_INSTANCE_CONFIG,
    machine.CONFIDENTIAL_INSTANCE_CONFIG,
    machine.ADVANCED_MACHINE_FEATURES,
    machine.RESERVATION_AFFINITY,
)


def _imported_with_that_prefix(change: Change, prior: State) -> bool:
    return not change.old and change.new is not UNKNOWN and prior["name"].startswith(change.new)


def _has_no_subnet(_: Change, prior: State) -> bool:
    """State lacks a region only then, and the region has no other use."""
    return not prior["region"]


def _move_restart_into_scheduling(stored: State) -> State:
    restart = stored.get("automatic_restart")
    if restart in (None, ""):
        return stored
    scheduling = (stored.get("scheduling") or [{}])[0]
    return stored | {"scheduling": [scheduling | {"automatic_restart": restart in (True, "true")}]}


def _preemptible_turns_restart_off(config: State) -> Iterator[Problem]:
    if dig(config, "scheduling.preemptible") is True and dig(config, "scheduling.automatic_restart") is None:
        detail = "A preemptible VM cannot restart by itself, which is the default. Set `automatic_restart` to false."
        yield Problem("Conflicting arguments", detail, ("scheduling", 0, "preemptible"))


def _termination_action_has_a_cause(config: State) -> Iterator[Problem]:
    if config["scheduling"] and known(config["scheduling"]):
        yield from termination_problems(encode(TEMPLATE.by_path["scheduling"].fields, config["scheduling"][0], {}))


# fmt: off
TEMPLATE = Resource("google_compute_instance_template", "A description of a VM, from which VMs and instance groups are made. It cannot change, so any edit replaces it.", [
    text("name", "Its name. Without this or `name_prefix`, one is made up.", default=SERVER, check=resource_name()),
    text("name_prefix", "The start of a name that differs at each replacement, as `create_before_destroy` needs.", api=None, default=SERVER, check=_PREFIX, already_so=_imported_with_that_prefix),
    project(),
    text("region", "The region of subnets that are given by name. Defaults to the provider's.", api=None, default=SERVER, codec=SHORT_NAME, read=Read.NEVER, already_so=_has_no_subnet),
    text("description", "A note on the template."),
    text("instance_description", "A note on each VM.", api="properties.description"),
    text("machine_type", "The VM's shape, such as `e2-standard-4`.", api="properties.machineType", required=True, codec=SHORT_NAME),
    text("min_cpu_platform", "The oldest processor to run on, such as `Intel Ice Lake`.", api="properties.minCpuPlatform", codec=ANY_CASE, already_so=machine.unset_means("Automatic")),
    flag("can_ip_forward", "Let the VM send and receive packets for other addresses.", api="properties.canIpForward", default=False),
    text("key_revocation_action_type", "What the VM does when its encryption key is revoked.", api="properties.keyRevocationActionType", choices=("NONE", "STOP"), already_so=machine.unset_means("NONE")),
    DISK,
    *(field._replace(api=f"properties.{field.api}") for field in _SHARED),
    mapping("metadata", "Keys and values that the VM can read.", api="properties.metadata.items", codec=metadata.METADATA),
    text("metadata_startup_script", "A script to run at each boot: the metadata key `startup-script`.", api=None),
    string_set("tags", "Network tags, which firewall rules and routes select by.", api="properties.tags.items", check=resource_name()),
    *labels(REPLACE, api="properties.labels"),
    mapping("resource_manager_tags", "Tags to bind to each VM, as `tagKeys/ID` to `tagValues/ID`.", api="properties.resourceManagerTags", read=Read.IF_PRESENT),
    strings("resource_policies", "A placement policy or schedule for each VM.", api="properties.resourcePolicies", max_items=1, codec=each(machine.BARE_NAME)),
    text("metadata_fingerprint", "A hash of the metadata.", api="properties.metadata.fingerprint", output=True),
    text("tags_fingerprint", "A hash of the tags.", api="properties.tags.fingerprint", output=True),
    text("creation_timestamp", "When it was made.", output=True),
    text("numeric_id", "Google's number for it.", api="id", output=True),
    SELF_LINK,
    text("self_link_unique", "Its URL with that number, which no later template of the same name matches.", api=None, output=True),
],
    service="compute",
    path="projects/{project}/global/instanceTemplates/{name}",
    imports=("{project}/{name}", "{name}"),
    timeouts={"create": 4, "delete": 4},
    listed_as="items",
    rules=(conflicts("name", "name_prefix", unless=str.startswith), first_disk_boots, interface_rules, _preemptible_turns_restart_off, _termination_action_has_a_cause, metadata.one_startup_script),
    version=1,
    upgrades={0: _move_restart_into_scheduling},
)
# fmt: on


class InstanceTemplate(Handler):
    resource = TEMPLATE

    def adjust(self, plan: Plan) -> None:
        metadata.keep_moved_script(plan)
        keep_idle_subnetwork_project(plan)
        if plan.prior is not None and not plan.private.get("disks_in_order"):
            keep_stored_order(TEMPLATE.by_path["disk"].fields, plan, plan.prior)

    def review(self, plan: Plan) -> None:
        metadata.warn_of_container_declaration(plan)

    def advise(self, call: Call, plan: Plan) -> None:
        if plan.prior is None:
            warn_of_limits(call, plan.config)

    def preflight(self, call: Call, plan: Plan) -> None:
        disks = plan.config["disk"] if plan.replaced and plan.config["disk"] is not UNKNOWN else ()
        for index, disk in enumerate(disks):
            warn_of_missing_image(call, dig(disk, "source_image"), ("disk", index, "source_image"))
        interfaces, region = plan.config["network_interface"], plan.config["region"] or plan.settings["region"]
        for index, interface in enumerate(interfaces if interfaces is not UNKNOWN else ()):
            subnet = dig(interface, "subnetwork")
            # A template belongs to no region, so a link may name any.
            if subnet and known(subnet) and "/" not in subnet:
                path = ("network_interface", index, "subnetwork")
                check_subnet(call, subnet, path, region=region, project=interface["subnetwork_project"])

    def fetch(self, call: Call) -> Json | None:
        live = super().fetch(call)
        link = call.state["self_link_unique"]
        ours = link.partition("?uniqueId=")[2] if isinstance(link, str) else ""
        # One that somebody has made since under the same name is not this resource.
        if live is None or (ours and live.get("id", ours) != ours):
            return None
        if disks := dig(live, "properties.disks"):
            for disk in disks:
                spell_out(disk, call.state["project"])
            live["properties"]["disks"] = in_stored_order(disks, call.state["disk"])
        return live

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        metadata.split_startup_script(state, before)
        machine.keep_idle_cards(state, before)
        if state["self_link"] and state["numeric_id"]:
            state["self_link_unique"] = f"{state['self_link']}?uniqueId={state['numeric_id']}"
        regions = [segment_after(interface["subnetwork"] or "", "regions") for interface in state["network_interface"]]
        state["region"] = state["region"] or next(filter(None, regions), None)

    def create(self, call: Call) -> None:
        if call.state["name"] is UNKNOWN:
            _choose_name(call)
        body = call.encode()
        properties = body["properties"]
        complete_disks(call, properties["disks"])
        if items := metadata.to_items(metadata.whole_metadata(call.state)):
            put(properties, ("metadata", "items"), items)
        scheduling = properties.setdefault("scheduling", {"onHostMaintenance": "MIGRATE"})
        if scheduling.get("preemptible"):
            scheduling.setdefault("onHostMaintenance", "TERMINATE")
        call.private["disks_in_order"] = True
        self.insert(call, body)

    def delete(self, call: Call) -> None:
        try:
            super().delete(call)
        except ApiError as error:
            if error.reasons & _IN_USE:
                raise _in_use(call, error.message) from None
            raise
        except OperationFailed as failure:
            if failure.codes & _IN_USE:
                raise _in_use(call, failure.reason) from None
            raise


def _choose_name(call: Call) -> None:
    """Names sort by age. A long prefix leaves room for so few digits that the name may be taken."""
    prefix = call.state["name_prefix"] if call.state["name_prefix"] is not UNKNOWN else "terraform-"
    now = datetime.now(UTC)
    if len(prefix) <= _LONGEST_PREFIX_OF_LONG_SUFFIX:
        call.state["name"] = f"{prefix}{now:%Y%m%d%H%M%S}{now.microsecond // 100:04}{secrets.token_hex(4)}"
        return
    for _ in range(_NAMES_TRIED):
        call.state["name"] = f"{prefix}{now:%y%m%d}{secrets.randbelow(1000):03}"
        if call.find(call.path) is None:
            return


def _in_use(call: Call, message: str) -> Problem:
    user = re.search(r"used by '([^']+)'", message)
    prefix = "" if call.state["name_prefix"] else "give it `name_prefix` instead of `name` and "
    detail = (
        f"{call.state['name']} is used by {user[1] if user else f'another resource ({message})'}, so Google will not "
        f"delete it. To replace a template that is in use, {prefix}add `lifecycle {{ create_before_destroy = true }}`: "
        "its user then moves to the new one before the old one goes. To destroy it, first delete its user or give "
        "that another template."
    )
    return Problem("The template is in use", detail)
