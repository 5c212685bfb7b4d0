"""Telling the user that something slow is under way, on stderr so that output can be piped."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape


@contextmanager
def progress(doing: str) -> Iterator[None]:
    console = Console(stderr=True)
    if console.is_terminal:
        with console.status(escape(doing)):
            yield
    else:
        console.out(f"{doing}...", highlight=False)
        yield
