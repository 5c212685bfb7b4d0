"""Rules that only the descriptions in Composer's discovery document state. Those can be stale, so each is a doubt."""

import ipaddress
import re
from collections.abc import Callable, Iterator

from stratiform.engine import Plan
from stratiform.schema import Attribute
from stratiform.schema.checks import CIDR
from stratiform.schema.spelling import last_segment
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.image import generation, parse
from stratiform.services.composer.environment.paths import in_config
from stratiform.values import Doubt, State, Value, as_blocks, as_integer, as_map, as_strings, as_text, known

_MOST_LABELS = 64
_DATABASES = [f"db-n1-standard-{cpus}" for cpus in (2, 4, 8, 16)]
_WEB_SERVERS = [f"composer-n1-webserver-{cpus}" for cpus in (2, 4, 8)]
_SHARED_CORE = ("f1-micro", "g1-small", "e2-micro", "e2-small", "e2-medium")
_CONNECTIONS = (paths.NETWORK, paths.ATTACHMENT)
_TAG = re.compile(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?")

_OF_ONE_VALUE: dict[Attribute, tuple[str, Callable[[Value], bool]]] = {
    in_config("database_config.machine_type"): (f"be one of {', '.join(_DATABASES)}", lambda name: name in _DATABASES),
    in_config("web_server_config.machine_type"): (
        f"be one of {', '.join(_WEB_SERVERS)}",
        lambda name: name in _WEB_SERVERS,
    ),
    in_config("node_config.disk_size_gb"): ("be at least 30", lambda size: as_integer(size) >= 30),
    paths.MACHINE_TYPE: ("not be a shared-core type", lambda name: last_segment(as_text(name)) not in _SHARED_CORE),
    in_config("node_config.tags"): (
        "hold only names of up to 63 lower-case letters, digits and hyphens",
        lambda tags: all(map(_TAG.fullmatch, as_strings(tags))),
    ),
    in_config("master_authorized_networks_config.cidr_blocks"): (
        "have at most 50 ranges",
        lambda ranges: len(as_blocks(ranges)) <= 50,
    ),
    in_config("web_server_network_access_control.allowed_ip_range"): (
        "have descriptions of at most 300 characters",
        lambda ranges: all(len(as_text(each["description"])) <= 300 for each in as_blocks(ranges)),
    ),
    in_config("software_config.airflow_config_overrides"): (
        "name each option in snake_case",
        lambda overrides: all(re.fullmatch(r"[^-]+-[a-z0-9_]+", name) for name in as_map(overrides)),
    ),
    in_config("software_config.airflow_rbac_config.bindings"): (
        "have at most 1000 members in all, and at most 50 different groups",
        lambda bindings: _few_enough_members(as_blocks(bindings)),
    ),
    paths.PACKAGES: (
        "have its extras and versions in lower case",
        lambda packages: all(specifier == specifier.lower() for specifier in map(as_text, as_map(packages).values())),
    ),
}


def doubts(plan: Plan) -> Iterator[Doubt]:
    """Each broken rule whose argument this plan would send. A value that Google has taken is not doubted again."""
    creating = plan.prior is None
    for argument, rule in _broken(plan.config, plan.planned):
        if creating or plan.touches(argument):
            detail = f"Google's API reference says that `{paths.short(argument)}` must {rule}."
            yield Doubt("Google may refuse this value", detail, argument.path)
    labels = as_map(plan.planned["terraform_labels" if creating else "effective_labels"])
    if len(labels) > _MOST_LABELS and (creating or plan.touches("effective_labels")):
        detail = f"Google's API reference allows {_MOST_LABELS} labels. With the provider's, this has {len(labels)}."
        yield Doubt("Google may refuse this value", detail, ("labels",))


def _few_enough_members(bindings: list[State]) -> bool:
    members = [member for each in bindings for member in as_strings(each["members"])]
    return len(members) <= 1000 and len({member for member in members if member.startswith("group:")}) <= 50


def _broken(config: State, planned: State) -> Iterator[tuple[Attribute, str]]:
    def given(argument: Attribute) -> Value:
        return argument.of(config) if known(argument.of(config)) else None

    for argument, (rule, holds) in _OF_ONE_VALUE.items():
        if given(argument) and not holds(given(argument)):
            yield argument, rule
    image = parse(paths.IMAGE.of(planned))
    schedulers, nodes = paths.SCHEDULER_COUNT.integer(config), paths.NODE_COUNT.integer(planned)
    if schedulers and nodes and schedulers > nodes:
        yield paths.SCHEDULER_COUNT, f"not be above `node_count`, which is {nodes}"
    if schedulers and image and image.airflow[0] == 1:
        yield paths.SCHEDULER_COUNT, "be used only with Airflow 2"
    if paths.RESILIENCE_MODE.of(config) == "HIGH_RESILIENCE" and image and (2, 0) <= image.composer < (2, 2):
        yield paths.RESILIENCE_MODE, "be used only from Composer 2.2.0 on"
    if paths.DATABASE_ZONE.is_set(config) and generation(planned) == 3:
        yield paths.DATABASE_ZONE, "be used only on Composer 2"
    if generation(planned) == 1 and not paths.IP_ALIASES.of(config):
        for argument in filter(given, (*paths.CLUSTER_RANGES, *paths.SECONDARY_RANGES, paths.PRIVATE, paths.MAX_PODS)):
            yield argument, "come with `use_ip_aliases = true` on Composer 1"
    is_connected = any(each.of(config) or each.is_set(planned) for each in _CONNECTIONS)
    if paths.FUNCTIONS_ROUTING.of(config) == "VIA_NETWORK_ATTACHMENT" and not is_connected:
        yield paths.FUNCTIONS_ROUTING, "be `DIRECT` unless the environment is connected to a VPC network"
    if not paths.PUBLIC_RANGES_ALLOWED.of(config):
        for argument in paths.CLUSTER_RANGES:
            if CIDR.passes(cidr := argument.text(config)) and ipaddress.ip_network(cidr).is_global:
                yield argument, "be a private range, unless `enable_privately_used_public_ips` is true"
