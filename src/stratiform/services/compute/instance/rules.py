"""What can be refused in a VM's configuration with no network."""

from collections.abc import Iterator
from itertools import combinations

from stratiform.schema.checks import matches
from stratiform.schema.rules import conflicts
from stratiform.schema.spelling import segment_after
from stratiform.services.compute.disks import only_regional_disks_are_forced
from stratiform.values import Problem, State, as_list, as_text, first

FULL_DOMAIN_NAME = matches(
    r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+",
    "a full domain name such as db.example.com",
)


def _is_generated(_: str, parameters: list[State]) -> bool:
    """Whether it looks like generated configuration, which has both the disk and all that it was made with."""
    return all(first(parameters)[name] for name in ("size", "type"))


def interface_rule(config: State) -> Iterator[Problem]:
    for name in ("access_config", "ipv6_access_config"):
        if len(as_list(config[name])) > 1:
            yield Problem("Too many blocks", f"An interface takes one `{name}`.", (name,))
    subnet, project = as_text(config["subnetwork"]), as_text(config["subnetwork_project"])
    if project and segment_after(subnet, "projects") not in (None, project):
        detail = f"`subnetwork` is in the project {segment_after(subnet, 'projects')}, not in {project}."
        yield Problem("Conflicting arguments", detail, ("subnetwork_project",))


_KEYS = ("disk_encryption_key_raw", "disk_encryption_key_rsa", "kms_key_self_link")
DISK_RULES = (*(conflicts(*pair) for pair in combinations(_KEYS, 2)), only_regional_disks_are_forced)
BOOT_DISK_RULES = (*DISK_RULES, conflicts("source", "initialize_params", unless=_is_generated))
