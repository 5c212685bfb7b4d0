"""What a policy's configuration must not combine."""

from collections.abc import Iterator

from stratiform.schema import Attribute
from stratiform.values import Problem, State


def some_weight(config: State) -> Iterator[Problem]:
    weights = [Attribute(f"{name}.weight") for name in ("worker_config", "secondary_worker_config") if config[name]]
    if weights and all(weight.of(config) == 0 for weight in weights):
        detail = "Google reads weights that are all 0 as unset. Give one group a `weight` above 0."
        yield Problem("No group has a weight", detail, weights[0].path)
