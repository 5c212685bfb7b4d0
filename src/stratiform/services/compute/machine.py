"""The settings that a template and a VM share, as a template has them. A VM adapts their options."""

from collections.abc import Iterator

from stratiform.schema import SERVER, Change, Codec, Read, block, blocks, flag, integer, string_set, strings, text
from stratiform.schema.checks import RFC3339, Check, at_least, between, liftable, matches
from stratiform.schema.codecs import INT64, SCOPES, TIMESTAMP, UPPER_CASE, by
from stratiform.schema.rules import conflicts
from stratiform.schema.spelling import last_segment
from stratiform.values import UNKNOWN, Doubt, Problem, State, Value, as_blocks, as_text, dig, first, known

_DEFAULT_ACCOUNT = "default"
BARE_NAME = Codec(encode=lambda value, _: last_segment(value), same=by(last_segment))
"""Sends only the name of a zonal thing, since a template has no zone."""

_ONE_ACCOUNT = Codec(
    encode=lambda account, _: [{"email": _DEFAULT_ACCOUNT} | account],
    decode=lambda accounts: accounts[0] if accounts else None,
)
_EMAIL = Codec(
    same=lambda wanted, stored: (
        wanted.lower() == stored.lower()
        or (wanted == _DEFAULT_ACCOUNT and stored.endswith("-compute@developer.gserviceaccount.com"))
    )
)
_WITHOUT_IDLE_GPUS = Codec(encode=lambda gpus, _: [gpu for gpu in gpus if gpu.get("acceleratorCount")] or None)
_UNLESS_ZERO = Codec(encode=lambda span, _: span or None)
_HOST_ERROR_TIMEOUT = Check("0, or from 90 to 330 in steps of 30", lambda value: value in (0, *range(90, 331, 30)))
_IDENTITY = matches(r"\S+", "an identity with no spaces")


def _attached(gpus: Value) -> list[tuple[str, Value]]:
    return [(last_segment(as_text(gpu["type"])), gpu["count"]) for gpu in as_blocks(gpus) if gpu["count"]]


def _same_gpus(change: Change, _: State) -> bool:
    return known(change.new) and _attached(change.new) == _attached(change.old)


def keep_idle_gpus(state: State, before: State | None) -> None:
    """Put back the blocks with a count of 0. They are never sent, so only the earlier state knows of them."""
    earlier, reported = as_blocks(dig(before, "guest_accelerator")), as_blocks(state["guest_accelerator"])
    if earlier and known(earlier) and len(_attached(earlier)) == len(reported):
        live = iter(reported)
        state["guest_accelerator"] = [next(live) if gpu["count"] else dict(gpu) for gpu in earlier]


def _preemptible_never_restarts(config: State) -> Iterator[Problem]:
    if config["preemptible"] is not True:
        return
    if config["automatic_restart"] is True:
        detail = "A preemptible VM cannot restart by itself. Set `automatic_restart` to false."
        yield Problem("Conflicting arguments", detail, ("automatic_restart",))
    if config["on_host_maintenance"] == "MIGRATE":
        detail = "A preemptible VM cannot migrate. Set `on_host_maintenance` to TERMINATE."
        yield Problem("Conflicting arguments", detail, ("on_host_maintenance",))


def _only_spot_gets_notice(config: State) -> Iterator[Doubt]:
    notice = config["preemption_notice_duration"]
    if known(notice) and first(notice).get("seconds") and config["provisioning_model"] == "STANDARD":
        detail = "`preemption_notice_duration` is only for a `provisioning_model` of SPOT."
        yield Doubt("Google may refuse this preemption_notice_duration", detail, ("preemption_notice_duration",))


def _reservation_fits_type(config: State) -> Iterator[Problem]:
    kind, named = config["type"], config["specific_reservation"]
    if UNKNOWN not in (kind, named) and bool(named) != (kind == "SPECIFIC_RESERVATION"):
        detail = "Give a `specific_reservation` block when `type` is SPECIFIC_RESERVATION, and only then."
        yield Problem("Conflicting arguments", detail, ("type",))


# fmt: off
_SPAN = (
    integer("seconds", "Whole seconds.", required=True, codec=INT64, check=between(0, 315_576_000_000)),
    integer("nanos", "Additional nanoseconds.", check=between(0, 999_999_999)),
)

