"""Talking to Google. The HTTP and credentials libraries load at the first call."""

from stratiform.cloud.access import Access
from stratiform.cloud.client import Client, Cloud
from stratiform.cloud.deadline import Deadline
from stratiform.cloud.errors import ApiError, Interrupted, OperationFailed, TimedOut
from stratiform.cloud.services import SERVICES, path_to

__all__ = [
    "SERVICES",
    "Access",
    "ApiError",
    "Client",
    "Cloud",
    "Deadline",
    "Interrupted",
    "OperationFailed",
    "TimedOut",
    "path_to",
]
