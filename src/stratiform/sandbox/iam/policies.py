"""IAM policies, for every kind of resource that has one. They are stored and checked, but never enforced."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from stratiform.sandbox.core import (
    ApiError,
    Collection,
    Json,
    Request,
    Row,
    Service,
    Store,
    World,
    fingerprint,
    invalid,
    owned_by,
)

_KIND = "iam.policy"
_ROLE = re.compile(r"((projects|organizations)/[^/]+/)?roles/[\w.]+")
_MEMBER = re.compile(
    r"allUsers|allAuthenticatedUsers|(deleted:)?(user|group|serviceAccount|domain|principal|principalSet"
    r"|principalHierarchy|projectOwner|projectEditor|projectViewer):\S+"
)


def serve_policies(collection: Collection, *, read: str = "GET", separator: str = ":") -> None:
    """Serve getIamPolicy, setIamPolicy and testIamPermissions for a collection's objects.

    `read` is the HTTP method of getIamPolicy. Compute's `separator` is "/", as in `disks/data/getIamPolicy`.
    """
    template = f"{collection.path}/{{id}}"
    serve_policies_at(collection.service, template, collection.addressed, read=read, separator=separator)


def serve_policies_at(
    service: Service,
    template: str,
    find: Callable[[Request], Row],
    *,
    read: str = "GET",
    separator: str = ":",
    part: str = "",
) -> None:
    """The same for a kind that is no collection. `find` gives the object, or raises its 404.

    With a `part`, such as "/databases/{database}", the policies are those of parts that the sandbox does not store.
    Google has no testIamPermissions for those.
    """
    template += part

    @service.route(read, f"{template}{separator}getIamPolicy")
    def get(request: Request) -> Json:
        return get_policy(request.store, find(request).name + part.format_map(request.params))

    @service.post(f"{template}{separator}setIamPolicy")
    def put(request: Request) -> Json:
        owner = find(request)
        # Compute also takes the bindings and the etag without a `policy` around them.
        policy = request.body.get("policy", request.body)
        resource = owner.name + part.format_map(request.params)
        return set_policy(request.store, resource, policy, tags=[owned_by(owner.kind, owner.name)])

    def test(request: Request) -> Json:
        find(request)
        return granted(request)

    if not part:
        service.post(f"{template}{separator}testIamPermissions")(test)


def granted(request: Request) -> Json:
    """The response of testIamPermissions. Nothing is enforced, so the caller has every permission."""
    return {"permissions": asked} if (asked := request.body.get("permissions")) else {}


def get_policy(store: Store, resource: str, default_bindings: Iterable[Json] = ()) -> Json:
    bindings = list(default_bindings)
    unset = {"version": 1, "etag": fingerprint(resource), **({"bindings": bindings} if bindings else {})}
    return store.get(_KIND, resource) or unset


def set_policy(store: Store, resource: str, policy: Json, tags: Iterable[str] = ()) -> Json:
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
    return store.put(_KIND, resource, stored | {field: part for field, part in parts.items() if part}, tags=tags)


def drop_policy(store: Store, resource: str) -> None:
    store.delete(_KIND, resource)


def show_policies(service: Service) -> None:
    @service.panel("IAM policies", _KIND, "Resource", "Role", "Members")
    def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
        for binding in row.body.get("bindings", []):
            condition = f" (if {binding['condition'].get('expression')})" if "condition" in binding else ""
            yield row.name, binding["role"] + condition, binding["members"]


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
