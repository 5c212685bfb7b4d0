import pytest

from stratiform.plugin.lifecycle import Lifecycle
from stratiform.values import UNKNOWN
from tests.support.driver import problems, text_of

TYPE = "google_dns_record_set"
WWW = "www.data.example."
RECORD = {"managed_zone": "data", "name": WWW, "type": "A", "ttl": 60, "rrdatas": ["192.0.2.1", "192.0.2.2"]}
WEIGHTED = {"wrr": [{"weight": 0, "rrdatas": ["192.0.2.1"]}, {"weight": 0.5, "rrdatas": ["192.0.2.2"]}]}


def test_each_step_is_one_change(driver, zone):
    record = driver.create(TYPE, RECORD)
    record.converge(RECORD | {"rrdatas": ["192.0.2.3"]})
    assert zone.values() == {WWW: ["192.0.2.3"]}
    record.converge(RECORD | {"rrdatas": None, "routing_policy": WEIGHTED})
    record.converge(RECORD | {"type": "CNAME", "rrdatas": ["shop.example."]})
    assert record.state["id"] == f"projects/demo/managedZones/data/rrsets/{WWW}/CNAME"
    assert (zone.values(), zone.values("CNAME")) == ({}, {WWW: ["shop.example."]})
    record.destroy()
    assert zone.changes() == [([], [WWW]), *[([WWW], [WWW])] * 3, ([WWW], [])]


def test_someone_elses_record_is_taken_only_with_overwrite(driver, zone):
    zone.put({WWW: ["198.51.100.1"]})
    record = driver.resource(TYPE).apply(RECORD)
    assert f'id = "projects/demo/managedZones/data/rrsets/{WWW}/A"' in record.errors
    assert "overwrite = true" in record.errors
    assert (record.state, zone.changes()) == (None, [])

    record.converge(RECORD | {"overwrite": True})
    assert zone.changes() == [([WWW], [WWW])]


def test_a_new_type_does_not_take_someone_elses_record(driver, zone):
    record = driver.create(TYPE, RECORD)
    zone.put({WWW: ['"theirs"']}, "TXT")
    assert "The name is taken" in record.apply(RECORD | {"type": "TXT", "rrdatas": ['"ours"']}).errors
    assert (record.state["type"], zone.changes()) == ("A", [])


def test_the_zones_own_records_are_replaced_and_never_deleted(driver, zone):
    servers = {"name": "data.example.", "type": "NS", "rrdatas": ["ns1.example."]}
    assert driver.create(TYPE, RECORD | servers).destroy().state is None
    assert zone.values("NS") == {"data.example.": ["ns1.example."]}

    zone.put({"sub.data.example.": ["ns2.example."]}, "NS")
    delegation = driver.resource(TYPE).apply(RECORD | servers | {"name": "sub.data.example."})
    assert "The name is taken" in delegation.errors


@pytest.mark.parametrize(
    ("record_type", "typed", "respelled"),
    [
        ("A", ["192.0.2.1", "192.0.2.2", "192.0.2.1"], ["192.0.2.2", " 192.0.2.1"]),
        ("AAAA", ["2001:DB8:0:0::1"], ["2001:db8::1"]),
        ("CNAME", ["Shop.Example"], ["shop.example."]),
        ("MX", ["10 MX.example", "20 b.example."], ["20  b.example", "10 mx.example."]),
        ("TXT", ['"v=spf1 -all"'], ["v=spf1 -all"]),
    ],
)
def test_spellings_cause_no_diff(driver, zone, record_type, typed, respelled):
    typed = {"name": "WWW.Data.Example", "type": record_type.lower(), "rrdatas": typed}
    record = driver.create(TYPE, RECORD | typed | {"managed_zone": "projects/demo/managedZones/data"})
    assert list(zone.values(record_type)) == [WWW]
    assert record.action(RECORD | {"type": record_type, "rrdatas": respelled}) == "none"


@pytest.mark.parametrize(("old", "new"), [('"key=abc"', '"key=ABC"'), ("v=spf1 -all", '"v=spf1 -all"')])
def test_case_and_quoting_of_text_are_real_changes(driver, zone, old, new):
    record = driver.create(TYPE, RECORD | {"type": "TXT", "rrdatas": [old]})
    record.converge(RECORD | {"type": "TXT", "rrdatas": [new]})
    assert zone.values("TXT") == {WWW: [new]}


