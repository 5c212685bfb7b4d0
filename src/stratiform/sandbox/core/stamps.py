"""Times, numbers and fingerprints as Google writes them."""

import base64
import hashlib
import json
import time
from datetime import UTC, datetime, timedelta, timezone

USER = "sandbox@example.com"
_PACIFIC = timezone(timedelta(hours=-8))


def timestamp(moment: datetime | float | None = None, *, pacific: bool = False) -> str:
    """A time in RFC 3339, by default now. Compute's times carry a Pacific offset.

    A reading of the clock, in seconds, has 3 decimals. A datetime has the 0, 3 or 6 that it needs.
    """
    zone = _PACIFIC if pacific else UTC
    if isinstance(moment, datetime):
        digits = "microseconds" if moment.microsecond % 1000 else "milliseconds" if moment.microsecond else "seconds"
    else:
        moment, digits = datetime.fromtimestamp(time.time() if moment is None else moment, zone), "milliseconds"
    return moment.astimezone(zone).isoformat(timespec=digits).replace("+00:00", "Z")


def fingerprint(value: object) -> str:
    return base64.b64encode(_digest(value)[:8]).decode()


def project_number(project: str) -> str:
    return number_from(project, digits=12)


def number_from(seed: object, *, digits: int) -> str:
    """A number that looks random, depends only on the seed, and fits an int64 at up to 19 digits."""
    lowest = 10 ** (digits - 1)
    return str(lowest + int.from_bytes(_digest(seed)) % (8 * lowest))


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()
