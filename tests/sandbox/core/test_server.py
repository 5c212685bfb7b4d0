"""Faults, the request log, and what the server refuses."""

import json
import socket
from urllib.parse import urlsplit

import pytest
import requests

from stratiform.sandbox.core.dispatch import MAX_DEPTH
from stratiform.sandbox.server import journal
from stratiform.sandbox.server.app import MAX_BODY_BYTES, MAX_URL_BYTES
from stratiform.sandbox.server.listener import serving
from tests.support.sandbox import Sandbox

ZONES = "/dns/v1/projects/demo/managedZones"
ZONE = {"name": "main", "dnsName": "data.example."}


def exists(sandbox):
    return bool(sandbox.api("GET", ZONES)["managedZones"])


def create(sandbox):
    return sandbox.send("POST", ZONES, json.dumps(ZONE))


def test_an_error_does_nothing_and_a_lost_response_does_the_work(sandbox):
    sandbox.fault(method="post", path="Zones$", times=1, status=403, reason="rateLimitExceeded", retry_after=3)
    sandbox.fault(method="POST", action="lose_response")
    answer = create(sandbox)
    assert (answer.status, answer.headers["Retry-After"], exists(sandbox)) == (403, "3", False)
    assert answer.json()["error"]["errors"][0]["reason"] == "rateLimitExceeded"
    assert (create(sandbox).status, exists(sandbox)) == (503, True)
    assert create(sandbox).status == 503
    sandbox.clear_faults()
    assert create(sandbox).status == 409
    assert [entry["status"] for entry in sandbox.writes()] == [403, 503, 503, 409]


def test_a_reason_goes_into_details_where_a_service_has_no_errors_list(sandbox):
    sandbox.fault(status=403, reason="SERVICE_DISABLED")
    error = sandbox.refusal("GET", "/dataproc/v1/projects/demo/regions/us-central1/clusters").error
    assert (error["status"], error["details"][0]["reason"]) == ("PERMISSION_DENIED", "SERVICE_DISABLED")
    assert "errors" not in error


def test_a_fault_skips_and_counts_only_its_own_requests(sandbox):
    sandbox.fault(path="Zones", skip=1, times=2, status=429)
    paths = [ZONES, "/dns/v1/projects/demo", ZONES, ZONES, ZONES]
    assert [sandbox.send("GET", path).status for path in paths] == [200, 200, 429, 429, 200]


def test_a_dropped_connection_does_nothing(sandbox):
    sandbox.fault(action="drop_connection", times=1)
    with pytest.raises(ConnectionError):
        create(sandbox)
    assert not exists(sandbox)


@pytest.mark.parametrize(("reply", "start"), [("html", b"<!DOC"), ("cut_short", b'{"des'), ("empty", b"")])
def test_a_garbled_answer_follows_the_work(sandbox, reply, start):
    sandbox.fault(action="garble", reply=reply, times=1)
    answer = create(sandbox)
    assert (answer.status, answer.content[:5], exists(sandbox)) == (200, start, True)
    with pytest.raises(json.JSONDecodeError):
        answer.json()


def test_a_malformed_fault_is_refused(sandbox):
    for fault in ({"action": "explode"}, {"path": "("}, {"times": 0}, {"status": "503"}, {"method": 1}, {"time": 1}):
        refusal = sandbox.refusal("POST", "/_sandbox/faults", fault)
        assert (refusal.status, next(iter(fault)) in refusal.message) == (400, True)
    assert sandbox.api("GET", "/_sandbox/faults") == []


