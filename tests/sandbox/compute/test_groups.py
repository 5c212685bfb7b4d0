"""Managed and unmanaged instance groups, and autoscalers."""

from collections import Counter
from contextlib import closing

import pytest

from stratiform.sandbox.core import Store
from tests.sandbox.compute.client import REGION, ZONE, Compute, nic, vm_body
from tests.support.sandbox import running_sandbox

MANAGERS, GROUPS, AUTOSCALERS = (
    f"{ZONE}/{kind}" for kind in ("instanceGroupManagers", "instanceGroups", "autoscalers")
)
OLD, NEW = "global/instanceTemplates/old", "global/instanceTemplates/new"
WEB = f"{MANAGERS}/web"


@pytest.fixture
def group(compute):
    """Makes the managed group `web`, of the template `old`."""
    compute.template("old")
    compute.template("new", machineType="n2-standard-2")

    def make(size, scope=ZONE, **fields):
        body = {"name": "web", "instanceTemplate": OLD, "targetSize": size, **fields}
        return compute.post(f"{scope}/instanceGroupManagers", body)

    return make


def machines(compute):
    """Each VM's machine type, by name."""
    return {vm["name"]: vm["machineType"].rpartition("/")[2] for vm in compute.everything("instances")}


def zones(compute):
    return Counter(vm["zone"].rpartition("/")[2] for vm in compute.everything("instances"))


def autoscaler(name="auto", target=WEB, **policy):
    return {"name": name, "target": target, "autoscalingPolicy": {"maxNumReplicas": 3, **policy}}


def instances(*names):
    return {"instances": [{"instance": f"{ZONE}/instances/{name}"} for name in names]}


def test_members_are_vms_that_name_their_group(compute, group):
    made = group(2, allInstancesConfig={"properties": {"labels": {"team": "web"}}})
    members = compute.call("POST", f"{WEB}/listManagedInstances")["managedInstances"]
    assert {member["name"] for member in members} == machines(compute).keys()
    assert members[0]["version"] == {"instanceTemplate": made["instanceTemplate"]}
    vm = compute.get(members[0]["instance"])
    assert (vm["status"], vm["labels"]) == ("RUNNING", {"team": "web"})
    assert {item["key"]: item["value"] for item in vm["metadata"]["items"]}["created-by"].endswith(WEB)
    assert compute.get(made["instanceGroup"])["size"] == 2
    assert compute.names(GROUPS) == ["web"]


def test_a_regional_group_keeps_its_zones_even(compute, group):
    made = group(7, REGION)
    assert sorted(zones(compute).values()) == [2, 2, 3]
    compute.post(made["selfLink"] + "/resize", size=3)
    assert sorted(zones(compute).values()) == [1, 1, 1]


def test_an_opportunistic_update_waits_until_it_is_applied(compute, group):
    group(2)
    before = machines(compute)
    changed = compute.post(f"{WEB}/setInstanceTemplate", {"instanceTemplate": NEW})
    assert (machines(compute), changed["status"]["versionTarget"]) == (before, {"isReached": False})
    updated = compute.post(f"{WEB}/applyUpdatesToInstances", {"allInstances": True})
    assert list(machines(compute).values()) == ["n2-standard-2"] * 2
    assert updated["status"]["versionTarget"] == {"isReached": True}


@pytest.mark.parametrize(("method", "names_kept"), [("SUBSTITUTE", 2), ("RECREATE", 4)])
def test_a_proactive_update_replaces_only_the_canarys_share(compute, group, method, names_kept):
    group(4, updatePolicy={"type": "PROACTIVE", "replacementMethod": method})
    before = machines(compute)
    versions = [{"instanceTemplate": OLD}, {"instanceTemplate": NEW, "targetSize": {"percent": 50}}]
    changed = compute.write("PATCH", WEB, {"versions": versions})
    assert [version["targetSize"]["calculated"] for version in changed["versions"]] == [2, 2]
    assert Counter(machines(compute).values()) == {"n1-standard-4": 2, "n2-standard-2": 2}
    assert len(before.keys() & machines(compute)) == names_kept


