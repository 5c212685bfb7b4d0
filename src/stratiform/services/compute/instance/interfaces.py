"""A VM's network interfaces: their fields, and what a change to one means for the rest of it."""

from collections.abc import Iterator

from stratiform.engine import Plan
from stratiform.engine.equivalence import same
from stratiform.engine.merge import merge
from stratiform.schema import LOCAL, REPLACE, Change, Codec, flag
from stratiform.schema.checks import matches
from stratiform.schema.codecs import IP_ADDRESS, SHORT_NAME, link
from stratiform.schema.spelling import relative, segment_after
from stratiform.services.compute import interfaces as template
from stratiform.services.compute.instance.inheriting import bound, inheriting
from stratiform.services.compute.instance.interface_updates import ACCESS, ALIASES, FIELDS, IPV6_ACCESS, MOVE
from stratiform.services.compute.instance.power import RESTARTS
from stratiform.values import UNKNOWN, Json, Problem, State, Value, known

PLACEMENT = {"network": "network", "subnetwork": "subnetwork", "network_attachment": "networkAttachment"}
_MOVES = (".network", ".subnetwork", ".subnetwork_project")
_RESTACKS = (*_MOVES, ".stack_type")
_PREFIX_LENGTH = matches("[0-9]{1,3}", "a prefix length such as 96")


def _access_configs(configs: list[Json], _: object) -> list[Json]:
    named = {"setPublicPtr": True}
    return [
        {"type": "ONE_TO_ONE_NAT"} | config | (named if "publicPtrDomainName" in config else {}) for config in configs
    ]


def _interface_rule(config: State) -> Iterator[Problem]:
    for name in ("access_config", "ipv6_access_config"):
        if config[name] is not UNKNOWN and len(config[name]) > 1:
            yield Problem("Too many blocks", f"An interface takes one `{name}`.", (name,))
    if config["external_ip"] is False and config["access_config"] and config["access_config"] is not UNKNOWN:
        detail = "`external_ip = false` removes the external address that `access_config` asks for. Keep only one."
        yield Problem("Conflicting arguments", detail, ("external_ip",))
    subnet, project = config["subnetwork"], config["subnetwork_project"]
    if subnet and project and known([subnet, project]) and segment_after(subnet, "projects") not in (None, project):
        detail = f"`subnetwork` is in the project {segment_after(subnet, 'projects')}, not in {project}."
        yield Problem("Conflicting arguments", detail, ("subnetwork_project",))


# fmt: off
_INHERITED = inheriting(template.NETWORK_INTERFACE, {
    "": {"rules": (_interface_rule,)},
    "network": {"update": MOVE, "unknown_when": _MOVES},
    "subnetwork": {"update": MOVE, "unknown_when": (".network",)},
    "subnetwork_project": {"update": MOVE, "unknown_when": (".network",), "codec": template.PROJECT_OF_LINK._replace(clean=SHORT_NAME.clean)},
    "network_ip": {"unknown_when": _MOVES},
    "network_attachment": {"codec": link("regions/{region}/networkAttachments")._replace(decode=relative)},
    "stack_type": {"update": FIELDS},
    "igmp_query": {"update": FIELDS},
    "ipv6_address": {"update": FIELDS, "unknown_when": _RESTACKS},
    "internal_ipv6_prefix_length": {"update": FIELDS, "unknown_when": (*_RESTACKS, ".ipv6_address")},
    "ipv6_access_type": {"unknown_when": _RESTACKS},
    "alias_ip_range": {"update": ALIASES},
    "access_config": {"update": ACCESS, "codec": Codec(encode=_access_configs)},
    "access_config.nat_ip": {"unknown_when": (".network_tier", *RESTARTS)},
    "access_config.public_ptr_domain_name": {"output": False},
    "ipv6_access_config": {"update": IPV6_ACCESS, "unknown_when": _RESTACKS},
    "ipv6_access_config.network_tier": {"swallowed": True},
    "ipv6_access_config.public_ptr_domain_name": {"output": False, "swallowed": True},
    "ipv6_access_config.name": {"output": False, "update": REPLACE},
    "ipv6_access_config.external_ipv6": {"output": False, "update": REPLACE, "codec": IP_ADDRESS},
    "ipv6_access_config.external_ipv6_prefix_length": {"output": False, "update": REPLACE, "codec": Codec(encode=lambda length, _: int(length)), "check": _PREFIX_LENGTH},
})
NETWORK_INTERFACE = _INHERITED._replace(
    doc="Network interfaces. They replace all of the template's, or with `merge_with_template` override them one by one.",
    fields=(*_INHERITED.fields, flag("external_ip", "False removes the external IPv4 address, even an inherited one. True asks for one.", update=LOCAL, extra=True)),
)
# fmt: on
INTERFACES = bound(NETWORK_INTERFACE)
_BY_NAME = {field.name: field for field in INTERFACES.fields}


