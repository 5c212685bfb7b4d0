"""The life of a VM that is made from a template."""

from stratiform.engine import Call, Handler, Plan, Update
from stratiform.engine.cautions import taken_on_trust
from stratiform.engine.diff import carry
from stratiform.schema import Change
from stratiform.services.compute.instance import advice, disks, interfaces, merging, overrides, power, succession
from stratiform.services.compute.instance.boot_image import IMAGE, keep_same_image
from stratiform.services.compute.instance.declaration import INSTANCE
from stratiform.services.compute.instance.interface_updates import naming_the_interface
from stratiform.services.compute.instance.source import read_template
from stratiform.services.compute.limits import warn_of_limits
from stratiform.services.compute.metadata import (
    STARTUP_SCRIPT,
    keep_moved_script,
    split_startup_script,
    warn_of_container_declaration,
)
from stratiform.values import UNKNOWN, Json, Path, Problem, State, describe, known, lookup

_PARAMETERS = ("boot_disk", 0, "initialize_params")


class InstanceFromTemplate(Handler):
    resource = INSTANCE

    def complete(self, plan: Plan) -> None:
        interfaces.complete_interfaces(plan.config)
        merging.complete_merge(plan)
        _drop_idle_cards(plan)

    def adjust(self, plan: Plan) -> None:
        interfaces.plan_interfaces(plan)
        prior = plan.prior
        if prior is not None:
            _keep_what_google_resolved(plan, prior)
        merging.plan_merge(plan)
        interfaces.plan_unlisted_interfaces(plan)
        if prior is not None:
            succession.plan_template(plan, prior)
            disks.plan_attached_disks(plan, prior)
            power.plan_restart(plan, prior)
            _plan_startup_script(plan)

    def unreadable(self, plan: Plan, change: Change) -> bool:
        disk_refused = change.path[:3] == _PARAMETERS and not lookup(plan.prior, _PARAMETERS)
        return disk_refused or super().unreadable(plan, change)

    def review(self, plan: Plan) -> None:
        prior = plan.prior
        if prior is None:
            warn_of_container_declaration(plan)
            if not plan.config["merge_with_template"]:
                interfaces.require_placement(plan)
        else:
            for change in plan.changes:
                if change.field.name == "network_ip" and not interfaces.replaces(change, prior, plan.planned):
                    plan.replace.remove(change.path)
            succession.review_template(plan, prior)
            merging.review_merge(plan, prior)
            if plan.replace and prior["deletion_protection"]:
                refusal = _protected(prior)
                plan.diagnostics.warn(refusal.summary, refusal.detail)
            elif not plan.replace and not plan.empty:
                power.review_stop(plan, prior)
                _warn_of_unchecked_tags(plan)
                if shrink := disks.shrinking(plan.changes):
                    plan.diagnostics.warn(shrink.summary, f"The apply will refuse it. {shrink.detail}", shrink.path)
            if not plan.replace:
                power.warn_if_left_stopped(plan, prior)
        disks.refuse_impossible_boot_disk(plan)

    def advise(self, call: Call, plan: Plan) -> None:
        warn_of_limits(call, plan.config)
        advice.advise(call, plan)

    def preflight(self, call: Call, plan: Plan) -> None:
        advice.preflight(call, plan)

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        split_startup_script(state, before)
        disks.order_attached_disks(state, before, live)
        merging.keep_local_arguments(call, state)
        power.observe_status(call, state, before)

    def borrow(self, call: Call, state: State, live: Json) -> None:
        disks.borrow_boot_disk(call, state)

    def create(self, call: Call) -> None:
        asked = call.state | call.private.get("overrides", {})
        template = read_template(call)
        body = overrides.insert_body(call, asked, template.properties)
        succession.record_template(call, template)
        merging.record_create(call, asked, overrides.inheritance(template.properties))
        call.private["resolved"] = {describe(path): lookup(asked, path) for path in _resolved_by_google(asked)}
        sent = body.get("networkInterfaces") or template.properties.get("networkInterfaces") or []
        with naming_the_interface(call, [index for index, each in enumerate(sent) if each.get("accessConfigs")]):
            self.insert(call, body, {"sourceInstanceTemplate": template.path})
        if call.state["desired_status"] in (power.TERMINATED, power.SUSPENDED):
            power.reach(call, call.state["desired_status"])

    def update(self, call: Call, updates: list[Update]) -> None:
        assert call.prior is not None
        if shrink := disks.shrinking(change for update in updates for change in update.changes):
            raise shrink
        succession.adopt_template(call, call.prior)
        power.send_all(call, updates)
        merging.record_update(call)

    def delete(self, call: Call) -> None:
        if call.state["deletion_protection"]:
            raise _protected(call.state)
        super().delete(call)


