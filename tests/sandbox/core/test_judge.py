"""The discovery judge must be able to fail."""

import json

import pytest

from stratiform.sandbox.core.dispatch import Incoming, json_reply
from tests.support.discovery import check_exchange
from tests.support.sandbox import running_sandbox

ZONES = "/dns/v1/projects/demo/managedZones"


def faults(method="POST", path=ZONES, query=None, request=None, response=None, status=200):
    incoming = Incoming(method, path, query or {}, {}, json.dumps(request).encode() if request else b"", "")
    return list(check_exchange(incoming, json_reply(response or {}, status)))


def test_right_traffic_passes():
    assert faults(query={"alt": ["json"]}, request={"dns_name": "a.", "id": 5}, response={"id": "5"}) == []


@pytest.mark.parametrize(
    ("exchange", "complaint"),
    [
        ({"path": f"{ZONES}/main/records"}, "no such method"),
        ({"method": "PUT"}, "no such method"),
        ({"query": {"requestId": ["1"]}}, "unknown query parameter requestId"),
        ({"method": "GET", "query": {"maxResults": ["many"]}}, "maxResults cannot be"),
        ({"method": "GET", "request": {"name": "a"}}, "takes no body"),
        ({"request": {"dnssecConfig": {"colour": "red"}}}, "request.dnssecConfig.colour is not a field"),
        ({"request": {"visibility": "secret"}}, "not one of"),
        ({"request": {"labels": {"a": 1}}}, "not of type string"),
        ({"response": {"id": 5}}, "response.id is 5"),
        ({"response": {"id": "five"}}, "format uint64"),
        ({"response": {"dns_name": "a."}}, "not a field"),
        ({"response": {"nameServers": [None]}}, "nameServers[0]"),
        ({"status": 500, "response": {"error": {"code": 500, "message": "bug"}}}, "crashed"),
    ],
)
def test_wrong_traffic_is_caught(exchange, complaint):
    [found] = faults(**exchange)
    assert complaint in found


def test_a_violation_fails_the_test_unless_it_was_announced():
    with running_sandbox() as sandbox, sandbox.malformed():
        sandbox.refusal("POST", ZONES, {"colour": "red"})
    with pytest.raises(AssertionError, match="colour is not a field"), running_sandbox() as sandbox:
        sandbox.refusal("POST", ZONES, {"colour": "red"})
