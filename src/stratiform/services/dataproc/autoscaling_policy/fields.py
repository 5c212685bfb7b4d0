"""The declaration of google_dataproc_autoscaling_policy."""

from stratiform.schema import REPLACE, SERVER, Resource, block, deletion_policy, integer, number, project, text
from stratiform.schema.checks import at_least, between, duration, liftable, matches
from stratiform.schema.codecs import DURATION, SHORT_NAME
from stratiform.schema.rules import not_above
from stratiform.services.dataproc.autoscaling_policy.methods import CREATE, DELETE, UPDATE
from stratiform.services.dataproc.autoscaling_policy.rules import some_weight

_ID = matches(r"[A-Za-z0-9][\w-]{1,48}[A-Za-z0-9]", "3 to 50 letters, digits, _ and -, with neither _ nor - at an end")
_FRACTION = between(0, 1)
_BOUNDS = (not_above("min_instances", "max_instances"),)
_WEIGHT = integer(
    "weight", "This group's share of the workers, against the other group's.", default=1, check=at_least(0)
)

# fmt: off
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
    block("basic_algorithm", "How a new size is chosen.", [
        text("cooldown_period", "The pause after each scaling.",
             default="120s", codec=DURATION, check=liftable(duration("2m", "1d"), duration())),
        block("yarn_config", "Scaling by YARN's pending and free memory.", required=True, fields=[
            text("graceful_decommission_timeout", "How long running work may finish before its worker goes.",
                 required=True, codec=DURATION, check=liftable(duration("0s", "1d"), duration())),
            number("scale_up_factor", "The share of pending memory to add workers for.",
                   required=True, check=_FRACTION),
            number("scale_down_factor", "The share of free memory to remove workers for.",
                   required=True, check=_FRACTION),
            number("scale_up_min_worker_fraction", "The smallest growth worth making, as a share of the cluster.",
                   default=0, check=_FRACTION),
            number("scale_down_min_worker_fraction", "The smallest shrink worth making, as a share of the cluster.",
                   default=0, check=_FRACTION),
        ]),
    ]),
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
