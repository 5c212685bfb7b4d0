"""The protocol's calls, each a thin translation to the engine. Methods carry the protocol's names."""

import json
import threading
from typing import Any

from stratiform.catalog import DATA_SOURCES, EPHEMERAL_RESOURCES, RESOURCES
from stratiform.engine import PROVIDER, Provider, Reader, Session
from stratiform.engine.clean import clean
from stratiform.engine.validate import validate
from stratiform.plugin import identities, schemas, wire
from stratiform.plugin.lifecycle import Lifecycle, Result
from stratiform.plugin.notes import NoteFiles
from stratiform.plugin.remedies import TerraformRemedies
from stratiform.plugin.upgrade import conform, upgrade
from stratiform.plugin.wire import Message, pack, unpack, unpack_or_none
from stratiform.schema import Declaration, text
from stratiform.values import Diagnostics, Problem, State

_PROVIDER_META = Declaration(
    "provider_meta", "", [text("module_name", "The module's name, which is not sent anywhere.")]
)

# Upstream fills in omitted blocks and defaults arguments that are not computed. Its configurations and state only
# work if we do too, and Terraform allows it only with this flag, which is meant for HashiCorp's own SDK.
_LEGACY = {"legacy_type_system": True}


class Calls:
    def __init__(self) -> None:
        self._stop = threading.Event()
        self._provider: Provider
        self._lifecycle: Lifecycle

    def GetProviderSchema(self, _: Any) -> Message:
        return {
            "provider": schemas.schema(PROVIDER),
            "provider_meta": schemas.schema(_PROVIDER_META),
            "resource_schemas": {name: schemas.schema(each.resource) for name, each in RESOURCES.items()},
            "data_source_schemas": {name: schemas.schema(each.declaration) for name, each in DATA_SOURCES.items()},
            "ephemeral_resource_schemas": {
                name: schemas.schema(each.declaration) for name, each in EPHEMERAL_RESOURCES.items()
            },
            "server_capabilities": {"get_provider_schema_optional": True, "move_resource_state": True},
        }

    def GetResourceIdentitySchemas(self, _: Any) -> Message:
        resources = filter(identities.is_served, (kind.resource for kind in RESOURCES.values()))
        return {"identity_schemas": {each.name: identities.schema(each) for each in resources}}

    def ValidateProviderConfig(self, request: Any) -> Message:
        return _validated(PROVIDER, request)

    def ValidateResourceConfig(self, request: Any) -> Message:
        return _validated(RESOURCES[request.type_name].resource, request)

    def ValidateDataResourceConfig(self, request: Any) -> Message:
        return _validated(DATA_SOURCES[request.type_name].declaration, request)

    def ValidateEphemeralResourceConfig(self, request: Any) -> Message:
        return _validated(EPHEMERAL_RESOURCES[request.type_name].declaration, request)

    def ConfigureProvider(self, request: Any) -> Message:
        self._provider = Provider(unpack(request.config), stop=self._stop, remedies=TerraformRemedies())
        self._lifecycle = Lifecycle(self._provider, NoteFiles())
        return {}

    def UpgradeResourceState(self, request: Any) -> Message:
        state = _upgraded(request)
        # The protocol lets this call come before the provider is configured.
        if hasattr(self, "_lifecycle"):
            self._lifecycle.note_stored(RESOURCES[request.type_name], state)
        return {"state": pack(state)}

    def MoveResourceState(self, request: Any) -> Message:
        """Terraform calls this for a `moved` block that also changes the provider."""
        if request.source_type_name != request.type_name:
            detail = f"A {request.source_type_name} cannot become a {request.type_name}. Use `removed` and `import`."
            raise Problem("The types differ", detail)
        return _response(request, Result(_upgraded(request), request.private, Diagnostics()))

    def UpgradeResourceIdentity(self, request: Any) -> Message:
        if not request.raw.json:
            # OpenTofu and older releases store none. The next read supplies it.
            return {}
        resource, stored = RESOURCES[request.type_name].resource, json.loads(request.raw.json)
        return {"identity": {"identity_data": pack({name: stored.get(name) for name in resource.identity})}}

    def ReadResource(self, request: Any) -> Message:
        kind, stored = RESOURCES[request.type_name], unpack(request.current_state)
        return _response(request, self._lifecycle.read(kind, stored, request.private))

    def PlanResourceChange(self, request: Any) -> Message:
        config, prior = unpack_or_none(request.config), unpack_or_none(request.prior_state)
        if config is None:
            return {"state": pack(None), "private": request.prior_private} | _LEGACY
        plan, private = self._lifecycle.plan(RESOURCES[request.type_name], config, prior, request.prior_private)
        response = _response(request, Result(plan.planned, private, Diagnostics(plan.diagnostics)))
        return response | {"requires_replace": map(wire.attribute_path, plan.replace)} | _LEGACY

    def ApplyResourceChange(self, request: Any) -> Message:
        prior, planned = unpack_or_none(request.prior_state), unpack_or_none(request.planned_state)
        kind = RESOURCES[request.type_name]
        return _response(request, self._lifecycle.apply(kind, prior, planned, request.planned_private)) | _LEGACY

    def ImportResourceState(self, request: Any) -> Message:
        target = request.id or unpack(request.identity.identity_data) or ""
        imported = _response(request, self._lifecycle.begin_import(RESOURCES[request.type_name], target))
        return {
            "diagnostics": imported.pop("diagnostics"),
            "imported_resources": [imported | {"type_name": request.type_name}],
        }

    def ReadDataSource(self, request: Any) -> Message:
        return self._read(DATA_SOURCES[request.type_name], request, "state")

    def OpenEphemeralResource(self, request: Any) -> Message:
        return self._read(EPHEMERAL_RESOURCES[request.type_name], request, "result")

    def CloseEphemeralResource(self, _: Any) -> Message:
        return {}

    def StopProvider(self, _: Any) -> Message:
        self._stop.set()
        return {}

    def _read(self, reader: Reader, request: Any, key: str) -> Message:
        session, fields, config = Session(self._provider), reader.declaration.fields, unpack(request.config)
        found = reader.read(session, clean(fields, config))
        # Terraform insists that an ephemeral resource returns its arguments as they were typed.
        typed = {name: value for name, value in config.items() if value and key == "result"}
        return {
            key: pack(conform(fields, State({**config, **found, **typed}))),
            "diagnostics": wire.diagnostics(session.diagnostics),
        }


def _upgraded(request: Any) -> State:
    if not request.raw.json:
        detail = "Run `terraform apply -refresh-only` with hashicorp/google once, which rewrites it."
        raise Problem("This state is in the format of Terraform 0.11", detail)
    return upgrade(RESOURCES[request.type_name].resource, request.version, json.loads(request.raw.json))


def _validated(declaration: Declaration, request: Any) -> Message:
    return {"diagnostics": wire.diagnostics(validate(declaration, unpack(request.config)))}


def _response(request: Any, result: Result) -> Message:
    return {
        "state": pack(result.state),
        "private": result.private,
        "identity": identities.of(RESOURCES[request.type_name].resource, result.state),
        "diagnostics": wire.diagnostics(result.diagnostics),
    }
