"""The edits to one module, byte for byte."""

import json

import pytest

from stratiform.adoption import proposal
from stratiform.catalog import RESOURCES
from stratiform.cli.install import SOURCE
from stratiform.engine import PROVIDER
from stratiform.values import Problem
from tests.adoption.project import OUR_ENTRY, OUR_FILE, network, write

HEAD = 'resource "google_compute_network" "main" '
# What follows the resource's labels, before and after.
BODIES = {
    "plain": ('{\n  name = "a"\n}\n', '{\n  provider = stratiform\n\n  name = "a"\n}\n'),
    "tabs": ('{\n\tname = "a"\n}', '{\n\tprovider = stratiform\n\n\tname = "a"\n}'),
    "crlf": ('{\r\n  name = "a"\r\n}\r\n', '{\r\n  provider = stratiform\r\n\r\n  name = "a"\r\n}\r\n'),
    "mixed endings": ('{\r\n  name = "a"\n}\n', '{\r\n  provider = stratiform\r\n\r\n  name = "a"\n}\n'),
    "blank first line": ('{\n\n  name = "a"\n}\n', '{\n  provider = stratiform\n\n\n  name = "a"\n}\n'),
    "empty": ("{\n}\n", "{\n  provider = stratiform\n}\n"),
    "comments": (
        '{ # é }\n  // provider = google\n  name = "a"\n}\n',
        '{ # é }\n  provider = stratiform\n\n  // provider = google\n  name = "a"\n}\n',
    ),
    "long comment": (
        '{ /* one\ntwo */\n  name = "a"\n}\n',
        '{ /* one\ntwo */\n  provider = stratiform\n\n  name = "a"\n}\n',
    ),
    "not UTF-8": ('{ # \udce9\n  name = "a"\n}\n', '{ # \udce9\n  provider = stratiform\n\n  name = "a"\n}\n'),
    "heredoc": (
        "{\n  description = <<-E\n  provider = google\n}\n  E\n}\n",
        "{\n  provider = stratiform\n\n  description = <<-E\n  provider = google\n}\n  E\n}\n",
    ),
    "one line": (
        '{ name = "a" } # x\n',
        '{ # was on one line: { ... }\n  provider = stratiform\n\n  name = "a"\n} # x\n',
    ),
    "one tight line": ('{name="a"}', '{ # was on one line: {...}\n  provider = stratiform\n\n  name="a"\n}'),
    "one empty line": ("{ }\r\n", "{ # was on one line: {... }\r\n  provider = stratiform\r\n}\r\n"),
    "named": ("{\n  provider = google # x\n}\n", "{\n  provider = stratiform /* was google */ # x\n}\n"),
    "named on one line": ("{ provider=google }\n", "{ provider=stratiform /* was google */ }\n"),
    "in quotes": ('{\n  provider = "google"\n}\n', '{\n  provider = "stratiform" /* was google */\n}\n'),
}


@pytest.mark.parametrize("start", ["", "\ufeff# 😀\n"])
@pytest.mark.parametrize(("before", "after"), BODIES.values(), ids=BODIES)
def test_a_resource_gets_its_provider(project, start, before, after):
    adopted = project({"main.tf": start + HEAD + before}).round_trip()
    assert adopted == {"main.tf": start + HEAD + after, "stratiform.tf": OUR_FILE}


def test_every_type_that_upstream_has_too_is_moved_and_nothing_else(project):
    types = [*RESOURCES, "google_storage_bucket", "random_id"]
    text = "".join(f'resource "{name}" "x" {{\n}}\n' for name in types) + 'data "google_dns_managed_zone" "x" {}\n'
    moved = project({"main.tf": text}).adopt().moving
    assert moved == sorted(f"{name}.x" for name in RESOURCES if name.startswith("google_"))


