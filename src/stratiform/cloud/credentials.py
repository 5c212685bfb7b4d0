"""Finding the credentials that the user named, where hashicorp/google looks for them. Nothing here calls Google."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from stratiform.cloud.access import Access
from stratiform.values import Json, Problem

WAYS_TO_SIGN_IN = "Run `gcloud auth application-default login`, or set `credentials` or `access_token` on the provider."
_DEFAULT_VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"


class Key(NamedTuple):
    """The contents of a credentials file of any type: a service account's key, a login or a federation's settings."""

    contents: Json
    setting: str
    """The argument or variable that named it."""
    origin: str
    """The setting and the file, for messages."""

    def __repr__(self) -> str:
        return "Key(...)"


def find_key(access: Access) -> Key | None:
    """The key of `credentials`, or else the application default credentials. None leaves only the metadata server."""
    if access.credentials:
        return _read_key(access.credentials, access.origin)
    if named := os.environ.get(_DEFAULT_VARIABLE, "").strip():
        return _read_key(named, _DEFAULT_VARIABLE)
    login = _path(os.environ.get("CLOUDSDK_CONFIG") or "~/.config/gcloud") / "application_default_credentials.json"
    return _read_key(str(login), "gcloud's application default login") if _exists(login) else None


def read_token(access: Access) -> tuple[str, str]:
    """The token that `access_token` holds or whose file it names, and where it came from."""
    token, origin = str(access.access_token), access.origin
    # No token starts as these paths do, so a missing file is reported and its path is not sent to Google.
    if _exists(path := _path(token)) or token.startswith(("/", "~", "./", "../")):
        origin = f"{origin} (the file {path})"
        try:
            token = path.read_text("utf-8-sig", "replace").strip()
        except OSError as failure:
            raise Problem("The access token cannot be read", f"It comes from {origin}: {failure.strerror}.") from None
    if not (token and token.isascii() and token.isprintable()):
        raise Problem("The access token is malformed", f"It comes from {origin}, and must be one line of ASCII text.")
    return token, origin


def not_a_key(setting: str, origin: str, reason: str) -> Problem:
    """The reason must be our own words: the value and the libraries' messages may hold the key."""
    rule = f"{setting} must be the path of a readable JSON key file, or the whole of that file's text."
    return Problem("The credentials are not a Google key", f"They come from {origin}: {reason}.\n\n{rule}")


def _read_key(path_or_json: str, setting: str) -> Key:
    inline = path_or_json.lstrip("\ufeff").startswith("{")
    path = _path(path_or_json)
    # A value that is no file may be a key in another form, such as base64, so it is shown only if it looks like a path.
    named = not inline and (_exists(path) or path.suffix == ".json" or path_or_json.startswith("~"))
    origin = f"{setting} (the file {path})" if named else setting
    try:
        contents = json.loads(path_or_json.encode() if inline else path.read_bytes())
    except OSError as failure:
        raise not_a_key(setting, origin, f"the file cannot be read ({failure.strerror})") from None
    except ValueError:
        raise not_a_key(setting, origin, "the text is not JSON") from None
    return Key(contents, setting, origin)


def _path(text: str) -> Path:
    """Unlike Path.expanduser, this leaves a `~name` alone when there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def _exists(path: Path) -> bool:
    """Unlike Path.exists, this accepts text that is too long to be a file's name, as a token can be."""
    return "\0" not in str(path) and os.access(path, os.F_OK)
