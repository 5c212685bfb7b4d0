"""google_dataproc_job."""

from stratiform.engine import ResourceType
from stratiform.services.dataproc.job import reading, steps
from stratiform.services.dataproc.job.fields import JOB


class Job(ResourceType):
    resource = JOB

    create_steps = staticmethod(steps.create)
    create_status = staticmethod(steps.create_status)
    delete_steps = staticmethod(steps.delete)

    explain_failed_create = staticmethod(reading.explain_failed_create)
