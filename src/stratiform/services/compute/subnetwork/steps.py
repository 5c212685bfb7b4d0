"""The steps of a subnet that are more than one plain request."""

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.steps import Create, Delete, Steps
from stratiform.services.common.in_use import explain_in_use
from stratiform.services.compute.subnetwork.rules import PROXY_ONLY
from stratiform.values import Json


def create(subnet: Transition) -> Steps:
    body = subnet.encode()
    # The path names the region.
    del body["region"]
    if body.get("purpose") not in PROXY_ONLY:
        body.setdefault("logConfig", {"enable": False})
    return [Create(body)]


def logging(request: PatchRequest) -> Steps:
    """Spell out what is turned off, because Google merges the body into the settings that it has."""
    settings = request.transition.encode().get("logConfig")
    body = Json({"logConfig": {"metadataFields": []} | settings if settings else {"enable": False}})
    return [request.step()._replace(body=body)]


def delete(_: Transition) -> Steps:
    return [Delete(explain=explain_in_use)]
