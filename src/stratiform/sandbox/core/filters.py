"""List filters: AIP-160 comparisons, and Compute's `eq` and `ne` with a regular expression."""

import operator
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from stratiform.sandbox.core.errors import ApiError, invalid
from stratiform.sandbox.core.masks import camel_case
from stratiform.sandbox.core.store import Json

MAX_LENGTH = 32_768
MAX_DEPTH = 32
_Test = Callable[[Json], bool]
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_COMPARISON = re.compile(rf"""([A-Za-z_][\w.-]*)\s*(!=|<=|>=|[=<>:])\s*({_QUOTED}|[^\s()"']+)\s*""")
_PATTERN = re.compile(rf"([A-Za-z_][\w.-]*)\s+(eq|ne)\s+(?:({_QUOTED})\s*)?")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Python's engine, unlike Google's, can take exponential time on a repeated group that itself repeats or branches.
_EXPLOSIVE = re.compile(r"[*+?}|][^(]*\)[*+{]|\)\)[*+{]")
_MAX_REPEATS = 4


class Filter:
    """Call it with an object to learn whether that matches."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text.strip(), 0
        self._styles: set[str] = set()
        self.fields: set[str] = set()
        """Every field that it mentions."""
        self.required: dict[str, str] = {}
        """Field to the exact value that every match has, for choosing an index."""
        if len(text) > MAX_LENGTH:
            raise invalid(f"Invalid list filter: it is longer than {MAX_LENGTH} characters.")
        self._test: _Test = lambda _: True
        if self._text:
            self._test, self.required = self._all(0)
        if self._at < len(self._text):
            raise self._malformed("unexpected ')'")
        if len(self._styles) > 1:
            raise self._malformed("eq and ne cannot be mixed with other comparisons")

    def __call__(self, item: Json) -> bool:
        return self._test(item)

    def _malformed(self, why: str) -> ApiError:
        return invalid(f"Invalid list filter expression '{self._text}': {why}.")

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self._text, self._at):
            self._at = match.end()
        return match

    def _all(self, depth: int) -> tuple[_Test, dict[str, str]]:
        parts = [self._any(depth)]
        while self._at < len(self._text) and self._text[self._at] != ")":
            self._take(r"AND\b\s*")
            parts.append(self._any(depth))
        required = {field: value for _, fixed in parts for field, value in fixed.items()}
        return lambda item: all(test(item) for test, _ in parts), required

    def _any(self, depth: int) -> tuple[_Test, dict[str, str]]:
        """In AIP-160, OR binds tighter than AND."""
        parts = [self._term(depth)]
        while self._take(r"OR\b\s*"):
            parts.append(self._term(depth))
        return parts[0] if len(parts) == 1 else (lambda item: any(test(item) for test, _ in parts), {})

    def _term(self, depth: int) -> tuple[_Test, dict[str, str]]:
        if depth > MAX_DEPTH:
            raise self._malformed(f"it nests deeper than {MAX_DEPTH} levels")
        if self._take(r"NOT\b\s*|-"):
            negated, _ = self._term(depth + 1)
            return lambda item: not negated(item), {}
        if self._take(r"\(\s*"):
            inner = self._all(depth + 1)
            if not self._take(r"\)\s*"):
                raise self._malformed("a ')' is missing")
            return inner
        if match := self._take(_PATTERN):
            return self._pattern(match[1], match[2], match[3][1:-1] if match[3] else self._bare_pattern())
        if match := self._take(_COMPARISON):
            return self._comparison(*match.groups())
        raise self._malformed(f"expected a comparison at character {self._at + 1}")

    def _bare_pattern(self) -> str:
        """Up to the parenthesis that closes the comparison."""
        start, depth = self._at, 0
        while self._at < len(self._text) and (depth or self._text[self._at] != ")"):
            depth += {"(": 1, ")": -1}.get(self._text[self._at], 0)
            self._at += 2 if self._text[self._at] == "\\" else 1
        return self._text[start : self._at].strip()

    def _pattern(self, field: str, sign: str, source: str) -> tuple[_Test, dict[str, str]]:
        self._styles.add("pattern")
        self.fields.add(field)
        repeats = max(len(re.findall(r"[*+?{]", branch)) for branch in source.split("|"))
        if _EXPLOSIVE.search(source) or repeats > _MAX_REPEATS:
            raise self._malformed("the sandbox does not run a pattern with this much repetition")
        try:
            pattern = re.compile(source)
        except (re.error, RecursionError, OverflowError) as error:
            raise self._malformed(str(error)) from None
        required = {field: source} if sign == "eq" and re.fullmatch(r"[\w-]+", source) else {}
        return lambda item: any(pattern.fullmatch(_text(one)) for one in _at(item, field)) == (sign == "eq"), required

    def _comparison(self, field: str, sign: str, written: str) -> tuple[_Test, dict[str, str]]:
        self._styles.add("comparison")
        self.fields.add(field)
        wanted = re.sub(r"\\(.)", r"\1", written[1:-1]) if written[0] in "\"'" else written
        if sign == "!=":
            return lambda item: not any(_compare(one, "=", wanted) for one in _at(item, field)), {}
        required = {field: wanted} if sign == "=" and "*" not in wanted else {}
        return lambda item: any(_compare(one, sign, wanted) for one in _at(item, field)), required


def _at(value: Any, field: str) -> Iterator[Any]:
    """The values at a dotted path. A list stands for each of its items."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, field)
    elif not field:
        if value is not None:
            yield value
    elif isinstance(value, dict):
        name, _, rest = field.partition(".")
        yield from _at(value.get(name, value.get(camel_case(name))), rest)


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _compare(value: Any, sign: str, wanted: str) -> bool:
    if sign in _ORDERINGS:
        try:
            return bool(_ORDERINGS[sign](float(_text(value)), float(wanted)))
        except ValueError:
            return bool(_ORDERINGS[sign](_text(value), wanted))
    if isinstance(value, dict):
        return sign == ":" and (wanted == "*" or wanted in value)
    if "*" in wanted:
        return fnmatchcase(_text(value), re.sub(r"[?\[]", r"[\g<0>]", wanted))
    return _text(value) == wanted
