import re

import pytest

from stratiform.catalog import RESOURCES
from stratiform.plugin.upgrade import upgrade
from stratiform.services.compute.instance_template import steps
from stratiform.services.compute.instance_template.reading import in_stored_order
from stratiform.services.compute.metadata import keep_omitted_script, whole_metadata
from stratiform.values import UNKNOWN
from tests.sandbox.compute.client import Compute
from tests.support.driver import problems, text_of

TYPE = "google_compute_instance_template"
PATH = "/compute/v1/projects/demo/global/instanceTemplates/web"
BOOT = {"source_image": "debian-cloud/debian-12"}
SCRATCH = {"type": "SCRATCH", "disk_type": "local-ssd", "disk_size_gb": 375}
UNNAMED = {"machine_type": "n1-standard-4", "disk": [BOOT], "network_interface": [{"network": "default"}]}
WEB = UNNAMED | {"name": "web"}
DEBIAN = "projects/debian-cloud/global/images/family/debian-12"
T4 = {"type": "nvidia-tesla-t4", "count": 1}


def properties(sandbox):
    return sandbox.api("GET", PATH)["properties"]


@pytest.mark.parametrize(
    ("prefix", "pattern"),
    [(None, r"terraform-\d{18}[0-9a-f]{8}"), ("a" * 37, r"a{37}\d{18}[0-9a-f]{8}"), ("a" * 54, r"a{54}\d{9}")],
)
def test_made_up_names(driver, prefix, pattern):
    assert re.fullmatch(pattern, driver.create(TYPE, UNNAMED | {"name_prefix": prefix}).state["name"])


def test_an_empty_prefix_is_no_prefix(driver):
    assert driver.create(TYPE, UNNAMED | {"name_prefix": ""}).state["name"].startswith("terraform-")


def test_a_short_suffix_that_is_taken_is_drawn_again(driver, monkeypatch):
    draws = iter([7, 7, 8])
    monkeypatch.setattr(steps.secrets, "randbelow", lambda _: next(draws))
    names = [driver.create(TYPE, UNNAMED | {"name_prefix": "a" * 40}).state["name"] for _ in range(2)]
    assert [name[-3:] for name in names] == ["007", "008"]


def test_every_spelling_of_an_image_is_the_same_but_not_another_projects(driver, sandbox):
    template = driver.create(TYPE, WEB | {"disk": [{"source_image": "debian-12"}]})
    assert properties(sandbox)["disks"][0]["initializeParams"]["sourceImage"].endswith(DEBIAN)
    actions = {
        image: template.action(WEB | {"disk": [{"source_image": image}]})
        for image in ("family/debian-12", "debian-cloud/debian-12", DEBIAN, "debian-11", "mirror/debian-12")
    }
    assert list(actions.values()) == ["none", "none", "none", "replace", "replace"]


def test_an_image_that_does_not_exist_is_named(driver, sandbox):
    template = driver.resource(TYPE).apply(WEB | {"disk": [{"source_image": "debain-12"}]})
    assert 'No image or family matches "debain-12"' in template.errors
    assert template.state is None
    assert not sandbox.writes()


def test_the_startup_script_is_one_key_of_the_metadata(driver, sandbox):
    template = driver.create(TYPE, WEB | {"metadata": {"a": "b"}, "metadata_startup_script": "echo"})
    assert {item["key"] for item in properties(sandbox)["metadata"]["items"]} == {"a", "startup-script"}
    assert template.state["metadata"] == {"a": "b"}
    assert template.action(WEB | {"metadata": {"a": "b", "startup-script": "echo"}}) == "none"
    assert template.action(WEB | {"metadata": {"a": "b"}, "metadata_startup_script": "exit"}) == "replace"
    assert template.action(WEB | {"metadata": {"a": "b"}}) == "replace"


def test_a_gpu_block_with_no_cards_has_no_effect(driver, sandbox):
    idle = T4 | {"count": 0}
    template = driver.create(TYPE, WEB | {"guest_accelerator": [idle]})
    assert not properties(sandbox).get("guestAccelerators")
    assert template.state["guest_accelerator"] == [idle]
    assert template.action(WEB) == "none"
    assert template.action(WEB | {"guest_accelerator": [T4]}) == "replace"


