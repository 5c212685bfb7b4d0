"""Arguments that Composer's API spells in its own way."""

import operator

from stratiform.schema import Change, Codec, Scope
from stratiform.schema.codecs import BUCKET, by, expand_link, link, renamed, same_link
from stratiform.schema.spelling import last_segment
from stratiform.services.composer.image import generation
from stratiform.values import Json, State, dig, known

PATH = "projects/{project}/locations/{region}/environments/{name}"


def _zonal_machine_type(machine_type: str, scope: Scope) -> str:
    zone = scope.siblings["zone"]
    place = {**scope.place, "zone": last_segment(zone)} if zone and known(zone) else scope.place
    return expand_link(machine_type, "zones/{zone}/machineTypes", place)


def _networking_type(private: bool, scope: Scope) -> str | None:
    if generation(scope.root) in (1, 2):
        return None
    return "PRIVATE" if private else "PUBLIC"


def _private(settings: Json, _: Scope) -> Json:
    return settings | {"networkingType": "PRIVATE"}


def _or_unset(codec: Codec) -> Codec:
    """Google reads 0 and "" as unset and fills in a value, which they must then accept."""
    same = codec.same or operator.eq
    return codec._replace(same=lambda wanted, stored: not wanted or same(wanted, stored))


NAME = Codec(encode=lambda _, scope: PATH.format_map(scope.root), decode=last_segment)
ZONE = link("zones")._replace(clean=str.lower)
MACHINE_TYPE = Codec(encode=_zonal_machine_type, same=same_link)
EMAIL = Codec(encode=lambda account, _: last_segment(account), same=by(lambda account: last_segment(account).lower()))
UPPER_CASE = Codec(clean=lambda value: value.strip().upper(), same=by(str.upper))
NETWORKING_TYPE = Codec(encode=_networking_type, decode=lambda kind: kind == "PRIVATE")
PRIVATE_BY_PRESENCE = Codec(encode=_private)
OR_UNSET = _or_unset(Codec())
BUCKET_OR_UNSET = _or_unset(BUCKET)
# Later generations refuse these arguments, even with the value that they always have.
SENT_TO_COMPOSER_1 = Codec(encode=lambda value, scope: value if generation(scope.root) == 1 else None)
RESILIENCE_MODE = renamed({"STANDARD_RESILIENCE": "RESILIENCE_MODE_UNSPECIFIED"})
PLUGINS_MODE = renamed({"ENABLED": "PLUGINS_ENABLED", "DISABLED": "PLUGINS_DISABLED"})


def has_own_cluster(_: Change, planned: State) -> bool:
    return generation(planned) in (1, 2) or bool(dig(planned, "config.gke_cluster"))


def implied_since_composer_2(change: Change, prior: State) -> bool:
    """Those always have Python 3 and alias IPs, and do not say so."""
    return generation(prior) not in (None, 1) and change.new in (True, "3", None)


def is_private(live: Json) -> bool:
    """Older environments have only the flag that `networkingType` replaces."""
    settings = dig(live, "config.privateEnvironmentConfig") or {}
    if settings.get("networkingType") in ("PRIVATE", "PUBLIC"):
        return bool(settings["networkingType"] == "PRIVATE")
    return bool(settings.get("enablePrivateEnvironment"))
