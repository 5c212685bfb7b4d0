"""Type name to resource type. A service's code loads when one of its types is first used."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar

from stratiform.engine import Reader, ResourceType
from stratiform.engine.compat.catalog_type import CatalogHandler

T = TypeVar("T")


class _Lazy(Mapping[str, T], Generic[T]):
    def __init__(self, classes: dict[str, str], mixin: type = object) -> None:
        self._classes, self._mixin = classes, mixin
        self._loaded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            module, _, attribute = self._classes[name].partition(":")
            declared = getattr(import_module(f"stratiform.services.{module}"), attribute)
            self._loaded[name] = type(attribute, (declared, self._mixin), {})()
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)


def short_name(type_name: str) -> str:
    """A type's name without `google_` or `stratiform_`, as the other front ends have it."""
    return type_name.partition("_")[2]


RESOURCES: Mapping[str, ResourceType] = _Lazy(
    {
        "google_composer_environment": "composer.environment:Environment",
        "google_compute_instance_from_template": "compute.instance_from_template:InstanceFromTemplate",
        "google_compute_instance_template": "compute.instance_template:InstanceTemplate",
        "google_compute_network": "compute.network:Network",
        "google_compute_subnetwork": "compute.subnetwork:Subnetwork",
        "google_dataproc_autoscaling_policy": "dataproc.autoscaling_policy:AutoscalingPolicy",
        "google_dataproc_batch": "dataproc.batch:Batch",
        "google_dataproc_cluster": "dataproc.cluster:Cluster",
        "google_dataproc_job": "dataproc.job:Job",
        "google_dns_managed_zone": "dns.managed_zone:ManagedZone",
        "google_dns_record_set": "dns.record_set:RecordSet",
        "stratiform_dns_records": "dns.records:Records",
    },
    mixin=CatalogHandler,
)

DATA_SOURCES: Mapping[str, Reader] = _Lazy(
    {
        "google_client_config": "client_config:ClientConfig",
        "google_composer_environment": "composer.environment:EnvironmentReader",
        "google_compute_image": "compute.image:Image",
        "google_compute_instance": "compute.instance:InstanceReader",
        "google_compute_zones": "compute.zones:Zones",
        "google_dataproc_cluster": "dataproc.cluster:ClusterReader",
    }
)

EPHEMERAL_RESOURCES: Mapping[str, Reader] = _Lazy(
    {"stratiform_composer_gke_credentials": "composer.gke_credentials:GkeCredentials"}
)
