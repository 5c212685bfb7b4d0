"""google_compute_instance_template."""

from stratiform.engine import ResourceType
from stratiform.services.compute.instance_template import checks, planning, reading, steps
from stratiform.services.compute.instance_template.fields import TEMPLATE
from stratiform.services.compute.metadata import keep_omitted_script


class InstanceTemplate(ResourceType):
    resource = TEMPLATE

    adjust_given = staticmethod(keep_omitted_script)
    complete_config = staticmethod(planning.complete_config)
    unreported = staticmethod(planning.unreported)
    adjust_plan = staticmethod(planning.adjust_plan)

    check_plan = staticmethod(checks.check_plan)
    check_live = staticmethod(checks.check_live)
    check_create = staticmethod(checks.check_create)

    create_steps = staticmethod(steps.create)
    delete_steps = staticmethod(steps.delete)

    fetch = staticmethod(reading.fetch)
    adjust_state = staticmethod(reading.adjust_state)
