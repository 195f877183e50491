"""`PageServer`: the inspector's port. Apart from the constructor, `push` and `close`, it runs on the I/O thread."""

import asyncio
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ..base.codec import CodecError
from ..base.errors import UsageError
from ..host.network.io_thread import io_thread
from ..host.network.responding import encode_response
from ..host.network.routes import HttpResponse
from ..host.network.socket_link import OPTIONS
from .game import Reply, failure
from .json_values import parse

_HOST = '127.0.0.1'
_MOST_PAGES = 8
_MOST_PENDING = 64
_MOST_BYTES = 256 * 1024
_LONGEST_ID = 100
_SECONDS_BETWEEN_READS = 0.001  # or a flood would keep the interpreter's lock from the game's thread
_SECONDS_TO_SEND = 30
_SECONDS_TO_CLOSE = 1
_TYPES = {
    '.html': 'text/html; charset=utf-8',
    '.js': 'text/javascript; charset=utf-8',
    '.css': 'text/css; charset=utf-8',
}


class _Client:
    """One WebSocket. A request counts as pending until its reply is sent, so a slow reader's queue stays short."""

    def __init__(self, socket: ServerConnection) -> None:
        self.socket = socket
        self.outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self.pending = 0

    def reply(self, request_id: object, outcome: dict[str, Any]) -> None:
        """Any thread may call this."""
        io_thread().call(partial(self.outbox.put_nowait, {'id': request_id, **outcome}))

    async def write(self) -> None:
        while True:
            outgoing = await self.outbox.get()
            await self.send(outgoing)
            self.pending -= 'id' in outgoing
            self.outbox.task_done()

    async def send(self, outgoing: dict[str, Any]) -> None:
        try:
            text = json.dumps(outgoing, allow_nan=False, separators=(',', ':'), default=_plain_number)
        except (TypeError, ValueError) as error:
            text = json.dumps({'id': outgoing.get('id'), **failure('refused', f'The answer is not JSON: {error}.')})
        try:
            async with asyncio.timeout(_SECONDS_TO_SEND):
                await self.socket.send(text)
        except (TimeoutError, ConnectionClosed):
            self.socket.transport.abort()


