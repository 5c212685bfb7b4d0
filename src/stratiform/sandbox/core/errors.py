"""Errors, and the shapes in which Google's services answer with them."""

from enum import Enum
from typing import Any

# HTTP code to canonical status and legacy reason.
_NAMES = {
    400: ("INVALID_ARGUMENT", "invalid"),
    401: ("UNAUTHENTICATED", "authError"),
    403: ("PERMISSION_DENIED", "forbidden"),
    404: ("NOT_FOUND", "notFound"),
    409: ("ALREADY_EXISTS", "alreadyExists"),
    412: ("FAILED_PRECONDITION", "conditionNotMet"),
    429: ("RESOURCE_EXHAUSTED", "rateLimitExceeded"),
    500: ("INTERNAL", "internalError"),
    501: ("UNIMPLEMENTED", "notImplemented"),
    502: ("UNAVAILABLE", "backendError"),
    503: ("UNAVAILABLE", "backendError"),
    504: ("DEADLINE_EXCEEDED", "backendError"),
}
_RPC_CODES = (
    *("OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS"),
    *("PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED"),
    *("INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"),
)


class ErrorShape(Enum):
    LEGACY = "`errors` only: Compute, DNS, Storage"
    STATUS = "`status` only: Dataproc, Composer"
    BOTH = "both: GKE"


class ApiError(Exception):
    """Raising one answers the request with it, and undoes whatever the handler stored."""

    def __init__(self, code: int, message: str, *, reason: str | None = None, status: str | None = None) -> None:
        super().__init__(message)
        usual_status, usual_reason = _NAMES.get(code, _NAMES[400 if code < 500 else 500])
        self.code = code
        self.message = message
        self.status = status or usual_status
        self.reason = reason or usual_reason
        self.explained = False
        """Whether a service that has no `errors` list gives the reason in `details`."""

    def body(self, shape: ErrorShape) -> dict[str, Any]:
        error: dict[str, Any] = {"code": self.code, "message": self.message}
        if shape is not ErrorShape.STATUS:
            error["errors"] = [{"message": self.message, "domain": "global", "reason": self.reason}]
        if shape is not ErrorShape.LEGACY:
            error["status"] = self.status
        if shape is ErrorShape.STATUS and self.explained:
            cause = {"reason": self.reason, "domain": "googleapis.com"}
            error["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", **cause}]
        return {"error": error}

    def rpc_status(self) -> dict[str, Any]:
        """As the `error` of a long-running operation."""
        return {"code": _RPC_CODES.index(self.status), "message": self.message}


class NotServed(ApiError):
    """The sandbox lacks an API, a method or a feature.

    The code is 400 because clients retry a 501, and take a 403 for a missing permission and a 404 for a deleted object.
    """

    def __init__(self, what: str, call: str = "") -> None:
        named = f"{what} ({call})" if call else what
        message = f"The Stratiform sandbox does not implement {named}. Nothing was sent to Google Cloud."
        super().__init__(400, message, reason="notImplemented", status="UNIMPLEMENTED")
        self.what = what


def invalid(message: str, reason: str | None = None) -> ApiError:
    return ApiError(400, message, reason=reason)


def failed_precondition(message: str, reason: str = "failedPrecondition") -> ApiError:
    return ApiError(400, message, reason=reason, status="FAILED_PRECONDITION")


def not_found(message: str) -> ApiError:
    return ApiError(404, message)


def already_exists(message: str) -> ApiError:
    return ApiError(409, message)


def unimplemented(what: str) -> ApiError:
    return NotServed(what)
