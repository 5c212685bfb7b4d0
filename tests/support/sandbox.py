"""A fresh sandbox in this process, whose traffic is held to Google's discovery documents."""

import http.client
import json
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

from stratiform.sandbox.server.listener import serving
from stratiform.sandbox.session.environment import client_environment
from stratiform.sandbox.session.sign_in import TOKEN
from tests.support.discovery import Judge

# Methods that are POST but change nothing.
READS = ("/wait", ":getIamPolicy", ":testIamPermissions", ":getEffectiveOrgPolicy", ":getOrgPolicy", ":getAncestry")


class ApiFailure(Exception):
    """An error status. `error` is the object under "error" in the answer."""

    def __init__(self, status, error):
        super().__init__(f"{status} {error.get('message')}")
        self.status = status
        self.error = error
        self.message = error.get("message")
        self.reason = error.get("errors", [{}])[0].get("reason")


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    def json(self):
        return json.loads(self.content)


class Sandbox:
    def __init__(self, url, judge=None, token=None):
        self.url = url
        self.judge = judge
        self.token = token
        self.environment = client_environment(url, token or TOKEN)

    def send(self, method, path, content=None, headers=None):
        """Any bytes, and the answer whatever its status."""
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
            connection.request(method, path, content, signed | (headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def api(self, method, path, body=None, **query):
        """The JSON answer, or ApiFailure."""
        spelled = {name: str(value).lower() if isinstance(value, bool) else value for name, value in query.items()}
        target = "/" + path.removeprefix(self.url).lstrip("/")
        if query:
            target += ("&" if "?" in path else "?") + urlencode(spelled, doseq=True)
        content = None if body is None else json.dumps(body).encode()
        answer = self.send(method, target, content, {"Content-Type": "application/json"})
        if answer.status >= 400:
            raise ApiFailure(answer.status, answer.json()["error"])
        return answer.json() if answer.content else None

    def refusal(self, method, path, body=None, **query):
        """The ApiFailure of a call that must fail."""
        with pytest.raises(ApiFailure) as caught:
            self.api(method, path, body, **query)
        return caught.value

    def requests(self):
        return self.api("GET", "/_sandbox/requests")

    def writes(self):
        return [one for one in self.requests() if one["method"] != "GET" and not one["path"].endswith(READS)]

    def clear_requests(self):
        self.api("DELETE", "/_sandbox/requests")

    def fault(self, **fault):
        self.api("POST", "/_sandbox/faults", fault)

    def clear_faults(self):
        self.api("DELETE", "/_sandbox/faults")

    def malformed(self):
        """A block whose requests break Google's rules on purpose. The answers are still judged."""
        return self.judge.excusing_requests()


@contextmanager
def running_sandbox(data=None, token=None, **options):
    judge = Judge()
    with serving(data, observer=judge.observe, **options) as url:
        yield Sandbox(url, judge, token)
    violations = judge.violations()
    assert not violations, "Traffic breaks the discovery documents:\n" + "\n".join(violations[:20])


@pytest.fixture
def make_sandbox():
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running_sandbox(**options))


@pytest.fixture
def sandbox(make_sandbox):
    return make_sandbox()
