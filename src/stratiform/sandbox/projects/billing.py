"""Cloud Billing. Any billing account exists, and a project that was never created is billed to a made-up one."""

import re

from stratiform.sandbox.core import ErrorShape, Json, Request, Row, Service, World, invalid
from stratiform.sandbox.iam.policies import serve_policies_at

SERVICE = Service(
    name="billing",
    title="Cloud Billing",
    base="/billing/v1/",
    discovery="cloudbilling.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_CLOUD_BILLING_CUSTOM_ENDPOINT": "/billing/v1/",
        # Older releases of hashicorp/google read this one for google_billing_project_info.
        "GOOGLE_CORE_BILLING_CUSTOM_ENDPOINT": "/billing/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDBILLING": "/billing/",
    },
)

_LINK = "billing.link"
_FIRST_ACCOUNT = "billingAccounts/000000-000000-000000"
_ACCOUNT = "billingAccounts/{account}"
_INFO = "projects/{project}/billingInfo"


def account_of(world: World, project: str) -> str:
    """The project's billing account, or "" if it has none."""
    return str((world.store.get(_LINK, f"projects/{project}") or {"account": _FIRST_ACCOUNT})["account"])


def link(world: World, project: str, account: str) -> None:
    world.store.put(_LINK, f"projects/{project}", {"account": account})


def _account(name: str) -> Row:
    if not re.fullmatch(r"billingAccounts/\w{6}-\w{6}-\w{6}", name):
        raise invalid(f"The billing account '{name}' must look like billingAccounts/012345-567890-ABCDEF.")
    return Row("billing.account", name, {"name": name, "open": True, "displayName": "Sandbox billing account"})


@SERVICE.get(_INFO)
def get_billing_info(request: Request) -> Json:
    account = account_of(request.world, request.project)
    return {
        "name": request.path,
        "projectId": request.project,
        "billingAccountName": account,
        "billingEnabled": bool(account),
    }


@SERVICE.put(_INFO)
def update_billing_info(request: Request) -> Json:
    account = request.body.get("billingAccountName", "")
    link(request.world, request.project, account and _account(account).name)
    return get_billing_info(request)


@SERVICE.get(_ACCOUNT)
def get_account(request: Request) -> Json:
    return _account(request.path).body


serve_policies_at(SERVICE, _ACCOUNT, lambda request: _account(request.path))
