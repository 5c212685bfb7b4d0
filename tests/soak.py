"""Random edits under random faults, on every resource type: `python -m tests.soak --rounds 200`.

After each step, nothing may exist that state lacks. Every few rounds the faults stop, and one apply must bring the
cloud to exactly the configuration, with an empty plan. Each round also renames a DNS block or moves a name between
two, and no record may be deleted by its old owner. The seed fixes the edits and faults; the clock still decides
how many polls an operation takes, and so where some faults land.
"""

import argparse
import random
from collections import Counter
from contextlib import ExitStack
from unittest import mock

from stratiform.cloud import Deadline, Interrupted, retry
from tests.failures.life import CtrlC
from tests.failures.moves import Moves
from tests.failures.subjects import POLLS, SUBJECTS, WRITE_METHODS, prepare
from tests.support.driver import Driver
from tests.support.sandbox import running_sandbox

STEPS_PER_ROUND = 4
ROUNDS_BETWEEN_CALMS = 5
NAMES = ("s-aa", "s-bb", "s-cc")
ANY_CALL = [
    {"status": 429},
    {"status": 500},
    {"status": 503},
    {"status": 403, "reason": "rateLimitExceeded"},
    {"status": 403},
    {"action": "drop_connection"},
    {"action": "lose_response"},
    {"action": "garble", "reply": "html", "status": 502},
    {"action": "garble", "reply": "cut_short"},
    {"action": "garble", "reply": "empty"},
]
WRITES_ONLY = [{"action": "fail_operation", "status": 400}, {"action": "stall_operation"}, {"action": "lose_response"}]


class Slot:
    """One resource block, which may be absent from the configuration."""

    def __init__(self, subject, driver):
        self.subject = subject
        self.resource = driver.resource(subject.type)
        self.name = None
        self.config = None

    def edit(self, chance):
        if self.name is None or chance.random() < 0.35:
            self.name = chance.choice([name for name in (*NAMES, None) if name != self.name])
        edits = [edit for edit in self.subject.edits if chance.random() < 0.5]
        self.config = self.name and self.subject.config(self.name, *edits)
        if self.config and "records" in self.config:
            names = chance.sample(range(8), chance.randint(1, 6))
            self.config["records"] = {f"s-{n}.base.example.": [f"10.0.{n}.{chance.randint(1, 2)}"] for n in names}

    def apply(self):
        try:
            return self.resource.apply(self.config) if self.config else self.resource.destroy()
        except Interrupted as during_the_plan:
            self.resource.diagnostics.report(during_the_plan)
            return self.resource


class Soak:
    def __init__(self, sandbox, seed):
        prepare(sandbox)
        self.sandbox = sandbox
        self.chance = random.Random(seed)
        self.driver = Driver(sandbox.environment)
        self.driver.stop = CtrlC()
        self.slots = [Slot(subject, self.driver) for subject in SUBJECTS.values()]
        self.tally = Counter()

    def apply_under_faults(self, slot, allowed=lambda fault: True):
        """Returns the story of the apply, for a failure's message."""
        faults = [*filter(allowed, (self._fault(slot.subject) for _ in range(self.chance.randint(1, 3))))]
        ending = self.chance.choice(["Ctrl-C", "timeout", "recovery"])
        patience = iter(range(self.chance.choice([1, 2, 3, 5, 8, 25]), 0, -1))
        self.sandbox.clear_requests()
        for fault in faults:
            self.sandbox.fault(**fault)
        with ExitStack() as stack:

            def at_each_wait():
                if next(patience, None) != 1:
                    return False
                self.tally[ending] += 1
                if ending == "timeout":
                    stack.enter_context(mock.patch.object(Deadline, "remaining", 0))
                elif ending == "recovery":
                    self.sandbox.clear_faults()
                return ending == "Ctrl-C"

            self.driver.stop.when = at_each_wait
            resource = slot.apply()
        self.driver.stop.clear()
        self.sandbox.clear_faults()
        self.tally.update({"applies": 1, "failed applies": bool(resource.errors), "faults set": len(faults)})
        story = f"{slot.subject.type} {slot.name}, {faults}, {ending}\n{resource.errors}\n{resource.warnings}"
        assert "a bug of its own" not in story, story
        return story

    def step(self, slot):
        slot.edit(self.chance)
        story, resource = self.apply_under_faults(slot), slot.resource
        orphans = set(slot.subject.live(self.sandbox)) - set(slot.subject.stored(resource.state))
        if orphans and "may exist, and is not in state" in resource.warnings:
            # With the name unreadable and the answer lost, only the user can say whose it is.
            self.tally["imports that were asked for"] += 1
            resource.import_(f"{slot.subject.collection}/{slot.name}")
        else:
            assert not orphans, f"Orphans {orphans}: {story}"

    def _fault(self, subject):
        target = self.chance.choice(["writes", "writes", "reads", "polls", "all"])
        fault = {"times": self.chance.choice([1, 1, 2, 4, 12])}
        if target == "writes":
            method = self.chance.choice(["POST", self.chance.choice(WRITE_METHODS)])
            where = {"method": method, "path": f"^/{subject.service}/(?!.*({POLLS}))"}
            return fault | where | self.chance.choice(self.chance.choice([ANY_CALL, WRITES_ONLY]))
        where = {"reads": {"method": "GET"}, "polls": {"path": POLLS}, "all": {}}[target]
        return fault | where | {"skip": self.chance.choice([0, 1, 2, 4])} | self.chance.choice(ANY_CALL)

    def settle(self):
        for slot in self.slots:
            resource, subject = slot.apply(), slot.subject
            assert not resource.errors, f"{subject.type}: {resource.errors}"
            assert subject.live(self.sandbox) == subject.stored(resource.state) == subject.stored(slot.config)
            assert not slot.config or resource.action(slot.config) == "none", subject.type


def soak(rounds, seed, progress=lambda number: None):
    """How often each thing happened. It raises AssertionError at the first broken promise."""
    with running_sandbox() as sandbox, mock.patch.multiple(retry, _FIRST_PAUSE=0.001, _LONGEST_PAUSE=0.01):
        run = Soak(sandbox, seed)
        moves = Moves(run, Slot)
        for number in range(1, rounds + 1):
            moves.step()
            for slot in run.chance.sample(run.slots, STEPS_PER_ROUND):
                run.step(slot)
            if number % ROUNDS_BETWEEN_CALMS == 0 or number == rounds:
                run.settle()
                progress(number)
        return run.tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tally = soak(options.rounds, options.seed, lambda number: print(f"Round {number} of {options.rounds}", flush=True))
    print(f"Seed {options.seed}: {', '.join(f'{what} {count}' for what, count in sorted(tally.items()))}.")
    print("No orphan, no duplicate, and an empty plan.")


if __name__ == "__main__":
    main()
