"""Arguments that Composer's API spells in its own way."""

from stratiform.schema import Change, Codec, Scope
from stratiform.schema.codecs import by, expand_link, link, own_place, renamed, same_link
from stratiform.schema.spelling import last_segment
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.image import generation
from stratiform.values import Json, State, as_text, dig

PATH = "projects/{project}/locations/{region}/environments/{name}"


def _zonal_machine_type(machine_type: str, scope: Scope) -> str:
    zone = as_text(scope.siblings["zone"])
    place = {**scope.place, "zone": last_segment(zone)} if zone else scope.place
    return expand_link(machine_type, "zones/{zone}/machineTypes", place)


def _networking_type(private: bool, scope: Scope) -> str | None:
    if generation(scope.root) in (1, 2):
        return None
    return "PRIVATE" if private else "PUBLIC"


def _private(settings: Json, _: Scope) -> Json:
    return Json(settings | {"networkingType": "PRIVATE"})


NAME = Codec(encode=lambda _, scope: PATH.format_map(scope.root), decode=last_segment)
ZONE = link("zones")._replace(clean=str.lower)
MACHINE_TYPE = Codec(encode=_zonal_machine_type, same=same_link, place=own_place)
EMAIL = Codec(encode=lambda account, _: last_segment(account), same=by(lambda account: last_segment(account).lower()))
NETWORKING_TYPE = Codec(encode=_networking_type, decode=lambda kind: kind == "PRIVATE")
PRIVATE_BY_PRESENCE = Codec(encode=_private)
# Later generations refuse these arguments, even with the value that they always have.
SENT_TO_COMPOSER_1 = Codec(encode=lambda value, scope: value if generation(scope.root) == 1 else None)
RESILIENCE_MODE = renamed({"STANDARD_RESILIENCE": "RESILIENCE_MODE_UNSPECIFIED"})
PLUGINS_MODE = renamed({"ENABLED": "PLUGINS_ENABLED", "DISABLED": "PLUGINS_DISABLED"})


def has_own_cluster(_: Change, planned: State) -> bool:
    return generation(planned) in (1, 2) or bool(paths.GKE_CLUSTER.of(planned))


def implied_since_composer_2(change: Change, prior: State) -> bool:
    """Whether the change only asks for Python 3 or alias IPs, which Composer 2 and 3 have and do not report."""
    return generation(prior) not in (None, 1) and change.new in (True, "3", None)


def is_private(live: Json) -> bool:
    """Whether an environment is private. Older ones report only the flag that `networkingType` replaces."""
    settings = dig(live, "config.privateEnvironmentConfig") or {}
    if settings.get("networkingType") in ("PRIVATE", "PUBLIC"):
        return bool(settings["networkingType"] == "PRIVATE")
    return bool(settings.get("enablePrivateEnvironment"))
