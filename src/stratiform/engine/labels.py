"""Upstream's three label maps: we own only the keys that the configuration or the provider names.

Each function does nothing for a type that has no labels.
"""

from collections.abc import Collection, Mapping

from stratiform.schema import Change
from stratiform.values import UNKNOWN, State, Value, amended, as_map, known

ATTRIBUTION = "goog-terraform-provisioned"


def merge_keys(stored: Mapping[str, Value], owned: Collection[str], wanted: Mapping[str, Value]) -> dict[str, Value]:
    """A map that we share with others, with the wanted keys in the place of those that we owned."""
    return {key: value for key, value in stored.items() if key not in owned} | dict(wanted)


def plan_labels(planned: State, config: State, prior: State | None, settings: State, *, attribution: bool) -> None:
    if "effective_labels" not in planned:
        return
    own = planned["labels"] if prior is not None else config["labels"]
    inputs = [own, settings["default_labels"]]
    if attribution:
        inputs += [
            settings["add_terraform_attribution_label"],
            settings["terraform_attribution_label_addition_strategy"],
        ]
    if not known(inputs):
        planned["terraform_labels"] = planned["effective_labels"] = UNKNOWN
        return
    live = as_map(prior and prior["effective_labels"])
    owned = dict(as_map(settings["default_labels"]))
    if attribution and settings["add_terraform_attribution_label"] is not False:
        always = settings["terraform_attribution_label_addition_strategy"] == "PROACTIVE"
        if always or prior is None or ATTRIBUTION in live:
            owned[ATTRIBUTION] = "true"
    owned |= as_map(own)
    planned["terraform_labels"] = owned
    if prior is None:
        # Google may add labels of its own.
        planned["effective_labels"] = UNKNOWN
    else:
        planned["effective_labels"] = merge_keys(live, as_map(prior["terraform_labels"]), owned)


def drops_only_default_labels(change: Change, prior: State) -> bool:
    """Whether a change does nothing but remove labels that came from a provider block."""
    if change.path != ("effective_labels",) or not known(change.new):
        return False
    old, new = as_map(change.old), as_map(change.new)
    return new.items() <= old.items() and (old.keys() - new.keys()).isdisjoint(as_map(prior["labels"]))


def with_labels_to_send(planned: State) -> State:
    """A create sends our own labels, although it plans the whole map as unknown."""
    unknown = planned.get("effective_labels") is UNKNOWN
    return amended(planned, effective_labels=planned["terraform_labels"]) if unknown else planned


def show_all_labels(state: State) -> None:
    """A data source owns no label, and shows them all in each of the three maps."""
    if "effective_labels" in state:
        state["labels"] = state["terraform_labels"] = state["effective_labels"]


def refresh_labels(state: State, *, importing: bool) -> None:
    if "effective_labels" not in state:
        return
    live = as_map(state["effective_labels"])
    if importing and ATTRIBUTION in live:
        state["terraform_labels"] = {ATTRIBUTION: live[ATTRIBUTION]}
    for name in ("labels", "terraform_labels"):
        if state[name]:
            state[name] = {key: live[key] for key in as_map(state[name]) if key in live}
