"""google_dataproc_autoscaling_policy."""

from stratiform.engine import ResourceType, Transition
from stratiform.engine.steps import Delete, Steps
from stratiform.services.common.in_use import explain_in_use
from stratiform.services.dataproc.autoscaling_policy import planning
from stratiform.services.dataproc.autoscaling_policy.fields import POLICY


class AutoscalingPolicy(ResourceType):
    resource = POLICY

    adjust_plan = staticmethod(planning.adjust_plan)

    def delete_steps(self, delete: Transition) -> Steps:
        return [Delete(explain=explain_in_use)]
