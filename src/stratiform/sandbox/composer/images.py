"""Image versions: aliases, which moves are allowed, and what conflicts with an image."""

import operator
import re
from typing import NamedTuple

from stratiform.sandbox.core import Json, invalid, timestamp
from stratiform.sandbox.protojson import at

Version = tuple[int, ...]

DEFAULT = "composer-3-airflow-2"
ROLLBACK_TARGETS = "config.softwareConfig.imageVersionRollbackTargets"
NEWEST_COMPOSER = {1: "1.20.12", 2: "2.17.3", 3: "3"}
NEWEST_BUILD = 14
# What aliases resolve to, oldest first. A version that is spelled out in full need not be listed.
AIRFLOW = {
    1: ("1.10.15", "2.1.4", "2.2.5", "2.3.4", "2.4.3"),
    2: ("2.1.4", "2.2.5", "2.3.4", "2.4.3", "2.5.3", "2.6.3", "2.7.3", "2.9.3", "2.10.5", "2.11.1"),
    3: ("2.7.3", "2.9.3", "2.10.5", "2.11.1", "3.1.7"),
}
PAST_RELEASES = ("composer-1.17.10-airflow-1.10.15", "composer-2.9.7-airflow-2.9.3", "composer-2.11.3-airflow-2.10.2")
IMAGE = re.compile(
    r"composer-(latest|[123]|[12]\.\d{1,3}\.\d{1,3}(?:-preview\.\d{1,3})?)"
    r"-airflow-(\d(?:\.\d{1,3}){0,2})(?:-build\.(\d{1,4}))?"
)

# No package is really installed, so these names stand for the ones that cause trouble.
CONFLICTING_PACKAGE = "sandbox-conflict"
AIRFLOW_BOUND_PACKAGE = "sandbox-requires-airflow"
CONFLICTING_OVERRIDES = {"sandbox-blocking_conflict": "BLOCKING", "sandbox-conflict": "NON_BLOCKING"}
COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}


def numbers(version: str) -> Version:
    return tuple(int(part) for part in version.partition("-")[0].split("."))


class Image(NamedTuple):
    composer: str
    airflow: str
    build: int | None

    @property
    def major(self) -> int:
        return numbers(self.composer)[0]

    def __str__(self) -> str:
        build = "" if self.build is None else f"-build.{self.build}"
        return f"composer-{self.composer}-airflow-{self.airflow}{build}"


def resolve(version: str) -> Image:
    if match := IMAGE.fullmatch(version or DEFAULT):
        composer, airflow, build = match.groups()
        if composer == "latest":
            composer = "1" if airflow.startswith("1") else "3"
        major, wanted = numbers(composer)[0], numbers(airflow)
        spelled_out = len(wanted) == 3
        prefix = wanted[:1] if spelled_out else wanted
        known = [name for name in AIRFLOW[major] if numbers(name)[: len(prefix)] == prefix]
        if known and (major == 3 or build is None):
            return Image(
                composer if "." in composer else NEWEST_COMPOSER[major],
                airflow if spelled_out else known[-1],
                int(build or NEWEST_BUILD) if major == 3 else None,
            )
    raise invalid(f"Image version '{version}' is not supported.")


def image_of(environment: Json) -> Image:
    return resolve(at(environment, "config.softwareConfig.imageVersion", ""))


def catalogue(*, past: bool) -> set[Image]:
    """The images that aliases resolve to, and a sample of the older ones."""
    newest = {resolve(f"composer-{major}-airflow-{name}") for major, names in AIRFLOW.items() for name in names}
    if not past:
        return newest
    builds = {image._replace(build=build) for image in newest if image.build for build in range(image.build)}
    return newest | builds | {resolve(name) for name in PAST_RELEASES}


def check_move(environment: Json, new: Image) -> None:
    old = image_of(environment)
    if any(target["imageVersion"] == str(new) for target in at(environment, ROLLBACK_TARGETS, [])):
        return
    if old.major != new.major or numbers(old.airflow)[0] != numbers(new.airflow)[0]:
        raise invalid(f"Cannot upgrade from {old} to {new}: the major versions of Composer and Airflow cannot change.")
    older_build = old.airflow == new.airflow and (new.build or 0) < (old.build or 0)
    if numbers(new.composer) < numbers(old.composer) or numbers(new.airflow) < numbers(old.airflow) or older_build:
        raise invalid(f"Cannot downgrade from {old} to {new}.")


def rollback_targets(environment: Json, new: Image) -> list[Json]:
    """The images that a Composer 3 environment can go back to once it has moved to a new one, latest first."""
    left = {"imageVersion": str(image_of(environment)), "lastActiveTime": timestamp()}
    return [target for target in (left, *at(environment, ROLLBACK_TARGETS, [])) if target["imageVersion"] != str(new)]


def package_conflict(environment: Json, image: Image) -> str | None:
    """What pip would say if the environment's packages cannot be installed on the image."""
    packages = at(environment, "config.softwareConfig.pypiPackages", {})
    if CONFLICTING_PACKAGE in packages:
        return f"{CONFLICTING_PACKAGE} has conflicting dependencies on every image."
    specifier = packages.get(AIRFLOW_BOUND_PACKAGE, "")
    for comparison, bound in re.findall(r"(<=|>=|==|!=|<|>)\s*(\d{1,4}(?:\.\d{1,4}){0,2})", specifier):
        if not COMPARISONS[comparison](numbers(image.airflow), (*numbers(bound), 0, 0)[:3]):
            return f"{AIRFLOW_BOUND_PACKAGE} needs apache-airflow{specifier}, but the image has {image.airflow}."
    return None


def config_conflicts(environment: Json) -> list[Json]:
    overrides = at(environment, "config.softwareConfig.airflowConfigOverrides", {})
    return [
        {"type": kind, "message": f"The Airflow configuration override {name} is not supported by the new image."}
        for name, kind in CONFLICTING_OVERRIDES.items()
        if name in overrides
    ]
