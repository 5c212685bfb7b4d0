"""TRANSITION: runs the types that are still a `Handler`."""

from typing import Any

from stratiform.engine import Handler, lifecycle
from stratiform.engine.apply import apply as old_apply
from stratiform.engine.private import Private


def serves(kind: object) -> bool:
    return isinstance(kind, Handler)


def read(kind: Any, provider: Any, stored: Any, data: bytes) -> Any:
    state, private, diagnostics = lifecycle.read(kind, provider, stored, Private(data))
    return state, private.dump(), diagnostics


def plan(kind: Any, provider: Any, config: Any, prior: Any, data: bytes) -> Any:
    result = lifecycle.plan(kind, provider, config, prior, Private(data))
    return result, result.private.dump()


def apply(kind: Any, provider: Any, prior: Any, planned: Any, data: bytes) -> Any:
    state, private, diagnostics = old_apply(kind, provider, prior, planned, Private(data))
    return state, private.dump(), diagnostics
