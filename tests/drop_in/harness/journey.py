"""Takes one service's cases through their whole life with both providers, and notes every difference.

The providers swap sandboxes after the create, so that each update is also an adoption or a handing over.
"""

import json
from typing import NamedTuple

from stratiform.values import dig
from tests.drop_in.harness.case import load, without_indices
from tests.drop_in.harness.compare import Scrubber, json_differences, state_differences, summarise, unordered_keys
from tests.drop_in.harness.edits import edits_of, planned_actions
from tests.drop_in.harness.site import OURS, UPSTREAM, CommandFailed, Site, attributes
from tests.support.sandbox import running_sandbox
from tests.support.workspace import SETTINGS

_PLACE = {"project": "demo", "region": "us-central1", "zone": "us-central1-a"}
_ELSEWHERE = 'project = "elsewhere"\nregion = "europe-west1"\nzone = "europe-west1-b"'


class Finding(NamedTuple):
    type: str
    key: str
    """What an excuse must match."""
    detail: str


def travel(service, directory, cli_configuration):
    """The findings, upstream's action for each automatic change, and why the journey stopped if it did."""
    with running_sandbox() as first, running_sandbox() as second:
        journey = Journey(load(service), (first, second), directory, cli_configuration)
        stopped = None
        try:
            journey.run()
        except CommandFailed as failure:
            stopped = str(failure)
    return {"findings": journey.findings, "upstream_actions": journey.upstream_actions, "stopped": stopped}


class Journey:
    def __init__(self, module, sandboxes, directory, cli_configuration):
        self.cases = module.CASES
        self.scrub = Scrubber(self.cases, getattr(module, "RANDOM", ()), [each.url for each in sandboxes])
        self.sites, self.edit_sites = {}, {}
        for provider, sandbox in zip((UPSTREAM, OURS), sandboxes, strict=True):
            getattr(module, "prepare", lambda _: None)(sandbox)
            self.sites[provider] = Site(directory / f"made-by-{provider}", sandbox, cli_configuration)
            self.edit_sites[provider] = Site(directory / f"edits-{provider}", sandbox, cli_configuration)
        self.findings = []
        self.upstream_actions = []

    def run(self):
        self.apply("create", self.cases)
        self.settle("create", self.cases)
        self.edit()
        self.swap()
        self.expect_empty("adoption", OURS, self.cases)
        self.expect_empty("adoption-from-elsewhere", OURS, [_pinned(case) for case in self.cases], _ELSEWHERE)
        self.expect_empty("handing-over", UPSTREAM, self.cases)
        cases = self.cases
        for step in range(1, 1 + max(len(case.updates) for case in self.cases)):
            cases = [case.after(step) for case in self.cases]
            self.apply(f"update {step}", cases)
        self.settle("update", cases)
        self.swap()
        self.expect_empty("handing-back", UPSTREAM, cases)
        self.swap()
        self.destroy(cases)

    def swap(self):
        self.sites = {UPSTREAM: self.sites[OURS], OURS: self.sites[UPSTREAM]}

    def note(self, case, step, kind, differences):
        for place, theirs, ours in differences:
            detail = f"{case.name}, {step}: upstream {_short(theirs)}, ours {_short(ours)}"
            self.findings.append(Finding(case.type, f"{kind} {place}", detail))

    def apply(self, step, cases):
        runs = {provider: site.apply(provider, cases) for provider, site in self.sites.items()}
        paths = {provider: self.object_paths(site) for provider, site in self.sites.items()}
        self.compare_requests(step, runs, paths)
        for case in self.resources:
            for provider, run in runs.items():
                action = run.actions.get(case.address, "none")
                if step != "create" and action not in ("none", "update"):
                    detail = f"{case.name}, {step}: an update must be in place"
                    self.findings.append(Finding(case.type, f"plan update {provider} {action}", detail))
            objects = [
                self.scrub([site.sandbox.api("GET", path) for path in (paths[provider][case.address], *case.also)])
                for provider, site in self.sites.items()
            ]
            self.note(case, step, "cloud", json_differences(*objects, unordered=unordered_keys(case.declaration)))

    def destroy(self, cases):
        paths = {provider: self.object_paths(site) for provider, site in self.sites.items()}
        runs = {provider: site.apply(provider, cases, "-destroy") for provider, site in self.sites.items()}
        self.compare_requests("destroy", runs, paths)

    def settle(self, step, cases):
        """Each provider's own plan is empty, and the states that their refreshes leave agree."""
        for provider in self.sites:
            self.expect_empty(f"after-{step}", provider, cases)
        theirs, ours = (self.scrub(attributes(site.refreshed)) for site in self.sites.values())
        # A data source is not read while what it depends on has changes, which are findings already.
        for case in (case for case in cases if case.address in theirs and case.address in ours):
            found = state_differences(case.declaration.fields, theirs[case.address], ours[case.address])
            self.note(case, step, "state", found)

    def expect_empty(self, step, provider, cases, settings=SETTINGS):
        site = self.sites[provider]
        run = site.plan(provider, cases, settings)
        assert not run.writes, f"A plan wrote: {run.writes}"
        reasons = _changed_paths(site) if run.actions else {}
        for case in self.resources:
            if action := run.actions.get(case.address):
                detail = f"{case.name}: {reasons.get(case.address)}"
                self.findings.append(Finding(case.type, f"plan {step} {provider} {action}", detail))

    def edit(self):
        edits = edits_of(self.cases)
        theirs, ours = (
            planned_actions(self.edit_sites[provider], provider, self.cases, edits, site.refreshed)
            for provider, site in self.sites.items()
        )
        for edit, (their_action, their_message), (our_action, our_message) in zip(edits, theirs, ours, strict=True):
            if not edit.listed and their_action == "refused":
                continue
            if not edit.listed and edit.kind == "edit":
                self.upstream_actions.append((edit.case.type, without_indices(edit.path), their_action))
            if their_action != our_action:
                key = f"{edit.kind} {without_indices(edit.path)} {their_action}->{our_action}"
                detail = f"{edit.case.name}, set to {_short(edit.value)} {their_message}{our_message}"
                self.findings.append(Finding(edit.case.type, key, detail))

    @property
    def resources(self):
        return [case for case in self.cases if not case.is_data]

    def object_paths(self, site):
        state = site.workspace.state()
        return {case.address: f"/{case.declaration.service}/v1/{state[case.address]['id']}" for case in self.resources}

    def compare_requests(self, step, runs, paths):
        owned = {provider: _by_owner(run.writes, paths[provider], self.resources) for provider, run in runs.items()}
        for case in self.resources:
            theirs, ours = (
                self.scrub(summarise(owned[provider][case.address], paths[provider][case.address])) for provider in runs
            )
            for verb in sorted({*theirs, *ours}):
                if verb in theirs and verb in ours:
                    found = json_differences(theirs[verb], ours[verb], unordered=unordered_keys(case.declaration))
                else:
                    found = [("sent->unsent" if verb in theirs else "unsent->sent", theirs.get(verb), ours.get(verb))]
                self.note(case, step, f"request {verb}", found)


