"""Planning with `merge_with_template`. Nothing here reads the template: what was inherited is in private state.

| Private key | Meaning |
|---|---|
| `overrides` | From the plan of a create to its first read: the arguments whose planned value is unknown |
| `inherited` | The labels, metadata and tags that the VM has when the configuration does not override them |
| `owned`, `claimed` | The metadata keys and tags that the configuration has set; and those that it sets once this update succeeds |
| `waived` | Interface overrides that would have replaced the VM when merging was turned on |
"""

from stratiform.engine import Call, Plan
from stratiform.engine.diff import carry, diff
from stratiform.services.compute.instance.interfaces import INTERFACES, PLACEMENT, configured, replaces
from stratiform.values import UNKNOWN, Json, Path, State, Value, clone, describe, known, lookup

MERGED = ("network_interface", "metadata", "tags")
_KEYS = ("inherited", "owned", "claimed", "waived")


def turning_on(plan: Plan) -> bool:
    return bool(plan.config["merge_with_template"]) and plan.prior is not None and not plan.prior["merge_with_template"]


def complete_merge(plan: Plan) -> None:
    config = plan.config
    if plan.prior is None or not config["merge_with_template"]:
        return
    if config["merge_with_template"] is UNKNOWN:
        config.update(labels=UNKNOWN, metadata=UNKNOWN, tags=UNKNOWN)
    elif config["labels"] is None:
        # Removing the whole argument removes its keys, although it is computed.
        config["labels"] = {}


def plan_merge(plan: Plan) -> None:
    if not plan.config["merge_with_template"]:
        for key in _KEYS:
            plan.private.pop(key, None)
    elif plan.prior is None:
        _plan_create(plan)
    else:
        if turning_on(plan) or "inherited" not in plan.private:
            plan.private.update(inherited=_not_configured(plan.config, plan.prior), owned={"metadata": [], "tags": []})
        _keep_other_interfaces(plan, plan.prior)
        _restore_labels(plan, plan.prior)
        _merge_by_key(plan, plan.prior)


def _plan_create(plan: Plan) -> None:
    """What comes of a merge is unknown until the template is read. Terraform plans once more before it applies."""
    overrides = {name: plan.config[name] for name in MERGED}
    plan.planned.update(dict.fromkeys(MERGED, UNKNOWN))
    if known(overrides):
        plan.private["overrides"] = overrides


def record_create(call: Call, asked: State, inherited: Json) -> None:
    if asked["merge_with_template"]:
        call.private.update(inherited=inherited, owned=_claims(asked))


def keep_local_arguments(call: Call, state: State) -> None:
    """For the first read of a merged VM, whose planned interfaces were unknown and so could not hold them."""
    if overrides := call.private.pop("overrides", None):
        for block, interface in zip(overrides["network_interface"], state["network_interface"], strict=False):
            interface["external_ip"] = block["external_ip"]


def record_update(call: Call) -> None:
    if "claimed" in call.private:
        call.private["owned"] = call.private.pop("claimed")


def _claims(config: State) -> Json:
    return {name: sorted(config[name] or ()) if known(config[name]) else [] for name in ("metadata", "tags")}


def _not_configured(config: State, prior: State) -> Json:
    """For a VM that was made without merging, whatever it has and the configuration does not say is inherited."""
    own: State = {name: config[name] if config[name] and known(config[name]) else {} for name in ("metadata", "tags")}
    labels, owned_labels = prior["effective_labels"] or {}, prior["terraform_labels"] or {}
    return {
        "labels": {key: value for key, value in labels.items() if key not in owned_labels},
        "metadata": {
            key: value for key, value in (prior["metadata"] or {}).items() if own["metadata"].get(key) != value
        },
        "tags": [tag for tag in prior["tags"] or () if tag not in own["tags"]],
    }


def _restore_labels(plan: Plan, prior: State) -> None:
    effective = plan.planned["effective_labels"]
    if effective is not UNKNOWN:
        dropped = (prior["terraform_labels"] or {}).keys() - plan.planned["terraform_labels"].keys()
        effective |= {key: value for key, value in plan.private["inherited"]["labels"].items() if key in dropped}


