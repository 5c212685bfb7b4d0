"""State from google-beta 7.45.0, and live values that only the beta API shows.

The toolchain has no binary of google-beta, or of any release after 7.33.0. So 7.33.0 writes the state, and these tests
change it in the ways in which google-beta 7.45.0's source differs.
"""

import base64
import json
import re
from copy import deepcopy

import pytest

from stratiform.values import dig
from tests.drop_in.harness.site import OURS, UPSTREAM, Site, attributes
from tests.drop_in.test_every_edit import CASES as EDITED_CASES
from tests.drop_in.test_every_edit import Cloud
from tests.drop_in.test_older_releases import CASES as PLAIN
from tests.drop_in.test_record_set_identity import IDENTITY, VARIABLE
from tests.sandbox.composer import calls as composer
from tests.sandbox.compute.client import ZONE, Compute, boot_disk
from tests.support.workspace import SOURCES, header, upstream_mirror

TEMPLATE, VM = "google_compute_instance_template", "google_compute_instance_from_template"
ENVIRONMENT, ZONE_TYPE = "google_composer_environment", "google_dns_managed_zone"
GOOGLE_BETA = SOURCES[UPSTREAM] + "-beta"
V1, BETA = "/compute/v1/", "/compute/beta/"
PARTNER = {"test.compute.googleapis.com": {"entries": {"tier": "gold"}}}

_SCHEDULING = {
    "scheduling.graceful_shutdown": [],
    "scheduling.host_error_timeout_seconds": 0,
    "scheduling.maintenance_interval": "",
    "scheduling.preemption_notice_duration": [],
    "scheduling.skip_guest_os_shutdown": False,
    "network_interface.alias_ipv6_range": [],
    "partner_metadata": None,
    "workload_identity_config": [],
}
_DISKS = "cluster_config.{}.disk_config.attached_disk_config"
UNCONFIGURED = {
    TEMPLATE: _SCHEDULING | {"enable_display": False},
    VM: _SCHEDULING | {"erase_windows_vss_signature": False, "network_interface.security_policy": ""},
    ENVIRONMENT: {"config.node_config.max_pods_per_node": 0, "config.node_config.traffic_routing_config": []},
    ZONE_TYPE: {"reverse_lookup": False, "service_directory_config": []},
    "google_compute_subnetwork": {"secondary_ip_range.ip_collection": "", "secondary_ip_range.ip_version": "IPV4"},
    "google_dataproc_cluster": {
        _DISKS.format(group): [] for group in ("master_config", "worker_config", "preemptible_worker_config")
    },
}
"""What google-beta stores for the arguments that it adds, when a configuration omits them."""

AS_RETURNED = {TEMPLATE: ("self_link", "self_link_unique"), VM: ("boot_disk.initialize_params.image",)}
"""The links that google-beta stores as the beta API spells them."""


def variant(type_name, name, changes):
    case = next(case for case in PLAIN if case.type == type_name)
    return case._replace(name=name).edited({"name": name, **changes})


COMPOSER_1 = {"config.software_config.image_version": "composer-1-airflow-2"}
CONFIGURED = [
    (
        variant(TEMPLATE, "beta", {"scheduling": {"automatic_restart": True}}),
        {"enable_display": True, "scheduling.maintenance_interval": "PERIODIC"},
    ),
    (
        variant(VM, "beta", {"source_instance_template": f"${{{TEMPLATE}.beta.self_link}}"}),
        {"partner_metadata": {name: json.dumps(each) for name, each in PARTNER.items()}},
    ),
    (
        variant(ENVIRONMENT, "beta", COMPOSER_1 | {"config.node_config.ip_allocation_policy.use_ip_aliases": True}),
        {"config.node_config.max_pods_per_node": 64},
    ),
    (
        variant(ZONE_TYPE, "reverse", {"dns_name": "10.in-addr.arpa.", "visibility": "private"}),
        {"reverse_lookup": True},
    ),
]
"""A case as 7.33.0 can write it, and the arguments of google-beta that it also has."""


def blocks_at(state, path):
    """The blocks that would hold a dotted path's last name."""
    blocks = [state]
    for name in path.split(".")[:-1]:
        blocks = [inner for block in blocks for inner in block[name] or ()]
    return blocks


