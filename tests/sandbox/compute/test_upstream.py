"""Google's own provider, as the judge of what the sandbox accepts and gives back."""

from pathlib import Path

import pytest

from tests.sandbox.compute.client import REGION, ZONE
from tests.support.workspace import header

pytestmark = pytest.mark.cli


def load(workspace, name):
    configuration = Path(__file__).with_name("configurations") / name
    return workspace().write(header("google") + configuration.read_text())


def test_the_supporting_cast_is_created_updated_and_destroyed(workspace, sandbox, compute):
    directory = load(workspace, "supporting_cast.tf")
    directory.apply()
    found = directory.outputs()
    assert found["default_account"] == f"{found['project_number']}-compute@developer.gserviceaccount.com"
    assert found["default_range"] == "10.128.0.0/20"
    assert found["image"].startswith("debian-12-bookworm-v")
    directory.assert_empty_plan()

    instance_id = compute.get(f"{ZONE}/instances/plain")["id"]
    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    instance = compute.get(f"{ZONE}/instances/plain")
    assert (instance["id"], instance["status"]) == (instance_id, "RUNNING")
    assert instance["machineType"].endswith("/n2-standard-4")
    assert compute.get("global/firewalls/ssh")["allowed"][0]["ports"] == ["22", "8088"]
    assert compute.get(f"{REGION}/routers/edge")["nats"][0]["minPortsPerVm"] == 128
    assert "roles/dataproc.worker" in str(sandbox.api("POST", "/crm/v1/projects/demo:getIamPolicy"))

    directory.destroy("-var=edited=true")
    assert compute.names("global/networks") == ["default"]
    assert compute.get("aggregated/instances")["items"] == compute.get("aggregated/disks")["items"] == {}
    assert "roles/dataproc.worker" not in str(sandbox.api("POST", "/crm/v1/projects/demo:getIamPolicy"))
    assert sandbox.api("GET", "/serviceusage/v1/projects/demo/services", filter="state:ENABLED") == {}


def test_templates_and_their_overrides(workspace, compute):
    directory = load(workspace, "templates.tf")
    directory.apply()
    directory.assert_empty_plan()
    assert len(compute.get(f"{ZONE}/instances/inherits")["networkInterfaces"]) == 2
    assert len(compute.get(f"{ZONE}/instances/overrides")["networkInterfaces"]) == 1
    assert len(compute.names(f"{ZONE}/instances", filter="name eq member-.*")) == 2

    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    assert compute.get(f"{ZONE}/instances/overrides")["networkInterfaces"][0]["networkIP"].startswith("10.2.")

    directory.destroy("-var=edited=true")
    assert compute.get("aggregated/instances")["items"] == compute.get("aggregated/instanceTemplates")["items"] == {}


def test_groups_and_load_balancing(workspace, compute):
    def machines(prefix):
        members = [vm for vm in compute.everything("instances") if vm["name"].startswith(prefix)]
        return sorted(vm["machineType"].rpartition("/")[2] for vm in members)

    def members(group):
        listed = compute.call("POST", f"{ZONE}/instanceGroups/{group}/listInstances", {})
        return [one["instance"].rpartition("/")[2] for one in listed["items"]]

    def is_stateful():
        return compute.get(f"{ZONE}/instanceGroupManagers/stateful")["status"]["stateful"]["hasStatefulConfig"]

    def policy(path):
        return compute.get(f"{path}/getIamPolicy")["bindings"][0]["members"]

    directory = load(workspace, "load_balancing.tf")
    directory.apply()
    directory.assert_empty_plan()
    assert (machines("rolling"), machines("scaled")) == (["e2-small"] * 2, ["e2-small"])
    assert directory.outputs()["spread"] == len(machines("spread")) == 2
    assert directory.outputs()["rolling"] == 2
    assert members("pets") == members("joined") == ["pet-0"]
    assert is_stateful()

    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    assert (machines("rolling"), machines("scaled")) == (["e2-standard-2"] * 3, ["e2-small"] * 2)
    assert machines("spread") == ["e2-small"] * 3 + ["e2-standard-2"]
    assert members("pets") == ["pet-1"]
    assert not is_stateful()
    for scope, group in [(ZONE, "pets"), (ZONE, "joined"), (ZONE, "rolling"), (REGION, "spread")]:
        assert compute.get(f"{scope}/instanceGroups/{group}")["namedPorts"] == [{"name": "http", "port": 8080}]
    assert (
        compute.get(f"{REGION}/autoscalers/spread")["autoscalingPolicy"]["cpuUtilization"]["utilizationTarget"] == 0.8
    )
    assert compute.get("global/healthChecks/web")["httpHealthCheck"]["requestPath"] == "/ready"
    assert compute.get(f"{REGION}/healthChecks/inside")["tcpHealthCheck"]["port"] == 8443
    assert compute.get("global/httpHealthChecks/legacy")["requestPath"] == "/ready"
    assert compute.get("global/httpsHealthChecks/legacy")["timeoutSec"] == 2
    assert sorted(one["capacityScaler"] for one in compute.get("global/backendServices/web")["backends"]) == [0.5, 1]
    assert compute.get(f"{REGION}/backendServices/inside")["sessionAffinity"] == "CLIENT_IP"
    assert policy(f"{ZONE}/instances/pet-0") == policy("global/instanceTemplates/old") == ["user:new@example.com"]

    directory.destroy("-var=edited=true")
    for collection in ("instances", "disks", "instanceGroups", "autoscalers", "healthChecks", "backendServices"):
        assert compute.everything(collection) == []
    assert compute.names("global/httpHealthChecks") == compute.names("global/httpsHealthChecks") == []


