"""`external_ip`, which can take away an inherited external address, as leaving out `access_config` cannot."""

from collections.abc import Iterator

from stratiform.engine import Plan, Reading
from stratiform.services.compute.instance.fields import INSTANCE
from stratiform.services.compute.instance_from_template.private import OVERRIDES
from stratiform.values import UNKNOWN, Diagnostic, Problem, State, as_blocks, as_text, is_set, known_blocks, warning

_ACCESS_CONFIG = INSTANCE.by_path["network_interface.access_config"]


def no_address_asked_for(block: State) -> Iterator[Problem]:
    if block["external_ip"] is False and is_set(block["access_config"]):
        detail = "`external_ip = false` removes the external address that `access_config` asks for. Keep only one."
        yield Problem("Conflicting arguments", detail, ("external_ip",))


def clear_excluded(given: State) -> None:
    for block in as_blocks(given["network_interface"]):
        wanted = given["external_ip"] if block["external_ip"] is None else block["external_ip"]
        if wanted is False and block["access_config"] is None:
            block["access_config"] = []


def complete_config(config: State) -> None:
    for block in as_blocks(config["network_interface"]):
        if block["external_ip"] is None and not block["access_config"] and config["external_ip"] is not True:
            block["external_ip"] = config["external_ip"]
        if block["external_ip"] is True and not block["access_config"]:
            block["access_config"] = [dict.fromkeys(field.name for field in _ACCESS_CONFIG.fields)]


def adjust_plan(planned: State, config: State) -> None:
    """An interface that has no block follows the VM's own `external_ip`."""
    blocks = as_blocks(config["network_interface"])
    planned["external_ip"] = config["external_ip"]
    for position, interface in known_blocks(planned["network_interface"]):
        owner = config
        if position < len(blocks):
            owner = blocks[position]
            interface["external_ip"] = owner["external_ip"]
        if owner["external_ip"] is False:
            interface["access_config"] = []
        elif owner["external_ip"] is UNKNOWN and not owner.get("access_config"):
            interface["access_config"] = UNKNOWN


def warn_of_missing_address(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    """A VM inherits an address only when it is created, so taking back `external_ip = false` adds none."""
    blocks, freed = as_blocks(plan.config["network_interface"]), []
    for position, old in known_blocks(prior["network_interface"]):
        refused = (prior if old["external_ip"] is None else old)["external_ip"] is False
        owner = blocks[position] if position < len(blocks) else plan.config
        has_one = old["access_config"] or owner.get("access_config")
        if refused and owner["external_ip"] in (None, True) and not has_one:
            freed.append(as_text(old["name"]))
    if freed and plan.config["network_interface"] is not UNKNOWN:
        detail = (
            f"Without `external_ip = false`, {', '.join(freed)} still gets no address from the template. For an "
            "address, set `external_ip = true` in the interface's own block."
        )
        yield warning("The VM gets no external address back", detail, ("external_ip",))


def adjust_state(state: State, reading: Reading) -> None:
    """Fill it in at the first read of a merged VM, whose planned interfaces were unknown and so could not hold it."""
    blocks = as_blocks(reading.private[OVERRIDES].get("network_interface"))
    for block, interface in zip(blocks, as_blocks(state["network_interface"]), strict=False):
        interface["external_ip"] = block["external_ip"]
