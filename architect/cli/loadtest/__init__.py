"""Play a project's bots against its rooms over real sockets, and report how the server performed."""

import argparse
import math
from typing import TYPE_CHECKING

from ...base.errors import UsageError
from ..interrupts import stop_signals
from ..options import add_project
from ..options.connect import credentials
from ..serve.rooms import check_cluster
from ..terminal import as_text, counted, err, out, print_section

if TYPE_CHECKING:
    from .runner import LoadTestResult

_PERCENTILES = (50, 90, 99)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add = parser.add_argument
    add('--rooms', metavar='R', type=_count, default=1, help='how many rooms to create (default: 1)')
    add('--clients', metavar='C', type=_count, help='bots in all, spread evenly (default: one for each room)')
    add(
        '--seconds',
        metavar='S',
        type=_seconds,
        default=10.0,
        help='how long to measure, once all have joined (default: 10)',
    )
    add('--bots', metavar='MODULE', default='bot', help='run in place of MOD_CLIENT_MODULES (default: bot)')
    add('--kind', help='the kind of room (default: the first in ROOMS that has seats)')
    add('--login', metavar='TEXT', type=_login, help="each bot's credentials; {n} stands for its number")
    add('--account', metavar='JSON', type=_login, help="each bot's login at the lobby; {n} likewise")
    add('--url', help='test the server that is running there, and start none')
    add('--workers', metavar='N', type=_count, help='start N processes; needs --redis')
    add('--redis', metavar='URL', help="use this Redis, under keys of the test's own that are deleted afterwards")


def execute(args: argparse.Namespace) -> int:
    from .runner import LoadTestConfig, run_load_test  # websockets loads only where it is used

    clients = args.clients or args.rooms
    if clients < args.rooms:
        raise UsageError(f'{args.rooms} rooms need a client each.\n  Give --clients {args.rooms} or more.')
    if args.url and (args.workers or args.redis):
        raise UsageError('--workers and --redis are for a server that the test starts, and with --url it starts none.')
    check_cluster(args)
    config = LoadTestConfig(
        args.project,
        args.rooms,
        clients,
        args.seconds,
        bots=args.bots,
        kind=args.kind,
        login=args.login,
        account=args.account,
        url=args.url,
        workers=args.workers or 1,
        redis=args.redis,
        full_tracebacks=args.traceback,
    )
    with stop_signals() as asked_to_stop:
        result = run_load_test(
            config, until=asked_to_stop, on_progress=lambda text: err.print(as_text(text), style='dim')
        )
        _print(result, f'{counted(clients, "client")} in {counted(args.rooms, "room")}')
        if asked_to_stop():
            raise KeyboardInterrupt
    return int(bool(result.errors))


def _print(result: 'LoadTestResult', load: str) -> None:
    server, seconds = result.server, result.seconds

    def times(name: str, count: int, percentiles: list[float | None]) -> list[str]:
        return [name, f'{count:,}', *('-' if each is None else f'{each * 1000:.2f} ms' for each in percentiles)]

    def traffic(name: str, count: int) -> list[str]:
        return [name, f'{count:,} bytes', f'{count / seconds / 1000:,.1f} kB a second']

    print_section(
        f'{load}, for {seconds:.1f} s',
        [
            ['', 'count', *(f'p{each}' for each in _PERCENTILES)],
            times('tick', server.ticks, [server.tick_percentile(each) for each in _PERCENTILES]),
            times('round trip', len(result.round_trips), [result.round_trip(each) for each in _PERCENTILES]),
        ],
    )
    print_section(
        'Server',
        [
            [
                'pace',
                f'{result.tick_rate:.1f} Hz',
                f'{server["slow_ticks"]:,} slow, {server["dropped_ticks"]:,} dropped',
            ],
            traffic('sent', server['bytes_sent']),
            traffic('received', server['bytes_received']),
            ['calls', f'{result.calls:,}', f'{result.refused_calls:,} refused'],
        ],
    )
    print_section('Errors', [[f'{count:,}', as_text(what)] for what, count in result.errors.most_common()])
    if server['dropped_ticks']:
        out.print("The server can't keep up: it dropped ticks.", style='yellow')
    if not result.bots_kept_up:
        out.print(
            f"The bots' own process can't keep up: {result.late_share:.0%} of their ticks were late. So the load was "
            'too light, and the round trips are too long.\n  Use fewer clients, or run several load tests with --url.',
            style='yellow',
        )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'must be a whole number of 1 or more, not {text!r}')
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'must be a number above 0, not {text!r}')


def _login(text: str) -> str:
    credentials(text.replace('{n}', '1'))
    return text
