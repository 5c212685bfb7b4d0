import pytest

from tests.services.dataproc.clusters import addresses, vms
from tests.support.workspace import ROOT

pytestmark = pytest.mark.cli


def example(workspace, name, cli="tofu"):
    return workspace(cli).write((ROOT / "examples" / name / "main.tf").read_text())


def published(sandbox, zone):
    records = sandbox.api("GET", f"/dns/v1/projects/demo/managedZones/{zone}/rrsets")["rrsets"]
    return {record["name"].partition(".")[0]: record["rrdatas"][0] for record in records if record["type"] == "A"}


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_one_apply_publishes_every_node_and_keeps_up_with_resizes(workspace, sandbox, cli):
    space = example(workspace, "dataproc-dns", cli)
    for workers in (3, 5, 2):
        space.apply(f"-var=workers={workers}")
        assert published(sandbox, "internal") == addresses(sandbox)
        assert len(addresses(sandbox)) == 3 + workers + 1
        space.assert_empty_plan(f"-var=workers={workers}")
    space.destroy()
    assert not vms(sandbox)
    assert not sandbox.api("GET", "/dns/v1/projects/demo/managedZones").get("managedZones")
    assert not sandbox.api("GET", "/dataproc/v1/projects/demo/regions/us-central1/clusters").get("clusters")


def test_gpu_workers(workspace, sandbox):
    space = example(workspace, "dataproc-gpu", "terraform")
    space.apply()
    cards = {
        name: sum(card["acceleratorCount"] for card in vm.get("guestAccelerators", ()))
        for name, vm in vms(sandbox).items()
    }
    roles = {name: node["role"] for name, node in space.outputs()["nodes"].items()}
    assert cards == {name: {"master": 0, "worker": 1, "secondary_worker": 2}[role] for name, role in roles.items()}
    space.assert_empty_plan()
    renamed = (space.path / "main.tf").read_text().replace("secondary_worker_config", "preemptible_worker_config")
    space.write(renamed).assert_empty_plan()


def test_a_scheduled_root_keeps_dns_in_step_with_the_autoscaler(workspace, sandbox):
    owner, follower = example(workspace, "dataproc-autoscaling"), example(workspace, "dataproc-dns-sync")
    owner.apply()
    follower.apply()
    assert published(sandbox, "elastic") == addresses(sandbox)
    assert not any(vm["scheduling"]["preemptible"] for vm in vms(sandbox).values())
    path = "/dataproc/v1/projects/demo/regions/us-central1/clusters/elastic"
    grown = {"config": {"secondaryWorkerConfig": {"numInstances": 4}}}
    sandbox.api("PATCH", path, grown, updateMask="config.secondary_worker_config.num_instances")
    assert any(sandbox.api("GET", path) and len(vms(sandbox)) == 7 for _ in range(5000))
    owner.assert_empty_plan()
    follower.apply()
    assert published(sandbox, "elastic") == addresses(sandbox)
    follower.assert_empty_plan()
