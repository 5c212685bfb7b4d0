"""Cloud Billing. Every project is billed to one made-up account."""

from stratiform.sandbox.core import ErrorShape, Json, Request, Service

SERVICE = Service(
    name="billing",
    title="Cloud Billing",
    base="/billing/v1/",
    discovery="cloudbilling.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_CLOUD_BILLING_CUSTOM_ENDPOINT": "/billing/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDBILLING": "/billing/",
    },
)


@SERVICE.get("projects/{project}/billingInfo")
def get_billing_info(request: Request) -> Json:
    return {
        "name": request.path,
        "projectId": request.project,
        "billingAccountName": "billingAccounts/000000-000000-000000",
        "billingEnabled": True,
    }
