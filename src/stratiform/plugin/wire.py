"""Our values and diagnostics as protocol messages. A message to send is a dict of its fields."""

import json
from pathlib import Path as FilePath
from typing import Any

import msgpack
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from stratiform.values import UNKNOWN, Diagnostics, Key, Path, State, Value

Message = dict[str, Any]
_UNKNOWN = msgpack.ExtType(0, b"\0")
_PROTOCOL: Any = DescriptorPool().AddSerializedFile(FilePath(__file__).with_name("protocol.binpb").read_bytes())
METHODS = _PROTOCOL.services_by_name["Provider"].methods_by_name


def respond(calls: object, name: str, request: bytes) -> Any:
    """The response to one of the protocol's calls, from the method of that name. A failure becomes a diagnostic."""
    method = METHODS.get(name)
    if method is None:
        raise NotImplementedError(name)
    response: Any = GetMessageClass(method.output_type)
    try:
        return response(**getattr(calls, name)(GetMessageClass(method.input_type).FromString(request)))
    except Exception as failure:
        found = Diagnostics()
        found.report(failure)
        return response(diagnostics=diagnostics(found))


def unpack(dynamic: Any) -> State:
    """An object that the protocol never sends as null."""
    return unpack_or_none(dynamic) or State({})


def unpack_or_none(dynamic: Any) -> State | None:
    if dynamic.msgpack:
        # Every extension is an unknown; some carry refinements, which we have no use for.
        found = msgpack.unpackb(dynamic.msgpack, ext_hook=lambda _code, _data: UNKNOWN)
    else:
        found = json.loads(dynamic.json or b"null")
    return None if found is None else State(found)


def pack(value: Value) -> Message:
    return {"msgpack": msgpack.packb(value, default=_pack_unknown)}


def _pack_unknown(value: Value) -> msgpack.ExtType:
    if value is not UNKNOWN:
        raise TypeError(type(value))
    return _UNKNOWN


def attribute_path(path: Path) -> Message:
    def selector(step: str | int) -> str:
        if isinstance(step, int):
            return "element_key_int"
        return "element_key_string" if isinstance(step, Key) else "attribute_name"

    return {"steps": [{selector(step): step} for step in path]}


def diagnostics(found: Diagnostics) -> list[Message]:
    return [
        {
            "severity": severity,
            "summary": summary,
            "detail": detail,
            "attribute": attribute_path(path) if path else None,
        }
        for severity, summary, detail, path in dict.fromkeys(found)
    ]
