"""The declaration of google_dataproc_autoscaling_policy."""

from stratiform.schema import REPLACE, SERVER, Field, Resource, deletion_policy, project
from stratiform.schema.checks import LABEL, at_least, between, duration, liftable, matches
from stratiform.schema.codecs import DURATION, SHORT_NAME
from stratiform.schema.constructors import block, flag, integer, mapping, number, text
from stratiform.schema.rules import exactly_one, not_above
from stratiform.services.dataproc.autoscaling_policy.methods import CREATE, DELETE, UPDATE
from stratiform.services.dataproc.autoscaling_policy.rules import some_weight

_ID = matches(r"[A-Za-z0-9][\w-]{1,48}[A-Za-z0-9]", "3 to 50 letters, digits, _ and -, with neither _ nor - at an end")
_FRACTION = between(0, 1)
_BOUNDS = (not_above("min_instances", "max_instances"),)
_WEIGHT = integer(
    "weight", "This group's share of the workers, against the other group's.", default=1, check=at_least(0)
)


# fmt: off
def _scaling(lacking: str, spare: str) -> list[Field]:
    return [
        text("graceful_decommission_timeout", "How long running work may finish before its worker goes.",
             required=True, codec=DURATION, check=liftable(duration("0s", "1d"), duration())),
        number("scale_up_factor", f"The share of {lacking} to add workers for.", required=True, check=_FRACTION),
        number("scale_down_factor", f"The share of {spare} to remove workers for.", required=True, check=_FRACTION),
        number("scale_up_min_worker_fraction", "The smallest growth worth making, as a share of the cluster.",
               default=0, check=_FRACTION),
        number("scale_down_min_worker_fraction", "The smallest shrink worth making, as a share of the cluster.",
               default=0, check=_FRACTION),
    ]


POLICY = Resource("google_dataproc_autoscaling_policy", "Rules by which Dataproc resizes the clusters that name them.",
        [
    text("policy_id", "The policy's name.", api="id", required=True, update=REPLACE, check=_ID),
    text("location", "The region of the clusters that may use it.",
         api=None, default="global", update=REPLACE, codec=SHORT_NAME),
    project(),
    text("name", "The policy's full path, for a cluster's `policy_uri`.", output=True),
    text("cluster_type", "The kind of cluster that it scales. ZERO_SCALE clusters have no primary workers.",
         default=SERVER, choices=("STANDARD", "ZERO_SCALE"), absent_means="STANDARD", not_in_upstream=True),
    block("worker_config", "Bounds for the primary workers.", rules=_BOUNDS, fields=[
        integer("min_instances", "The fewest VMs.", default=2, check=at_least(2)),
        integer("max_instances", "The most VMs.", required=True, check=at_least(0)),
        _WEIGHT,
    ]),
    block("secondary_worker_config", "Bounds for the secondary workers.", rules=_BOUNDS, fields=[
        integer("min_instances", "The fewest VMs.", default=0, check=at_least(0)),
        integer("max_instances", "The most VMs.", default=0, check=at_least(0)),
        _WEIGHT,
    ]),
    block("basic_algorithm", "How a new size is chosen.",
            rules=(exactly_one("yarn_config", "spark_standalone_config"),), fields=[
        text("cooldown_period", "The pause after each scaling.",
             default="120s", codec=DURATION, check=liftable(duration("2m", "1d"), duration())),
        block("yarn_config", "Scaling by YARN's pending and free memory.", _scaling("pending memory", "free memory")),
        block("spark_standalone_config", "Scaling by the executors that Spark needs, for a cluster without YARN.",
                default=SERVER, not_in_upstream=True, fields=[
            *_scaling("missing executors", "spare executors"),
            flag("remove_only_idle_workers", "Never remove a worker that has work.", default=False),
        ]),
    ]),
    mapping("labels", "Labels. Those that others set are left alone, and the provider's default labels are not added.",
            default=SERVER, shared=True, not_in_upstream=True, check=LABEL),
    deletion_policy(),
],
    service="dataproc",
    path="projects/{project}/locations/{location}/autoscalingPolicies/{policy_id}",
    create=CREATE,
    delete=DELETE,
    imports=("projects/{project}/regions/{location}/autoscalingPolicies/{policy_id}",
             "{project}/{location}/{policy_id}", "{location}/{policy_id}"),
    listed_as="policies",
    identity=("project", "location", "policy_id"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    rules=(some_weight,),
    update=UPDATE,
)
# fmt: on