GOOGLE = 'google = { source = "hashicorp/google" }'
REQUIREMENTS = {
    "lines": (f"{{\n    {GOOGLE} # x\n  }}", f"{{\n    {GOOGLE} # x\n\n    {OUR_ENTRY}\n  }}"),
    "empty": ("{\n  }", f"{{\n    {OUR_ENTRY}\n  }}"),
    "only a version": ('{\n    google = "~> 7"\n\n  }', f'{{\n    google = "~> 7"\n\n\n    {OUR_ENTRY}\n  }}'),
    "one line": (f"{{ {GOOGLE} }}", f"{{ # was on one line: {{ ... }}\n    {GOOGLE}\n\n    {OUR_ENTRY}\n  }}"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("blocks", REQUIREMENTS.values(), ids=REQUIREMENTS)
def test_the_requirement_joins_the_modules_own(project, blocks, newline):
    before, after = (f"terraform {{\n  required_providers {each}\n}}\n".replace("\n", newline) for each in blocks)
    adopted = project({"main.tf": network(), "versions.tf": before}).round_trip()
    assert adopted["versions.tf"] == after
    assert "stratiform.tf" not in adopted


def test_a_file_of_the_users_that_has_our_name_is_added_to(project):
    adopted = project({"stratiform.tf": "# Mine.\n", "main.tf": network()}).round_trip()
    assert adopted["stratiform.tf"] == f"# Mine.\n\n{OUR_FILE}"


SETTINGS = """  project = var.project # Billing.
  default_labels = merge(local.labels, {
    team = "données"
  })
  request_reason = <<-E
    ${var.why}
  E
  dynamic "external_credentials" {
    for_each = var.federation
    content { audience = external_credentials.value }
  }
"""
# The provider that the resource names before and after, the block, and its copy.
PROVIDERS = {
    "default": ("", "stratiform", f'"google" {{\n{SETTINGS}}}', f"{{\n{SETTINGS}}}"),
    "alias": ("google.west", "stratiform.west", '"google" { alias = "west" }', '{ alias = "west" }'),
    "beta": (
        "google-beta",
        "stratiform.google-beta",
        'google-beta {\n  project = "p"\n}',
        '{\n  alias = "google-beta"\n\n  project = "p"\n}',
    ),
    "beta alias": (
        "google-beta.us_west",
        "stratiform.google-beta_us_west",
        '"google-beta" {\n  alias = "us_west"\n}',
        '{\n  alias = "google-beta_us_west"\n}',
    ),
    "version": ("", "stratiform", '"google" {\n  version = "7"\n  region  = "r"\n}', '{\n  region  = "r"\n}'),
    "for_each": (
        "google.by[each.key]",
        "stratiform.by[each.key]",
        '"google" {\n  alias = "by"\n  for_each = var.x\n}',
        '{\n  alias = "by"\n  for_each = var.x\n}',
    ),
}


@pytest.mark.parametrize("ending", ["", "\n", "\r\n", "\nlocals {}\n", "\n\n\n# The end."])
@pytest.mark.parametrize(("old", "new", "block", "copy"), PROVIDERS.values(), ids=PROVIDERS)
def test_a_provider_block_is_copied_beside_itself(project, old, new, block, copy, ending):
    files = {"main.tf": network("main", *[f"provider = {old}"] * bool(old)), "p.tf": f"provider {block}{ending}"}
    adopted = project(files).round_trip()
    gap = "\r\n\r\n" if "\r" in ending else "\n\n"
    assert adopted["p.tf"] == f'provider {block}{gap}provider "stratiform" {copy}{ending}'
    assert f"  provider = {new}\n" in adopted["main.tf"]


def test_only_the_provider_blocks_in_use_are_copied(project):
    other = 'provider "google" {\n  alias = "other"\n  batching {}\n}\n'
    assert project({"main.tf": network(), "p.tf": other}).round_trip()["p.tf"] == other


def test_google_beta_with_no_block_gets_one_for_its_alias(project):
    adopted = project({"main.tf": network("main", "provider = google-beta")}).round_trip()
    assert adopted["stratiform.tf"] == OUR_FILE + '\nprovider "stratiform" {\n  alias = "google-beta"\n}\n'


def test_a_provider_is_known_by_its_source_and_not_by_its_name(project):
    required = 'gcp = { source = "registry.terraform.io/HashiCorp/Google" }\ngoogle = { source = "acme/other" }'
    text = f'terraform {{\nrequired_providers {{\n{required}\n}}\n}}\nprovider "gcp" {{}}\n'
    adopted = project({"p.tf": text, "a.tf": network("a", "provider = gcp"), "b.tf": network("b")}).round_trip()
    assert adopted["a.tf"] == network("a", "provider = stratiform.gcp")
    assert adopted["b.tf"] == network("b")


@pytest.mark.parametrize("setting", ['universe_domain = "x"', "batching {}", 'dynamic "batching" {\ncontent {}\n}'])
def test_a_setting_that_we_lack_stops_it_until_the_user_writes_the_block(project, setting):
    work = project({"main.tf": network() + f'provider "google" {{\n{setting}\n}}\n'})
    with pytest.raises(Problem, match=r"no provider setting `(universe_domain|batching)`, which is set in .*/main.tf"):
        work.adopt()
    write(work.path, {"mine.tf": 'provider "stratiform" {}\n'})
    assert work.adopt().moving == ["google_compute_network.main"]
    assert 'provider "stratiform"' not in work.files()["main.tf"]


def test_an_alias_that_could_not_be_told_from_google_beta_is_refused(project):
    with pytest.raises(Problem, match="ambiguous name"):
        project({"main.tf": network("main", "provider = google.google-beta")}).adopt()


def test_override_files_are_edited_where_they_decide(project):
    west = 'provider "google" {\n  alias = "west"\n}\n'
    region = 'provider "google" {\n  alias  = "west"\n  region = "r"\n}\n'
    files = {
        "main.tf": network("a", "provider = google.east") + network("b") + west,
        "a_override.tf": network("a", "provider = google.west") + network("b"),
        "override.tf": region,
    }
    adopted = project(files).round_trip()
    assert adopted["a_override.tf"] == network("a", "provider = stratiform.west") + network("b")
    assert adopted["override.tf"] == region + "\n" + region.replace("google", "stratiform")
    assert adopted["main.tf"].startswith(network("a", "provider = google.east"))
    assert '"b" {\n  provider = stratiform\n' in adopted["main.tf"]


@pytest.mark.parametrize(
    ("suffixes", "edited", "skipped"), [([".tf"], "main.tf", "main.tofu"), ([".tf", ".tofu"], "main.tofu", "main.tf")]
)
def test_only_the_files_that_the_cli_reads_are_edited(project, suffixes, edited, skipped):
    files = dict.fromkeys(["main.tf", "main.tofu", ".hidden.tf", "main.tf~", "sub/main.tf"], network())
    work = project(files, suffixes=suffixes)
    assert proposal.adopt(work.root, (), SOURCE).notes[0].startswith(f"{skipped} is not edited")
    adopted = work.round_trip()
    assert [name for name in files if adopted[name] != files[name]] == [edited]


@pytest.mark.parametrize("provider", ["google", "google.west"])
def test_an_import_block_follows_its_resource(project, provider):
    imports = 'import {{\n  provider = {}\n  to = google_compute_network.main["a.b"]\n}}\n'
    other = "import {\n  provider = google\n  to = google_storage_bucket.main\n}\n"
    files = {"main.tf": network("main", f"provider = {provider}"), "i.tf": imports.format(provider) + other}
    files["p.tf"] = 'provider "google" {\n  alias = "west"\n}\n'
    assert project(files).round_trip()["i.tf"] == imports.format(provider.replace("google", "stratiform")) + other


DOCUMENT = {
    "//": "Generated.",
    "terraform": {"required_providers": {"google": {"source": "hashicorp/google"}}},
    "provider": {"google": [{"project": "${var.p}", "//": "é"}, {"alias": "west"}], "google-beta": {"project": "b"}},
    "resource": [
        {"google_compute_network": {"a": {"name": "a"}, "b": [{"name": "b", "provider": "google.west"}]}},
        {"google_compute_network": {"c": {"provider": "google"}, "d": {"provider": "google-beta"}, "e": {}}},
    ],
}


@pytest.mark.parametrize("name", ["main.tf.json", "main.tofu.json"])
@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": "\t", "ensure_ascii": False}, {"separators": ",:"}])
def test_json_syntax(project, name, layout):
    adopted = json.loads(project({name: json.dumps(DOCUMENT, **layout).replace("\n", "\r\n")}).round_trip()[name])
    resources = {name: body for group in adopted["resource"] for name, body in group["google_compute_network"].items()}
    assert resources == {
        "a": {"provider": "stratiform", "name": "a"},
        "b": [{"name": "b", "provider": "stratiform.west"}],
        "c": {"provider": "stratiform", "//": "was google"},
        "d": {"provider": "stratiform.google-beta"},
        "e": {"provider": "stratiform"},
    }
    beta = {"alias": "google-beta", "project": "b"}
    assert adopted["provider"]["stratiform"] == [*DOCUMENT["provider"]["google"], beta]
    assert adopted["terraform"]["required_providers"]["stratiform"] == {"source": SOURCE}


def test_a_linked_file_stays_a_link_and_a_file_keeps_its_mode(project):
    work = project({"../shared.tf": network()})
    (work.path / "main.tf").symlink_to("../shared.tf")
    (work.path / "main.tf").chmod(0o440)
    assert "outside the root module: ../shared.tf" in work.adopt().notes[0]
    assert work.files()["main.tf"] == "-> ../shared.tf"
    assert "provider = stratiform" in (work.path / "main.tf").read_text()
    assert (work.path / "main.tf").stat().st_mode & 0o777 == 0o440


def test_the_diff_shows_the_edits_and_no_credentials(project):
    settings = 'access_token = "ya29.SECRET"\ncredentials = var.key\n'
    settings += "external_credentials {\nidentity_token = <<E\nSECRET\nE\n}"
    shown = project({"main.tf": f'provider "google" {{\n{settings}\n}}\n' + network()}).diff()
    assert "SECRET" not in shown
    for line in ("+access_token = (sensitive)", "+credentials = var.key", "+  provider = stratiform", "--- /dev/null"):
        assert line in shown.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        'terraform {\nrequired_providers {\n}\nbackend "gcs" { encryption_key = "SECRET" }\n}\n' + network(),
        'variable "key" {\nsensitive = true\ndefault = "SECRET"\n}\n' + network(),
        'variable "access_token" { default = "SECRET" }\n' + network(),
        'locals { db = { root_password = "SECRET" } }\n' + network(),
    ],
    ids=range(4),
)
def test_the_lines_around_an_edit_show_no_secret(project, text):
    shown = project({"main.tf": text}).diff()
    assert ("SECRET" in shown, "(sensitive)" in shown) == (False, True)