def test_the_log_is_ordered_bounded_and_free_of_tokens(sandbox, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ENTRIES", 3)
    sandbox.api("GET", ZONES)
    sandbox.api("POST", ZONES, ZONE, alt="json")
    sandbox.send("GET", f"{ZONES}?access_token=s3cret&key=s3cret", headers={"Authorization": "Bearer s3cret"})
    with sandbox.malformed():
        sandbox.refusal("POST", "/token", {"grant": [{"refresh_token": "s3cret", "rawKey": "s3cret"}]})
    log = sandbox.requests()
    assert len(log) == 3
    assert log[0] == {"method": "POST", "path": ZONES, "query": {"alt": "json"}, "body": ZONE, "status": 200}
    assert "s3cret" not in json.dumps(log) + sandbox.send("GET", "/").content.decode()
    sandbox.clear_requests()
    assert sandbox.requests() == []


def test_the_log_gives_a_failures_reason_unless_that_quotes_a_secret(sandbox):
    refusal = sandbox.refusal("POST", ZONES, {**ZONE, "name": "Bad_Name!"})
    disk = {"name": "a", "diskEncryptionKey": {"rawKey": ["s3cret"]}}
    with sandbox.malformed():
        assert "s3cret" in sandbox.refusal("POST", "/compute/v1/projects/demo/zones/us-central1-a/disks", disk).message
    assert [entry["reason"] for entry in sandbox.requests()] == [refusal.message, journal.HIDDEN]
    assert b"s3cret" not in sandbox.send("GET", "/").content


def test_stopping_ends_open_and_waiting_connections():
    with serving(latency_ms=3_600_000) as url:
        idle, waiting = (socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) for _ in range(2))
        waiting.sendall(f"GET {ZONES} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert Sandbox(url).requests() == []
    with idle, waiting:
        assert (idle.recv(1), waiting.recv(1)) == (b"", b"")


def test_foreign_hosts_and_origins_are_refused(sandbox):
    for headers in (
        {"Host": "site.example"},
        {"Host": "127.0.0.1.site.example"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        for method, path in (("POST", ZONES), ("GET", "/"), ("GET", "/_sandbox/requests")):
            assert sandbox.send(method, path, json.dumps(ZONE), headers).status == 403
    assert not exists(sandbox)
    assert sandbox.send("GET", "/", headers={"Origin": sandbox.url}).status == 200
    assert sandbox.send("GET", "/", headers={"Host": f"localhost:{urlsplit(sandbox.url).port}"}).status == 200


def test_as_a_proxy_it_passes_nothing_on_and_as_a_metadata_server_it_has_nothing(sandbox, make_sandbox):
    beyond = make_sandbox()
    proxies = {scheme: sandbox.environment[f"{scheme}_proxy"] for scheme in ("http", "https")}
    missing = f"the API at {urlsplit(beyond.url).netloc}"
    answer = requests.get(beyond.url + ZONES, proxies=proxies, timeout=60)
    assert (answer.status_code, answer.json()["error"]["status"]) == (400, "UNIMPLEMENTED")
    with pytest.raises(requests.exceptions.ProxyError, match=f"The Stratiform sandbox does not implement {missing}"):
        requests.get(beyond.url.replace("http:", "https:"), proxies=proxies, timeout=60)
    assert sandbox.api("GET", "/_sandbox/unserved") == [missing]
    assert sandbox.environment["GCE_METADATA_HOST"] == urlsplit(sandbox.url).netloc
    assert sandbox.send("GET", "/computeMetadata/v1/project/project-id").status == 404
    assert sandbox.requests() == beyond.requests() == []


def test_input_past_the_limits_is_refused(sandbox):
    assert sandbox.send("POST", ZONES, headers={"Content-Length": str(MAX_BODY_BYTES + 1)}).status == 413
    assert sandbox.send("POST", ZONES, iter([b" " * MAX_BODY_BYTES, b"{}"])).status == 413
    assert sandbox.send("GET", f"{ZONES}?dnsName={'a' * MAX_URL_BYTES}").status == 400
    with sandbox.malformed():
        for depth in (MAX_DEPTH + 1, 100_000):
            answer = sandbox.send("POST", ZONES, '{"labels":' * depth + "1" + "}" * depth)
            assert (answer.status, "nests deeper" in answer.json()["error"]["message"]) == (400, True)


def test_malformed_requests_get_a_400(sandbox):
    bodies = [b"{", b"[]", b'"a"', b"\xff\xfe", b'{"id": NaN}', b'{"id": 1e999}', b'{"name": "\\ud800"}']
    with sandbox.malformed():
        for body in [*bodies, b'{"id": ' + b"9" * 5000 + b"}"]:
            assert sandbox.send("POST", ZONES, body).status == 400, body
    assert sandbox.send("GET", "/dns/v1/projects/a%2Fb/managedZones").status == 400
    assert sandbox.send("GET", f"{ZONES}/%00%ff").status == 404
    assert sandbox.send("POST", ZONES, headers={"Content-Length": "many"}).status == 400
    assert sandbox.send("GET", "/").status == 200
