"""google_dataproc_batch."""

from stratiform.engine import ResourceType
from stratiform.services.dataproc.batch import planning, reading, steps
from stratiform.services.dataproc.batch.fields import BATCH


class Batch(ResourceType):
    resource = BATCH

    effect = staticmethod(planning.effect)

    create_steps = staticmethod(steps.create)
    delete_steps = staticmethod(steps.delete)

    explain_failed_create = staticmethod(reading.explain_failed_create)
