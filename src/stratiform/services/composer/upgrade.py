"""Image upgrades. Google builds the new image with whatever packages and settings the environment has at the time."""

import re
from typing import NamedTuple

from stratiform.cloud import ApiError, OperationFailed, operations, writes
from stratiform.engine import Call, Update
from stratiform.schema import Response
from stratiform.services.composer.image import is_downgrade
from stratiform.services.composer.packages import packages
from stratiform.services.composer.patches import OVERRIDES, PACKAGES, VARIABLES
from stratiform.values import Json, Problem

_UNTOUCHED = "Nothing was changed."


class Verdict(NamedTuple):
    """Google's words on what stands in the way. Each is empty if nothing does."""

    packages: str = ""
    settings: str = ""

    @property
    def reasons(self) -> str:
        return "\n".join(filter(None, self))


def clear_the_way(upgrade: Update, others: list[Update]) -> list[Update]:
    """Send first whichever other changes the upgrade needs, and return those. Raises if it cannot succeed."""
    call, target = upgrade.call, upgrade.changes[0]

    def refusal(reasons: str, outcome: str) -> Problem:
        return Problem(f"The environment cannot be upgraded to {target.new}", f"{reasons}\n\n{outcome}", target.path)

    # The check is documented only for upgrades, so Google alone judges a rollback.
    verdict = Verdict() if is_downgrade(target.old, target.new) else _check(call, target.new)
    if not verdict.reasons:
        return []
    pins = [update for update in others if update.patch is PACKAGES and verdict.packages]
    settings = [update for update in others if update.patch in (OVERRIDES, VARIABLES) and verdict.settings]
    if verdict.packages and not (pins and _changes_a_suspect(call, verdict.packages)):
        advice = "Change or remove the conflicting entries of `pypi_packages`, with the upgrade or before it."
        raise refusal(verdict.reasons, f"{_UNTOUCHED} {advice}")
    if verdict.settings and not settings:
        raise refusal(verdict.reasons, f"{_UNTOUCHED} Change those settings, with the upgrade or before it.")
    for update in pins:
        try:
            update.send()
        except OperationFailed as failure:
            reasons = (
                f"Neither order works. The new image refuses the old packages:\n{verdict.packages}\n\n"
                f"The old image refuses the new packages:\n{failure.detail}"
            )
            advice = "Remove the conflicting packages, upgrade, and then add them again."
            raise refusal(reasons, f"{_UNTOUCHED} {advice}") from None
    for update in settings:
        update.send()
    if reasons := _check(call, target.new).reasons:
        outcome = "The new packages or settings were applied first, and conflict too. The image is unchanged."
        raise refusal(reasons, outcome)
    return pins + settings


def _changes_a_suspect(call: Call, build_log: str) -> bool:
    """Google cannot check pins that are not installed, but its log tells when the new ones could not help."""
    old, new = packages(call.prior), packages(call.state)
    words = {_canonical(word) for word in re.findall(r"\w(?:[\w.-]*\w)?", build_log)}
    suspects = [name for name in old if _canonical(name) in words]
    return not suspects or any(new.get(name) != old[name] for name in suspects)


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _check(call: Call, image: str) -> Verdict:
    path = f"{call.path}:checkUpgrade"
    try:
        answer = call.api.ask("POST", path, {"imageVersion": image})
    except ApiError as error:
        if error.status != 403 or error.throttled:
            raise
        call.diagnostics.warn("The upgrade goes ahead unchecked", error.detail)
        return Verdict()
    operation = operations.operation_in(answer, Response.OPERATION, path)
    if operation is None:
        raise Problem("The upgrade could not be checked", f"POST {path} answered with no operation.")
    return _verdict(call, writes.finish(call.api, operation, None).get("response") or {})


def _verdict(call: Call, result: Json) -> Verdict:
    blocking = []
    for conflict in result.get("configConflicts") or ():
        message = conflict.get("message") or "A setting does not suit the new image."
        if conflict.get("type") == "BLOCKING":
            blocking.append(message)
        else:
            call.diagnostics.warn("A setting may not suit the new image", message)
    log = ""
    if result.get("containsPypiModulesConflict") == "CONFLICT":
        log = result.get("pypiConflictBuildLogExtract") or "The installed packages conflict with it."
        log += f"\nBuild log: {result['buildLogUri']}" if result.get("buildLogUri") else ""
    return Verdict(log, "\n".join(blocking))
