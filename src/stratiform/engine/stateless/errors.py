"""A program gets an error as a Problem, where Terraform gets a diagnostic."""

import dataclasses
from collections.abc import Sequence

from stratiform.engine.proposal import Plan
from stratiform.engine.steps import Refusal
from stratiform.values import Diagnostic, Problem


def checked(plan: Plan, earlier: Sequence[Diagnostic]) -> Plan:
    """Raise what would stop the plan, so that a preview fails where the real run would."""
    for step in plan.steps:
        if isinstance(step, Refusal):
            raise step.problem
    return dataclasses.replace(plan, diagnostics=tuple(dict.fromkeys([*earlier, *raise_errors(plan.diagnostics)])))


def raise_errors(diagnostics: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
    for severity, summary, detail, path in diagnostics:
        if severity == "error":
            raise Problem(summary, detail, path)
    return diagnostics
