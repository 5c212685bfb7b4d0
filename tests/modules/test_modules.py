import json
import shutil
import subprocess

import pytest

from tests.modules import upstream_modules
from tests.support.workspace import ROOT, header, program
from tools import toolchain

pytestmark = pytest.mark.cli

DIRECTORIES = ["modules/instance_template", "modules/compute_instance", "examples/multi-nic"]
SUBNETS = ["front", "back", "storage", "other"]
THREE = SUBNETS[:3]
TEMPLATE = {
    "project_id": "demo",
    "region": "us-central1",
    "name_prefix": "router",
    "machine_type": "n2-standard-4",
    "labels": {"team": "data"},
    "startup_script": "echo hello",
    "service_account": {"email": "router@demo.iam.gserviceaccount.com"},
    "subnetwork": "front",
    "access_config": [{"network_tier": "PREMIUM"}],
    "additional_networks": [{"subnetwork": "back"}, {"subnetwork": "storage"}],
}


@pytest.fixture
def subnets(driver):
    for index, name in enumerate(SUBNETS):
        driver.create("google_compute_network", {"name": name, "auto_create_subnetworks": False})
        driver.create(
            "google_compute_subnetwork", {"name": name, "network": name, "ip_cidr_range": f"10.{index}.0.0/24"}
        )


def configure(space, vms, template=TEMPLATE, modules=None):
    """One template, and a compute_instance module for each name in `vms`."""
    if modules is None:
        modules = shutil.copytree(ROOT / "modules", space.path / "modules", dirs_exist_ok=True)
    calls = {"template": template | {"source": f"./{modules.name}/instance_template"}}
    for name, inputs in vms.items():
        common = {"project_id": "demo", "hostname": name, "instance_template": "${module.template.self_link_unique}"}
        calls[name] = common | inputs | {"source": f"./{modules.name}/compute_instance"}
    space.write(header("google", "stratiform")).write(json.dumps({"module": calls}), "modules.tf.json").run("get")
    return space


def live_vms(sandbox):
    groups = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    return {vm["name"]: vm for group in groups for vm in group.get("instances", ())}


def layout(vm):
    """Each interface's subnet, marked with + if it has an external address."""
    return [
        nic["subnetwork"].rpartition("/")[2] + "+" * bool(nic.get("accessConfigs")) for nic in vm["networkInterfaces"]
    ]


def test_the_modules_are_formatted_and_pass_tflint():
    for directory in DIRECTORIES:
        for command in (
            [program("tofu"), "fmt", "-check", "-diff"],
            [toolchain.prefix("tflint") / "bin" / "tflint", "--no-color"],
        ):
            result = subprocess.run(command, cwd=ROOT / directory, capture_output=True, text=True, timeout=120)
            assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.usefixtures("subnets")
def test_every_interface_is_kept_whatever_is_overridden(workspace, sandbox):
    vms = {
        "plain": {"num_instances": 2, "labels": {"role": "edge"}},
        "static": {"static_ips": ["10.0.0.10"], "project_id": None},
        "moved": {"network": "default"},
        "public": {"subnetwork": "other", "access_config": [{}], "zone": "us-central1-f"},
        "by-map": {"network_interfaces": {"2": {"subnetwork": "other"}, "1": {"network_ip": "10.1.0.20"}}},
        "by-list": {"network_interfaces": [{"external_ip": False}, None, {}, {"subnetwork": "other"}]},
    }
    space = configure(workspace(), vms)
    space.apply()
    live = live_vms(sandbox)
    assert {name: layout(vm) for name, vm in live.items()} == {
        "plain-001": ["front+", "back", "storage"],
        "plain-002": ["front+", "back", "storage"],
        "static-001": ["front+", "back", "storage"],
        "moved-001": ["default", "back", "storage"],
        "public-001": ["other+", "back", "storage"],
        "by-map-001": ["front+", "back", "other"],
        "by-list-001": ["front", "back", "storage", "other"],
    }
    assert live["static-001"]["networkInterfaces"][0]["networkIP"] == "10.0.0.10"
    assert live["by-map-001"]["networkInterfaces"][1]["networkIP"] == "10.1.0.20"
    assert [live[name]["zone"][-1] for name in ("plain-001", "plain-002", "public-001")] == ["a", "b", "f"]
    assert live["plain-001"]["labels"].items() >= {"team": "data", "role": "edge"}.items()
    space.assert_empty_plan()

    vms["static"] |= {"external_ip": False}
    assert "0 added, 1 changed, 0 destroyed" in configure(space, vms).apply()
    assert layout(live_vms(sandbox)["static-001"]) == THREE


@pytest.mark.usefixtures("subnets")
def test_under_a_policy_that_forbids_external_addresses(workspace, sandbox):
    policy = {"constraint": "constraints/compute.vmExternalIpAccess", "listPolicy": {"allValues": "DENY"}}
    sandbox.api("POST", "/crm/v1/projects/demo:setOrgPolicy", {"policy": policy})
    public_last = [{"subnetwork": "back"}, {"subnetwork": "storage", "access_config": [{}]}]
    template = TEMPLATE | {"additional_networks": public_last}
    space = configure(workspace("terraform"), {"private": {"external_ip": False}, "public": {}}, template)
    assert "external_ip = false" in space.fails("apply", "-auto-approve")
    assert {name: layout(vm) for name, vm in live_vms(sandbox).items()} == {"private-001": THREE}
    configure(space, {"private": {"external_ip": False}}, template).assert_empty_plan()


