"""Planning with `merge_with_template`. Nothing here reads the template: what was inherited is in private state."""

from stratiform.engine import Effect, Plan, PrivateState, Proposal
from stratiform.engine.labels import merge_keys
from stratiform.schema import REPLACE, Change
from stratiform.schema.codecs import same_link
from stratiform.schema.spelling import relative, segment_after
from stratiform.services.compute.instance_from_template.overrides import PLACEMENT, inheritance
from stratiform.services.compute.instance_from_template.private import (
    CLAIMED,
    INHERITED,
    INHERITED_LINKS,
    OVERRIDES,
    OWNED,
    WAIVED,
    Inherited,
    Keys,
)
from stratiform.values import (
    UNKNOWN,
    Json,
    State,
    Value,
    as_blocks,
    as_list,
    as_map,
    as_strings,
    as_text,
    as_text_map,
    clone,
    describe,
    known,
)

_MERGED = ("network_interface", "metadata", "tags")


def turning_on(proposal: Proposal) -> bool:
    prior = proposal.prior
    return bool(proposal.config["merge_with_template"]) and prior is not None and not prior["merge_with_template"]


def complete_config(config: State, proposal: Proposal) -> None:
    prior = proposal.prior
    if prior is None or not config["merge_with_template"]:
        return
    if config["merge_with_template"] is UNKNOWN:
        config.update(labels=UNKNOWN, metadata=UNKNOWN, tags=UNKNOWN)
        config["network_interface"] = UNKNOWN if config["network_interface"] else []
    elif config["labels"] is None:
        # Removing the whole argument removes its keys, although it is computed.
        config["labels"] = {}
    blocks, stored = as_blocks(config["network_interface"]), as_blocks(prior["network_interface"])
    # With no record of the template's links, the live ones may be inherited.
    inherited = as_blocks(proposal.private[INHERITED_LINKS]) or stored
    for block, links, _ in zip(blocks, inherited, stored, strict=False):
        _write_out_inherited_names(block, links)


def _write_out_inherited_names(block: State, links: State) -> None:
    """As at create, a short name means the template's network or subnet of that name, in whichever project."""
    # A network is in the project of its subnet.
    placed_by = {"network": "subnetwork", "subnetwork": "subnetwork_project"}
    for name in PLACEMENT:
        has_project = name in placed_by and block[placed_by[name]]
        given, link = as_text(block[name]), as_text(links.get(name))
        if given and not has_project and not segment_after(given, "projects") and same_link(given, link):
            block[name] = relative(link)


def adjust_plan(planned: State, proposal: Proposal) -> None:
    prior = proposal.prior
    if not proposal.config["merge_with_template"]:
        return
    if prior is None:
        # What comes of a merge is unknown until the template is read.
        planned.update(dict.fromkeys(_MERGED, UNKNOWN))
        return
    inherited, owned = _inherited_and_owned(proposal, prior)
    if as_blocks(proposal.config["network_interface"]):
        interfaces, stored = as_blocks(planned["network_interface"]), as_blocks(prior["network_interface"])
        interfaces += clone(stored[len(interfaces) :])
        if all(_is_waived(name, block, proposal) for name, block in _added_interfaces(proposal, prior).items()):
            del interfaces[len(stored) :]
    if planned["effective_labels"] is not UNKNOWN:
        dropped = as_map(prior["terraform_labels"]).keys() - as_map(planned["terraform_labels"]).keys()
        restored = {key: value for key, value in inherited["labels"].items() if key in dropped}
        planned["effective_labels"] = as_map(planned["effective_labels"]) | restored
    # A key or tag that leaves the configuration goes back to the template's. Those that others have set stay.
    if (metadata := proposal.config["metadata"]) is not UNKNOWN:
        restored = {key: value for key, value in inherited["metadata"].items() if key in owned["metadata"]}
        planned["metadata"] = merge_keys(as_map(prior["metadata"]), owned["metadata"], restored | as_map(metadata))
    if proposal.config["tags"] is not UNKNOWN:
        old, tags = as_list(prior["tags"]), as_list(proposal.config["tags"])
        staying = [tag for tag in old if tag not in owned["tags"] or tag in (*inherited["tags"], *tags)]
        planned["tags"] = staying + [tag for tag in tags if tag not in staying]


