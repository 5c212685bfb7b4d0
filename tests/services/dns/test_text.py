"""TXT values: what is stored is what was meant, or the plan says why not."""

import json

import pytest

from tests.support.workspace import header

ONE, MANY = "google_dns_record_set", "stratiform_dns_records"
NAME = "t.data.example."
SPF = "v=spf1 ip4:192.0.2.1 -all"
each_type = pytest.mark.parametrize("kind", [ONE, MANY])


def config(kind, *values, ttl=60):
    records = {"name": NAME, "rrdatas": [*values]} if kind == ONE else {"records": {NAME: [*values]}}
    return {"managed_zone": "data", "type": "TXT", "ttl": ttl, **records}


@pytest.mark.parametrize(
    "value", ["token=abc", f'"{SPF}"', '"a" "b"', '"a""b"', r"k=rsa\;p=A", '"' + r"\065" * 255 + '"']
)
def test_a_clear_value_gets_no_warning(driver, zone, value):
    assert not driver.create(ONE, config(ONE, value)).warnings


@each_type
@pytest.mark.parametrize(("value", "quoted"), [(SPF, f'"{SPF}"'), ('{"owner":"data"}', r'"{\"owner\":\"data\"}"')])
def test_text_that_would_be_split_gets_a_warning_whose_advice_works(driver, zone, kind, value, quoted):
    resource = driver.create(kind, config(kind, value))
    assert "needs quotes" in resource.warnings
    advised = json.loads(resource.warnings.splitlines()[-1])
    assert not resource.converge(config(kind, advised)).warnings
    assert zone.values("TXT") == {NAME: [quoted]}


@pytest.mark.parametrize("value", ['"open', '"', "end\\"])
def test_an_unfinished_string_gets_a_warning(driver, zone, value):
    resource = driver.resource(ONE)
    resource.plan(config(ONE, value))
    assert "needs quotes" in resource.warnings


@each_type
@pytest.mark.parametrize("value", ["A" * 256, f'"a" "{"A" * 256}"', f'"{"é" * 128}"'], ids=["bare", "second", "bytes"])
def test_a_long_string_is_refused_at_plan(driver, sandbox, zone, kind, value):
    assert "a string of 256 bytes" in driver.resource(kind).apply(config(kind, value)).errors
    assert not sandbox.writes()


@each_type
@pytest.mark.parametrize("value", [SPF, f'{"A" * 200}" "{"B" * 200}'], ids=["spaces", "split"])
def test_stored_quotes_that_the_configuration_lacks_cause_no_diff_and_are_kept(driver, zone, kind, value):
    resource = driver.create(kind, config(kind, f'"{value}"'))
    assert (resource.action(config(kind, value)), resource.warnings) == ("none", "")
    resource.converge(config(kind, value, "more", ttl=30))
    assert zone.values("TXT") == {NAME: [f'"{value}"', '"more"']}


def test_an_escape_means_its_character(driver, zone):
    assert driver.create(ONE, config(ONE, r'"caf\195\169\;"')).action(config(ONE, '"café;"')) == "none"


HCL = r"""
variable "split" { default = false }
locals { key = "k=rsa;p=${join("", [for _ in range(400) : "A"])}" }

resource "google_dns_record_set" "txt" {
  provider = stratiform
  for_each = {
    spf  = "v=spf1 ip4:192.0.2.1 -all"
    dkim = var.split ? join(" ", formatlist("\"%s\"", regexall(".{1,255}", local.key))) : "\"${local.key}\""
    json = jsonencode({ owner = "data" })
  }
  managed_zone = "data"
  name         = "${each.key}.data.example."
  type         = "TXT"
  rrdatas      = [each.value]
}
"""


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_through_a_client(workspace, sandbox, zone, cli):
    work = workspace(cli).write(header("stratiform") + HCL)
    assert "a string of 408 bytes" in work.fails("plan")
    assert "A text record needs quotes" in work.apply("-var=split=true")
    assert zone.values("TXT")["dkim.data.example."] == [f'"k=rsa;p={"A" * 247}" "{"A" * 153}"']
    work.assert_empty_plan("-var=split=true")
