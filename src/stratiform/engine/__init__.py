"""Turns declarations into behaviour. `reconcile` decides, `runner` writes, and a service imports only these names."""

from stratiform.engine.compat.call import Call
from stratiform.engine.compat.handler import Handler, Twin
from stratiform.engine.compat.update import Update
from stratiform.engine.data_sources import Reader, ResourceReader
from stratiform.engine.patch_request import PatchRequest
from stratiform.engine.private_state import PrivateField, PrivateState
from stratiform.engine.proposal import Effect, Plan, Proposal
from stratiform.engine.provider import PROVIDER, Provider
from stratiform.engine.remedies import Remedies
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Reading, Session
from stratiform.engine.stateless import ensure, preview, remove
from stratiform.engine.transition import Transition

__all__ = [
    "PROVIDER",
    "Call",
    "Effect",
    "Handler",
    "Lookup",
    "PatchRequest",
    "Plan",
    "PrivateField",
    "PrivateState",
    "Proposal",
    "Provider",
    "Purpose",
    "Reader",
    "Reading",
    "Remedies",
    "ResourceReader",
    "ResourceType",
    "Session",
    "Transition",
    "Twin",
    "Update",
    "ensure",
    "preview",
    "remove",
]
