"""The random token of a sandbox that runs jobs. While it serves, `sandbox env` finds the token in a private file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.session.shims import RUNS
from stratiform.sandbox.session.sign_in import TOKEN

_FILE = "token"


@contextmanager
def published(data: Path, token: str) -> Iterator[None]:
    """All of the directory becomes private, because the configurations that are mirrored in it get the token too."""
    path = data / RUNS / _FILE
    try:
        path.parent.mkdir(exist_ok=True)
        path.parent.chmod(0o700)
        path.touch(0o600)
        path.write_text(token)
    except OSError as error:
        raise Refusal(f"Cannot write to {data}: {error.strerror}.") from error
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def read(data: Path) -> str:
    """The token of the sandbox that uses the directory, or else the dummy one."""
    try:
        return (data / RUNS / _FILE).read_text()
    except (FileNotFoundError, NotADirectoryError):
        return TOKEN
    except OSError as error:
        raise Refusal(f"Cannot read the sandbox's token in {data}: {error.strerror}.") from error
