"""What can be refused from an environment's configuration alone."""

import ipaddress
import re
from collections.abc import Iterator
from datetime import timedelta

from stratiform.schema.checks import CIDR, Check, liftable, matches
from stratiform.schema.spelling import instant, last_segment, segment_after
from stratiform.values import Doubt, Key, Problem, State, as_map, as_text

_RESERVED_VARIABLES = {
    "AIRFLOW_HOME",
    "C_FORCE_ROOT",
    "CONTAINER_NAME",
    "DAGS_FOLDER",
    "GCP_PROJECT",
    "GCS_BUCKET",
    "GKE_CLUSTER_NAME",
    "SQL_DATABASE",
    "SQL_INSTANCE",
    "SQL_PASSWORD",
    "SQL_PROJECT",
    "SQL_REGION",
    "SQL_USER",
}
_DAY = "(?:MO|TU|WE|TH|FR|SA|SU)"
_SHORTEST_WINDOW, _LEAST_IN_A_WEEK = timedelta(hours=4), timedelta(hours=12)


def _is_package(pair: tuple[str, str]) -> bool:
    name, specifier = pair
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9._-]*", name) and re.match(r"\s*(?:$|[\[(<>]|[=!~]=)", specifier))


def _is_address_or_range(value: str) -> bool:
    try:
        ipaddress.ip_network(value)
    except ValueError:
        return False
    return True


PACKAGE = Check('a lower-case package name with a specifier such as "==1.2.0" or "[gcp]>=2", or with ""', _is_package)
ROLE = Check("a name that is not blank", lambda role: bool(role.strip()))
MEMBER = liftable(
    matches(
        r"(user|group|serviceAccount):[^@\s]+@[^@\s]+|principal://.+",
        "`user:`, `group:` or `serviceAccount:` and an email address, or a `principal://` identifier",
    ),
    matches(r"\w+:.+", "an identity with its kind, such as `user:ada@example.com`"),
)
ADDRESS_OR_RANGE = Check("an IP address, or a CIDR range that starts at its first address", _is_address_or_range)
ABOVE_ZERO = Check("more than 0", lambda size: size > 0)
SLASH_20 = liftable(
    Check("a /20 range such as 100.64.128.0/20", lambda value: value.endswith("/20") and CIDR.passes(value)), CIDR
)
ACCOUNT = matches(r"(.*/serviceAccounts/)?[^/@\s]+@[^/@\s]+", "a service account's email, or a path that ends in it")
ATTACHMENT = matches(
    r"\s*((\S*/)?projects/[^/\s]+/(?=regions/))?(regions/[^/\s]+/networkAttachments/)?[a-z][-a-z0-9]*/?\s*",
    "a network attachment's name, or its path: projects/PROJECT/regions/REGION/networkAttachments/NAME",
)
RECURRENCE = liftable(
    matches(rf"FREQ=DAILY|FREQ=WEEKLY;BYDAY={_DAY}(,{_DAY})*", "FREQ=DAILY, or like FREQ=WEEKLY;BYDAY=FR,SA"),
    matches(r"FREQ=[A-Z]+(;[A-Z]+=[-+,\w]+)*", "a recurrence rule"),
)


# The next two are rules, not checks, because a check's message quotes the value and these may be secrets.


def variable_names(software: State) -> Iterator[Problem]:
    for name in as_map(software["env_variables"]):
        if name in _RESERVED_VARIABLES:
            advice = "is reserved by Composer. Choose another name."
        elif re.fullmatch(r"AIRFLOW__[A-Z0-9_]+__[A-Z0-9_]+", name):
            advice = "would override Airflow's configuration. Put it in `airflow_config_overrides` as `section-name`."
        elif not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            advice = "must be made of letters, digits and _, and not start with a digit."
        else:
            continue
        yield Problem("Invalid environment variable", f'"{name[:80]}" {advice}', ("env_variables", Key(name)))


def override_names(software: State) -> Iterator[Problem]:
    for name in as_map(software["airflow_config_overrides"]):
        if not re.fullmatch(r"[^-\[\].]+-[^=;.]+", name):
            detail = f'"{name[:80]}" must be a section and an option joined by a hyphen, such as "core-parallelism".'
            yield Problem("Invalid Airflow override", detail, ("airflow_config_overrides", Key(name)))


def enough_maintenance(window: State) -> Iterator[Problem]:
    start, end = instant(as_text(window["start_time"])), instant(as_text(window["end_time"]))
    recurrence = as_text(window["recurrence"])
    if not start or not end or not RECURRENCE.passes(recurrence):
        return
    days = len(set(re.findall(_DAY, recurrence.partition("BYDAY=")[2]))) or 7
    if end - start < _SHORTEST_WINDOW or days * (end - start) < _LEAST_IN_A_WEEK:
        hours = (end - start) / timedelta(hours=1)
        detail = (
            f"Composer needs 12 hours a week, in windows of at least 4. This gives {days} of {hours:g} hours. "
            "Move `end_time` later, or add days to `recurrence`."
        )
        yield (Doubt if end > start else Problem)("The maintenance window is too short", detail, ("end_time",))


def machine_type_in_zone(nodes: State) -> Iterator[Problem]:
    zone, named = as_text(nodes["zone"]), segment_after(as_text(nodes["machine_type"]), "zones")
    if zone and named and named != last_segment(zone):
        detail = f"`machine_type` is in {named}, but `zone` is {last_segment(zone)}. Give only the type's name."
        yield Problem("Conflicting arguments", detail, ("machine_type",))


def has_members(binding: State) -> Iterator[Problem]:
    if binding["members"] == []:
        yield Problem("A role has no members", "Give it at least one, or remove its block.", ("members",))
