"""What we tell the user."""

from typing import Literal, NamedTuple

from stratiform.values.paths import Path


class Diagnostic(NamedTuple):
    severity: Literal["error", "warning"]
    summary: str
    detail: str = ""
    path: Path = ()


def error(summary: str, detail: str = "", path: Path = ()) -> Diagnostic:
    return Diagnostic("error", summary, detail, path)


def warning(summary: str, detail: str = "", path: Path = ()) -> Diagnostic:
    return Diagnostic("warning", summary, detail, path)


class Problem(Exception):
    """A failure that the user can act on. Any other exception is a bug of ours."""

    def __init__(self, summary: str, detail: str = "", path: Path = ()) -> None:
        super().__init__(f"{summary}: {detail}" if detail else summary)
        self.summary = summary
        self.detail = detail
        self.path = path


class Doubt(Problem):
    """A value that Google may well refuse, though we cannot be sure.

    It is a warning, so that Google decides. It is an error only where a replacement would delete the object first.
    """


class Diagnostics(list[Diagnostic]):
    def error(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self.append(Diagnostic("error", summary, detail, path))

    def warn(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self.append(Diagnostic("warning", summary, detail, path))

    def report(self, failure: Exception) -> None:
        if isinstance(failure, Problem):
            self.error(failure.summary, failure.detail, failure.path)
            return
        import traceback

        place = traceback.extract_tb(failure.__traceback__)[-1]
        # The exception's own text is left out, since it may quote a secret.
        where = f"{type(failure).__name__} in {place.name} ({place.filename.rpartition('/')[2]}:{place.lineno})"
        self.error("Stratiform hit a bug of its own", f"{where}. Please report it, with the resource's configuration.")

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self)
