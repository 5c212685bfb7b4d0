"""Drives the plugin in process, in the order in which Terraform's core would.

A configuration is a dict that leaves out what is unset, with a bare dict for a single block.
"""

import threading

from stratiform.catalog import DATA_SOURCES, EPHEMERAL_RESOURCES, RESOURCES
from stratiform.engine import Provider, Session
from stratiform.engine.clean import clean
from stratiform.engine.configuration import configuration as expand
from stratiform.engine.validate import validate
from stratiform.plugin.lifecycle import Lifecycle
from stratiform.plugin.remedies import TerraformRemedies
from stratiform.plugin.upgrade import conform
from stratiform.values import Diagnostics, clone, known

SETTINGS = {"project": "demo", "region": "us-central1", "zone": "us-central1-a", "poll_interval": "5ms"}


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
        return Provider(self.settings, self.environment, self.stop, TerraformRemedies())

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
        self.notes = {}
        self.tainted = False
        self.diagnostics = Diagnostics()

    @property
    def errors(self):
        return text_of(self.diagnostics, "error")

    @property
    def warnings(self):
        return text_of(self.diagnostics, "warning")

    def _lifecycle(self, notes=None):
        return Lifecycle(self.driver.provider(), self.notes if notes is None else notes)

    def _keep(self, result):
        assert known(result.state), "an unknown survived"
        self.state, self.private = result.state, result.private
        self.diagnostics += result.diagnostics

    def refresh(self, lifecycle=None):
        self.diagnostics = Diagnostics()
        if self.state is not None:
            self._keep((lifecycle or self._lifecycle()).read(self.handler, clone(self.state), self.private))
        return self.state

    def import_(self, target):
        self._keep(self._lifecycle().begin_import(self.handler, target))
        self.refresh()
        return self

    def _plan(self, lifecycle, config, prior, private):
        plan, private = lifecycle.plan(self.handler, clone(config), clone(prior), private)
        self.diagnostics += [each for each in plan.diagnostics if each not in self.diagnostics]
        return plan, private

    def _plan_phase(self, config, lifecycle, replace=False):
        """The plan, and the private data that its apply is given."""
        self.refresh(lifecycle)
        self.diagnostics += validate(self.handler.resource, config)
        if self.errors:
            return None, b""
        if self.tainted or self.state is None:
            return self._plan(lifecycle, config, None, b"")
        plan, private = self._plan(lifecycle, config, self.state, self.private)
        if (plan.replace or replace) and not self.errors:
            # Terraform plans the create of a replacement too, and shows only its errors.
            create, private = lifecycle.plan(self.handler, clone(config), None, private)
            self.diagnostics += [each for each in create.diagnostics if each.severity == "error"]
        return plan, private

    def plan(self, config, replace=False):
        """Validates, refreshes and plans. None if it stopped before the plan."""
        # Unlike Terraform, this keeps the refreshed state. With its notes too, it would count as an apply.
        lifecycle = self._lifecycle(dict(self.notes))
        return self._plan_phase(expand(self.handler.resource.fields, config), lifecycle, replace)[0]

    def action(self, config):
        plan = self.plan(config)
        assert not self.errors, self.errors
        if self.state is None:
            return "create"
        return "replace" if plan.replace or self.tainted else "none" if plan.empty else "update"

    def apply(self, config, replace=False, planned_with=None):
        """May fail: see `errors`. `planned_with` is the configuration at plan, if parts of it were unknown then."""
        fields, later = self.handler.resource.fields, self._lifecycle()
        plan, private = self._plan_phase(expand(fields, planned_with or config), self._lifecycle(), replace)
        if self.errors or (plan.empty and not replace):
            return self
        if self.state is not None and (plan.replace or self.tainted or replace):
            self._apply(None, private)
            if self.errors:
                return self
            plan, private = self._plan(later, expand(fields, config), None, b"")
        elif planned_with:
            plan, private = self._plan(later, expand(fields, config), self.state, self.private)
            assert self.errors or not plan.replace, "Terraform would call this plan inconsistent"
        if not self.errors and not plan.empty:
            self._apply(plan.planned, private)
        return self

    def _apply(self, planned, private):
        creating = self.state is None
        result = self._lifecycle().apply(self.handler, clone(self.state), clone(planned), private)
        self._keep(result)
        self.tainted = self.state is not None and (result.diagnostics.failed if creating else self.tainted)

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
            self._apply(None, self.private)
        return self
