"""Every argument is patched, replaces or is local, as it is upstream."""

import pytest

from stratiform.catalog import RESOURCES
from tests.drop_in.harness.behaviour import disagreements, table
from tests.drop_in.harness.differences import unexcused


def arguments(type_name):
    fields = RESOURCES[type_name].resource.by_path.values()
    return [field for field in fields if not field.output and field.path.split(".")[0] not in ("id", "timeouts")]


def test_the_table_has_every_shared_type():
    assert table().keys() == {name for name in RESOURCES if name.startswith("google_")}


@pytest.mark.parametrize("type_name", table())
def test_exactly_the_arguments_that_upstream_lacks_are_extras(type_name):
    assert {field.path for field in arguments(type_name) if not field.not_in_upstream} == table()[type_name].keys()


@pytest.mark.parametrize("type_name", table())
def test_declaration_agrees_with_upstream(type_name):
    keys = [key for _, key in unexcused([(type_name, key) for key in disagreements(type_name)])]
    assert not keys, "\n".join(keys)
