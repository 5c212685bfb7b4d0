"""Passing providers to modules, copying remote ones, and `--only`."""

import json
import shutil

import pytest

from stratiform.adoption.copies import RECORD
from stratiform.values import Problem
from tests.adoption.project import OUR_FILE, call, network, write

WEST = 'provider "google" {\n  alias = "west"\n}\n'
ADOPTED = network("main", "provider = stratiform").replace("stratiform\n", "stratiform\n\n")


def test_a_default_provider_is_inherited_so_no_call_changes(project):
    files = {"main.tf": call("a", "./a"), "a/main.tf": call("b", "../b"), "b/main.tf": network()}
    adopted = project(files | {"p.tf": 'provider "google" {}\n'}).round_trip()
    assert adopted == files | {
        "p.tf": 'provider "google" {}\n\nprovider "stratiform" {}\n',
        "stratiform.tf": OUR_FILE,
        "b/main.tf": ADOPTED,
        "b/stratiform.tf": OUR_FILE,
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{ google = google.west }", "{ google = google.west, stratiform = stratiform.west }"),
        ('{"google": "google.west",}', '{"google": "google.west", stratiform = "stratiform.west",}'),
        (
            "{\n    google = google.west, # x\n  }",
            "{\n    google = google.west, # x\n\n    stratiform = stratiform.west\n  }",
        ),
        ("{\n    google = google.west }", "{\n    google = google.west,\n    stratiform = stratiform.west }"),
    ],
)
def test_a_module_that_is_called_twice_gets_each_calls_provider(project, before, after):
    def calls(providers):
        return call("one", "./net") + call("two", "./net/", f"providers = {providers}")

    adopted = project({"main.tf": calls(before), "p.tf": WEST, "net/main.tf": network()}).round_trip()
    assert adopted["main.tf"] == calls(after)
    assert adopted["p.tf"] == WEST + "\n" + WEST.replace("google", "stratiform")


def test_an_alias_is_declared_and_passed_at_every_level(project):
    def declaring(alias):
        entry = (
            f'google = {{\n      source = "hashicorp/google"\n      configuration_aliases = [google.{alias}]\n    }}'
        )
        return f"terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n"

    files = {
        "main.tf": WEST + call("a", "./a", "providers = { google.outer = google.west }"),
        "a/main.tf": declaring("outer") + call("b", "./b", "providers = { google.inner = google.outer }"),
        "a/b/main.tf": declaring("inner") + network("main", "provider = google.inner"),
    }
    adopted = project(files).round_trip()
    assert "google.west, stratiform.outer = stratiform.west }" in adopted["main.tf"]
    assert "google.outer, stratiform.inner = stratiform.outer }" in adopted["a/main.tf"]
    assert "configuration_aliases = [stratiform.outer]" in adopted["a/main.tf"]
    assert "configuration_aliases = [stratiform.inner]" in adopted["a/b/main.tf"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  source = "./a"\n}', '{\n  source = "./a"\n\n  providers = {\n    ENTRY\n  }\n}'),
        ('{ source = "./a" }', '{ # was on one line: { ... }\n  source = "./a"\n\n  providers = {\n    ENTRY\n  }\n}'),
        ('{\n  source = "./a"\n  providers = {}\n}', '{\n  source = "./a"\n  providers = {ENTRY}\n}'),
    ],
)
def test_an_inherited_google_beta_becomes_an_alias_that_is_passed(project, before, after):
    adopted = project(
        {"main.tf": f'module "a" {before}\n', "a/m.tf": network("x", "provider = google-beta")}
    ).round_trip()
    entry = "stratiform.google-beta = stratiform.google-beta"
    assert adopted["main.tf"] == f'module "a" {after}\n'.replace("ENTRY", entry)
    assert "configuration_aliases = [stratiform.google-beta]" in adopted["a/stratiform.tf"]


def test_a_module_whose_google_is_google_beta_gets_betas_settings(project):
    required = 'terraform {\nrequired_providers {\ngoogle = { source = "hashicorp/google-beta" }\n}\n}\n'
    adopted = project({"main.tf": call("a", "./a"), "a/main.tf": required + network()}).round_trip()
    assert "    stratiform = stratiform.google-beta\n" in adopted["main.tf"]


