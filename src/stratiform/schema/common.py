"""Fields that many types share."""

from collections.abc import Mapping

from stratiform.schema.change import LOCAL, REPLACE, Patch, Unsent
from stratiform.schema.checks import LABEL, duration
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.constructors import mapping, text
from stratiform.schema.field import SERVER, Field, FromProvider, Kind, Read

DELETION_POLICIES = ("DELETE", "PREVENT", "ABANDON")


def project(api: str | None = None) -> Field:
    doc = "The project that it belongs to. Defaults to the provider's."
    default = FromProvider("project")
    return text("project", doc, api=api, default=default, update=REPLACE, codec=SHORT_NAME, read=Read.NEVER)


def deletion_policy() -> Field:
    doc = "What a destroy does: delete it, fail, or only forget it. Defaults to the provider's, or else DELETE."
    default = FromProvider("deletion_policy", "DELETE")
    return text("deletion_policy", doc, default=default, update=LOCAL, choices=DELETION_POLICIES)


def labels(update: Patch | Unsent, *, api: str = "labels", computed: bool = False) -> list[Field]:
    """Upstream's three label maps. The engine plans them, and sends `effective_labels`."""
    own = "Labels that this configuration owns. Labels set by others are left alone."
    merged, every = "The provider's `default_labels`, merged with `labels`.", "Every label on it, whoever set it."
    sent = "effective_labels"
    return [
        mapping("labels", own, update=LOCAL, sent_as=sent, check=LABEL, default=SERVER if computed else None),
        mapping("terraform_labels", merged, output=True, derived=True, update=LOCAL, sent_as=sent),
        mapping(sent, every, api=api, output=True, derived=True, update=update, shared=True),
    ]


def timeouts(minutes: Mapping[str, int]) -> Field:
    limits = tuple(
        text(verb, f"How long to wait for the {verb}. Defaults to {default}m.", check=duration())
        for verb, default in minutes.items()
    )
    return Field("timeouts", "Time limits.", Kind.OBJECT, None, update=LOCAL, fields=limits)
