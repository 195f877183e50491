"""`Lobby`: routes a worker's new connections, and answers requests for seats.

/lobby                                   takes one request, and sends one reply
/rooms/ADDRESS?ticket=...&guest=...      speaks the game's protocol. Without a ticket, a session may only resume
"""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections import Counter
from itertools import count
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

import msgspec

from ..base.spelling import did_you_mean
from ..host.network.lobby_client import LOBBY_VERSION
from ..remote import Link, Refused, RemoteError, wire
from ..remote.addresses import network_of
from ..remote.limits import Limits
from ..remote.logins import GUEST_PREFIX
from ..remote.room_errors import LoginRequired, MatchEnded, NotOwner, RoomFull, RoomLocked, RoomMissing, Unavailable
from .kinds import RoomInfo, kind_of
from .lobby_limits import RequestLimiter, RoomQuota
from .match import MatchRecord, has_values
from .private import as_code
from .tickets import match_of
from .worker import Worker

log = logging.getLogger('architect')

LOBBY_PATH = '/lobby'

_SEAT_SECONDS = 5
_MAX_VALUE_BYTES = 16_384


class Versioned(msgspec.Struct):
    version: int = 1
    """The version of the protocol. The rest of a request depends on it."""


class Request(msgspec.Struct):
    op: Literal['join', 'create', 'join_or_create', 'list', 'login']
    room: str | None = None
    """An address for 'join', and otherwise a kind. None means the first kind with seats, or all kinds for 'list'."""
    held: str | None = None
    """The client's earlier ticket, if it has one. A seat may be reserved under it."""
    options: dict[str, Any] | None = None
    where: dict[str, Any] | None = None
    private: bool = False
    token: str | None = None
    credentials: Any = None


class _Client(NamedTuple):
    network: str
    identity: list[Any] | None


