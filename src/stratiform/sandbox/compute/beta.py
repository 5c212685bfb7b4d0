"""Compute's beta version, whose links say beta. The store holds every link as v1 writes it."""

from collections.abc import Mapping
from typing import Any

from stratiform.sandbox.compute.links import ROOT
from stratiform.sandbox.core import Beta, Json

BETA_ROOT = "https://www.googleapis.com/compute/beta/"
# Fields that hold a user's own text, which comes back as it was written even if it looks like a link.
_VERBATIM = {
    *("description", "labels", "metadata", "commonInstanceMetadata", "partnerMetadata", "initializeParams"),
    *("values", "condition", "request", "response", "filter", "filterExpr", "workloadIdentityConfig"),
}


def _relinked(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {field: item if field in _VERBATIM else _relinked(item, old, new) for field, item in value.items()}
    if isinstance(value, list):
        return [_relinked(item, old, new) for item in value]
    return new + value.removeprefix(old) if isinstance(value, str) and value.startswith(old) else value


def _without_partner_metadata(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_partner_metadata(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {field: _without_partner_metadata(item) for field, item in value.items() if field != "partnerMetadata"}


def _show(answer: Json, query: Mapping[str, str]) -> Json:
    # VMs, templates and their lists have a kind. The answer of getPartnerMetadata has none.
    if "kind" in answer and query.get("view") != "FULL":
        answer = _without_partner_metadata(answer)
    return dict(_relinked(answer, ROOT, BETA_ROOT))


BETA = Beta("/compute/beta/", "compute.beta", read=lambda body: _relinked(body, BETA_ROOT, ROOT), show=_show)