def test_the_diff_hides_every_argument_that_is_declared_sensitive(project):
    declarations = (PROVIDER, *(kind.resource for kind in RESOURCES.values()))
    fields = [field for each in declarations for field in each.by_path.values() if field.sensitive and not field.output]
    names = sorted({field.name for field in fields})
    shown = project({"main.tf": "".join(network(name, f'{name} = "SECRET"') for name in names)}).diff()
    assert shown.count("(sensitive)") == len(names) > 5


def test_test_files_get_a_note(project):
    assert "mock_provider" in project({"main.tf": network(), "tests/a.tftest.hcl": ""}).adopt().notes[0]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("bad.tf", 'locals {\n  a = 1\n}\nresource "a" "b" {\n  x = = 1\n}\n', "bad.tf, line 5"),
        ("bad.tf", 'locals {\n  a = "open\n', "bad.tf, line"),
        ("bad.tf", '{"locals": {}}', "bad.tf, line 1"),
        ("bad.tf", network().encode("utf-16").decode(errors="surrogateescape"), "Save it as UTF-8"),
        ("bad.tf.json", '{\n"locals": {},\n}', "bad.tf.json, line [23]: It is not JSON"),
        ("bad.tf", "locals {\n  a\xa0=\xa01\n}\n", "line 2: It holds the invisible character U.00A0"),
        ("bad.tf", "locals {\r  a = 1 # x\r}\r", "invisible character U.000D"),
        ("bad.tf.json", "[" * 100_000, "bad.tf.json, line 1"),
    ],
    ids=range(8),
)
def test_a_syntax_error_is_named(project, name, text, says):
    with pytest.raises(Problem, match=f"syntax error.*{says}"):
        project({"main.tf": network(), name: text}).adopt()