@pytest.mark.usefixtures("subnets")
def test_state_carries_over_from_upstream_with_nothing_replaced(workspace, sandbox):
    vms = {
        "plain": {},
        "moved": {"subnetwork": "other", "static_ips": ["10.3.0.10"], "labels": {"role": "edge"}},
        "ignored": {"static_ips": ["10.0.0.99"]},
    }
    space = workspace()
    configure(space, vms, modules=upstream_modules.write(space.path / "upstream")).apply()
    before = live_vms(sandbox)
    assert layout(before["moved-001"]) == ["other"]
    assert before["ignored-001"]["networkInterfaces"][0]["networkIP"] != "10.0.0.99"

    # terraform-google-vm makes its template with google-beta, whose links differ.
    state = space.path / "terraform.tfstate"
    state.write_text(
        state.read_text().replace(
            "/v1/projects/demo/global/instanceTemplates", "/beta/projects/demo/global/instanceTemplates"
        )
    )
    sandbox.clear_requests()
    assert "0 added, 3 changed, 0 destroyed" in configure(space, vms).apply()
    assert not sandbox.writes()
    assert live_vms(sandbox) == before
    space.assert_empty_plan()


@pytest.mark.usefixtures("subnets")
def test_the_template_module_passes_its_variables_on(workspace, sandbox):
    template = TEMPLATE | {
        "name_prefix": "a-long-prefix-for-a-template",
        "machine_type": "n1-standard-4",
        "service_account": None,
        "spot": True,
        "gpu": {"type": "nvidia-tesla-t4", "count": 1},
        "enable_shielded_vm": True,
        "additional_disks": [{"disk_type": "local-ssd"}, {"disk_size_gb": 50, "device_name": "logs"}],
        "subnetwork": "",
        "subnets": [
            {"id": "back", "region": "us-east1", "purpose": "PRIVATE"},
            {"id": "front", "region": "us-central1", "purpose": "PRIVATE"},
        ],
        "access_config": [{}],
        "alias_ip_range": {"ip_cidr_range": "/28"},
        "additional_networks_str": json.dumps([{"subnetwork": "other", "access_config": [{}]}]),
        "service_account_project_roles": ["roles/logging.logWriter"],
    }
    space = configure(workspace(), {}, template)
    space.write('output "template" { value = module.template }', "outputs.tf").apply()
    outputs = space.outputs()["template"]
    made = sandbox.api("GET", f"/compute/v1/projects/demo/global/instanceTemplates/{outputs['name']}")["properties"]
    assert layout(made) == ["front+", "back", "storage", "other+"]
    assert made["networkInterfaces"][0]["aliasIpRanges"] == [{"ipCidrRange": "/28"}]
    assert [disk["initializeParams"]["diskSizeGb"] for disk in made["disks"]] == ["100", "375", "50"]
    assert made["scheduling"].items() >= {"provisioningModel": "SPOT", "onHostMaintenance": "TERMINATE"}.items()
    assert made["guestAccelerators"][0]["acceleratorCount"] == 1
    assert made["shieldedInstanceConfig"]["enableSecureBoot"] is True
    account = outputs["service_account_info"]
    assert account["id"] == "a-long-prefix-for-a-templat-sa"
    assert made["serviceAccounts"][0]["email"] == account["email"]
    assert (
        space.state()['module.template.google_project_iam_member.roles["roles/logging.logWriter"]']["member"]
        == account["member"]
    )
    space.assert_empty_plan()


@pytest.mark.usefixtures("subnets")
def test_a_vm_is_resized_and_given_its_own_script_without_a_rebuild(workspace, sandbox):
    template = TEMPLATE | {"maintenance_interval": "PERIODIC", "tags": ["ssh"]}
    space = configure(workspace(), {"web": {}}, template)
    space.apply()
    before = live_vms(sandbox)["web-001"]
    own = {
        "machine_type": "n2-standard-8",
        "allow_stopping_for_update": True,
        "keep_if_template_matches": True,
        "metadata": {"startup-script": "echo own"},
        "tags": ["web"],
    }
    configure(space, {"web": own}, template | {"description": "The same VM"}).apply()
    vm = sandbox.api("GET", "/compute/beta/projects/demo/zones/us-central1-a/instances/web-001")
    assert (vm["id"], vm["status"], layout(vm)) == (before["id"], "RUNNING", layout(before))
    assert vm["machineType"].endswith("/n2-standard-8")
    assert vm["metadata"]["items"] == [{"key": "startup-script", "value": "echo own"}]
    assert (vm["tags"]["items"], vm["scheduling"]["maintenanceInterval"]) == (["ssh", "web"], "PERIODIC")
    space.assert_empty_plan()


def test_what_cannot_be_done_is_refused_with_a_message(workspace):
    template = TEMPLATE | {"vlan": 5, "additional_networks_str": "{"}
    vms = {
        "typo": {"network_interfaces": {"1": {"subnet": "back"}}},
        "named": {"network_interfaces": {"nic1": {}}},
    }
    output = configure(workspace(), vms, template).fails("validate")
    for message in (
        "vlan is not supported",
        "must be a JSON list of objects",
        "may set only network",
        "interface indices from 0 to 15",
    ):
        assert message in output


def test_the_multi_nic_example(workspace, sandbox):
    space = workspace("terraform")
    for directory in DIRECTORIES:
        shutil.copytree(ROOT / directory, space.path / directory)
    space.path /= "examples/multi-nic"
    space.run("get")
    space.apply()
    assert {name: layout(vm) for name, vm in live_vms(sandbox).items()} == {
        "router-001": ["multi-nic-front+", "multi-nic-back", "multi-nic-storage"],
        "staging-001": ["multi-nic-staging", "multi-nic-back", "multi-nic-storage"],
    }
    assert space.outputs()["addresses"]["router"][0] == "10.10.0.10"
    space.assert_empty_plan()
    space.destroy()
    networks = sandbox.api("GET", "/compute/v1/projects/demo/global/networks")["items"]
    assert [network["name"] for network in networks] == ["default"]
