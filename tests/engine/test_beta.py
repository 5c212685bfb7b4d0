"""Which API a resource uses, against a server that hides beta fields from v1 and wipes them at a v1 PUT."""

import json

import pytest

from stratiform.engine import ResourceType
from stratiform.schema import SERVER, Body, Method, Patch, Resource, Response, integer, project, text
from stratiform.schema.spelling import COMPUTE_URL
from tests.support.driver import Driver
from tests.support.stub import NOT_FOUND, stub

PATCH, PUT = Patch(Method("PATCH", "{self}", Response.OBJECT)), Method("PUT", "{self}", Response.OBJECT)
BETA = ("mode", "pods")
NAME = {"name": "w"}


class Gadget(ResourceType):
    resource = Resource(
        "gadget",
        "",
        [
            text("name", "", required=True),
            project(),
            text("note", "", update=PATCH),
            text("title", "", update=Patch(PUT, body=Body.WHOLE)),
            text("mode", "", default="PLAIN", update=PATCH, beta=True),
            integer("pods", "", default=SERVER, update=PATCH, beta=True),
            text("self_link", "", output=True),
        ],
        service="compute",
        path="projects/{project}/gadgets/{name}",
        imports=("{name}",),
        create=Method("POST", "{parent}", Response.OBJECT),
    )


class Server:
    def __init__(self):
        self.live = None

    def __call__(self, seen):
        version = seen.path.split("/")[1]
        hidden = BETA if version == "v1" else ()
        if seen.method != "GET":
            body = json.loads(seen.content)
            assert not body.keys() & set(hidden), "v1 refuses beta fields"
            self.live = (self.live if seen.method == "PATCH" else {}) | body
        if self.live is None:
            return NOT_FOUND
        link = COMPUTE_URL.replace("v1", version) + "projects/demo/gadgets/w"
        return {key: value for key, value in self.live.items() if key not in hidden} | {"selfLink": link}

    def versions(self, method=None):
        found = {seen.path.split("/")[1] for seen in self.seen if method in (None, seen.method)}
        self.seen.clear()
        return found


@pytest.fixture
def server():
    server = Server()
    with stub(server) as (server.url, server.seen):
        yield server


@pytest.fixture
def gadget(server):
    made = Driver({}, compute_custom_endpoint=server.url, access_token="token").resource("google_compute_network")
    made.handler = Gadget()
    return made


@pytest.mark.parametrize(
    ("arguments", "version"),
    [({}, "v1"), ({"mode": "PLAIN"}, "v1"), ({"mode": "FAST"}, "beta"), ({"pods": 8}, "beta")],
)
def test_only_a_value_other_than_the_default_selects_beta(server, gadget, arguments, version):
    gadget.converge(NAME | arguments).converge(NAME | arguments | {"note": "a"})
    assert server.versions() == {version}
    assert gadget.state["self_link"].startswith(COMPUTE_URL)


def test_removing_the_last_beta_argument_clears_it_and_returns_to_v1(server, gadget):
    gadget.converge(NAME | {"mode": "FAST"}).converge(NAME)
    assert server.live["mode"] is None
    server.versions()
    assert (gadget.action(NAME), server.versions()) == ("none", {"v1"})


def test_an_import_finds_a_beta_value_and_a_computed_one_does_not_select_beta(server, gadget):
    server.live = NAME | {"pods": 8}
    assert gadget.import_("w").state["pods"] == 8
    server.versions()
    assert (gadget.action(NAME), gadget.state["pods"], server.versions()) == ("none", 8, {"v1"})


@pytest.mark.parametrize(("others", "version"), [({}, "v1"), ({"pods": 8, "mode": "FAST"}, "beta")])
def test_a_whole_write_keeps_a_beta_value_that_state_never_had(server, gadget, others, version):
    gadget.converge(NAME)
    server.live |= others
    server.versions()
    gadget.apply(NAME | {"title": "a"})
    assert server.versions("PUT") == {version}
    assert server.live.items() >= (others | {"title": "a"}).items()


def test_a_beta_link_in_state_stays_as_it_is(gadget):
    link = gadget.converge(NAME).state["self_link"].replace("/v1/", "/beta/")
    gadget.state["self_link"] = link
    assert gadget.refresh()["self_link"] == link
