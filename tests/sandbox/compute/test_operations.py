from concurrent.futures import ThreadPoolExecutor

from tests.sandbox.compute.client import ZONE, vm_body

INSTANCES = f"{ZONE}/instances"


def test_wait_holds_its_answer_while_other_requests_are_served(compute, sandbox):
    sandbox.fault(method="POST", path="/instances$", action="stall_operation")
    operation = compute.call("POST", INSTANCES, vm_body("slow"))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(compute.call, "POST", operation["selfLink"] + "/wait")
        try:
            assert compute.get(f"{INSTANCES}/slow")["status"] == "STAGING"
            assert compute.refusal("POST", f"{INSTANCES}/slow/stop").reason == "resourceNotReady"
            assert not waiting.done()
        finally:
            sandbox.clear_faults()
        assert waiting.result()["status"] == "DONE"
    assert compute.get(f"{INSTANCES}/slow")["status"] == "RUNNING"


def test_a_failed_insert_takes_away_only_the_disks_that_it_made(compute, sandbox):
    compute.post(f"{ZONE}/disks", {"name": "precious"})
    body = vm_body("doomed")
    body["disks"] += [{"source": f"{ZONE}/disks/precious", "autoDelete": True}, {"initializeParams": {}}]
    sandbox.fault(method="POST", path="/instances$", action="fail_operation")
    assert compute.finish("POST", INSTANCES, body)["error"]["errors"][0]["message"]
    assert (compute.names(INSTANCES), compute.names(f"{ZONE}/disks")) == ([], ["precious"])


def test_a_failed_change_leaves_the_instance_as_it_was(compute, sandbox):
    before = compute.vm("steady", networkInterfaces=[{"accessConfigs": [{}]}])
    sandbox.fault(method="POST", path="/stop$", action="fail_operation")
    assert "error" in compute.finish("POST", f"{INSTANCES}/steady/stop")
    assert compute.get(f"{INSTANCES}/steady") == before


def test_a_repeated_request_id_gives_the_first_operation(compute):
    request_id = "3f2b8c1e-0000-4000-8000-000000000001"
    first, second = (compute.call("POST", INSTANCES, vm_body("once"), requestId=request_id) for _ in range(2))
    assert (second["name"], second["clientOperationId"]) == (first["name"], request_id)
    assert compute.names(f"{ZONE}/operations") == [first["name"]]
    assert compute.refusal("POST", INSTANCES, vm_body("once")).status == 409
    zero = "00000000-0000-0000-0000-000000000000"
    assert compute.refusal("POST", INSTANCES, vm_body("other"), requestId=zero).status == 400


def test_lists_filter_by_label_and_name(compute):
    for name, team in [("a", "red"), ("ab", "blue"), ("c", "red")]:
        compute.vm(name, labels={"team": team, "env": "test"})
    assert compute.names(INSTANCES, filter="labels.team = red") == ["a", "c"]
    assert compute.names(INSTANCES, filter="labels.env = test AND labels.team = blue") == ["ab"]
    assert compute.names(INSTANCES, filter="name = a") == ["a"]
    assert compute.names(INSTANCES, filter='(name = "ab") OR (name = "c")') == ["ab", "c"]
    assert compute.names(INSTANCES, filter="name eq a.*") == ["a", "ab"]
    found = compute.get("aggregated/instances", filter="labels.team = blue")["items"]
    assert [vm["name"] for vm in found[ZONE]["instances"]] == ["ab"]

    times = [vm["creationTimestamp"] for vm in compute.get(INSTANCES, orderBy="creationTimestamp desc")["items"]]
    assert (len(times), times) == (3, sorted(times, reverse=True))
    assert compute.refusal("GET", INSTANCES, filter="name = a", orderBy="name").status == 400
