"""A VM keeps the beta values of its template, and its own, although its configuration has none."""

import json

import pytest

from stratiform.values import dig
from tests.services.compute.extras import versions
from tests.services.compute.instance.world import IMAGE, MERGE, STOP, VM, ZONE
from tests.support.workspace import header

BETA = {
    "version": "beta",
    "displayDevice": {"enableDisplay": True},
    "partnerMetadata": {"a.example.com": {"entries": {"x": 1}}},
    "postKeyRevocationActionType": "SHUTDOWN",
    "scheduling": {"maintenanceInterval": "PERIODIC", "maintenanceFreezeDurationHours": 8},
}
TIER = "PROTECTION_TIER_CAPACITY_OPTIMIZED"
KEEP = {"keep_if_template_matches": True}


def assert_has_the_beta_values(world):
    live = world.beta_vm()
    assert all(live[key] == BETA[key] for key in ("displayDevice", "partnerMetadata", "postKeyRevocationActionType"))
    assert live["scheduling"].items() >= BETA["scheduling"].items()


@pytest.mark.parametrize("merge", [{}, MERGE], ids=["plain", "merged"])
@pytest.mark.parametrize("own", [{}, {"scheduling": {"automatic_restart": False}}], ids=["inherited", "overridden"])
def test_a_create_through_v1_loses_none(world, driver, merge, own):
    config = world.config(template=world.template(**BETA), **merge, **own)
    versions(world.sandbox)
    driver.create(VM, config)
    assert versions(world.sandbox) == {"v1"}
    assert_has_the_beta_values(world)


def test_an_inherited_disk_keeps_a_beta_setting_that_has_no_argument(world, driver):
    disks = [{"boot": True, "initializeParams": {"sourceImage": IMAGE}}]
    disks.append({"initializeParams": {"diskSizeGb": "10", "multiWriter": True}})
    driver.create(VM, world.config(template=world.template(version="beta", disks=disks)))
    assert world.sandbox.api("GET", f"{ZONE.replace('v1', 'beta')}/disks/vm-1")["multiWriter"] is True


def test_no_update_loses_any(world, driver):
    config = world.config(template=world.template(**BETA), **STOP)
    vm = driver.create(VM, config)
    for edit, used in [
        ({"description": "Whole"}, {"v1", "beta"}),
        ({"scheduling": {"automatic_restart": False}}, {"v1", "beta"}),
        ({"advanced_machine_features": {"threads_per_core": 1}}, {"v1", "beta"}),
        ({"tags": ["web"], "metadata": {"a": "1"}, "machine_type": "n2-standard-8"}, {"v1"}),
    ]:
        versions(world.sandbox)
        vm.converge(config := config | edit)
        assert versions(world.sandbox) == used
        assert_has_the_beta_values(world)


def test_an_update_that_would_lose_a_value_in_either_api_is_refused(world, driver):
    config = world.config(template=world.template(scheduling={"protectionTier": TIER}))
    config["partner_metadata"] = {"a.example.com": '{"entries": {"x": 1}}'}
    vm = driver.create(VM, config).converge(config | {"tags": ["web"]})
    assert dig(vm.state, "scheduling.protection_tier") == TIER
    world.verbs()
    assert "lacks `scheduling.protection_tier`" in vm.apply(config | {"description": "Whole"}).errors
    assert (world.verbs(), world.vm()["scheduling"]["protectionTier"]) == ([], TIER)


@pytest.mark.parametrize("old_is_gone", [False, True])
def test_a_beta_value_counts_when_templates_are_compared(world, driver, old_is_gone):
    def move_to(template):
        if old_is_gone:
            world.do("DELETE", f"/compute/v1/{vm.state['source_instance_template']}")
        config = world.config(template=template, **KEEP)
        assert not vm.apply(config).errors
        return vm.action(config)

    vm = driver.create(VM, world.config(template=world.template("a", **BETA), **KEEP))
    assert move_to(world.template("b", **BETA)) == "none"
    assert move_to(world.template("c", **BETA | {"scheduling": {"maintenanceFreezeDurationHours": 8}})) == "replace"
    assert "differs in scheduling.maintenance_interval." in vm.warnings
    assert move_to(world.template("d", **BETA)) == "none"


