"""TXT and SPF values, which Cloud DNS reads as a zone file does: as one or more strings of at most 255 bytes."""

import json
import re
from collections.abc import Iterator

from stratiform.values import Diagnostic, Path, error, warning

TEXT_TYPES = ("SPF", "TXT")
_LONGEST_STRING = 255
_LONGEST_QUOTE = 80
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_STRING = re.compile(rf'{_QUOTED}|((?:[^\s"\\]|\\.)+|\S)', re.DOTALL | re.ASCII)
_ALL_QUOTED = re.compile(rf"(?:{_QUOTED}\s*)+", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:([01]\d\d|2[0-4]\d|25[0-5])|(.))", re.DOTALL)
_SPLIT = r'join(" ", formatlist("\"%s\"", regexall(".{1,255}", TEXT)))'


def strings_of(value: str) -> tuple[bytes, ...]:
    """The strings that resolvers get. Outside quotes, a space or a quote ends a string."""
    return tuple(
        _ESCAPE.sub(lambda escape: escape[2] or bytes([int(escape[1])]), (quoted or bare).encode())
        for quoted, bare in _STRING.findall(value)
    )


def only_lacks_quotes(wanted: str, stored: str) -> bool:
    """Whether the stored value is the wanted one in quotes, which hashicorp/google takes for no change."""
    return bool(_ALL_QUOTED.fullmatch(stored)) and wanted.strip('"') == stored.strip('"')


def check_text(values: list[str], stored: list[str], path: Path) -> Iterator[Diagnostic]:
    """Say when Cloud DNS would refuse a value, or store something other than what it seems to mean."""
    for value in map(str.strip, values):
        if any(only_lacks_quotes(value, other) for other in stored):
            continue
        strings, shown = strings_of(value), value[:_LONGEST_QUOTE] + "..." * (len(value) > _LONGEST_QUOTE)
        if (longest := max(map(len, strings), default=0)) > _LONGEST_STRING:
            detail = (
                f"{shown}\n\nThis has a string of {longest} bytes, and DNS allows {_LONGEST_STRING}. Split it into "
                f"several quoted strings, which SPF and DKIM readers join again. For ASCII text:\n\n  {_SPLIT}"
            )
            yield error("A string in a text record is too long", detail, path)
        elif not _ALL_QUOTED.fullmatch(value) and (len(strings) > 1 or strings in ((b'"',), (b"\\",))):
            detail = (
                f"{shown}\n\nCloud DNS ends a string at each space or quote that is not inside quotes, and drops it, "
                f"so resolvers would not get this text. To store it as it is, write:\n\n  {_as_hcl(value)}"
            )
            yield warning("A text record needs quotes", detail, path)


def _as_hcl(text: str) -> str:
    """An HCL string for the value that makes resolvers get exactly this text."""
    step = _LONGEST_STRING if text.isascii() else _LONGEST_STRING // 4
    parts = [text[start : start + step] for start in range(0, len(text), step)]
    value = " ".join('"' + re.sub(r'["\\]', r"\\\g<0>", part) + '"' for part in parts)
    return json.dumps(value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")
