import sys

from stratiform.sandbox.core.processes import Command, Process
from tests.sandbox.dataproc.workloads import until

HALTING = """
import os, time
os.write(1, b"is sec")
while not os.path.exists("go"):
    time.sleep(0.01)
os.write(1, b"ret, not sec")
raise SystemExit(3)
"""


def test_a_token_that_is_written_in_two_parts_is_hidden_and_nothing_else_is_lost(tmp_path):
    process = Process(lambda home: Command([sys.executable, "-c", HALTING], tmp_path, {}), "secret")
    assert until(lambda: b"".join(process.new_output())) == b"is "
    (tmp_path / "go").touch()
    until(lambda: process.has_ended)
    assert process.stop() == 3
    assert b"".join(process.new_output()) == b"[token], not sec"
    process.close()