def _pinned(case):
    """A data source has no state to say where it is, so it must be told."""
    if not case.is_data or "self_link" in case.config:
        return case
    arguments = {field.name for field in case.declaration.fields if not field.output}
    return case._replace(config={name: value for name, value in _PLACE.items() if name in arguments} | case.config)


def _by_owner(writes, paths, cases):
    """Each write goes to the case with the longest path that leads to what it writes."""
    owners = {path: case.address for case in cases for path in (*case.also, paths[case.address])}
    owned = {case.address: [] for case in cases}
    for write in writes:
        leading = [path for path in owners for target in _targets(write) if f"{target}/".startswith(f"{path}/")]
        if not leading:
            raise CommandFailed(f"No case owns {write['method']} {write['path']}. Name its path in a case's `also`.")
        owned[owners[max(leading, key=len)]].append(write)
    return owned


def _targets(write):
    path, body = write["path"].partition(":")[0], write["body"] or {}
    yield path
    for key in ("name", "clusterName", "id"):
        yield f"{path}/{str(body.get(key)).rpartition('/')[2]}"
    for name in (write["query"].get("batchId"), dig(body, "job.reference.jobId")):
        yield f"{path}/{name}"
    for record in [*body.get("additions", ()), *body.get("deletions", ()), *([body] if "rrdatas" in body else ())]:
        yield f"{path.rpartition('/')[0]}/rrsets/{record.get('name')}/{record.get('type')}"


def _changed_paths(site):
    """Why the saved plan is not empty."""
    plan = json.loads(site.workspace.run("show", "-json", "saved.tfplan").stdout)
    return {
        each["address"]: "; ".join(
            f"{path}: {_short(before)} to {_short(after)}"
            for path, before, after in list(json_differences(each["change"]["before"], each["change"]["after"]))[:8]
        )
        + f" (replaced by {each['change'].get('replace_paths')})" * ("replace_paths" in each["change"])
        for each in plan.get("resource_changes", ())
    }


def _short(value):
    text = json.dumps(value)
    return text if len(text) < 300 else text[:300] + "..."
