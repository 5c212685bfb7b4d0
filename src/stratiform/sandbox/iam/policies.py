"""IAM policies, for every kind of resource that has one. They are stored and checked, but never enforced."""

import json
import re
from collections.abc import Iterable

from stratiform.sandbox.core import ApiError, Json, Store, fingerprint, invalid

_KIND = "iam.policy"
_ROLE = re.compile(r"((projects|organizations)/[^/]+/)?roles/[\w.]+")
_MEMBER = re.compile(
    r"allUsers|allAuthenticatedUsers|(deleted:)?(user|group|serviceAccount|domain|principal|principalSet"
    r"|principalHierarchy|projectOwner|projectEditor|projectViewer):\S+"
)


def get_policy(store: Store, resource: str, default_bindings: Iterable[Json] = ()) -> Json:
    bindings = list(default_bindings)
    unset = {"version": 1, "etag": fingerprint(resource), **({"bindings": bindings} if bindings else {})}
    return store.get(_KIND, resource) or unset


def set_policy(store: Store, resource: str, policy: Json) -> Json:
    """A policy with no etag overwrites whatever is there."""
    etag = get_policy(store, resource)["etag"]
    if policy.get("etag") and policy["etag"].replace("-", "+").replace("_", "/") != etag:
        message = "There were concurrent policy changes. Read the policy again and retry."
        raise ApiError(409, message, reason="aborted", status="ABORTED")
    bindings = _merged(policy.get("bindings", []))
    is_conditional = any("condition" in binding for binding in bindings)
    if is_conditional and policy.get("version") != 3:
        raise invalid("A policy with conditions must have version 3.")
    parts = {"bindings": bindings, "auditConfigs": policy.get("auditConfigs")}
    stored = {"version": 3 if is_conditional else 1, "etag": fingerprint([etag, parts])}
    return store.put(_KIND, resource, stored | {field: part for field, part in parts.items() if part})


def drop_policy(store: Store, resource: str) -> None:
    store.delete(_KIND, resource)


def _merged(bindings: list[Json]) -> list[Json]:
    """One binding for each role and condition, sorted, and none without members."""
    members: dict[tuple[str, str], set[str]] = {}
    for binding in bindings:
        role = binding.get("role", "")
        if not _ROLE.fullmatch(role):
            raise invalid(f"Role '{role}' is not valid. A role's name looks like roles/viewer.")
        for member in binding.get("members", []):
            if not _MEMBER.fullmatch(member):
                raise invalid(f"The member '{member}' is of an unknown type. Give it a prefix, such as user:.")
            members.setdefault((role, json.dumps(binding.get("condition"), sort_keys=True)), set()).add(member)
    return [
        {"role": role, "members": sorted(held), **({"condition": parsed} if (parsed := json.loads(condition)) else {})}
        for (role, condition), held in sorted(members.items())
    ]