def test_a_version_never_has_more_vms_than_its_group(compute, group):
    group(2, versions=[{"instanceTemplate": OLD}, {"instanceTemplate": NEW, "targetSize": {"fixed": 2**31 - 1}}])
    assert list(machines(compute).values()) == ["n2-standard-2"] * 2


def test_members_are_recreated_abandoned_and_deleted(compute, group):
    group(3)
    kept, abandoned, deleted = (f"{ZONE}/instances/{name}" for name in machines(compute))
    first_id = compute.get(kept)["id"]
    compute.post(f"{WEB}/recreateInstances", {"instances": [kept]})
    assert compute.get(kept)["id"] != first_id
    assert compute.post(f"{WEB}/abandonInstances", {"instances": [abandoned]})["targetSize"] == 2
    assert compute.post(f"{WEB}/deleteInstances", {"instances": [deleted]})["targetSize"] == 1
    assert compute.refusal("POST", f"{WEB}/deleteInstances", {"instances": [abandoned]}).reason == "memberNotFound"
    compute.write("DELETE", WEB)
    assert [f"{ZONE}/instances/{name}" for name in machines(compute)] == [abandoned]


def test_a_deleted_member_returns_at_the_groups_next_change(compute, group):
    group(1)
    (name,) = machines(compute)
    compute.write("DELETE", f"{ZONE}/instances/{name}")
    assert compute.get(f"{GROUPS}/web")["size"] == 0
    compute.post(f"{WEB}/resize", size=1)
    assert list(machines(compute)) == [name]


def test_a_resize_that_cannot_make_its_vms_changes_nothing(compute):
    compute.network("small")
    compute.subnet("small", "small", "10.1.0.0/29")
    compute.template("old", networkInterfaces=[nic("small")])
    compute.post(MANAGERS, {"name": "web", "instanceTemplate": OLD, "targetSize": 2})
    before = machines(compute)
    assert "error" in compute.finish("POST", f"{WEB}/resize", size=5)
    assert (compute.get(WEB)["targetSize"], machines(compute)) == (2, before)


def test_managed_groups_that_are_refused(compute, group):
    made = group(0, REGION)
    sized = {"instanceTemplate": OLD, "targetSize": {"fixed": 1}}
    for fields, message in [
        ({"targetSize": 1001}, "from 0 to 1000"),
        ({"instanceTemplate": None}, "Required field 'resource.instanceTemplate'"),
        ({"instanceTemplate": "global/instanceTemplates/absent"}, "was not found"),
        ({"versions": [sized]}, "Exactly one version"),
        ({"versions": [{"instanceTemplate": NEW}, sized | {"targetSize": {"percent": 101}}]}, "from 0 to 100"),
        ({"distributionPolicy": {"zones": [{"zone": "zones/us-east1-b"}]}}, "a zone of the region"),
        ({"updatePolicy": {"maxSurge": {"fixed": 1}}}, "at least the number of zones"),
        ({"updatePolicy": {"maxSurge": {"fixed": 0}, "maxUnavailable": {"fixed": 0}}}, "greater than 0"),
        ({"autoHealingPolicies": [{"healthCheck": "global/healthChecks/absent"}]}, "was not found"),
    ]:
        body = {"name": "refused", "instanceTemplate": OLD, "targetSize": 1, **fields}
        assert message in compute.refusal("POST", f"{REGION}/instanceGroupManagers", body).message
    moved = {"distributionPolicy": {"zones": [{"zone": ZONE}]}}
    assert "cannot be changed" in compute.refusal("PATCH", made["selfLink"], moved).message
    assert compute.refusal("PATCH", made["selfLink"], {"fingerprint": "b2xk"}).status == 412


def test_a_managed_groups_instance_group_belongs_to_its_manager(compute, group):
    compute.post(GROUPS, {"name": "pets"})
    group(0)
    compute.vm("pet")
    assert compute.refusal("POST", GROUPS, {"name": "web"}).status == 409
    assert compute.refusal("POST", MANAGERS, {"name": "pets", "instanceTemplate": OLD}).status == 409
    assert compute.refusal("DELETE", f"{GROUPS}/web").reason == "resourceInUseByAnotherResource"
    assert "through its manager" in compute.refusal("POST", f"{GROUPS}/web/addInstances", instances("pet")).message


