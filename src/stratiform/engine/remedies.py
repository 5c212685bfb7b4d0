"""The advice in our messages that depends on how we are run. Each front end words it for its own users."""

from stratiform.schema import Resource
from stratiform.values import Path, State


class Remedies:
    """The wording for plain Python. Each remedy ends a sentence such as "To rebuild it, ..."."""

    replace = "pass `replace=True`"
    """How to rebuild an object whose configuration has not changed."""
    allow_replace = "pass `allow_replace=True`"
    """With no stored state: how to go ahead with a change that needs a new object."""
    skip_checks = "set the provider's `preflight` to false"
    """How to go ahead with a replacement that we doubt."""
    create_first = "create its successor before you remove it"
    """How to replace an object that others use."""

    def manage(self, resource: Resource, state: State) -> str:
        """How to start managing an object that exists."""
        return "run this again."

    def supply(self, name: str) -> str:
        """A whole sentence on how to give an argument without which an object cannot be found."""
        return f"Give `{name}`."

    def ignore(self, path: Path) -> str:
        """How to leave an argument as it is, whatever the configuration says."""
        return "leave it out"

    def keep_late_create(self, resource: Resource) -> str:
        """Whole sentences on how to keep an object whose create succeeded after we gave up."""
        return "Nothing more needs to be done."
