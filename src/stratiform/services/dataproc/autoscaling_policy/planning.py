"""What a policy's plan needs beyond its declaration."""

from stratiform.engine import Proposal
from stratiform.values import UNKNOWN, State, dig, first


def adjust_plan(planned: State, proposal: Proposal) -> None:
    """An omitted `spark_standalone_config` keeps its live value, but not when YARN is asked for in its place."""
    algorithm = first(planned["basic_algorithm"])
    if algorithm.get("yarn_config") and not dig(proposal.prior, "basic_algorithm.yarn_config"):
        algorithm["spark_standalone_config"] = UNKNOWN if algorithm["yarn_config"] is UNKNOWN else []