def _merge_by_key(plan: Plan, prior: State) -> None:
    """Keys and tags that others have set are left alone."""
    inherited, owned = plan.private["inherited"], plan.private["owned"]
    metadata, tags = plan.config["metadata"] or {}, plan.config["tags"] or []
    if metadata is not UNKNOWN:
        kept = {key: value for key, value in (prior["metadata"] or {}).items() if key not in owned["metadata"]}
        restored = {key: value for key, value in inherited["metadata"].items() if key in owned["metadata"]}
        plan.planned["metadata"] = kept | restored | metadata
    if tags is not UNKNOWN:
        others = [
            tag for tag in prior["tags"] or () if tag not in owned["tags"] or tag in inherited["tags"] or tag in tags
        ]
        plan.planned["tags"] = others + [tag for tag in tags if tag not in others]
    claimed = _claims(plan.config)
    # Until the update has succeeded, the old keys may still be there to remove.
    plan.private.update(claimed=claimed, owned={name: sorted({*owned[name], *claimed[name]}) for name in claimed})


def _keep_other_interfaces(plan: Plan, prior: State) -> None:
    blocks, stored = configured(plan.config), prior["network_interface"]
    earlier = plan.private.pop("waived", {})
    if not blocks:
        return
    planned = plan.planned["network_interface"]
    planned += clone(stored[len(planned) :])
    added: list[Value] = planned[len(stored) :]
    del planned[len(stored) :]
    changes = [
        change for change in diff((INTERFACES,), prior, plan.planned) if _is_chosen(change.new, plan, change.path)
    ]
    needs_new_vm = {change.path: change.new for change in changes if replaces(change, prior, plan.planned)}
    extra = {("network_interface", index): block for index, block in enumerate(blocks) if index >= len(stored)}
    needs_new_vm |= {path: block for path, block in extra.items() if _places(block)}
    waived = {
        path: value for path, value in needs_new_vm.items() if turning_on(plan) or earlier.get(describe(path)) == value
    }
    for path in waived.keys() - extra.keys():
        carry(prior, plan.planned, path)
    if (needs_new_vm.keys() & extra.keys()) - waived.keys():
        planned += added
    plan.private["waived"] = {describe(path): value if known(value) else None for path, value in waived.items()}


def _is_chosen(value: Value, plan: Plan, path: Path) -> bool:
    return value is not UNKNOWN or lookup(plan.config, path) is UNKNOWN


def _places(block: State) -> bool:
    """A block beyond the VM's interfaces adds one only if it says where."""
    return any(block[name] for name in PLACEMENT)


def review_merge(plan: Plan, prior: State) -> None:
    if not plan.replace and (waived := plan.private.get("waived")):
        detail = (
            f"Only a new VM can have {', '.join(f'`{name}`' for name in waived)} as configured, and turning on "
            "`merge_with_template` never replaces a VM. Remove that from the configuration, or apply with `-replace`."
        )
        plan.diagnostics.warn(f"{prior['name']} differs from its configuration", detail, ("network_interface",))
    for change in plan.changes if turning_on(plan) and not plan.replace else ():
        added = not change.old and change.new is not UNKNOWN
        if added and change.field.name in ("access_config", "ipv6_access_config"):
            detail = (
                f"It is not inherited: the configuration asks for it on nic{change.path[1]}. terraform-google-vm "
                f"ignores `{change.field.name}` unless it is given a network too, so that request may be old."
            )
            plan.diagnostics.warn(f"{prior['name']} gains an external address", detail, ("network_interface",))
    unlisted = prior["network_interface"][len(configured(plan.config)) :]
    if prior["merge_with_template"] and unlisted and ("network_interface",) in plan.replace:
        detail = (
            f"It has {', '.join(interface['name'] for interface in unlisted)} from its template. To keep the VM, "
            "give every interface a block before turning `merge_with_template` off."
        )
        plan.diagnostics.warn(f"Without merging, {prior['name']} is replaced", detail, ("merge_with_template",))
