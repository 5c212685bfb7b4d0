"""Resource Manager: a project, its IAM policy and its organisation policies."""

from stratiform.sandbox.core import (
    USER,
    ErrorShape,
    Json,
    Request,
    Service,
    listing,
    not_found,
    page,
    project_number,
    timestamp,
)
from stratiform.sandbox.core.world import PROJECT
from stratiform.sandbox.iam.policies import get_policy, set_policy
from stratiform.sandbox.projects import org_policies

SERVICE = Service(
    name="crm",
    title="Resource Manager",
    base="/crm/v1/",
    discovery="cloudresourcemanager.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT": "/crm/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDRESOURCEMANAGER": "/crm/",
    },
)

_ONE = "projects/{project}"
_OWNER = {"role": "roles/owner", "members": [f"user:{USER}"]}


@SERVICE.get(_ONE)
def get(request: Request) -> Json:
    stored = request.store.get(PROJECT, request.project)
    if stored is None:
        raise not_found(f"No project has the number {request.project}.")
    return {
        "projectNumber": project_number(request.project),
        "projectId": request.project,
        "lifecycleState": "ACTIVE",
        "name": request.project,
        "createTime": timestamp(stored["created"]),
    }


@SERVICE.post(f"{_ONE}:getAncestry")
def get_ancestry(request: Request) -> Json:
    return {"ancestor": [{"resourceId": {"type": "project", "id": request.project}}]}


@SERVICE.post(f"{_ONE}:getIamPolicy")
def get_iam_policy(request: Request) -> Json:
    return get_policy(request.store, request.path, [_OWNER])


@SERVICE.post(f"{_ONE}:setIamPolicy")
def set_iam_policy(request: Request) -> Json:
    policy = request.body.get("policy", {})
    if "auditconfigs" not in request.body.get("updateMask", "").replace("_", "").lower():
        policy["auditConfigs"] = get_iam_policy(request).get("auditConfigs")
    return set_policy(request.store, request.path, policy)


@SERVICE.post(f"{_ONE}:getOrgPolicy")
def get_org_policy(request: Request) -> Json:
    return org_policies.get(request.store, request.project, request.body.get("constraint", ""))


@SERVICE.post(f"{_ONE}:getEffectiveOrgPolicy")
def get_effective_org_policy(request: Request) -> Json:
    return org_policies.effective(request.store, request.project, request.body.get("constraint", ""))


@SERVICE.post(f"{_ONE}:setOrgPolicy")
def set_org_policy(request: Request) -> Json:
    return org_policies.put(request.store, request.project, request.body.get("policy", {}))


@SERVICE.post(f"{_ONE}:clearOrgPolicy")
def clear_org_policy(request: Request) -> None:
    org_policies.clear(request.store, request.project, request.body)


@SERVICE.post(f"{_ONE}:listOrgPolicies")
def list_org_policies(request: Request) -> Json:
    return listing("policies", page(request, org_policies.KIND, request.path))
