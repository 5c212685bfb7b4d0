"""The pins agree with pyproject.toml and with what the plugin imports. tests/release checks the zips themselves."""

import sys
import tomllib

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from tests.support.workspace import ROOT
from tools.release.bundle import PLUGIN_PACKAGES
from tools.release.platforms import PLATFORMS

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def bundled(platform):
    return dict(parse_wheel_filename(file)[:2] for file in tomllib.loads(platform.pins.read_text())["wheels"])


def for_this_python(lines):
    requirements = [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate()]
    return [(canonicalize_name(each.name), str(each.specifier)) for each in requirements]


def test_a_zip_holds_all_that_the_plugin_imports():
    graph = grimp.build_graph("stratiform", include_external_packages=True, cache_dir=None)
    ours = {f"stratiform.{name}" for name in PLUGIN_PACKAGES}
    modules = ours.union(*map(graph.find_descendants, ours))
    imported = {
        ".".join(name.split(".")[:2]) for each in modules for name in graph.find_modules_directly_imported_by(each)
    }
    wheels = {name for platform in PLATFORMS for name in bundled(platform)}
    # `google` is shared by google-auth and protobuf.
    assert imported - ours - wheels - sys.stdlib_module_names == {"stratiform", "google"}


@pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: platform.name)
def test_a_zips_wheels_are_versions_that_the_project_allows(platform):
    allowed = {canonicalize_name(each.name): each.specifier for each in map(Requirement, PROJECT["dependencies"])}
    versions = {name: version for name, version in bundled(platform).items() if name in allowed}
    assert versions
    assert [name for name, version in versions.items() if version not in allowed[name]] == [], "run `make pins`"


def test_every_development_dependency_is_pinned_to_a_version_that_the_project_allows():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pinned = {name: pin.removeprefix("==") for name, pin in for_this_python(lines)}
    wanted = for_this_python([*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]])
    unpinned = [name for name, allowed in wanted if name not in pinned or pinned[name] not in SpecifierSet(allowed)]
    assert unpinned == [], "run `make pins`"


def test_no_pin_names_a_host():
    files = [ROOT / "constraints.txt", *(platform.pins for platform in PLATFORMS)]
    assert [file.name for file in files if "://" in file.read_text()] == []
