"""Compute's errors."""

import re

from stratiform.sandbox.core import ApiError, invalid, not_found


class LateFailure(ApiError):
    """Google accepts the insert, and reports this in its operation."""


def bad_field(field: str, value: object, why: str) -> ApiError:
    return invalid(f"Invalid value for field 'resource.{field}': '{value}'. {why}")


def required(field: str) -> ApiError:
    return invalid(f"Required field 'resource.{field}' not specified", "required")


def missing(name: str) -> ApiError:
    return not_found(f"The resource '{name}' was not found")


def in_use(name: str, user: str) -> ApiError:
    singular = name.split("/")[-2].removesuffix("s").replace("addresse", "address").replace("Policie", "Policy")
    noun = re.sub("(?=[A-Z])", "_", singular).lower()
    message = f"The {noun} resource '{name}' is already being used by '{user}'"
    return invalid(message, "resourceInUseByAnotherResource")


def check_fingerprint(given: str | None, current: str, of: str) -> None:
    if given != current:
        raise ApiError(412, f"Supplied fingerprint does not match current {of} fingerprint.")
