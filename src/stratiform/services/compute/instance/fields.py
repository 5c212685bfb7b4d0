"""The arguments of a VM, and the declaration of the google_compute_instance data source."""

from collections.abc import Iterable, Mapping
from typing import Any

from stratiform.schema import (
    LOCAL,
    SERVER,
    STATUS,
    STATUS_CHANGE,
    Change,
    Declaration,
    Field,
    FromProvider,
    Kind,
    Read,
    Resource,
    deletion_policy,
    labels,
    project,
)
from stratiform.schema.checks import resource_name
from stratiform.schema.codecs import ANY_CASE, SHORT_NAME, each, link
from stratiform.schema.constructors import block, flag, mapping, string_set, strings, text
from stratiform.schema.rules import at_least_one
from stratiform.services.compute import machine
from stratiform.services.compute.common import DELETE, INSERT, SELF_LINK
from stratiform.services.compute.instance import codecs, methods, paths, status
from stratiform.services.compute.instance.disk_fields import ATTACHED_DISK, BOOT_DISK, SCRATCH_DISK
from stratiform.services.compute.instance.interface_fields import NETWORK_INTERFACE
from stratiform.services.compute.instance.rules import FULL_DOMAIN_NAME
from stratiform.services.compute.interface_rules import interface_rules
from stratiform.services.compute.metadata import METADATA, STARTUP_SCRIPT, one_startup_script
from stratiform.services.compute.partner_metadata import PARTNER_METADATA
from stratiform.values import State, as_map


def _on_a_vm(field: Field, **children: Mapping[str, Any]) -> Field:
    """A block that a template has too, with further options for some of its fields.

    Upstream ignores other edits on a VM than on a template, so that option starts anew.
    """
    if missing := children.keys() - {child.name for child in field.fields}:
        raise LookupError(f"{field.name} has no field {', '.join(missing)}")
    fields = tuple(_on_a_vm(child)._replace(**children.get(child.name, {})) for child in field.fields)
    return field._replace(fields=fields, upstream_ignores_edits=False)


def computed(field: Field) -> Field:
    """The field with no default at any depth: whatever is omitted is Google's, and a false is sent."""
    field = field._replace(fields=tuple(map(computed, field.fields)))
    if field.required or field.output or isinstance(field.default, FromProvider):
        return field
    return field._replace(default=SERVER, upstream_computed=True, send_zero=field.send_zero or field.kind is Kind.FLAG)


def _script_only_moves(change: Change, prior: State) -> bool:
    return not change.new or change.new == as_map(prior["metadata"]).get(STARTUP_SCRIPT)


_SCHEDULED = {"update": methods.SCHEDULING}
_PLACED = {"update": methods.PLACEMENT}
_FEATURE = {"update": methods.FEATURES}
_UPSTREAM_IGNORES = {"upstream_ignores_edits": True}

