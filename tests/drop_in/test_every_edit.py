"""Every edit has its effect: after A is edited to B, the object is the same as a fresh create of B.

The edits are those of the drop-in cases, with a map key and a list member removed, and a value cut short.
"""

import re
from fnmatch import fnmatchcase

import pytest

from stratiform.catalog import RESOURCES
from stratiform.cloud import SERVICES as APIS
from stratiform.values import dig
from tests.drop_in.harness.case import SERVICES, load, resource_cases
from tests.drop_in.harness.compare import Scrubber, json_differences, unordered_keys
from tests.drop_in.harness.edits import META_ARGUMENTS, edits_of, smaller_edits_of
from tests.drop_in.test_coverage import paths_set
from tests.support.driver import Driver

pytestmark = pytest.mark.sweep
EXCEPTIONS = {
    "Removing `*` changes nothing": "Google owns the value of this argument while it is omitted, as with upstream.",
    "An attached disk keeps its key": "Google uses a customer-supplied key only to attach the disk.",
    "The VM gets no external address back": "A VM inherits from its template only when it is created.",
}
"""The warnings with which an edit may leave the object unlike a fresh one, and why."""

SAME_MEANING = {
    ("*.cluster_ipv4_cidr_block", "/14"): "The range that the environment has is of that size.",
    ("*.image_version", "composer-2-airflow-2"): "An alias matches the version that it could have given.",
    ("*.image_version", "composer-latest-airflow-2.10"): "An alias matches the version that it could have given.",
    ("*.performance_monitoring_unit", "None"): "STANDARD is Google's default.",
    ("rrdatas", str(["192.0.2.2", "192.0.2.1"])): "The values of a record set have no order.",
    ("rrdatas", str(["10 MX.example."])): "A domain name has no letter case.",
}
"""The paths and values that only describe the object in other words, and why. Their plan must be empty."""

INCIDENTAL = {
    "lastStopTimestamp": "Some updates stop the VM.",
    "networkInterfaces.macAddress": "It follows from the next free address.",
    "statusHistory": "A cluster lists the states that it has been in.",
    "*.managedGroupConfig.*": "Dataproc picks these names.",
    "*[iI]pv6*Prefix": "Google picks the next free range.",
    "ipv6CidrRange": "Google picks the next free range.",
    "routingConfig.bgpAlwaysCompareMed absent->zero": "Google's default is false.",
    "allowSubnetCidrRoutesOverlap absent->zero": "Google's default is false.",
    "canIpForward absent->zero": "Google's default is false.",
}
"""The parts of an object that may depend on its past, and why."""

CASES = {service: resource_cases(service) for service in SERVICES}
EDITS = {service: [*edits_of(cases), *smaller_edits_of(cases)] for service, cases in CASES.items()}


class Cloud:
    """A sandbox that holds what one case refers to."""

    def __init__(self, sandbox, service):
        self.sandbox, self.cases, self.made = sandbox, {case.address: case for case in CASES[service]}, {}
        # Edited values name things that do not exist, and Google's own refusal is what counts here.
        self.driver = Driver(sandbox.environment, preflight=False)
        self.scrub = Scrubber(CASES[service], getattr(load(service), "RANDOM", ()), [sandbox.url])
        getattr(load(service), "prepare", lambda _: None)(sandbox)

    def config(self, case):
        return self._resolved({name: value for name, value in case.config.items() if name not in META_ARGUMENTS})

    def _resolved(self, value):
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        return re.sub(r"\$\{(\w+\.\w+)\.(\w+)\}", self._attribute, value) if isinstance(value, str) else value

    def _attribute(self, reference):
        if (address := reference[1]) not in self.made:
            self.made[address] = self.driver.create(self.cases[address].type, self.config(self.cases[address]))
        return self.made[address].state[reference[2]]

    def take(self, case, instance):
        """The object as Google has it. It is then deleted."""
        paths = [f"/{case.declaration.service}/v1/{instance.state['id']}", *case.also]
        objects = self.scrub([self.sandbox.api("GET", path) for path in paths])
        if case.declaration.beta_fields:
            in_beta = paths[0].replace("/v1/", f"/{APIS[case.declaration.service].beta}/", 1)
            # Compute shows partner metadata only in the full view.
            view = {"view": "FULL"} if "partner_metadata" in case.declaration.by_path else {}
            objects[0] = _overlaid(self.scrub(self.sandbox.api("GET", in_beta, **view)), objects[0])
        # Google keeps the settings of flow logs that are turned off.
        if dig(objects[0], "logConfig.enable") is False:
            del objects[0]["logConfig"]
        if objects[0].get("deletionProtection"):
            self.sandbox.api("POST", f"{paths[0]}/setDeletionProtection?deletionProtection=false")
        unprotected = {"deletion_policy": "DELETE"} | {"deletion_protection": False}
        instance.state |= {name: value for name, value in unprotected.items() if name in instance.state}
        assert not instance.destroy().errors
        # A new VM would boot from a disk of its name that outlived the old one.
        for path in case.also if objects[0].get("disks") and not objects[0]["disks"][0]["autoDelete"] else ():
            self.sandbox.api("DELETE", path)
        return objects


