"""What stays with us, and handing back what was moved by hand."""

import json
from fnmatch import fnmatchcase

import pytest

from stratiform.adoption import ways_out
from stratiform.catalog import RESOURCES
from stratiform.catalog.additions import ADDITIONS
from tests.adoption.project import OUR_FILE, call, network, write

CLUSTER = 'resource "google_dataproc_cluster" "etl" {{\n  provider = stratiform\n{}\n}}\n'
OURS = network("main", "provider = stratiform")


def outermost_extras():
    for name, each in RESOURCES.items():
        extras = {path: field for path, field in each.resource.by_path.items() if field.not_in_upstream}
        later = [path for path, since in ADDITIONS.get(name, {}).items() if since.google]
        if name.startswith("google_"):
            outermost = (path for path in extras if path.rpartition(".")[0] not in extras)
            yield from ((name, extras[path]) for path in outermost if path not in later)


def test_an_argument_that_the_receiving_provider_may_have_is_left_to_the_proof(project):
    zone = 'resource "google_dns_managed_zone" "{}" {{\nprovider = {}\nreverse_lookup = true\n}}\n'
    confidential = 'gce_cluster_config {\nconfidential_instance_config { confidential_instance_type = "SEV" }\n}'
    text = zone.format("beta", "stratiform.google-beta") + zone.format("stable", "stratiform")
    text += 'provider "stratiform" { alias = "google-beta" }\n' + CLUSTER.format(
        f"cluster_config {{\n{confidential}\n}}"
    )
    done = project({"main.tf": text + OUR_FILE}).leave()
    assert sorted(done.moving) == ["google_dataproc_cluster.etl", "google_dns_managed_zone.beta"]
    assert list(done.staying) == ["google_dns_managed_zone.stable"]


def test_each_extra_in_the_catalog_keeps_its_resource_with_us(project):
    text, expected = "", {}
    for number, (name, field) in enumerate(outermost_extras()):
        *blocks, last = field.path.split(".")
        body = "".join(f"{block} {{\n" for block in blocks) + f"{last} = 1\n" + "}\n" * len(blocks)
        text += f'resource "{name}" "x{number}" {{\nprovider = stratiform\n{"" if field.output else body}}}\n'
        text += f"locals {{ x{number} = {name}.x{number}.{field.path.replace('.', '[0].')} }}\n" * field.output
        expected[f"{name}.x{number}"] = f"Upstream has no `{field.path}`"
    done = project({"main.tf": text + OURS + OUR_FILE}).leave()
    assert len(expected) > 15
    assert {address: reasons[0].partition(",")[0] for address, reasons in done.staying.items()} == expected
    assert done.moving == ["google_compute_network.main"]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("o_override.tf", CLUSTER.format("desired_state = null"), "`desired_state`, which is set at o_override.tf:3"),
        (
            "override.tf",
            CLUSTER.format('cluster_config {\ndynamic "secondary_worker_config" {\ncontent {}\n}\n}'),
            "Rename it to `preemptible_worker_config`",
        ),
        (
            "override.tf.json",
            json.dumps(
                {
                    "resource": {
                        "google_dataproc_cluster": {
                            "etl": {"cluster_config": [{"lifecycle_config": {"auto_stop_ttl": "1h"}}]}
                        }
                    }
                }
            ),
            "`cluster_config.lifecycle_config.auto_stop_ttl`",
        ),
        ("o.tf", 'locals {\n  a = "${1 + google_dataproc_cluster.etl[var.k].nodes["m"].x}"\n}', "read at o.tf:2"),
        (
            "o.tf",
            "locals { a = google_dataproc_cluster.etl[*].cluster_config.0.master_config[0].internal_ips }",
            "_ips",
        ),
        ("o.tf.json", '{"locals": {"a": "x ${google_dataproc_cluster.etl.status}"}}', "Remove the reference"),
    ],
    ids=range(6),
)
def test_an_extra_is_found_however_it_is_written(project, name, text, says):
    done = project({"main.tf": CLUSTER.format("") + OUR_FILE, name: text}).leave()
    assert says in done.staying["google_dataproc_cluster.etl"][0]
    assert not done.draft.changes


def test_an_extra_in_a_module_is_named_with_its_directory(project):
    module = CLUSTER.format('desired_state = "STOPPED"') + 'output "a" { value = google_dataproc_cluster.etl.nodes }\n'
    here = project({"main.tf": 'module "m" { source = "./m" }\n', "m/main.tf": module + OUR_FILE})
    is_set, is_read = here.leave().staying["module.m.google_dataproc_cluster.etl"]
    assert "set at m/main.tf:3" in is_set
    assert "read at m/main.tf:" in is_read


