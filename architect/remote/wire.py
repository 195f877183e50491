"""Frames and messages. A frame is a MessagePack array of messages, and a message is `[op, ...]`."""

from collections.abc import Iterator, Sequence
from types import NoneType
from typing import Any

import msgspec

from .errors import ProtocolError

VERSION = 1
MAX_NESTING = 32

encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode
_FRAME_HEADER = 5

_FIELDS: dict[str, tuple[Any, ...]] = {
    'hello': (int, (dict, NoneType), object, (str, NoneType)),  # version, schema, credentials, token
    'welcome': ((int, str), str, bool, dict),  # id, token, resumed, facts about the server
    'entity': ((int, NoneType),),
    'state': (dict,),
    'call': ((int, NoneType), str, list, dict),  # id, name, arguments, keyword arguments
    'result': (int, object),
    'error': (int, str, str),  # id, code, message
    'event': (str, object),
    'bye': (str, str),  # code, message
}


def pack(*message: object) -> bytes:
    """One message, encoded: ready to go in any number of frames."""
    return encode(message)


def array_header(count: int) -> bytes:
    """What makes an array of so many values that are encoded already."""
    return b'\xdd' + count.to_bytes(4)


def frames(messages: Sequence[bytes], most_bytes: float) -> Iterator[bytes]:
    """The messages in as few frames as that size allows."""
    start, size = 0, _FRAME_HEADER
    for position, message in enumerate(messages):
        if size + len(message) > most_bytes and position > start:
            yield b''.join([array_header(position - start), *messages[start:position]])
            start, size = position, _FRAME_HEADER
        size += len(message)
    if messages:
        yield b''.join([array_header(len(messages) - start), *messages[start:]])


def fits(message: bytes, most_bytes: float) -> bool:
    return len(message) + _FRAME_HEADER <= most_bytes


def unpack(frame: bytes) -> list[Any]:
    """The messages of a frame, not yet checked."""
    try:
        messages = _decode(frame)
    except (msgspec.MsgspecError, RecursionError, ValueError, TypeError, OverflowError):
        raise ProtocolError('A frame was not valid MessagePack.') from None
    if type(messages) is not list:
        raise ProtocolError('A frame must be an array of messages.')
    return messages


def is_known(message: Any) -> bool:
    """Refuses a malformed message. A later release may add ops, and fields at the end: those are to be ignored."""
    if type(message) is not list or not message or type(message[0]) is not str:
        raise ProtocolError('A message must be an array that begins with an op.')
    fields = _FIELDS.get(message[0])
    if fields is None:
        return False
    if message[0] == 'hello' and message[1:2] != [VERSION]:
        return True  # of another version, whose fields may differ: the server says so
    if len(message) <= len(fields) or not all(map(isinstance, message[1:], fields)):
        raise ProtocolError(f'The fields of a {message[0]!r} message were wrong.')
    return True


def check_nesting(message: list[Any]) -> None:
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        level = [
            item
            for holder in level
            for item in ((*holder, *holder.values()) if type(holder) is dict else holder)
            if type(item) in (list, dict, tuple)
        ]
        if not level:
            return
    raise ProtocolError(f'A message was nested more than {MAX_NESTING} deep.')
