"""What a soak saw happen, and what went wrong."""

import logging
from collections import Counter
from dataclasses import dataclass, field

CHECKS = {
    'memory': 'Memory is flat after the warm-up',
    'log': 'No error was logged',
    'items': 'Gold and items are accounted for',
    'returns': 'Each returning player found what they left',
    'calls': 'Every call was settled once, and rightly',
    'replicas': "Replicas equal the server's view",
    'sessions': 'Each session ended as it should, and took its hero along',
    'saves': 'The last autosave and the save on exit load to the same state',
}


@dataclass
class Findings:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By topic and kind."""
    faults: dict[str, list[str]] = field(default_factory=dict)
    """By check."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The checks that weren't made, and why."""

    def count(self, topic: str, kind: str, amount: int = 1) -> None:
        self.counts[topic, kind] += amount

    def expect(self, check: str, holds: object, otherwise: str) -> None:
        if not holds:
            self.faults.setdefault(check, []).append(otherwise)

    def absorb(self, other: 'Findings') -> None:
        self.counts.update(other.counts)
        for check, faults in other.faults.items():
            self.faults.setdefault(check, []).extend(faults)


class LogWatch(logging.Handler):
    def __init__(self, findings: Findings, source: str) -> None:
        super().__init__(logging.WARNING)
        self.findings, self.source = findings, source

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith('A one-way '):  # it has no reply, so the log is meant to tell of it
            self.findings.count('Logged', 'bad one-way call')
        else:
            self.findings.expect('log', False, f'{self.source}: {self.format(record)}')
