"""Routes, network attachments and Shared VPC."""

from tests.sandbox.compute.client import REGION, ROOT, ZONE, nic

ATTACHMENTS = f"{REGION}/networkAttachments"
HOST = "projects/host"
GUEST = {"xpnResource": {"id": "demo", "type": "PROJECT"}}


def route(destination="192.168.0.0/16", **fields):
    return {"name": "out", "network": "global/networks/a", "destRange": destination, "nextHopIp": "10.1.0.9", **fields}


def attachment(*subnetworks):
    links = [f"{REGION}/subnetworks/{name}" for name in subnetworks]
    return {"name": "partner", "connectionPreference": "ACCEPT_AUTOMATIC", "subnetworks": links}


def test_a_route_may_be_wider_than_a_subnetwork_but_not_within_one(compute):
    compute.separate_subnets("a")
    for body, message in [
        (route("10.1.0.0/24"), "hides the address space"),
        (route("10.1.0.9/32"), "hides the address space"),
        (route(priority=65536), "from 0 to 65535"),
        (route(nextHopGateway="global/gateways/default-internet-gateway"), "exactly one next hop"),
        (route(nextHopIp=None, nextHopInstance="proxy"), "malformed"),
    ]:
        assert message in compute.refusal("POST", "global/routes", body).message
    made = compute.post("global/routes", route("10.0.0.0/8", nextHopIp=None, nextHopInstance=f"{ZONE}/instances/proxy"))
    assert made["nextHopInstance"] == f"{ROOT}{ZONE}/instances/proxy"
    compute.write("DELETE", f"{REGION}/subnetworks/a")
    assert "routes/out" in compute.refusal("DELETE", "global/networks/a").message


def test_a_network_attachment_holds_its_subnetwork_and_is_held_by_a_vm(compute):
    compute.separate_subnets("a", "b")
    assert "one network" in compute.refusal("POST", ATTACHMENTS, attachment("a", "b")).message
    assert "Required field" in compute.refusal("POST", ATTACHMENTS, attachment()).message
    link = compute.post(ATTACHMENTS, attachment("a"))["selfLink"]
    assert "cannot be changed" in compute.refusal("PATCH", link, attachment("b")).message
    assert "networkAttachments/partner" in compute.refusal("DELETE", f"{REGION}/subnetworks/a").message
    compute.vm("producer", networkInterfaces=[nic("b"), {"networkAttachment": link}])
    assert "instances/producer" in compute.refusal("DELETE", link).message


def test_a_network_attachment_holds_an_auto_mode_network(compute):
    compute.network("auto", autoCreateSubnetworks=True)
    compute.post(ATTACHMENTS, attachment("auto"))
    assert "networkAttachments/partner" in compute.refusal("DELETE", "global/networks/auto").message


def test_a_service_project_has_one_host(compute):
    assert "not a shared VPC host" in compute.refusal("POST", f"{HOST}/enableXpnResource", GUEST).message
    assert compute.post(f"{HOST}/enableXpnHost")["xpnProjectStatus"] == "HOST"
    compute.post(f"{HOST}/enableXpnResource", GUEST)
    assert compute.get("getXpnHost")["name"] == "host"
    assert compute.get(f"{HOST}/getXpnResources")["resources"] == [GUEST["xpnResource"]]

    compute.post("projects/rival/enableXpnHost")
    for path, body, message in [
        ("projects/rival/enableXpnResource", GUEST, "already attached to the host project 'host'"),
        ("projects/rival/disableXpnResource", GUEST, "not attached"),
        (f"{HOST}/enableXpnResource", {"xpnResource": {"id": "rival"}}, "already a Shared VPC host"),
        (f"{HOST}/enableXpnResource", {"xpnResource": {"id": "host"}}, "another project"),
        ("enableXpnHost", None, "already attached"),
        (f"{HOST}/disableXpnHost", None, "being used by 'projects/demo'"),
    ]:
        assert message in compute.refusal("POST", path, body).message


def test_a_service_project_stays_attached_while_its_vm_uses_the_hosts_subnetwork(compute):
    compute.post(f"{HOST}/enableXpnHost")
    compute.post(f"{HOST}/enableXpnResource", GUEST)
    vm = compute.vm("guest", networkInterfaces=[{"subnetwork": f"{HOST}/{REGION}/subnetworks/default"}])
    assert "instances/guest" in compute.refusal("POST", f"{HOST}/disableXpnResource", GUEST).message
    compute.write("DELETE", vm["selfLink"])
    compute.post(f"{HOST}/disableXpnResource", GUEST)
    assert compute.get("getXpnHost") == {}
    assert compute.post(f"{HOST}/disableXpnHost")["xpnProjectStatus"] != "HOST"
