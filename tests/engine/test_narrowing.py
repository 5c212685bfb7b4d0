"""Reading a value as the type of its field."""

import subprocess
import sys

import pytest

from stratiform import values
from stratiform.values import UNKNOWN

BLANKS = {
    values.as_text: "",
    values.as_integer: 0,
    values.as_list: [],
    values.as_map: {},
    values.as_object: {},
    values.as_strings: [],
    values.as_text_map: {},
    values.as_blocks: [],
}
MISTAKES = """
from stratiform.values import Json, State, as_text

def send(body: Json) -> None: ...

def hook(config: State) -> None:
    as_text(config["name"]).lower()
    config["name"].lower()
    send(config)
"""


@pytest.mark.parametrize("narrow", BLANKS)
def test_null_and_unknown_read_as_blank_and_another_type_is_a_bug(narrow):
    assert narrow(None) == narrow(UNKNOWN) == BLANKS[narrow]
    with pytest.raises(TypeError):
        narrow(1 if narrow is values.as_text else "text")


def test_what_becomes_of_the_unknown_parts_of_a_collection():
    block = {"a": UNKNOWN, "b": "x", "c": None}
    assert values.as_map(block) is values.as_blocks([block])[0] is block
    assert values.as_text_map(block) == {"b": "x"}
    assert values.as_strings(list(block.values())) == ["x"]
    assert values.as_blocks([UNKNOWN, block]) == []
    assert list(values.known_blocks([UNKNOWN, block])) == [(1, block)]


@pytest.mark.sweep
def test_mypy_refuses_a_value_that_may_be_unknown_and_a_state_as_a_request(tmp_path):
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    found = subprocess.run([sys.executable, "-m", "mypy", "mistakes.py"], cwd=tmp_path, capture_output=True, text=True)
    assert {line.split(":")[1] for line in found.stdout.splitlines() if ": error:" in line} == {"8", "9"}
