"""The in-place changes to a VM's network interfaces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from stratiform.cloud import ApiError, OperationFailed
from stratiform.engine import Call, Update
from stratiform.schema import Change, Patch
from stratiform.schema.spelling import relative
from stratiform.services.common.networks import EXTERNAL_ADDRESS_CONSTRAINT
from stratiform.services.compute.instance.power import WHILE_STOPPED
from stratiform.services.compute.instance.writes import current, ensure, set_or_restore, shows
from stratiform.services.compute.interfaces import same_alias_range
from stratiform.values import Json, Problem, lookup

_GOES_WITH_A_MOVE = ("network", "subnetwork", "networkIP", "stackType", "ipv6Address", "internalIpv6PrefixLength")


class _Interface:
    """One interface's share of an update."""

    def __init__(self, call: Call, index: int, changes: list[Change]) -> None:
        self.call = call
        self.index = index
        self.changes = changes
        self.name = call.state["network_interface"][index]["name"]
        self.wanted: Json = call.encode()["networkInterfaces"][index]
        self.done = shows(call, changes)

    def of(self, live: Json) -> Json:
        return lookup(live, ("networkInterfaces", self.index)) or {}

    def send(self, verb: str, body: Json | None, done: Callable[[Json], object] | None = None, **query: str) -> None:
        query["networkInterface"] = self.name
        ensure(self.call, done or self.done, verb, None if body is None else lambda _: body, query)

    def patch(self, body: Json, done: Callable[[Json], object] | None = None) -> None:
        ensure(
            self.call,
            done or self.done,
            "updateNetworkInterface",
            lambda live: body | {"fingerprint": self.of(live).get("fingerprint")},
            {"networkInterface": self.name},
            method="PATCH",
        )

    def only_renames(self, key: str) -> bool:
        """Sets the reverse DNS name if that is all that changes, since that need not give up the address."""
        if any(change.field.name != "public_ptr_domain_name" for change in self.changes):
            return False
        name = self.changes[0].new
        ensure(
            self.call,
            self.done,
            "updateAccessConfig",
            lambda live: self.of(live)[key][0] | {"publicPtrDomainName": name, "setPublicPtr": True},
            {"networkInterface": self.name},
        )
        return True


def _for_each(send: Callable[[_Interface], None], order: int) -> Patch:
    def send_all(update: Update) -> None:
        for index in sorted({int(change.path[1]) for change in update.changes}):
            send(_Interface(update.call, index, [change for change in update.changes if change.path[1] == index]))

    return Patch(order=order, send=send_all)


def _move(interface: _Interface) -> None:
    wanted = interface.wanted
    body = {key: wanted[key] for key in _GOES_WITH_A_MOVE if key in wanted}
    if "stackType" in body and body["stackType"] == lookup(
        interface.call.prior, ("network_interface", interface.index, "stack_type")
    ):
        del body["stackType"]
    if "network" not in body:
        body["network"] = relative(interface.call.api.get(quote(body["subnetwork"], safe="/:"))["network"])
    interface.patch(body | {"aliasIpRanges": wanted.get("aliasIpRanges", [])})


def _set_fields(interface: _Interface) -> None:
    keys = {change.field.keys[0] for change in interface.changes}
    interface.patch({key: interface.wanted.get(key) for key in keys})


def _set_ipv6_access(interface: _Interface) -> None:
    key = "ipv6AccessConfigs"
    if not interface.only_renames(key):
        interface.patch({key: interface.wanted.get(key, [])})


def _keeping_live_ranges(wanted: list[Json], live: list[Json]) -> list[Json]:
    """The wanted alias ranges, with a live one in the place of each that it satisfies."""
    free, found = list(live), list(wanted)
    # A range that gives only its size chooses last.
    for index, alias in sorted(enumerate(wanted), key=lambda pair: pair[1]["ipCidrRange"].startswith("/")):
        for each in free:
            same_source = (alias.get("subnetworkRangeName") or "") == (each.get("subnetworkRangeName") or "")
            if same_source and same_alias_range(alias["ipCidrRange"], each["ipCidrRange"]):
                found[index] = free.pop(free.index(each))
                break
    return found


def _set_aliases(interface: _Interface) -> None:
    """Google takes additions and removals, but not both at once."""
    key = "aliasIpRanges"

    def ranges(live: Json) -> list[Json]:
        return interface.of(live).get(key) or []

    def change(wanted: list[Json]) -> None:
        held = ranges(current(interface.call))
        target = _keeping_live_ranges(wanted, held)
        kept = [alias for alias in target if alias in held]
        interface.patch({key: kept}, lambda live: len(ranges(live)) == len(kept))
        interface.patch({key: target}, lambda live: _keeping_live_ranges(target, ranges(live)) == ranges(live))

    old = ranges(current(interface.call))
    set_or_restore(interface.call, "alias ranges", change, old, interface.wanted.get(key, []))


def _set_access(interface: _Interface) -> None:
    """An interface holds one access config at most, so the old one goes first."""
    key = "accessConfigs"
    if interface.only_renames(key):
        return
    live = current(interface.call)
    if interface.done(live):
        return
    old = interface.of(live).get(key) or []

    def has_one(live: Json) -> bool:
        return bool(interface.of(live).get(key))

    def change(wanted: list[Json]) -> None:
        if wanted is old:
            return put_back(old[0]) if old else None
        for config in old:
            interface.send("deleteAccessConfig", None, lambda live: not has_one(live), accessConfig=config["name"])
        for config in wanted:
            with naming_the_interface(interface.call, [interface.index]):
                interface.send("addAccessConfig", ({"name": old[0]["name"]} if old else {}) | config)
        return None

    def put_back(config: Json) -> None:
        try:
            interface.send("addAccessConfig", config, has_one)
        except (ApiError, OperationFailed):
            # An ephemeral address was released with its access config.
            interface.send("addAccessConfig", {name: config[name] for name in config if name != "natIP"}, has_one)
            detail = f"The refused change released {config.get('natIP')}, which was not reserved."
            interface.call.diagnostics.warn(f"{interface.name} has a new external address", detail)

    set_or_restore(interface.call, "external address", change, old, interface.wanted.get(key, []))


def without_external_address(indexes: list[int]) -> str:
    """The fix for interfaces that may not have one."""
    blocks = " and ".join(f"`network_interface[{index}]`" for index in indexes)
    return (
        f"Set `external_ip = false`, and no `access_config`, in {blocks}, with `merge_with_template = true` to "
        "inherit the rest. On the VM itself, `external_ip = false` does that for every interface."
    )


def names_of(indexes: list[int]) -> str:
    return " and ".join(f"nic{index}" for index in indexes)


@contextmanager
def naming_the_interface(call: Call, external: list[int]) -> Iterator[None]:
    """Google's refusal names only the VM. The failure keeps its type, which tells the engine what exists."""
    try:
        yield
    except Problem as failure:
        if external and EXTERNAL_ADDRESS_CONSTRAINT in failure.detail:
            failure.summary = f"Organisation policy forbids an external address on {names_of(external)}"
            failure.detail = (
                f"{call.state['name']} may not have one. {without_external_address(external)}\n\n{failure.detail}"
            )
        raise


MOVE = _for_each(_move, WHILE_STOPPED)
FIELDS = _for_each(_set_fields, WHILE_STOPPED + 1)
IPV6_ACCESS = _for_each(_set_ipv6_access, WHILE_STOPPED + 2)
ALIASES = _for_each(_set_aliases, WHILE_STOPPED + 2)
ACCESS = _for_each(_set_access, WHILE_STOPPED + 2)
