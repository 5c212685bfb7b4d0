"""What reading a template needs beyond its declaration."""

from stratiform.engine import Lookup, Reading
from stratiform.schema.spelling import segment_after
from stratiform.services.compute import machine, metadata
from stratiform.services.compute.common import find_with_partner_metadata
from stratiform.services.compute.instance_template.rules import LOCAL_SSD_GB
from stratiform.values import Json, State, Value, as_blocks, as_text, dig

_IDENTIFIED_BY = {"device_name": "deviceName", "source": "source", "disk_name": "initializeParams.diskName"}


def fetch(lookup: Lookup) -> Json | None:
    live = find_with_partner_metadata(lookup)
    ours = as_text(lookup.state["self_link_unique"]).partition("?uniqueId=")[2]
    # One that somebody has made since under the same name is not this resource.
    if live is None or (ours and live.get("id", ours) != ours):
        return None
    if disks := dig(live, "properties.disks"):
        for disk in disks:
            _spell_out(disk, as_text(lookup.state["project"]))
        live["properties"]["disks"] = in_stored_order(disks, lookup.state["disk"])
    return live


def adjust_state(state: State, reading: Reading) -> None:
    metadata.split_startup_script(state, reading.before)
    machine.keep_idle_gpus(state, reading.before)
    if state["self_link"] and state["numeric_id"]:
        state["self_link_unique"] = f"{state['self_link']}?uniqueId={state['numeric_id']}"
    regions = [segment_after(as_text(each["subnetwork"]), "regions") for each in as_blocks(state["network_interface"])]
    state["region"] = state["region"] or next(filter(None, regions), None)


def _spell_out(disk: Json, project: str) -> None:
    """Add the image's project and a local SSD's usual size, because Google reports a disk as it was sent."""
    new = disk.get("initializeParams") or {}
    if new.get("sourceImage", "").startswith("global/"):
        new["sourceImage"] = f"projects/{project}/{new['sourceImage']}"
    if disk.get("type") == "SCRATCH":
        disk["initializeParams"] = {"diskSizeGb": disk.get("diskSizeGb") or str(LOCAL_SSD_GB)} | new


def in_stored_order(live: list[Json], stored: Value) -> list[Json]:
    """The disks in state's order, since Google may list them in another. Those that nothing identifies keep theirs."""
    free, stored = sorted(live, key=lambda disk: not disk.get("boot")), as_blocks(stored)
    if len(free) != len(stored) or not free:
        return free
    placed = {0: free.pop(0)}
    for name, api in _IDENTIFIED_BY.items():
        for index, disk in enumerate(stored):
            wanted = as_text(disk[name])
            match = next((item for item in free if wanted and dig(item, api) == wanted), None)
            if match and index not in placed:
                placed[index] = free.pop(free.index(match))
    for index, disk in enumerate(stored):
        if index not in placed:
            alike = (item for item in free if (item.get("type") == "SCRATCH") == (disk["type"] == "SCRATCH"))
            placed[index] = free.pop(free.index(next(alike, free[0])))
    return [placed[index] for index in range(len(stored))]
