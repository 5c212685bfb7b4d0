"""Upstream's binary and ours on one template with three interfaces, through a real CLI."""

import re

import pytest

from tests.sandbox.compute.client import Compute, boot_disk
from tests.services.compute.instance.world import VM, ZONE
from tests.support.workspace import header

pytestmark = pytest.mark.cli
ALL_THREE = ["front", "back", "admin"]


def vm(name, template, body="", provider="stratiform"):
    return f"""
    resource "{VM}" "{name}" {{
      provider                 = {provider}
      name                     = "{name}"
      source_instance_template = {template}
      {body}
    }}
    """


def interface(*lines):
    return "network_interface {\n" + "\n".join(lines) + "\n}\n"


def merged(*lines):
    return "merge_with_template = true\n" + interface(*lines)


def test_upstream_loses_interfaces_and_we_keep_them(world, workspace):
    template = f'"{world.template()}"'
    hcl = header("google", "stratiform") + "".join(
        [
            vm("their-plain", template, provider="google"),
            # Upstream refuses an address alone, so the subnet has to come with it.
            vm("their-static", template, interface('subnetwork = "front"', 'network_ip = "10.1.9.1"'), "google"),
            vm("their-moved", template, interface('subnetwork = "spare"'), "google"),
            vm("our-plain", template),
            vm("our-static", template, merged('network_ip = "10.1.9.2"')),
            vm("our-moved", template, merged('subnetwork = "spare"')),
        ]
    )
    tofu = workspace().write(hcl)
    tofu.apply()
    world.forbid_external_addresses()
    hcl += vm("their-private", template, interface('subnetwork = "front"'), "google")
    hcl += vm("our-private", template, merged("external_ip = false"))
    tofu.write(hcl).apply()

    assert world.subnets("their-plain") == ALL_THREE and world.labels("their-plain") == {}
    assert world.subnets("their-static") == world.subnets("their-private") == ["front"]
    assert world.subnets("their-moved") == ["spare"]
    assert world.subnets("our-plain") == world.subnets("our-static") == world.subnets("our-private") == ALL_THREE
    assert world.subnets("our-moved") == ["spare", "back", "admin"]
    assert world.labels("our-plain") == {"team": "data", "tier": "gold"}
    assert world.vm("our-static")["networkInterfaces"][0]["networkIP"] == "10.1.9.2"
    assert (world.external("our-static")[0], world.external("our-private")[0]) == (True, False)
    tofu.assert_empty_plan()


def generation(name, own):
    return f"""
    {header("stratiform")}
    resource "google_compute_instance_template" "main" {{
      provider     = stratiform
      name         = "{name}"
      machine_type = "n2-standard-4"
      metadata     = {{ role = "worker" }}
      disk {{ source_image = "debian-cloud/debian-12" }}
      {"".join(interface(f'subnetwork = "{each}"') for each in ALL_THREE)}
      lifecycle {{ create_before_destroy = true }}
    }}
    resource "terraform_data" "address" {{ input = "10.1.9.9" }}
    {
        vm(
            "kept",
            "google_compute_instance_template.main.self_link_unique",
            f'''
      keep_if_template_matches = true
      metadata = {own}
      {merged("network_ip = terraform_data.address.output")}
    ''',
        )
    }
    resource "terraform_data" "dependent" {{ input = {VM}.kept.network_interface[2].network_ip }}
    data "google_compute_instance" "kept" {{
      provider  = stratiform
      self_link = {VM}.kept.self_link
    }}
    output "role" {{ value = data.google_compute_instance.kept.metadata.role }}
    """


def test_a_template_that_is_unknown_at_plan_and_is_then_renamed(world, workspace):
    run = workspace("terraform").write(generation("first", '{ role = "own" }'))
    run.write(vm("lossy", "google_compute_instance_template.main.id", interface('network = "default"')), "lossy.tf")
    assert run.apply().count("The VM loses interfaces of its template") == 1
    made = world.vm("kept")["id"]
    assert (world.subnets("kept"), run.outputs()) == (ALL_THREE, {"role": "own"})
    assert "2 added, 1 changed, 2 destroyed" in run.write(generation("second", "{}")).apply()
    assert (world.vm("kept")["id"], run.outputs()) == (made, {"role": "worker"})
    run.assert_empty_plan()


