"""The one kind of WebSocket frame that a server reads and writes itself: a whole binary message (RFC 6455, 5.2).

Nearly all traffic is of this kind. The library's general code costs several times as much, and handles all the rest.
"""

import struct

from websockets.frames import apply_mask  # type: ignore[attr-defined]  # in C, where that is available

_WHOLE_BINARY = 0x82
_MASKED = 0x80
_MASK_BYTES = 4


def encode_frame(message: bytes) -> bytes:
    """Returns a server's frame for a message."""
    size = len(message)
    if size < 126:
        return struct.pack('!BB', _WHOLE_BINARY, size) + message
    if size < 65536:
        return struct.pack('!BBH', _WHOLE_BINARY, 126, size) + message
    return struct.pack('!BBQ', _WHOLE_BINARY, 127, size) + message


def read_frame(data: bytes, start: int, max_bytes: int) -> tuple[int, bytes | None]:
    """Reads the client's frame at `start`. Returns its size, or 0 if its header has not all arrived, and its message.

    The message is None unless all of a valid, unfragmented binary frame is there.
    """
    available = len(data) - start
    if available < 2:
        return 0, None
    is_masked, length, header = data[start + 1] & _MASKED, data[start + 1] & ~_MASKED, 2
    if length >= 126:
        header = 4 if length == 126 else 10
        if available < header:
            return 0, None
        length = int.from_bytes(data[start + 2 : start + header])
    size = header + _MASK_BYTES + length
    if data[start] != _WHOLE_BINARY or not is_masked or size > available or length > max_bytes:
        return size, None
    body = start + header + _MASK_BYTES
    return size, apply_mask(data[body : start + size], data[start + header : body])
