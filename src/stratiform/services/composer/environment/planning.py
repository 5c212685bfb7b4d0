"""What an environment's plan needs beyond its declaration."""

from stratiform.engine import PrivateState, Proposal
from stratiform.engine.private_state import APPLIED, FILLED
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.private import PUBLIC
from stratiform.values import State, as_map, describe


def complete_config(config: State, proposal: Proposal) -> None:
    """Write out the default of a private block that was added to a public environment, so that it is an edit.

    A block that the configuration already had at an import or an adoption is left as it is.
    """
    block, private = paths.PRIVATE.block(config), proposal.private
    added = private[PUBLIC] and private[APPLIED] and describe(paths.PRIVATE_ENDPOINT.path) not in private[FILLED]
    if block and added and block["enable_private_endpoint"] is None:
        block["enable_private_endpoint"] = True


def adjust_plan(planned: State, proposal: Proposal) -> None:
    """Plan that no package stays pending. A postcondition on that would otherwise fail the plan that installs them."""
    if proposal.prior is not None:
        planned[paths.PENDING] = {}


def correct_prior(prior: State, planned: State, _: PrivateState) -> None:
    """Take out the pending packages. Until a refresh, the state of a create lists them as if they were installed."""
    installed = as_map(paths.PACKAGES.of(prior))
    for name, _specifier in as_map(prior[paths.PENDING]).items() & installed.items():
        del installed[name]
