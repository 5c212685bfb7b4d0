"""Service accounts."""

import re

from stratiform.sandbox.core import (
    ErrorShape,
    Json,
    Request,
    Row,
    Service,
    World,
    already_exists,
    apply_mask,
    fingerprint,
    invalid,
    listing,
    mask_paths,
    not_found,
    page,
)
from stratiform.sandbox.iam.identities import default_service_account
from stratiform.sandbox.iam.policies import drop_policy, serve_policies_at, show_policies

SERVICE = Service(
    name="iam",
    title="IAM",
    base="/iam/v1/",
    discovery="iam.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_IAM_CUSTOM_ENDPOINT": "/iam/v1/",
        "GOOGLE_IAM_BETA_CUSTOM_ENDPOINT": "/iam/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_IAM": "/iam/",
    },
    page_size=100,
)

KIND = "iam.serviceAccount"
_ALL = "projects/{project}/serviceAccounts"
_ONE = f"{_ALL}/{{account}}"
_ACCOUNT_ID = r"[a-z][-a-z0-9]{4,28}[a-z0-9]"
_LONGEST = {"displayName": 100, "description": 256}


def _save(world: World, account: Json) -> Json:
    for field, longest in _LONGEST.items():
        if len(account.get(field, "").encode()) > longest:
            raise invalid(f"The service account's {field} is longer than {longest} bytes.")
    kept = {field: value for field, value in account.items() if value and field != "etag"}
    tags = [f"account:{account['email']}", f"account:{account['uniqueId']}"]
    return world.store.put(KIND, account["name"], {**kept, "etag": fingerprint(kept)}, tags=tags)


def _add(world: World, project: str, email: str, settings: Json) -> Json:
    unique_id = "10" + world.new_id()
    identity = {"name": f"projects/{project}/serviceAccounts/{email}", "projectId": project, "email": email}
    chosen = {field: settings.get(field, "") for field in _LONGEST}
    return _save(world, {**identity, "uniqueId": unique_id, "oauth2ClientId": unique_id, **chosen})


def _find(request: Request) -> Row:
    """By email or unique id, in the project or in `-`."""
    for row in request.store.tagged(f"account:{request['account']}"):
        if request.project in ("-", row.body["projectId"]):
            return row
    raise not_found(f"Unknown service account {request['account']}")


@SERVICE.on_new_project
def add_default_account(world: World, project: str) -> None:
    _add(world, project, default_service_account(project), {"displayName": "Compute Engine default service account"})


@SERVICE.post(_ALL)
def create(request: Request) -> Json:
    account_id = request.body.get("accountId", "")
    if not re.fullmatch(_ACCOUNT_ID, account_id):
        raise invalid(f"The account id '{account_id}' must match {_ACCOUNT_ID}.")
    # A project such as example.com:data has accounts at data.example.com.
    domain = ".".join(reversed(request.project.split(":")))
    email = f"{account_id}@{domain}.iam.gserviceaccount.com"
    if request.store.tagged(f"account:{email}"):
        raise already_exists(f"Service account {account_id} already exists within project projects/{request.project}.")
    return _add(request.world, request.project, email, request.body.get("serviceAccount", {}))


@SERVICE.get(_ALL)
def list_accounts(request: Request) -> Json:
    return listing("accounts", page(request, KIND, f"projects/{request.project}"))


@SERVICE.get(_ONE)
def get(request: Request) -> Json:
    return _find(request).body


@SERVICE.patch(_ONE)
def patch(request: Request) -> Json:
    paths = mask_paths(request.body.get("updateMask"))
    if any(len(path) > 1 or path[0] not in _LONGEST for path in paths):
        raise invalid("Only displayName and description can be patched.")
    return _save(request.world, apply_mask(_find(request).body, request.body.get("serviceAccount") or {}, paths))


@SERVICE.put(_ONE)
def update(request: Request) -> Json:
    return _save(request.world, {**_find(request).body, "displayName": request.body.get("displayName", "")})


@SERVICE.post(f"{_ONE}:disable")
def disable(request: Request) -> None:
    _save(request.world, {**_find(request).body, "disabled": True})


@SERVICE.post(f"{_ONE}:enable")
def enable(request: Request) -> None:
    _save(request.world, {**_find(request).body, "disabled": False})


@SERVICE.delete(_ONE)
def delete(request: Request) -> None:
    name = _find(request).name
    request.store.delete(KIND, name)
    # Older stores hold policies that are not tagged with their owner.
    drop_policy(request.store, name)


serve_policies_at(SERVICE, _ONE, _find, read="POST")
show_policies(SERVICE)
