"""Holds the service tests to the exact writes and private state that were recorded for them.

Each test file has a file of the same name in the folder `golden` beside it. After a deliberate change, run the tests
with `--record-golden` (and without `-n`), and read the diff. A test that has no entry is not compared.
"""

import json
import re
from urllib.parse import urlsplit

import pytest

from stratiform.cloud.transport import Transport
from stratiform.sandbox.server.versions import served_path
from tests.support import driver
from tests.support.sandbox import READS

_HEADING = "## "
_RANDOM = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UUID",
    r'(?<=ingerprint":")[^"]+': "FINGERPRINT",
    r"operation-[-0-9a-f]+": "OPERATION",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)": "TIME",
    r"\d{18}[0-9a-f]{8}": "SUFFIX",
    r"\d{9,}": "NUMBER",
    r"127\.0\.0\.1:\d+": "SANDBOX",
}
_LONGEST_LINE = 2000


def pytest_addoption(parser):
    parser.addoption("--record-golden", action="store_true", help="rewrite the golden entries of the tests that run")


def entries(path):
    """From each test's name to its recorded lines."""
    sections = path.read_text().split(f"\n{_HEADING}")[1:] if path.exists() else []
    return {name: lines for name, *lines in map(str.splitlines, sections)}


def _line(*parts):
    texts = (
        part if isinstance(part, str) else json.dumps(part, sort_keys=True, separators=",:") for part in parts if part
    )
    line = " ".join(texts)
    for pattern, name in _RANDOM.items():
        line = re.sub(pattern, name, line)
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}... ({len(line)} characters)"


def _watch(monkeypatch):
    lines = []
    exchange, apply = Transport.exchange, driver.Instance._apply

    def add(line):
        # How often a request is retried depends on timing.
        if [line] != lines[-1:]:
            lines.append(line)

    def watched_exchange(self, method, url, query, body, *rest, **options):
        if method != "GET" and not url.endswith(READS):
            path = served_path(urlsplit(url).path)
            add(_line(method, path, {name: value for name, value in query.items() if value}, body))
        return exchange(self, method, url, query, body, *rest, **options)

    def watched_apply(self, *arguments):
        apply(self, *arguments)
        private = json.loads(self.private or "{}").get("stratiform", {})
        if self.state is not None:
            add(_line("private", {key: value for key, value in private.items() if value and key != "version"}))

    monkeypatch.setattr(Transport, "exchange", watched_exchange)
    monkeypatch.setattr(driver.Instance, "_apply", watched_apply)
    return lines


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    # What a test builds from the recordings must stay outside the repository.
    if "services" not in item.path.parts or item.path.stem.startswith(("test_recording", "test_recorded")):
        return (yield)
    path = item.path.parent / "golden" / f"{item.path.stem}.txt"
    with pytest.MonkeyPatch.context() as monkeypatch:
        lines = _watch(monkeypatch)
        result = yield
    recorded = entries(path)
    if item.config.getoption("--record-golden") and lines:
        recorded[item.name] = lines
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join("\n".join(["", _HEADING + name, *recorded[name], ""]) for name in sorted(recorded)))
    elif item.name in recorded:
        assert lines == recorded[item.name], f"This differs from {path.name}. If you meant it, use --record-golden."
    return result
