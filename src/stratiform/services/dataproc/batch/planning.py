"""What a batch's plan needs beyond its declaration."""

from stratiform.engine import Effect, Proposal
from stratiform.schema import SERVER, Change
from stratiform.values import State


def effect(change: Change, planned: State, proposal: Proposal) -> Effect | None:
    """Google fills in a version, an account and a ttl even if their whole block is omitted. That is no change."""
    return Effect.KEEP_FILLED if change.field.default is SERVER and not change.new else None
