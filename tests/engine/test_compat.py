"""A program that was written against the classes of version 0.1."""

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import Call, Handler, Provider, Session, Twin, Update
from stratiform.schema import Change, Patch, Resource, flag, integer, project, text
from stratiform.values import Problem

PATH = "/compute/v1/projects/demo/global/networks/main"
STATE = {"id": None, "project": "demo", "name": "main", "auto_create_subnetworks": False, "mtu": 1500}
MTU = Patch()


class Network(Handler):
    resource = Resource(
        "my_network",
        "A network.",
        [project(), text("name", "Its name."), flag("auto_create_subnetworks", "."), integer("mtu", ".", update=MTU)],
        service="compute",
        path="projects/{project}/global/networks/{name}",
    )

    def observe(self, call, state, before, live):
        state["kind"] = live["kind"]


each_handler = pytest.mark.parametrize(
    "handler", [Network(), RESOURCES["google_compute_network"]], ids=["own", "catalog"]
)


@pytest.fixture
def provider(sandbox):
    return Provider({"project": "demo"}, sandbox.environment)


@each_handler
def test_a_handler_creates_updates_and_deletes(provider, sandbox, handler):
    assert isinstance(handler, Handler)
    call = Call(handler, provider, "create", STATE, {})
    call.start_clock("create")
    handler.create(call)
    assert call.accepted
    with pytest.raises(Problem, match="exists already"):
        handler.create(Call(handler, provider, "create", STATE, {}))

    call = Call(handler, provider, "update", STATE | {"mtu": 8896}, {}, STATE)
    handler.update(call, [Update(call, MTU, [Change(handler.resource.by_path["mtu"], ("mtu",), 1500, 8896)])])
    assert sandbox.api("GET", PATH)["mtu"] == call.reached["mtu"] == 8896

    call = Call(handler, provider, "delete", STATE, {}, STATE)
    handler.delete(call)
    assert handler.fetch(call) is None


@each_handler
def test_a_call_and_a_twin_read(provider, handler):
    Network().create(Call(Network(), provider, "create", STATE, {}))
    call = Call(handler, provider, "read", STATE, {})
    twin = type("Reader", (Twin,), {"handler": handler})()
    for state in (call.decode(handler.fetch(call), None), twin.read(Session(provider), {"name": "main"})):
        assert state["mtu"] == 1500
        assert state.get("kind") == ("compute#network" if isinstance(handler, Network) else None)