def test_a_preemptible_template_terminates(driver, sandbox):
    driver.create(TYPE, WEB | {"scheduling": {"preemptible": True, "automatic_restart": False}})
    assert properties(sandbox)["scheduling"]["onHostMaintenance"] == "TERMINATE"


def test_a_subnet_by_name_is_in_the_templates_region_and_its_own_project(driver, sandbox):
    interface = {"subnetwork": "default", "subnetwork_project": "host"}
    driver.create(TYPE, WEB | {"region": "us-east1", "network_interface": [interface]})
    link = properties(sandbox)["networkInterfaces"][0]["subnetwork"]
    assert link.endswith("projects/host/regions/us-east1/subnetworks/default")


@pytest.mark.parametrize(
    "interface", [{"network": "default"}, {"subnetwork": "projects/demo/regions/us-central1/subnetworks/default"}]
)
def test_a_subnetwork_project_with_no_name_to_complete_is_no_change(driver, interface):
    template = driver.create(TYPE, WEB | {"network_interface": [interface | {"subnetwork_project": "host"}]})
    assert template.action(WEB | {"network_interface": [interface | {"subnetwork_project": "other"}]}) == "none"


def test_an_edit_that_upstream_swallows_replaces_with_a_warning(driver):
    def affinity(key):
        return WEB | {"scheduling": {"node_affinities": [{"key": key, "operator": "IN", "values": ["a"]}]}}

    template = driver.create(TYPE, affinity("pool"))
    assert template.action(affinity("rack")) == "replace"
    assert "hashicorp/google accepts edits" in template.warnings
    assert (
        template.action(affinity("pool") | {"advanced_machine_features": {"turbo_mode": "ALL_CORE_MAX"}}) == "replace"
    )
    assert "hashicorp/google accepts edits" in template.warnings


def test_import_never_replaces_or_writes(driver, sandbox):
    config = UNNAMED | {
        "name_prefix": "web-",
        "region": "us-central1",
        "labels": {"team": "data"},
        "metadata_startup_script": "echo",
        "disk": [BOOT | {"source_image_encryption_key": {"raw_key": "c2VjcmV0"}}, SCRATCH],
        "service_account": {"scopes": ["storage-ro"]},
        "guest_accelerator": [T4 | {"count": 0}],
    }
    created = driver.create(TYPE, config).state
    sandbox.clear_requests()
    for target in (created["name"], f"demo/{created['name']}", created["self_link_unique"]):
        imported = driver.resource(TYPE).import_(target)
        assert imported.action(config | {"name_prefix": "other-"}) == "replace"
        imported.converge(config)
    assert not sandbox.writes()


def test_a_namesake_made_behind_our_back_is_not_ours(driver):
    template = driver.create(TYPE, WEB)
    driver.resource(TYPE).import_("web").destroy()
    driver.create(TYPE, WEB)
    assert "The name is taken" in template.apply(WEB).errors
    assert template.state is None


def test_a_template_in_use_names_its_user_and_the_way_to_replace_it(driver, sandbox):
    template = driver.create(TYPE, WEB)
    fleet = {"name": "fleet", "instanceTemplate": template.state["self_link"], "targetSize": 0}
    group = Compute(sandbox).post("zones/us-central1-a/instanceGroupManagers", fleet)["selfLink"].partition("/v1/")[2]
    template.apply(WEB | {"machine_type": "e2-small"})
    assert f"web is used by {group}" in template.errors
    assert "name_prefix" in template.errors
    assert "create_before_destroy" in template.errors
    assert template.state["machine_type"] == "n1-standard-4"


def test_disks_that_google_reorders_are_put_back():
    blank = {"device_name": UNKNOWN, "source": None, "disk_name": None, "type": UNKNOWN}
    stored = [blank, blank | {"type": "SCRATCH"}, blank, blank | {"device_name": "logs"}, blank | {"source": "old"}]
    disks = [{"boot": True}, {"type": "SCRATCH"}, {"type": "PERSISTENT"}, {"deviceName": "logs"}, {"source": "old"}]
    assert in_stored_order(disks[::-1], stored) == disks


@pytest.mark.parametrize("stored", [UNKNOWN, [UNKNOWN, UNKNOWN]])
def test_unknown_disks_keep_googles_order_after_the_boot_disk(stored):
    disks = [{"boot": True}, {"deviceName": "logs"}]
    assert in_stored_order(disks[::-1], stored) == disks