def _protected(state: State) -> Problem:
    detail = f"To destroy or replace {state['name']}, first set `deletion_protection` to false and apply."
    return Problem("The VM is protected from deletion", detail)


def _resolved_by_google(state: State) -> list[Path]:
    """Arguments whose live value need not resemble them: an image family, and a reserved address's name."""
    blocks = interfaces.configured(state)
    named = [
        index
        for index, block in enumerate(blocks)
        if isinstance(block["network_ip"], str) and block["network_ip"][:1].isalpha()
    ]
    paths = [IMAGE, *(("network_interface", index, "network_ip") for index in named)]
    return [path for path in paths if isinstance(lookup(state, path), str)]


def _keep_what_google_resolved(plan: Plan, prior: State) -> None:
    keep_same_image(plan, prior)
    for path in _resolved_by_google(plan.config):
        name, wanted, stored = describe(path), lookup(plan.config, path), lookup(prior, path)
        if plan.private.get("imported") and stored and path != IMAGE:
            plan.private.setdefault("resolved", {})[name] = wanted
            detail = f"Google reports `{name}` as {stored}, which is taken to be what {wanted} stood for."
            plan.diagnostics.warn("An imported argument cannot be checked", detail, path)
        if plan.private.get("resolved", {}).get(name) == wanted and stored:
            carry(prior, plan.planned, path)


def _drop_idle_cards(plan: Plan) -> None:
    """As upstream has it, a block with a count of 0 is no block, so the template's or the VM's GPUs stand."""
    given = plan.config["guest_accelerator"]
    if given is UNKNOWN or UNKNOWN in given or not known([cards["count"] for cards in given]):
        plan.config["guest_accelerator"] = UNKNOWN
        return
    fitted = plan.config["guest_accelerator"] = [cards for cards in given if cards["count"]]
    if given and not fitted and lookup(plan.prior, ("guest_accelerator",)):
        detail = "A `count` of 0 has no effect. To be rid of them, apply with `-replace` and a template that has none."
        plan.diagnostics.warn("The VM keeps its GPUs", detail, ("guest_accelerator",))


def _plan_startup_script(plan: Plan) -> None:
    """The script is in the argument that the configuration has it in, and never in both."""
    config, planned = plan.config, plan.planned
    if config["metadata_startup_script"] and planned["metadata"] and planned["metadata"] is not UNKNOWN:
        planned["metadata"] = {key: value for key, value in planned["metadata"].items() if key != STARTUP_SCRIPT}
    elif (
        planned["metadata_startup_script"]
        and isinstance(config["metadata"], dict)
        and STARTUP_SCRIPT in config["metadata"]
    ):
        planned["metadata_startup_script"] = ""
    keep_moved_script(plan)


def _warn_of_unchecked_tags(plan: Plan) -> None:
    for change in plan.changes:
        if change.path[0] == "params" and plan.private.get("imported") and not change.old:
            taken_on_trust(plan, change)
        elif change.path[0] == "params" and not change.new:
            detail = "Google ignores an empty `resource_manager_tags`. Delete the tag bindings to be rid of them."
            plan.diagnostics.warn("The VM keeps its Resource Manager tags", detail, ("params",))
