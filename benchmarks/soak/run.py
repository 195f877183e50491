"""The loop: the server and the bots tick side by side, and neither gets more than a tick ahead."""

import logging
import multiprocessing
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from . import memory
from .findings import Findings, LogWatch
from .records import Records
from .seat import FATES, Seat
from .server import TICK_RATE, serve
from .stage import Stage
from .vandal import TRICKS, Vandal

SECONDS_TO_ANSWER = 120


def soak(minutes: float, seed: int = 1) -> Findings:
    """Prints the server's memory as it goes."""
    findings, random = Findings(), Random(seed)
    records, ticks = Records(findings), round(minutes * 60 * TICK_RATE)
    curve = memory.Curve(ticks, TICK_RATE)
    with _server(seed) as server, ExitStack() as cleanup:
        logging.getLogger().addHandler(watch := LogWatch(findings, 'bots'))
        cleanup.callback(logging.getLogger().removeHandler, watch)
        stage = Stage(_answer(server), ticks, findings)
        seats = [Seat(stage, number, Random(random.random()), records.on_held) for number in range(1 + len(FATES))]
        for seat in seats:
            cleanup.callback(seat.finish)
        scripts = [seats[0].stay(), *(seat.come_and_go() for seat in seats[1:])]
        scripts += [Vandal(stage, Random(random.random())).repeat(trick) for trick in TRICKS]
        while scripts:
            server.send('tick')
            scripts = [script for script in scripts if next(script, 'done') is None]
            for seat in seats:
                seat.client.tick()
            notes, stage.seats = _answer(server)
            records.read(notes)
            stage.tick += 1
            if curve.is_due(stage.tick):
                server.send('measure')
                curve.add(stage.tick, _answer(server))
        server.send('stop')
        findings.absorb(_answer(server))
    curve.judge(findings)
    for check in 'returns', 'replicas':
        findings.expect(check, findings.counts['Compared', check], 'Nothing was compared.')
    return findings


@contextmanager
def _server(seed: int) -> Iterator[Connection]:
    context = multiprocessing.get_context('spawn')  # a fork would bring this process's memory along
    ours, theirs = context.Pipe()
    with TemporaryDirectory() as folder, closing(ours):
        process = context.Process(target=serve, args=(theirs, Path(folder, 'soak.db'), seed))
        with closing(theirs):
            process.start()
        try:
            yield ours
        finally:
            process.kill()
            process.join()


def _answer(server: Connection) -> Any:
    if not server.poll(SECONDS_TO_ANSWER):
        raise TimeoutError('The server is stuck.')
    return server.recv()
