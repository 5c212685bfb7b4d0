"""Metastore services, and the federations that join several of them."""

from collections.abc import Iterable
from ipaddress import IPv4Network
from typing import ClassVar

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import (
    ErrorShape,
    Json,
    Operation,
    Request,
    Service,
    failed_precondition,
    invalid,
    timestamp,
)
from stratiform.sandbox.iam.policies import serve_policies, serve_policies_at
from stratiform.sandbox.protojson import at
from stratiform.sandbox.standard import LOCATION, StandardCollection, get_operation

_PACKAGE = "google.cloud.metastore.v1"
_PRODUCER_RANGE = IPv4Network("10.126.0.0/16")


def _operation_view(operation: Operation) -> Json:
    metadata = {
        "@type": f"type.googleapis.com/{_PACKAGE}.OperationMetadata",
        "createTime": timestamp(operation.started),
        "target": operation.target,
        "verb": operation.verb.replace("patch", "update"),
        "apiVersion": "v1",
    }
    return operation.long_running(metadata | ({"endTime": timestamp(operation.ended)} if operation.done else {}))


SERVICE = Service(
    name="metastore",
    title="Dataproc Metastore",
    base="/metastore/v1/",
    discovery="metastore.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_DATAPROC_METASTORE_CUSTOM_ENDPOINT": "/metastore/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_METASTORE": "/metastore/",
    },
    request_ids=r"[-0-9a-fA-F]{36}",
    operation_view=_operation_view,
)
SERVICE.get(f"{LOCATION}/operations/{{operation}}")(get_operation)


class _Metastores(StandardCollection):
    id_pattern = r"[a-zA-Z][-a-zA-Z0-9_]{0,61}[a-zA-Z0-9]"
    type_prefix = _PACKAGE
    state_field = "state"

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        # A multi-region, such as "nam7", has no hyphen.
        if "-" in request["location"] and request["location"] not in compute.REGIONS:
            raise invalid(f"Dataproc Metastore has no location '{request['location']}'.")
        if old and old["state"] != self.ready_state:
            raise failed_precondition(f"{name} cannot be updated while it is {old['state']}.")


class Services(_Metastores):
    defaults: ClassVar = {
        "port": 9083,
        "releaseChannel": "STABLE",
        "databaseType": "MYSQL",
        "hiveMetastoreConfig": {"version": "3.1.2", "endpointProtocol": "THRIFT"},
        "telemetryConfig": {"logFormat": "JSON"},
    }

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        if "scalingConfig" not in body:
            body.setdefault("tier", "DEVELOPER")
        hive = body["hiveMetastoreConfig"]
        bucket = body["artifactGcsUri"] = f"gs://gcs-bucket-{name.rpartition('/')[2][:15].lower()}-{body['uid']}"
        warehouse = {"hive.metastore.warehouse.dir": f"{bucket}/hive-warehouse"}
        hive["configOverrides"] = warehouse | hive.get("configOverrides", {})
        if hive["endpointProtocol"] == "GRPC":
            body["endpointUri"] = _grpc_endpoint(body)
        else:
            body["endpointUri"] = f"thrift://{_PRODUCER_RANGE[int(body['uid'][:4], 16)]}:{body['port']}"
        consumers = at(body, "networkConfig.consumers", [])
        for consumer in consumers:
            consumer["endpointUri"] = body["endpointUri"]
        if not old and not consumers:
            network = compute.find_network(request.world, request.project, body.get("network", "default"))
            body["network"] = network["selfLink"].removeprefix(compute.url(""))

    def uses(self, body: Json) -> Iterable[str]:
        consumers = at(body, "networkConfig.consumers", [])
        return filter(None, [body.get("network"), *(consumer.get("subnetwork") for consumer in consumers)])

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if body.get("deletionProtection"):
            raise failed_precondition(f"{name} has deletion protection. Turn it off before you delete the service.")
        super().check_delete(request, name, body)


class Federations(_Metastores):
    required = ("version",)

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        body["endpointUri"] = _grpc_endpoint(body)

    def uses(self, body: Json) -> Iterable[str]:
        return [backend.get("name", "") for backend in body.get("backendMetastores", {}).values()]


def _grpc_endpoint(body: Json) -> str:
    return f"https://{body['uid']}.metastore.invalid:443"


SERVICES = Services(SERVICE, f"{LOCATION}/services").serve()
SERVICES.show("Metastores", {"State": "state", "Hive": "hiveMetastoreConfig.version", "Endpoint": "endpointUri"})
for _part in ("", "/databases/{database}", "/databases/{database}/tables/{table}"):
    serve_policies_at(SERVICE, f"{SERVICES.path}/{{id}}", SERVICES.addressed, part=_part)
FEDERATIONS = Federations(SERVICE, f"{LOCATION}/federations").serve()
FEDERATIONS.show("Metastore federations", {"State": "state", "Hive": "version", "Endpoint": "endpointUri"})
serve_policies(FEDERATIONS)
