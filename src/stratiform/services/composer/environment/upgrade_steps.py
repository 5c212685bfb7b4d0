"""Image upgrades. Google builds the new image with whatever packages and settings the environment has at the time."""

import re
from typing import NamedTuple

from stratiform.cloud import ApiError, OperationFailed
from stratiform.engine import Lookup, PatchRequest, Transition
from stratiform.engine.steps import AnyStep, Expanding
from stratiform.schema import Patch
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.image import is_downgrade
from stratiform.services.composer.environment.methods import CHECK_UPGRADE, OVERRIDES, PACKAGES, VARIABLES
from stratiform.values import Json, Problem, as_map

_UNTOUCHED = "Nothing was changed."


class Verdict(NamedTuple):
    """Google's words on what stands in the way. Each is empty if nothing does."""

    packages: str = ""
    settings: str = ""

    @property
    def reasons(self) -> str:
        return "\n".join(filter(None, self))


def prepare_upgrade(update: Transition, lookup: Lookup) -> Expanding:
    """Have Google check the upgrade, and send first the other changes that it needs. Raises if it cannot succeed."""
    image = paths.IMAGE.text(update.planned)

    def refusal(reasons: str, outcome: str) -> Problem:
        return Problem(f"The environment cannot be upgraded to {image}", f"{reasons}\n\n{outcome}", paths.IMAGE.path)

    # The check is documented only for upgrades, so Google alone judges a rollback.
    verdict = Verdict() if is_downgrade(paths.IMAGE.of(update.prior), image) else _check(lookup, image)
    if not verdict.reasons:
        return
    pins = _steps(update, PACKAGES) if verdict.packages else []
    settings = _steps(update, OVERRIDES) + _steps(update, VARIABLES) if verdict.settings else []
    if verdict.packages and not (pins and _changes_a_suspect(update, verdict.packages)):
        advice = "Change or remove the conflicting entries of `pypi_packages`, with the upgrade or before it."
        raise refusal(verdict.reasons, f"{_UNTOUCHED} {advice}")
    if verdict.settings and not settings:
        raise refusal(verdict.reasons, f"{_UNTOUCHED} Change those settings, with the upgrade or before it.")
    for step in pins:
        try:
            yield step
        except OperationFailed as failure:
            reasons = (
                f"Neither order works. The new image refuses the old packages:\n{verdict.packages}\n\n"
                f"The old image refuses the new packages:\n{failure.detail}"
            )
            advice = "Remove the conflicting packages, upgrade, and then add them again."
            raise refusal(reasons, f"{_UNTOUCHED} {advice}") from None
    for step in settings:
        yield step
    if reasons := _check(lookup, image).reasons:
        outcome = "The new packages or settings were applied first, and conflict too. The image is unchanged."
        raise refusal(reasons, outcome)


def _steps(update: Transition, patch: Patch) -> list[AnyStep]:
    request = PatchRequest(update, patch, tuple(change for change in update.changes if change.field.update is patch))
    return [request.step(), request.record()] if request.changes else []


def _changes_a_suspect(update: Transition, build_log: str) -> bool:
    """Whether the update changes a package that the log names. Google cannot check packages before they are sent."""
    old, new = (as_map(paths.PACKAGES.of(state)) for state in (update.prior, update.planned))
    words = {_canonical(word) for word in re.findall(r"\w(?:[\w.-]*\w)?", build_log)}
    suspects = [name for name in old if _canonical(name) in words]
    return not suspects or any(new.get(name) != old[name] for name in suspects)


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _check(lookup: Lookup, image: str) -> Verdict:
    try:
        operation = lookup.ask(CHECK_UPGRADE, Json({"imageVersion": image}))
    except ApiError as error:
        if error.status != 403 or error.throttled:
            raise
        lookup.diagnostics.warn("The upgrade goes ahead unchecked", error.detail)
        return Verdict()
    return _verdict(lookup, Json(operation.get("response") or {}))


def _verdict(lookup: Lookup, result: Json) -> Verdict:
    blocking = []
    for conflict in result.get("configConflicts") or ():
        message = conflict.get("message") or "A setting does not suit the new image."
        if conflict.get("type") == "BLOCKING":
            blocking.append(message)
        else:
            lookup.diagnostics.warn("A setting may not suit the new image", message)
    log = ""
    if result.get("containsPypiModulesConflict") == "CONFLICT":
        log = result.get("pypiConflictBuildLogExtract") or "The installed packages conflict with it."
        log += f"\nBuild log: {result['buildLogUri']}" if result.get("buildLogUri") else ""
    return Verdict(log, "\n".join(blocking))
