"""The steps that change a VM's disks."""

from collections.abc import Iterator

from stratiform.engine import Lookup, PatchRequest, Transition
from stratiform.engine.encode import encode
from stratiform.engine.steps import Expansion, Refusal, Revertible, Step, Steps
from stratiform.schema.codecs import same_link
from stratiform.schema.spelling import last_segment, relative
from stratiform.services.compute.instance import paths
from stratiform.services.compute.instance.codecs import data_disks, key_name, path_of
from stratiform.services.compute.instance.methods import post
from stratiform.services.compute.instance.planning import same_disk
from stratiform.values import Json, Problem, State, as_blocks, as_integer, as_text, dig, first, is_set, known_blocks


def resize(request: PatchRequest) -> Steps:
    change = request.changes[0]
    old, size = as_integer(change.old), as_integer(change.new)
    if size < old:
        detail = f"It has {old} GB. Set `size` to at least that, or replace the VM."
        return [Refusal(Problem("A disk cannot shrink", detail, change.path))]
    step = _on_boot_disk(request, "resize its boot disk", Json({"sizeGb": str(size)}))
    return [step._replace(done=lambda disk: int(disk.get("sizeGb") or 0) == size)]


def set_labels(request: PatchRequest) -> Steps:
    labels = request.changes[0].new or {}
    step = _on_boot_disk(request, "set its boot disk's labels", Json({"labels": labels}))
    return [step._replace(done=lambda disk: (disk.get("labels") or {}) == labels)]


def _on_boot_disk(request: PatchRequest, action: str, body: Json) -> Step:
    return Step(request.method, action, body, target=path_of(paths.BOOT_SOURCE.text(request.transition.prior)))


def set_auto_delete(request: PatchRequest) -> Steps:
    disk = first(request.transition.planned["boot_disk"])
    query = {"autoDelete": str(bool(disk["auto_delete"])).lower(), "deviceName": disk["device_name"]}
    return [request.step()._replace(body=None, query=query)]


def reattach(request: PatchRequest) -> Steps:
    """Detach and attach the disks that differ. One that was attached after the plan was made is left alone."""
    update = request.transition
    if refusals := list(_missing_keys(update)):
        return refusals

    def steps(lookup: Lookup) -> Steps:
        attached = lookup.api.get(lookup.path)
        old, new = (_disks(update, state, attached) for state in (update.prior, update.planned))
        sources = list(dict.fromkeys(disk["source"] for disk in (*old, *new)))

        def towards(wanted: list[Json]) -> Steps:
            return [*(_detach(source, wanted) for source in sources), *map(_attach, wanted)]

        return [Revertible(towards(new), undo=towards(old))]

    return [Expansion("change its attached disks", steps)]


def _missing_keys(update: Transition) -> Iterator[Refusal]:
    """A disk that has a customer-supplied key could be detached without it, but not attached again."""
    for position, disk in known_blocks(update.planned["attached_disk"]):
        old = same_disk(disk, as_blocks(update.prior["attached_disk"]))
        if not old or not old["disk_encryption_key_sha256"]:
            continue
        edited = any(is_set(disk[name]) and disk[name] != old[name] for name in ("device_name", "mode"))
        if edited and not (disk["disk_encryption_key_raw"] or disk["disk_encryption_key_rsa"]):
            detail = (
                f"This change detaches {last_segment(as_text(disk['source']))}, and only its key can attach it again. "
                "Give `disk_encryption_key_raw` or `disk_encryption_key_rsa`."
            )
            yield Refusal(Problem("An attached disk needs its key", detail, ("attached_disk", position)))


def _disks(update: Transition, state: State, live: Json) -> list[Json]:
    """A state's disks as a request has them, with the live settings that we have no argument for."""
    disks = encode((update.resource.by_path["attached_disk"],), state, update.place).get("disks", [])
    bus = {"interface": "NVME"} if paths.BOOT_INTERFACE.of(state) == "NVME" else {}
    olds = [_find(live, disk["source"]) for disk in disks]
    kept = [{key: old[key] for key in ("autoDelete", "interface") if key in old} for old in olds]
    return [disk | bus | settings for disk, settings in zip(disks, kept, strict=True)]


def _find(live: Json, source: str) -> Json:
    """The VM's data disk of this source, or an empty one."""
    return next((disk for disk in data_disks(live.get("disks")) if same_link(source, disk.get("source", ""))), Json({}))


def _detach(source: str, wanted: list[Json]) -> Step:
    """Detach a disk, unless it is attached as one of the wanted ones."""
    return Step(
        post("detachDisk"),
        f"detach {last_segment(source)}",
        query=lambda live: {"deviceName": _find(live, source).get("deviceName")},
        done=lambda live: not (disk := _find(live, source)) or any(_satisfies(disk, each) for each in wanted),
    )


def _attach(disk: Json) -> Step:
    query = {"forceAttach": "true"} if disk.get("forceAttach") else {}
    action = f"attach {last_segment(disk['source'])}"
    return Step(post("attachDisk"), action, disk, query, done=lambda live: _find(live, disk["source"]))


def _satisfies(live: Json, wanted: Json) -> bool:
    """Whether a disk is attached as wanted. A customer-supplied key is used only to attach it, and does not count."""
    key, live_key = (relative(key_name(dig(disk, "diskEncryptionKey.kmsKeyName") or "")) for disk in (wanted, live))
    return (
        same_link(wanted["source"], live.get("source", ""))
        and all(wanted.get(name) in (None, live.get(name)) for name in ("deviceName", "mode"))
        and key in ("", live_key)
    )
