"""Resource Manager: a project, its IAM policy and its organisation policies."""

from stratiform.sandbox.core import (
    USER,
    ErrorShape,
    Json,
    Request,
    Row,
    Service,
    World,
    listing,
    not_found,
    page,
    project_number,
    timestamp,
)
from stratiform.sandbox.core.world import PROJECT
from stratiform.sandbox.iam.policies import get_policy, granted, serve_policies_at, set_policy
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

SETTINGS = "crm.project"
ONE = "projects/{project}"
_OWNER = {"role": "roles/owner", "members": [f"user:{USER}"]}


def describe(world: World, project: str) -> Json:
    stored = world.store.get(PROJECT, project)
    if stored is None:
        raise not_found(f"No project has the number {project}.")
    return {
        "projectNumber": project_number(project),
        "projectId": project,
        "lifecycleState": "ACTIVE",
        "name": project,
        "createTime": timestamp(stored["created"]),
        **(world.store.get(SETTINGS, f"projects/{project}") or {}),
    }


@SERVICE.get(ONE)
def get(request: Request) -> Json:
    return describe(request.world, request.project)


@SERVICE.post(f"{ONE}:getAncestry")
def get_ancestry(request: Request) -> Json:
    line = [{"type": "project", "id": request.project}, get(request).get("parent")]
    return {"ancestor": [{"resourceId": one} for one in line if one]}


@SERVICE.post(f"{ONE}:getIamPolicy")
def get_iam_policy(request: Request) -> Json:
    return get_policy(request.store, request.path, [_OWNER])


@SERVICE.post(f"{ONE}:setIamPolicy")
def set_iam_policy(request: Request) -> Json:
    policy = request.body.get("policy", {})
    if "auditconfigs" not in request.body.get("updateMask", "").replace("_", "").lower():
        policy["auditConfigs"] = get_iam_policy(request).get("auditConfigs")
    return set_policy(request.store, request.path, policy)


SERVICE.post(f"{ONE}:testIamPermissions")(granted)
serve_policies_at(SERVICE, "organizations/{id}", lambda request: Row("crm.organization", request.path, {}), read="POST")


@SERVICE.post(f"{ONE}:getOrgPolicy")
def get_org_policy(request: Request) -> Json:
    return org_policies.get(request.store, request.project, request.body.get("constraint", ""))


@SERVICE.post(f"{ONE}:getEffectiveOrgPolicy")
def get_effective_org_policy(request: Request) -> Json:
    return org_policies.effective(request.store, request.project, request.body.get("constraint", ""))


@SERVICE.post(f"{ONE}:setOrgPolicy")
def set_org_policy(request: Request) -> Json:
    return org_policies.put(request.store, request.project, request.body.get("policy", {}))


@SERVICE.post(f"{ONE}:clearOrgPolicy")
def clear_org_policy(request: Request) -> None:
    org_policies.clear(request.store, request.project, request.body)


@SERVICE.post(f"{ONE}:listOrgPolicies")
def list_org_policies(request: Request) -> Json:
    return listing("policies", page(request, org_policies.KIND, request.path))
