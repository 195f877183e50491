"""`--latency`, `--jitter` and `--loss`: try a game on a slow network."""

from __future__ import annotations

import argparse
from functools import partial

from ... import host
from ..terminal import err

NAMES = ('latency', 'jitter', 'loss')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group('a simulated network', 'for trying a game as a distant player sees it').add_argument
    milliseconds = partial(_number, 'milliseconds', 2000)
    add('--latency', metavar='MS', type=milliseconds, help='add this much to the round trip')
    add('--jitter', metavar='MS', type=milliseconds, help='vary the round trip by up to this much, either way')
    percent = partial(_number, 'percent', 50)
    add('--loss', metavar='PERCENT', type=percent, help='lose this share of packets; as in TCP, they come late')


def from_arguments(args: argparse.Namespace) -> host.Lag | None:
    latency, jitter, loss = (getattr(args, name) or 0 for name in NAMES)
    if latency or jitter or loss:
        return host.Lag(latency=latency / 1000, jitter=jitter / 1000, loss=loss / 100)
    return None


def announce(args: argparse.Namespace) -> None:
    """Prints what is simulated, if anything is."""
    phrases = '{:g} ms more round trip', '{:g} ms of jitter', '{:g}% packet loss'
    if parts := [
        text.format(value) for name, text in zip(NAMES, phrases, strict=True) if (value := getattr(args, name))
    ]:
        err.print(f'Simulating a slow network: {", ".join(parts)}.', style='yellow')


def _number(unit: str, most: float, text: str) -> float:
    try:
        if 0 <= (number := float(text)) <= most:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'must be a number from 0 to {most:g} ({unit}), not {text!r}')
