"""What we remember about a VM."""

from typing import TypedDict

from stratiform.engine import PrivateField


class Image(TypedDict):
    link: str
    family: str | None
    """Empty if it has none, and None if the image could not be read."""


BOOT_IMAGE = PrivateField[Image | None]("image", None)
"""The image that the boot disk was made from."""
MAY_STOP = PrivateField("may_stop", False)
"""The configuration sets `allow_stopping_for_update`. State cannot tell, since it keeps a value that was removed."""
FOUND_STOPPED = PrivateField("found_stopped", "")
"""The status that the VM had before a refresh found it stopped."""
