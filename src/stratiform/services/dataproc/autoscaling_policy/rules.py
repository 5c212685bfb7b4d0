"""What a policy's configuration must not combine."""

from collections.abc import Iterator

from stratiform.values import Problem, State, dig


def some_weight(config: State) -> Iterator[Problem]:
    groups = [name for name in ("worker_config", "secondary_worker_config") if config[name]]
    if groups and all(dig(config, f"{name}.weight") == 0 for name in groups):
        detail = "Google reads weights that are all 0 as unset. Give one group a `weight` above 0."
        yield Problem("No group has a weight", detail, (groups[0], 0, "weight"))
