"""`WatchedConnection`: what both ends of a WebSocket add to the websockets library's connection.

The library's `recv` and `send` wake a task for each message, which costs several times as much as the message itself.
So messages go through callbacks here, and the library keeps the handshake, the framing, pings and closing.
"""

import asyncio
from collections.abc import Callable
from typing import Any, cast

from websockets.asyncio.connection import Connection
from websockets.frames import DATA_OPCODES, Frame, Opcode

from .lag import Lag

_MAX_UNREAD_PONG_BYTES = 64 * 1024
_PONG_OVERHEAD = 32  # about the size of its header and of a TLS record's


class WatchedConnection(Connection):
    """A connection that counts any received data as a sign of life, because a pong may wait behind a long message."""

    def __init__(self, *args: Any, lag: Lag | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.heard = self.is_writable = True
        self._lag = lag
        self._unread_pong_bytes = 0
        self._fragments = bytearray()
        self._early: list[bytes | None] = []
        self._on_message: Callable[[bytes | None], object] = self._keep
        self._on_writable: Callable[[], object] = lambda: None

    @property
    def unsent(self) -> int:
        """The number of written bytes that the operating system hasn't accepted yet."""
        return self.transport.get_write_buffer_size()

    def subscribe(self, on_message: Callable[[bytes | None], object], on_writable: Callable[[], object]) -> None:
        """Passes each message to `on_message`, beginning with those that have already arrived. Text is None."""
        self._on_message, self._on_writable = on_message, on_writable
        self.set_reading(True)
        for message in self._early:
            on_message(message)
        self._early.clear()

    def is_closing(self) -> bool:
        return self.transport.is_closing()

    def set_reading(self, is_reading: bool) -> None:
        if not self.is_closing():
            self.transport.resume_reading() if is_reading else self.transport.pause_reading()

    def write(self, message: bytes) -> None:
        """Sends a message without waiting. The connection must be open."""
        self.protocol.send_binary(message)
        self.send_data()

    # Called by asyncio and by the library

    def data_received(self, data: bytes) -> None:
        self.heard = True
        super().data_received(data)

    def process_event(self, event: Any) -> None:
        opcode = getattr(event, 'opcode', None)  # a handshake has none
        if opcode in DATA_OPCODES:
            self._on_frame(event)
        elif opcode is Opcode.PING:
            self._count_pong(len(event.data))
        else:
            super().process_event(event)

    def send_data(self) -> None:
        if self.is_closing():  # asyncio would log a warning for each pong to a peer that has gone
            self.protocol.data_to_send()
        else:
            super().send_data()

    def pause_writing(self) -> None:
        self.is_writable = False
        super().pause_writing()

    def resume_writing(self) -> None:
        self.is_writable = True
        super().resume_writing()
        self.loop.call_soon(self._on_writable)  # not from inside the transport's own write

    def _with_lag(self, transport: asyncio.BaseTransport) -> asyncio.Transport:
        if self._lag is None:
            return cast(asyncio.Transport, transport)
        from .lagged_transport import LaggedTransport

        return cast(asyncio.Transport, LaggedTransport(cast(asyncio.Transport, transport), self, self._lag))

    def _on_frame(self, frame: Frame) -> None:
        if frame.opcode is Opcode.TEXT:
            self._on_message(None)
        elif frame.fin and not self._fragments:
            self._on_message(bytes(frame.data))
        else:
            self._fragments += frame.data  # the library limits their total size
            if frame.fin:
                self._on_message(bytes(self._fragments))
                self._fragments.clear()

    def _keep(self, message: bytes | None) -> None:
        self._early.append(message)
        self.set_reading(False)

    def _count_pong(self, size: int) -> None:
        """The library answers every ping, even from a peer that reads none of the answers."""
        if not self.is_closing():
            self._unread_pong_bytes = self._unread_pong_bytes + size + _PONG_OVERHEAD if self.unsent else 0
            if self._unread_pong_bytes > _MAX_UNREAD_PONG_BYTES:
                self.transport.abort()
