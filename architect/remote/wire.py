"""Frames and messages. A frame is a MessagePack array of messages, and a message is `[op, ...]`."""

import gc
from collections.abc import Iterator, Sequence
from types import NoneType
from typing import Any

import msgspec

from ..base.codec import CodecError
from ..base.codec.collector import without_collecting
from ..base.codec.hashing import safe_keys
from ..base.errors import UsageError
from .errors import ProtocolError

VERSION = 1
"""The first item of every `hello`, because the first release refuses any other. It is not the protocol in use."""
NEWEST = 2
"""The newest protocol. A client offers it at the end of its `hello`, and the `welcome` says which one is used."""
MAX_NESTING = 32

encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode
_split = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_UNREADABLE = (msgspec.MsgspecError, RecursionError, ValueError, TypeError, OverflowError)
_FRAME_HEADER = 5
_SHORT_HEADERS = [bytes([0x90 + count]) for count in range(16)]
_CONTAINERS = frozenset({list, dict, tuple})
_LONG_MAP_HEADERS = {0xDE: 3, 0xDF: 5}
"""The first byte of a map of over 15 keys, and the length of its header."""
_HARMLESS_BYTES = 1024
"""A map this small is fast to build, whatever its keys are."""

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
_FIELDS_2: dict[str, tuple[Any, ...]] = _FIELDS | {
    'schema': (dict,),
    'state': (int, list, dict),  # tick, blocks, extras
    'call': ((int, NoneType), (str, int), list, dict),
    'event': ((str, int), object),
    'ping': (int,),
    'pong': (int, (int, float)),
    'input': (int, list),
    'view': ((int, float),),
    'ack': (int,),
}
_FIELDS_BY_PROTOCOL = {1: _FIELDS, 2: _FIELDS_2}
TIMING_OPS = {'server': ('ping', 'pong', 'input', 'view'), 'client': ('ping', 'pong', 'ack')}
"""The ops that each side passes to `RpcContext.handlers`."""


def pack(*message: object) -> bytes:
    """Encodes one message, which can then go in any number of frames."""
    try:
        return encode(message)
    except UnicodeEncodeError as error:
        raise UsageError(f"Text with half of a surrogate pair can't be sent: {error}.") from None


def array_header(count: int) -> bytes:
    """Returns the header of an array of `count` values that are already encoded."""
    return b'\xdd' + count.to_bytes(4)


def frames(messages: Sequence[bytes], max_bytes: float) -> Iterator[bytes]:
    """Yields the messages in as few frames as `max_bytes` allows."""
    start, size = 0, _FRAME_HEADER
    for position, message in enumerate(messages):
        if size + len(message) > max_bytes and position > start:
            yield b''.join([array_header(position - start), *messages[start:position]])
            start, size = position, _FRAME_HEADER
        size += len(message)
    if messages:
        yield b''.join([array_header(len(messages) - start), *messages[start:]])


def short_frame(messages: Sequence[bytes]) -> bytes:
    """Returns the frame of under 16 messages, with a header of one byte."""
    return _SHORT_HEADERS[len(messages)] + b''.join(messages)


def fits(message: bytes, max_bytes: float) -> bool:
    return len(message) + _FRAME_HEADER <= max_bytes


def unpack(frame: bytes) -> list[Any]:
    """Decodes a frame into messages, without checking them."""
    try:
        messages = without_collecting(_decode, frame)
    except _UNREADABLE:
        raise ProtocolError('A frame was not valid MessagePack.') from None
    if type(messages) is not list:
        raise ProtocolError('A frame must be an array of messages.')
    return messages


def is_known(message: Any, protocol: int) -> bool:
    """Whether the message's op is known. Raises `ProtocolError` if the message is malformed.

    A later release may add ops, or fields at the end of a message. Those must be ignored.
    """
    if type(message) is not list or not message or type(message[0]) is not str:
        raise ProtocolError('A message must be an array that begins with an op.')
    fields = _FIELDS_BY_PROTOCOL[protocol].get(message[0])
    if fields is None:
        return False
    if message[0] == 'hello' and message[1:2] != [VERSION]:
        return True  # another version may have other fields, and the server answers 'version'
    if len(message) <= len(fields) or not all(map(isinstance, message[1:], fields)):
        raise ProtocolError(f'The fields of a {message[0]!r} message were wrong.')
    return True


def check_nesting(message: list[Any]) -> None:
    if _is_too_deep(message):
        raise ProtocolError(f'A message was nested more than {MAX_NESTING} deep.')


def check_sendable(message: bytes) -> None:
    """Raises `UsageError` for a client's message that would make the server end the connection."""
    if len(message) > MAX_NESTING + 6 and _is_too_deep(_decode(message)):
        raise UsageError(f"A message that is nested more than {MAX_NESTING} deep can't be sent to a server.")


def _is_too_deep(message: list[Any]) -> bool:
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        level = gc.get_referents(*level)  # the items of all the containers, in one C loop
        if _CONTAINERS.isdisjoint(map(type, level)):
            return False
    return True


def check_keys(frame: bytes) -> None:
    """Rejects a client's frame if a map's keys were chosen to collide. `unpack` would take seconds to decode it."""
    if len(frame) <= _HARMLESS_BYTES or not any(first in frame for first in _LONG_MAP_HEADERS):
        return
    level = [memoryview(frame)]
    try:
        for _ in range(MAX_NESTING + 2):
            level = [memoryview(part) for holder in level for part in _parts(holder) if len(part) > _HARMLESS_BYTES]
    except CodecError as error:
        raise ProtocolError(f'A map was refused: {error}') from None
    except _UNREADABLE:
        raise ProtocolError('A frame was not valid MessagePack.') from None
    if level:
        raise ProtocolError(f'A message was nested more than {MAX_NESTING} deep.')


def _parts(value: memoryview) -> list[msgspec.Raw]:
    """Returns the items of an array, or the keys and values of a map, still encoded. It checks a long map's keys."""
    first = value[0]
    if first >> 4 == 0x9 or first in (0xDC, 0xDD):
        return _split(value)
    if first >> 4 == 0x8:
        return _split(array_header(2 * (first & 0xF)) + value[1:])
    if first not in _LONG_MAP_HEADERS:
        return []
    header = _LONG_MAP_HEADERS[first]
    count = int.from_bytes(value[1:header])
    parts = _split(array_header(2 * count) + value[header:])
    # Each key goes in its own map, so that it is decoded as a key: an array becomes a tuple.
    keys = [key for [key] in _decode(array_header(count) + b'\x81' + b'\xc0\x81'.join(parts[::2]) + b'\xc0')]
    safe_keys(keys, list(map(hash, keys)), in_set=False)
    return parts
