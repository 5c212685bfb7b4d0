"""The table of the one function that decides whether an object is replaced."""

import pytest

from stratiform.engine.private_state import APPLIED, BROKEN
from stratiform.plugin.private import dump, load
from stratiform.values import UNKNOWN
from tests.engine.widget import Widget
from tests.support.driver import text_of

A, B = {"part": "a"}, {"part": "b"}
RED, LID = {"colour": "red"}, {"lid": {"kind": "a"}}
HOST = {"network": "projects/host/global/networks/main"}
TWO = {"properties": {"a": "1", "b": "2"}}

# How it came into state, the configuration that made it, the configuration now, the action, and the plan's warning.
CASES = [
    # An edit does what its field declares.
    ("created", {}, {"colour": ""}, "none", ""),
    ("created", {}, RED, "replace colour", ""),
    ("created", RED, {}, "replace colour", ""),
    ("created", {"secret": "a"}, {"secret": "a"}, "none", ""),
    ("created", {}, {"secret": "a"}, "replace secret", ""),
    ("created", {}, {"shape": {}}, "none", ""),
    ("created", {}, {"shape": {"sides": 3}}, "update", ""),
    ("created", {"tuning": {}}, {}, "update", ""),
    ("created", {"tuning": {}}, {"tuning": {"high": 9}}, "none", ""),
    ("created", {"depth": 2}, {"depth": 3}, "update", ""),
    ("created", {"depth": 2}, {"depth": 1}, "replace depth", ""),
    ("created", {"parts": [A, B]}, {"parts": [B, A]}, "none", ""),
    ("created", {"parts": [A, B]}, {"parts": [A, A]}, "replace parts", ""),
    ("created", {"finish": "gloss"}, {}, "replace finish", "A default replaces this resource"),
    # Google owns an omitted value.
    ("created", {"size": 1}, {}, "none", "Removing `size` changes nothing"),
    ("created", {"shape": {"kind": "a"}}, {}, "none", "Removing `shape` changes nothing"),
    ("created", {"tier": "PREMIUM"}, {"tier": "TIER_UNSPECIFIED"}, "none", "Removing `tier` changes nothing"),
    ("created", {"tier": "TIER_UNSPECIFIED"}, {"tier": "TIER_UNSPECIFIED"}, "none", ""),
    # One unknown value replaces, and an unknown block does not.
    ("created", RED, {"colour": UNKNOWN}, "replace colour", ""),
    ("created", LID, {"lid": {"kind": UNKNOWN}}, "replace lid[0].kind", ""),
    ("created", {}, {"size": UNKNOWN}, "update", ""),
    ("created", {"tuning": {}}, {"tuning": UNKNOWN}, "update", ""),
    ("created", LID, {"lid": UNKNOWN}, "update", "An unknown block may need a replacement"),
    ("created", LID, {"lid": [UNKNOWN]}, "update", "An unknown block may need a replacement"),
    ("created", {"shape": {"kind": "a"}}, {"shape": UNKNOWN}, "update", "An unknown block may need a replacement"),
    ("created", {"parts": [A]}, {"parts": UNKNOWN}, "update", "An unknown block may need a replacement"),
    # What someone else set, and the configuration omits, stays.
    *(
        case
        for origin in ("imported", "adopted")
        for case in [
            (origin, RED, {}, "none", "`colour` is left as it is"),
            (origin, LID, {}, "none", "`kind` is left as it is"),
            (origin, {"finish": "gloss"}, {}, "none", "`finish` is left as it is"),
            (origin, RED, {"size": 2}, "update", "`colour` is left as it is"),
            (origin, RED, {"colour": "blue"}, "replace colour", ""),
            (origin, {}, RED, "replace colour", ""),
            (origin, HOST, {"network": "main"}, "none", "A short name differs from the live value"),
            (origin, TWO, {"properties": {"a": "1"}}, "none", ""),
        ]
    ),
    # Google does not report it, so an import cannot have read it.
    ("imported", {"secret": "a"}, {"secret": "a"}, "update", "An imported argument cannot be checked"),
    ("adopted", {}, {"secret": "a"}, "replace secret", "Adding secret replaces this resource"),
    # Two values are equal only if they resolve to the same thing.
    ("created", {"network": "main"}, {"network": "projects/demo/global/networks/main"}, "none", ""),
    ("created", {"network": "main"}, HOST, "replace network", ""),
    ("created", HOST, {"network": "main"}, "replace network", ""),
    ("created", TWO, {"properties": {"a": "1"}}, "replace properties", ""),
]


@pytest.mark.parametrize(("origin", "before", "after", "action", "warning"), CASES)
def test_what_is_replaced(origin, before, after, action, warning):
    widget = Widget(before, {"add_terraform_attribution_label": False})
    {"created": lambda: None, "imported": widget.import_, "adopted": widget.adopted}[origin]()
    assert widget.action(after) == action
    assert [each.summary for each in widget.plan(after).diagnostics] == [warning] * bool(warning)


@pytest.mark.parametrize(("verdict", "action"), [(True, "none"), (False, "replace image"), (None, "none")])
def test_a_value_that_resolves_replaces_only_if_it_is_known_to_differ(verdict, action):
    widget = Widget({"image": "app"}, image="app-v1")
    widget.verdict = verdict
    assert widget.action({"image": "app"}) == "none"
    assert widget.action({"image": "web"}) == action
    assert ("cannot be checked" in text_of(widget.plan({"image": "web"}).diagnostics)) is (verdict is None)


def test_a_value_that_was_kept_after_an_import_is_still_kept_after_an_update():
    widget = Widget(RED).import_()
    plan = widget.plan({"size": 2})
    widget.private = dump(plan.private.set(APPLIED, True))
    assert widget.action({}) == "none"


def test_keeping_a_filled_value_does_not_hide_the_removal_of_its_block():
    widget = Widget({"lid": {"hinge": "left"}}, lid={"hinge": "left", "kind": "flat"})
    assert widget.action({"lid": {"hinge": "left"}}) == "none"
    assert widget.action({}) == "replace lid[0].hinge"


def test_an_object_whose_create_failed_late_is_replaced():
    widget = Widget({})
    widget.private = dump(load(widget.private).set(BROKEN, True))
    assert widget.action({}) == "replace id"
