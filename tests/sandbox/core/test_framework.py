"""What every service inherits, shown on a small service of the test's own."""

import http.client
from contextlib import closing, contextmanager

import pytest

from stratiform.sandbox.core import ApiError, Collection, ErrorShape, Reply, Service, step
from stratiform.sandbox.server.listener import serving
from tests.support.sandbox import Sandbox

BASE = "/compute/v1/projects/demo/global"
RULES = f"{BASE}/firewalls"
SERVICE = Service("toy", "Toy", "/compute/v1/", "compute.v1", ErrorShape.LEGACY, {}, request_ids=r"\w+", page_size=3)


class Slow(Collection):
    def answer(self, request, verb, name, body, then, failed):
        return request.operate(f"op-{request.store.next('operations')}", verb, name, then=then, failed=failed)

    def uses(self, body):
        return [body["network"]] if "network" in body else []


Slow(SERVICE, "rule", "projects/{project}/global/firewalls").serve()
Collection(SERVICE, "network", "projects/{project}/global/networks").serve()
SERVICE.get("projects/{project}/global/operations/{name}")(lambda request: request.poll(request["name"]))


@step("toy.write")
def write(world, name, then_raise=None):
    world.store.put("network", f"projects/demo/global/networks/{name}", {"name": name})
    if then_raise:
        raise ApiError(429, "No room.") if then_raise == "error" else KeyError("bug")
    world.later(3600, write("much-later"))


@SERVICE.post("projects/{project}/global/networks/{name}/addPeering")
def run_step(request):
    work = write(request["name"], request.query.get("raise"))
    return request.operate("op", "write", "", then=work) if request.flag("later") else request.world.run(work)


@SERVICE.post("projects/{project}/global/operations/{name}/wait")
def wait(request):
    turn = request.store.next(request["name"])
    return Reply(b"%d" % turn, patience=0 if turn == request.integer("until") else 3600)


@contextmanager
def toy(data=None, **options):
    with serving(data, services=[SERVICE], **options) as url:
        yield Sandbox(url)


@pytest.fixture
def sandbox():
    with toy() as sandbox:
        yield sandbox


def polled(sandbox, operation):
    return sandbox.api("GET", f"{BASE}/operations/{operation['name']}")


def names(sandbox, collection="firewalls", **query):
    return [item["name"] for item in sandbox.api("GET", f"{BASE}/{collection}", **query).get("items", [])]


def test_an_operation_is_never_returned_done_and_takes_its_time(sandbox):
    operation = sandbox.api("POST", RULES, {"name": "a"})
    assert "done" not in operation
    assert polled(sandbox, operation)["done"]
    with toy(operation_seconds=3600) as slow:
        assert "done" not in polled(slow, slow.api("POST", RULES, {"name": "a"}))


def test_a_failed_operation_leaves_things_as_they_were(sandbox):
    sandbox.api("POST", RULES, {"name": "a", "priority": 1})
    sandbox.fault(action="fail_operation", times=3, status=429, message="No room.")
    for call in [("POST", RULES, {"name": "b"}), ("PATCH", f"{RULES}/a", {"priority": 2}), ("DELETE", f"{RULES}/a")]:
        assert polled(sandbox, sandbox.api(*call))["error"] == {"code": 8, "message": "No room."}
        assert sandbox.api("GET", RULES)["items"] == [{"name": "a", "priority": 1}]


def test_a_stalled_operation_ends_when_faults_are_cleared_or_the_server_restarts(tmp_path):
    with toy(tmp_path) as sandbox:
        for name in "ab":
            sandbox.api("POST", RULES, {"name": name})
        sandbox.fault(action="stall_operation")
        assert "done" not in polled(sandbox, sandbox.api("DELETE", f"{RULES}/a"))
        sandbox.clear_faults()
        sandbox.fault(action="stall_operation")
        operation = sandbox.api("DELETE", f"{RULES}/b")
        assert names(sandbox) == ["b"]
    with toy(tmp_path) as sandbox:
        assert polled(sandbox, operation)["done"]
        assert names(sandbox) == []


def test_a_handler_or_step_that_raises_stores_nothing(sandbox):
    path = f"{BASE}/networks/a/addPeering"
    for kind, status, code in [("error", 429, 8), ("bug", 500, 13)]:
        assert sandbox.refusal("POST", f"{path}?raise={kind}").status == status
        assert polled(sandbox, sandbox.api("POST", f"{path}?raise={kind}", later=True))["error"]["code"] == code
    assert names(sandbox, "networks") == []
    sandbox.api("POST", path, later=True)
    assert names(sandbox, "networks") == ["a"]


