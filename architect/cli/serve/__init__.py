"""Serve a project to its clients over WebSocket, until Ctrl-C or SIGTERM."""

import argparse
import ssl
import sys
from contextlib import suppress
from pathlib import Path

from ... import host
from ...base.errors import UsageError
from ...persistent import Store
from ...remote.endpoint import Endpoint
from .. import launch
from ..options import lag, whole_number
from ..terminal import err
from . import messages, rooms
from .collector import frozen_heap

DEFAULT_PORT = 8765
_OPEN_FILES = 10_240  # the most that macOS allows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('--host', default='127.0.0.1', help='the address to listen on (default: this machine only; 0.0.0.0 for all)')
    add('--port', type=whole_number, default=DEFAULT_PORT, help=f'default: {DEFAULT_PORT}; 0 for any that is free')
    add('--tls-cert', metavar='FILE', help='serve wss:// with this PEM certificate chain')
    add('--tls-key', metavar='FILE', help="its private key, unless the certificate's file holds it")
    add('--origin', metavar='URL', action='append', help='accept browsers from this site only; may be repeated')
    add('--static', metavar='DIR', help="serve this folder's files, such as a web client, on the same port")
    launch.add_arguments(parser)
    rooms.add_arguments(parser)
    lag.add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    tls = _tls(args.tls_cert, args.tls_key)
    _allow_open_files()
    manager = launch.manager_for(args, 'server', ON_ERROR='log')
    if args.static is not None:
        from ...host.network.static import StaticFiles  # websockets loads only where it is used

        StaticFiles(args.static, manager.conf, args.tls_key or args.tls_cert)  # so a mistake shows before the boot
        if not (args.supervised or Path(args.static, 'index.html').is_file()):
            err.print(f'{args.static} has no index.html. If a tool builds the page, name its output.', style='yellow')
    if not args.supervised:
        lag.announce(args)
    if rooms.is_requested(args, manager.conf):
        return rooms.serve(args, manager.conf, tls)
    sessions = manager.get(Endpoint).server  # before the load, which may hold avatars
    assert sessions is not None
    with launch.started(manager, args, 'Serving') as asked_to_stop:
        messages.print_logins({'': sessions.logins.guard_name})
        messages.print_world_saves(None if args.save is None else manager.get(Store))
        # The port closes as the manager stops: after the goodbyes and the save.
        server = host.listen(
            manager,
            args.host,
            args.port,
            tls=tls,
            origins=args.origin,
            lag=lag.from_arguments(args),
            static=args.static,
        )
        with frozen_heap():
            messages.print_urls(server.url, has_page=args.static is not None)
            host.run_realtime(manager, until=asked_to_stop)
    return 0


def _allow_open_files() -> None:
    """Raises the limit on open files. At the usual 1,024, idle sockets could leave no file handle for a save."""
    if sys.platform != 'win32':
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:  # -1 stands for no limit
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))


def _tls(certificate: str | None, key: str | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key is not None:
            raise UsageError('--tls-key has no effect on its own.\n  Give its certificate with --tls-cert.')
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        raise UsageError(
            f"Can't load the certificate from {' and '.join(filter(None, (certificate, key)))}: {error.strerror}.\n"
            '  It takes a PEM certificate chain and its private key.'
        ) from None
    return context