def as_google_beta(stored):
    stored = deepcopy(stored)
    configured = {case.address: arguments for case, arguments in CONFIGURED}
    for resource in stored["resources"]:
        type_name, [instance] = resource["type"], resource["instances"]
        state = instance["attributes"]
        resource["provider"] = f'provider["{GOOGLE_BETA}"]'
        values = UNCONFIGURED.get(type_name, {}) | configured.get(f"{type_name}.{resource['name']}", {})
        for path, value in values.items():
            for block in blocks_at(state, path):
                block[path.rpartition(".")[2]] = value
        for path in AS_RETURNED.get(type_name, ()):
            for block in blocks_at(state, path):
                name = path.rpartition(".")[2]
                assert V1 in block[name]
                block[name] = block[name].replace(V1, BETA)
        if type_name == VM:
            state["source_instance_template"] = state["source_instance_template"].replace(V1, BETA)
        if type_name == "google_dns_record_set":
            instance.update(identity_schema_version=1, identity=IDENTITY)
        private = json.loads(base64.b64decode(instance.get("private", "")) or "{}") or {}
        private.pop(OURS, None)
        instance["private"] = base64.b64encode(json.dumps(private).encode()).decode()
    return stored


def lost(theirs, ours, path=""):
    """The values of google-beta's state that ours no longer has. A blank is no value."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return [each for name, value in theirs.items() for each in lost(value, ours.get(name), f"{path}.{name}")]
    if isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        return [each for pair in zip(theirs, ours, strict=True) for each in lost(*pair, path)]
    return [(path, theirs, ours)] if theirs and theirs != ours else []


def with_stand_in_for_google_beta(directory, cli_configuration):
    """A CLI wants a schema from each provider that state names. 7.33.0 gives that, and is asked for nothing else."""
    binary = next(upstream_mirror().glob(f"{SOURCES[UPSTREAM]}/*/*/terraform-provider-google*"))
    (directory / "terraform-provider-google-beta").symlink_to(binary)
    sources = (GOOGLE_BETA, "registry.opentofu.org/hashicorp/google-beta")
    overrides = "".join(f'\n"{source}" = "{directory}"' for source in sources)
    text = cli_configuration.read_text().replace("dev_overrides {", "dev_overrides {" + overrides)
    (directory / "cli.tfrc").write_text(text)
    return directory / "cli.tfrc"


@pytest.mark.cli
def test_every_type_is_adopted_from_google_beta_and_keeps_its_values(tmp_path, sandbox, cli_configuration):
    plain, configured = [case for case, _ in CONFIGURED], [case.edited(more) for case, more in CONFIGURED]
    site = Site(tmp_path / "first", sandbox, cli_configuration)
    # 7.33.0 cannot send the beta arguments, so we create those objects. It then takes them back without a write.
    site.apply(OURS, [*PLAIN[:2], *configured])
    assert set(site.apply(UPSTREAM, [*PLAIN, *plain]).actions) == {case.address for case in PLAIN[2:]}
    theirs = as_google_beta(site.workspace.stored())

    configuration = with_stand_in_for_google_beta(tmp_path, cli_configuration)
    for cli in ("terraform", "tofu"):
        site = Site(tmp_path / cli, sandbox, configuration, cli)
        site.workspace.write(json.dumps(theirs), "terraform.tfstate").environment[VARIABLE] = "true"
        assert site.apply(OURS, [*PLAIN, *configured]) == ({}, [], []), cli
        ours = site.workspace.stored()
        assert all(each["provider"].endswith(f'/{OURS}"]') for each in ours["resources"])
        assert lost(attributes(theirs), attributes(ours)) == [], cli
        kept = ("schema_version", "identity_schema_version", "identity") if cli == "terraform" else ("schema_version",)
        for before, after in zip(theirs["resources"], ours["resources"], strict=True):
            assert [after["instances"][0].get(key) for key in kept] == [before["instances"][0].get(key) for key in kept]


def respelled(value, old, new):
    return json.loads(json.dumps(value).replace(old, new))


COMPUTE_PATH = r'"(projects/[^/"]+/(global|regions/[^/"]+|zones/[^/"]+)/(?!clusters|autoscalingPolicies)[a-zA-Z]+/)'
LINKED = [
    pytest.param(service, case, id=case.address)
    for service, cases in EDITED_CASES.items()
    for case in cases
    if re.search(rf"\$\{{google_compute\w+\.\w+\.(id|self_link)|{V1}|{COMPUTE_PATH}", json.dumps(case.config))
]


@pytest.mark.parametrize(("service", "case"), LINKED)
def test_a_beta_link_in_a_configuration_or_in_state_causes_no_change(sandbox, service, case):
    cloud = Cloud(sandbox, service)
    config = cloud.config(case)
    instance = cloud.driver.create(case.type, config)
    as_urls = json.loads(re.sub(COMPUTE_PATH, rf'"https://www.googleapis.com{V1}\1', json.dumps(config)))
    stored, in_beta = instance.state, respelled(as_urls, V1, BETA)
    assert in_beta != config
    for state, wanted in [
        (stored, in_beta),
        (respelled(stored, V1, BETA), config),
        (respelled(stored, V1, BETA), in_beta),
    ]:
        instance.state, instance.private = state, b""
        assert [(change.path, change.old, change.new) for change in instance.plan(wanted).changes] == []


IMPORTS = """
import {{
  provider = stratiform
  to       = google_compute_instance_template.main
  id       = "main"
}}
import {{
  provider = stratiform
  to       = google_composer_environment.main
  id       = "flows"
}}
resource "google_compute_instance_template" "main" {{
  provider     = stratiform
  name         = "main"
  machine_type = "n1-standard-4"
  disk {{ source_image = "projects/debian-cloud/global/images/family/debian-12" }}
  network_interface {{ network = "default" }}
}}
resource "google_composer_environment" "main" {{
  provider = stratiform
  name     = "flows"
}}
resource "google_compute_instance_from_template" "main" {{
  provider                  = stratiform
  name                      = "vm"
  source_instance_template  = google_compute_instance_template.main.id
  allow_stopping_for_update = true
  can_ip_forward            = {edited}
  scheduling {{ automatic_restart = !{edited} }}
}}
"""


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["terraform", "tofu"])
def test_an_import_finds_beta_values_and_a_whole_write_keeps_them(workspace, sandbox, cli):
    beta, routing = Compute(sandbox, "beta"), {"cloudRunFunctionsRouting": "DIRECT"}
    beta.template("main", disks=[boot_disk()], scheduling={"maintenanceInterval": "PERIODIC"}, partnerMetadata=PARTNER)
    draft = composer.draft(composer.COMPOSER_3, nodeConfig={"trafficRoutingConfig": routing})
    composer.run(sandbox, "POST", composer.ENVIRONMENTS.replace("/v1/", "/v1beta1/"), draft)

    space = workspace(cli).write(header(OURS) + IMPORTS.format(edited="false"))
    assert re.search(r"2 imported, 1 added, \d changed, 0 destroyed", space.apply())
    template, environment = (space.state()[f"{name}.main"] for name in (TEMPLATE, ENVIRONMENT))
    assert dig(template, "scheduling.maintenance_interval") == "PERIODIC"
    assert {name: json.loads(text) for name, text in template["partner_metadata"].items()} == PARTNER
    assert dig(environment, "config.node_config.traffic_routing_config.cloud_run_functions_routing") == "DIRECT"

    # The VM's configuration has no beta argument, so its state has never held these values.
    vm = f"{ZONE}/instances/vm"
    beta.post(f"{vm}/setScheduling", beta.get(vm)["scheduling"] | {"maintenanceInterval": "PERIODIC"})
    assert not space.state()[f"{VM}.main"]["partner_metadata"]
    sandbox.clear_requests()
    space.write(header(OURS) + IMPORTS.format(edited="true")).apply()
    whole = [(write["method"], write["path"].rpartition("/")[2]) for write in sandbox.writes()]
    assert {("PUT", "vm"), ("POST", "setScheduling")} <= set(whole)
    live = beta.get(vm, view="FULL")
    assert (live["canIpForward"], live["scheduling"]["automaticRestart"]) == (True, False)
    assert (live["scheduling"]["maintenanceInterval"], live["partnerMetadata"]) == ("PERIODIC", PARTNER)
