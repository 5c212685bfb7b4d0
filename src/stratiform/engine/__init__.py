"""Turns declarations into behaviour. Only the lifecycle, and the calls that it hands to hooks, do I/O."""

from stratiform.engine.call import Call, Session
from stratiform.engine.handler import Handler
from stratiform.engine.plan import Plan
from stratiform.engine.provider import PROVIDER, Provider
from stratiform.engine.readers import Reader, Twin
from stratiform.engine.update import Update

__all__ = ["PROVIDER", "Call", "Handler", "Plan", "Provider", "Reader", "Session", "Twin", "Update"]