class PageServer:
    def __init__(
        self, port: int, on_request: Callable[[dict[str, Any], Reply], None], on_last_left: Callable[[], None]
    ) -> None:
        if type(port) is not int or not 0 <= port <= 65535:
            raise UsageError(f"The inspector's port is a whole number from 0 to 65535, not {port!r}.")
        self.clients: set[_Client] = set()
        self._on_request, self._on_last_left = on_request, on_last_left
        self._secret = secrets.token_urlsafe(24)
        self._hosts: tuple[str, ...] = ()
        self._sockets: set[ServerConnection] = set()
        page = files(__package__) / 'page'
        self._files = {each.name: each for each in page.iterdir() if PurePath(each.name).suffix in _TYPES}
        try:
            self._server = io_thread().start(self._open(port)).result()
        except OSError as error:
            raise UsageError(
                f"The inspector can't listen on port {port}: {str(error).rpartition('): ')[2]}.\n"
                '  Choose another, or use port 0 for any free port.'
            ) from None
        port = self._server.sockets[0].getsockname()[1]
        self._hosts = f'{_HOST}:{port}', f'localhost:{port}'
        self.url = f'http://{_HOST}:{port}/{self._secret}/'

    def push(self, outgoing: dict[str, Any]) -> None:
        def put() -> None:
            for client in self.clients:
                client.outbox.put_nowait(outgoing)

        io_thread().call(put)

    def close(self) -> None:
        """Frees the port. It first waits a moment for the last messages to be sent."""
        io_thread().start(self._close()).result()

    async def _open(self, port: int) -> Server:
        sockets = self._sockets

        class Connection(ServerConnection):
            """The library can't close a socket that has sent no request, and a browser keeps some in reserve."""

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                sockets.add(self)
                self.connection_lost_waiter.add_done_callback(lambda _: sockets.discard(self))

        return await serve(
            self._talk,
            _HOST,
            port,
            create_connection=Connection,
            process_request=self._admit,
            server_header=None,
            max_size=_MOST_BYTES,
            **OPTIONS,
        )

    async def _close(self) -> None:
        await asyncio.sleep(0)  # the replies that the game's thread has just queued
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_CLOSE):
                for client in list(self.clients):
                    await client.outbox.join()
                await asyncio.gather(*(client.socket.close() for client in self.clients))
        self._server.close()
        await asyncio.sleep(0)
        for socket in list(self._sockets):
            socket.transport.abort()
        await self._server.wait_closed()

    def _admit(self, socket: ServerConnection, request: Request) -> Response | None:
        """Returns a file or a refusal, or None to let a WebSocket open."""
        hosts, origins = request.headers.get_all('Host'), request.headers.get_all('Origin')
        secret, slash, name = request.path.partition('?')[0].removeprefix('/').partition('/')
        if len(hosts) != 1 or hosts[0] not in self._hosts or origins not in ([], [f'http://{hosts[0]}']):
            return self._respond(socket, 403, 'The inspector answers only its own page, at 127.0.0.1 or localhost.\n')
        if not secrets.compare_digest(secret.encode(errors='replace'), self._secret.encode()):
            return self._respond(socket, 403, 'Open the whole URL that the game printed. It is new for each run.\n')
        if not slash:  # the page's links are relative
            return self._respond(socket, 308, '', Location=f'/{self._secret}/')
        if 'Upgrade' in request.headers and not name:
            is_full = len(self.clients) >= _MOST_PAGES
            return self._respond(socket, 503, f'{_MOST_PAGES} pages are open. Close one.\n') if is_full else None
        if (file := self._files.get(name or 'index.html')) is None:
            return self._respond(socket, 404, 'There is no such file.\n')
        return self._respond(socket, 200, file.read_bytes(), _TYPES[PurePath(file.name).suffix])

    def _respond(
        self, socket: ServerConnection, status: int, body: str | bytes, kind: str | None = None, **headers: str
    ) -> Response:
        sockets = ' '.join(f'ws://{host}' for host in self._hosts)
        headers |= {
            'Content-Security-Policy': "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
            f"connect-src 'self' {sockets}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            'Referrer-Policy': 'no-referrer',
            'X-Content-Type-Options': 'nosniff',
        }
        return encode_response(socket, HttpResponse(body, status, kind, headers))

    async def _talk(self, socket: ServerConnection) -> None:
        if len(self.clients) >= _MOST_PAGES:  # several handshakes were under way at once
            return
        client = _Client(socket)
        self.clients.add(client)
        writing = asyncio.create_task(client.write())
        try:
            with suppress(ConnectionClosed):
                async for text in socket:
                    await self._receive(client, text)
                    await asyncio.sleep(_SECONDS_BETWEEN_READS)
        finally:
            writing.cancel()
            self.clients.discard(client)
            if not self.clients:
                self._on_last_left()

    async def _receive(self, client: _Client, text: str | bytes) -> None:
        try:
            request = _read_request(text)
        except CodecError as error:
            return await client.send({'id': None, **failure('bad_request', f"The request can't be read: {error}")})
        request_id = request.pop('id')
        if client.pending >= _MOST_PENDING:
            return await client.send({'id': request_id, **failure('busy', f'{_MOST_PENDING} requests are waiting.')})
        client.pending += 1
        return self._on_request(request, partial(client.reply, request_id))


def _read_request(text: str | bytes) -> dict[str, Any]:
    request = parse(text) if isinstance(text, str) else None
    if not isinstance(request, dict):
        raise CodecError('it must be a JSON object, in a text frame.')
    if type(request.get('id')) not in (int, str) or len(str(request['id'])) > _LONGEST_ID:
        raise CodecError('it needs an "id", which is a whole number or a short string.')
    return request


def _plain_number(value: Any) -> Any:
    """A game may keep one of NumPy's numbers where an id belongs."""
    if not hasattr(value, 'item'):
        raise TypeError(f'it holds a {type(value).__name__}')
    return value.item()
