import pytest

from tests.sandbox.compute.client import REGION, ZONE, nic

SUBNETS = f"{REGION}/subnetworks"


def refused_subnet(compute, network, cidr, **fields):
    body = {"name": "refused", "network": f"global/networks/{network}", "ipCidrRange": cidr, **fields}
    return compute.refusal("POST", SUBNETS, body).message


def test_an_auto_mode_network_comes_and_goes_with_its_subnets_and_routes(compute):
    routes = compute.names("global/routes")
    network = compute.network("auto", autoCreateSubnetworks=True)
    assert len(network["subnetworks"]) == len(compute.names("regions"))
    assert compute.get(f"{SUBNETS}/auto")["ipCidrRange"] == "10.128.0.0/20"
    assert "auto mode" in compute.refusal("DELETE", f"{SUBNETS}/auto").message
    assert "10.128.0.0/9" in refused_subnet(compute, "auto", "10.250.0.0/24")
    compute.write("DELETE", "global/networks/auto")
    assert (compute.names(SUBNETS), compute.names("global/routes")) == (["default"], routes)


def test_things_in_use_cannot_be_deleted(compute):
    compute.separate_subnets("a")
    compute.vm("user", networkInterfaces=[nic("a")])
    compute.post("global/firewalls", {"name": "f", "network": "global/networks/a", "denied": [{"IPProtocol": "all"}]})
    for used in (f"{ZONE}/disks/user", f"{SUBNETS}/a", "global/networks/a"):
        assert compute.refusal("DELETE", used).reason == "resourceInUseByAnotherResource"
    for user in (f"{ZONE}/instances/user", "global/firewalls/f", f"{SUBNETS}/a"):
        assert compute.refusal("DELETE", "global/networks/a").reason == "resourceInUseByAnotherResource"
        compute.write("DELETE", user)
    compute.write("DELETE", "global/networks/a")


def test_bad_subnets_are_refused(compute):
    compute.separate_subnets("a")
    overlapping = [{"rangeName": "pods", "ipCidrRange": "10.9.0.128/25"}]
    assert "conflicts" in refused_subnet(compute, "a", "10.1.0.128/25")
    assert "conflicts" in refused_subnet(compute, "a", "10.9.0.0/24", secondaryIpRanges=overlapping)
    assert "CIDR" in refused_subnet(compute, "a", "10.9.0.1/24")
    assert "29" in refused_subnet(compute, "a", "10.9.0.0/30")
    assert "not found" in refused_subnet(compute, "absent", "10.9.0.0/24")
    assert "Ula" in refused_subnet(compute, "a", "10.9.0.0/24", stackType="IPV4_IPV6", ipv6AccessType="INTERNAL")


def test_a_subnet_only_grows(compute):
    compute.separate_subnets("a")
    compute.subnet("neighbour", "a", "10.1.2.0/24")
    expand = f"{SUBNETS}/a/expandIpCidrRange"
    assert "larger" in compute.refusal("POST", expand, {"ipCidrRange": "10.1.0.0/25"}).message
    assert "conflicts" in compute.refusal("POST", expand, {"ipCidrRange": "10.1.0.0/22"}).message
    assert compute.post(expand, {"ipCidrRange": "10.1.0.0/23"})["ipCidrRange"] == "10.1.0.0/23"
    assert len(compute.names("global/routes", filter='destRange = "10.1.0.0/23"')) == 1


def test_patching_secondary_ranges(compute):
    compute.network("a")
    pods, other = ({"rangeName": name, "ipCidrRange": f"10.{n}.0.0/16"} for n, name in [(4, "pods"), (5, "other")])
    fresh = {"fingerprint": compute.subnet("a", "a", "10.1.0.0/24", secondaryIpRanges=[pods])["fingerprint"]}
    compute.vm(
        "user", networkInterfaces=[nic("a", aliasIpRanges=[{"subnetworkRangeName": "pods", "ipCidrRange": "/24"}])]
    )
    path = f"{SUBNETS}/a"
    assert "add and remove" in compute.refusal("PATCH", path, {**fresh, "secondaryIpRanges": [other]}).message
    assert "instances/user" in compute.refusal("PATCH", path, {**fresh, "secondaryIpRanges": []}).message
    assert len(compute.write("PATCH", path, {**fresh, "secondaryIpRanges": [pods, other]})["secondaryIpRanges"]) == 2
    assert compute.refusal("PATCH", path, {**fresh, "secondaryIpRanges": [pods]}).status == 412


def patch_of_ranges(compute, *ranges):
    return {"fingerprint": compute.get(f"{SUBNETS}/a")["fingerprint"], "secondaryIpRanges": list(ranges)}


def test_a_secondary_range_cannot_be_given_other_addresses(compute):
    compute.network("a")
    pods = {"rangeName": "pods", "ipCidrRange": "10.4.0.0/16"}
    compute.subnet("a", "a", "10.1.0.0/24", secondaryIpRanges=[pods])
    moved = patch_of_ranges(compute, pods | {"ipCidrRange": "10.5.0.0/16"})
    assert "cannot be modified" in compute.refusal("PATCH", f"{SUBNETS}/a", moved).message
    assert compute.get(f"{SUBNETS}/a")["secondaryIpRanges"] == [pods]


@pytest.mark.parametrize("repeated", [{"ipCidrRange": "100.64.0.0/24"}, {}])
def test_a_range_from_an_internal_range_gets_free_addresses_wherever_it_is_listed(compute, repeated):
    internal = "networkconnectivity.googleapis.com/projects/demo/locations/global/internalRanges/"
    old, new = ({"rangeName": name, "reservedInternalRange": internal + name} for name in ("old", "new"))
    compute.network("a")
    compute.subnet("a", "a", "10.1.0.0/24", secondaryIpRanges=[old])
    ranges = compute.write("PATCH", f"{SUBNETS}/a", patch_of_ranges(compute, new, old | repeated))["secondaryIpRanges"]
    assert ranges == [new | {"ipCidrRange": "100.64.1.0/24"}, old | {"ipCidrRange": "100.64.0.0/24"}]


@pytest.mark.parametrize("compare", [True, False])
def test_legacy_mode_takes_no_value_for_comparing_med(compute, compare):
    path, med = "global/networks/a", {"bgpAlwaysCompareMed": compare}
    legacy, standard = ({"bgpBestPathSelectionMode": mode} for mode in ("LEGACY", "STANDARD"))
    assert "STANDARD" in compute.refusal("POST", "global/networks", {"name": "a", "routingConfig": med}).message
    compute.network("a", routingConfig=standard | med)
    assert "bgpAlwaysCompareMed" in compute.refusal("PATCH", path, {"routingConfig": legacy}).message
    cleared = compute.write("PATCH", path, {"routingConfig": legacy | {"bgpAlwaysCompareMed": None}})
    assert cleared["routingConfig"] == legacy | {"routingMode": "REGIONAL"}
