"""Reservations, sole-tenant nodes, storage pools and resource policies."""

from tests.sandbox.compute.client import REGION, ZONE

RESERVATIONS, NODE_GROUPS, POOLS = (f"{ZONE}/{kind}" for kind in ("reservations", "nodeGroups", "storagePools"))
NODE_TEMPLATES, POLICIES = f"{REGION}/nodeTemplates", f"{REGION}/resourcePolicies"
HELD = f"{RESERVATIONS}/held"
IN_HELD = {
    "consumeReservationType": "SPECIFIC_RESERVATION",
    "key": "compute.googleapis.com/reservation-name",
    "values": ["held"],
}
NODE_TEMPLATE = {"name": "large", "nodeType": "n1-node-96-624"}
NODE_GROUP = {"name": "sole", "nodeTemplate": f"{NODE_TEMPLATES}/large"}
POOL = {"name": "pool", "storagePoolType": "hyperdisk-balanced", "poolProvisionedCapacityGb": 10240}
DAILY = {"schedule": {"dailySchedule": {"daysInCycle": 1, "startTime": "04:00"}}}


def reservation(count=1, machine="n1-standard-4"):
    return {"name": "held", "specificReservation": {"count": count, "instanceProperties": {"machineType": machine}}}


def test_a_reservation_counts_the_running_vms_that_name_it(compute):
    compute.post(RESERVATIONS, reservation())
    first = compute.vm("first", reservationAffinity=IN_HELD)["selfLink"]
    assert compute.get(HELD)["specificReservation"]["inUseCount"] == "1"
    assert "no room" in compute.failed_vm(reservationAffinity=IN_HELD)["message"]
    assert "machine type" in compute.failed_vm(machine="n1-standard-2", reservationAffinity=IN_HELD)["message"]
    assert "instances/first" in compute.refusal("DELETE", HELD).message

    compute.post(f"{first}/stop")
    compute.vm("second", reservationAffinity=IN_HELD)
    assert "no room" in compute.refusal("POST", f"{first}/start").message
    compute.post(f"{HELD}/resize", {"specificSkuCount": 2})
    compute.post(f"{first}/start")
    assert "at least 2" in compute.refusal("POST", f"{HELD}/resize", {"specificSkuCount": 1}).message


def test_a_reservation_that_is_made_later_does_not_block_changes_to_a_running_vm(compute):
    vm = compute.vm("early", reservationAffinity=IN_HELD)
    compute.post(RESERVATIONS, reservation(machine="n2-standard-2"))
    labels = {"labels": {"stage": "new"}, "labelFingerprint": vm["labelFingerprint"]}
    assert compute.post(vm["selfLink"] + "/setLabels", labels)["labels"] == {"stage": "new"}


def test_a_reservation_takes_its_machine_type_from_a_template(compute):
    reserved = {"count": 1, "sourceInstanceTemplate": compute.template("base")["selfLink"]}
    made = compute.post(RESERVATIONS, {"name": "held", "specificReservation": reserved})
    assert made["specificReservation"]["instanceProperties"] == {"machineType": "n1-standard-4"}


def test_what_is_refused(compute):
    compute.post(NODE_TEMPLATES, NODE_TEMPLATE)
    both = {"snapshotSchedulePolicy": DAILY, "groupPlacementPolicy": {"vmCount": 2}}
    for collection, body, message in [
        (RESERVATIONS, reservation(count=0), "at least 1"),
        (RESERVATIONS, reservation(machine="n9-standard-4"), "name of a machine type"),
        (RESERVATIONS, reservation(machine=None), "machineType' not specified"),
        (NODE_TEMPLATES, {"name": "untyped"}, "exactly one of 'nodeType'"),
        (f"{NODE_GROUPS}?initialNodeCount=101", NODE_GROUP, "at most 100"),
        (f"{NODE_GROUPS}?initialNodeCount=1", NODE_GROUP | {"autoscalingPolicy": {"mode": "ON"}}, "maxNodes"),
        ("zones/us-east1-b/nodeGroups?initialNodeCount=1", NODE_GROUP, "regions/us-east1"),
        (POOLS, POOL | {"storagePoolType": "pd-ssd"}, "hyperdisk-balanced or hyperdisk-throughput"),
        (POOLS, POOL | {"poolProvisionedCapacityGb": None}, "Required field"),
        (POLICIES, {"name": "both", **both}, "only one kind"),
        (POLICIES, {"name": "never", "snapshotSchedulePolicy": {"schedule": {}}}, "hourly, daily and weekly"),
    ]:
        assert message in compute.refusal("POST", collection, body).message


def test_a_vm_holds_its_node_group_and_the_group_holds_its_template(compute):
    template = compute.post(NODE_TEMPLATES, NODE_TEMPLATE)["selfLink"]
    group = compute.post(NODE_GROUPS, NODE_GROUP, initialNodeCount=1)["selfLink"]
    assert compute.post(f"{group}/addNodes", {"additionalNodeCount": 2})["size"] == 3
    affinity = {"key": "compute.googleapis.com/node-group-name", "operator": "IN", "values": ["sole"]}
    vm = compute.vm("tenant", scheduling={"nodeAffinities": [affinity]})["selfLink"]
    assert "instances/tenant" in compute.refusal("DELETE", group).message
    assert "The node_template resource" in compute.refusal("DELETE", template).message
    for link in (vm, group, template):
        compute.write("DELETE", link)


def test_a_disk_holds_its_storage_pool(compute):
    pool = compute.post(POOLS, POOL)["selfLink"]
    disk = compute.post(f"{ZONE}/disks", {"name": "data", "sizeGb": 200, "storagePool": pool})["selfLink"]
    assert compute.get(pool)["status"] == {"diskCount": "1", "totalProvisionedDiskCapacityGb": "200"}
    assert "cannot be changed" in compute.refusal("PATCH", pool, {"storagePoolType": "hyperdisk-throughput"}).message
    assert "disks/data" in compute.refusal("DELETE", pool).message
    compute.write("DELETE", disk)
    compute.write("DELETE", pool)


def test_a_resource_policy_is_in_use_while_it_is_attached(compute):
    snapshots = compute.post(POLICIES, {"name": "nightly", "snapshotSchedulePolicy": DAILY})["selfLink"]
    hours = compute.post(POLICIES, {"name": "hours", "instanceSchedulePolicy": {"timeZone": "UTC"}})["selfLink"]
    compute.vm("vm")
    for policy, user in [(snapshots, f"{ZONE}/disks/vm"), (hours, f"{ZONE}/instances/vm")]:
        policies = {"resourcePolicies": [policy]}
        assert compute.post(f"{user}/addResourcePolicies", policies)["resourcePolicies"] == [policy]
        assert user in compute.refusal("DELETE", policy).message
        compute.post(f"{user}/removeResourcePolicies", policies)
        compute.write("DELETE", policy)