SCHEDULING = block("scheduling", "Where the VM may run, and how maintenance and preemption affect it.", default=SERVER,
        rules=(_preemptible_never_restarts, conflicts("max_run_duration", "termination_time"), _only_spot_gets_notice),
        fields=[
    flag("automatic_restart", "Start it again after Google has stopped it.", default=True, send_zero=True),
    text("on_host_maintenance", "Whether it moves or stops when its host is serviced.",
         default=SERVER, choices=("MIGRATE", "TERMINATE")),
    flag("preemptible", "Let Google preempt it at any time, for a lower price.", default=False, send_zero=True),
    text("provisioning_model", "How its capacity is obtained: STANDARD, SPOT, FLEX_START or RESERVATION_BOUND.",
         default=SERVER, codec=UPPER_CASE),
    text("instance_termination_action", "What happens when it is preempted or reaches its time limit.",
         choices=("STOP", "DELETE")),
    text("termination_time", "The time at which it is terminated.", codec=TIMESTAMP, check=RFC3339),
    integer("availability_domain", "Its domain within a spread placement policy.", check=at_least(0)),
    integer("min_node_cpus", "The fewest vCPUs that it gets on an overcommitted sole-tenant node.", check=at_least(0)),
    block("max_run_duration", "How long it may run before it is terminated.", _SPAN),
    block("local_ssd_recovery_timeout", "How long Google tries to save local SSD data after a host failure.",
          _SPAN, max_items=0),
    block("on_instance_stop_action", "What happens when its time limit stops it.", [
        flag("discard_local_ssd", "Throw away the data on local SSDs.", default=False),
    ]),
    blocks("node_affinities", "The sole-tenant nodes that it may run on.", as_set=True, fields=[
        text("key", "A node label.", required=True, upstream_ignores_edits=True),
        text("operator", "Whether the label must have one of the values, or none.",
             required=True, choices=("IN", "NOT_IN"), upstream_ignores_edits=True),
        string_set("values", "Values of that label.", required=True, upstream_ignores_edits=True),
    ]),
    block("graceful_shutdown", "Time for its programs to finish before a stop or a delete.",
            not_in_upstream=True, fields=[
        flag("enabled", "Whether graceful shutdown is on.", required=True, send_zero=True),
        block("max_duration", "The longest that the shutdown may take.", [
            integer("seconds", "Whole seconds.",
                    required=True, send_zero=True, codec=INT64, check=liftable(between(1, 3600), at_least(0))),
            integer("nanos", "Additional nanoseconds. Google does not keep them.",
                    read=Read.NEVER, check=between(0, 999_999_999)),
        ]),
    ]),
    block("preemption_notice_duration", "How long a Spot VM is warned before its shutdown begins.", _SPAN,
          codec=_UNLESS_ZERO, not_in_upstream=True, upstream_ignores_edits=True),
    flag("skip_guest_os_shutdown", "Stop the VM at once, without waiting for the operating system.",
         not_in_upstream=True, upstream_ignores_edits=True),
    integer("host_error_timeout_seconds", "How long its host may be unresponsive before it counts as failed.",
            check=liftable(_HOST_ERROR_TIMEOUT, at_least(0)), not_in_upstream=True),
    text("maintenance_interval", "How often its host is serviced.",
         choices=("AS_NEEDED", "PERIODIC", "RECURRENT"), beta=True, not_in_upstream=True),
    integer("maintenance_freeze_duration_hours", "For how many hours after its creation its host is not serviced.",
            default=SERVER, check=at_least(0), beta=True, not_in_upstream=True),
    flag("expose_host_topology", "Show a hash of its physical host's id in its status.",
         default=SERVER, not_in_upstream=True),
    text("protection_tier", "Whether it keeps running on spare power and cooling when the data centre's fail.",
         default=SERVER, choices=("PROTECTION_TIER_STANDARD", "PROTECTION_TIER_CAPACITY_OPTIMIZED"),
         absent_means="PROTECTION_TIER_STANDARD", not_in_beta=True, not_in_upstream=True),
])

SERVICE_ACCOUNT = block("service_account", "The identity that programs on the VM act as.",
        api="serviceAccounts", codec=_ONE_ACCOUNT, fields=[
    text("email", "The account. Defaults to the project's Compute Engine account.", default=SERVER, codec=_EMAIL),
    string_set("scopes", "OAuth scopes, as URLs or short names such as `cloud-platform`.", required=True, codec=SCOPES),
])

GUEST_ACCELERATOR = blocks("guest_accelerator", "GPUs.",
        api="guestAccelerators", codec=_WITHOUT_IDLE_GPUS, no_change_if=_same_gpus, fields=[
    text("type", "The model, such as `nvidia-tesla-t4`.", api="acceleratorType", required=True, codec=BARE_NAME),
    integer("count", "How many GPUs. With 0 the block has no effect.",
            api="acceleratorCount", required=True, check=at_least(0)),
])

