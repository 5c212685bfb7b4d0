"""The fields of a response that a declaration does not name."""

from collections.abc import Iterable, Iterator

from stratiform.schema import Field
from stratiform.values import Json


def unknown_fields(fields: Iterable[Field], body: Json) -> set[str]:
    """Dotted paths, each down to the first name that we do not know."""
    whole, parents = set(), set()
    for path in _api_paths(fields, ()):
        whole.add(path)
        parents.update(path[:length] for length in range(1, len(path)))

    def search(value: object, above: tuple[str, ...]) -> Iterator[str]:
        if isinstance(value, list):
            for item in value:
                yield from search(item, above)
        elif isinstance(value, dict):
            for name, item in value.items():
                path = (*above, name)
                if path in parents and path not in whole:
                    yield from search(item, path)
                elif path not in whole and name != "kind":
                    yield ".".join(path)

    return set(search(body, ()))


def _api_paths(fields: Iterable[Field], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for field in fields:
        if field.api is not None:
            path = (*above, *filter(None, field.api.split(".")))
            yield from _api_paths(field.fields, path) if field.fields else [path]
