"""Every command and HCL block of the manual is run, is part of a tested configuration, or says why not."""

import pytest

from tests.docs.blocks import blocks
from tests.support.workspace import ROOT

BLOCKS = blocks()
SNIPPETS = ROOT / "tests/docs/snippets.tf"
RUN_AS_WRITTEN = "docs/try-it.md"


def squeezed(code):
    return f" {' '.join(code.split())} "


def unexplained(*languages):
    return [block for block in BLOCKS if block.language in languages and not block.remark]


def test_each_hcl_block_is_part_of_a_tested_configuration():
    configurations = [squeezed(path.read_text()) for path in (SNIPPETS, *ROOT.glob("examples/**/*.tf"))]
    found = [block for block in unexplained("terraform", "hcl") if block.page != RUN_AS_WRITTEN]
    assert found
    assert [block for block in found if not any(squeezed(block.code) in each for each in configurations)] == []


def test_each_command_is_run_or_names_its_test():
    assert [block for block in unexplained("sh", "bash", "console", "") if block.page != RUN_AS_WRITTEN] == []
    for block in BLOCKS:
        if block.remark and not block.remark.startswith("Not tested: "):
            assert (ROOT / block.remark.removeprefix("Tested in ").removeprefix("Run in ")).exists(), block


@pytest.mark.cli
def test_the_snippets_apply(workspace, sandbox):
    here = workspace().write(SNIPPETS.read_text())
    here.environment |= {"TF_VAR_dkim_key": "k" * 300, "GOOGLE_ZONE": "us-central1-a"}
    here.apply()
    here.assert_empty_plan()
    record = sandbox.api("GET", "/dns/v1/projects/demo/managedZones/mail/rrsets/key._domainkey.mail.example./TXT")
    assert record["rrdatas"] == [f'"{"k" * 255}" "{"k" * 45}"']
    vm = sandbox.api("GET", "/compute/v1/projects/demo/zones/us-central1-a/instances/router")
    assert [interface["networkIP"] == "10.2.0.9" for interface in vm["networkInterfaces"]] == [False, True, False]