def test_the_way_out_of_every_extra(world, workspace):
    template, head = f'"{world.template()}"', header("google", "stratiform")
    extras = "keep_if_template_matches = true\nexternal_ip = false\n"
    own = 'tags = ["web"]\nlabels = { own = "1" }\n'
    tofu = workspace().write(head + vm("vm", template, own + extras + merged("external_ip = false")))
    tofu.apply()
    world.verbs()
    tofu.write(head + vm("vm", template, interface('subnetwork = "front"'), "google"))
    assert tofu.actions() == {f"{VM}.vm": "replace"}
    listed = own.replace('"web"', '"web", "ssh"') + "".join(interface(f'subnetwork = "{each}"') for each in ALL_THREE)
    tofu.write(head + vm("vm", template, listed)).apply()
    tofu.write(head + vm("vm", template, listed, "google")).assert_empty_plan()
    assert world.verbs() == []


def test_a_place_that_is_unknown_at_plan_and_turns_out_the_same(world, workspace):
    template = f'"{world.template()}"'
    block = merged(
        'subnetwork = "front"',
        "subnetwork_project = terraform_data.host.output",
        'alias_ip_range { ip_cidr_range = "/28" }',
    )
    host = 'resource "terraform_data" "host" { input = "demo" }'
    tofu = workspace().write(header("stratiform") + host + vm("vm", template, block))
    tofu.apply()
    world.verbs()
    tofu.apply("-replace=terraform_data.host")
    assert world.verbs() == []


def test_import_with_generated_configuration(world, workspace):
    template = world.template()
    world.do("POST", f"{ZONE}/instances", {"name": "vm"}, sourceInstanceTemplate=template)
    world.verbs()
    tofu = workspace().write(header("stratiform") + f'import {{\nto = {VM}.vm\nid = "vm"\nprovider = stratiform\n}}')
    tofu.run("plan", "-generate-config-out=vm.tf", check=False)
    # Google does not say which template a VM was made from.
    generated = (tofu.path / "vm.tf").read_text()
    tofu.write(re.sub("(source_instance_template *=) null", rf'\1 "{template}"', generated), "vm.tf")
    assert "1 imported, 0 added, 1 changed, 0 destroyed" in tofu.apply()
    assert world.verbs() == []
    tofu.assert_empty_plan()


OWN_IMAGES = """
resource "google_compute_instance_template" "web" {
  provider     = PROVIDER
  for_each     = toset(["golden", "house", "family/house"])
  name         = "web-${replace(each.key, "/", "-")}"
  machine_type = "n2-standard-4"
  disk { source_image = each.key }
  network_interface { network = "default" }
}
"""
SIZELESS = """
resource "google_compute_instance_template" "fast" {
  provider     = PROVIDER
  name         = "fast"
  machine_type = "n2-standard-4"
  disk { source_image = "debian-12" }
  disk {
    type         = "SCRATCH"
    disk_type    = "local-ssd"
    disk_size_gb = 375
  }
  network_interface { network = "default" }
}
import {
  to = google_compute_instance_template.fast
  id = "projects/demo/global/instanceTemplates/fast"
}
"""


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_adopting_keeps_own_images_and_sizeless_local_ssds_and_a_zonal_disk_is_not_forced(sandbox, workspace, cli):
    compute = Compute(sandbox)
    compute.post("global/images", {"name": "golden", "family": "house"})
    scratch = {"type": "SCRATCH", "autoDelete": True, "initializeParams": {"diskType": "local-ssd"}}
    compute.template("fast", machineType="n2-standard-4", disks=[boot_disk(), scratch])
    template = 'google_compute_instance_template.web["house"].self_link'
    booting = 'boot_disk {\ninitialize_params { image = "house" }\n}'
    resources = OWN_IMAGES + SIZELESS + vm("vm", template, booting, "PROVIDER")
    head = header("google", "stratiform")
    run = workspace(cli).write(head + resources.replace("PROVIDER", "google"))
    assert "1 imported, 4 added" in run.apply()
    compute.post("global/images", {"name": "newer", "family": "house"})
    assert "cannot be checked" not in run.write(head + resources.replace("PROVIDER", "stratiform")).assert_empty_plan()

    run.write(vm("forced", template, 'attached_disk {\nsource = "data"\nforce_attach = true\n}'), "forced.tf")
    assert "Only a regional disk can be force-attached" in run.fails("plan")
