"""The in-place changes to a VM's disks."""

from collections.abc import Callable
from urllib.parse import quote

from stratiform.engine import Call, Update
from stratiform.engine.encode import encode
from stratiform.schema import Patch
from stratiform.schema.codecs import same_link
from stratiform.schema.spelling import relative
from stratiform.services.compute.instance.writes import current, ensure, set_or_restore, shows
from stratiform.values import Json, State, dig, first


def data_disks(disks: list[Json] | None) -> list[Json]:
    return [disk for disk in disks or () if not disk.get("boot") and disk.get("type") != "SCRATCH"]


def disk_path(link: str) -> str:
    return quote(relative(link), safe="/:")


def key_name(link: str) -> str:
    """Google answers with the version of a key that it used."""
    return link.partition("/cryptoKeyVersions")[0]


def _boot_disk_path(call: Call) -> str:
    return disk_path(first(call.reached["boot_disk"])["source"])


def _resize(update: Update) -> None:
    size = update.changes[0].new
    ensure(
        update.call,
        lambda disk: int(disk.get("sizeGb") or 0) == size,
        "resize",
        lambda _: {"sizeGb": str(size)},
        path=_boot_disk_path(update.call),
    )


def _relabel(update: Update) -> None:
    labels = update.changes[0].new or {}
    ensure(
        update.call,
        lambda disk: (disk.get("labels") or {}) == labels,
        "setLabels",
        lambda disk: {"labels": labels, "labelFingerprint": disk.get("labelFingerprint")},
        path=_boot_disk_path(update.call),
    )


def _set_auto_delete(update: Update) -> None:
    disk = first(update.call.state["boot_disk"])
    query = {"autoDelete": str(bool(disk["auto_delete"])).lower(), "deviceName": disk["device_name"]}
    ensure(update.call, shows(update.call, update.changes), "setDiskAutoDelete", query=query)


def _satisfies(live: Json, wanted: Json) -> bool:
    """A key that Google does not answer with opens a disk only while it is being attached, so it does not count."""
    key, live_key = (relative(key_name(dig(disk, "diskEncryptionKey.kmsKeyName") or "")) for disk in (wanted, live))
    return (
        same_link(wanted["source"], live.get("source", ""))
        and all(wanted.get(name) in (None, live.get(name)) for name in ("deviceName", "mode"))
        and key in ("", live_key)
    )


def _has(disk: Json, *, attached: bool) -> Callable[[Json], bool]:
    def done(live: Json) -> bool:
        sources = (each.get("source", "") for each in data_disks(live.get("disks")))
        return any(same_link(disk["source"], source) for source in sources) == attached

    return done


def _reattach(update: Update) -> None:
    """A disk that was attached after the plan was made is left alone."""
    call = update.call
    planned_for = [block["source"] for block in (*call.reached["attached_disk"], *call.state["attached_disk"])]
    before = data_disks(current(call).get("disks"))

    def disks_of(state: State) -> list[Json]:
        """A disk that is attached again keeps the settings that we have no argument for."""
        disks = encode((call.resource.by_path["attached_disk"],), state, call.place).get("disks", [])
        bus = {"interface": "NVME"} if dig(state, "boot_disk.interface") == "NVME" else {}
        olds = [first([old for old in before if same_link(disk["source"], old.get("source", ""))]) for disk in disks]
        kept = [{key: old[key] for key in ("autoDelete", "interface") if key in old} for old in olds]
        return [disk | bus | settings for disk, settings in zip(disks, kept, strict=True)]

    def change(wanted: list[Json]) -> None:
        for disk in data_disks(current(call).get("disks")):
            ours = any(same_link(source, disk.get("source", "")) for source in planned_for)
            if ours and not any(_satisfies(disk, each) for each in wanted):
                ensure(call, _has(disk, attached=False), "detachDisk", query={"deviceName": disk["deviceName"]})
        for disk in wanted:
            _attach(call, disk)

    set_or_restore(call, "disks", change, disks_of(call.reached), disks_of(call.state))


def _attach(call: Call, disk: Json) -> None:
    query = {"forceAttach": "true"} if disk.get("forceAttach") else None
    ensure(call, _has(disk, attached=True), "attachDisk", lambda _: disk, query)


RESIZE = Patch(send=_resize)
RELABEL = Patch(send=_relabel)
AUTO_DELETE = Patch(send=_set_auto_delete)
REATTACH = Patch(send=_reattach)
