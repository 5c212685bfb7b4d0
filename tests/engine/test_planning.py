"""The engine's rules, on a declaration made for the purpose."""

import pytest

from stratiform.engine import Provider
from stratiform.engine.steps import Step
from stratiform.values import UNKNOWN, Problem
from tests.engine.widget import Widget
from tests.support.driver import text_of


def test_a_value_that_google_filled_in_may_be_omitted_or_spelled_out():
    widget = Widget({}, colour="grey")
    assert widget.state["colour"] == "grey"
    assert [widget.action(config) for config in ({}, {"colour": "grey"}, {"colour": "red"})] == [
        "none",
        "none",
        "replace colour",
    ]
    assert widget.plan({"size": 2}).planned["colour"] == "grey"


def test_an_output_is_unknown_only_after_the_changes_that_it_names():
    widget = Widget({})
    assert widget.plan({"size": 2}).planned["address"] is UNKNOWN
    assert widget.plan({"tuning": {}}).planned["address"] == "a"


@pytest.mark.parametrize(
    ("first_plan", "final_plan"),
    [
        ({"size": UNKNOWN, "extras": {}}, {"size": 1, "extras": {}}),
        ({"size": UNKNOWN, "extras": {}}, {"size": 2, "extras": {}}),
        ({"extras": {"note": UNKNOWN}}, {"extras": {"note": ""}}),
    ],
)
def test_a_plan_with_only_unknown_changes_agrees_with_any_final_plan(first_plan, final_plan):
    widget = Widget({})
    first, final = widget.plan(first_plan).planned, widget.plan(final_plan).planned
    assert {name: value for name, value in first.items() if value is not UNKNOWN}.items() <= final.items()


def test_bodies_and_masks_come_from_one_diff_in_order():
    widget = Widget({"tuning": {"low": 1}, "shape": {"sides": 3}})
    plan = widget.plan({"size": 2, "tuning": {"low": 2}, "shape": {}, "labels": {"a": "b"}})
    steps = [step for step in plan.steps if isinstance(step, Step)]
    assert [(step.query(widget.live)["updateMask"], step.body(widget.live)) for step in steps] == [
        ("tuning", {"tuning": {"low": 2, "high": 9}}),
        ("size,shape.sides", {"size": 2}),
        ("labels", {"labels": {"a": "b", "goog-terraform-provisioned": "true"}}),
    ]


def test_label_precedence():
    settings = {"default_labels": {"a": "provider", "b": "provider"}, "add_terraform_attribution_label": False}
    assert Widget({"labels": {"a": "own"}}, settings).live["labels"] == {"a": "own", "b": "provider"}


def test_an_unreadable_argument_is_only_recorded_after_an_import():
    widget = Widget({"secret": "a"})
    widget.import_("w")
    assert widget.action({}) == "none"
    assert widget.action({"secret": "a"}) == "update"
    with pytest.raises(Problem, match="projects/PROJECT/widgets/NAME, NAME"):
        widget.import_("a/b/c")


def test_a_resource_stays_in_its_project_and_a_replacement_that_would_move_warns():
    widget = Widget({})
    widget.provider = Provider({"project": "other"}, {})
    assert widget.action({}) == "none"
    assert "would be made in the provider's, other" in text_of(widget.plan({"colour": "red"}).diagnostics)


def test_while_credentials_are_unknown_a_read_returns_the_stored_state():
    widget = Widget({})
    widget.provider, widget.live = Provider({"credentials": UNKNOWN}, {}), None
    assert "not refreshed" in text_of(widget.refresh().diagnostics, "warning")
    assert widget.state["address"] == "a"