def configured(config: State) -> list[State]:
    """The configuration's blocks, or none while it is not known which there are."""
    blocks = config["network_interface"]
    return [] if blocks is UNKNOWN or UNKNOWN in blocks else blocks


def complete_interfaces(config: State) -> None:
    for block in configured(config):
        # It only says where a named subnet is, and modules pass it whether or not they name one.
        if not block["subnetwork"]:
            block["subnetwork_project"] = None
        if block["external_ip"] is None and not block["access_config"] and config["external_ip"] is not True:
            block["external_ip"] = config["external_ip"]
        if block["external_ip"] is True and not block["access_config"]:
            block["access_config"] = [dict.fromkeys(field.name for field in _BY_NAME["access_config"].fields)]


def plan_interfaces(plan: Plan) -> None:
    stored: list[Value] = [
        *(plan.prior["network_interface"] if plan.prior else ()),
        *[None] * len(configured(plan.config)),
    ]
    for index, block in enumerate(configured(plan.config)):
        planned = plan.planned["network_interface"][index]
        planned["external_ip"] = block["external_ip"]
        if block["external_ip"] is False:
            planned["access_config"] = []
        elif block["external_ip"] is UNKNOWN and not block["access_config"]:
            planned["access_config"] = UNKNOWN
        _plan_sized_ranges(block["alias_ip_range"], planned["alias_ip_range"])
        if stored[index] and moves(stored[index], planned):
            _leave_the_old_subnet(block, stored[index], planned)


def _plan_sized_ranges(wanted: Value, planned: Value) -> None:
    """A block that gives only a size does not keep a stored range that another block names."""
    if wanted and known(wanted):
        named = [alias["ip_cidr_range"] for alias in wanted]
        for given, alias in zip(named, planned, strict=True):
            if given.startswith("/") and alias["ip_cidr_range"] in named:
                alias["ip_cidr_range"] = given


def plan_unlisted_interfaces(plan: Plan) -> None:
    """The VM's own `external_ip` also reaches the interfaces that have no block."""
    wanted, planned = plan.config["external_ip"], plan.planned["network_interface"]
    plan.planned["external_ip"] = wanted
    if wanted in (False, UNKNOWN) and planned is not UNKNOWN:
        for interface in planned[len(configured(plan.config)) :]:
            interface["access_config"] = UNKNOWN if wanted is UNKNOWN else []


def moves(stored: State, planned: State) -> bool:
    return not all(same(_BY_NAME[name[1:]], planned[name[1:]], stored[name[1:]]) for name in _MOVES)


def _leave_the_old_subnet(block: State, stored: State, planned: State) -> None:
    """Stored values that satisfy the configuration, such as a range for `/24`, are no use in another subnet."""
    fresh = merge(INTERFACES.fields, block, None)
    planned["alias_ip_range"] = fresh["alias_ip_range"] if block["alias_ip_range"] else []
    # A place that is not known yet may turn out to be the old one, and then the stored values stay.
    may_stay = not known([block[name[1:]] for name in _MOVES])
    if may_stay and (stored["alias_ip_range"] or block["alias_ip_range"]):
        planned["alias_ip_range"] = UNKNOWN
    subnet = block["subnetwork"]
    if block["subnetwork_project"]:
        planned["subnetwork"] = UNKNOWN if may_stay else subnet
    elif subnet is UNKNOWN:
        planned["subnetwork_project"] = UNKNOWN
    elif subnet:
        planned["subnetwork_project"] = segment_after(subnet, "projects") or planned["subnetwork_project"]


def replaces(change: Change, prior: State, planned: State) -> bool:
    """For a change to an interface: an internal address can change only on the way to another subnet."""
    if change.field.name != "network_ip":
        return change.field.update is REPLACE
    index = change.path[1]
    return not moves(prior["network_interface"][index], planned["network_interface"][index])


def require_placement(plan: Plan) -> None:
    """For a create that does not merge."""
    for index, block in enumerate(configured(plan.config)):
        if not any(block[name] for name in PLACEMENT):
            detail = (
                "Set `network`, `subnetwork` or `network_attachment`, or set `merge_with_template = true` to take "
                "them from the template's interface."
            )
            plan.diagnostics.error("The interface is on no network", detail, ("network_interface", index))
