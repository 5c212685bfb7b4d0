"""Preconditions, such as `ifGenerationMatch`."""

from collections.abc import Mapping

from stratiform.sandbox.core import ApiError, Json

FIELDS = ("generation", "metageneration")


def check_conditions(query: Mapping[str, str], current: Json, subject: str = "") -> None:
    """Something that does not exist has generation 0. The `subject` "Source" checks `ifSourceGenerationMatch`."""
    differs = any(
        query.get(f"if{subject}{field.title()}Match") not in (None, "", current.get(field, "0")) for field in FIELDS
    )
    if differs or is_unchanged(query, current, subject):
        raise ApiError(412, "At least one of the pre-conditions you specified did not hold.")


def is_unchanged(query: Mapping[str, str], current: Json, subject: str = "") -> bool:
    """Whether a `NotMatch` condition fails. A read then answers 304."""
    return any(query.get(f"if{subject}{field.title()}NotMatch") == current.get(field, "0") for field in FIELDS)