def _overlaid(beta, v1):
    """An object as v1 shows it, with the fields that only the beta API shows."""
    if isinstance(beta, dict) and isinstance(v1, dict):
        return beta | {key: _overlaid(beta.get(key), value) for key, value in v1.items()}
    return list(map(_overlaid, beta, v1)) if isinstance(beta, list) and len(beta) == len(v1) else v1


def outcome(cloud, edit, instance):
    """What is wrong with one edit, if anything. The instance is destroyed unless the plan alone settles it."""
    case, wanted = edit.case, cloud.config(edit.case.edited({edit.path: edit.value}))
    plan = instance.plan(wanted)
    if any(fnmatchcase(edit.path, path) and str(edit.value) == value for path, value in SAME_MEANING):
        return None if plan.empty else "means the same, but was planned"
    if instance.errors or plan.replace:
        return None
    warnings = [each.summary for each in instance.diagnostics]
    if any(fnmatchcase(warning, pattern) for warning in warnings for pattern in EXCEPTIONS):
        return None
    refused = instance.apply(wanted).errors
    edited = cloud.take(case, instance)
    if refused:
        return None
    fresh = cloud.driver.resource(case.type).apply(wanted)
    if refused := fresh.errors:
        fresh.destroy()
        return f"was accepted, though a create is refused: {refused}"
    found = json_differences(cloud.take(case, fresh), edited, unordered=unordered_keys(case.declaration))
    differences = [each for each in found if not any(fnmatchcase(each[0], pattern) for pattern in INCIDENTAL)]
    return f"left {differences} (fresh, edited), with the warnings {warnings}" if differences else None


@pytest.mark.parametrize("type_name", [name for name in RESOURCES if name.startswith("google_")])
def test_some_case_sets_every_argument(type_name):
    """An argument that no case sets would never be edited."""
    resource = RESOURCES[type_name].resource
    cases = [case for cases in CASES.values() for case in cases if case.type == type_name]
    given = set(paths_set([case.after(step).config for case in cases for step in range(len(case.updates) + 1)]))
    for alias in resource.aliases:
        given |= {path.replace(alias.name, alias.alias_of) for path in given}
    aliases = tuple(alias.path for alias in resource.aliases)
    arguments = [path for path, field in resource.by_path.items() if not field.output and not field.fields]
    assert [path for path in arguments if path not in given and path != "id" and not path.startswith(aliases)] == []


@pytest.mark.parametrize(
    ("service", "case"),
    [pytest.param(service, case, id=case.address) for service, cases in CASES.items() for case in cases],
)
def test_every_edit_has_its_effect(sandbox, service, case):
    cloud, faults = Cloud(sandbox, service), []
    instance = cloud.driver.resource(case.type)
    for edit in (edit for edit in EDITS[service] if edit.case is case):
        if instance.state is None:
            instance = cloud.driver.create(case.type, cloud.config(case))
        with sandbox.malformed():
            if fault := outcome(cloud, edit, instance):
                faults.append(f"{edit.path} = {edit.value!r} {fault}")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
