"""The steps that change a VM's network interfaces."""

from collections.abc import Callable
from typing import NamedTuple

from stratiform.cloud import ApiError, OperationFailed
from stratiform.engine import Lookup, PatchRequest
from stratiform.engine.steps import Expanding, Expansion, Explain, Revertible, Step, Steps
from stratiform.schema import Method
from stratiform.schema.spelling import relative
from stratiform.services.common.networks import EXTERNAL_ADDRESS_CONSTRAINT
from stratiform.services.compute.instance import security_policy
from stratiform.services.compute.instance.codecs import path_of
from stratiform.services.compute.instance.methods import MOVE, UPDATE_INTERFACE, post
from stratiform.values import Json, Problem, Value, as_blocks, describe, lookup

_GOES_WITH_A_MOVE = ("network", "subnetwork", "networkIP", "stackType", "ipv6Address", "internalIpv6PrefixLength")
_ACCESS, _IPV6_ACCESS = "accessConfigs", "ipv6AccessConfigs"
_ALIASES, _IPV6_ALIASES = "aliasIpRanges", "aliasIpv6Ranges"
_OF_THE_RECORD = {"public_ptr_domain_name", "set_public_ptr"}


class _Interface(NamedTuple):
    """One interface's share of a request."""

    request: PatchRequest
    position: int

    @property
    def wanted(self) -> Json:
        return self.of(self.request.transition.encode())

    def of(self, vm: Json) -> Json:
        return Json(lookup(vm, ("networkInterfaces", self.position)) or {})

    def stored(self, name: str) -> Value:
        return as_blocks(self.request.transition.prior["network_interface"])[self.position][name]

    def step(self, method: Method, body: Json | Callable[[Json], Json] | None, **query: str) -> Step:
        request = self.request
        return Step(
            method,
            "change " + ", ".join(describe(change.path) for change in request.changes),
            body,
            query | {"networkInterface": self.stored("name")},
            done=request.transition.shows(request.changes),
            needs=request.patch.needs,
            part=("networkInterfaces", self.position),
        )

    def patch(self, **body: Value) -> Step:
        return self.step(UPDATE_INTERFACE, Json(body))

    def rename(self, key: str) -> Steps:
        """The step that sets the reverse DNS record, if nothing else changes. It does not give up the address."""
        if any(change.field.name not in _OF_THE_RECORD for change in self.request.changes):
            return []
        # Google does not use `setPublicPtr` for IPv6.
        switch = {"setPublicPtr": True} if key == _ACCESS else {}
        record = switch | {change.field.keys[0]: change.new for change in self.request.changes}

        def body(live: Json) -> Json:
            config = self.of(live)[key][0] | record
            if switch and not config["setPublicPtr"]:
                config.pop("publicPtrDomainName", None)
            return Json(config)

        return [self.step(post("updateAccessConfig"), body)]

    def keep_policy(self) -> Steps:
        return security_policy.restore(self.request.transition, self.position)


def _for_each_interface(steps: Callable[[_Interface], Steps]) -> Callable[[PatchRequest], Steps]:
    def all_steps(request: PatchRequest) -> Steps:
        positions = sorted({int(change.path[1]) for change in request.changes})
        shares = (_Interface(request.only(c for c in request.changes if c.path[1] == at), at) for at in positions)
        return [step for share in shares for step in steps(share)]

    return all_steps


@_for_each_interface
def move(interface: _Interface) -> Steps:
    wanted = interface.wanted
    body = {key: wanted[key] for key in _GOES_WITH_A_MOVE if key in wanted} | {_ALIASES: wanted.get(_ALIASES, [])}
    if body.get("stackType") == interface.stored("stack_type"):
        body.pop("stackType", None)
    if wanted.get(_IPV6_ALIASES) or interface.stored("alias_ipv6_range"):
        body[_IPV6_ALIASES] = wanted.get(_IPV6_ALIASES, [])
    step = interface.patch(**body)
    if "network" in body:
        return [step, *interface.keep_policy()]

    def with_network(lookup: Lookup) -> Steps:
        return [interface.patch(**body, network=relative(lookup.api.get(path_of(body["subnetwork"]))["network"]))]

    return [Expansion(step.action, with_network, step.needs), *interface.keep_policy()]


