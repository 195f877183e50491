"""`python -m benchmarks.soak [--minutes 60] [--seed 1]`. It exits with 1 where a check failed."""

import argparse
import sys
import time

from .findings import CHECKS, Findings
from .run import soak

FAULTS_SHOWN = 3


def main() -> int:
    parser = argparse.ArgumentParser(prog='python -m benchmarks.soak', description="Soaks the dungeon's server.")
    parser.add_argument('--minutes', type=float, default=60, help='of game time, from 0.2 to 1440 (default: 60)')
    parser.add_argument('--seed', type=int, default=1, help="for the game and the bots' choices (default: 1)")
    arguments = parser.parse_args()
    if not 0.2 <= arguments.minutes <= 1440:
        parser.error('--minutes must be from 0.2 to 1440')
    began = time.perf_counter()
    findings = soak(arguments.minutes, arguments.seed)
    print(f'\nSeed {arguments.seed}: {arguments.minutes:g} minutes of game time in {time.perf_counter() - began:.0f} s')
    print_findings(findings)
    return 1 if findings.faults else 0


def print_findings(findings: Findings) -> None:
    topics: dict[str, list[str]] = {}
    for (topic, kind), count in sorted(findings.counts.items()):
        topics.setdefault(topic, []).append(f'{kind} {count:,}')
    print('', *(f'{topic}: {", ".join(counts)}' for topic, counts in topics.items()), '', sep='\n')
    for check, claim in CHECKS.items():
        faults = findings.faults.get(check, [])
        if check in findings.skipped:
            print(f'skipped {claim} ({findings.skipped[check]})')
        else:
            print(f'FAILED  {claim} (faults: {len(faults)})' if faults else f'ok      {claim}')
        for fault in faults[:FAULTS_SHOWN]:
            print(f'          {fault}')


if __name__ == '__main__':
    sys.exit(main())
