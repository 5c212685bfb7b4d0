"""What a cluster's plan needs beyond its declaration."""

from stratiform.engine import Effect, PrivateState, Proposal
from stratiform.schema import Attribute, Change, Read
from stratiform.services.dataproc.cluster import paths
from stratiform.services.dataproc.cluster.codecs import LEGACY_PROPERTY
from stratiform.services.dataproc.cluster.node_group_fields import SECONDARY_WORKERS
from stratiform.services.dataproc.cluster.rules import setting
from stratiform.values import UNKNOWN, State, Value, as_list, as_map, first, known


def legacy_property(config: State, prior: State | None) -> Value:
    """The property that says whether secondary workers are preemptible. An imported cluster has only the live one."""
    configured = setting(first(config["cluster_config"]), LEGACY_PROPERTY)
    if configured is None and not paths.OVERRIDE_PROPERTIES.of(prior):
        return as_map(paths.PROPERTIES.of(prior)).get(LEGACY_PROPERTY)
    return configured


def complete_config(config: State, proposal: Proposal) -> None:
    """Let the legacy property stand in for `preemptibility` at create. It never replaces a cluster that exists."""
    prior, cluster = proposal.prior, first(config["cluster_config"])
    legacy = legacy_property(config, prior)
    if legacy not in ("false", UNKNOWN) or paths.PREEMPTIBILITY.of(config):
        return
    if not cluster.get("preemptible_worker_config"):
        if prior is not None or legacy is UNKNOWN:
            return
        cluster["preemptible_worker_config"] = [{field.name: field.absent for field in SECONDARY_WORKERS.fields}]
    at_create = UNKNOWN if legacy is UNKNOWN else "NON_PREEMPTIBLE"
    paths.SECONDARY.block(config)["preemptibility"] = paths.PREEMPTIBILITY.of(prior) if prior else at_create


def adjust_plan(planned: State, proposal: Proposal) -> None:
    config, prior = proposal.config, proposal.prior
    if prior is None:
        return
    # An omitted block keeps its live value, but not when the other kind of cluster is asked for in its place.
    if first(config["cluster_config"]) and not config["virtual_cluster_config"]:
        planned["virtual_cluster_config"] = []
    _keep_ends_of_lifetimes(paths.LIFECYCLE.block(planned), paths.LIFECYCLE.block(prior))
    _keep_confidentiality(*(paths.CONFIDENTIAL.block(each) for each in (config, planned, prior)))
    for group in groups_to_restore(config, prior, planned):
        members = paths.RESIZABLE[group].block(planned)
        members.update(dict.fromkeys(("instance_names", "internal_ips", "external_ips"), UNKNOWN))
        planned["nodes"] = UNKNOWN


def _keep_confidentiality(config: State, planned: State, stored: State) -> None:
    """The flag alone means the type SEV, so going from one argument to the other is no change."""

    def technology(block: State) -> Value:
        return block["confidential_instance_type"] or ("SEV" if block["enable_confidential_compute"] else None)

    if config and stored and technology(config) and known(config) and technology(config) == technology(stored):
        planned.update(stored)


def _keep_ends_of_lifetimes(planned: State, stored: State) -> None:
    """The time that Google made of an unchanged lifetime is no drift."""
    for lifetime, end in paths.LIFETIMES.items():
        if planned.get(lifetime) and planned[lifetime] == stored.get(lifetime) and not planned[end]:
            planned[end] = stored[end]
        elif planned.get(lifetime) is UNKNOWN and not planned[end]:
            planned[end] = UNKNOWN


def live_size(group: Attribute, state: State) -> int:
    """Under an autoscaler, state's `num_instances` is the configured size, and only the names tell the live one."""
    return len(as_list(paths.RESIZABLE[group].block(state).get("instance_names")))


def _resizable(state: State) -> tuple[Attribute, ...]:
    """The blocks by which this cluster is resized."""
    flexible = paths.FLEXIBLE_MASTER.of(state)
    return (paths.FLEXIBLE_WORKERS, paths.FLEXIBLE_SECONDARY) if flexible else (paths.WORKERS, paths.SECONDARY)


def groups_to_restore(config: State, prior: State, planned: State) -> dict[Attribute, int]:
    """The groups that go back to their configured size, because this plan detaches the policy or may do so."""
    if not paths.POLICY_URI.of(prior) or paths.POLICY_URI.is_set(planned):
        return {}
    sizes = {group: group.block(config).get("num_instances") for group in _resizable(prior)}
    return {group: size for group, size in sizes.items() if isinstance(size, int) and size != live_size(group, prior)}


def correct_prior(prior: State, planned: State, _: PrivateState) -> None:
    """Put in the live size of each group that goes back to its configured one, so that a resize is sent."""
    if paths.POLICY_URI.of(prior) and not paths.POLICY_URI.of(planned):
        for group in _resizable(prior):
            members, size = paths.RESIZABLE[group].block(planned), live_size(group, prior)
            if members.get("instance_names") is UNKNOWN and group.block(planned).get("num_instances") != size:
                group.block(prior)["num_instances"] = size


def effect(change: Change, planned: State, proposal: Proposal) -> Effect | None:
    if change.field.path == paths.KMS_KEY and change.new is None:
        # Configurations that are older than `kms_key` omit its block, and must not replace a cluster that has a key.
        return Effect.KEEP
    resized = change.field.path in (paths.FLEXIBLE_WORKER_COUNT, paths.FLEXIBLE_SECONDARY_COUNT)
    # Only a cluster that was created with flexible groups can be resized through them.
    return Effect.REPLACE if resized and not paths.FLEXIBLE_MASTER.of(proposal.prior) else None


def unreported(change: Change, planned: State, proposal: Proposal) -> bool:
    if change.field.path.startswith(paths.SECONDARY):
        # A group of size 0 comes back without its settings, and an autoscaler may have emptied it.
        was, will_be = paths.SECONDARY_COUNT.of(proposal.prior), paths.SECONDARY_COUNT.of(planned)
        return not was and (not will_be or bool(paths.POLICY_URI.of(proposal.prior)))
    never_read = change.field.read is Read.NEVER and not change.field.no_change_if
    return never_read or ".node_pool_config" in change.field.path
