"""The identity that upstream gives a record set from 7.37.0 on, and that 7.33.0 refuses."""

import json
import re
import shutil
import subprocess

import pytest

from stratiform.catalog import RESOURCES
from stratiform.plugin import identities
from stratiform.values import Problem
from tests.drop_in.harness.site import OURS, UPSTREAM, Site
from tests.drop_in.test_older_releases import CASES as EVERY_TYPE
from tests.support.workspace import ROOT

VARIABLE = "STRATIFORM_RECORD_SET_IDENTITY"
ZONE, RECORD = CASES = [case for case in EVERY_TYPE if case.type.startswith("google_dns_")]
IDENTITY = {"project": "demo", "managed_zone": "main", "name": "a.main.example.", "type": "A"}
NEWER = "managed by newer provider version"


def record_in(state):
    return next(each["instances"][0] for each in state["resources"] if each["type"] == RECORD.type)


@pytest.fixture
def site_with_identity(tmp_path, sandbox, cli_configuration):
    def site(cli):
        made = Site(tmp_path, sandbox, cli_configuration, cli)
        made.apply(OURS, CASES)
        state = made.workspace.stored()
        assert not record_in(state).get("identity_schema_version")
        record_in(state).update(identity_schema_version=1, identity=IDENTITY)
        made.workspace.write(json.dumps(state), "terraform.tfstate")
        return made

    return site


@pytest.mark.cli
def test_terraform_keeps_an_identity_with_the_variable_and_can_be_rid_of_it(site_with_identity):
    site = site_with_identity("terraform")
    assert NEWER in site.run(OURS, CASES, "plan").errors[0][1]

    site.workspace.environment[VARIABLE] = "true"
    assert site.apply(OURS, CASES) == ({}, [], [])
    assert record_in(site.workspace.stored())["identity"] == IDENTITY
    cases = [ZONE, RECORD.edited({"type": "AAAA", "rrdatas": ["2001:db8::9"]})]
    assert site.apply(OURS, cases).actions == {RECORD.address: "update"}
    assert record_in(site.workspace.stored())["identity"] == IDENTITY | {"type": "AAAA"}

    if not shutil.which("jq"):
        pytest.skip("The rest needs jq")
    del site.workspace.environment[VARIABLE]
    [edit] = re.findall(r"(?s)jq '(.*?)'", (ROOT / "docs/beta.md").read_text())
    pulled = (site.workspace.path / "terraform.tfstate").read_text()
    edited = subprocess.run(["jq", edit], input=pulled, text=True, capture_output=True, check=True).stdout
    site.workspace.write(edited, "edited.tfstate").run("state", "push", "edited.tfstate")
    assert site.plan(UPSTREAM, cases).actions == {}


@pytest.mark.cli
def test_opentofu_needs_no_variable(site_with_identity):
    assert site_with_identity("tofu").apply(OURS, CASES) == ({}, [], [])


@pytest.mark.parametrize(("value", "is_served"), [("", False), ("False", False), (" TRUE", True), ("1", True)])
def test_the_variable_is_read_as_people_type_it(monkeypatch, value, is_served):
    monkeypatch.setenv(VARIABLE, value)
    assert identities.is_served(RESOURCES[RECORD.type].resource) == is_served


def test_any_other_value_is_refused(monkeypatch):
    monkeypatch.setenv(VARIABLE, "maybe")
    with pytest.raises(Problem, match=VARIABLE):
        identities.is_served(RESOURCES[RECORD.type].resource)
