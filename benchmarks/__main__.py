"""`python -m benchmarks [SUITE ...] [-k TEXT]`. It exits with 1 where a target was missed."""

import argparse
import importlib
import os
import platform
import sys
import time

from . import harness

SUITES = (
    *('games', 'drawing', 'effects', 'text', 'neighbors', 'walls', 'overheads'),
    *('core', 'scaling', 'compiled', 'operations', 'systems', 'agents'),
    *('space', 'templates', 'saves', 'calls', 'replication', 'gameplay', 'rooms', 'inspector', 'recording'),
    'colyseus',
)


def main() -> int:
    parser = argparse.ArgumentParser(prog='python -m benchmarks', description='Times Architect beside its peers.')
    parser.add_argument('suites', nargs='*', metavar='SUITE', help=f'any of {", ".join(SUITES)}; all by default')
    parser.add_argument('-k', dest='match', default='', metavar='TEXT', help='only the cases with this in their name')
    parser.add_argument('--chart', metavar='FILE', help='draw the cases at 100,000 entities, beside esper')
    parser.add_argument('--cpu-time', action='store_true', help="count this process's CPU time, on a busy machine")
    arguments = parser.parse_args()
    if arguments.cpu_time:
        harness.clock = time.process_time
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f'no suite {unknown.pop()!r}')
    print(f'CPython {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores')
    met = True
    for name in arguments.suites or SUITES:
        print(f'\n{name}')
        met &= importlib.import_module(f'{__package__}.{name}').run(arguments.match)
    if arguments.chart:
        importlib.import_module(f'{__package__}.chart').draw(arguments.chart)
    return 0 if met else 1


if __name__ == '__main__':
    sys.exit(main())
