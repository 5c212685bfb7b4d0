"""The GKE cluster that Composer 1 and 2 run on. Composer owns it, so it is only ever read."""

import re

from stratiform.cloud import ApiError, Client, path_to
from stratiform.engine.decode import decode
from stratiform.schema import Declaration, block, text
from stratiform.values import Json, State, amended, dig

PERMISSION = "container.clusters.get"
_PATH = "projects/{project}/locations/{location}/clusters/{name}"

# fmt: off
_CLUSTER = Declaration("cluster", "", [
    text("gke_id", f"The cluster's id, `{_PATH}`. Every `gke_` attribute is null on Composer 3.",
         api=None, output=True),
    text("gke_name", "The cluster's name.", api="name", output=True),
    text("gke_location", "The cluster's region or zone.", api="location", output=True),
    text("gke_self_link", "The cluster's URL.", api="selfLink", output=True),
    text("gke_endpoint", "The address of the Kubernetes API server, without `https://`.", api="endpoint", output=True),
    text("gke_label_fingerprint", "A hash of the cluster's labels.", api="labelFingerprint", output=True),
    text("gke_master_version", "The control plane's Kubernetes version.", api="currentMasterVersion", output=True),
    text("gke_tpu_ipv4_cidr_block", "The range kept for TPUs, which is usually empty.",
         api="tpuIpv4CidrBlock", output=True),
    text("gke_services_ipv4_cidr", "The range of the cluster's Services.", api="servicesIpv4Cidr", output=True),
    block("gke_maintenance_policy", "When GKE may work on the cluster. Empty if any time will do.",
            api="maintenancePolicy.window", output=True, fields=[
        block("daily_maintenance_window", "Empty unless the window is a daily one.", [
            text("start_time", "When it opens, as HH:MM in GMT."),
            text("duration", "How long it lasts, such as `PT4H0M0S`."),
        ]),
    ]),
    block("gke_master_auth", "The control plane's certificates, each as base64 of its PEM.",
            api="masterAuth", output=True, fields=[
        text("client_certificate", "A client's certificate. Current clusters issue none."),
        text("client_key", "That certificate's private key.", sensitive=True),
        text("cluster_ca_certificate", "The authority that signed the API server's certificate."),
    ]),
])
# fmt: on

ATTRIBUTES = [field._replace(api=None, not_in_upstream=True) for field in _CLUSTER.fields]


def cluster_of(environment: Json) -> str | None:
    """The path of a live environment's cluster. Composer 1 spells it with `zones`."""
    form = r"projects/(?P<project>[^/]+)/(?:zones|locations)/(?P<location>[^/]+)/clusters/(?P<name>[^/]+)$"
    found = re.search(form, dig(environment, "config.gkeCluster") or "")
    return path_to(_PATH, found.groupdict()) if found else None


def read(gke: Client, path: str) -> State:
    cluster = gke.find(path)
    if cluster is None:
        raise ApiError("GET", path, 404, None, "GKE has no such cluster.")
    attributes = amended(decode(_CLUSTER.fields, cluster, None), gke_id=path)
    window = dig(cluster, "maintenancePolicy.window") or {}
    if not window.keys() & {"dailyMaintenanceWindow", "recurringWindow"}:
        attributes["gke_maintenance_policy"] = []
    return attributes