def test_a_module_with_its_own_provider_block_needs_nothing_from_its_caller(project):
    own = 'provider "google" {\n  project = "p"\n}\n'
    adopted = project(
        {"main.tf": call("a", "./a") + 'provider "google" {}\n', "a/main.tf": own + network()}
    ).round_trip()
    assert own.replace("google", "stratiform") in adopted["a/main.tf"]
    assert "stratiform" not in adopted["main.tf"]


def test_a_second_root_module_gets_what_a_shared_module_now_needs(project):
    work = project({"main.tf": 'provider "google" {}\n' + call("a", "../a"), "../a/main.tf": ADOPTED + OUR_FILE})
    done = work.adopt()
    assert (done.moving, done.arrived) == ([], ["module.a.google_compute_network.main"])
    assert 'provider "stratiform" {}' in work.files()["main.tf"]


REMOTE = {
    "acme/net/google": {"main.tf": network(), "files/é.sh": "#!/bin/sh\r\n", ".git/HEAD": "ref"},
    "acme/suite/google": {"modules/a/main.tf": call("b", "../b"), "modules/b/main.tf": network(), "LICENSE": "x"},
    "acme/wrapper/google": {"main.tf": call("inner", "acme/net/google", 'version = "1.2.3"')},
    "acme/bucket/google": {"main.tf": 'resource "google_storage_bucket" "b" {}\n'},
}


def test_a_remote_module_is_copied_only_if_it_must_be_edited(project):
    calls = call("net", "acme/net/google", 'version = "~> 1.0" # x') + call("bucket", "acme/bucket/google")
    work = project({"main.tf": calls}, remote=REMOTE)
    shown = work.diff()
    assert 'Copy "acme/net/google" to vendored_modules/net' in shown
    assert '\n   name = "main"' in shown
    assert "bin/sh" not in shown
    adopted = work.round_trip()
    record = json.loads(adopted.pop(f"vendored_modules/net/{RECORD}"))
    assert [record[key] for key in ("source", "version", "installed_version")] == [
        '"acme/net/google"',
        '"~> 1.0"',
        "1.2.3",
    ]
    assert adopted == {
        "main.tf": call("net", "./vendored_modules/net", '/* version = "~> 1.0" */ # x')
        + call("bucket", "acme/bucket/google"),
        "vendored_modules/net/main.tf": ADOPTED,
        "vendored_modules/net/stratiform.tf": OUR_FILE,
        "vendored_modules/net/files/é.sh": "#!/bin/sh\r\n",
    }


def test_a_copy_holds_the_whole_package_with_its_links_and_modes(project):
    work = project(
        {"main.tf": call("x", "acme/suite/google//modules/a"), "vendored_modules/x/mine": "mine"}, remote=REMOTE
    )
    download, copy = work.root.data / "modules/x", work.path / "vendored_modules/x-2"
    (download / "LICENSE").chmod(0o755)
    (download / "link").symlink_to("nowhere")
    work.adopt()
    assert work.files()["main.tf"] == call("x", "./vendored_modules/x-2/modules/a")
    assert (copy / "modules/b/main.tf").read_text() == ADOPTED
    assert (copy / "LICENSE").stat().st_mode & 0o777 == 0o755
    assert str((copy / "link").readlink()) == "nowhere"
    work.leave()
    assert work.files() == {"main.tf": call("x", "acme/suite/google//modules/a"), "vendored_modules/x/mine": "mine"}


def test_a_remote_module_inside_another_is_copied_with_it(project):
    files = {"main.tf": call("one", "./a") + call("two", "./a"), "a/main.tf": call("outer", "acme/wrapper/google")}
    work = project(files, remote=REMOTE)
    assert '+  source = "./vendored_modules/inner"' in work.diff()
    assert "+++ a/vendored_modules/outer/vendored_modules/inner/main.tf" in work.diff()
    assert work.round_trip()["a/vendored_modules/outer/vendored_modules/inner/main.tf"] == ADOPTED


