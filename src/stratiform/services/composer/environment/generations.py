"""Which arguments belong to which major version of Composer."""

from collections.abc import Callable, Iterator

from stratiform.schema import Attribute
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.image import generation
from stratiform.services.composer.environment.paths import in_config
from stratiform.values import Problem, State, Value, is_set

_ENFORCED = {
    in_config("enable_private_environment"): (3,),
    in_config("enable_private_builds_only"): (3,),
    in_config("node_config.composer_internal_ipv4_cidr_block"): (3,),
    paths.ATTACHMENT: (3,),
    paths.ROUTING: (3,),
    in_config("software_config.web_server_plugins_mode"): (3,),
    in_config("workloads_config.dag_processor"): (3,),
    in_config("master_authorized_networks_config"): (1, 2),
    in_config("node_config.enable_ip_masq_agent"): (1, 2),
    paths.MAX_PODS: (1, 2),
    paths.PRIVATE: (1, 2),
}
# These are refused only when they would be sent: Google may report one, and generated configuration then repeats it.
_DOCUMENTED = {
    paths.NODE_COUNT: (1,),
    paths.ZONE: (1,),
    paths.MACHINE_TYPE: (1,),
    in_config("node_config.disk_size_gb"): (1,),
    in_config("node_config.oauth_scopes"): (1,),
    paths.MAX_PODS: (1,),
    paths.PYTHON_VERSION: (1,),
    paths.SCHEDULER_COUNT: (1,),
    paths.WEB_SERVER_RANGE: (1,),
    in_config("database_config.machine_type"): (1,),
    in_config("web_server_config"): (1,),
    paths.DATABASE_ZONE: (2, 3),
    paths.COMPOSER_RANGE: (2, 3),
    in_config("recovery_config"): (2, 3),
    paths.RESILIENCE_MODE: (2, 3),
    in_config("environment_size"): (2, 3),
    in_config("workloads_config"): (2, 3),
    in_config("software_config.audit_logs_replication_mode"): (3,),
}
_ALWAYS_SO = {paths.PYTHON_VERSION: "3", paths.RESILIENCE_MODE: "STANDARD_RESILIENCE"}


def _holds_something(value: Value) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_something, value.values() if isinstance(value, dict) else value))
    return is_set(value)


def _given(config: State, argument: Attribute) -> bool:
    value = argument.of(config)
    if argument == paths.PRIVATE:
        # This block makes an environment private just by being there.
        return is_set(value)
    return _holds_something(value) and value != _ALWAYS_SO.get(argument)


def _misplaced(argument: Attribute, majors: tuple[int, ...], actual: str) -> Problem:
    detail = (
        f"`{paths.short(argument)}` is for Composer {' and '.join(map(str, majors))}, and this is {actual}. "
        "Remove it, or choose another `image_version`."
    )
    return Problem(f"Not available in {actual}", detail, argument.path)


def _out_of_place(config: State, major: int | None, table: dict[Attribute, tuple[int, ...]]) -> Iterator[Problem]:
    for argument, majors in table.items():
        if major and min(major, 3) not in majors and _given(config, argument):
            yield _misplaced(argument, majors, f"Composer {major}")


def refused(config: State, major: int | None) -> Iterator[Problem]:
    return _out_of_place(config, major, _ENFORCED)


def unsupported(config: State, major: int | None, sent: Callable[[Attribute], bool]) -> Iterator[Problem]:
    return _out_of_place(
        config, major, {argument: majors for argument, majors in _DOCUMENTED.items() if sent(argument)}
    )


def unsupported_by_default(config: State, sent: Callable[[Attribute], bool]) -> Iterator[Problem]:
    """The arguments of Composer 1 in a configuration that names no image. Google's default is a later version."""
    for argument, majors in _DOCUMENTED.items():
        if majors == (1,) and sent(argument) and _given(config, argument):
            yield _misplaced(argument, majors, "Google's default image")


def fits_its_image(config: State) -> Iterator[Problem]:
    return refused(config, generation(config))
