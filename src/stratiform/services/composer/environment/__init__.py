"""google_composer_environment, as a resource and as a data source."""

from stratiform.engine import ResourceReader, ResourceType
from stratiform.schema import as_data_source
from stratiform.services.composer.environment import checks, create_checks, limits, paths, planning, reading, steps
from stratiform.services.composer.environment.fields import ENVIRONMENT
from stratiform.services.composer.environment.methods import ATTACHMENT, NETWORK


class Environment(ResourceType):
    resource = ENVIRONMENT

    complete_config = staticmethod(planning.complete_config)
    adjust_plan = staticmethod(planning.adjust_plan)
    correct_prior = staticmethod(planning.correct_prior)

    check_plan = staticmethod(checks.check_plan)
    doubts = staticmethod(limits.doubts)
    check_live = staticmethod(checks.check_downgrade)
    check_create = staticmethod(create_checks.check_create)

    create_steps = staticmethod(steps.create)
    patch_steps = {NETWORK: steps.reconnect, ATTACHMENT: steps.reconnect}
    sends_first = staticmethod(steps.sends_first)
    update_steps = staticmethod(steps.update)
    delete_steps = staticmethod(steps.delete)

    adjust_state = staticmethod(reading.adjust_state)
    read_related = staticmethod(reading.read_related)
    remember = staticmethod(reading.remember)


class EnvironmentReader(ResourceReader):
    kind = Environment()
    declaration = as_data_source(
        ENVIRONMENT,
        "An existing Composer environment, with the details of the GKE cluster that it runs on.",
        required=("name",),
        optional=("project", "region"),
        without=(paths.PENDING,),
    )
