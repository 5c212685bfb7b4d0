"""Which arguments belong to which major version of Composer."""

from collections.abc import Callable, Iterator

from stratiform.services.composer.image import generation
from stratiform.values import UNKNOWN, Path, Problem, State, Value, lookup

_ENFORCED = {
    "enable_private_environment": (3,),
    "enable_private_builds_only": (3,),
    "node_config.composer_internal_ipv4_cidr_block": (3,),
    "node_config.composer_network_attachment": (3,),
    "software_config.web_server_plugins_mode": (3,),
    "workloads_config.dag_processor": (3,),
    "master_authorized_networks_config": (1, 2),
    "node_config.enable_ip_masq_agent": (1, 2),
    "private_environment_config": (1, 2),
}
# These are refused only when they would be sent: Google may report one, and generated configuration then repeats it.
_DOCUMENTED = {
    "node_count": (1,),
    "node_config.zone": (1,),
    "node_config.machine_type": (1,),
    "node_config.disk_size_gb": (1,),
    "node_config.oauth_scopes": (1,),
    "software_config.python_version": (1,),
    "software_config.scheduler_count": (1,),
    "private_environment_config.web_server_ipv4_cidr_block": (1,),
    "database_config.machine_type": (1,),
    "web_server_config": (1,),
    "database_config.zone": (2, 3),
    "private_environment_config.cloud_composer_network_ipv4_cidr_block": (2, 3),
    "recovery_config": (2, 3),
    "resilience_mode": (2, 3),
    "environment_size": (2, 3),
    "workloads_config": (2, 3),
}
_ALWAYS_SO = {"software_config.python_version": "3", "resilience_mode": "STANDARD_RESILIENCE"}


def in_config(dotted: str) -> Path:
    """The path of an argument inside the `config` block."""
    return ("config", *(step for name in dotted.split(".") for step in (0, name)))


def _holds_something(value: Value) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_something, value.values() if isinstance(value, dict) else value))
    return bool(value) and value is not UNKNOWN


def _given(config: State, dotted: str) -> bool:
    value = lookup(config, in_config(dotted))
    if dotted == "private_environment_config":
        # This block makes an environment private just by being there.
        return isinstance(value, list) and bool(value)
    return _holds_something(value) and value != _ALWAYS_SO.get(dotted)


def _misplaced(dotted: str, majors: tuple[int, ...], actual: str) -> Problem:
    detail = (
        f"`{dotted}` is for Composer {' and '.join(map(str, majors))}, and this is {actual}. "
        "Remove it, or choose another `image_version`."
    )
    return Problem(f"Not available in {actual}", detail, in_config(dotted))


def _out_of_place(config: State, major: int | None, table: dict[str, tuple[int, ...]]) -> Iterator[Problem]:
    for dotted, majors in table.items():
        if major and min(major, 3) not in majors and _given(config, dotted):
            yield _misplaced(dotted, majors, f"Composer {major}")


def refused(config: State, major: int | None) -> Iterator[Problem]:
    return _out_of_place(config, major, _ENFORCED)


def unsupported(config: State, major: int | None, sent: Callable[[str], bool]) -> Iterator[Problem]:
    return _out_of_place(config, major, {dotted: majors for dotted, majors in _DOCUMENTED.items() if sent(dotted)})


def unsupported_by_default(config: State, sent: Callable[[str], bool]) -> Iterator[Problem]:
    """Google's default image moves on, and has long left Composer 1."""
    for dotted, majors in _DOCUMENTED.items():
        if majors == (1,) and sent(dotted) and _given(config, dotted):
            yield _misplaced(dotted, majors, "Google's default image")


def fits_its_image(config: State) -> Iterator[Problem]:
    return refused(config, generation(config))