SHIELDED_INSTANCE_CONFIG = block("shielded_instance_config",
        "Protection of the boot process. The image must support it.", default=SERVER, fields=[
    flag("enable_secure_boot", "Boot only signed components.", default=False, send_zero=True),
    flag("enable_vtpm", "Give it a virtual Trusted Platform Module.", default=True, send_zero=True),
    flag("enable_integrity_monitoring", "Compare each boot with a baseline.", default=True, send_zero=True),
])

CONFIDENTIAL_INSTANCE_CONFIG = block("confidential_instance_config", "Encryption of the VM's memory.",
        default=SERVER, fields=[
    flag("enable_confidential_compute", "Encrypt it with AMD SEV."),
    text("confidential_instance_type", "The technology, such as SEV, SEV_SNP or TDX.", codec=UPPER_CASE),
    block("confidential_paravisor_config", "The paravisor, a trusted layer that runs beneath the operating system.",
            default=SERVER, not_in_beta=True, not_in_upstream=True, fields=[
        text("confidential_tpm_type", "Whether it provides a Trusted Platform Module.",
             default=SERVER, choices=("EPHEMERAL", "NO_CC_TPM")),
        text("sev_snp_irq_mode", "Whether the host is limited in the interrupts that it may inject.",
             default=SERVER, choices=("RESTRICTED", "UNRESTRICTED")),
    ]),
])

ADVANCED_MACHINE_FEATURES = block("advanced_machine_features", "Processor and firmware settings.", [
    flag("enable_nested_virtualization", "Let it run VMs of its own.", default=False),
    flag("enable_uefi_networking", "Give its firmware a network stack."),
    integer("threads_per_core", "Threads on each physical core; 1 turns multithreading off.", check=at_least(0)),
    integer("visible_core_count", "How many physical cores the guest sees.", check=at_least(0)),
    text("performance_monitoring_unit", "Which hardware counters the guest may read.",
         choices=("STANDARD", "ENHANCED", "ARCHITECTURAL"), absent_means="STANDARD"),
    text("turbo_mode", "Run every core at its top frequency.", choices=("ALL_CORE_MAX",), upstream_ignores_edits=True),
])

RESERVATION_AFFINITY = block("reservation_affinity", "Which reserved capacity it uses.",
        rules=(_reservation_fits_type,), fields=[
    text("type", "Any matching reservation, a named one, or none.",
         api="consumeReservationType", required=True,
         choices=("ANY_RESERVATION", "SPECIFIC_RESERVATION", "NO_RESERVATION"), absent_means="ANY_RESERVATION"),
    block("specific_reservation", "The named reservation.", api="", fields=[
        text("key", "A reservation label, such as `compute.googleapis.com/reservation-name`.", required=True),
        strings("values", "Values of that label.", required=True),
    ]),
])

NETWORK_PERFORMANCE_CONFIG = block("network_performance_config", "Network bandwidth.", [
    text("total_egress_bandwidth_tier", "The tier for outgoing traffic. TIER_1 needs gVNIC.",
         required=True, choices=("TIER_1", "DEFAULT"), absent_means="DEFAULT"),
])

WORKLOAD_IDENTITY_CONFIG = block("workload_identity_config", "The managed identity of the VM's workload.",
        not_in_upstream=True, fields=[
    text("identity", "Its SPIFFE id.", read=Read.IF_PRESENT, check=_IDENTITY),
    flag("identity_certificate_enabled", "Issue certificates for it to the VM.", read=Read.IF_PRESENT),
    text("identity_type", "The kind of identity.",
         default=SERVER, read=Read.IF_PRESENT, choices=("SERVICE_ACCOUNT", "AGENT_IDENTITY")),
])

LOCAL_SSD_ENCRYPTION_MODE = text("local_ssd_encryption_mode",
        "How local SSDs are encrypted. With an ephemeral key, their data cannot be recovered after a crash.",
        default=SERVER, choices=("STANDARD_ENCRYPTION", "EPHEMERAL_KEY_ENCRYPTION"),
        absent_means="STANDARD_ENCRYPTION", not_in_upstream=True)

PRIVATE_IPV6_GOOGLE_ACCESS = text("private_ipv6_google_access", "The VM's private IPv6 access to Google's services.",
        default=SERVER, absent_means="INHERIT_FROM_SUBNETWORK", not_in_upstream=True,
        choices=("INHERIT_FROM_SUBNETWORK", "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
                 "ENABLE_BIDIRECTIONAL_ACCESS_TO_GOOGLE"))

POST_KEY_REVOCATION_ACTION_TYPE = text("post_key_revocation_action_type",
        "Whether the VM shuts down once its encryption key is revoked. Prefer `key_revocation_action_type`.",
        default=SERVER, choices=("NOOP", "SHUTDOWN"), absent_means="NOOP", beta=True, not_in_upstream=True)
# fmt: on
