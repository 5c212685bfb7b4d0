"""Which arguments belong to which major version of Composer."""

from collections.abc import Iterator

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
# Google documents these limits, but not whether it refuses the argument or passes over it.
_DOCUMENTED = {
    "node_count": (1,),
    "node_config.zone": (1,),
    "node_config.machine_type": (1,),
    "node_config.disk_size_gb": (1,),
    "node_config.oauth_scopes": (1,),
    "software_config.scheduler_count": (1,),
    "database_config.machine_type": (1,),
    "web_server_config": (1,),
    "database_config.zone": (2,),
    "environment_size": (2, 3),
    "workloads_config": (2, 3),
}


def in_config(dotted: str) -> Path:
    """The path of an argument inside the `config` block."""
    return ("config", *(step for name in dotted.split(".") for step in (0, name)))


def _holds_something(value: Value) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_something, value.values() if isinstance(value, dict) else value))
    return bool(value) and value is not UNKNOWN


def _out_of_place(config: State, major: int | None, table: dict[str, tuple[int, ...]]) -> Iterator[Problem]:
    for dotted, majors in table.items():
        value = lookup(config, in_config(dotted))
        # This block makes an environment private just by being there.
        given = isinstance(value, list) and value if dotted == "private_environment_config" else _holds_something(value)
        if given and major and min(major, 3) not in majors:
            detail = (
                f"`{dotted}` is for Composer {' and '.join(map(str, majors))}, and this is Composer {major}. "
                "Remove it, or choose another `image_version`."
            )
            yield Problem(f"Not available in Composer {major}", detail, in_config(dotted))


def refused(config: State, major: int | None) -> Iterator[Problem]:
    return _out_of_place(config, major, _ENFORCED)


def unsupported(config: State, major: int | None) -> Iterator[Problem]:
    return _out_of_place(config, major, _DOCUMENTED)


def fits_its_image(config: State) -> Iterator[Problem]:
    return refused(config, generation(config))
