"""google_dns_managed_zone."""

from collections.abc import Iterator

from stratiform.engine import Plan, Reading, ResourceType
from stratiform.services.dns.checks import may_refuse
from stratiform.services.dns.managed_zone import paths, steps
from stratiform.services.dns.managed_zone.fields import ZONE
from stratiform.services.dns.managed_zone.methods import PUT
from stratiform.services.dns.managed_zone.rules import SIGNED
from stratiform.values import Diagnostic, State


class ManagedZone(ResourceType):
    resource = ZONE
    patch_steps = {PUT: steps.put}
    delete_steps = staticmethod(steps.delete)

    def adjust_state(self, state: State, reading: Reading) -> None:
        """The `forwarding_config` block needs a name server, so it cannot stand for outbound endpoints alone."""
        if not paths.NAME_SERVERS.of(state):
            state[paths.FORWARDING] = []

    def check_plan(self, plan: Plan) -> Iterator[Diagnostic]:
        if not plan.replace and paths.SIGNING.of(plan.prior) in SIGNED:
            for setting in filter(plan.touches, paths.FIXED_WHILE_SIGNED):
                yield may_refuse(setting.path, 'can change only while signing is off. Apply `state = "off"` first')
