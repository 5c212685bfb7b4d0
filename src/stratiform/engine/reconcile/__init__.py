"""Deciding: from what is wanted and what exists to a plan and its steps. Nothing here does I/O."""

from stratiform.engine.reconcile.plan import reconcile
from stratiform.engine.reconcile.transitions import steps_for, transition

__all__ = ["reconcile", "steps_for", "transition"]
