"""What a network's configuration must not combine."""

from collections.abc import Iterator

from stratiform.values import Problem, State


def med_can_be_set(config: State) -> Iterator[Problem]:
    if config["bgp_always_compare_med"] is not True:
        return
    if config["delete_bgp_always_compare_med"] is True:
        detail = "`delete_bgp_always_compare_med` clears `bgp_always_compare_med`, so only one can be true."
        yield Problem("Conflicting arguments", detail, ("delete_bgp_always_compare_med",))
    elif config["bgp_best_path_selection_mode"] == "LEGACY":
        detail = "Google takes `bgp_always_compare_med` only in STANDARD mode. Remove it, or use that mode."
        yield Problem("Conflicting arguments", detail, ("bgp_always_compare_med",))
