"""Faults that a user asks for, to see how a client copes."""

import re
from dataclasses import dataclass, fields
from typing import Any

from stratiform.sandbox.core import ApiError, Json, Reply, invalid

ACTIONS = ("error", "lose_response", "fail_operation", "stall_operation", "drop_connection", "garble")
GARBLINGS = ("html", "cut_short", "empty")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_HTML = b"<!DOCTYPE html>\n<html><title>Server Error</title><p>The server could not complete your request.</html>\n"


@dataclass
class Fault:
    action: str = "error"
    method: str | None = None
    path: str = ""
    times: int | None = None
    skip: int = 0
    status: int | None = None
    reason: str | None = None
    message: str | None = None
    retry_after: int | None = None
    reply: str = "html"

    def error(self) -> ApiError:
        failing = self.action == "fail_operation"
        message = self.message or f"The {'operation' if failing else 'request'} failed because of a sandbox fault."
        error = ApiError(self.status or (500 if failing else 503), message, reason=self.reason)
        error.explained = self.reason is not None
        return error

    def garbled(self, reply: Reply) -> Reply:
        status = self.status or reply.status
        if self.reply == "html":
            return Reply(_HTML, status, media_type="text/html")
        kept = len(reply.content) // 2 if self.reply == "cut_short" else 0
        return Reply(reply.content[:kept], status, media_type=reply.media_type)


class Faults:
    def __init__(self) -> None:
        self.waiting: list[Fault] = []

    def add(self, given: Json) -> Fault:
        known = [field.name for field in fields(Fault)]
        if unknown := sorted(set(given) - set(known)):
            raise invalid(f"A fault has no field '{unknown[0]}'. Its fields are {', '.join(known)}.")
        fault = Fault(**{name: value for name, value in given.items() if value not in (None, "")})
        _check(fault)
        self.waiting.append(fault)
        return fault

    def take(self, method: str, path: str) -> Fault | None:
        """Use up one turn of the oldest fault that matches."""
        for at, fault in enumerate(self.waiting):
            if fault.method not in (None, method) or not re.search(fault.path, path):
                continue
            # Reads and polls start no operation, so they leave such a fault for the write that does.
            if fault.action.endswith("_operation") and (method == "GET" or path.endswith("/wait")):
                continue
            if fault.skip:
                fault.skip -= 1
                continue
            if fault.times is not None:
                fault.times -= 1
                if fault.times == 0:
                    del self.waiting[at]
            return fault
        return None


def _check(fault: Fault) -> None:
    for name in ("action", "method", "path", "reason", "message", "reply"):
        if not isinstance(getattr(fault, name), str | None):
            raise invalid(f"A fault's {name} must be a string.")
    fault.method = fault.method and fault.method.upper()
    for name, allowed in (("action", ACTIONS), ("method", _METHODS), ("reply", GARBLINGS)):
        if getattr(fault, name) not in (None, *allowed):
            raise invalid(f"A fault's {name} must be one of {', '.join(allowed)}.")
    _check_range("status", fault.status, 200 if fault.action == "garble" else 400, 599)
    _check_range("times", fault.times, 1, 10**9)
    _check_range("skip", fault.skip, 0, 10**9)
    _check_range("retry_after", fault.retry_after, 0, 10**9)
    try:
        re.compile(fault.path)
    except (re.error, RecursionError, OverflowError) as error:
        raise invalid(f"A fault's path must be a regular expression: {error}.") from None


def _check_range(name: str, value: Any, lowest: int, highest: int) -> None:
    if value is not None and not (type(value) is int and lowest <= value <= highest):
        raise invalid(f"A fault's {name} must be a whole number from {lowest} to {highest}.")
