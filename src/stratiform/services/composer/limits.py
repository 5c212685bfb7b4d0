"""Rules that only the descriptions in Composer's discovery document state. Those can be stale, so each is a warning."""

import ipaddress
import re
from collections.abc import Callable, Iterator

from stratiform.engine import Plan
from stratiform.schema.checks import CIDR
from stratiform.schema.spelling import last_segment
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.image import generation, parse
from stratiform.values import UNKNOWN, State, Value, dig, known, lookup

_MOST_LABELS = 64
_POLICY = "node_config.ip_allocation_policy"
_DATABASES = [f"db-n1-standard-{cpus}" for cpus in (2, 4, 8, 16)]
_WEB_SERVERS = [f"composer-n1-webserver-{cpus}" for cpus in (2, 4, 8)]
_SHARED_CORE = ("f1-micro", "g1-small", "e2-micro", "e2-small", "e2-medium")
_TAG = re.compile(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?")

_OF_ONE_VALUE: dict[str, tuple[str, Callable[[Value], bool]]] = {
    "database_config.machine_type": (f"be one of {', '.join(_DATABASES)}", lambda name: name in _DATABASES),
    "web_server_config.machine_type": (f"be one of {', '.join(_WEB_SERVERS)}", lambda name: name in _WEB_SERVERS),
    "node_config.disk_size_gb": ("be at least 30", lambda size: size >= 30),
    "node_config.machine_type": ("not be a shared-core type", lambda name: last_segment(name) not in _SHARED_CORE),
    "node_config.tags": (
        "hold only names of up to 63 lower-case letters, digits and hyphens",
        lambda tags: all(map(_TAG.fullmatch, tags)),
    ),
    "master_authorized_networks_config.cidr_blocks": ("have at most 50 ranges", lambda ranges: len(ranges) <= 50),
    "web_server_network_access_control.allowed_ip_range": (
        "have descriptions of at most 300 characters",
        lambda ranges: all(len(each["description"] or "") <= 300 for each in ranges),
    ),
    "software_config.airflow_config_overrides": (
        "name each option in snake_case",
        lambda overrides: all(re.fullmatch(r"[^-]+-[a-z0-9_]+", name) for name in overrides),
    ),
    "software_config.pypi_packages": (
        "have its extras and versions in lower case",
        lambda packages: all(specifier == specifier.lower() for specifier in packages.values()),
    ),
}


def review(plan: Plan) -> None:
    """Warns of each broken rule whose argument this plan would send."""
    creating = plan.prior is None or bool(plan.replace)
    for dotted, rule in _broken(plan.config, plan.planned):
        if creating or plan.touches(f"config.{dotted}"):
            detail = f"Google's API reference says that `{dotted}` must {rule}."
            plan.diagnostics.warn("Google may refuse this value", detail, in_config(dotted))
    labels = plan.planned["terraform_labels" if creating else "effective_labels"]
    if isinstance(labels, dict) and len(labels) > _MOST_LABELS and (creating or plan.touches("effective_labels")):
        detail = f"Google's API reference allows {_MOST_LABELS} labels. With the provider's, this has {len(labels)}."
        plan.diagnostics.warn("Google may refuse this value", detail, ("labels",))


def _broken(config: State, planned: State) -> Iterator[tuple[str, str]]:
    def given(dotted: str) -> Value:
        value = lookup(config, in_config(dotted))
        return value if known(value) else None

    def off(dotted: str) -> bool:
        return not lookup(config, in_config(dotted))

    for dotted, (rule, holds) in _OF_ONE_VALUE.items():
        if given(dotted) and not holds(given(dotted)):
            yield dotted, rule
    image = parse(dig(planned, "config.software_config.image_version"))
    schedulers, nodes = given("software_config.scheduler_count"), dig(planned, "config.node_count")
    if schedulers and nodes and nodes is not UNKNOWN and schedulers > nodes:
        yield "software_config.scheduler_count", f"not be above `node_count`, which is {nodes}"
    if schedulers and image and image.airflow[0] == 1:
        yield "software_config.scheduler_count", "be used only with Airflow 2"
    if given("resilience_mode") == "HIGH_RESILIENCE" and image and (2, 0) <= image.composer < (2, 2):
        yield "resilience_mode", "be used only from Composer 2.2.0 on"
    if given("database_config.zone") and generation(planned) == 3:
        yield "database_config.zone", "be used only on Composer 2"
    ranges = [f"{_POLICY}.{use}_ipv4_cidr_block" for use in ("cluster", "services")]
    if generation(planned) == 1 and off(f"{_POLICY}.use_ip_aliases"):
        names = [f"{_POLICY}.{use}_secondary_range_name" for use in ("cluster", "services")]
        for dotted in filter(given, (*ranges, *names, "private_environment_config")):
            yield dotted, "come with `use_ip_aliases = true` on Composer 1"
    if off("private_environment_config.enable_privately_used_public_ips"):
        for dotted in filter(given, ranges):
            if CIDR.passes(given(dotted)) and ipaddress.ip_network(given(dotted)).is_global:
                yield dotted, "be a private range, unless `enable_privately_used_public_ips` is true"
