"""Image versions such as `composer-3-airflow-2.10.5-build.9`, any part of which may be left for Google to resolve."""

import re
from typing import NamedTuple

from stratiform.schema import Codec
from stratiform.schema.checks import matches
from stratiform.services.composer.environment import paths
from stratiform.values import Json, State, Value, as_text, dig

_NUMBER = "[0-9]{1,9}"
_FORM = (
    rf"composer-(?:latest|({_NUMBER}(?:\.{_NUMBER}\.{_NUMBER})?)(?:-preview\.({_NUMBER}))?)"
    rf"-airflow-({_NUMBER}(?:\.{_NUMBER}){{0,2}})(?:-build\.({_NUMBER}))?"
)
Version = tuple[int, ...]


class Image(NamedTuple):
    """The numbers of an image version. In an alias, some of them are left out."""

    composer: Version
    preview: Version
    airflow: Version
    build: Version


def parse(version: Value) -> Image | None:
    found = re.fullmatch(_FORM, as_text(version))
    return Image(*(tuple(map(int, part.split("."))) if part else () for part in found.groups())) if found else None


def _order(one: Version, other: Version) -> int:
    """Negative if the first is older, by the numbers that both give."""
    return next((mine - theirs for mine, theirs in zip(one, other, strict=False) if mine != theirs), 0)


def same_image(wanted: str, stored: str) -> bool:
    """Whether two versions agree in every number that both give, as an alias and its image do."""
    one, other = parse(wanted), parse(stored)
    if not one or not other or any(map(_order, one, other)):
        return False
    return one.preview == other.preview or min(len(one.composer), len(other.composer)) <= 1


def is_exact(version: Value) -> bool:
    image = parse(version)
    return image is not None and len(image.airflow) == 3


def impossible_move(stored: Value, wanted: Value) -> str | None:
    """Why Google is known not to take an environment from one image to the other, if it is."""
    old, new = parse(stored), parse(wanted)
    if old and new and _order(new.composer[:1], old.composer[:1]):
        return "changes Composer's major version"
    return "changes Airflow's major version" if old and new and (old.airflow[0] == 1) != (new.airflow[0] == 1) else None


def is_downgrade(stored: Value, wanted: Value) -> bool:
    old, new = parse(stored), parse(wanted)
    if not old or not new:
        return False
    airflow = _order(new.airflow, old.airflow) or _order(new.build, old.build)
    return airflow < 0 or _order(new.composer, old.composer) < 0


def is_newer_airflow_major(stored: Value, wanted: Value) -> bool:
    old, new = parse(stored), parse(wanted)
    return old is not None and new is not None and new.airflow[0] > old.airflow[0]


def _major(version: Value) -> int | None:
    image = parse(version)
    if image and not image.composer and image.airflow[0] == 1:
        # No later Composer runs Airflow 1.
        return 1
    return image.composer[0] if image and image.composer else None


def generation(environment: State) -> int | None:
    """Composer's major version in a configuration, plan or state, if its image tells."""
    return _major(paths.IMAGE.of(environment))


def live_generation(live: Json) -> int | None:
    return _major(dig(live, "config.softwareConfig.imageVersion"))


IMAGE = Codec(clean=lambda version: version.strip().lower(), same=same_image)
IMAGE_FORM = matches(
    _FORM, "an image such as composer-3-airflow-2, composer-3-airflow-2.10.5-build.9 or composer-2.11.3-airflow-2.10.2"
)
