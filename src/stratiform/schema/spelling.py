"""Readers for the small notations that Google's APIs share."""

import re
from datetime import datetime

COMPUTE_URL = "https://www.googleapis.com/compute/v1/"
_COMPUTE_BETA_URL = "https://www.googleapis.com/compute/beta/"
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_TERM = r"(\d+(?:\.\d+)?)(ms|s|m|h|d)"


def last_segment(link: str) -> str:
    return link.strip().rstrip("/").rpartition("/")[2]


def relative(link: str) -> str:
    """The link from `projects/` on, when it has that part."""
    link = link.strip().strip("/")
    start = f"/{link}".find("/projects/")
    return link[start:] if start >= 0 else link


def in_v1(link: str) -> str:
    """A link of Compute Engine's beta API as v1 spells it. Any other text stays as it is."""
    return COMPUTE_URL + link.removeprefix(_COMPUTE_BETA_URL) if link.startswith(_COMPUTE_BETA_URL) else link


def segment_after(link: str, collection: str) -> str | None:
    """The name that follows a collection in a link: its project for `projects`."""
    found = re.search(rf"(?:^|/){collection}/([^/?]+)", link)
    return found[1] if found else None


def region_of(zone: str) -> str:
    return last_segment(zone).rpartition("-")[0]


def seconds(duration: str) -> float | None:
    """The length of `600s` or `1h30m`, or None if it is no duration."""
    duration = duration.strip().lower()
    if not re.fullmatch(f"(?:{_TERM})+", duration):
        return None
    return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_TERM, duration))


def instant(timestamp: str) -> datetime | None:
    """The moment of an RFC 3339 timestamp, or None if it is not one."""
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    return moment if moment.tzinfo else None
