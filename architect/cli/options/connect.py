"""`--connect`, `--room` and `--login`: run the game as a client of a server."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ... import host
from ...base.errors import UsageError
from ...core.manager import SubsystemManager
from ...remote import Connected, Disconnected, RemoteError, Rpc
from ...remote.room_errors import MatchEnded
from ..terminal import as_text, err, out
from . import lag, match


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--connect', metavar='URL', help="run the client's side only, and join this server")
    parser.add_argument(
        '--room', metavar='KIND_OR_ADDRESS', help="the room to join on a room server, or a private room's code"
    )
    parser.add_argument('--login', metavar='TEXT', type=credentials, help="text or JSON for the server's @Authenticate")
    match.add_arguments(parser)
    lag.add_arguments(parser)


def prepare(args: argparse.Namespace) -> None:
    """Checks the arguments, and asks for a password. Call it before the boot, after which `--console` reads input."""
    for option in ('login', 'room', *match.NAMES, *lag.NAMES):
        if args.connect is None and getattr(args, option) is not None:
            raise UsageError(f'--{option} has no effect on its own.\n  Name the server with --connect URL.')
    if args.connect is not None and args.save is not None:
        raise UsageError(
            'A client gets its world from the server, so --connect takes no --save.\n  Give it to architect serve.'
        )
    match.ask_for_password(args)


@contextmanager
def joined(manager: SubsystemManager, args: argparse.Namespace) -> Iterator[Callable[[], bool]]:
    """Joins the server. Yields a function that tells whether the connection has ended permanently.

    After the block, it raises the error that ended the connection, unless the game chose to leave or the match ended.
    """
    endings: list[RemoteError] = []

    def on_connected(event: Connected) -> None:
        endings.clear()  # the game has joined another match
        room = f', in {as_text(visit.address)}' if visit.address and not visit.ended.done() else ''
        err.print(f'{"Resumed at" if event.resumed else "Connected to"} {args.connect}{room}.', style='dim')
        if room and visit.code and not event.resumed:
            out.print(f'Others can join with --room {as_text(visit.code)}')

    def on_disconnected(event: Disconnected) -> None:
        if isinstance(event.error, MatchEnded):
            result = event.error.result
            out.print(f'{event.error}' + ('' if result is None else f' The result: {as_text(repr(result))}'))
        if not event.retrying:
            endings.append(event.error)
        elif event.error.code != 'moved':  # a move is not a failure, and its message contains a ticket
            err.print(f'{as_text(str(event.error))} Reconnecting.', style='yellow')

    manager.events.on(Connected, on_connected)
    manager.events.on(Disconnected, on_disconnected)
    lag.announce(args)
    visit = host.join(
        manager,
        args.connect,
        credentials=args.login,
        room=args.room,
        options=args.options and dict(args.options),
        where=args.where and dict(args.where),
        private=bool(args.private),
        account=args.account,
        lag=lag.from_arguments(args),
    )
    args.account = None  # it may hold a password
    visit.add_done_callback(lambda login: login.exception())  # a failure is raised below, so it need not be logged
    yield lambda: bool(endings) and (not manager.running or manager.get(Rpc).state == 'offline')
    if endings and endings[-1].code not in ('left', MatchEnded.code):
        raise endings[-1]


def credentials(text: str) -> Any:
    """An argparse type that parses JSON, and returns any other text as it is."""
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        if text.lstrip().startswith(('{', '[', '"')):
            raise argparse.ArgumentTypeError(
                'begins like JSON, but is not. An object looks like {"name": "ada"}, quoted for your shell'
            ) from None
        return text
