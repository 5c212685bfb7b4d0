"""The paths of the fields that a job's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

JOB_ID = ALL("reference.job_id")