# fmt: off
FIELDS = (
    text("name", "The VM's name.", required=True, check=resource_name()),
    project(),
    text("zone", "The zone it runs in. Defaults to the provider's.",
         api=None, default=FromProvider("zone"), codec=SHORT_NAME),
    *labels(methods.LABELS),
    deletion_policy(),
    text("instance_id", "Its numeric id.", api="id", output=True),
    SELF_LINK,
    text("creation_timestamp", "When it was made.", output=True),
    text("current_status", "Its status, such as RUNNING.", api="status", output=True, unknown_when=("desired_status",)),
    text("cpu_platform", "The processor that it runs on.", output=True, unknown_when=(STATUS_CHANGE,)),
    text("label_fingerprint", "Changes whenever its labels do.", output=True, unknown_when=("effective_labels",)),
    text("metadata_fingerprint", "Changes whenever its metadata does.",
         api="metadata.fingerprint", output=True, unknown_when=("metadata",)),
    text("tags_fingerprint", "Changes whenever its tags do.",
         api="tags.fingerprint", output=True, unknown_when=("tags",)),
    flag("allow_stopping_for_update", "Let an apply stop the VM, and start it again, for a change that needs that.",
         update=LOCAL),
    text("desired_status", "The status to keep it in.", api=None, update=STATUS, choices=status.RESTING,
         no_change_if=lambda change, prior: change.new == prior["current_status"]),
    text("description", "A description.", update=methods.WHOLE),
    text("hostname", "A full domain name in place of the one that Google gives it.",
         codec=codecs.HOSTNAME, check=FULL_DOMAIN_NAME),
    text("machine_type", "Its machine type, such as `n2-standard-4`.",
         codec=codecs.zonal("machineTypes"), update=methods.MACHINE_TYPE),
    text("min_cpu_platform", "The oldest processor that it may run on, or Automatic.",
         codec=ANY_CASE, absent_means="Automatic", update=methods.CPU_PLATFORM),
    flag("can_ip_forward", "Let it send and receive packets for other addresses.", update=methods.WHOLE),
    flag("deletion_protection", "Have Google refuse to delete it.", update=methods.PROTECTION),
    flag("enable_display", "Give it a virtual display.", api="displayDevice.enableDisplay", update=methods.DISPLAY),
    text("key_revocation_action_type", "What happens when its Cloud KMS key is revoked.",
         choices=("STOP", "NONE"), absent_means="NONE"),
    string_set("tags", "Network tags.", api="tags.items", update=methods.TAGS, check=resource_name(), send_zero=True),
    mapping("metadata", "Metadata.", api="metadata.items", codec=METADATA, update=methods.METADATA, send_zero=True),
    text("metadata_startup_script", "The metadata key `startup-script`, except that a change replaces the VM.",
         api=None, no_change_if=_script_only_moves),
    strings("resource_policies", "A schedule or a placement policy.", max_items=1,
            codec=each(link("regions/{region}/resourcePolicies")), update=methods.POLICIES, send_zero=True),
    block("params", "Settings that Google takes but does not report.", read=Read.NEVER, fields=[
        mapping("resource_manager_tags", "Resource Manager tags to bind to it.", update=methods.PARAMS),
    ]),
    block("instance_encryption_key", "The key for its suspended memory and local SSDs.", [
        text("kms_key_self_link", "The Cloud KMS key.", api="kmsKeyName", codec=codecs.KMS_KEY._replace(decode=None)),
        text("kms_key_service_account", "The account that uses the key.", read=Read.IF_PRESENT),
        text("sha256", "The hash of the key.", output=True),
    ]),
    BOOT_DISK,
    ATTACHED_DISK,
    SCRATCH_DISK,
    _on_a_vm(machine.SCHEDULING,
             automatic_restart=_SCHEDULED, availability_domain=_SCHEDULED, instance_termination_action=_SCHEDULED,
             on_host_maintenance=_SCHEDULED, min_node_cpus=_SCHEDULED | _UPSTREAM_IGNORES,
             graceful_shutdown=_SCHEDULED, preemption_notice_duration=_SCHEDULED, skip_guest_os_shutdown=_SCHEDULED,
             host_error_timeout_seconds=_SCHEDULED, maintenance_interval=_SCHEDULED,
             node_affinities=_PLACED, expose_host_topology=_PLACED, protection_tier=_PLACED,
             maintenance_freeze_duration_hours=_PLACED, local_ssd_recovery_timeout={"max_items": 1}),
    _on_a_vm(machine.SERVICE_ACCOUNT)._replace(update=methods.ACCOUNT),
    _on_a_vm(machine.SHIELDED_INSTANCE_CONFIG)._replace(update=methods.SHIELDING),
    _on_a_vm(machine.ADVANCED_MACHINE_FEATURES,
             enable_nested_virtualization=_FEATURE, threads_per_core=_FEATURE, visible_core_count=_FEATURE,
             performance_monitoring_unit=_FEATURE, turbo_mode=_FEATURE),
    _on_a_vm(machine.CONFIDENTIAL_INSTANCE_CONFIG,
             enable_confidential_compute=_UPSTREAM_IGNORES, confidential_instance_type=_UPSTREAM_IGNORES),
    _on_a_vm(machine.GUEST_ACCELERATOR, type={"codec": link("zones/{zone}/acceleratorTypes")}),
    _on_a_vm(machine.RESERVATION_AFFINITY),
    _on_a_vm(machine.NETWORK_PERFORMANCE_CONFIG),
    machine.WORKLOAD_IDENTITY_CONFIG,
    machine.LOCAL_SSD_ENCRYPTION_MODE,
    machine.PRIVATE_IPV6_GOOGLE_ACCESS._replace(update=methods.FEATURES),
    machine.POST_KEY_REVOCATION_ACTION_TYPE,
    PARTNER_METADATA._replace(update=methods.PARTNER_METADATA),
    flag("erase_windows_vss_signature", "Erase Windows' shadow copy signature from disks that are made from snapshots.",
         read=Read.NEVER, beta=True, not_in_upstream=True),
    NETWORK_INTERFACE,
)
DISCARD_LOCAL_SSD = flag("discard_local_ssd",
        "Throw away the data on local SSDs when an apply stops or suspends the VM. By default Google keeps it.",
        update=LOCAL, not_in_upstream=True)
"""Every resource type for a VM declares this beside FIELDS. The data source has no use for it."""
# fmt: on


def declare(name: str, doc: str, fields: Iterable[Field]) -> Resource:
    return Resource(
        name,
        doc,
        fields,
        service="compute",
        path="projects/{project}/zones/{zone}/instances/{name}",
        create=INSERT,
        delete=DELETE,
        imports=("{project}/{zone}/{name}", "{zone}/{name}", "{name}"),
        timeouts={"create": 20, "update": 20, "delete": 20},
        status=status.STATUSES,
        listed_as="items",
        rules=(one_startup_script, interface_rules),
        attributes=paths.ALL,
    )


def _output(field: Field) -> Field:
    return field._replace(output=True, required=False, fields=tuple(map(_output, field.fields)))


INSTANCE = declare("google_compute_instance", "Any VM, however it was made.", map(computed, FIELDS))
"""What the data source reads. It is not served as a resource."""
_ARGUMENTS = (
    text("name", "The VM's name."),
    text("self_link", "The VM's URL or path, which takes the place of the other arguments."),
    text("project", "Its project. Defaults to the provider's.", codec=SHORT_NAME),
    text("zone", "Its zone. Defaults to the provider's.", codec=SHORT_NAME),
    INSTANCE.by_path["id"],
)
DATA_SOURCE = Declaration(
    INSTANCE.name,
    INSTANCE.doc,
    [*_ARGUMENTS, *(_output(field) for field in FIELDS if all(field.name != other.name for other in _ARGUMENTS))],
    rules=(at_least_one("name", "self_link"),),
)
