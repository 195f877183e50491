"""The part of `architect serve` that hosts rooms."""

import argparse
import asyncio
import os
import ssl
import threading
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

from ...base.errors import UsageError
from ...core.config.conf import Conf
from ...persistent import save_path
from ...persistent.lock import playing_from
from ...room.kinds import Kinds, with_rooms
from ...room.storage import SqliteStorage, Storage
from ...room.worker import Worker
from ..interrupts import stop_signals
from ..launch import OPTIONS
from ..options import inspect, lag, whole_number
from ..terminal import discard_failed_output, err
from . import messages
from .collector import frozen_rooms
from .supervisor import supervise

DEFAULT_FILE = 'rooms.db'
_SINGLE_WORLD_ONLY = {name: advice for option in OPTIONS for name, advice in option.single_world_only.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group('rooms', 'ROOMS in conf.py, or any of these, makes it a room server').add_argument
    add('--rooms', action='store_true', help="without ROOMS, there is one kind, 'room', with 16 seats")
    add('--redis', metavar='URL', help='keep the directory, messages and saves there, and not in SQLite')
    add('--workers', metavar='N', type=whole_number, help='start N processes, on consecutive ports; needs --redis')
    add('--public-url', metavar='URL', help='where clients reach a worker, if not directly; {port} stands for its port')
    add('--supervised', action='store_true', help=argparse.SUPPRESS)
    parser.set_defaults(single_world_defaults={name: parser.get_default(name) for name in _SINGLE_WORLD_ONLY})


def is_requested(args: argparse.Namespace, conf: Conf) -> bool:
    # `mentions` is also true for a misspelled key, which `Kinds` rejects.
    kinds = conf.mentions('ROOMS') and Kinds(conf)
    return bool(kinds or args.rooms or args.redis or args.public_url or args.workers is not None)


def check_cluster(args: argparse.Namespace) -> None:
    if (args.workers or 1) > 1 and not args.redis:
        raise UsageError('Several workers need a directory that they share.\n  Add --redis redis://127.0.0.1:6379.')
    if args.redis and find_spec('redis') is None:
        raise UsageError("--redis needs the redis client.\n  Install the extra 'cluster'.")


def serve(args: argparse.Namespace, conf: Conf, tls: ssl.SSLContext | None) -> int:
    from ...room.hosting import host_rooms  # websockets loads only where it is used

    _check(args)
    worker = Worker(with_rooms(conf), _storage(args, conf))
    guards = worker.try_each_kind()
    if not args.supervised:
        messages.print_logins(guards)
        messages.print_room_saves(None if args.redis else _file(args, conf), conf)
    if (args.workers or 1) > 1 and not args.supervised:
        return supervise(args.argv, args.workers, args.port, args.inspect_port)
    supervisor_gone = threading.Event()

    def watch_supervisor() -> None:
        os.read(0, 1)  # not through sys.stdin, whose lock would block the exit
        discard_failed_output()
        supervisor_gone.set()

    if args.supervised:
        threading.Thread(target=watch_supervisor, daemon=True).start()
    lock = nullcontext() if args.redis else playing_from(_file(args, conf))
    with lock, stop_signals() as asked_to_stop, inspect.serving(args) as inspector, frozen_rooms(worker):
        if inspector:
            worker.observers.append(lambda room: inspector.add(room.manager, room.address))
        asyncio.run(
            host_rooms(
                worker,
                args.host,
                args.port,
                until=lambda: asked_to_stop() or supervisor_gone.is_set(),
                on_ready=lambda: messages.print_urls(worker.url, has_page=args.static is not None),
                public_url=args.public_url,
                tls=tls,
                origins=args.origin,
                lag=lag.from_arguments(args),
                static=args.static,
            )
        )
    err.print('Every room is saved.', style='dim')
    return 0


def _check(args: argparse.Namespace) -> None:
    for option, default in args.single_world_defaults.items():
        if getattr(args, option) != default:
            fix = _SINGLE_WORLD_ONLY[option]
            raise UsageError(f'--{option} is for one world, and this server hosts rooms.\n  {fix}')
    if args.workers == 0:
        raise UsageError('--workers must be 1 or more.')
    check_cluster(args)
    if (args.workers or 1) > 1 and args.public_url and '{port}' not in args.public_url:
        raise UsageError('Each worker needs an address of its own.\n  Put {port} in --public-url.')
    if args.redis and args.save:
        raise UsageError('With --redis the saves are kept there, so it takes no --save.')
    if args.host in ('', '0.0.0.0', '::') and not args.public_url:
        raise UsageError(
            f"Clients are sent to their room's worker, and {args.host!r} is not an address they can reach.\n"
            "  Add, for example, --public-url 'ws://game.example:{port}'."
        )


def _file(args: argparse.Namespace, conf: Conf) -> Path:
    return save_path(args.save) if args.save else save_path(DEFAULT_FILE, conf.folder)


def _storage(args: argparse.Namespace, conf: Conf) -> Storage:
    if not args.redis:
        return SqliteStorage(_file(args, conf))
    from ...room.redis_storage import RedisStorage

    return RedisStorage(args.redis, f'architect:{conf["MOD_NAME"]}')
