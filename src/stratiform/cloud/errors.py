"""Failures of a call or an operation, worded for the user."""

import json
import re
from typing import Any

from stratiform.schema.spelling import segment_after
from stratiform.values import Json, Problem

_RATE_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"}
_BUSY = {"operationInProgress", "resourceNotReady", "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"}
_DISABLED = {"accessNotConfigured", "SERVICE_DISABLED"}


class Interrupted(Problem):
    def __init__(self) -> None:
        super().__init__("Interrupted", "Stopped waiting for Google.")


class TimedOut(Problem):
    pass


class OperationFailed(Problem):
    def __init__(self, operation: str, error: Json) -> None:
        entries = _objects(error.get("errors")) or [error]
        self.codes = {str(entry.get("code")) for entry in entries}
        self.reason = "\n".join(map(_explain, entries))
        super().__init__("Google could not finish the operation", f"{self.reason}\n\nOperation: {operation}")


class ApiError(Problem):
    """A call that failed. `error` is Google's own error object, if the reply held one; status 0 means no reply."""

    def __init__(
        self, method: str, url: str, status: int, error: Json | None, trouble: str = "", retry_after: float = 0
    ) -> None:
        self.status = status
        self.from_google = error is not None
        self.retry_after = retry_after
        error = error or Json({})
        self.reasons = {str(item.get("reason")) for key in ("errors", "details") for item in _objects(error.get(key))}
        self.message = trouble or _innermost(str(error.get("message", "")))
        summary = f"Google answered {status}" if status else "Google could not be reached"
        advice = ""
        if self.reasons & _DISABLED:
            summary, advice = "The API is not enabled", _how_to_enable(url, error)
        elif status == 401:
            summary = "Google refused the credentials"
            advice = "Give a fresh `access_token` or key, or run `gcloud auth application-default login`."
        call = f"{method} {url} answered {status}" if status else f"{method} {url}"
        super().__init__(summary, f"{call}: {self.message}\n\n{advice}".strip())

    def add_advice(self, advice: str) -> None:
        """Add a paragraph that only a caller can write, such as where the credentials came from."""
        self.detail = f"{self.detail}\n\n{advice}".strip()
        self.args = (f"{self.summary}: {self.detail}",)

    @property
    def not_found(self) -> bool:
        """A proxy's or a wrong endpoint's 404 page says nothing about the object."""
        return self.status == 404 and self.from_google

    @property
    def busy(self) -> bool:
        """Whether other operations must end before Google takes the call."""
        return bool(self.reasons & _BUSY)

    @property
    def throttled(self) -> bool:
        return self.status == 429 or self.busy or bool(self.reasons & _RATE_LIMITS)

    @property
    def uncertain(self) -> bool:
        """Whether Google may have done the work all the same."""
        return self.status < 300 or (self.status >= 500 and self.status != 501)

    @property
    def transient(self) -> bool:
        return self.throttled or self.uncertain


class NotSent(ApiError):
    """A call that never reached the API, because signing in or connecting failed. Google has done no work for it."""

    def __init__(self, method: str, url: str, trouble: str, *, advice: str = "", transient: bool = False) -> None:
        super().__init__(method, url, 0, None, trouble)
        self.add_advice(advice)
        self._transient = transient

    @property
    def uncertain(self) -> bool:
        return False

    @property
    def transient(self) -> bool:
        return self._transient


def _objects(value: Any) -> list[Json]:
    return [Json(item) for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _innermost(message: str) -> str:
    """Services pass on each other's errors as JSON inside their own message."""
    for quoted in reversed(
        re.findall(r'"(?:message|ResourceErrorMessage)"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")', message)
    ):
        if inner := json.loads(quoted, strict=False):
            return _innermost(inner)
    return message


def _explain(error: Json) -> str:
    lines = [_innermost(str(error.get("message", "Google gave no reason.")))]
    for detail in _objects(error.get("errorDetails")):
        if quota := detail.get("quotaInfo"):
            lines.append(f"Quota {quota.get('metricName')} has a limit of {quota.get('limit')}.")
    for detail in _objects(error.get("details")):
        if reason := detail.get("message") or detail.get("detail"):
            lines.append(_innermost(str(reason)))
    return "\n".join(dict.fromkeys(lines))


def _how_to_enable(url: str, error: Json) -> str:
    facts = {key: value for item in _objects(error.get("details")) for key, value in item.get("metadata", {}).items()}
    project = segment_after(facts.get("consumer") or url, "projects")
    return f"Run `gcloud services enable {facts.get('service') or url.split('/')[2]} --project {project}`."
