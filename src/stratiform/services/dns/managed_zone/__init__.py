"""google_dns_managed_zone."""

from collections.abc import Iterator

from stratiform.engine import Plan, ResourceType
from stratiform.services.dns.checks import may_refuse
from stratiform.services.dns.managed_zone import paths, steps
from stratiform.services.dns.managed_zone.fields import ZONE
from stratiform.services.dns.managed_zone.rules import SIGNED
from stratiform.values import Diagnostic


class ManagedZone(ResourceType):
    resource = ZONE
    delete_steps = staticmethod(steps.delete)

    def check_plan(self, plan: Plan) -> Iterator[Diagnostic]:
        if not plan.replace and paths.SIGNING.of(plan.prior) in SIGNED:
            for setting in filter(plan.touches, paths.FIXED_WHILE_SIGNED):
                yield may_refuse(setting.path, 'can change only while signing is off. Apply `state = "off"` first')
