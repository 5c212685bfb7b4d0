"""Upstream's three label maps: we own only the keys that the configuration or the provider names."""

from stratiform.values import UNKNOWN, State, known

ATTRIBUTION = "goog-terraform-provisioned"


def plan_labels(planned: State, config: State, prior: State | None, settings: State, *, attribution: bool) -> None:
    own = planned["labels"] if prior is not None else config["labels"]
    inputs = [own or {}, settings["default_labels"] or {}]
    if attribution:
        inputs += [
            settings["add_terraform_attribution_label"],
            settings["terraform_attribution_label_addition_strategy"],
        ]
    if not known(inputs):
        planned["terraform_labels"] = planned["effective_labels"] = UNKNOWN
        return
    live = (prior or {}).get("effective_labels") or {}
    owned = dict(settings["default_labels"] or {})
    if attribution and settings["add_terraform_attribution_label"] is not False:
        always = settings["terraform_attribution_label_addition_strategy"] == "PROACTIVE"
        if always or prior is None or ATTRIBUTION in live:
            owned[ATTRIBUTION] = "true"
    owned |= own or {}
    planned["terraform_labels"] = owned
    if prior is None:
        # Google may add labels of its own.
        planned["effective_labels"] = UNKNOWN
    else:
        dropped = (prior["terraform_labels"] or {}).keys() - owned.keys()
        planned["effective_labels"] = {key: value for key, value in live.items() if key not in dropped} | owned


def refresh_labels(state: State, *, importing: bool) -> None:
    live = state["effective_labels"] or {}
    if importing and ATTRIBUTION in live:
        state["terraform_labels"] = {ATTRIBUTION: live[ATTRIBUTION]}
    for name in ("labels", "terraform_labels"):
        if state[name]:
            state[name] = {key: live[key] for key in state[name] if key in live}