def test_a_partly_unknown_list_promises_no_order(driver, zone):
    plan = driver.create(TYPE, RECORD).plan(RECORD | {"rrdatas": ["192.0.2.2", UNKNOWN]})
    assert (plan.planned["rrdatas"], plan.replace) == (UNKNOWN, ())


@pytest.mark.parametrize("prefix", ["data/", "demo/data/", "projects/demo/managedZones/data/rrsets/"])
@pytest.mark.parametrize("name", [WWW, "*.data.example"])
def test_import(driver, zone, prefix, name):
    config = RECORD | {"name": name, "rrdatas": None, "routing_policy": WEIGHTED}
    driver.create(TYPE, config)
    assert driver.resource(TYPE).import_(f"{prefix}{name}/A").action(config) == "none"


def test_drift_is_mended(driver, zone):
    record = driver.create(TYPE, RECORD)
    zone.put({WWW: ["198.51.100.1"]})
    assert record.action(RECORD) == "update"
    zone.put({WWW: None})
    assert record.action(RECORD) == "create"


def test_a_zone_of_another_project_is_refused(driver):
    record = driver.resource(TYPE).apply(RECORD | {"managed_zone": "projects/hub/managedZones/data"})
    assert 'Set `project = "hub"`' in record.errors


def test_a_name_outside_the_zone_is_named_at_plan(driver, zone):
    record = driver.resource(TYPE)
    record.plan(RECORD | {"name": "www.metadata.example."})
    assert "unlike www.metadata.example." in record.warnings


def test_a_shared_list_tells_a_name_with_a_slash_from_its_end(driver, zone):
    record, lifecycle = driver.create(TYPE, RECORD), Lifecycle(driver.provider(), {})
    zone.put({"0/25.data.example.": ["192.0.2.1"]})
    found = [lifecycle.read(record.handler, record.state | {"name": "25.data.example."}, b"").state for _ in range(8)]
    assert found == [None] * 8
    assert lifecycle.read(record.handler, record.state | {"name": "0/25.data.example."}, b"").state


def test_a_refresh_of_1000_records_takes_at_most_30_requests(driver, sandbox, zone):
    names = [f"n{index}.data.example." for index in range(1000)]
    record = driver.create(TYPE, RECORD)
    for start in range(0, 1000, 100):
        zone.put({name: ["192.0.2.7"] for name in names[start : start + 100]})
    lifecycle = Lifecycle(driver.provider(), {})
    for name in reversed(names):
        outcome = lifecycle.read(record.handler, record.state | {"name": name}, b"")
        assert outcome.state["rrdatas"] == ["192.0.2.7"]
    assert len(sandbox.requests()) <= 30


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"rrdatas": None}, "Set one of `rrdatas`, `routing_policy`"),
        ({"routing_policy": WEIGHTED}, "Set only one of"),
        ({"rrdatas": ["192.0.2.256"]}, '"192.0.2.256", which is not an IPv4 address'),
        ({"rrdatas": [None]}, "all set"),
        ({"ttl": -5}, "from 0 to"),
        ({"name": "a b.data.example."}, "a DNS name such as"),
        ({"name": ""}, "a DNS name such as"),
        ({"rrdatas": None, "routing_policy": WEIGHTED | {"enable_geo_fencing": True}}, "not both"),
        ({"rrdatas": None, "routing_policy": {"geo": [{"location": "us-east1", "rrdatas": ["x"]}]}}, "geo[0].rrdatas"),
    ],
)
def test_validate(edit, message):
    assert message in text_of(problems(TYPE, RECORD | edit), "error")


@pytest.mark.parametrize("argument", [*RECORD, "routing_policy"])
def test_any_argument_may_be_unknown(driver, zone, argument):
    record = driver.create(TYPE, RECORD)
    assert not record.plan(RECORD | {argument: UNKNOWN}).empty
    assert not record.errors


def test_a_type_that_we_do_not_know_is_left_to_google():
    assert "one of A, AAAA" in text_of(problems(TYPE, RECORD | {"type": "B"}), "warning")