def test_text_that_only_looks_like_an_extra_holds_nothing_back(project):
    body = 'labels = { desired_state = "google_dataproc_cluster.etl.nodes" } # google_dataproc_cluster.etl.nodes'
    lookup = "locals { a = data.google_dataproc_cluster.etl.nodes }\n"
    assert project({"main.tf": CLUSTER.format(body) + lookup + OUR_FILE}).leave().moving


@pytest.mark.parametrize(
    "staying",
    ['resource "stratiform_dns_records" "x" {}\n', 'data "google_compute_zones" "x" {\n  provider = stratiform\n}\n'],
)
def test_the_provider_stays_while_anything_uses_it(project, staying):
    provider = 'provider "google" {}\nprovider "stratiform" {}\n' + call("a", "./a")
    files = {"main.tf": OURS, "p.tf": provider, "stratiform.tf": OUR_FILE, "a/main.tf": staying + OUR_FILE}
    work = project(files)
    assert len(work.leave().staying) == 1
    assert work.files() == files | {"main.tf": network()}


def test_a_configuration_that_never_had_upstream_gets_our_settings(project):
    ours = 'provider "stratiform" {\n  project   = "p"\n  preflight = false\n}\n'
    commented = network("b", "provider = stratiform # Since May.")
    work = project({"main.tf": ours + "\n" + OURS + commented, "stratiform.tf": OUR_FILE})
    work.leave()
    theirs = 'provider "google" {\n  project   = "p"\n}\n'
    assert work.files() == {"main.tf": theirs + "\n" + network() + network("b", "# Since May.")}


def test_an_override_file_that_was_written_by_hand_is_deleted(project):
    override = OUR_FILE + '\nresource "google_compute_network" "main" {\n  provider = stratiform\n}\n'
    files = {"main.tf": call("a", "./a"), "a/main.tf": network("main", "provider = google")}
    work = project(files | {"a/stratiform_override.tf": override})
    work.leave()
    assert work.files() == files


def test_a_remote_module_that_asks_for_us_is_not_edited(project):
    work = project({"main.tf": call("a", "acme/ours/google")}, remote={"acme/ours/google": {"m.tf": OURS + OUR_FILE}})
    done = work.leave()
    assert "remote module" in done.staying["module.a.google_compute_network.main"][0]
    assert not done.draft.changes


def test_edits_made_since_adopting_are_kept(project):
    work = project({"main.tf": 'resource "google_compute_network" "main" { name = "a" }\n'})
    work.adopt()
    write(work.path, {"main.tf": work.files()["main.tf"].replace('"a"', '"b" # New.')})
    work.leave()
    assert work.files()["main.tf"].endswith('\n  name = "b" # New.\n}\n')


def test_a_second_root_module_loses_what_a_shared_module_needs_no_longer(project):
    files = {"main.tf": 'provider "google" {}\n' + call("a", "../a")}
    work = project(files | {"../a/main.tf": network()})
    work.adopt()
    write(work.path, {"../a/main.tf": network(), "../a/stratiform.tf": ""})
    assert not work.leave().moving
    assert work.files() == files


def test_an_argument_that_upstream_has_as_an_attribute_may_be_read(project):
    template = 'resource "google_compute_instance_template" "t" {\n  provider = stratiform\n}\n'
    reference = "locals { a = google_compute_instance_template.t.network_interface[0].parent_nic_name }\n"
    assert project({"main.tf": template + reference + OUR_FILE}).leave().moving == [
        "google_compute_instance_template.t"
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (
            CLUSTER.format('cluster_config {\nlifecycle_config { auto_delete_ttl = "1h" }\n}'),
            "Write `auto_delete_time`",
        ),
        (CLUSTER.format('cluster_config { diagnostic_bucket = "b" }'), "Do not apply before `leave`"),
        (CLUSTER.format("") + "locals { a = google_dataproc_cluster.etl.nodes }", "each of `instance_names`"),
        ('resource "stratiform_dns_records" "x" {}', "`destroy = false`"),
    ],
    ids=range(4),
)
def test_an_extra_has_its_own_way_out(project, text, says):
    [[reason]] = project({"main.tf": text + "\n" + OUR_FILE}).leave().staying.values()
    assert says in reason


def test_each_way_out_is_for_an_extra():
    extras = [(name, field.name) for name, field in outermost_extras()]
    for type_name, pattern in ways_out.OF_FIELDS:
        assert any(of == type_name and fnmatchcase(name, pattern) for of, name in extras), pattern
