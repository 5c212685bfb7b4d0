import pytest

from stratiform.cloud import Client
from stratiform.values import UNKNOWN
from tests.support.driver import expand, problems, text_of

TYPE = "stratiform_dns_records"
A, B, C = "a.data.example.", "b.data.example.", "c.data.example."
TWO = {A: ["10.0.0.1"], B: ["10.0.0.2", "10.0.0.3"]}
THEIRS = ["198.51.100.1"]


def config(records, **more):
    return {"managed_zone": "data", "type": "A", "ttl": 60, "records": records, **more}


def many(count, third=0):
    return {f"n{index:05}.data.example.": [f"10.{third}.{index // 250}.{index % 250}"] for index in range(count)}


@pytest.fixture
def small_batches(sandbox):
    """With the project's quotas hidden, a change holds 100 names."""
    return lambda: sandbox.fault(method="GET", path="projects/demo$", action="error", status=403)


@pytest.fixture
def before_change(monkeypatch):
    """Runs an action just before the provider's nth change from now."""

    def arrange(number, action):
        send, seen = Client.send, []

        def counted(self, method, *arguments, **options):
            seen.append(method)
            if method == "POST" and seen.count(method) == number:
                action()
            return send(self, method, *arguments, **options)

        monkeypatch.setattr(Client, "send", counted)

    return arrange


def test_each_step_is_one_change_of_only_what_differs(driver, zone):
    zone.put({"other.data.example.": THEIRS})
    records = driver.create(TYPE, config(TWO))
    records.converge(config({B: ["10.0.0.2"], C: ["10.0.0.4"]}))
    records.converge(config({B: ["10.0.0.2"], C: ["10.0.0.5"]}))
    assert zone.values() == {B: ["10.0.0.2"], C: ["10.0.0.5"], "other.data.example.": THEIRS}
    assert records.destroy().state is None
    assert zone.changes() == [([], [A, B]), ([A, B], [B, C]), ([C], [C]), ([B, C], [])]
    assert zone.values() == {"other.data.example.": THEIRS}


def test_spellings_cause_no_diff(driver, zone):
    records = driver.create(TYPE, config({"A.Data.Example": ["10.0.0.1"], B: ["10.0.0.3", "10.0.0.2"]}, type="a"))
    assert zone.values().keys() == TWO.keys()
    assert records.action(config(TWO, managed_zone="projects/demo/managedZones/data")) == "none"


@pytest.mark.parametrize("existing", [False, True])
def test_a_taken_name_changes_nothing_without_overwrite(driver, zone, existing):
    records = driver.create(TYPE, config({A: TWO[A]})) if existing else driver.resource(TYPE)
    zone.put({B: THEIRS})
    assert B in records.apply(config(TWO | {C: ["10.0.0.4"]})).errors
    assert zone.changes() == []
    assert (records.state and records.state["records"]) == ({A: TWO[A]} if existing else None)

    records.converge(config(TWO, overwrite=True))
    assert zone.values() == TWO


def test_a_name_taken_at_the_last_moment_is_not_ours(driver, zone, before_change):
    before_change(1, lambda: zone.put({B: THEIRS}))
    records = driver.resource(TYPE).apply(config(TWO))
    assert f"left as they are: {B}" in records.errors
    assert (records.state, zone.values()) == (None, {B: THEIRS})


@pytest.mark.parametrize(
    ("giver", "before", "after"),
    [
        (TYPE, config(TWO), config({B: TWO[B]})),
        (TYPE, config({A: TWO[A]}), None),
        ("google_dns_record_set", {"managed_zone": "data", "name": A, "type": "A", "rrdatas": TWO[A]}, None),
    ],
)
def test_a_name_taken_over_in_the_same_apply_is_not_deleted(driver, zone, monkeypatch, giver, before, after):
    old = driver.create(giver, before)
    driver.create(TYPE, config({A: THEIRS}, overwrite=True))
    # Its refresh came before the takeover.
    monkeypatch.setattr(old, "refresh", lambda *_: old.state)
    old.apply(after) if after else old.destroy()
    assert not old.errors
    assert f"has taken them over: {A}" in old.warnings
    assert zone.values()[A] == THEIRS
    assert (old.state and old.state["records"]) == (after and after["records"])


@pytest.mark.parametrize("name", ["www.other.example.", "metadata.example"])
def test_a_name_outside_the_zone_changes_nothing(driver, zone, name):
    records = driver.resource(TYPE).apply(config(TWO | {name: ["10.0.0.9"]}))
    assert f"unlike {name}" in records.errors
    assert f"unlike {name}" in records.warnings
    assert (records.state, zone.changes()) == (None, [])


def test_the_zones_own_records_are_refused(driver, zone):
    records = driver.resource(TYPE).apply(config({"data.example.": ["ns.example."]}, type="NS", overwrite=True))
    assert "Manage it with google_dns_record_set" in records.errors


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (None, "has no value"),
        ([], "has no value"),
        ([None], "holds a null"),
        (["10.0.0"], 'holds "10.0.0", which is not an IPv4 address'),
        ([UNKNOWN, "::1"], 'holds "::1"'),
    ],
)
def test_a_bad_entry_is_named(values, message):
    [problem] = problems(TYPE, config(TWO | {C: values}))
    assert problem.path == ("records", C)
    assert f'"{C}" {message}' in problem.detail


def test_bad_names_are_refused():
    found = text_of(problems(TYPE, config(TWO | {"A.data.example": THEIRS, "a b.data.example.": THEIRS})))
    assert f'is the same name as "{A}"' in found
    assert '"a b.data.example." is not a DNS name' in found


