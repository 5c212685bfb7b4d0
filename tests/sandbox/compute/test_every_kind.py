"""What holds for every kind: unknown fields, IAM policies and the page."""

import re

import pytest

from stratiform.sandbox.compute import SERVICE
from tests.sandbox.compute.client import DEBIAN, REGION, ZONE, boot_disk, vm_body
from tests.support.discovery import api
from tools.sandbox_methods import method_of

CHECK = {"type": "TCP", "tcpHealthCheck": {}}
MANAGER = {"instanceTemplate": "global/instanceTemplates/sample", "name": "managed"}
NETWORK = {"network": "global/networks/sample"}
MACHINE = {"machineType": "e2-small", "disks": [boot_disk()], "networkInterfaces": [{}]}
# A sound body for each collection, in an order in which they can be made.
SAMPLES = {
    "global/networks": {"autoCreateSubnetworks": False},
    f"{REGION}/subnetworks": {"ipCidrRange": "10.1.0.0/24", **NETWORK},
    "global/routes": {"destRange": "192.168.0.0/16", "nextHopIp": "10.1.0.9", **NETWORK},
    "global/addresses": {},
    f"{REGION}/networkAttachments": {
        "connectionPreference": "ACCEPT_AUTOMATIC",
        "subnetworks": [f"{REGION}/subnetworks/sample"],
    },
    "global/images": {"sourceImage": DEBIAN},
    f"{ZONE}/disks": {},
    f"{REGION}/disks": {"replicaZones": [ZONE, "zones/us-central1-f"]},
    f"{ZONE}/instances": vm_body("vm"),
    "global/instanceTemplates": {"properties": MACHINE},
    f"{ZONE}/instanceGroups": {},
    **{f"{scope}/instanceGroupManagers": MANAGER for scope in (ZONE, REGION)},
    **{
        f"{scope}/autoscalers": {
            "target": f"{scope}/instanceGroupManagers/managed",
            "autoscalingPolicy": {"maxNumReplicas": 1},
        }
        for scope in (ZONE, REGION)
    },
    "global/healthChecks": CHECK,
    f"{REGION}/healthChecks": CHECK,
    "global/httpHealthChecks": {},
    "global/httpsHealthChecks": {},
    "global/backendServices": {},
    f"{REGION}/backendServices": {},
    f"{ZONE}/reservations": {"specificReservation": {"count": 1, "instanceProperties": {"machineType": "e2-small"}}},
    f"{REGION}/nodeTemplates": {"nodeType": "n1-node-96-624"},
    f"{ZONE}/nodeGroups?initialNodeCount=1": {"nodeTemplate": f"{REGION}/nodeTemplates/sample"},
    f"{ZONE}/storagePools": {"storagePoolType": "hyperdisk-balanced", "poolProvisionedCapacityGb": 10240},
    f"{REGION}/resourcePolicies": {"groupPlacementPolicy": {"vmCount": 2}},
}
VIEWER = {"bindings": [{"role": "roles/compute.viewer", "members": ["user:ada@example.com"]}]}


def make(compute, collection):
    return compute.post(collection, {"name": "sample", **SAMPLES[collection]})["selfLink"]


@pytest.fixture
def samples(compute):
    """The link to one object in each collection."""
    return {collection: make(compute, collection) for collection in SAMPLES}


def test_unknown_fields_are_refused(sandbox, compute):
    with sandbox.malformed():
        for collection, body in SAMPLES.items():
            refusal = compute.refusal("POST", collection, {"name": "sample", **body, "colour": "red"})
            assert 'Unknown name "colour"' in refusal.message


def test_every_kind_that_google_gives_a_policy_has_one_that_goes_with_it(compute, samples):
    resources = api("compute.v1").document["resources"]
    inserts = [route for route in SERVICE.routes if method_of(SERVICE, route).id.endswith(".insert")]
    paths = {
        route.template.removeprefix("projects/{project}/").format(region="us-central1", zone="us-central1-a")
        for route in inserts
        if "getIamPolicy" in resources[method_of(SERVICE, route).id.split(".")[1]]["methods"]
    }
    protected = [collection for collection in SAMPLES if collection.partition("?")[0] in paths]
    assert len(protected) == len(paths) >= 14

    for link in map(samples.get, protected):
        policy = {"policy": VIEWER | {"etag": compute.get(f"{link}/getIamPolicy")["etag"]}}
        compute.call("POST", f"{link}/setIamPolicy", policy)
        assert compute.get(f"{link}/getIamPolicy")["bindings"] == VIEWER["bindings"]
        assert compute.refusal("POST", f"{link}/setIamPolicy", policy).status == 409

    for link in reversed(samples.values()):
        compute.write("DELETE", link)
    assert {compute.refusal("GET", f"{samples[one]}/getIamPolicy").status for one in protected} == {404}
    for collection in SAMPLES:
        make(compute, collection)
    assert not any("bindings" in compute.get(f"{samples[one]}/getIamPolicy") for one in protected)


def test_the_page_lists_the_kinds(sandbox, compute, samples):
    peering = {"name": "outward", "network": "global/networks/default", "exchangeSubnetRoutes": True}
    compute.post("global/networks/sample/addPeering", {"networkPeering": peering})
    compute.post("enableXpnHost")
    html = sandbox.send("GET", "/").content.decode()
    sections = [" ".join(re.sub("<.*?>", " ", part, flags=re.S).split()) for part in re.split("<h3[^>]*>", html)]
    for title, line in {
        "Peerings": "outward sample projects/demo/global/networks/default INACTIVE",
        "Routes": "sample sample 192.168.0.0/16 10.1.0.9 1000",
        "Shared VPC": "host project demo",
        "Managed instance groups": "managed us-central1 sample 1 managed us-central1-a sample 1",
        "Unmanaged instance groups": "sample us-central1-a 0",
        "Autoscalers": "sample us-central1-a managed ON 1 1",
        "Health checks": "sample global TCP 5 sample us-central1 TCP 5",
        "Legacy HTTP health checks": "sample global 80 /",
        "Legacy HTTPS health checks": "sample global 443 /",
        "Backend services": "sample global HTTP sample us-central1 TCP",
        "Reservations": "sample us-central1-a e2-small 1 0",
        "Node templates": "sample us-central1 n1-node-96-624",
        "Node groups": "sample us-central1-a sample 1",
        "Storage pools": "sample us-central1-a 10240 0",
        "Resource policies": "sample us-central1",
        "Network attachments": "sample us-central1 sample ACCEPT_AUTOMATIC",
        "Static addresses": "sample global 198.18.",
    }.items():
        assert line in next(section for section in sections if section.startswith(title))
