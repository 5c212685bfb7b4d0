"""When many objects of one collection are read, it is listed once."""

import pytest

from stratiform.cloud import writes
from stratiform.engine import Provider
from stratiform.schema import Method, Response
from tests.support.stub import NOT_FOUND, stub

COLLECTION = "projects/demo/zones/z/instances"
PAGE = 500


class Project:
    def __init__(self, size):
        self.objects = {f"vm-{n}": {"name": f"vm-{n}", "version": 1} for n in range(size)}
        self.unlisted = set()
        self.lists_refused = False

    def __call__(self, seen):
        if seen.method != "GET":
            return {"kind": "compute#operation", "selfLink": "projects/demo/zones/z/operations/1"}
        if not seen.path.endswith("/instances"):
            return self.objects.get(seen.path.rpartition("/")[2], NOT_FOUND)
        if self.lists_refused:
            return 403, {"error": {"code": 403, "message": "No"}}
        start = int(seen.query.get("pageToken", 0))
        listed = [each for name, each in self.objects.items() if name not in self.unlisted]
        more = {"nextPageToken": str(start + PAGE)} if start + PAGE < len(listed) else {}
        return {"items": listed[start : start + PAGE]} | more


@pytest.fixture
def project():
    project = Project(10_000)
    with stub(project) as (url, project.seen):
        project.client = Provider({"access_token": "t", "compute_custom_endpoint": url}, {}).cloud.client("compute")
        project.read = lambda n: project.client.find_shared(f"{COLLECTION}/vm-{n}")
        yield project


def test_one_resource_in_a_huge_project_costs_one_get(project):
    assert project.read(9_999)["name"] == "vm-9999"
    assert [seen.path for seen in project.seen] == [f"/v1/{COLLECTION}/vm-9999"]


def test_many_resources_cost_few_requests(project):
    assert [project.read(n)["name"] for n in range(1000)] == [f"vm-{n}" for n in range(1000)]
    assert len(project.seen) == 5 + 2


def test_a_few_resources_do_not_pay_for_the_whole_list(project):
    assert all(project.read(9_999 - n) for n in range(7))
    assert len(project.seen) == 7 + 2


def test_a_write_invalidates_the_list(project):
    for n in range(10):
        project.read(n)
    project.objects["vm-20"] = {"name": "vm-20", "version": 2}
    writes.start(
        project.client, Method("POST", "{self}/setTags", Response.EMPTY), f"{COLLECTION}/vm-20/setTags", {}, None, None
    )
    assert project.read(20)["version"] == 2


def test_absence_from_a_list_is_confirmed_by_a_get(project):
    project.unlisted.add("vm-20")
    del project.objects["vm-21"]
    assert [bool(project.read(n)) for n in range(23)][20:] == [True, False, True]
    assert {f"/v1/{COLLECTION}/vm-{n}" for n in (20, 21)} <= {seen.path for seen in project.seen}


def test_a_refused_list_falls_back_to_gets(project):
    project.lists_refused = True
    assert all(project.read(n) for n in range(20))
    assert len(project.seen) == 20 + 1


def test_a_list_follows_its_pages(project):
    assert len(project.client.items(COLLECTION)) == 10_000
