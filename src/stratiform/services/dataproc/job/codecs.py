"""How a job's settings are sent, and which spellings mean the same."""

from stratiform.schema import Codec
from stratiform.schema.codecs import by


def _upper_case(levels: dict[str, str]) -> dict[str, str]:
    return {package: level.upper() for package, level in levels.items()}


LOG_LEVELS = Codec(encode=lambda levels, _: _upper_case(levels), same=by(_upper_case))
WITH_LOGGING = Codec(encode=lambda program, _: {"loggingConfig": {}} | program)
"""hashicorp/google crashes when it reads such a program without this key, so the job could not be handed back."""
