"""Encryption keys, as Google gives them back."""

import base64
import hashlib

from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.core import Json

SECRETS = ("rawKey", "rsaEncryptedKey")


def without_secrets(key: Json) -> Json:
    return {field: value for field, value in key.items() if field not in SECRETS}


def sealed(key: Json, field: str) -> Json:
    """A supplied key becomes its hash, and a KMS key gains its version."""
    kept = without_secrets(key)
    for secret in filter(key.get, SECRETS):
        try:
            material = base64.b64decode(key[secret], validate=True)
        except ValueError:
            raise bad_field(f"{field}.{secret}", "(hidden)", "It must be base64.") from None
        kept["sha256"] = base64.b64encode(hashlib.sha256(material).digest()).decode()
    if "kmsKeyName" in kept and "/cryptoKeyVersions/" not in kept["kmsKeyName"]:
        kept["kmsKeyName"] += "/cryptoKeyVersions/1"
    return kept


def seal(body: Json, *fields: str) -> None:
    for field in fields:
        if key := sealed(body.pop(field, {}), field):
            body[field] = key
