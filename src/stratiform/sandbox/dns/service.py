"""Cloud DNS's conventions: its errors, its quotas and its two kinds of operation."""

from stratiform.sandbox.core import (
    USER,
    ApiError,
    Beta,
    ErrorShape,
    Json,
    Operation,
    Request,
    Service,
    invalid,
    project_number,
    timestamp,
)

ZONE = "dns.zone"
RECORD_SET = "dns.record_set"
CHANGE = "change"
QUOTA = {
    "managedZones": 10_000,
    "rrsetsPerManagedZone": 10_000,
    "rrsetAdditionsPerChange": 1_000,
    "rrsetDeletionsPerChange": 1_000,
    "totalRrdataSizePerChange": 100_000,
    "resourceRecordsPerRrset": 100,
    "nameserversPerDelegation": 8,
}


def _operation_view(operation: Operation) -> Json:
    progress = {"startTime": timestamp(operation.started), "status": "done" if operation.done else "pending"}
    if operation.verb == CHANGE:
        return {**operation.details, **progress, "kind": "dns#change"}
    return {**operation.details, **progress, "user": USER, "type": "UPDATE", "kind": "dns#operation"}


SERVICE = Service(
    name="dns",
    title="Cloud DNS",
    base="/dns/v1/",
    discovery="dns.v1",
    beta=Beta("/dns/v1beta2/", "dns.v1beta2"),
    errors=ErrorShape.LEGACY,
    endpoints={
        # Older releases of hashicorp/google cut "/dns/" out of this URL, and crash on what is left.
        "GOOGLE_DNS_CUSTOM_ENDPOINT": "/cloud-dns/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_DNS": "/dns/v1/",
    },
    operation_view=_operation_view,
    page_size=1_000,
)


@SERVICE.get("projects/{project}")
def get_project(request: Request) -> Json:
    quota = {**QUOTA, "kind": "dns#quota"}
    return {"id": request.project, "number": project_number(request.project), "quota": quota, "kind": "dns#project"}


def operate(request: Request, name: str, verb: str, zone: str, **details: object) -> Json:
    """DNS operations have nowhere to report an error, so one that is made to fail is refused instead."""
    if request.operation_failure:
        raise request.operation_failure
    return request.operate(name, verb, zone, then=None, failed=None, **details)


def within(quota: str, amount: int) -> None:
    if amount > QUOTA[quota]:
        message = f"The change would exceed quota for '{quota}': the limit is {QUOTA[quota]}."
        raise ApiError(403, message, reason="quotaExceeded")


def bad_value(field: str, value: object) -> ApiError:
    return invalid(f"Invalid value for '{field}': '{value}'")


def required(field: str) -> ApiError:
    return invalid(f"The '{field}' parameter is required but was missing.", "required")


def absent(field: str, name: str) -> ApiError:
    return ApiError(404, f"The '{field}' resource named '{name}' does not exist.")


def duplicate(field: str, name: str) -> ApiError:
    return ApiError(409, f"The resource '{field}' named '{name}' already exists")
