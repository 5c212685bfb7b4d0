"""The checks and messages that Cloud DNS's types share."""

from collections.abc import Iterable, Iterator

from stratiform.engine import Lookup, Plan
from stratiform.schema.spelling import segment_after
from stratiform.services.dns.changes import Zone
from stratiform.services.dns.codecs import in_zone
from stratiform.values import UNKNOWN, Diagnostic, Doubt, Path, State, Value, describe, error, find_all, known, warning

_MOST_NAMES_SHOWN = 10


def known_values(state: State, dotted: str) -> Iterator[tuple[Value, Path]]:
    """Each value at a dotted path that is set and known."""
    for block, path in find_all(state, dotted):
        if (value := block[dotted.rpartition(".")[2]]) and known(value):
            yield value, path


def doubt(path: Path, finding: str) -> Doubt:
    """For a rule that only a description in Cloud DNS's discovery document states."""
    return Doubt("Google may refuse this", f"`{describe(path)}` {finding}.", path)


def may_refuse(path: Path, finding: str) -> Diagnostic:
    """The same as a warning, for a rule that depends on more than the configuration."""
    found = doubt(path, finding)
    return warning(found.summary, found.detail, path)


def zone_in_another_project(plan: Plan) -> Iterator[Diagnostic]:
    given, project = plan.config["managed_zone"], plan.planned["project"]
    owner = isinstance(given, str) and segment_after(given, "projects")
    if owner and project not in (UNKNOWN, owner):
        detail = f'{given} is not in the project {project}. Set `project = "{owner}"` on this resource.'
        yield error("The zone is in another project", detail, ("managed_zone",))


def listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES_SHOWN
    return ", ".join(names[:_MOST_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def outside(names: Iterable[str], dns_name: str) -> str:
    """A message about the names that are not in the zone, if there are any."""
    strays = [name for name in names if not in_zone(name, dns_name)]
    return f"The zone holds only names that end in {dns_name}, unlike {listed(strays)}" if strays else ""


def warn_of_names_outside(lookup: Lookup, names: Iterable[str]) -> None:
    """Warn of names that the zone cannot hold. It is no error, since this apply may replace the zone."""
    dns_name = Zone(lookup).at_plan().get("dnsName")
    if dns_name and (detail := outside(names, dns_name)):
        lookup.diagnostics.warn("A name is outside the zone", detail)
