import pytest

from tests.sandbox.compute.client import REGION, ROOT

ADDRESSES = "global/addresses"


def peering(peer, **fields):
    settings = {"name": f"to-{peer}", "network": f"global/networks/{peer}", "exchangeSubnetRoutes": True}
    return {"networkPeering": settings | fields}


def peer(compute, network, other):
    return compute.post(f"global/networks/{network}/addPeering", peering(other))


def states(compute, network):
    return [one["state"] for one in compute.get(f"global/networks/{network}").get("peerings", [])]


def private_range(name, **fields):
    return {"name": name, "addressType": "INTERNAL", "purpose": "VPC_PEERING", "network": "global/networks/a", **fields}


def test_a_peering_is_active_while_both_sides_exist(compute):
    compute.separate_subnets("a", "b")
    assert peer(compute, "a", "b")["peerings"][0]["network"] == f"{ROOT}global/networks/b"
    assert (states(compute, "a"), states(compute, "b")) == (["INACTIVE"], [])
    peer(compute, "b", "a")
    assert states(compute, "a") == states(compute, "b") == ["ACTIVE"]

    compute.write("DELETE", f"{REGION}/subnetworks/b")
    compute.write("DELETE", "global/networks/b")
    compute.network("b")
    assert (states(compute, "a"), states(compute, "b")) == (["INACTIVE"], [])
    assert "peerings" not in compute.post("global/networks/a/removePeering", {"name": "to-b"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (peering("a"), "with itself"),
        (peering("c", name="to-b"), "already a peering with the name"),
        (peering("b", name="again"), "already a peering 'to-b'"),
        (peering("c", exchangeSubnetRoutes=False), "must be true"),
        (peering("c", name="Upper"), "regex"),
        (peering("c", network="c"), "malformed"),
    ],
)
def test_peerings_that_are_refused(compute, body, message):
    compute.network("a")
    peer(compute, "a", "b")
    assert message in compute.refusal("POST", "global/networks/a/addPeering", body).message


def test_a_new_peer_may_overlap_neither_the_network_nor_its_other_peers(compute):
    compute.separate_subnets("a", "b")
    peer(compute, "a", "b")
    peer(compute, "b", "a")
    for name, cidr in [("like-a", "10.1.0.0/16"), ("like-b", "10.2.0.128/25")]:
        compute.network(name)
        compute.subnet(name, name, cidr)
        peer(compute, "a", name)
        assert cidr in compute.refusal("POST", f"global/networks/{name}/addPeering", peering("a")).message


def test_a_failed_operation_leaves_the_peerings_as_they_were(sandbox, compute):
    compute.network("a")
    before = peer(compute, "a", "b")
    for method, verb, body in [
        ("POST", "addPeering", peering("c")),
        ("PATCH", "updatePeering", peering("b", exportCustomRoutes=True)),
        ("POST", "removePeering", {"name": "to-b"}),
    ]:
        sandbox.fault(path=f"{verb}$", action="fail_operation")
        assert "error" in compute.finish(method, f"global/networks/a/{verb}", body)
        assert compute.get("global/networks/a") == before


def test_a_private_range_keeps_clear_of_the_networks_other_ranges(compute):
    compute.network("a")
    compute.subnet("high", "a", "10.127.3.0/24")
    made = [
        compute.post(ADDRESSES, private_range(f"range-{index}", prefixLength=length))
        for index, length in enumerate([16, 16, 20])
    ]
    assert [one["address"] for one in made] == ["10.126.0.0", "10.125.0.0", "10.127.240.0"]
    for fields, message in [
        ({"address": "10.126.4.0", "prefixLength": 24}, "addresses/range-0"),
        ({"address": "10.127.0.0", "prefixLength": 20}, "subnetworks/high"),
        ({"address": "10.9.0.1", "prefixLength": 24}, "no host bits"),
        ({"prefixLength": 9}, "No range of that size"),
        ({}, "prefixLength"),
    ]:
        assert message in compute.refusal("POST", ADDRESSES, private_range("refused", **fields)).message
    assert "addresses/range-0" in compute.refusal("DELETE", "global/networks/a").message


def test_global_and_regional_external_addresses_share_one_pool(compute):
    first = compute.post(ADDRESSES, {"name": "first"})
    taken = compute.refusal("POST", f"{REGION}/addresses", {"name": "second", "address": first["address"]})
    assert "global/addresses/first" in taken.message
    assert compute.post(ADDRESSES, {"name": "six", "ipVersion": "IPV6"})["address"].startswith("2001:db8:")
    assert list(compute.get("aggregated/addresses")["items"]) == ["global"]
