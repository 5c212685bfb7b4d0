"""An API's beta version, which is served by the same handlers and over the same stored objects as v1.

A stored object holds the fields of both versions, and a response leaves out those that its version lacks. The beta
table's "contents" lists, for each message, the fields that this concerns:

- `{"v1": "all"}` is a field that v1 lacks, and `{"v1": names}` an enum with values that v1 lacks. So for "beta".
- `{"holds": message}` leads to more of them. With "map", the field's values do. "@type" is a message that names itself.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from stratiform.sandbox.core.definitions import table
from stratiform.sandbox.core.store import Json


@dataclass(frozen=True)
class Beta:
    base: str
    """Such as "/compute/beta/"."""
    discovery: str
    read: Callable[[Json], Json] = lambda body: body
    """Respells a beta request's body as the store would have it."""
    show: Callable[[Json, Mapping[str, str]], Json] = lambda answer, query: answer
    """Respells the answer to a beta request, given its query."""

    def response(self, method: str, answer: Json, *, is_beta: bool) -> Json:
        """A method's answer, as one of the two versions has it."""
        return self.visible(table(self.discovery)["responses"].get(method, ""), answer, is_beta=is_beta)

    def visible(self, message: str, value: Json, *, is_beta: bool) -> Json:
        """An object without what one of the two versions lacks."""
        return dict(_visible(table(self.discovery)["contents"], "beta" if is_beta else "v1", message, value))


def _visible(contents: Json, version: str, message: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_visible(contents, version, message, item) for item in value]
    if message == "@type":
        message = value.get("@type", "").rpartition(".")[2]
    shown = dict(value)
    for name in contents.get(message, {}).keys() & value.keys():
        field, item = contents[message][name], value[name]
        if field.get("map"):
            shown[name] = {key: _visible(contents, version, field["holds"], one) for key, one in item.items()}
        elif "holds" in field:
            shown[name] = _visible(contents, version, field["holds"], item)
        elif (lacking := field.get(version, [])) == "all" or item in lacking:
            del shown[name]
        elif isinstance(item, list):
            shown[name] = [one for one in item if one not in lacking]
    return shown