def test_a_vms_own_beta_argument_does_not_make_an_equal_template_differ(world, driver):
    vm = driver.create(VM, world.config(template=world.template("a"), **KEEP))
    config = world.config(template=world.template("b"), scheduling={"maintenance_interval": "PERIODIC"}, **KEEP)
    assert not vm.converge(config).warnings


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_arguments_of_both_apis_through_a_cli(world, workspace, cli):
    def configuration(seconds):
        return f"""
        {header("stratiform")}
        resource "google_compute_subnetwork" "six" {{
          provider         = stratiform
          name             = "six"
          network          = google_compute_network.six.id
          ip_cidr_range    = "10.9.0.0/24"
          stack_type       = "IPV4_IPV6"
          ipv6_access_type = "INTERNAL"
          secondary_ip_range {{
            range_name = "pods"
            ip_version = "IPV6"
          }}
        }}
        resource "google_compute_network" "six" {{
          provider                 = stratiform
          name                     = "six"
          auto_create_subnetworks  = false
          enable_ula_internal_ipv6 = true
        }}
        resource "google_compute_instance_template" "main" {{
          provider         = stratiform
          name             = "main"
          machine_type     = "n2-standard-4"
          enable_display   = true
          partner_metadata = {{ "a.example.com" = jsonencode({{ entries = {{ url = "a?b&c" }} }}) }}
          disk {{ source_image = "debian-cloud/debian-12" }}
          scheduling {{ maintenance_interval = "PERIODIC" }}
          workload_identity_config {{ identity = "spiffe://pool/ns/a/sa/b" }}
          network_interface {{
            subnetwork = google_compute_subnetwork.six.id
            stack_type = "IPV4_IPV6"
            access_config {{ name = "front" }}
            alias_ipv6_range {{
              ip_cidr_range         = "/96"
              subnetwork_range_name = "pods"
            }}
          }}
        }}
        resource "{VM}" "vm" {{
          provider                 = stratiform
          name                     = "vm"
          source_instance_template = google_compute_instance_template.main.self_link_unique
          merge_with_template      = true
          network_interface {{ security_policy = "edge-{seconds}" }}
          scheduling {{
            graceful_shutdown {{
              enabled = true
              max_duration {{ seconds = {seconds} }}
            }}
          }}
        }}
        resource "{VM}" "own" {{
          provider                 = stratiform
          name                     = "own"
          source_instance_template = google_compute_instance_template.main.self_link_unique
          partner_metadata         = {{ "b.example.com" = jsonencode({{ entries = {{ seconds = {seconds} }} }}) }}
        }}
        """

    space = workspace(cli)
    space.write(configuration(60)).apply()
    assert "0 added, 2 changed, 0 destroyed" in space.write(configuration(90)).apply()
    space.assert_empty_plan()
    live = world.beta_vm()
    assert live["scheduling"]["maintenanceInterval"] == "PERIODIC"
    assert live["scheduling"]["gracefulShutdown"] == {"enabled": True, "maxDuration": {"seconds": "90"}}
    assert live["partnerMetadata"] == {"a.example.com": {"entries": {"url": "a?b&c"}}}
    assert dig(live, "networkInterfaces.accessConfigs.securityPolicy").endswith("/edge-90")
    assert dig(live, "networkInterfaces.aliasIpv6Ranges.subnetworkRangeName") == "pods"
    assert world.beta_vm("own")["partnerMetadata"] == {"b.example.com": {"entries": {"seconds": 90}}}
    assert "/compute/beta/" not in json.dumps(space.state())
