"""What a client sees of a stored cluster."""

from copy import deepcopy

from stratiform.sandbox.core import Json
from stratiform.sandbox.dataproc import nodes
from stratiform.sandbox.dataproc.defaults import groups, machine_of
from stratiform.sandbox.dataproc.service import TYPE


def shown(cluster: Json) -> Json:
    view = deepcopy(cluster)
    if config := view.get("config"):
        for _, _, group in groups(config):
            _show_selection(cluster, group)
            if not group["instanceNames"]:
                del group["instanceNames"]
        for name in ("workerConfig", "secondaryWorkerConfig"):
            if not config[name]["numInstances"]:
                del config[name]
    return view


def _show_selection(cluster: Json, group: Json) -> None:
    policy, names = group.get("instanceFlexibilityPolicy", {}), group["instanceNames"]
    if names and "instanceSelectionList" in policy:
        machine = machine_of(*nodes.place(cluster), group)["name"]
        policy["instanceSelectionResults"] = [{"machineType": machine, "vmCount": len(names)}]
        policy["instanceMachineTypes"] = dict.fromkeys(names, machine)


def as_response(cluster: Json, *, created: bool = False) -> Json:
    """An operation's response says less than a read does: no status, no VMs and, at create, no secondary workers."""
    view = deepcopy(cluster)
    for _, _, group in groups(view["config"]) if "config" in view else ():
        group["instanceNames"] = []
    view = shown(view)
    if created:
        view.get("config", {}).pop("secondaryWorkerConfig", None)
    return {"@type": TYPE + "Cluster"} | {field: view[field] for field in view if not field.startswith("status")}
