"""Labels, and the fingerprint that guards a change to them."""

import re

from stratiform.sandbox.compute.refusals import bad_field, check_fingerprint
from stratiform.sandbox.core import Json, Request, fingerprint

MOST_LABELS = 64


def check_labels(labels: dict[str, str]) -> None:
    if len(labels) > MOST_LABELS:
        raise bad_field("labels", len(labels), f"At most {MOST_LABELS} labels are allowed.")
    for key, value in labels.items():
        fits = re.fullmatch(r"[^\W\d_][\w-]{0,62}", key) and re.fullmatch(r"[\w-]{0,63}", value)
        if not fits or (key + value).lower() != key + value:
            rule = "Keys and values hold up to 63 lowercase letters, digits, _ and -, and a key starts with a letter."
            raise bad_field("labels", f"{key}={value}", rule)


def fill_labels(body: Json) -> None:
    check_labels(body.get("labels", {}))
    body["labelFingerprint"] = fingerprint(body.get("labels", {}))


def set_labels(request: Request, body: Json) -> None:
    check_fingerprint(request.body.get("labelFingerprint"), body["labelFingerprint"], "labels")
    body["labels"] = request.body.get("labels", {})