def test_capacity_and_networks(workspace, compute):
    reserved = {"count": 1, "instanceProperties": {"machineType": "n2-standard-2"}}
    reservation = compute.post(f"{ZONE}/reservations", {"name": "held", "specificReservation": reserved})["selfLink"]
    routes = compute.names("global/routes")
    directory = load(workspace, "capacity_and_networks.tf")
    directory.apply()
    directory.assert_empty_plan()
    assert compute.get(reservation)["specificReservation"]["inUseCount"] == "1"
    assert compute.get("projects/first-guest/getXpnHost")["name"] == "demo"
    assert compute.get("global/addresses/services")["address"] == "10.127.0.0"
    assert compute.get("global/routes/proxy")["nextHopInstance"].endswith(f"{ZONE}/instances/worker")
    assert compute.get(f"{ZONE}/instances/worker")["resourcePolicies"][0].endswith("/office-hours")
    for disk in (f"{ZONE}/disks/pooled", f"{REGION}/disks/mirrored"):
        assert compute.get(disk)["resourcePolicies"][0].endswith("/snapshots")

    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    (out,), (back,) = (compute.get(f"global/networks/{name}")["peerings"] for name in ("left", "right"))
    assert (out["state"], out["exportCustomRoutes"], back["importCustomRoutes"]) == ("ACTIVE", True, True)
    assert compute.get("global/addresses/front")["labels"]["stage"] == "new"
    assert compute.get("global/routes/internet")["priority"] == 0
    assert compute.get(f"{REGION}/networkAttachments/partner")["producerAcceptLists"] == ["first", "second"]
    assert [one["id"] for one in compute.get("getXpnResources")["resources"]] == ["second-guest"]
    nodes, pool = compute.get(f"{ZONE}/nodeGroups/sole"), compute.get(f"{ZONE}/storagePools/pool")
    assert (nodes["size"], nodes["nodeTemplate"].rpartition("/")[2]) == (2, "new")
    assert (pool["poolProvisionedCapacityGb"], pool["status"]["diskCount"]) == ("11264", "1")
    schedule = compute.get(f"{REGION}/resourcePolicies/snapshots")["snapshotSchedulePolicy"]["schedule"]
    assert list(schedule) == ["hourlySchedule"]
    disks = [f"{ZONE}/disks/pooled", f"{REGION}/disks/mirrored"]
    for path in (*disks, f"{REGION}/subnetworks/left", "global/images/base", pool["selfLink"]):
        assert [one["members"] for one in compute.get(f"{path}/getIamPolicy")["bindings"]] == [["user:new@example.com"]]

    directory.destroy("-var=edited=true")
    for collection in (
        "disks",
        "nodeGroups",
        "nodeTemplates",
        "storagePools",
        "resourcePolicies",
        "networkAttachments",
    ):
        assert compute.everything(collection) == []
    assert (compute.names("global/addresses"), compute.names("global/routes")) == ([], routes)
    assert compute.get("projects/demo")["xpnProjectStatus"] != "HOST"


def test_a_reservation(workspace, compute):
    """Uses the older upstream, because 7.33.0 lists a reservation's blocks at a fixed address of Google's."""
    configuration = Path(__file__).with_name("configurations") / "reservation.tf"
    directory = workspace().write(header("google", settings='project = "demo"') + configuration.read_text())
    directory.use_older_upstream()

    directory.apply()
    made = compute.get(f"{ZONE}/reservations/held")
    assert made["specificReservation"]["count"] == "1"
    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    resized = compute.get(made["selfLink"])
    assert (resized["id"], resized["specificReservation"]["count"]) == (made["id"], "3")
    directory.destroy("-var=edited=true")
    assert compute.everything("reservations") == []
