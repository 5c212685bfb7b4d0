"""The paths of the fields that a record set's code names. They are checked when its declaration loads."""

from collections.abc import Iterator

from stratiform.schema import Attributes
from stratiform.values import Path, State, find_all

ALL = Attributes()

_WEIGHTED = "routing_policy.wrr"
_BY_LOCATION = ("routing_policy.geo", "routing_policy.primary_backup.backup_geo")
_VALUE_LISTS = [ALL("rrdatas"), *(ALL(f"{items}.rrdatas") for items in (_WEIGHTED, *_BY_LOCATION))]
LOCATIONS = [ALL(f"{items}.location") for items in _BY_LOCATION]
WEIGHTED_TARGETS = ALL(f"{_WEIGHTED}.health_checked_targets")
ITEM_TARGETS = [WEIGHTED_TARGETS, *(ALL(f"{items}.health_checked_targets") for items in _BY_LOCATION)]
TARGETS = [*ITEM_TARGETS, ALL("routing_policy.primary_backup.primary")]


def value_lists(state: State) -> Iterator[tuple[State, Path]]:
    """Each block that has `rrdatas`, with the path of that list."""
    for dotted in _VALUE_LISTS:
        yield from find_all(state, dotted)
