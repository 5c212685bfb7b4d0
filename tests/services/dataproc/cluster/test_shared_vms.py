"""A refresh of many clusters lists their zone's VMs once."""

import pytest

from tests.services.dataproc.clusters import TYPE, addresses, cluster, vms


@pytest.fixture
def clusters(driver):
    config = cluster(gce_cluster_config={"zone": "us-central1-a"})
    return [driver.resource(TYPE).apply(config | {"name": f"c{number}"}) for number in range(8)]


def refreshed(clusters, sandbox):
    """Every node's address after one refresh of all, and the number of lists that it took."""
    sandbox.clear_requests()
    lifecycle = clusters[0]._lifecycle()
    nodes = [each.refresh(lifecycle)["nodes"] for each in clusters]
    lists = sum(request["path"].endswith("/instances") for request in sandbox.requests())
    for number, own in enumerate(nodes):
        assert all(name.startswith(f"c{number}-") for name in own)
    return {name: node["internal_ip"] for own in nodes for name, node in own.items()}, lists


def test_the_clusters_after_the_first_five_share_one_list(clusters, sandbox):
    assert refreshed(clusters, sandbox) == (addresses(sandbox), 5 + 1)


def test_a_vm_that_the_shared_list_lacks_is_still_found(clusters, sandbox):
    vm = vms(sandbox)["c7-w-1"]
    path = "/compute/v1/" + vm["selfLink"].partition("/v1/")[2]
    operation = sandbox.api("POST", f"{path}/setLabels", {"labels": {}, "labelFingerprint": vm["labelFingerprint"]})
    sandbox.api("POST", f"/compute/v1/{operation['selfLink'].partition('/v1/')[2]}/wait")
    assert refreshed(clusters, sandbox) == (addresses(sandbox), 5 + 1 + 2)