def effect(change: Change, proposal: Proposal) -> Effect | None:
    """Turning merging on never replaces a VM, so an override that needs a new one waits until it is edited."""
    in_an_interface = change.field.path.startswith("network_interface.")
    replaces = proposal.config["merge_with_template"] and in_an_interface and change.field.update is REPLACE
    return Effect.KEEP if replaces and _is_waived(describe(change.path), change.new, proposal) else None


def remember_plan(plan: Plan, private: PrivateState) -> PrivateState:
    config, prior = plan.config, plan.prior
    if not config["merge_with_template"]:
        return private.without(INHERITED, INHERITED_LINKS, OWNED, CLAIMED, WAIVED)
    if prior is None:
        # If one is unknown, Terraform plans once more before it applies.
        overrides = {name: config[name] for name in _MERGED}
        return private.set(OVERRIDES, overrides if known(overrides) else {})
    (inherited, owned), claimed = _inherited_and_owned(plan, prior), _keys(config)
    # Until the update has succeeded, the old keys may still be there to remove.
    owned["metadata"] = sorted({*owned["metadata"], *claimed["metadata"]})
    owned["tags"] = sorted({*owned["tags"], *claimed["tags"]})
    waived = {describe(change.path): change.new for change in plan.kept}
    waived |= {name: block for name, block in _added_interfaces(plan, prior).items() if _is_waived(name, block, plan)}
    private = private.set(WAIVED, {name: value if known(value) else None for name, value in waived.items()})
    return private.set(INHERITED, inherited).set(OWNED, owned).set(CLAIMED, claimed)


def remember_create(private: PrivateState, asked: State, template: Json) -> PrivateState:
    if not asked["merge_with_template"]:
        return private
    links = [
        {name: relative(interface[key]) for name, key in PLACEMENT.items() if interface.get(key)}
        for interface in template.get("networkInterfaces") or ()
    ]
    return private.set(INHERITED, inheritance(template)).set(INHERITED_LINKS, links).set(OWNED, _keys(asked))


def remember_update(private: PrivateState) -> PrivateState:
    return private.set(OWNED, private[CLAIMED] or private[OWNED]).without(CLAIMED)


def _keys(config: State) -> Keys:
    metadata, tags = (config[name] if known(config[name]) else None for name in ("metadata", "tags"))
    return Keys(metadata=sorted(as_map(metadata)), tags=sorted(as_strings(tags)))


def _inherited_and_owned(proposal: Proposal, prior: State) -> tuple[Inherited, Keys]:
    """For a VM that was made without merging, whatever it has and the configuration does not say is inherited."""
    config, inherited, owned = proposal.config, proposal.private[INHERITED], proposal.private[OWNED]
    if inherited and owned and not turning_on(proposal):
        return inherited, owned
    metadata = as_map(config["metadata"]) if known(config["metadata"]) else {}
    tags = _keys(config)["tags"]
    inherited = Inherited(
        labels=as_text_map(merge_keys(as_map(prior["effective_labels"]), as_map(prior["terraform_labels"]), {})),
        metadata={key: value for key, value in as_text_map(prior["metadata"]).items() if metadata.get(key) != value},
        tags=[tag for tag in as_strings(prior["tags"]) if tag not in tags],
    )
    return inherited, Keys(metadata=[], tags=[])


def _added_interfaces(proposal: Proposal, prior: State) -> dict[str, State]:
    """By path, the blocks beyond the VM's interfaces. Such a block adds an interface only if it says where."""
    blocks, stored = as_blocks(proposal.config["network_interface"]), as_blocks(prior["network_interface"])
    beyond = list(enumerate(blocks))[len(stored) :]
    return {describe(("network_interface", n)): block for n, block in beyond if any(map(block.get, PLACEMENT))}


def _is_waived(name: str, value: Value, proposal: Proposal) -> bool:
    return turning_on(proposal) or _without_blanks(proposal.private[WAIVED].get(name)) == _without_blanks(value)


def _without_blanks(value: Value) -> Value:
    """A block with only what it sets, since one that an earlier release stored lacks the arguments added since."""
    if isinstance(value, dict):
        return {name: _without_blanks(item) for name, item in value.items() if item not in (None, [])}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value
