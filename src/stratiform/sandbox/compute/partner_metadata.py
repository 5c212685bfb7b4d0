"""A VM's partner metadata, which only the beta API has: JSON entries, grouped by namespace."""

from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.refusals import check_fingerprint
from stratiform.sandbox.compute.service import SERVICE
from stratiform.sandbox.core import Json, Request, merge_patch
from stratiform.sandbox.core.dispatch import parse_json


@SERVICE.get(f"{INSTANCES.path}/{{id}}/getPartnerMetadata")
def get(request: Request) -> Json:
    instance = INSTANCES.addressed(request).body
    wanted = {name.strip() for name in request.query.get("namespaces", "").split(",")} - {""}
    found = {name: one for name, one in instance.get("partnerMetadata", {}).items() if name in wanted or not wanted}
    return {"fingerprint": instance["fingerprint"], **({"partnerMetadata": found} if found else {})}


@INSTANCES.edit("patchPartnerMetadata")
def patch(request: Request, instance: Json) -> None:
    if "fingerprint" in request.body:
        check_fingerprint(request.body["fingerprint"], instance["fingerprint"], "instance")
    # A null removes a namespace or an entry, and the checked body of a POST has lost its nulls.
    sent = parse_json(request.raw.read())
    changes = sent.get("partnerMetadata") or sent.get("partner_metadata") or {}
    instance["partnerMetadata"] = merge_patch(instance.get("partnerMetadata", {}), changes)