@_for_each_interface
def set_settings(interface: _Interface) -> Steps:
    keys = (change.field.keys[0] for change in interface.request.changes)
    return [interface.patch(**{key: interface.wanted.get(key) for key in keys})]


@_for_each_interface
def set_ipv6_access(interface: _Interface) -> Steps:
    patch = interface.patch(ipv6AccessConfigs=interface.wanted.get(_IPV6_ACCESS, []))
    return interface.rename(_IPV6_ACCESS) or [patch, *interface.keep_policy()]


@_for_each_interface
def set_alias_ranges(interface: _Interface) -> Steps:
    """A move sets the ranges itself."""
    changes = interface.request.transition.changes
    moves = any(change.field.update is MOVE and change.path[1] == interface.position for change in changes)
    key = interface.request.changes[0].field.keys[0]
    return [] if moves else [interface.patch(**{key: interface.wanted.get(key, [])})]


@_for_each_interface
def set_access(interface: _Interface) -> Steps:
    """An interface holds one access config at most, so the old one goes first."""
    add = interface.step(post("addAccessConfig"), None)

    def has_one(live: Json) -> bool:
        return bool(interface.of(live).get(_ACCESS))

    def put_back(lookup: Lookup, config: Json) -> Expanding:
        try:
            yield add._replace(body=config, done=has_one)
        except (ApiError, OperationFailed):
            # An ephemeral address was released with its access config.
            yield add._replace(body=Json({key: config[key] for key in config if key != "natIP"}), done=has_one)
            detail = f"The refused change released {config.get('natIP')}, which was not reserved."
            lookup.diagnostics.warn(f"{interface.stored('name')} has a new external address", detail)

    def replace(lookup: Lookup) -> Steps:
        live, explain = lookup.api.get(lookup.path), explain_forbidden_address([interface.position])
        if add.done and add.done(live):
            return []
        old = next(iter(interface.of(live).get(_ACCESS) or ()), None)
        named = {"name": old["name"]} if old else {}
        additions = [add._replace(body=named | new, explain=explain) for new in interface.wanted.get(_ACCESS, ())]
        if not old:
            return additions
        removal = interface.step(post("deleteAccessConfig"), None, accessConfig=old["name"])
        undo = Expansion("put its external address back", lambda lookup: put_back(lookup, old))
        return [Revertible([removal._replace(done=lambda live: not has_one(live)), *additions], [undo])]

    return interface.rename(_ACCESS) or [Expansion(add.action, replace), *interface.keep_policy()]


def names_of(positions: list[int]) -> str:
    return " and ".join(f"nic{position}" for position in positions)


def without_external_address(positions: list[int]) -> str:
    """The fix for interfaces that may not have one."""
    blocks = " and ".join(f"`network_interface[{position}]`" for position in positions)
    return (
        f"Set `external_ip = false`, and no `access_config`, in {blocks}, with `merge_with_template = true` to "
        "inherit the rest. On the VM itself, `external_ip = false` does that for every interface."
    )


def explain_forbidden_address(positions: list[int]) -> Explain:
    """Name the interfaces that ask for an external address, since Google's refusal names only the VM."""

    def explain(lookup: Lookup, failure: Problem) -> Problem | None:
        if not positions or EXTERNAL_ADDRESS_CONSTRAINT not in failure.detail:
            return None
        detail = f"{lookup.state['name']} may not have one. {without_external_address(positions)}\n\n{failure.detail}"
        return Problem(f"Organisation policy forbids an external address on {names_of(positions)}", detail)

    return explain
