"""The facts about one of Google's APIs that its requests need."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from stratiform.sandbox.core.beta import Beta
from stratiform.sandbox.core.errors import ErrorShape
from stratiform.sandbox.core.store import Json
from stratiform.sandbox.core.world import Operation


@dataclass(eq=False)
class Api:
    name: str
    title: str
    base: str
    """Such as "/dataproc/v1/". Templates are relative to it."""
    discovery: str
    """The discovery document, such as "dataproc.v1"."""
    errors: ErrorShape
    endpoints: Mapping[str, str]
    """Environment variable to the path that follows the sandbox's URL in its value."""
    other_bases: Sequence[str] = ()
    """More bases with the same routes, such as "/upload/storage/v1/"."""
    beta: Beta | None = None
    upload_paths: tuple[str, ...] = ()
    """The beginnings of the paths whose bodies may have any size."""
    request_ids: str | None = None
    """The pattern of a valid `requestId`, if a repeated write with one returns the first answer."""
    operation_view: Callable[[Operation], Json] = lambda operation: operation.long_running({})
    page_size: int = 500

    @property
    def bases(self) -> list[str]:
        return [self.base, *self.other_bases, *([self.beta.base] if self.beta else [])]

    @property
    def operation_kind(self) -> str:
        return f"{self.name}.operation"
