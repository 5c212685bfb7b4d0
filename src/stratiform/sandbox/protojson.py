"""How protocol buffers spell JSON, for the services that are built on them."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from stratiform.sandbox.core import Json, invalid

DURATION = re.compile(r"-?\d{1,12}(\.\d{1,9})?s")


def without_zeros(message: Json, *, maps: Collection[str], optional: Collection[str] = ()) -> Json:
    """A message as a server sees it: a zero is the same as nothing, except in `maps` and in `optional` fields."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return without_zeros(value, maps=maps, optional=optional)
        return [cleaned(item) for item in value if item is not None] if isinstance(value, list) else value

    kept: Json = {}
    for key, value in message.items():
        if key in maps:
            if value:
                kept[key] = {name: text or "" for name, text in value.items()}
        elif not _is_zero(value) or (key in optional and value is not None):
            kept[key] = cleaned(value)
    return kept


def _is_zero(value: object) -> bool:
    if isinstance(value, str):
        return not value or re.fullmatch(r"[A-Z0-9_]+_UNSPECIFIED", value) is not None
    return not value and not isinstance(value, dict)


def at(message: Json, path: str, default: Any = None) -> Any:
    """The value at a dotted path."""
    value: Any = message
    for key in path.split("."):
        if key not in value:
            return default
        value = value[key]
    return value


def assign(message: Json, path: str, value: Any) -> None:
    """Sets the value at a dotted path; None removes it."""
    *parents, last = path.split(".")
    if value is None:
        (at(message, ".".join(parents), {}) if parents else message).pop(last, None)
        return
    for key in parents:
        message = message.setdefault(key, {})
    message[last] = value


def mask_key(path: str) -> str:
    """One spelling for a field mask's path, which clients write in snake_case, camelCase or PascalCase."""
    return path.strip().replace("_", "").lower()


def seconds(duration: str, field: str, low: float = 0, high: float = float("inf")) -> float:
    if not DURATION.fullmatch(duration):
        raise invalid(f"Invalid value at '{field}': '{duration}' is not a duration in seconds, such as '600s'.")
    value = float(duration[:-1])
    if not low <= value <= high:
        bounds = f"at least {low:.0f}s" if high == float("inf") else f"between {low:.0f}s and {high:.0f}s"
        raise invalid(f"'{field}' must be {bounds}, but is {duration}.")
    return value


def duration(value: float) -> str:
    return re.sub(r"(\.?000)+$", "", f"{value % 1:.9f}").replace("0", str(int(value)), 1) + "s"


def instant(text: str, field: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise invalid(f"Invalid value at '{field}': '{text}' is not an RFC 3339 timestamp.")


def check_labels(labels: dict[str, str], limit: int) -> None:
    if len(labels) > limit:
        raise invalid(f"At most {limit} labels are allowed, but there are {len(labels)}.")
    for key, value in labels.items():
        if not re.fullmatch(r"[^\W\d_][\w-]{0,62}", key) or key != key.lower():
            raise invalid(f"Label key '{key}' must be 1 to 63 lowercase letters, digits, _ or -, a letter first.")
        if not re.fullmatch(r"[\w-]{0,63}", value) or value != value.lower():
            raise invalid(f"The value of label '{key}' must be at most 63 lowercase letters, digits, _ or -.")
