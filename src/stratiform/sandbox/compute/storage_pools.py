"""Hyperdisk storage pools. They count their disks, and never run out of space."""

from typing import ClassVar

from stratiform.sandbox.compute.labels import fill_labels
from stratiform.sandbox.compute.links import last, scope_of, url
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import ZONAL
from stratiform.sandbox.core import Json, Row, World

_TYPES = ("hyperdisk-balanced", "hyperdisk-throughput")


class StoragePools(Resources):
    fixed = ("storagePoolType", "capacityProvisioningType", "performanceProvisioningType")
    required_fields = ("storagePoolType", "poolProvisionedCapacityGb")
    defaults: ClassVar = {"capacityProvisioningType": "STANDARD", "performanceProvisioningType": "STANDARD"}
    outputs: ClassVar = {"state": "READY"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        # A pool has labels, but no setLabels method.
        fill_labels(body)
        if last(body["storagePoolType"]) not in _TYPES:
            raise bad_field("storagePoolType", body["storagePoolType"], f"Must be {' or '.join(_TYPES)}.")
        body["storagePoolType"] = url(f"{scope_of(name)}/storagePoolTypes/{last(body['storagePoolType'])}")

    def view(self, world: World, row: Row) -> Json:
        sizes = [int(disk.body["sizeGb"]) for disk in world.store.tagged(f"uses:{row.name}")]
        usage = {"diskCount": str(len(sizes)), "totalProvisionedDiskCapacityGb": str(sum(sizes))}
        return row.body | {"status": usage, "resourceStatus": usage}


STORAGE_POOLS = StoragePools("storagePool", ZONAL).serve("create", "get", "list", "aggregate", "patch", "delete")
