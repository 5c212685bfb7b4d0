"""Drives the engine in process, in the order in which Terraform's core would.

A configuration is a dict that leaves out what is unset, with a bare dict for a single block.
"""

import threading

from stratiform.catalog import DATA_SOURCES, EPHEMERAL_RESOURCES, RESOURCES
from stratiform.engine import Provider, Session, lifecycle
from stratiform.engine.apply import apply
from stratiform.engine.clean import clean
from stratiform.engine.private import Private
from stratiform.engine.upgrade import conform
from stratiform.engine.validate import validate
from stratiform.schema import Kind
from stratiform.values import UNKNOWN, Diagnostics, clone, known

SETTINGS = {"project": "demo", "region": "us-central1", "zone": "us-central1-a", "poll_interval": "5ms"}


def expand(fields, config):
    """The configuration as Terraform would send it."""
    assert not config.keys() - {field.name for field in fields}, "no such argument"
    full = {}
    for field in fields:
        value = config.get(field.name, field.absent)
        if field.fields and value is not None and value is not UNKNOWN:
            if field.kind is Kind.OBJECT:
                value = expand(field.fields, value)
            else:
                value = [expand(field.fields, item) for item in ([value] if isinstance(value, dict) else value)]
        full[field.name] = clone(value)
    return full


def text_of(diagnostics, severity=None):
    return "\n".join(f"{each.summary}: {each.detail}" for each in diagnostics if severity in (None, each.severity))


def problems(type_name, config):
    """What `validate` says of a configuration."""
    resource = RESOURCES[type_name].resource
    return validate(resource, expand(resource.fields, config))


class Driver:
    def __init__(self, environment, **settings):
        self.environment = environment
        self.settings = SETTINGS | settings
        self.stop = threading.Event()

    def provider(self):
        """A new one for each step, as each command starts a new plugin."""
        return Provider(self.settings, self.environment, self.stop)

    def resource(self, type_name):
        return Instance(self, type_name)

    def create(self, type_name, config):
        instance = self.resource(type_name)
        instance.converge(config)
        return instance

    def read(self, type_name, config):
        """The attributes and diagnostics of a data source or an ephemeral resource."""
        reader = DATA_SOURCES.get(type_name) or EPHEMERAL_RESOURCES[type_name]
        fields, session = reader.declaration.fields, Session(self.provider())
        config = clean(fields, expand(fields, config))
        return conform(fields, config | reader.read(session, config)), session.diagnostics


class Instance:
    """One resource block with its state. `diagnostics` holds those of the last command."""

    def __init__(self, driver, type_name):
        self.driver = driver
        self.handler = RESOURCES[type_name]
        self.state = None
        self.private = b""
        self.tainted = False
        self.diagnostics = Diagnostics()

    @property
    def errors(self):
        return text_of(self.diagnostics, "error")

    @property
    def warnings(self):
        return text_of(self.diagnostics, "warning")

    def _keep(self, outcome):
        assert known(outcome.state), "an unknown survived"
        self.state, self.private = outcome.state, outcome.private.dump()
        self.diagnostics += outcome.diagnostics

    def refresh(self):
        self.diagnostics = Diagnostics()
        if self.state is not None:
            self._keep(lifecycle.read(self.handler, self.driver.provider(), clone(self.state), Private(self.private)))
        return self.state

    def import_(self, target):
        self._keep(lifecycle.begin_import(self.handler, self.driver.provider(), target))
        self.refresh()
        return self

    def _plan(self, config, prior):
        plan = lifecycle.plan(self.handler, self.driver.provider(), clone(config), clone(prior), Private(self.private))
        self.diagnostics += plan.diagnostics
        return plan

    def plan(self, config):
        """Validates, refreshes and plans. None if it stopped before the plan."""
        self.refresh()
        config = expand(self.handler.resource.fields, config)
        self.diagnostics += validate(self.handler.resource, config)
        return None if self.errors else self._plan(config, None if self.tainted else self.state)

    def action(self, config):
        plan = self.plan(config)
        assert not self.errors, self.errors
        if self.state is None:
            return "create"
        return "replace" if plan.replace or self.tainted else "none" if plan.empty else "update"

    def apply(self, config):
        """May fail: see `errors`."""
        plan = self.plan(config)
        if self.errors or plan.empty:
            return self
        if self.state is not None and (plan.replace or self.tainted):
            self._apply(None, Private(self.private))
            if self.errors:
                return self
            plan = self._plan(expand(self.handler.resource.fields, config), None)
        if not self.errors:
            self._apply(plan.planned, plan.private)
        return self

    def _apply(self, planned, private):
        creating = self.state is None
        outcome = apply(self.handler, self.driver.provider(), clone(self.state), clone(planned), private)
        self._keep(outcome)
        self.tainted = self.state is not None and (outcome.diagnostics.failed if creating else self.tainted)

    def converge(self, config):
        """Applies with no error, and ends with an empty plan. `diagnostics` are then the apply's."""
        self.apply(config)
        assert not self.errors, self.errors
        diagnostics, plan = self.diagnostics, self.plan(config)
        assert not self.errors, self.errors
        assert plan.empty, [(change.path, change.old, change.new) for change in plan.changes]
        self.diagnostics = diagnostics
        return self

    def destroy(self):
        self.refresh()
        if self.state is not None and not self.errors:
            self._apply(None, Private(self.private))
        return self
