"""The arguments of google_compute_instance_from_template."""

from stratiform.schema import (
    LOCAL,
    REPLACE,
    Change,
    Codec,
    FromProvider,
    Read,
    Resource,
    Status,
    block,
    deletion_policy,
    flag,
    labels,
    mapping,
    project,
    string_set,
    strings,
    text,
)
from stratiform.schema.checks import matches, resource_name
from stratiform.schema.codecs import SHORT_NAME, by, each, expand_link, link
from stratiform.services.compute import machine
from stratiform.services.compute.instance import updates
from stratiform.services.compute.instance.disks import ATTACHED_DISK, BOOT_DISK, KMS_KEY, SCRATCH_DISK
from stratiform.services.compute.instance.inheriting import inheriting
from stratiform.services.compute.instance.interfaces import NETWORK_INTERFACE
from stratiform.services.compute.instance.power import BUSY, POWER, RESTARTS, RUNNING, SUSPENDED, TERMINATED
from stratiform.services.compute.instance.source import ARGUMENT, SPELLING
from stratiform.services.compute.interface_rules import interface_rules
from stratiform.services.compute.metadata import METADATA, STARTUP_SCRIPT, one_startup_script
from stratiform.values import State

_MACHINE_TYPE = SHORT_NAME._replace(
    encode=lambda name, scope: expand_link(name, "zones/{zone}/machineTypes", scope.place)
)
_PLATFORM = Codec(same=by(lambda name: name.lower() or "automatic"))
_REVOCATION = Codec(same=by(lambda action: action.upper() or "NONE"))
_HOSTNAME = matches(
    r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+",
    "a full domain name such as db.example.com",
)
_DOMAIN = Codec(clean=lambda name: name.strip().lower().rstrip("."))


def _script_only_moves(change: Change, prior: State) -> bool:
    return not change.new or change.new == (prior["metadata"] or {}).get(STARTUP_SCRIPT)