@pytest.mark.parametrize("records", [UNKNOWN, {A: UNKNOWN}, {B: ["10.0.0.3", UNKNOWN]}])
def test_unknown_records_are_an_update(driver, zone, records):
    assert driver.resource(TYPE).action(config(records)) == "create"
    assert driver.create(TYPE, config(TWO)).action(config(records)) == "update"


def test_null_never_deletes_and_empty_does(driver, zone):
    records = driver.create(TYPE, config(None))
    records.converge(config(TWO))
    assert records.action(config(None)) == "none"
    assert "records is null" in records.warnings
    records.converge(config(None, ttl=30))
    assert "would delete every name" in records.apply(config(None, type="AAAA")).errors
    assert zone.values() == TWO

    records.converge(config({}))
    assert zone.values() == {}


def test_a_forced_replacement_with_null_says_that_it_deletes(driver, zone):
    records = driver.create(TYPE, config(TWO))
    lifecycle = records._lifecycle()
    records.refresh(lifecycle)
    plan, _ = lifecycle.plan(records.handler, expand(records.handler.resource.fields, config(None)), None, b"")
    assert "deletes every name" in text_of(plan.diagnostics, "warning")


def test_an_import_by_the_first_release_still_takes_matching_names(driver, zone):
    zone.put(TWO, ttl=60)
    records = driver.resource(TYPE).import_("data/A")
    records.private = b'{"stratiform": {"version": 1, "imported": true}}'
    records.converge(config(TWO)).destroy()
    assert zone.changes() == [([A, B], [])]


def test_drift_is_mended(driver, zone):
    records = driver.create(TYPE, config(TWO))
    for drift, ttl in [({A: THEIRS}, 60), ({A: None}, 60), ({A: TWO[A]}, 5), ({A: None, B: None}, 60)]:
        zone.put(drift, ttl=ttl)
        records.converge(config(TWO))
        assert [added for _, added in zone.changes()] == [sorted(drift)]


def test_an_import_takes_only_configured_names_that_match(driver, zone):
    zone.put(TWO | {C: THEIRS}, ttl=60)
    records = driver.resource(TYPE).import_("data/A")
    assert records.state["records"] == {}
    assert C in records.apply(config(TWO | {C: ["10.0.0.4"]})).errors
    records.converge(config(TWO))
    assert zone.changes() == []
    records.destroy()
    assert zone.values() == {C: THEIRS}
    assert driver.resource(TYPE).import_("nowhere/A").state is None


def test_10000_names_are_split_by_the_projects_quota(driver, sandbox, zone):
    wanted = many(9_998)  # With NS and SOA, a full zone.
    quota = sandbox.api("GET", "/dns/v1/projects/demo")["quota"]
    records = driver.create(TYPE, config(wanted))
    assert len(zone.changes()) == -(-len(wanted) // quota["rrsetAdditionsPerChange"])
    sandbox.clear_requests()
    records.apply(config(wanted | {"n00007.data.example.": THEIRS}))
    assert zone.changes() == [(["n00007.data.example."],) * 2]
    assert len(sandbox.requests()) < 50


def test_additions_and_deletions_share_changes(driver, sandbox, zone, small_batches):
    records = driver.create(TYPE, config(many(150)))
    small_batches()
    sandbox.clear_requests()
    records.converge(config({f"new-{name}": values for name, values in many(150).items()}))
    assert [tuple(map(len, change)) for change in zone.changes()] == [(100, 100), (50, 50)]


def test_long_values_are_split_by_size(driver, zone, small_batches):
    small_batches()
    driver.create(TYPE, config({name: [f'"{"x" * 248}"'] for name in many(41)}, type="TXT"))
    assert [len(added) for _, added in zone.changes()] == [40, 1]


class TestFailingHalfWay:
    @pytest.fixture
    def fail_second_change(self, sandbox, small_batches, before_change):
        def arrange():
            small_batches()
            before_change(2, lambda: sandbox.fault(method="POST", path="changes", action="error", status=400, times=1))

        return arrange

    def test_create(self, driver, zone, fail_second_change):
        fail_second_change()
        records = driver.resource(TYPE).apply(config(many(250)))
        assert records.errors
        assert records.state["records"] == zone.values() == many(100)
        records.converge(config(many(250)))

    def test_create_leaves_no_claim_on_names_that_were_there(self, driver, sandbox, zone, fail_second_change):
        wanted = many(250)
        theirs = {name: THEIRS if index % 4 else wanted[name] for index, name in enumerate(wanted) if index % 2 == 0}
        zone.put(theirs, ttl=60)
        fail_second_change()
        records = driver.resource(TYPE).apply(config(wanted, overwrite=True))
        assert records.tainted
        assert records.state["records"].keys() == zone.values().keys() - theirs.keys()
        records.destroy()
        assert zone.values().keys() == theirs.keys()

    def test_update(self, driver, zone, fail_second_change):
        records = driver.create(TYPE, config(many(150)))
        wanted = dict(list(many(300, third=1).items())[70:])
        fail_second_change()
        assert records.apply(config(wanted, ttl=30)).errors
        assert records.state["records"] == zone.values() != wanted
        records.converge(config(wanted, ttl=30))
        assert {each["ttl"] for each in zone.record_sets() if each["type"] == "A"} == {30}

    def test_ttl_alone(self, driver, zone, fail_second_change):
        records = driver.create(TYPE, config(many(150)))
        fail_second_change()
        assert records.apply(config(many(150), ttl=30)).errors
        assert [records.action(config(many(150), ttl=ttl)) for ttl in (0, 30, 60)] == ["update"] * 3

    def test_delete(self, driver, zone, fail_second_change):
        records = driver.create(TYPE, config(many(250)))
        fail_second_change()
        assert records.destroy().errors
        assert records.state["records"] == zone.values()
        assert len(zone.values()) == 150
