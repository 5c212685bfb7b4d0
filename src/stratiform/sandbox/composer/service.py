"""Where Composer is served, its operations and its list of images."""

from stratiform.sandbox.composer import images
from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import (
    Beta,
    ErrorShape,
    Json,
    Operation,
    Request,
    Service,
    invalid,
    listing,
    page,
    page_of,
    timestamp,
)

TYPE = "type.googleapis.com/google.cloud.orchestration.airflow.service.v1."
LOCATION = "projects/{project}/locations/{location}"


def _operation_view(operation: Operation) -> Json:
    metadata = {
        "@type": TYPE + "OperationMetadata",
        "state": "PENDING",
        "operationType": operation.verb,
        "resource": operation.target,
        "createTime": timestamp(operation.started),
        **operation.details,
    }
    if operation.done:
        metadata |= {"state": "FAILED" if operation.error else "SUCCEEDED", "endTime": timestamp(operation.ended)}
    return operation.long_running(metadata)


def _with_beta_types(answer: Json) -> Json:
    """An operation, or a list of them, whose metadata and response name their types in v1beta1."""
    if "operations" in answer:
        return answer | {"operations": [_with_beta_types(operation) for operation in answer["operations"]]}
    packed = {field: answer[field] for field in ("metadata", "response") if field in answer}
    return answer | {field: one | {"@type": one["@type"].replace(".v1.", ".v1beta1.")} for field, one in packed.items()}


SERVICE = Service(
    name="composer",
    title="Cloud Composer",
    base="/composer/v1/",
    discovery="composer.v1",
    beta=Beta("/composer/v1beta1/", "composer.v1beta1", show=lambda answer, query: _with_beta_types(answer)),
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_COMPOSER_CUSTOM_ENDPOINT": "/composer/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPOSER": "/composer/",
    },
    operation_view=_operation_view,
)


def location_path(request: Request) -> str:
    if request["location"] not in compute.REGIONS:
        raise invalid(f"Unexpected location: {request['location']}")
    return LOCATION.format_map(request.params)


@SERVICE.get(LOCATION + "/operations/{operation}")
def get_operation(request: Request) -> Json:
    return request.poll(request.path, f"No such operation found: {request.path}")


@SERVICE.get(LOCATION + "/operations")
def list_operations(request: Request) -> Json:
    found = page(request, SERVICE.operation_kind, location_path(request), view=SERVICE.show_operation)
    return listing("operations", found)


@SERVICE.get(LOCATION + "/imageVersions")
def list_image_versions(request: Request) -> Json:
    location_path(request)
    default = images.resolve(images.DEFAULT)
    versions = [
        {"imageVersionId": str(image), "supportedPythonVersions": ["3"]}
        | ({"isDefault": True} if image == default else {})
        for image in images.catalogue(past=request.flag("includePastReleases"))
    ]
    return listing("imageVersions", page_of(request, versions, key="imageVersionId"))
