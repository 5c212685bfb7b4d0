"""A type that is declared for the engine's tests, and that needs no server."""

from stratiform.engine import Provider, ResourceType
from stratiform.engine.decode import decode, fill
from stratiform.engine.private_state import APPLIED
from stratiform.plugin.lifecycle import Lifecycle
from stratiform.plugin.private import dump
from stratiform.schema import SERVER, Method, Patch, Read, Resource, Response, labels, project
from stratiform.schema.codecs import link
from stratiform.schema.constructors import block, blocks, integer, mapping, text
from stratiform.values import describe
from tests.support.driver import expand

_PATCH = Method("PATCH", "{self}", Response.OPERATION, mask=True)
TUNING, SIZE, LABELS = (Patch(_PATCH, order=order) for order in range(3))


class Widget(ResourceType):
    resource = Resource(
        "widget",
        "",
        [
            text("name", "", required=True),
            project(),
            *labels(LABELS),
            text("colour", ""),
            text("finish", "", default="matt", choices=("matt", "gloss")),
            text("secret", "", read=Read.NEVER),
            text("network", "", codec=link("global/networks")),
            text("image", "", resolves=True),
            mapping("properties", "", default=SERVER, shared=True),
            integer("size", "", default=SERVER, update=SIZE),
            integer("depth", "", update=SIZE, replace_if=lambda change, _: change.new == 1),
            text("tier", "", default=SERVER, choices=("TIER_UNSPECIFIED", "BASIC", "PREMIUM")),
            text("address", "", output=True, unknown_when=("size",)),
            block("tuning", "", update=TUNING, fields=[integer("low", ""), integer("high", "", default=9)]),
            block("shape", "", default=SERVER, fields=[text("kind", ""), integer("sides", "", update=SIZE)]),
            block("lid", "", [text("kind", ""), text("hinge", "")]),
            block("extras", "", update=TUNING, fields=[text("note", "")]),
            blocks("parts", "", unordered=True, fields=[text("part", ""), text("serial", "", default=SERVER)]),
        ],
        service="composer",
        path="projects/{project}/widgets/{name}",
        imports=("{name}",),
        create=Method("POST", "{parent}", Response.OPERATION),
    )

    def __init__(self, config, settings=None, **served):
        """Created from a configuration and then read, with `served` added to what was sent."""
        self.provider = Provider({"project": "demo"} | (settings or {}), {})
        self.state, self.private, self.notes, self.verdict = None, b"", {}, False
        plan, fields = self.plan(config), self.resource.fields
        self.live = plan.steps[0].body | {"size": 1, "address": "a"} | served
        self.state = fill(fields, plan.planned, decode(fields, self.live, plan.planned)) | {"id": "w"}
        self.private = dump(plan.private.set(APPLIED, True))
        self.refresh()

    def fetch(self, lookup):
        return self.live

    def stands_for(self, lookup, change):
        return self.verdict

    def lifecycle(self):
        return Lifecycle(self.provider, self.notes)

    def refresh(self):
        result = self.lifecycle().read(self, self.state, self.private)
        assert not result.diagnostics.failed
        self.state, self.private = result.state, result.private
        return result

    def import_(self, target="w"):
        self.state, self.private, _ = self.lifecycle().begin_import(self, target)
        self.refresh()
        return self

    def adopted(self):
        """As another provider would have left it."""
        self.private = b""
        return self

    def plan(self, config):
        config = expand(self.resource.fields, {"name": "w"} | config)
        return Lifecycle(self.provider, {}).plan(self, config, self.state, self.private)[0]

    def action(self, config):
        plan = self.plan(config)
        return f"replace {describe(plan.replace[0])}" if plan.replace else "none" if plan.empty else "update"
