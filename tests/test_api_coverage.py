"""The declarations against Google's discovery documents."""

import pytest

from stratiform.catalog import RESOURCES
from stratiform.catalog.additions import ADDITIONS
from tools import api_coverage
from tools.api_coverage import REASONS, TYPES, declared, exists, fields, page, reasons

every_type = pytest.mark.parametrize("type_name", TYPES)


def unexplained(type_name):
    listed = {path for reason in reasons(type_name) for path in reason.fields}
    return [path for path, is_declared in fields(type_name).items() if not is_declared and path not in listed]


def test_every_type_has_a_file_of_reasons():
    assert sorted(path.stem for path in REASONS.iterdir()) == sorted(TYPES)


@every_type
def test_every_writable_field_is_declared_or_has_a_reason(type_name):
    assert unexplained(type_name) == [], f"Declare these, or list them in {REASONS.name}/{type_name}.toml"


@every_type
def test_each_reason_is_for_one_field_that_is_not_declared(type_name):
    listed, found = [path for reason in reasons(type_name) for path in reason.fields], fields(type_name)
    assert [path for path in listed if found.get(path) is not False or listed.count(path) > 1] == []
    assert all(reason.why.endswith(".") for reason in reasons(type_name))


@every_type
def test_each_argument_says_which_versions_of_the_api_have_it(type_name):
    for path, argument in declared(type_name).items():
        found = [exists(type_name, path, beta=beta) for beta in (False, True)]
        assert found == [not argument.is_beta, not argument.is_only_in_v1], f"{argument.path} is sent as {path}"


@pytest.mark.parametrize("type_name", ADDITIONS)
def test_what_google_beta_and_later_releases_add_is_declared(type_name):
    extras = {path for path, field in RESOURCES[type_name].resource.by_path.items() if field.not_in_upstream}
    assert ADDITIONS[type_name].keys() - extras == set()


@pytest.mark.parametrize("beta", [False, True])
def test_a_field_that_google_adds_is_noticed(monkeypatch, beta):
    properties = api_coverage.document("dns", beta=beta)["schemas"]["ManagedZoneDnsSecConfig"]["properties"]
    monkeypatch.setitem(properties, "added", {"type": "string"})
    monkeypatch.setitem(properties, "reported", {"type": "string", "readOnly": True})
    assert unexplained("google_dns_managed_zone") == ["dnssecConfig.added"]


def test_the_page_is_current():
    assert page.PAGE.read_text() == page.render(), "run `make docs`"
