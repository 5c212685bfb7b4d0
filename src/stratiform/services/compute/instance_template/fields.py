"""The declaration of google_compute_instance_template."""

from stratiform.schema import REPLACE, SERVER, Change, Read, Resource, labels, project
from stratiform.schema.checks import matches, resource_name
from stratiform.schema.codecs import ANY_CASE, SHORT_NAME, each
from stratiform.schema.constructors import flag, mapping, string_set, strings, text
from stratiform.schema.rules import conflicts
from stratiform.services.compute import machine, metadata
from stratiform.services.compute.common import DELETE, INSERT, SELF_LINK
from stratiform.services.compute.instance_template.disk_fields import DISK
from stratiform.services.compute.instance_template.rules import first_disk_boots, termination_action_has_a_cause
from stratiform.services.compute.interface_rules import interface_rules
from stratiform.services.compute.interfaces import NETWORK_INTERFACE
from stratiform.services.compute.partner_metadata import PARTNER_METADATA
from stratiform.values import State, amended, as_text, first, known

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
    machine.WORKLOAD_IDENTITY_CONFIG,
    machine.LOCAL_SSD_ENCRYPTION_MODE,
    machine.PRIVATE_IPV6_GOOGLE_ACCESS,
    machine.POST_KEY_REVOCATION_ACTION_TYPE,
    PARTNER_METADATA._replace(upstream_ignores_edits=True),
)


def _imported_with_that_prefix(change: Change, prior: State) -> bool:
    return not change.old and known(change.new) and as_text(prior["name"]).startswith(as_text(change.new))


def _has_no_subnet(_: Change, prior: State) -> bool:
    """Whether no interface has a subnet. `region` only completes a subnet's name, so giving it is then no change."""
    return not prior["region"]


def _move_restart_into_scheduling(stored: State) -> State:
    restart = stored.get("automatic_restart")
    if restart in (None, ""):
        return stored
    scheduling = amended(first(stored.get("scheduling")), automatic_restart=restart in (True, "true"))
    return amended(stored, scheduling=[scheduling])


# fmt: off
TEMPLATE = Resource("google_compute_instance_template",
        "A description of a VM, from which VMs and instance groups are made. It cannot change, so any edit replaces "
        "it.", [
    text("name", "Its name. Without this or `name_prefix`, one is made up.", default=SERVER, check=resource_name()),
    text("name_prefix", "The start of a name that differs at each replacement, as `create_before_destroy` needs.",
         api=None, default=SERVER, check=_PREFIX, no_change_if=_imported_with_that_prefix),
    project(),
    text("region", "The region of subnets that are given by name. Defaults to the provider's.",
         api=None, default=SERVER, codec=SHORT_NAME, read=Read.NEVER, no_change_if=_has_no_subnet),
    text("description", "A note on the template."),
    text("instance_description", "A note on each VM.", api="properties.description"),
    text("machine_type", "The VM's machine type, such as `e2-standard-4`.",
         api="properties.machineType", required=True, codec=SHORT_NAME),
    text("min_cpu_platform", "The oldest processor to run on, such as `Intel Ice Lake`.",
         api="properties.minCpuPlatform", codec=ANY_CASE, absent_means="Automatic"),
    flag("can_ip_forward", "Let the VM send and receive packets for other addresses.",
         api="properties.canIpForward", default=False),
    text("key_revocation_action_type", "What the VM does when its encryption key is revoked.",
         api="properties.keyRevocationActionType", choices=("NONE", "STOP"), absent_means="NONE"),
    flag("enable_display", "Give each VM a virtual display.",
         api="properties.displayDevice.enableDisplay", beta=True, not_in_upstream=True),
    DISK,
    *(field._replace(api=f"properties.{field.api}") for field in _SHARED),
    mapping("metadata", "Keys and values that the VM can read.",
            api="properties.metadata.items", codec=metadata.METADATA),
    text("metadata_startup_script", "A script to run at each boot: the metadata key `startup-script`.",
         api=None, no_change_if=metadata.is_live_script),
    string_set("tags", "Network tags, which firewall rules and routes select by.",
               api="properties.tags.items", check=resource_name()),
    *labels(REPLACE, api="properties.labels"),
    mapping("resource_manager_tags", "Tags to bind to each VM, as `tagKeys/ID` to `tagValues/ID`.",
            api="properties.resourceManagerTags", read=Read.IF_PRESENT),
    strings("resource_policies", "A placement policy or schedule for each VM.",
            api="properties.resourcePolicies", max_items=1, codec=each(machine.BARE_NAME)),
    text("metadata_fingerprint", "A hash of the metadata.", api="properties.metadata.fingerprint", output=True),
    text("tags_fingerprint", "A hash of the tags.", api="properties.tags.fingerprint", output=True),
    text("creation_timestamp", "When it was made.", output=True),
    text("numeric_id", "Its numeric id.", api="id", output=True),
    SELF_LINK,
    text("self_link_unique", "Its URL with that number, which no later template of the same name matches.",
         api=None, output=True),
],
    service="compute",
    path="projects/{project}/global/instanceTemplates/{name}",
    create=INSERT,
    delete=DELETE,
    imports=("{project}/{name}", "{name}"),
    timeouts={"create": 4, "delete": 4},
    listed_as="items",
    rules=(conflicts("name", "name_prefix", unless=str.startswith), first_disk_boots, interface_rules,
           termination_action_has_a_cause, metadata.one_startup_script),
    version=1,
    upgrades={0: _move_restart_into_scheduling},
)
# fmt: on
