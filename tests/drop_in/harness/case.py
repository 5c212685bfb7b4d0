"""A case is one resource or data source, as data. See the README beside this package for the format."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from stratiform.catalog import DATA_SOURCES, RESOURCES
from stratiform.values import clone

SERVICES = sorted(path.stem for path in (Path(__file__).parents[1] / "cases").glob("[a-z]*.py"))


class Case(NamedTuple):
    type: str
    name: str
    config: dict
    updates: Sequence[Mapping] = ()
    edits: Mapping | Sequence[tuple] = ()
    also: Sequence[str] = ()

    @property
    def address(self):
        return f"{self.type}.{self.name}"

    @property
    def is_data(self):
        return self.type.startswith("data.")

    @property
    def declaration(self):
        return declaration_of(self.type)

    def edited(self, changes):
        config = deepcopy(self.config)
        for path, value in changes.items():
            _assign(config, path.split("."), clone(value))
        return self._replace(config=config)

    def after(self, steps):
        """The case with its first so many updates made."""
        case = self
        for changes in self.updates[:steps]:
            case = case.edited(changes)
        return case


def declaration_of(type_name):
    if type_name.startswith("data."):
        return DATA_SOURCES[type_name.removeprefix("data.")].declaration
    return RESOURCES[type_name].resource


def load(service):
    return import_module(f"tests.drop_in.cases.{service}")


def resource_cases(service):
    """The service's cases, and those with arguments that upstream lacks, without the data sources."""
    has_extras = (Path(__file__).parents[1] / "extras" / f"{service}.py").exists()
    extras = import_module(f"tests.drop_in.extras.{service}").CASES if has_extras else []
    return [case for case in (*load(service).CASES, *extras) if not case.is_data]


def without_indices(path):
    return ".".join(step for step in path.split(".") if not step.isdigit())


def _assign(tree, steps, value):
    if isinstance(tree, list) and not steps[0].isdigit():
        steps = ["0", *steps]
    step = int(steps[0]) if isinstance(tree, list) else steps[0]
    if len(steps) > 1:
        _assign(tree[step] if isinstance(tree, list) else tree.setdefault(step, {}), steps[1:], value)
    elif value is None:
        del tree[step]
    else:
        tree[step] = value