def test_a_remote_call_in_json(project):
    document = {"module": {"net": {"version": "1.2.3", "source": "acme/beta/google"}}}
    remote = {"acme/beta/google": {"main.tf": network("main", "provider = google-beta")}}
    adopted = project({"main.tf.json": json.dumps(document, indent=2)}, remote=remote).round_trip()
    assert json.loads(adopted["main.tf.json"])["module"]["net"] == {
        "//": "1.2.3",
        "source": "./vendored_modules/net",
        "providers": {"stratiform.google-beta": "stratiform.google-beta"},
    }


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"vendored_modules/net/files/é.sh": "mine"}, "files/é.sh differs"),
        ({"vendored_modules/net/notes.txt": "mine"}, "notes.txt differs"),
        ({"more.tf": call("again", "./vendored_modules/net")}, "uses it too"),
    ],
)
def test_a_copy_that_the_user_has_built_on_is_kept(project, edits, reason):
    work = project({"main.tf": call("net", "acme/net/google")}, remote=REMOTE)
    work.adopt()
    write(work.path, edits)
    work.init()
    assert reason in work.leave().notes[0]
    kept = {"main.tf": call("net", "./vendored_modules/net"), "vendored_modules/net/main.tf": network(), **edits}
    assert kept.items() <= work.files().items()


def test_a_version_whose_comment_was_deleted_comes_back(project):
    work = project({"main.tf": call("net", "acme/net/google", 'version = "1.2.3"')}, remote=REMOTE)
    work.adopt()
    write(work.path, {"main.tf": call("net", "./vendored_modules/net")})
    work.leave()
    assert work.files() == {"main.tf": 'module "net" {\n  source = "acme/net/google"\n\n  version = "1.2.3"\n}\n'}


def test_a_damaged_record_is_named(project):
    work = project({"main.tf": call("net", "acme/net/google")}, remote=REMOTE)
    work.adopt()
    write(work.path, {f"vendored_modules/net/{RECORD}": "<<<<<<< HEAD"})
    with pytest.raises(Problem, match="is damaged"):
        work.leave()


SEVERAL = {
    "main.tf": network("a") + network("ab") + call("one", "./net") + call("two", "./net") + 'provider "google" {}\n',
    "more.tf": call("r1", "acme/net/google") + call("r2", "acme/net/google") + 'resource "random_id" "x" {}\n',
    "net/main.tf": network(),
}


def test_resources_can_move_a_few_at_a_time_and_go_back_in_another_order(project):
    work = project(SEVERAL, remote=REMOTE)
    assert work.adopt(" google_compute_network.a ").moving == ["google_compute_network.a"]
    assert work.adopt("module.r2").moving == ["module.r2.google_compute_network.main"]
    assert not (work.path / "vendored_modules/r1").exists()
    assert len(work.adopt("module.one", "module.two.google_compute_network.main").moving) == 2
    assert work.leave("google_compute_network.a", "module.r2").copies
    assert 'provider "stratiform"' in work.files()["main.tf"]
    work.leave()
    assert work.files() == SEVERAL


@pytest.mark.parametrize(
    ("only", "says"),
    [
        ("module.one", "one block declares it and module.two.google_compute_network.main"),
        ('module.r1["x.y"].google_compute_network.main[0]', "give --only module.r1.google_compute_network.main"),
        ("Google_Compute_Network.AB", "did you mean google_compute_network.ab"),
        ("random_id.x", "does not take over random_id"),
        ("", "has no resource or module ''"),
    ],
)
def test_an_address_that_cannot_move_is_explained(project, only, says):
    with pytest.raises(Problem, match=says):
        project(SEVERAL, remote=REMOTE).adopt(only)


def test_a_directory_that_needs_init_is_told_so(project):
    work = project(SEVERAL, remote=REMOTE)
    write(work.path, {"main.tf": call("one", "./elsewhere")})
    with pytest.raises(Problem, match="The module one is not installed: run `init`"):
        work.adopt()
    shutil.rmtree(work.root.data)
    with pytest.raises(Problem, match="has not been initialised: run `init`"):
        work.adopt()
