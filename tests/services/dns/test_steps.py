"""A plan's steps name the record sets that change, and there are none when nothing would be written."""

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import ensure, preview
from stratiform.engine.steps import actions
from tests.services.dns.test_ownership import MANY, ONE, OURS, THEIRS, A, B, C, config, each_type


def listed(resource, wanted):
    return actions(resource.plan(wanted).steps)


def test_many_records(driver, zone):
    first = config(MANY, records={A: OURS, B: OURS, "same.data.example.": OURS})
    assert listed(driver.resource(MANY), first) == [f"add {A}/A, {B}/A, same.data.example./A"]
    second = config(MANY, records={B: THEIRS, C: OURS, "Same.data.example": OURS})
    assert listed(driver.create(MANY, first), second) == [f"add {C}/A; change {B}/A; delete {A}/A"]


def test_one_record_set(driver, zone):
    record = driver.create(ONE, config(ONE))
    assert listed(record, config(ONE, ttl=30)) == [f"change {A}/A"]
    assert listed(record, config(ONE, ["::1"], type="AAAA")) == [f"add {A}/AAAA; delete {A}/A"]
    assert listed(record, config(ONE, name=B)) == [f"delete {A}/A", f"add {B}/A"]


@each_type
def test_a_local_argument_has_no_step(driver, zone, kind):
    plan = driver.create(kind, config(kind)).plan(config(kind, overwrite=True))
    assert (plan.empty, plan.steps) == (False, ())


def test_an_empty_map_has_no_step(driver, sandbox, zone):
    records = driver.resource(MANY)
    assert listed(records, config(MANY, records={})) == []
    assert listed(records.converge(config(MANY, records={})), config(MANY, records={}, ttl=30)) == []
    assert not records.converge(config(MANY, records={}, ttl=30)).destroy().errors
    assert not sandbox.writes()


@pytest.mark.parametrize(("ttl", "expected"), [(60, []), (30, [f"change {A}/A"])])
def test_after_an_import_the_live_records_decide(driver, zone, ttl, expected):
    zone.put({A: OURS}, ttl=60)
    assert listed(driver.resource(MANY).import_("data/A"), config(MANY, ttl=ttl)) == expected


@each_type
def test_with_no_stored_state(driver, zone, kind):
    assert actions(preview(RESOURCES[kind], driver.provider(), config(kind)).steps) == [f"add {A}/A"]
    for _ in range(2):
        ensure(RESOURCES[kind], driver.provider(), config(kind))
        assert actions(preview(RESOURCES[kind], driver.provider(), config(kind)).steps) == []
    assert (zone.values(), zone.changes()) == ({A: OURS}, [([], [A])])
