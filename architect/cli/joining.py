"""`--connect`: being a server's client."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .. import host
from ..base.errors import UsageError
from ..core.manager import SubsystemManager
from ..remote import Connected, Disconnected, RemoteError
from .terminal import as_text, err


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--connect', metavar='URL', help="run the client's side only, and join this server")
    parser.add_argument('--login', metavar='JSON', type=_json, help="the credentials for the server's @Authenticate")


def check(args: argparse.Namespace) -> None:
    if args.connect is None and args.login is not None:
        raise UsageError('--login is of no use alone.\n  Name the server with --connect URL.')
    if args.connect is not None and args.save is not None:
        raise UsageError(
            "A client's world is its server's, so --connect takes no --save.\n  Give it to architect serve."
        )


@contextmanager
def joined(manager: SubsystemManager, args: argparse.Namespace) -> Iterator[Callable[[], bool]]:
    """Yields a function: has the connection ended for good? After the block it raises why, unless the game left."""
    endings: list[RemoteError] = []

    def on_connected(event: Connected) -> None:
        err.print(f'{"Resumed at" if event.resumed else "Connected to"} {args.connect}.', style='dim')

    def on_disconnected(event: Disconnected) -> None:
        if event.retrying:
            err.print(f'{as_text(str(event.error))} Reconnecting.', style='yellow')
        else:
            endings.append(event.error)

    manager.events.on(Connected, on_connected)
    manager.events.on(Disconnected, on_disconnected)
    login = host.join(manager, args.connect, args.login)
    login.add_done_callback(lambda _: login.exception())  # a failure is raised below, so it needn't be logged too
    yield lambda: bool(endings)
    if endings and endings[0].code != 'left':
        raise endings[0]


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise argparse.ArgumentTypeError('must be JSON, such as \'"a token"\' or \'{"name": "ada"}\'') from None