# fmt: off
OWN = (
    text("name", "The VM's name.", required=True, check=resource_name()),
    project(),
    text("zone", "The zone it runs in. Defaults to the provider's.", api=None, default=FromProvider("zone"), codec=SHORT_NAME),
    *labels(updates.LABELS, computed=True),
    deletion_policy(),
    text("instance_id", "Google's number for it.", api="id", output=True),
    text("self_link", "Its URL.", output=True),
    text("creation_timestamp", "When it was made.", output=True),
    text("current_status", "Its status, such as RUNNING.", api="status", output=True, unknown_when=("desired_status",)),
    text("cpu_platform", "The processor that it runs on.", output=True, unknown_when=RESTARTS),
    text("label_fingerprint", "Changes whenever its labels do.", output=True, unknown_when=("effective_labels",)),
    text("metadata_fingerprint", "Changes whenever its metadata does.", api="metadata.fingerprint", output=True, unknown_when=("metadata",)),
    text("tags_fingerprint", "Changes whenever its tags do.", api="tags.fingerprint", output=True, unknown_when=("tags",)),
    *map(inheriting, [
        flag("allow_stopping_for_update", "Let an apply stop the VM, and start it again, for a change that needs that.", update=LOCAL),
        text("desired_status", "The status to keep it in.", api=None, update=POWER, choices=(RUNNING, TERMINATED, SUSPENDED), already_so=lambda change, prior: change.new == prior["current_status"]),
        text("description", "Free text.", update=updates.WHOLE),
        text("hostname", "A full domain name in place of the one that Google gives it.", codec=_DOMAIN, check=_HOSTNAME),
        text("machine_type", "Its shape, such as `n2-standard-4`.", codec=_MACHINE_TYPE, update=updates.MACHINE_TYPE),
        text("min_cpu_platform", "The oldest processor that it may run on, or Automatic.", codec=_PLATFORM, update=updates.CPU_PLATFORM),
        flag("can_ip_forward", "Let it send and receive packets for other addresses.", update=updates.WHOLE),
        flag("deletion_protection", "Have Google refuse to delete it.", update=updates.PROTECTION),
        flag("enable_display", "Give it a virtual display.", api="displayDevice.enableDisplay", update=updates.DISPLAY),
        text("key_revocation_action_type", "What happens when its Cloud KMS key is revoked.", choices=("STOP", "NONE"), codec=_REVOCATION),
        string_set("tags", "Network tags. They replace the template's, or with `merge_with_template` join them.", api="tags.items", update=updates.TAGS, check=resource_name(), send_zero=True),
        mapping("metadata", "Metadata. It replaces the template's, or with `merge_with_template` overrides it by key.", api="metadata.items", codec=METADATA, update=updates.METADATA, send_zero=True),
        text("metadata_startup_script", "The metadata key `startup-script`, except that a change replaces the VM.", api=None, already_so=_script_only_moves),
        strings("resource_policies", "A schedule or a placement policy.", max_items=1, codec=each(link("regions/{region}/resourcePolicies")), update=updates.POLICIES, send_zero=True),
        block("params", "Settings that Google takes but does not report.", read=Read.NEVER, fields=[
            mapping("resource_manager_tags", "Resource Manager tags to bind to it.", update=updates.PARAMS),
        ]),
        block("instance_encryption_key", "The key for its suspended memory and local SSDs.", [
            text("kms_key_self_link", "The Cloud KMS key.", api="kmsKeyName", codec=KMS_KEY._replace(decode=None)),
            text("kms_key_service_account", "The account that uses the key.", read=Read.IF_PRESENT),
            text("sha256", "The hash of the key.", output=True),
        ]),
    ]),
    BOOT_DISK,
    ATTACHED_DISK,
    SCRATCH_DISK,
    inheriting(machine.SCHEDULING, {
        **{name: {"update": updates.SCHEDULING} for name in ("automatic_restart", "availability_domain", "instance_termination_action", "on_host_maintenance")},
        "min_node_cpus": {"update": updates.SCHEDULING, "swallowed": True},
        "node_affinities": {"update": updates.AFFINITIES},
        "local_ssd_recovery_timeout": {"max_items": 1},
    }),
    inheriting(machine.SERVICE_ACCOUNT, {"": {"update": updates.ACCOUNT}}),
    inheriting(machine.SHIELDED_INSTANCE_CONFIG, {"": {"update": updates.SHIELDING}}),
    inheriting(machine.ADVANCED_MACHINE_FEATURES, {"": {"update": updates.FEATURES}, "enable_uefi_networking": {"update": REPLACE}}),
    inheriting(machine.CONFIDENTIAL_INSTANCE_CONFIG, {"enable_confidential_compute": {"swallowed": True}, "confidential_instance_type": {"swallowed": True}}),
    inheriting(machine.GUEST_ACCELERATOR, {"type": {"codec": link("zones/{zone}/acceleratorTypes")}}),
    inheriting(machine.RESERVATION_AFFINITY, {}),
    inheriting(machine.NETWORK_PERFORMANCE_CONFIG, {}),
    NETWORK_INTERFACE,
)
"""What the resource and the data source share."""

INSTANCE = Resource("google_compute_instance_from_template", "A VM made from an instance template. Whatever is omitted comes from the template.", [
    text(ARGUMENT, "The template: a name, a path, a URL or a unique link, global or regional, in any project.", api=None, required=True, read=Read.NEVER, check=SPELLING),
    flag("merge_with_template", "Lay interfaces, labels, metadata, tags and the boot disk over the template's instead of replacing them.", update=LOCAL, extra=True),
    flag("external_ip", "False removes the external IPv4 address of every interface, inherited ones too, that does not ask for one.", update=LOCAL, extra=True),
    flag("keep_if_template_matches", "When the template changes, replace the VM only if something that it inherits differs.", update=LOCAL, extra=True),
    flag("discard_local_ssd", "Throw away the data on local SSDs when an apply stops or suspends the VM. By default Google keeps it.", update=LOCAL, extra=True),
    *OWN,
],
    service="compute",
    path="projects/{project}/zones/{zone}/instances/{name}",
    imports=("{project}/{zone}/{name}", "{zone}/{name}", "{name}"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    status=Status("status", BUSY),
    listed_as="items",
    rules=(one_startup_script, interface_rules),
)
# fmt: on
