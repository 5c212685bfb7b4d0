"""Routing, filters, masks and the store's lookups."""

from contextlib import closing

import pytest

from stratiform.sandbox.core import ApiError, Filter, Store, apply_mask, mask_paths
from stratiform.sandbox.core.routing import Router

VM = {"name": "etl-w-0", "id": "12", "spot": True, "labels": {"team-a": "x y"}, "nics": [{"networkIp": "10.0.0.2"}]}


def test_routes_prefer_literals_and_keep_colons_that_are_not_verbs():
    router = Router()
    for template in ("p/{project}", "p/{project}:stop", "p/all", "b/{bucket}/o/{+object}"):
        router.add("GET", template, template)
    assert router.match("GET", "p/all") == ("p/all", {})
    assert router.match("GET", "p/example.com:data") == ("p/{project}", {"project": "example.com:data"})
    assert router.match("GET", "p/example.com:data:stop") == ("p/{project}:stop", {"project": "example.com:data"})
    assert router.match("GET", "b/a%2Fb/o/c/d%20e")[1] == {"bucket": "a/b", "object": "c/d e"}
    assert router.match("POST", "p/all") is router.match("GET", "p//") is None


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("", True),
        ("name = etl-w-0", True),
        ("name = etl", False),
        ('name = "etl-*"', True),
        ("name != etl-w-0", False),
        ('labels.team-a = "x y" spot = true', True),
        ("labels.team-a:* AND labels:team-a", True),
        ("labels.other:*", False),
        ("labels.other != x", True),
        ("id > 9", True),
        ("nics.network_ip = 10.0.0.2", True),
        ("id = 1 AND id = 2 OR id = 12", False),
        ("(id = 1 AND id = 2) OR NOT (id = 3)", True),
        ("name eq etl-w-[0-9]+", True),
        ("name eq etl", False),
        ('(name eq "(a|etl)-.*") (id ne 1.)', False),
        (r'name eq ".*\betl\b.*"', True),
    ],
)
def test_filters(text, matches):
    assert Filter(text)(VM) is matches


@pytest.mark.parametrize(
    "text", ["name", "(id = 1", "id = 1)", 'id = "1', "(id eq 1) (id = 1)", "id eq [", "id eq (a+)+b", "(" * 5000]
)
def test_malformed_filters_are_refused(text):
    with pytest.raises(ApiError) as caught:
        Filter(text)
    assert caught.value.code == 400


def test_only_what_every_match_has_may_choose_an_index():
    assert Filter("a = 1 (b = 2 OR b = 3) NOT c = 4 d = x* e != 5 (f = 6)").required == {"a": "1", "f": "6"}


def test_a_mask_takes_clears_and_leaves():
    old = {"config": {"workerCount": 2, "size": 1}, "labels": {"a_b": "1", "c": "2"}}
    paths = mask_paths("config.worker_count, labels.a_b")
    new = {"config": {"workerCount": 3, "size": 9}}
    assert apply_mask(old, new, paths) == {"config": {"workerCount": 3, "size": 1}, "labels": {"c": "2"}}
    with pytest.raises(ApiError):
        mask_paths(" ")


def test_the_work_of_a_lookup_does_not_grow_with_the_store():
    def instructions(size):
        with closing(Store(None)) as store:
            for number in range(size):
                name = f"projects/p/zones/z{number % 2}/vms/v{number:05}"
                store.put("vm", name, {}, tags=["all", f"group-{number // 4}"])
                store.schedule(1e12, {})
            counted = []
            store._db.set_progress_handler(lambda: counted.append(1), 1)
            store.put("vm", "projects/p/zones/z0/vms/v00050", {}, tags=["all"])
            store.delete("vm", "projects/p/zones/z0/vms/v00052")
            assert store.get("vm", "projects/p/zones/z0/vms/v00050") == {}
            assert len(list(store.rows("vm", "projects/p/zones/z1", tag="group-3"))) == 2
            assert len(list(store.rows("vm", prefix="projects/p/zones/z1/vms/v0001"))) == 5
            assert next(store.rows("vm", "projects/p/zones/z1")) == next(
                store.rows("vm", tag="all", after="projects/p/zones/z1")
            )
            assert len(store.tagged("all", limit=1)) == len(store.newest("vm", "p", 1)) == 1
            assert store.due(0) == []
            return len(counted)

    assert instructions(2000) < instructions(100) * 1.1
