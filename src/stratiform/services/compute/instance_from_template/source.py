"""The template that a VM is made from: its many spellings, and reading it."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from stratiform.cloud import ApiError, Client, path_to
from stratiform.engine import Lookup
from stratiform.schema.checks import Check
from stratiform.schema.spelling import relative
from stratiform.values import Json, Problem, as_text, known

ARGUMENT = "source_instance_template"
_GLOBAL = "projects/{project}/global/instanceTemplates/{name}"
_REGIONAL = "projects/{project}/regions/{region}/instanceTemplates/{name}"
_LINK = re.compile(
    r"(?:(?:projects/(?P<project>[^/]+)/)?(?P<scope>global|regions/[^/]+)/instanceTemplates/)?"
    r"(?P<name>[a-z0-9][-a-z0-9]*)/?(?:\?uniqueId=(?P<id>\d+))?"
)
SPELLING = Check(
    "a template's name, its path such as projects/P/global/instanceTemplates/NAME, or its URL",
    lambda text: _LINK.fullmatch(relative(text)),
)


class Source(NamedTuple):
    """Each part but the project is None when the spelling does not give it."""

    project: str
    scope: str | None
    name: str | None
    id: str | None

    @classmethod
    def parse(cls, text: str, project: str) -> "Source":
        found = _LINK.fullmatch(relative(text))
        if found is None:
            return cls(project, None, text, None)
        name, unique = (None, found["name"]) if found["name"].isdigit() else (found["name"], found["id"])
        return cls(found["project"] or project, found["scope"], name, unique)

    def may_be(self, other: "Source") -> bool:
        """Whether the two agree on all that both give, which must include a name or an id."""
        agree = all(None in parts or parts[0] == parts[1] for parts in zip(self, other, strict=True))
        return agree and bool((self.name and other.name) or (self.id and other.id))

    def paths(self, place: Mapping[str, str]) -> list[str]:
        """Where to look. Upstream takes a bare name for a regional template, so that comes first."""
        scopes = [self.scope] if self.scope else [f"regions/{place['region']}", "global"]
        parts = {"project": self.project, "name": self.id or self.name}
        return [
            path_to(_GLOBAL if scope == "global" else _REGIONAL, parts | {"region": scope.partition("/")[2]})
            for scope in scopes
        ]


class Template(NamedTuple):
    path: str
    source: Source
    properties: Json


def in_v1(lookup: Lookup) -> Client:
    """The client to read a template with. It is v1 for any VM, so that a template's digests are always the same."""
    return lookup.client(lookup.resource.service)


def find_template(lookup: Lookup, get: Callable[[str], Json], text: str = "") -> Template | None:
    """The template of this spelling, by default the VM's, or None if there is none. `get` makes the request."""
    source = Source.parse(text or as_text(lookup.state[ARGUMENT]), lookup.place["project"])
    refusal = None
    for path in source.paths(lookup.place):
        try:
            found = get(path)
        except ApiError as error:
            if not error.not_found and (error.status != 403 or error.transient):
                raise
            refusal = refusal if error.not_found else error
            continue
        exact = Source.parse(path, source.project)._replace(name=found.get("name"), id=found.get("id"))
        return Template(path, exact, Json(found.get("properties") or {}))
    if refusal:
        raise refusal
    return None


def look_up_template(lookup: Lookup) -> Template | None:
    """The template for a plan's checks, or None if it does not exist or cannot be named yet."""
    named = lookup.state[ARGUMENT] and known([lookup.state[name] for name in (ARGUMENT, "project", "zone")])
    return find_template(lookup, in_v1(lookup).look_up) if named else None


def may_be_replaced(lookup: Lookup) -> bool:
    """Whether this apply may yet make or replace the template. Its link would then be unknown, but not its name."""
    return Source.parse(as_text(lookup.state[ARGUMENT]), "").scope is None


def not_found(lookup: Lookup) -> Problem:
    paths = Source.parse(as_text(lookup.state[ARGUMENT]), lookup.place["project"]).paths(lookup.place)
    detail = f"There is no {' and no '.join(paths)}. A template in another project needs its full path."
    return Problem("The template does not exist", detail, (ARGUMENT,))


def read_template(lookup: Lookup) -> Template:
    template = find_template(lookup, in_v1(lookup).get)
    if template is None:
        raise not_found(lookup)
    return template
