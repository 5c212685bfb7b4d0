"""The warnings and errors about what a VM does or does not take from its template."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.schema.spelling import last_segment
from stratiform.services.compute.instance.checks import warn_of_local_ssd
from stratiform.services.compute.instance_from_template import external_ip, source, template_change
from stratiform.services.compute.instance_from_template.merging import turning_on
from stratiform.services.compute.instance_from_template.overrides import PLACEMENT, inheritance, interfaces
from stratiform.services.compute.instance_from_template.private import OUTDATED, OVERRIDDEN, WAIVED
from stratiform.services.compute.metadata import whole_metadata
from stratiform.values import (
    UNKNOWN,
    Diagnostic,
    Json,
    State,
    as_blocks,
    as_list,
    as_map,
    as_text,
    error,
    known,
    warning,
)
from stratiform.values import lookup as value_at


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    if plan.prior is None:
        yield from _interfaces_on_no_network(plan.config)
    elif plan.replace:
        yield from _reasons_to_replace(plan, plan.prior)
    else:
        yield from _surprises_of_merging(plan, plan.prior)
        yield from external_ip.warn_of_missing_address(plan, plan.prior)


def _interfaces_on_no_network(config: State) -> Iterator[Diagnostic]:
    for position, block in enumerate(as_blocks(config["network_interface"])):
        if not config["merge_with_template"] and not any(block[name] for name in PLACEMENT):
            detail = (
                "Set `network`, `subnetwork` or `network_attachment`, or set `merge_with_template = true` to take "
                "them from the template's interface."
            )
            yield error("The interface is on no network", detail, ("network_interface", position))


def _reasons_to_replace(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    if template_change.outdated(plan.planned, plan):
        detail = f"It was made from another template, which differs in {', '.join(plan.private[OUTDATED])}."
        yield warning(f"{prior['name']} is replaced to match its template", detail, (source.ARGUMENT,))
    unlisted = as_blocks(prior["network_interface"])[len(as_blocks(plan.config["network_interface"])) :]
    if prior["merge_with_template"] and unlisted and ("network_interface",) in plan.replace:
        detail = (
            f"It has {', '.join(as_text(each['name']) for each in unlisted)} from its template. To keep the VM, "
            "give every interface a block before turning `merge_with_template` off."
        )
        yield warning(f"Without merging, {prior['name']} is replaced", detail, ("merge_with_template",))


def _surprises_of_merging(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    if waived := plan.private[WAIVED]:
        detail = (
            f"Only a new VM can have {', '.join(f'`{name}`' for name in waived)} as configured, and turning on "
            "`merge_with_template` never replaces a VM. Remove that from the configuration, or "
            f"{plan.remedies.replace}."
        )
        yield warning(f"{prior['name']} differs from its configuration", detail, ("network_interface",))
    for change in plan.changes if turning_on(plan) else ():
        added = not change.old and change.new is not UNKNOWN
        if added and change.field.name in ("access_config", "ipv6_access_config"):
            detail = (
                f"It is not inherited: the configuration asks for it on nic{change.path[1]}. terraform-google-vm "
                f"ignores `{change.field.name}` unless it is given a network too, so that request may be old."
            )
            yield warning(f"{prior['name']} gains an external address", detail, ("network_interface",))


def check_live(lookup: Lookup, plan: Plan) -> None:
    if plan.prior is None:
        _check_new_vm(lookup, plan)
    elif plan.private[OVERRIDDEN] is not None:
        if template := source.look_up_template(lookup):
            template_change.compare(lookup, template, source.in_v1(lookup).look_up)
    elif turning_on(plan) and (template := source.look_up_template(lookup)):
        _warn_of_what_is_not_inherited(lookup, plan, plan.prior, template.properties)


def _check_new_vm(lookup: Lookup, plan: Plan) -> None:
    config, template = plan.config, source.look_up_template(lookup)
    if template is None:
        if known([plan.planned["project"], plan.planned["zone"]]) and not source.may_be_replaced(lookup):
            missing = source.not_found(lookup)
            detail = f"{missing.detail} Unless it is made first, the create fails."
            lookup.diagnostics.warn(missing.summary, detail, missing.path)
        return
    if not config["merge_with_template"]:
        lookup.diagnostics += _losses(plan, template.properties)
    disks = template.properties.get("disks") or ()
    if not config["scratch_disk"] and any(disk.get("type") == "SCRATCH" for disk in disks):
        warn_of_local_ssd(lookup, plan)


def _describe(position: int, interface: Json) -> str:
    where = interface.get("subnetwork") or interface.get("network") or interface.get("networkAttachment") or ""
    return f"nic{position} ({last_segment(where)})"


def _losses(plan: Plan, template: Json) -> Iterator[Diagnostic]:
    given, inherited = len(as_blocks(plan.config["network_interface"])), template.get("networkInterfaces") or []
    if given and (lost := [_describe(*each) for each in enumerate(inherited)][given:]):
        detail = (
            f"`network_interface` blocks replace the template's whole list, so the VM will not have {', '.join(lost)}. "
            "Set `merge_with_template = true` to override interfaces one by one and keep the rest."
        )
        yield warning("The VM loses interfaces of its template", detail, ("network_interface",))
    owned, labels = plan.planned["terraform_labels"], inheritance(template)["labels"]
    if plan.config["labels"] and owned is not UNKNOWN and (lost := sorted(labels.keys() - as_map(owned).keys())):
        detail = (
            f"`labels` replaces them all, so the VM will not have {', '.join(lost)}. "
            "Set `merge_with_template = true` to keep them."
        )
        yield warning("The VM loses labels of its template", detail, ("labels",))


def _warn_of_what_is_not_inherited(lookup: Lookup, plan: Plan, prior: State, template: Json) -> None:
    planned, inherited, lacks = plan.planned, inheritance(template), []
    for position, interface in enumerate(interfaces(plan.config, template, lookup.place)):
        if position >= len(as_blocks(prior["network_interface"])):
            lacks.append(f"the interface {_describe(position, interface)}")
        elif interface.get("accessConfigs") and not value_at(planned, ("network_interface", position, "access_config")):
            lacks.append(f"an external address on nic{position}")
    for noun, keys, argument, has in (
        ("tag", inherited["tags"], "tags", as_list(planned["tags"])),
        ("label", inherited["labels"], "effective_labels", as_map(planned["effective_labels"])),
        ("metadata key", inherited["metadata"], "metadata", whole_metadata(planned)),
    ):
        lacks += [f"the {noun} {key}" for key in keys if planned[argument] is not UNKNOWN and key not in has]
    if lacks:
        detail = (
            f"A VM inherits when it is created, so this one still lacks {', '.join(lacks)}. "
            f"To get them, {plan.remedies.replace}."
        )
        lookup.diagnostics.warn(f"{prior['name']} differs from its template", detail, ("merge_with_template",))