def test_a_patient_reply_is_asked_for_again_and_does_not_hold_up_a_stop():
    with toy() as sandbox:
        assert sandbox.api("POST", f"{BASE}/operations/a/wait", until=3) == 3
        assert len(sandbox.requests()) == 1
        waiting = http.client.HTTPConnection(sandbox.url.removeprefix("http://"))
        waiting.request("POST", f"{BASE}/operations/b/wait")
        assert names(sandbox) == []
    with closing(waiting), pytest.raises(ConnectionError):
        waiting.getresponse()


def test_a_repeated_request_id_returns_the_first_operation(sandbox):
    sandbox.fault(action="lose_response", times=1)
    assert sandbox.refusal("POST", RULES, {"name": "a"}, requestId="one").status == 503
    assert sandbox.api("POST", RULES, {"name": "a"}, requestId="one")["name"] == "op-1"
    assert sandbox.refusal("POST", RULES, {"name": "a"}, requestId="two").status == 409
    assert sandbox.refusal("POST", RULES, {"name": "b"}, requestId="not valid").status == 400


def test_what_is_in_use_cannot_be_deleted(sandbox):
    sandbox.api("POST", f"{BASE}/networks", {"name": "n"})
    sandbox.api("POST", RULES, {"name": "a", "network": "projects/demo/global/networks/n"})
    assert sandbox.refusal("DELETE", f"{BASE}/networks/n").reason == "resourceInUseByAnotherResource"
    sandbox.api("PATCH", f"{RULES}/a", {"network": None})
    sandbox.api("DELETE", f"{BASE}/networks/n")
    assert sandbox.refusal("GET", f"{BASE}/networks/n").reason == "notFound"


def test_pages_skip_and_repeat_nothing_while_the_list_changes(sandbox):
    for name in "abcdefghijkl":
        sandbox.api("POST", RULES, {"name": name, "disabled": name == "e"})
    seen, token = [], ""
    while token is not None:
        page = sandbox.api("GET", RULES, pageToken=token, maxResults=100, filter="disabled = false")
        seen.append("".join(item["name"] for item in page["items"]))
        sandbox.api("DELETE", f"{RULES}/{seen[-1][-1]}")
        token = page.get("nextPageToken")
    assert seen == ["abc", "dfg", "hij", "kl"]
    for query in ({"pageToken": "é"}, {"pageToken": "AAAA"}, {"maxResults": -1}, {"filter": "name ="}):
        assert sandbox.refusal("GET", RULES, **query).status == 400


def test_bodies_are_read_as_google_reads_them(sandbox):
    sandbox.api("POST", RULES, {"name": "a", "priority": "7", "id": 5, "source_ranges": "::/0", "description": None})
    assert sandbox.api("GET", f"{RULES}/a") == {"name": "a", "priority": 7, "id": "5", "sourceRanges": ["::/0"]}
    for wrong, complaint in [
        ({"allowed": [{"port": "22"}]}, "Unknown name \"port\" at 'allowed[0]'"),
        ({"priority": 1.5}, "'priority'"),
        ({"priority": 2**31}, "'priority'"),
        ({"priority": True}, "'priority'"),
        ({"disabled": 1}, "true or false"),
        ({"direction": "ingress"}, "one of EGRESS, INGRESS"),
        ({"logConfig": []}, "an object"),
        ({"name": 5}, "a string"),
    ]:
        refusal = sandbox.refusal("POST", RULES, {"name": "b", **wrong})
        assert (refusal.status, complaint in refusal.message) == (400, True), refusal.message


def test_a_missing_method_is_a_400_that_names_it(sandbox):
    for method, path, name in [
        ("PUT", f"{RULES}/a", "compute.firewalls.update"),
        ("GET", f"{BASE}/backendServices", "compute.backendServices.list"),
        ("GET", f"{BASE}/nonsense", f"GET {BASE}/nonsense"),
        ("GET", "/spanner/v1/projects/demo/instances", "GET /spanner/v1/projects/demo/instances"),
    ]:
        refusal = sandbox.refusal(method, path)
        assert (refusal.status, refusal.reason, name in refusal.message) == (400, "notImplemented", True), (
            refusal.message
        )
