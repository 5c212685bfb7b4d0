"""The end of what the driver of a job or a batch has printed."""

import re

from stratiform.cloud import ApiError
from stratiform.engine import Lookup

_LINES, _BYTES = 50, 16 * 1024
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def end_of_output(lookup: Lookup, uri: str | None) -> str:
    """A paragraph for an error. Dataproc writes the output in parts, named URI.000000000, URI.000000001 and so on."""
    if not uri:
        return "Dataproc names no driver output for it."
    try:
        content = lookup.end_of_objects(f"{uri}.", _BYTES)
    except ApiError as error:
        need = "Reading it needs the permissions storage.objects.list and storage.objects.get."
        return f"Its driver output, {uri}.*, could not be read. {need}\n\n{error.detail}"
    lines = _TERMINAL_CODES.sub("", content.decode(errors="replace")).rstrip().splitlines()
    if not lines:
        return f"Its driver output, {uri}.*, is empty."
    # Terraform wraps every line that is not indented.
    return f"Its driver output, {uri}.*, ends with:\n\n" + "\n".join(f"  {line}" for line in lines[-_LINES:])