class Lobby:
    def __init__(self, worker: Worker, limits: Limits, max_empty_rooms: float | None = None) -> None:
        self._worker = worker
        # A crowd may have to wait for many boots or password hashes. A client gives up after twice login_seconds.
        self._crowd_seconds = max(_SEAT_SECONDS, 1.5 * limits.login_seconds)
        self._asking = Counter[tuple[str, bytes]]()
        """The requests by kind that are waiting for each address, with the same wishes."""
        self._limiter = RequestLimiter(self._flush_queues)
        self._quota = RoomQuota(worker, max_empty_rooms, limits.login_seconds)

    def route(self, link: Link, target: str) -> None:
        """Sends a new connection to the lobby or into a room. Call it on the worker's loop.

        For the lobby's own path, call it when the request has arrived or has timed out.
        """
        path, _, query = target.partition('?')
        if path == LOBBY_PATH:
            self._worker.tasks.spawn(self._handle_request(link))
        elif not path.startswith('/rooms/'):
            _reject(link, 'rooms', 'This server hosts rooms. Say which to join.')
        else:
            room, options = self._worker.rooms.get(path.removeprefix('/rooms/')), dict(parse_qsl(query))
            # The key stays the client's secret, while its hash is an id that every room agrees on.
            key = options.get('guest')
            guest = None if key is None else GUEST_PREFIX + hashlib.sha256(key.encode()).hexdigest()[:20]
            if room is None or not room.kind.seats or not room.seats.redeem(link, options.get('ticket'), guest):
                _reject(link, 'expired', "That seat isn't there any more.")

    async def _flush_queues(self) -> None:
        await self._worker.tasks.blocking(lambda: None)
        await self._worker.booter.flush()

    async def _handle_request(self, link: Link) -> None:
        try:
            if (frame := link.receive()) is None:
                raise Unavailable('No request came in time.')
            request, network = _read_request(frame), network_of(link.address)
            seconds = _SEAT_SECONDS if request.op in ('join', 'list') else self._crowd_seconds
            async with asyncio.timeout(seconds), self._limiter.take(network):
                reply = await self._answer(request, network)
            if not reply.get('code') and request.options is None and request.where is None:
                reply.pop('code', None)
        except (msgspec.MsgspecError, RecursionError, UnicodeError):
            reply = {'error': 'protocol', 'message': "The lobby can't read that request."}
        except MatchEnded as ending:
            reply = {'error': RoomMissing.code, 'message': str(ending), 'result': ending.result}
        except RemoteError as error:
            reply = {'error': error.code, 'message': str(error)}
        except TimeoutError:
            reply = {'error': Unavailable.code, 'message': 'The server did not answer in time. Try again in a moment.'}
        except Exception:  # the game's own login, or its options' class
            log.exception('A request to the lobby failed.')
            reply = {'error': RemoteError.code, 'message': 'The request failed.'}
        lobbies = [info.url for info in self._worker.workers.values()]
        link.send(wire.encode({**reply, 'lobbies': lobbies}))
        link.close()

    async def _answer(self, request: Request, network: str) -> dict[str, Any]:
        worker, name, guard = self._worker, request.room, self._worker.guard
        if request.op == 'login':
            if guard is None:
                raise Refused("This server's lobby has no login.")
            return await guard.log_in(request.credentials, request.token, network)
        identity = await guard.identify(request.token) if guard and request.token is not None else None
        if guard and guard.refuses_strangers and identity is None:
            raise LoginRequired('This server admits only players who have logged in.')
        client = _Client(network, [identity.player, identity.data] if identity else None)
        if request.op == 'list':
            rooms = await worker.list(None if name is None else self._kind(name), request.where)
            return {'rooms': [_row(info) for info in rooms if info.seats]}
        if request.op != 'create' and name and name not in worker.kinds and (code := as_code(name)):
            address = await worker.tasks.blocking(worker.directory.address_of, code, network)
            if address is None:
                raise RoomMissing(f'No room has the code {code}.')
            return await self._seat(address, client, 'address')
        if request.op == 'join':
            return await self._join_address(name or '', client, request.held)
        kind = self._kind(name)
        record = worker.new_record(kind, request.options, private=request.private)
        if request.op == 'create' or request.private:
            async with self._quota.new_address(network, kind, private=request.private) as address:
                return await self._seat(address, client, None, record=record)
        return await self._join_kind(kind, client, request, record)

    async def _join_address(self, address: str, client: _Client, held: str | None) -> dict[str, Any]:
        self._kind(kind_of(address))
        try:
            return await self._seat(address, client, 'address', held)
        except RoomMissing as error:
            worker, match_id = self._worker, match_of(held)
            ending = await worker.tasks.blocking(worker.directory.ending_of, match_id) if match_id else None
            raise ending or error from None

    async def _join_kind(self, kind: str, client: _Client, request: Request, record: MatchRecord) -> dict[str, Any]:
        """Tries the open rooms that fit, fullest first, and then the rooms that are not open."""
        options = {name: value for name, value in record.options.items() if name in (request.options or ())}
        wishes: dict[str, Any] = {'options': options, 'where': request.where}
        rooms = await self._worker.list(kind)
        for info in sorted(rooms, key=lambda info: -info.players):
            fits = has_values(info.options, options) and has_values(info.options | info.metadata, request.where)
            is_free = info.players < info.seats and not info.locked
            if fits and is_free and (seat := await self._try_seat(info.address, client, wishes, None)):
                return seat
        if request.where and request.options is None:
            raise RoomMissing(f'No open {kind} that has a free seat fits the filter.')
        # From the lowest number, so that lobbies which race each other choose the same room.
        listed, wishes['may_be_new'] = {info.address for info in rooms}, True
        addresses = (address for number in count(1) if (address := f'{kind}.{number}') not in listed)
        while not (seat := await self._try_seat(next(addresses), client, wishes, record)):
            pass
        return seat

    async def _try_seat(
        self, address: str, client: _Client, wishes: dict[str, Any], record: MatchRecord | None
    ) -> dict[str, Any] | None:
        """Returns None if the room has no seat for this client.

        It skips a room that earlier requests will fill, so that a crowd's rooms boot on several workers at once.
        """
        room, key = self._worker.rooms.get(address), (address, wire.encode([wishes['options'], wishes['where']]))
        if max(room.seats.taken if room else 0, self._asking[key]) >= self._worker.kinds.of(address).seats:
            return None
        self._asking[key] += 1
        try:
            return await self._seat(address, client, 'kind', wishes=wishes, record=record)
        except RoomLocked:
            raise
        except (RoomFull, RoomMissing, NotOwner):  # the last two mean that it has just closed
            return None
        finally:
            self._asking -= Counter([key])

    def _kind(self, name: str | None) -> str:
        """Validates a kind, where None means the first. Services are hidden from clients, even in spelling hints."""
        public = [each for each, kind in self._worker.kinds.items() if kind.seats]
        if name is None and public:
            return public[0]
        if name not in public:
            shown = (name or '')[:64]
            raise RoomMissing(f'There is no kind of room {shown!r} that has seats.{did_you_mean(shown, public)}')
        return name

    async def _seat(
        self,
        address: str,
        client: _Client,
        asked_by: str | None,
        held: str | None = None,
        *,
        wishes: dict[str, Any] | None = None,
        record: MatchRecord | None = None,
    ) -> dict[str, Any]:
        """Reserves a seat. With `record`, it creates the room if there is none."""
        wishes = {**(wishes or {}), 'identity': client.identity}
        request = 'reserve', held, asked_by, None, client.network, wishes
        url, ticket, *more = await self._worker.ask_room(
            address, *request, create=record is not None, record=record, wanted=wishes.get('options')
        )
        # A worker of the first release sends no code, and has ignored the wishes. Then the client must know.
        return {'address': address, 'url': url, 'ticket': ticket, **({'code': more[0]} if more else {})}


def _read_request(frame: bytes) -> Request:
    if msgspec.msgpack.decode(frame, type=Versioned).version != LOBBY_VERSION:
        raise RemoteError(f'This server speaks version {LOBBY_VERSION} of the protocol.', 'version')
    request = msgspec.msgpack.decode(frame, type=Request)
    if len(wire.encode([request.options, request.where, request.token, request.credentials])) > _MAX_VALUE_BYTES:
        raise RemoteError(f"A request's values may have at most {_MAX_VALUE_BYTES:,} bytes.", 'protocol')
    return request


def _row(info: RoomInfo) -> dict[str, Any]:
    return {name: value for name, value in vars(info).items() if value or name == 'players'}


def _reject(link: Link, code: str, message: str) -> None:
    link.send(wire.encode([['bye', code, message]]))
    link.close()
