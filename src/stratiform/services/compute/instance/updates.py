"""The in-place changes to a VM itself. Its interfaces and disks have theirs beside them."""

from collections.abc import Callable

from stratiform.engine import Update
from stratiform.schema import Patch
from stratiform.schema.spelling import relative
from stratiform.services.compute.instance.power import WHILE_STOPPED
from stratiform.services.compute.instance.writes import change_by, current, ensure, set_or_restore, shows
from stratiform.services.compute.metadata import from_items, to_items, whole_metadata
from stratiform.values import Json, dig


def _stopped(verb: str, part: Callable[[Json], Json], method: str = "POST") -> Patch:
    """A verb whose body is a part of the whole planned VM."""

    def send(update: Update) -> None:
        change_by(update, verb, lambda _: part(update.call.encode()), method=method)

    return Patch(order=WHILE_STOPPED, send=send)


def _over(live: Json, update: Update, key: str) -> Json:
    """A live object with the changed fields laid over it, so that the fields that we do not know survive."""
    planned = update.call.encode().get(key) or {}
    changed = {
        update.call.resource.by_path[".".join(change.field.path.split(".")[:2])].keys[0] for change in update.changes
    }
    kept = {name: value for name, value in (live.get(key) or {}).items() if name not in changed}
    return kept | {name: planned[name] for name in changed & planned.keys()}


def _put_whole(update: Update) -> None:
    planned = update.call.encode()
    change_by(update, "", lambda live: live | {mask[0]: planned.get(mask[0]) for mask in update.masks}, method="PUT")


def _put_features(update: Update) -> None:
    key = "advancedMachineFeatures"
    change_by(update, "", lambda live: live | {key: _over(live, update, key)}, method="PUT")


def _put_params(update: Update) -> None:
    """Google never answers with them, so an imported VM is taken to have them."""
    call = update.call
    if not call.private.get("imported") or any(change.old for change in update.changes):
        body = current(call) | {"params": call.encode().get("params") or {}}
        call.write("PUT", call.path, body, witness=update.witness)


def _set_scheduling(update: Update) -> None:
    change_by(update, "setScheduling", lambda live: _over(live, update, "scheduling"))


def _set_metadata(update: Update) -> None:
    wanted = whole_metadata(update.call.state)
    ensure(
        update.call,
        lambda live: from_items(dig(live, "metadata.items") or []) == wanted,
        "setMetadata",
        lambda live: {"items": to_items(wanted), "fingerprint": dig(live, "metadata.fingerprint")},
    )


def _set_tags(update: Update) -> None:
    tags = update.call.state["tags"]
    change_by(update, "setTags", lambda live: {"items": tags, "fingerprint": dig(live, "tags.fingerprint")})


def _set_labels(update: Update) -> None:
    old, new = update.changes[0].old or {}, update.changes[0].new or {}

    def body(live: Json) -> Json:
        others = {key: value for key, value in (live.get("labels") or {}).items() if key not in old}
        return {"labels": others | new, "labelFingerprint": live.get("labelFingerprint")}

    change_by(update, "setLabels", body)


def _set_protection(update: Update) -> None:
    query = {"deletionProtection": str(bool(update.call.state["deletion_protection"])).lower()}
    ensure(update.call, shows(update.call, update.changes), "setDeletionProtection", query=query)


def _set_policies(update: Update) -> None:
    key = "resourcePolicies"
    call = update.call

    def change(wanted: list[str]) -> None:
        def surplus(live: Json) -> list[str]:
            return [each for each in live.get(key) or () if relative(each) not in map(relative, wanted)]

        def lacking(live: Json) -> list[str]:
            return [each for each in wanted if relative(each) not in map(relative, live.get(key) or ())]

        ensure(call, lambda live: not surplus(live), "removeResourcePolicies", lambda live: {key: surplus(live)})
        ensure(call, lambda live: not lacking(live), "addResourcePolicies", lambda live: {key: lacking(live)})

    set_or_restore(call, "resource policies", change, current(call).get(key) or [], call.encode().get(key) or [])


WHOLE = Patch(order=-1, send=_put_whole)
PARAMS = Patch(send=_put_params)
METADATA = Patch(send=_set_metadata)
TAGS = Patch(send=_set_tags)
LABELS = Patch(send=_set_labels)
PROTECTION = Patch(send=_set_protection)
POLICIES = Patch(send=_set_policies)
SCHEDULING = Patch(send=_set_scheduling)

AFFINITIES = Patch(order=WHILE_STOPPED, send=_set_scheduling)
FEATURES = Patch(order=WHILE_STOPPED, send=_put_features)
MACHINE_TYPE = _stopped("setMachineType", lambda vm: {"machineType": vm["machineType"]})
CPU_PLATFORM = _stopped("setMinCpuPlatform", lambda vm: {"minCpuPlatform": vm["minCpuPlatform"]})
ACCOUNT = _stopped("setServiceAccount", lambda vm: vm["serviceAccounts"][0])
DISPLAY = _stopped("updateDisplayDevice", lambda vm: vm["displayDevice"], "PATCH")
SHIELDING = _stopped("updateShieldedInstanceConfig", lambda vm: vm["shieldedInstanceConfig"], "PATCH")
