"""google_dataproc_cluster, as a resource and as a data source."""

from stratiform.engine import ResourceReader, ResourceType
from stratiform.schema import as_data_source
from stratiform.services.dataproc.cluster import checks, planning, reading, steps
from stratiform.services.dataproc.cluster.fields import CLUSTER
from stratiform.services.dataproc.cluster.methods import RESIZE, SCHEDULE


class Cluster(ResourceType):
    resource = CLUSTER

    complete_config = staticmethod(planning.complete_config)
    adjust_plan = staticmethod(planning.adjust_plan)
    effect = staticmethod(planning.effect)
    unreported = staticmethod(planning.unreported)
    correct_prior = staticmethod(planning.correct_prior)

    check_plan = staticmethod(checks.check_plan)
    check_create = staticmethod(checks.check_create)

    create_steps = staticmethod(steps.create)
    patch_steps = {RESIZE: steps.resize, SCHEDULE: steps.schedule}
    sends_first = staticmethod(steps.sends_first)
    status_steps = staticmethod(steps.status)
    refuse_status_change = staticmethod(steps.refuse_status_change)
    delete_steps = staticmethod(steps.delete)

    adjust_state = staticmethod(reading.adjust_state)
    read_related = staticmethod(reading.read_related)
    remember = staticmethod(reading.remember)
    stands_for = staticmethod(reading.stands_for)


class ClusterReader(ResourceReader):
    kind = Cluster()
    declaration = as_data_source(
        CLUSTER,
        "A Dataproc cluster that exists, with the address of each of its nodes. It fails if they cannot be read.",
        required=("name", "region"),
        optional=("project",),
        without=("desired_state", "graceful_decommission_timeout", "graceful_termination_timeout", "deletion_policy"),
    )