def test_unknown_metadata_is_not_taken_for_removed():
    given = {"metadata": UNKNOWN, "metadata_startup_script": None}
    keep_omitted_script(given, {"metadata": {"startup-script": "echo"}})
    assert given["metadata"] is UNKNOWN
    assert whole_metadata(given | {"metadata": {"a": UNKNOWN}}).keys() == {"a"}


def test_the_order_of_disks_counts_only_in_a_template_that_we_made(driver):
    disks = [{}, {"disk_size_gb": 50}, SCRATCH]
    made = driver.create(TYPE, WEB | {"disk": [BOOT, *disks[::-1]]})
    config = WEB | {"disk": [BOOT, *disks]}
    assert made.action(config) == "replace"
    made.private = b""
    for template in (made, driver.resource(TYPE).import_("web")):
        assert template.action(config) == "none"
        assert template.action(WEB | {"disk": [BOOT, {}, {"disk_size_gb": 60}, SCRATCH]}) == "replace"


def test_spelling_out_what_google_leaves_unsaid_is_no_change(driver):
    spelled = {
        "region": "us-central1",
        "key_revocation_action_type": "NONE",
        "min_cpu_platform": "Automatic",
        "network_interface": [{"network": "default", "stack_type": "IPV4_ONLY"}],
        "network_performance_config": {"total_egress_bandwidth_tier": "DEFAULT"},
        "reservation_affinity": {"type": "ANY_RESERVATION"},
    }
    template = driver.create(TYPE, WEB)
    assert template.action(WEB | spelled) == "none"
    assert template.action(WEB | {"key_revocation_action_type": "STOP"}) == "replace"


@pytest.mark.parametrize("scheduling", [[], [None]])
def test_version_0_state_moves_automatic_restart_into_scheduling(scheduling):
    old = {"name": "web", "automatic_restart": False, "on_host_maintenance": "MIGRATE", "scheduling": scheduling}
    state = upgrade(RESOURCES[TYPE].resource, 0, old)
    assert state["scheduling"][0]["automatic_restart"] is False
    assert not state.keys() & {"automatic_restart", "on_host_maintenance"}


def test_the_container_declaration_is_warned_of(driver):
    template = driver.resource(TYPE)
    template.plan(WEB | {"metadata": {"gce-container-declaration": "spec: {}"}})
    assert "Deprecated metadata key" in template.warnings


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name_prefix": "other-"}, "Set `name` or `name_prefix`"),
        ({"name": None, "name_prefix": "a" * 55}, "up to 54"),
        ({"disk": [BOOT, {"boot": True}]}, "The first `disk` block is the boot disk"),
        ({"disk": [BOOT | {"source": "old"}]}, "`source_image` describes a new one"),
        ({"disk": [BOOT, {"disk_type": "local-ssd"}]}, "go together"),
        ({"disk": [BOOT, SCRATCH | {"disk_size_gb": 100}]}, "375, or one of 3000, 3500, 7000, 14000"),
        ({"disk": [BOOT, SCRATCH | {"disk_size_gb": 3000}]}, "needs NVME"),
        ({"disk": [BOOT, SCRATCH | {"disk_size_gb": 7000}]}, "needs NVME"),
        ({"network_interface": [{"network": ""}]}, "Set one of `network`, `subnetwork`"),
        ({"network_interface": [{"subnetwork": "a"}, {"subnetwork": "a"}]}, "Two interfaces on one subnet"),
        ({"network_interface": [{"network": "a", "network_ip": "10.0.0.256"}]}, "IPv4 address"),
        ({"metadata": {"startup-script": "a"}, "metadata_startup_script": "b"}, "Two startup scripts"),
        ({"scheduling": {"preemptible": True}}, "Set `automatic_restart` to false"),
        ({"scheduling": {"preemptible": True, "on_host_maintenance": "migrate"}}, "cannot migrate"),
        ({"reservation_affinity": {"type": "SPECIFIC_RESERVATION"}}, "Give a `specific_reservation` block"),
        ({"resource_policies": ["a", "b"]}, "at most 1"),
    ],
)
def test_refusals(change, message):
    assert message in text_of(problems(TYPE, WEB | change))


