"""Times, numbers and fingerprints as Google writes them."""

import base64
import hashlib
import json
import time
from datetime import UTC, datetime, timedelta, timezone

USER = "sandbox@example.com"
_PACIFIC = timezone(timedelta(hours=-8))


def timestamp(seconds: float | None = None, *, pacific: bool = False) -> str:
    """RFC 3339, now by default. Compute's times carry a Pacific offset."""
    moment = datetime.fromtimestamp(time.time() if seconds is None else seconds, _PACIFIC if pacific else UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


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
