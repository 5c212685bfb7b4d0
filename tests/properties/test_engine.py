"""What holds for every configuration of every type."""

import json
import os

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from stratiform.catalog import RESOURCES
from stratiform.engine.equivalence import accepts
from stratiform.engine.validate import validate
from stratiform.schema import Kind, Read
from stratiform.services.dataproc.cluster.paths import LIFETIMES
from stratiform.values import UNKNOWN, clone, describe, known, lookup
from tests.properties.configurations import candidates, configurations
from tests.properties.echo import BOOT_DISK, echoed
from tests.properties.responses import SCHEMAS, response, thinned
from tests.support.driver import expand, text_of

pytestmark = pytest.mark.sweep
every_type = pytest.mark.parametrize("type_name", RESOURCES)
seeded = settings(
    max_examples=int(os.environ.get("STRATIFORM_EXAMPLES", "15")),
    derandomize=True,
    database=None,
    # Shrinking a configuration takes minutes, and a failure names the argument anyway.
    phases=[Phase.generate],
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
_PYTHON_TYPES = {Kind.TEXT: str, Kind.INTEGER: int, Kind.NUMBER: int | float, Kind.FLAG: bool, Kind.MAP: dict}


def created(data, type_name):
    """A resource and its configuration, which no plan refused."""
    config = data.draw(configurations(RESOURCES[type_name].resource))
    instance = echoed(type_name)
    instance.plan(config)
    assume(not instance.errors)
    instance.apply(config)
    assert not instance.errors
    assert not instance.warnings.count("could not be read back"), instance.warnings
    return instance, config


def changes(plan):
    return [(describe(change.path), change.old, change.new) for change in plan.changes]


def broken_promises(planned, later, path=()):
    """Where a value that a plan knew turned out otherwise."""
    if isinstance(planned, dict) and isinstance(later, dict) and planned.keys() == later.keys():
        return [found for key in planned for found in broken_promises(planned[key], later[key], (*path, key))]
    if isinstance(planned, list) and isinstance(later, list) and len(planned) == len(later):
        return [
            found
            for n, both in enumerate(zip(planned, later, strict=True))
            for found in broken_promises(*both, (*path, n))
        ]
    return [] if planned is UNKNOWN or planned == later else [(describe(path), planned, later)]


def argument_paths(fields, config, above=()):
    for field in fields:
        value = config[field.name]
        if field.output or field.alias_of or field.path in ("id", "timeouts"):
            continue
        yield field, (*above, field.name)
        if field.fields and value:
            for index, item in enumerate(value):
                yield from argument_paths(field.fields, item, (*above, field.name, index))


def only_unreported(change):
    """Whether all that differs is what Google never reports, such as the key in a list of attached disks."""
    field = change.field
    if field.key and known(change.new):
        reported = field._replace(fields=tuple(each for each in field.fields if each.read is not Read.NEVER))
        return accepts(reported, change.new, change.old)
    return field.read is Read.NEVER


def assert_well_typed(fields, state):
    assert state.keys() == {field.name for field in fields}
    for field in fields:
        value = state[field.name]
        if value is not None and field.kind is not Kind.OBJECT:
            assert isinstance(value, _PYTHON_TYPES.get(field.kind, list)), (field.path, value)
            for item in value if field.fields and isinstance(value, list) else ():
                assert_well_typed(field.fields, item)


@every_type
def test_every_argument_can_be_drawn(type_name):
    fields = RESOURCES[type_name].resource.by_path.values()
    assert not [field.path for field in fields if not field.output and not field.fields and not candidates(field)]


@every_type
@seeded
@given(data=st.data())
def test_a_create_keeps_its_promises_and_the_next_plan_is_empty(type_name, data):
    """The driver checks that no unknown survives the apply."""
    instance, config = created(data, type_name)
    assert not broken_promises(echoed(type_name).plan(config).planned, instance.state)
    plan = instance.plan(config)
    assert not instance.errors
    assert plan.empty, changes(plan)


@every_type
@seeded
@given(data=st.data())
def test_planning_twice_gives_the_same_plan(type_name, data):
    instance, _ = created(data, type_name)
    config = data.draw(configurations(instance.handler.resource))
    first, second = instance.plan(config), instance.plan(config)
    assert (first.planned, first.replace, first.private) == (second.planned, second.replace, second.private)


@every_type
@seeded
@given(data=st.data())
def test_any_edit_settles_in_one_apply(type_name, data):
    instance, config = created(data, type_name)
    fields = instance.handler.resource.fields
    config, other = expand(fields, config), expand(fields, data.draw(configurations(instance.handler.resource)))
    shared = {path for _, path in argument_paths(fields, other)}
    paths = [
        path
        for _, path in argument_paths(fields, config)
        if path in shared and lookup(config, path) != lookup(other, path)
    ]
    assume(paths)
    path = data.draw(st.sampled_from(paths))
    lookup(config, path[:-1])[path[-1]] = lookup(other, path)
    instance.plan(config)
    assume(not instance.errors and not echoed(type_name).apply(config).errors)
    instance.converge(config)


@every_type
@seeded
@given(data=st.data())
def test_a_matching_configuration_neither_replaces_nor_writes_after_an_import(type_name, data):
    original, config = created(data, type_name)
    imported = echoed(type_name, sharing=original)
    plan = imported.import_(original.state["id"]).plan(config)
    assert not imported.errors
    assert not plan.replace, changes(plan)
    imported.converge(config)
    sent = [change for change in plan.changes if change.field.api and not only_unreported(change)]
    # A lifetime cannot be read back, and recording it in state takes the place of the time that Google made of it.
    assert not [change.path for change in sent if change.new or change.field.name not in LIFETIMES.values()]


@every_type
@seeded
@given(data=st.data(), exists=st.booleans())
def test_any_argument_may_be_unknown_at_plan(type_name, data, exists):
    instance, config = created(data, type_name)
    instance, resource = (instance if exists else echoed(type_name)), instance.handler.resource
    final = instance.plan(config)
    config = expand(resource.fields, config)
    for field, path in data.draw(
        st.lists(st.sampled_from(list(argument_paths(resource.fields, config))), min_size=4, max_size=8)
    ):
        vague = clone(config)
        lookup(vague, path[:-1])[path[-1]] = UNKNOWN
        assert not text_of(validate(resource, vague), "error"), field.path
        plan, _ = instance._plan(instance._lifecycle({}), vague, instance.state, instance.private)
        assert not instance.errors, field.path
        # Terraform stops an apply whose second plan contradicts the first.
        if not plan.replace:
            assert not broken_promises(plan.planned, final.planned), field.path


@pytest.mark.parametrize("type_name", SCHEMAS)
@seeded
@given(data=st.data(), random=st.randoms(use_true_random=True))
def test_any_response_decodes(type_name, data, random):
    instance, config = created(data, type_name)
    stored, whole = instance.state, json.loads(instance.handler.live)
    whole.pop(BOOT_DISK, None)
    for live in ({}, thinned(whole, random), thinned(whole, random), *(response(type_name, random) for _ in range(3))):
        instance.state, instance.handler.live = clone(stored), json.dumps(live)
        for each in (instance, echoed(type_name, sharing=instance).import_(stored["id"])):
            each.refresh()
            assert not each.errors, live
            assert_well_typed(each.handler.resource.fields, each.state)
            assert each.plan(config).planned
