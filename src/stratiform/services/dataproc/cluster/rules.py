"""The clusters that Google refuses, as far as the configuration alone tells."""

from collections.abc import Iterator

from stratiform.schema import Attribute
from stratiform.schema.checks import matches
from stratiform.schema.rules import AsWritten
from stratiform.schema.spelling import region_of
from stratiform.services.dataproc.cluster.codecs import LEGACY_PROPERTY
from stratiform.services.dataproc.cluster.paths import ZONE
from stratiform.values import (
    UNKNOWN,
    Doubt,
    Problem,
    State,
    Value,
    as_blocks,
    as_integer,
    as_list,
    as_map,
    as_strings,
    as_text,
    dig,
    find_all,
    first,
    is_set,
    known,
    lookup,
)

ZERO_WORKERS_PROPERTY = "dataproc:dataproc.allow.zero.workers"
KMS_KEY = matches(
    r"(.*/)?projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+",
    "a key's path, such as projects/P/locations/L/keyRings/R/cryptoKeys/K",
)
_MOST_LABELS = 32
# A rule's paths start at its own block.
_MIX = Attribute("instance_flexibility_policy.provisioning_model_mix")
_WORKER_COUNT = Attribute("worker_config.num_instances")
_PREEMPTIBILITY = Attribute("preemptible_worker_config.preemptibility")


def setting(cluster_config: Value, key: str) -> Value:
    """A property's configured value in lower case, or None or UNKNOWN."""
    value = lookup(dig(cluster_config, "software_config.override_properties"), (key,))
    return value.strip().lower() if isinstance(value, str) else value


def both_are_urls(network: str, subnetwork: str) -> bool:
    """As Google reports them, and so as generated configuration has them."""
    return network.startswith("https://") and subnetwork.startswith("https://")


def one_way_to_name_machines(group: State) -> Iterator[Problem]:
    machine_type = as_text(group["machine_type"])
    choices = as_blocks(dig(group, "instance_flexibility_policy.instance_selection_list"))
    if machine_type and choices and known(choices) and only_machine_type(choices) != machine_type:
        detail = "`machine_type` is short for an `instance_selection_list` of one. Set only one of the two."
        yield Problem("Conflicting arguments", detail, ("machine_type",))


def disks_for_every_choice(policy: State) -> Iterator[Problem]:
    disks = [lookup(choice, ("disk_config",)) for choice in as_list(policy["instance_selection_list"])]
    if any(disks) and not all(disks) and UNKNOWN not in disks:
        detail = "Give a `disk_config` to every `instance_selection_list` block of the group, or to none."
        yield Problem("Only some choices have disks", detail, ("instance_selection_list", disks.index([])))


def no_spot_vms(group: State) -> Iterator[Problem]:
    mix = _MIX.block(group)
    if not mix or not known([mix, group["num_instances"]]):
        return
    base, percent = (as_integer(mix[f"standard_capacity_{name}"]) for name in ("base", "percent_above_base"))
    if percent < 100 and base < (as_integer(group["num_instances"]) or 1):
        detail = "This mix has Spot VMs, which Google documents only for secondary workers."
        yield Doubt("Google may refuse this mix", detail, _MIX.path)


def some_key(encryption: State) -> Iterator[Problem]:
    """An empty string passes, since it is how a module says "no key"."""
    if encryption["kms_key_name"] is None and encryption["kms_key"] is None:
        yield Problem("Missing argument", "Set `kms_key_name` or `kms_key`.")


def only_machine_type(choices: list[State]) -> str:
    types = [name for choice in choices for name in as_strings(choice["machine_types"])]
    return types[0] if len(types) == 1 else ""


def _worker_counts(config: State) -> Iterator[Problem]:
    kind, zero_allowed = config["cluster_type"], setting(config, ZERO_WORKERS_PROPERTY)
    workers, path = _WORKER_COUNT.of(config), _WORKER_COUNT.path
    if workers == 0 and kind not in (UNKNOWN, "SINGLE_NODE", "ZERO_SCALE") and zero_allowed not in (UNKNOWN, "true"):
        detail = (
            "Dataproc reads 0 as unset, and would make 2 workers. For none, set `cluster_type` to SINGLE_NODE or "
            f'ZERO_SCALE, or the property `{ZERO_WORKERS_PROPERTY}` to "true".'
        )
        yield Problem("A standard cluster needs at least 2 workers", detail, path)
    if is_set(workers) and kind in ("SINGLE_NODE", "ZERO_SCALE"):
        yield Problem(f"A {kind} cluster has no primary workers", "Remove `num_instances`, or set it to 0.", path)
    if kind == "SINGLE_NODE":
        for group, most in (("master_config", 1), ("preemptible_worker_config", 0)):
            count = Attribute(f"{group}.num_instances")
            if count.integer(config) > most:
                detail = f"Set `{count}` to {most}, or use another `cluster_type`."
                yield Problem("A SINGLE_NODE cluster is one VM", detail, count.path)


def _legacy_property(config: State) -> Iterator[Problem]:
    legacy, explicit = setting(config, LEGACY_PROPERTY), _PREEMPTIBILITY.text(config)
    stated = legacy in ("true", "false") and explicit not in ("", "PREEMPTIBILITY_UNSPECIFIED")
    if stated and (legacy == "false") != (explicit == "NON_PREEMPTIBLE"):
        detail = (
            f'The property `{LEGACY_PROPERTY}` is "{legacy}", but `preemptibility` is {explicit}. Remove the property.'
        )
        yield Problem("Conflicting arguments", detail, _PREEMPTIBILITY.path)


def _scheduled_stop(config: State) -> Iterator[Problem]:
    schedule = first(config["lifecycle_config"])
    stops = [name for name in ("idle_stop_ttl", "auto_stop_time", "auto_stop_ttl") if schedule.get(name)]
    if not stops or schedule[stops[0]] is UNKNOWN:
        return
    for group in ("master_config", "worker_config", "preemptible_worker_config"):
        counts = [
            disks["num_local_ssds"]
            for holder in (group, f"{group}.instance_flexibility_policy.instance_selection_list")
            for disks, _ in find_all(config, f"{holder}.disk_config.num_local_ssds")
        ]
        if any(map(is_set, counts)):
            detail = f"Remove `{stops[0]}`, or the local SSDs of `{group}`."
            path = Attribute(f"lifecycle_config.{stops[0]}").path
            yield Problem("A cluster with local SSDs cannot stop on a schedule", detail, path)


def _placement(config: State) -> Iterator[Problem]:
    region, zone = config["region"] or "global", ZONE.of(config)
    if not known([region, zone]):
        return
    if region == "global" and not zone and not config["virtual_cluster_config"]:
        detail = "`region` defaults to global, not to the provider's region. Set it, or set `gce_cluster_config.zone`."
        yield Problem("The global region cannot pick a zone", detail, ("region",))
    elif zone and region not in ("global", region_of(as_text(zone))):
        detail = f"{zone} is not in {region}. Use a zone such as {region}-b."
        yield Problem("The zone is in another region", detail, ZONE.path)


def _label_count(config: State) -> Iterator[Problem]:
    if len(as_map(config["labels"])) > _MOST_LABELS:
        yield Doubt("Too many labels", f"A cluster takes at most {_MOST_LABELS}.", ("labels",))


CLUSTER_CONFIG = (_worker_counts, AsWritten(_legacy_property), _scheduled_stop)
CLUSTER = (_placement, _label_count)
