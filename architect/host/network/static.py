"""`StaticFiles`: serves a folder, such as a web client, from a game's port."""

from __future__ import annotations

import asyncio
import mimetypes
import os
import re
import string
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, urlsplit

from websockets.http11 import Request, Response

from ...base.errors import UsageError
from ...core.config.conf import Conf
from ...remote.limits import Limits
from .responding import encode_response
from .routes import HttpResponse
from .throttle import ThrottledConnection

MAX_FILE_BYTES = 256 * 2**20
_CHUNK_BYTES = 64 * 2**10
_FORBIDDEN = re.compile(r'/\.|//|[. ](/|$)|[\\:\x00-\x1f]')
"""A dot file or `..`, and what Windows takes for a drive, a separator or another spelling of a name."""
# A new `MimeTypes` has only Python's own table. The system's may be wrong: on Windows, .js is often text/plain.
_CONTENT_TYPES = mimetypes.MimeTypes().types_map[True] | {
    '.js': 'text/javascript',
    '.mjs': 'text/javascript',
    '.map': 'application/json',
    '.ogg': 'audio/ogg',
    '.webp': 'image/webp',
    **{f'.{font}': f'font/{font}' for font in ('otf', 'ttf', 'woff', 'woff2')},
}
_NOT_FOUND = HttpResponse('There is no such file.\n', 404)
_TOO_LARGE = HttpResponse(f'The file is larger than {MAX_FILE_BYTES >> 20} MB, so it is not served.\n', 403)

Folder = str | os.PathLike[str]


class DownloadConnection(ThrottledConnection):
    """A connection that keeps its own handshake timeout. The library's can't be extended for a long download."""

    limit_socket: Callable[[float], object]
    """Restarts the timeout of the socket below, which covers the steps before the handshake too."""

    def __init__(self, *args: Any, limits: Limits, **kwargs: Any) -> None:
        super().__init__(*args, limits=limits, **kwargs)
        self._seconds = limits.login_seconds

    async def handshake(self, *args: Any, **kwargs: Any) -> None:
        async with asyncio.timeout(self._seconds) as self._deadline:
            await super().handshake(*args, **kwargs)

    async def send_file(self, head: Response, file: BinaryIO, size: int) -> None:
        """Sends a response and closes the socket. A slow reader costs one chunk of memory, and keeps no thread."""
        self.transport.write(head.serialize())
        while size and (chunk := await asyncio.to_thread(file.read, min(size, _CHUNK_BYTES))) and not self.is_closing():
            size -= len(chunk)
            self._deadline.reschedule(self.loop.time() + self._seconds)
            self.limit_socket(self._seconds)
            self.transport.write(chunk)
            with suppress(OSError):  # the reader has left
                await self.drain()
        self.transport.close()
        await asyncio.shield(self.connection_lost_waiter)


class StaticFiles:
    """A folder to publish. Raises `UsageError` if it is missing, or holds the conf, a save or a file in `private`."""

    def __init__(self, folder: Folder, conf: Conf, *private: Folder | None) -> None:
        if not (isinstance(folder, str | os.PathLike) and folder and os.path.isdir(folder)):
            raise UsageError(
                f"Can't serve the files in {str(folder)!r}: there is no such folder.\n"
                '  Name the folder that holds index.html. If a tool builds the page, build it first.'
            )
        self._root = Path(folder).resolve()
        save = conf.get('SAVE_FILE')
        for path in (Path(file).absolute() for file in (conf.path, save and conf.folder / save, *private) if file):
            folders = {*path.resolve().parents, path.parent.resolve(), *path.parent.resolve().parents}  # for a link
            if any(each.exists() and each.samefile(self._root) for each in folders):
                raise UsageError(
                    f"Can't serve the files in {str(folder)!r}: anyone could then download {path}.\n"
                    '  Keep the page in a folder of its own, such as web/.'
                )

    async def answer(self, connection: DownloadConnection, request: Request) -> Response:
        """Sends a file itself, which closes the socket. Any other response is left to the caller."""
        found = await asyncio.to_thread(self._open, request.path)
        if isinstance(found, HttpResponse):
            return encode_response(connection, found)
        file, stat, content_type = found
        with file:
            etag = f'"{stat.st_mtime_ns:x}-{stat.st_size:x}"'
            is_cached = any(etag in header for header in request.headers.get_all('If-None-Match'))
            headers = {'ETag': etag, 'Cache-Control': 'no-cache', 'X-Content-Type-Options': 'nosniff'}
            head = encode_response(connection, HttpResponse(b'', 304 if is_cached else 200, content_type, headers))
            del head.headers['Content-Length']
            head.headers['Content-Length'] = str(stat.st_size)
            if not is_cached and getattr(request, 'method', 'GET') == 'GET':
                await connection.send_file(head, file, stat.st_size)
        return head

    def _open(self, target: str) -> tuple[BinaryIO, os.stat_result, str] | HttpResponse:
        """Runs on a thread of its own, because any call to the file system may block."""
        encoded, mark, query = target.partition('?')
        path = unquote(encoded)
        if not path.startswith('/') or _FORBIDDEN.search(path):
            return _NOT_FOUND
        name = f'{path[1:]}index.html' if path.endswith('/') else path[1:]
        try:
            real = (self._root / name).resolve(strict=True)
            if any(part.startswith('.') for part in real.relative_to(self._root).parts):  # behind a link
                return _NOT_FOUND
            if real.is_dir() and not path.endswith('/'):
                # A relative location can't name another site, and works below a proxy's prefix.
                location = f'./{quote(path.rpartition("/")[2])}/{mark}{quote(query, safe=string.punctuation)}'
                return HttpResponse(status=301, headers={'Location': location})
            if not real.is_file():  # opening a FIFO would wait for ever
                return _NOT_FOUND
            if real.stat().st_size > MAX_FILE_BYTES:
                return _TOO_LARGE
            file = real.open('rb')
        except (OSError, RuntimeError, ValueError):  # missing or too long; a loop of links; outside the folder
            return _NOT_FOUND
        content_type = _CONTENT_TYPES.get(Path(name).suffix.lower(), 'application/octet-stream')
        charset = '; charset=utf-8' if content_type.startswith('text/') else ''
        return file, os.fstat(file.fileno()), content_type + charset


def is_from_own_page(request: Request, own_url: str, *, any_port: bool) -> bool:
    """Whether a WebSocket comes from a page of the host that it connects to.

    A stranger can point another name at this server, which is called DNS rebinding. So a name counts only if it is
    the server's own, or a certificate has proved it.
    """
    try:
        (origin,), (host,) = request.headers.get_all('Origin'), request.headers.get_all('Host')
        page, target = urlsplit(origin), urlsplit(f'//{host}')
        if page.hostname != target.hostname or not (any_port or page.port == target.port):
            return False
        if page.scheme != 'https' and page.hostname not in ('localhost', urlsplit(own_url).hostname):
            ip_address(page.hostname or '')
    except ValueError:
        return False
    return True
