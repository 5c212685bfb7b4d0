"""What a sandbox service is written on."""

from stratiform.sandbox.core.beta import Beta
from stratiform.sandbox.core.collection import Collection
from stratiform.sandbox.core.errors import (
    ApiError,
    ErrorShape,
    already_exists,
    failed_precondition,
    invalid,
    not_found,
    unimplemented,
)
from stratiform.sandbox.core.filters import Filter
from stratiform.sandbox.core.masks import apply_mask, mask_paths, merge_patch
from stratiform.sandbox.core.paging import listing, page, page_of
from stratiform.sandbox.core.request import Reply, Request
from stratiform.sandbox.core.service import Service
from stratiform.sandbox.core.stamps import USER, fingerprint, project_number, timestamp
from stratiform.sandbox.core.store import Json, Row, Store, owned_by
from stratiform.sandbox.core.world import Deferred, Operation, World, step

__all__ = [
    "USER",
    "ApiError",
    "Beta",
    "Collection",
    "Deferred",
    "ErrorShape",
    "Filter",
    "Json",
    "Operation",
    "Reply",
    "Request",
    "Row",
    "Service",
    "Store",
    "World",
    "already_exists",
    "apply_mask",
    "failed_precondition",
    "fingerprint",
    "invalid",
    "listing",
    "mask_paths",
    "merge_patch",
    "not_found",
    "owned_by",
    "page",
    "page_of",
    "project_number",
    "step",
    "timestamp",
    "unimplemented",
]
