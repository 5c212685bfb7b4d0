"""Arguments of a zone that Cloud DNS spells in its own way."""

from stratiform.schema import Codec
from stratiform.schema.codecs import by
from stratiform.schema.spelling import relative

_SERVICE_DIRECTORY = "https://servicedirectory.googleapis.com/v1/"

PRESENCE = Codec(encode=lambda *_: {}, decode=lambda _: True)
"""A flag that is an empty object in the API."""
PATH = Codec(encode=lambda link, _: relative(link), same=by(relative))
NAMESPACE = Codec(encode=lambda link, _: _SERVICE_DIRECTORY + relative(link), decode=relative, same=by(relative))