def test_an_unmanaged_group_holds_vms_of_one_zone_and_network(compute):
    compute.separate_subnets("other")
    compute.vm("first")
    compute.vm("second")
    compute.vm("apart", networkInterfaces=[nic("other")])
    far = vm_body("far", machineType="zones/us-central1-f/machineTypes/e2-small")
    far = {"instances": [{"instance": compute.post("zones/us-central1-f/instances", far)["selfLink"]}]}
    pets = compute.post(GROUPS, {"name": "pets"})["selfLink"]
    assert compute.post(f"{pets}/addInstances", instances("first", "second"))["size"] == 2
    for verb, body, reason in [
        ("addInstances", instances("first"), "memberAlreadyExists"),
        ("addInstances", instances("apart"), "wrongNetwork"),
        ("addInstances", instances("absent"), "notFound"),
        ("addInstances", far, "invalid"),
        ("removeInstances", instances("apart"), "memberNotFound"),
        ("setNamedPorts", {"fingerprint": "b2xk"}, "conditionNotMet"),
    ]:
        assert compute.refusal("POST", f"{pets}/{verb}", body).reason == reason

    compute.write("DELETE", f"{ZONE}/instances/first")
    (left,) = compute.call("POST", f"{pets}/listInstances", {})["items"]
    compute.write("DELETE", pets)
    assert compute.get(left["instance"])["name"] == "second"
    assert compute.post(GROUPS, {"name": "pets"})["size"] == 0


def test_an_autoscaler_keeps_its_group_within_its_limits(compute, group):
    group(5)
    made = compute.post(AUTOSCALERS, autoscaler())
    assert (made["recommendedSize"], len(machines(compute))) == (3, 3)
    assert made["autoscalingPolicy"]["cpuUtilization"]["utilizationTarget"] == 0.6
    assert compute.post(f"{WEB}/resize", size=0)["targetSize"] == 1
    assert compute.get(WEB)["status"]["autoscaler"] == made["selfLink"]
    assert "autoscalers/auto" in compute.refusal("DELETE", WEB).message

    compute.write("PATCH", AUTOSCALERS, {"autoscalingPolicy": {"mode": "OFF"}}, autoscaler="auto")
    compute.post(f"{WEB}/resize", size=0)
    assert machines(compute) == {}


def test_autoscalers_that_are_refused(compute, group):
    group(0)
    regional = group(0, REGION)["selfLink"]
    for body, message in [
        (autoscaler(maxNumReplicas=None), "autoscalingPolicy.maxNumReplicas' not specified"),
        (autoscaler(minNumReplicas=4), "from 0 to 3"),
        (autoscaler(cpuUtilization={"utilizationTarget": 60}), "at most 1"),
        (autoscaler(target=f"{MANAGERS}/absent"), "was not found"),
        (autoscaler(target=regional), "The group must be in"),
    ]:
        assert message in compute.refusal("POST", AUTOSCALERS, body).message
    compute.post(AUTOSCALERS, autoscaler())
    assert compute.refusal("POST", AUTOSCALERS, autoscaler("second")).reason == "resourceInUseByAnotherResource"
    assert compute.refusal("PATCH", AUTOSCALERS, autoscaler(name=None)).status == 404


def test_a_group_that_an_earlier_release_stored_keeps_its_vms(tmp_path):
    with running_sandbox(tmp_path) as sandbox:
        compute = Compute(sandbox)
        compute.template("old")
        compute.post(MANAGERS, {"name": "web", "instanceTemplate": OLD, "targetSize": 2})
        before = machines(compute)
    # That release kept neither a version's size nor each member's version.
    with closing(Store(tmp_path)) as store:
        (manager,), (members,) = store.rows("compute.instanceGroupManager"), store.rows("compute.group_members")
        del manager.body["versions"][0]["targetSize"]
        store.put(*manager)
        store.put(members.kind, members.name, {"names": members.body["names"]}, tags=[])
    with running_sandbox(tmp_path) as sandbox:
        compute = Compute(sandbox)
        assert compute.get(WEB)["status"]["versionTarget"] == {"isReached": True}
        compute.post(f"{WEB}/resize", size=3)
        assert before.keys() < machines(compute).keys()
        compute.write("DELETE", WEB)
        assert machines(compute) == {}