@pytest.mark.parametrize("sizes", [{}, {"diskSizeGb": "375"}])
@pytest.mark.parametrize(
    ("sent", "written"), [("golden", "golden"), ("family/house", "house"), ("family/house", "demo/house")]
)
def test_an_imported_template_has_its_own_projects_image_and_a_local_ssd_of_375_gb(
    driver, sandbox, sizes, sent, written
):
    compute = Compute(sandbox)
    compute.post("global/images", {"name": "golden", "family": "house"})
    boot = {"boot": True, "autoDelete": True, "initializeParams": {"sourceImage": f"global/images/{sent}"}}
    scratch = {"type": "SCRATCH", "autoDelete": True, "initializeParams": {"diskType": "local-ssd"}, **sizes}
    compute.template("web", disks=[boot, scratch])
    template = driver.resource(TYPE).import_("web")
    assert template.action(WEB | {"disk": [{"source_image": written}, SCRATCH]}) == "none"
    assert template.action(WEB | {"disk": [{"source_image": f"other/{sent}"}, SCRATCH]}) == "replace"
    assert "Image not found" in template.warnings


def test_a_template_in_use_that_has_a_prefix_needs_only_the_lifecycle(driver, sandbox):
    template = driver.create(TYPE, UNNAMED | {"name_prefix": "web-"})
    fleet = {"name": "fleet", "instanceTemplate": template.state["self_link"], "targetSize": 0}
    Compute(sandbox).post("zones/us-central1-a/instanceGroupManagers", fleet)
    errors = template.destroy().errors
    assert "create_before_destroy" in errors and "first delete its user" in errors and "name_prefix" not in errors


@pytest.mark.parametrize(
    ("private", "action"),
    [
        (b'{"stratiform": {"version": 1, "applied": true, "disks_in_order": true}}', "replace"),
        (b'{"stratiform": {"version": 1, "applied": true}}', "none"),
    ],
)
def test_the_private_data_of_an_earlier_release_says_whether_the_order_of_disks_counts(driver, private, action):
    template = driver.create(TYPE, WEB | {"disk": [BOOT, SCRATCH, {"disk_size_gb": 50}]})
    template.private = private
    assert template.action(WEB | {"disk": [BOOT, {"disk_size_gb": 50}, SCRATCH]}) == action


def test_imported_disks_are_paired_although_they_omit_arguments_or_have_keys_that_cannot_be_read(driver, sandbox):
    keyed = BOOT | {"disk_size_gb": 20, "source_image_encryption_key": {"raw_key": "c2VjcmV0"}}
    fast, kept = {"disk_size_gb": 50, "disk_type": "pd-ssd"}, {"disk_size_gb": 50, "auto_delete": False}
    driver.create(TYPE, WEB | {"disk": [BOOT, fast, kept, keyed]})
    sandbox.clear_requests()
    template = driver.resource(TYPE).import_("web")
    template.converge(WEB | {"disk": [BOOT, keyed, {"disk_size_gb": 50}, {"disk_type": "pd-ssd"}]})
    assert "`auto_delete` is left as it is" in template.warnings
    assert not sandbox.writes()


def test_removing_a_default_that_was_spelled_out_is_no_change(driver):
    spelled = {"key_revocation_action_type": "NONE", "reservation_affinity": {"type": "ANY_RESERVATION"}}
    assert driver.create(TYPE, WEB | spelled).action(WEB) == "none"


@pytest.mark.parametrize(
    "hosted",
    [
        {"subnetwork": "default", "subnetwork_project": "host"},
        {"subnetwork": "projects/host/regions/us-central1/subnetworks/default"},
    ],
)
def test_a_subnets_bare_name_does_not_stand_for_another_projects(driver, sandbox, hosted):
    template = driver.create(TYPE, WEB | {"network_interface": [hosted]})
    for project in ("host", UNKNOWN):
        plan = template.plan(WEB | {"network_interface": [{"subnetwork": "default", "subnetwork_project": project}]})
        assert ("network_interface", 0, "subnetwork") not in plan.replace
    template.converge(WEB | {"network_interface": [{"subnetwork": "default"}]})
    link = properties(sandbox)["networkInterfaces"][0]["subnetwork"]
    assert link.endswith("projects/demo/regions/us-central1/subnetworks/default")
